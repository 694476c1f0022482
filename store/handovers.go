package store

import (
	"context"
	"database/sql"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

func (t *tx) addHandover(ctx context.Context, resource int64, previous string) error {
	return t.exec(ctx, `INSERT INTO handovers (resource, time, previous) VALUES (?, ?, ?)`, resource, at(t.now), previous)
}

// setOwner keeps, for each incarnation, whose it was until now.
func (t *tx) setOwner(ctx context.Context, key int64, owner string) error {
	t.touched.everything = true
	entries, err := queryAll(ctx, t, t.store.scanEntry, selectRows+`WHERE r.lineage = ? AND `+standalone, key)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if entry.Owner() == owner {
			continue
		}
		if err := t.addHandover(ctx, entry.Key, entry.Owner()); err != nil {
			return err
		}
	}
	return t.exec(ctx, `UPDATE lineages SET owner = ? WHERE key = ?`, owner, key)
}

// handOverByRules keeps whose each resource was under earlier rules, where the new ones take it from that person.
func (t *tx) handOverByRules(ctx context.Context, before, after *access.Policy) error {
	type loss struct {
		key      int64
		previous string
	}
	// Only the keys are kept, as this reads all of history.
	losses, err := queryAll(ctx, t, func(rows *sql.Rows) (loss, error) {
		row, err := scanRow(rows)
		if previous := before.NamedByRule(row.Resource); previous != after.NamedByRule(row.Resource) {
			return loss{row.Key, previous}, err
		}
		return loss{}, err
	}, selectRows+`WHERE l.owner = '' AND `+standalone)
	if err != nil {
		return err
	}
	for _, l := range losses {
		if l.previous == "" {
			continue
		}
		if err := t.addHandover(ctx, l.key, l.previous); err != nil {
			return err
		}
	}
	return nil
}

// handoversOf lists them by resource, oldest first.
func handoversOf(ctx context.Context, q querier, keys []int64) (map[int64][]fleet.Handover, error) {
	byResource := map[int64][]fleet.Handover{}
	if len(keys) == 0 {
		return byResource, nil
	}
	return byResource, eachRow(ctx, q, func(rows *sql.Rows) error {
		var key int64
		var h fleet.Handover
		err := rows.Scan(&key, nanos{&h.Time}, &h.Previous)
		byResource[key] = append(byResource[key], h)
		return err
	}, `SELECT resource, time, previous FROM handovers WHERE resource IN (SELECT value FROM json_each(?)) ORDER BY resource, key`, asJSON(&keys))
}
