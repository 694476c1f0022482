package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// eachRow is queryAll for rows that are not kept.
func eachRow(ctx context.Context, q querier, visit func(*sql.Rows) error, query string, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// For a context that can end, the driver starts a goroutine for each row.
	_, err := queryAll(context.WithoutCancel(ctx), q, func(rows *sql.Rows) (struct{}, error) { return struct{}{}, visit(rows) }, query, args...)
	return err
}

// lifeRecord is what the events and handovers of one resource say.
type lifeRecord struct {
	ended     []endedPast // more than one only if it was taken for gone, and came back
	present   fleet.Past
	handovers []fleet.Handover
}

type endedPast struct {
	fleet.Past
	event int64 // in which it was gone
}

func (r *lifeRecord) add(e fleet.Event) {
	r.present.Add(e)
	if e.Kind == fleet.Disappeared {
		r.ended, r.present = append(r.ended, endedPast{r.present, e.Key}), fleet.Past{Returned: true}
	}
}

// loadRecords has a record for each key.
func loadRecords(ctx context.Context, q querier, keys []int64) (map[int64]*lifeRecord, error) {
	records := make(map[int64]*lifeRecord, len(keys))
	if len(keys) == 0 {
		return records, nil
	}
	for _, key := range keys {
		records[key] = &lifeRecord{}
	}
	var e fleet.Event
	var stage, cause, kind string
	fields := []any{&e.ResourceKey, &e.Key, nanos{&e.Time}, nanos{&e.LastRead}, &kind, &e.From, &e.To, &e.Witnessed, &stage, &cause}
	err := eachRow(ctx, q, func(rows *sql.Rows) error {
		e = fleet.Event{}
		err := rows.Scan(fields...)
		e.Kind, e.Stage, e.Cause = fleet.EventKind(kind), fleet.Stage(stage), fleet.Cause(cause)
		if err == nil {
			records[e.ResourceKey].add(e)
		}
		return err
	}, `SELECT resource, key, time, last_read, kind, before, after, witnessed, stage, cause FROM events
		WHERE resource IN (SELECT value FROM json_each(?)) AND kind IN ('appeared', 'state', 'gone', 'shortfall', 'size') ORDER BY resource, key`, asJSON(&keys))
	handovers, errHandovers := handoversOf(ctx, q, keys)
	for key, all := range handovers {
		records[key].handovers = all
	}
	return records, errors.Join(err, errHandovers)
}

// loadEntries returns the resources that still have a row, by key.
func loadEntries(ctx context.Context, q querier, keys []int64, policy *access.Policy) (map[int64]*fleet.Entry, error) {
	entries := make(map[int64]*fleet.Entry, len(keys))
	if len(keys) == 0 {
		return entries, nil
	}
	return entries, eachRow(ctx, q, func(rows *sql.Rows) error {
		row, err := scanRow(rows)
		entries[row.Key] = &fleet.Entry{Resource: row.Resource, OwnedBy: policy.OwnerOf(row.Resource)}
		return err
	}, selectRows+`WHERE r.key IN (SELECT value FROM json_each(?))`, asJSON(&keys))
}

// endedLife is a life that ended with an event. It has no gaps yet.
type endedLife struct {
	fleet.Life
	event int64
	gone  time.Time
}

// endedLives returns, in order, the standalone resources that were gone in the events after one key and up to another.
func endedLives(ctx context.Context, q querier, after, upTo int64, policy *access.Policy) ([]endedLife, error) {
	var lives []endedLife
	var keys []int64
	err := eachRow(ctx, q, func(rows *sql.Rows) error {
		var life endedLife
		var key int64
		err := rows.Scan(&life.event, &key, nanos{&life.gone})
		lives, keys = append(lives, life), append(keys, key)
		return err
	}, `SELECT e.key, e.resource, e.time FROM events e CROSS JOIN resources r ON r.key = e.resource
		WHERE e.key > ? AND e.key <= ? AND e.kind = 'gone' AND `+standalone+` ORDER BY e.key`, after, upTo)
	if err != nil || len(lives) == 0 {
		return nil, err
	}
	entries, errEntries := loadEntries(ctx, q, keys, policy)
	records, errRecords := loadLinkedRecords(ctx, q, keys)
	if err := errors.Join(errEntries, errRecords); err != nil {
		return nil, err
	}
	for i, key := range keys {
		lives[i].Entry, lives[i].Handovers = entries[key], records[key].handovers
		for _, ended := range records[key].ended {
			if ended.event == lives[i].event {
				lives[i].Past = ended.Past
			}
		}
	}
	return lives, nil
}

// gapIndex says when each zone was not watched.
type gapIndex struct {
	stored map[fleet.Place][]fleet.Period
	// open is the gap of a zone that has not ended yet. It is empty if there is none.
	open   func(fleet.Place) fleet.Period
	joined map[fleet.Place]fleet.Periods
}

func loadGapIndex(ctx context.Context, q querier, open func(fleet.Place) fleet.Period) (gapIndex, error) {
	index := gapIndex{map[fleet.Place][]fleet.Period{}, open, map[fleet.Place]fleet.Periods{}}
	gaps, err := gapsSince(ctx, q, time.Time{})
	for _, gap := range gaps {
		index.stored[gap.Place] = append(index.stored[gap.Place], fleet.Period{Start: gap.Began, End: gap.Ended})
	}
	return index, err
}

func (g gapIndex) of(place fleet.Place) fleet.Periods {
	gaps, known := g.joined[place]
	if !known {
		gaps = fleet.Union(slices.Concat(g.stored[place], g.stored[place.In(fleet.AllZones)], []fleet.Period{g.open(place)}))
		g.joined[place] = gaps
	}
	return gaps
}
