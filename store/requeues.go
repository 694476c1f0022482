package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"tpuboard/internal/fleet"
)

// selectLastRun follows each resource back through the incarnations that it replaced, to the latest that ran or that is asked about too.
// It gives the resource, that incarnation, whether it ran, and when the resource's own predecessor was deleted.
// Without the second stop, a name that failed thousands of times in a row would be walked from each of them.
const selectLastRun = `
	WITH RECURSIVE chain (resource, lineage, earlier, created, replaced, asked, ran) AS (
		SELECT key, lineage, key, create_time, NULL, false, false FROM resource_rows WHERE key IN (SELECT value FROM json_each(?1))
		UNION ALL
		SELECT c.resource, c.lineage, p.key, p.create_time, coalesce(c.replaced, p.deleted_at), p.key IN (SELECT value FROM json_each(?1)),
			EXISTS (SELECT 1 FROM events e WHERE e.resource = p.key AND e.stage IN ` + runningStages + `)
		FROM chain c CROSS JOIN resource_rows p
		ON p.key = (SELECT key FROM resource_rows WHERE lineage = c.lineage AND key < c.earlier AND standalone ORDER BY key DESC LIMIT 1)
		WHERE NOT c.ran AND NOT c.asked AND p.deleted_at != 0 AND p.deleted_at >= c.created - ?2)
	SELECT resource, earlier, ran, replaced FROM chain WHERE ran OR asked ORDER BY resource`

// loadLinkedRecords is loadRecords, and also finds out which resources are requeues after a preemption.
func loadLinkedRecords(ctx context.Context, q querier, keys []int64) (map[int64]*lifeRecord, error) {
	records, err := loadRecords(ctx, q, keys)
	if err != nil || len(keys) == 0 {
		return records, err
	}
	type link struct {
		resource, earlier int64
		ran               bool
		replaced          time.Time
	}
	var links []link
	var earlierKeys []int64
	err = eachRow(ctx, q, func(rows *sql.Rows) error {
		var l link
		err := rows.Scan(&l.resource, &l.earlier, &l.ran, nanos{&l.replaced})
		links = append(links, l)
		if records[l.earlier] == nil {
			earlierKeys = append(earlierKeys, l.earlier)
		}
		return err
	}, selectLastRun, asJSON(&keys), int64(fleet.RequeueWithin))
	earlier, errEarlier := loadRecords(ctx, q, earlierKeys)
	if err := errors.Join(err, errEarlier); err != nil {
		return nil, err
	}
	for _, l := range links {
		before := cmp.Or(records[l.earlier], earlier[l.earlier])
		preempted := l.ran && len(before.ended) > 0 && before.ended[len(before.ended)-1].EndedPreempted()
		stillDown := !l.ran && !before.first().Replaces.IsZero()
		if preempted || stillDown {
			records[l.resource].first().Replaces = l.replaced
		}
	}
	return records, nil
}

func (r *lifeRecord) first() *fleet.Past {
	if len(r.ended) > 0 {
		return &r.ended[0].Past
	}
	return &r.present
}
