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

// Catalogues returns those of a project's zones that have been read, in order of zone. An empty one for fleet.AllZones marks a list that is whole.
func (s *Store) Catalogues(ctx context.Context, source fleet.Source, project string) ([]ZoneCatalogue, error) {
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (c ZoneCatalogue, err error) {
		err = rows.Scan(&c.Zone, asJSON(&c.Catalogue), nanos{&c.ReadAt})
		if c.ReservationsReadAt.IsZero() { // as stored by an earlier release
			c.ReservationsReadAt = c.ReadAt
		}
		return c, err
	}, `SELECT zone, catalogue, read_at FROM catalogues WHERE source = ? AND project = ? ORDER BY zone`, source, project)
}
