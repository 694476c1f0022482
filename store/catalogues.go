package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/fleet"
)

type ZoneCatalogue struct {
	Zone string
	fleet.Catalogue
	ReadAt time.Time
}

func (s *Store) SaveCatalogue(ctx context.Context, place fleet.Place, catalogue fleet.Catalogue) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `INSERT OR REPLACE INTO catalogues (source, project, zone, catalogue, read_at) VALUES (?, ?, ?, ?, ?)`,
			place.Source, place.Project, place.Zone, asJSON(&catalogue), at(t.now))
	})
}

// ExpectCatalogues stores an incomplete catalogue for each zone that has none, so that one not read yet is not taken to offer nothing.
func (s *Store) ExpectCatalogues(ctx context.Context, project fleet.Place, zones []string) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `INSERT OR IGNORE INTO catalogues (source, project, zone, catalogue, read_at) SELECT ?, ?, value, ?, 0 FROM json_each(?) WHERE value IS NOT NULL`,
			project.Source, project.Project, asJSON(&fleet.Catalogue{Incomplete: true}), asJSON(&zones))
	})
}

// Catalogues returns those of a project's zones that have been read or are expected, in order of zone.
func (s *Store) Catalogues(ctx context.Context, source fleet.Source, project string) ([]ZoneCatalogue, error) {
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (c ZoneCatalogue, err error) {
		err = rows.Scan(&c.Zone, asJSON(&c.Catalogue), nanos{&c.ReadAt})
		if c.ReservationsReadAt.IsZero() { // as stored by an earlier release
			c.ReservationsReadAt = c.ReadAt
		}
		return c, err
	}, `SELECT zone, catalogue, read_at FROM catalogues WHERE source = ? AND project = ? ORDER BY zone`, source, project)
}
