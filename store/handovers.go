package store

import (
	"context"
	"database/sql"
	"slices"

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

// handoverBatch is how many resources one transaction reviews under new owner rules.
const handoverBatch = 500

// handOverByRules keeps whose each resource was under the stored rules, where the new ones take it from that person.
// The last batch stores the new rules, so a review that is stopped is done again. A repeated handover changes nobody's usage.
func (s *Store) handOverByRules(ctx context.Context, after *access.Policy) error {
	var reviewed int64
	return s.inBatches(ctx, func(t *tx) (more bool, err error) {
		previous, err := readSetting[access.Ownership](ctx, t, "owner-rules")
		if IgnoreNotFound(err) != nil {
			return false, err
		}
		differ, err := ownersMayDiffer(ctx, t, previous, after.Ownership())
		if err != nil {
			return false, err
		}
		if differ && len(previous.Rules)+len(previous.Grants) > 0 {
			reviewed, err = t.handOverBatch(ctx, previous.Policy(), after, reviewed)
			if err != nil || reviewed != 0 {
				return true, err
			}
		}
		_, err = swapSetting(ctx, t, "owner-rules", after.Ownership())
		return false, IgnoreNotFound(err)
	})
}

// ownersMayDiffer spares history a review after a change of roles that concerns no creator.
func ownersMayDiffer(ctx context.Context, t *tx, before, after access.Ownership) (bool, error) {
	if !slices.Equal(before.Rules, after.Rules) {
		return true, nil
	}
	callers, err := allCallers(ctx, t)
	for _, caller := range callers {
		for _, project := range t.store.Scope().Projects {
			if before.Policy().CreatorOwns(caller, project) != after.Policy().CreatorOwns(caller, project) {
				return true, nil
			}
		}
	}
	return false, err
}

// handOverBatch reviews the resources after a key. It returns the key to go on from, or 0 if none is left.
func (t *tx) handOverBatch(ctx context.Context, before, after *access.Policy, from int64) (int64, error) {
	rows, err := queryAll(ctx, t, scanRow, selectRows+`WHERE r.key > ? AND l.owner = '' AND `+standalone+` ORDER BY r.key LIMIT ?`, from, handoverBatch)
	if err != nil {
		return 0, err
	}
	for _, row := range rows {
		previous := before.NamedByRule(row.Resource)
		if previous == "" || previous == after.NamedByRule(row.Resource) {
			continue
		}
		if err := t.addHandover(ctx, row.Key, previous); err != nil {
			return 0, err
		}
	}
	if len(rows) < handoverBatch {
		return 0, nil
	}
	return rows[len(rows)-1].Key, nil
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
