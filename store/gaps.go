package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/fleet"
)

// standalone picks what is a member of nothing else, so that no chip is counted twice.
const standalone = `r.standalone`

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
