package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tpuboard/internal/fleet"
)

type ZoneCatalogue struct {
	Zone string
	fleet.Catalogue
	ReadAt time.Time
}

// keptCatalogues holds each project's catalogues decoded, since a list of options reads those of every project.
type keptCatalogues struct {
	mu        sync.Mutex
	byProject map[fleet.Place][]ZoneCatalogue
	// saving counts the saves under way. Nothing is kept meanwhile, as it might be outdated at once.
	saving atomic.Int32
}

func (k *keptCatalogues) beginSave(place fleet.Place) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.saving.Add(1)
	delete(k.byProject, place.In(fleet.AllZones))
}

func (s *Store) SaveCatalogue(ctx context.Context, place fleet.Place, catalogue fleet.Catalogue) error {
	s.catalogues.beginSave(place)
	defer s.catalogues.saving.Add(-1)
	return s.write(ctx, func(t *tx) error {
		if err := t.noteReservations(ctx, place, catalogue.Reservations); err != nil {
			return err
		}
		return t.exec(ctx, `INSERT OR REPLACE INTO catalogues (source, project, zone, catalogue, read_at) VALUES (?, ?, ?, ?, ?)`,
			place.Source, place.Project, place.Zone, asJSON(&catalogue), at(t.now))
	})
}

// Catalogues returns those of a project's zones that have been read, in order of zone. An empty one for fleet.AllZones marks a list that is whole.
// The lists inside them are shared, and must not be changed.
func (s *Store) Catalogues(ctx context.Context, source fleet.Source, project string) ([]ZoneCatalogue, error) {
	kept, key := &s.catalogues, fleet.Place{Source: source, Project: project, Zone: fleet.AllZones}
	kept.mu.Lock()
	defer kept.mu.Unlock()
	if all, found := kept.byProject[key]; found {
		return slices.Clone(all), nil
	}
	settled := kept.saving.Load() == 0
	all, err := s.readCatalogues(ctx, source, project)
	if err != nil || !settled || !slices.Contains(s.Scope().Projects, project) {
		return all, err
	}
	if kept.byProject == nil {
		kept.byProject = map[fleet.Place][]ZoneCatalogue{}
	}
	kept.byProject[key] = all
	return slices.Clone(all), nil
}

func (s *Store) readCatalogues(ctx context.Context, source fleet.Source, project string) ([]ZoneCatalogue, error) {
	lists := map[string][]string{} // many zones list the same types and runtimes
	shared := func(list []string) []string {
		key := strings.Join(list, " ")
		if _, seen := lists[key]; !seen {
			lists[key] = slices.Clip(list)
		}
		return lists[key]
	}
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (c ZoneCatalogue, err error) {
		err = rows.Scan(&c.Zone, asJSON(&c.Catalogue), nanos{&c.ReadAt})
		if c.ReservationsReadAt.IsZero() { // as stored by an earlier release
			c.ReservationsReadAt = c.ReadAt
		}
		c.Types, c.Runtimes = shared(c.Types), shared(c.Runtimes)
		return c, err
	}, `SELECT zone, catalogue, read_at FROM catalogues WHERE source = ? AND project = ? ORDER BY zone`, source, project)
}
