package store

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// Report reads the history of some projects as of one moment: the sums of what is rolled up, and the lives of all the rest.
type Report struct {
	Now time.Time

	view         *sql.Tx
	scope        fleet.Scope
	prunedBefore time.Time
	gaps         gapIndex
	groups       map[int64]*fleet.Group // those in scope
	places       map[fleet.Place]bool   // of the lives
	lives        []fleet.Life           // what is live, and what is gone but not rolled up yet
}

// reportCache spares reports from reading again what cannot have changed.
type reportCache struct {
	mu sync.Mutex
	// records go by the shared value of a live resource, which any event or assignment replaces. Only new rules add handovers without that.
	records map[*fleet.Resource]*lifeRecord
	policy  *access.Policy

	groups    map[int64]*fleet.Group
	lastGroup int64
}

// ReadReport calls read with a report that is good until it returns.
func (s *Store) ReadReport(ctx context.Context, projects []string, read func(*Report) error) error {
	// In this order, whatever leaves the snapshot before the view begins has an event after those that were rolled up.
	before, err := readRollUpState(ctx, s.reader)
	if err != nil {
		return err
	}
	policy := s.Policy()
	snapshot, err := s.Snapshot(ctx)
	if err != nil {
		return err
	}
	view, err := s.reader.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = view.Rollback() }()
	state, errState := readRollUpState(ctx, view)
	r := &Report{Now: s.Now(), view: view, prunedBefore: state.prunedBefore, scope: fleet.Scope{Projects: projects, Zones: s.Scope().Zones, Sources: s.Scope().Sources}}
	ended, errEnded := endedLives(ctx, view, before.lastEvent, math.MaxInt64, policy)
	records, errRecords := s.reports.recordsOf(ctx, view, snapshot.All, ended, policy)
	if err := errors.Join(errState, errEnded, errRecords, r.loadGaps(ctx, snapshot.Feeds), r.loadGroups(ctx, &s.reports)); err != nil {
		return err
	}
	r.places = map[fleet.Place]bool{}
	r.lives = make([]fleet.Life, 0, len(records)+len(ended))
	for _, entry := range snapshot.All {
		if record := records[entry.Resource]; record != nil {
			r.addLife(fleet.Life{Entry: entry, Past: record.present, Handovers: record.handovers})
		}
	}
	for _, life := range ended {
		if life.event > state.lastEvent {
			r.addLife(life.Life)
		}
	}
	return read(r)
}

func (r *Report) addLife(life fleet.Life) {
	if place := life.Name.Place(); r.scope.Watches(place) {
		life.Gaps, r.places[place] = r.gaps.of(place), true
		r.lives = append(r.lives, life.Until(r.Now))
	}
}

func (r *Report) loadGaps(ctx context.Context, feeds fleet.Feeds) (err error) {
	r.gaps, err = loadGapIndex(ctx, r.view, func(place fleet.Place) fleet.Period {
		if feed := feeds.Of(place); feeds.IsStale(feed, r.Now) {
			return fleet.Period{Start: feed.LastSuccess, End: r.Now}
		}
		return fleet.Period{}
	})
	return err
}

// recordsOf has a record for each standalone entry. One that has ended meanwhile is read again.
func (c *reportCache) recordsOf(ctx context.Context, q querier, entries []*fleet.Entry, ended []endedLife, policy *access.Policy) (map[*fleet.Resource]*lifeRecord, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	gone := map[int64]bool{}
	for _, life := range ended {
		gone[life.Key] = true
	}
	records := make(map[*fleet.Resource]*lifeRecord, len(c.records))
	var missing []*fleet.Resource
	var keys []int64
	for _, entry := range entries {
		switch record := c.records[entry.Resource]; {
		case record != nil && c.policy == policy && !gone[entry.Key]:
			records[entry.Resource] = record
		case entry.Standalone():
			missing, keys = append(missing, entry.Resource), append(keys, entry.Key)
		}
	}
	loaded, err := loadLinkedRecords(ctx, q, keys)
	if err != nil {
		return nil, err
	}
	for _, resource := range missing {
		records[resource] = loaded[resource.Key]
	}
	c.records, c.policy = records, policy
	return records, nil
}

func (r *Report) loadGroups(ctx context.Context, c *reportCache) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.groups == nil {
		c.groups = map[int64]*fleet.Group{}
	}
	err := eachRow(ctx, r.view, func(rows *sql.Rows) error {
		var key int64
		g := &fleet.Group{}
		if err := rows.Scan(&key, &g.Source, &g.Project, &g.Zone, asJSON(&g.Shape), &g.Tier, &g.Owner); err != nil {
			return err
		}
		c.groups[key], c.lastGroup = g, key
		return nil
	}, `SELECT key, source, project, zone, shape, tier, owner FROM report_groups WHERE key > ? ORDER BY key`, c.lastGroup)
	r.groups = maps.Clone(c.groups)
	maps.DeleteFunc(r.groups, func(_ int64, g *fleet.Group) bool { return !r.scope.Watches(g.Place) })
	return err
}

// forgetGroups follows a prune.
func (c *reportCache) forgetGroups() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.groups, c.lastGroup = nil, 0
}

// Gaps are when a zone was not watched.
func (r *Report) Gaps(place fleet.Place) fleet.Periods { return r.gaps.of(place) }

// Places are the zones that have had anything since a time.
func (r *Report) Places(ctx context.Context, since time.Time) ([]fleet.Place, error) {
	places := maps.Clone(r.places)
	keys, err := queryAll(ctx, r.view, scanValue[int64], `SELECT key FROM report_groups WHERE tier = '' AND last_gone > ?`, at(since))
	for _, key := range keys {
		if group := r.groups[key]; group != nil {
			places[group.Place] = true
		}
	}
	return slices.Collect(maps.Keys(places)), err
}

// EachTiming streams the waits and runs that reach into the last fleet.Recent. Their groups' owners mean nothing.
func (r *Report) EachTiming(ctx context.Context, visit func(*fleet.Group, fleet.Timing)) error {
	since := r.Now.Add(-fleet.Recent)
	for _, life := range r.lives {
		for _, timing := range life.Timings() {
			if timing.End.After(since) {
				visit(new(life.GroupOf("", timing)), timing)
			}
		}
	}
	var ended, length, isRun, outcome, key int64
	fields := []any{&ended, &length, &isRun, &outcome, &key}
	return eachRow(ctx, r.view, func(rows *sql.Rows) error {
		err := rows.Scan(fields...)
		if group := r.groups[key]; group != nil {
			period := fleet.Period{Start: time.Unix(0, ended-length).UTC(), End: time.Unix(0, ended).UTC()}
			visit(group, fleet.Timing{Period: period, IsRun: isRun != 0, Outcome: fleet.Outcome(outcome)})
		}
		return err
	}, `SELECT ended, length, is_run, outcome, group_key FROM timings WHERE ended > ?`, at(since))
}

// FewTimings reports whether EachTiming has fewer than about limit rows and resources to go through.
func (s *Store) FewTimings(ctx context.Context, limit int) (bool, error) {
	return queryValue(ctx, s.reader, scanValue[bool], `
		SELECT (SELECT count(*) FROM (SELECT 1 FROM timings LIMIT ?1)) + (SELECT count(*) FROM (SELECT 1 FROM resources WHERE deleted_at = 0 LIMIT ?1)) < ?1`, limit)
}
