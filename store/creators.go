package store

import (
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

// Creators says who made each incarnation, by its key. Where none is stored, as for what an earlier release saw, it goes by the actions:
// what a requeue made counts as made by whoever last created the name in that lineage.
func (s *Store) Creators(ctx context.Context, entries []*fleet.Entry) (map[int64]string, error) {
	keys, creators := []int64{}, map[int64]string{}
	for _, e := range entries {
		if by := e.CreatedBy(); by != nil {
			creators[e.Key] = by.Name
		} else {
			keys = append(keys, e.Key)
		}
	}
	return creators, eachRow(ctx, s.reader, func(rows *sql.Rows) error {
		var key int64
		var actor string
		err := rows.Scan(&key, &actor)
		creators[key] = actor
		return err
	}, `SELECT r.key, coalesce((
			SELECT a.actor FROM actions a CROSS JOIN resource_rows first ON first.key = a.made
			WHERE a.target = r.name AND a.made <= r.key AND a.verb = 'create' AND first.lineage = r.lineage ORDER BY a.key DESC LIMIT 1), '')
		FROM json_each(?) k CROSS JOIN resources r ON r.key = k.value
		WHERE EXISTS (SELECT 1 FROM actions WHERE target = r.name AND made = r.key)`, asJSON(&keys))
}

// EndReasons has Google's reason for the last time that each resource stopped running, by its key, where the audit log gave one.
func (s *Store) EndReasons(ctx context.Context, entries []*fleet.Entry) (map[int64]string, error) {
	keys, reasons := []int64{}, map[int64]string{}
	for _, e := range entries {
		keys = append(keys, e.Key)
	}
	return reasons, eachRow(ctx, s.reader, func(rows *sql.Rows) error {
		var key int64
		var reason string
		err := rows.Scan(&key, &reason)
		reasons[key] = reason
		return err
	}, `SELECT k.value, coalesce((
			SELECT label FROM events e WHERE resource = k.value AND kind IN ('state', 'gone') AND from_stage IN `+runningStages+` ORDER BY e.key DESC LIMIT 1), '')
		FROM json_each(?) k`, asJSON(&keys))
}
