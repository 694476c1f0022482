package store

import (
	"context"
	"database/sql"
	"time"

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

// handoversSince lists them by resource, oldest first.
func handoversSince(ctx context.Context, q querier, since time.Time) (map[int64][]fleet.Handover, error) {
	all, err := queryAll(ctx, q, func(rows *sql.Rows) (h fleet.Handover, err error) {
		err = rows.Scan(&h.ResourceKey, nanos{&h.Time}, &h.Previous)
		return h, err
	}, `SELECT resource, time, previous FROM handovers WHERE time > ? ORDER BY key`, at(since))
	byResource := map[int64][]fleet.Handover{}
	for _, h := range all {
		byResource[h.ResourceKey] = append(byResource[h.ResourceKey], h)
	}
	return byResource, err
}
