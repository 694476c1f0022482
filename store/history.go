package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"tpuboard/internal/fleet"
)

// standalone picks what is a member of nothing else, so that no chip is counted twice.
const standalone = `r.facts ->> '$.partOf' IS NULL`

// Lives returns the standalone resources that have existed at any point since a time.
func (s *Store) Lives(ctx context.Context, since time.Time) ([]fleet.Life, error) {
	const recent = `WHERE (r.deleted_at = 0 OR r.deleted_at > ?) AND ` + standalone
	// One transaction, so that the rows and their events agree.
	view, err := s.reader.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = view.Rollback() }()
	entries, err := queryAll(ctx, view, s.scanEntry, selectRows+recent, at(since))
	if err != nil {
		return nil, err
	}
	events, err := queryAll(ctx, view, func(rows *sql.Rows) (e fleet.Event, err error) {
		err = rows.Scan(eventFields(&e)...)
		return e, err
	}, `SELECT `+eventColumns+` FROM resources r JOIN events e ON e.resource = r.key `+
		recent+` AND e.kind IN ('appeared', 'state', 'gone') ORDER BY e.key`, at(since))
	handovers, errHandovers := handoversSince(ctx, view, since)
	changes := map[int64][]fleet.Event{}
	for _, event := range events {
		changes[event.ResourceKey] = append(changes[event.ResourceKey], event)
	}
	var lives []fleet.Life
	for _, entry := range entries {
		if s.opts.Scope.Covers(entry.Name.Project, entry.Name.Zone) {
			lives = append(lives, fleet.Life{Entry: entry, Changes: changes[entry.Key], Handovers: handovers[entry.Key]})
		}
	}
	return lives, errors.Join(err, errHandovers)
}

// Gaps returns those that have ended since a time. One that is still open shows in Feeds.
func (s *Store) Gaps(ctx context.Context, since time.Time) ([]fleet.Gap, error) {
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (g fleet.Gap, err error) {
		err = rows.Scan(&g.Source, &g.Project, &g.Zone, nanos{&g.Began}, nanos{&g.Ended})
		return g, err
	}, `SELECT source, project, zone, began, ended FROM gaps WHERE ended > ? ORDER BY began`, at(since))
}

// LatestEvent changes whenever history does.
func (s *Store) LatestEvent(ctx context.Context) (int64, error) {
	return queryValue(ctx, s.reader, scanValue[int64], `SELECT coalesce(max(key), 0) FROM events`)
}

// Prune forgets what ended before a time. A resource that still exists keeps all of its events.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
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
