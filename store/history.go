package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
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

// SearchHistory finds, latest first, deleted resources whose id holds the text, and
// machines that had it as an address and no longer do.
func (s *Store) SearchHistory(ctx context.Context, text string, page Page) ([]*fleet.Entry, error) {
	text = strings.ToLower(text)
	entries, err := queryAll(ctx, s.reader, s.scanEntry, selectRows+`WHERE `+within("r.name")+` AND (
			r.deleted_at != 0 AND (lower(r.name) GLOB ? OR instr(r.facts, ?) > 0 OR instr(r.facts, ?) > 0)
			OR r.key IN (SELECT resource FROM events WHERE kind = 'addresses' AND instr(' ' || before || ' ', ?) > 0))
		ORDER BY r.deleted_at = 0 DESC, r.deleted_at DESC LIMIT ?`,
		s.prefixesOf(page.Projects), "projects/*/locations/*/*/*"+strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(text)+"*",
		`"ip":"`+text+`"`, `"externalIp":"`+text+`"`, " "+text+" ", page.Limit)
	return entries, err
}
