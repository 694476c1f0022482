package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// Endings returns, oldest first, the events in which a standalone resource stopped running.
func (s *Store) Endings(ctx context.Context, since time.Time, projects []string) ([]query.Ending, error) {
	return queryAll(ctx, s.reader, s.scanEnding, `
		SELECT `+eventColumns+`, r.name, r.facts, l.owner, coalesce((SELECT actor FROM actions WHERE `+causedEvent+` ORDER BY key DESC LIMIT 1), '')
		FROM events e JOIN resources r ON r.key = e.resource JOIN lineages l ON l.key = r.lineage
		WHERE NOT e.quiet AND e.time > ? AND `+within("r.name")+` AND e.kind IN ('state', 'gone', 'shortfall')
		AND (e.kind = 'shortfall' AND e.before = '' OR e.from_stage = 'up' AND e.stage NOT IN `+runningStages+` AND r.shortfall = '' AND `+standalone+`)
		ORDER BY e.time`, at(since), s.prefixesOf(projects))
}

func (s *Store) scanEnding(rows *sql.Rows) (ending query.Ending, err error) {
	var r fleet.Resource
	var actor string
	err = rows.Scan(append(eventFields(&ending.Event), fullName{&r.Name}, asJSON(&r.Facts), &r.Lineage.Owner, &actor)...)
	ending.Name, ending.Owner = r.Name, s.entryOf(&r).OwnedBy
	ending.Attribute(false, actor != "")
	if ending.Origin == fleet.FromDashboard {
		ending.Actor = actor
	}
	return ending, err
}
