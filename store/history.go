package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/fleet"
)

// standalone picks what is a member of nothing else, so that no chip is counted twice.
const standalone = `r.facts ->> '$.partOf' IS NULL`

// Gaps returns those that have ended since a time. One that is still open shows in Feeds.
func (s *Store) Gaps(ctx context.Context, since time.Time) ([]fleet.Gap, error) {
	return gapsSince(ctx, s.reader, since)
}

func gapsSince(ctx context.Context, q querier, since time.Time) ([]fleet.Gap, error) {
	return queryAll(ctx, q, func(rows *sql.Rows) (g fleet.Gap, err error) {
		err = rows.Scan(&g.Source, &g.Project, &g.Zone, nanos{&g.Began}, nanos{&g.Ended})
		return g, err
	}, `SELECT source, project, zone, began, ended FROM gaps WHERE ended > ? ORDER BY began`, at(since))
}

// Prune forgets what ended before a time. A resource that still exists keeps all of its events.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	if err := s.pruneRollUps(ctx, before); err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		t.touched.everything = true
		for _, statement := range []string{
			`DELETE FROM resources WHERE deleted_at BETWEEN 1 AND ?`,
			`DELETE FROM actions WHERE finished_at BETWEEN 1 AND ? AND rule NOT IN (SELECT id FROM rules WHERE finished_at = 0 AND kind = 'race')`,
			`DELETE FROM absences WHERE ended < ?`,
			`DELETE FROM deeds WHERE time < ?`,
			`DELETE FROM rules WHERE finished_at BETWEEN 1 AND ?`,
			`DELETE FROM announcements WHERE gathered AND time < ?`,
			`DELETE FROM outbox WHERE made_at < ?`,
			// What is before the cut now counts as unwatched, so that a pruned fleet does not look like a small one.
			`DELETE FROM gaps WHERE ended < ?`,
		} {
			if err := t.exec(ctx, statement, at(before)); err != nil {
				return err
			}
		}
		for _, project := range s.opts.Scope.Projects {
			err := t.exec(ctx, `INSERT INTO gaps (source, project, zone, began, ended) SELECT DISTINCT source, project, ?, 0, ? FROM feeds WHERE project = ?`,
				fleet.AllZones, at(before), project)
			if err != nil {
				return err
			}
		}
		if err := t.dropOldDrafts(ctx); err != nil {
			return err
		}
		return t.exec(ctx, `DELETE FROM lineages WHERE key NOT IN (SELECT lineage FROM resources)`)
	})
}
