package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// The events that one transaction rolls up: few while actions may be waiting to write, and many while the store opens.
const (
	rollUpBatch  = 2_000
	catchUpBatch = 50_000
)

// rollUpState is the row of roll_up.
type rollUpState struct {
	lastEvent    int64
	prunedBefore time.Time
	rules        access.Ownership
	reviewed     *spanKey // nil unless the owners of spans are being reviewed
	latestEvent  int64
}

func readRollUpState(ctx context.Context, q querier) (rollUpState, error) {
	return findOne(ctx, q, func(rows *sql.Rows) (s rollUpState, err error) {
		err = rows.Scan(&s.lastEvent, nanos{&s.prunedBefore}, asJSON(&s.rules), asJSON(&s.reviewed), &s.latestEvent)
		return s, err
	}, `SELECT last_event, pruned_before, owner_rules, reviewed, (SELECT coalesce(max(key), 0) FROM event_rows) FROM roll_up`)
}

// RollUp adds the resources that are gone to the sums that reports read, and applies changed owner rules to them.
// Reports count what it has not reached from events, so it is needed for their speed alone, and for those rules.
func (s *Store) RollUp(ctx context.Context) error {
	if err := s.rollUpEvents(ctx, rollUpBatch); err != nil {
		return err
	}
	for {
		state, err := readRollUpState(ctx, s.reader)
		if err != nil || state.reviewed == nil && state.rules.Equal(s.Policy().Ownership()) {
			return err
		}
		if err := s.writeSums(ctx, (*sums).reviewOwners); err != nil {
			return err
		}
	}
}

// catchUpRollUps runs while the store opens. More than one batch is left only after an upgrade.
func (s *Store) catchUpRollUps(ctx context.Context) error {
	catchUp := func(ctx context.Context) error { return s.rollUpEvents(ctx, catchUpBatch) }
	state, err := readRollUpState(ctx, s.reader)
	switch {
	case err != nil:
		return err
	case state.latestEvent-state.lastEvent <= catchUpBatch:
		return catchUp(ctx)
	}
	return upgradeStep(ctx, s.opts.Log, "sum up history", catchUp)
}

func (s *Store) rollUpEvents(ctx context.Context, batch int64) error {
	for {
		state, err := readRollUpState(ctx, s.reader)
		if err != nil || state.lastEvent >= state.latestEvent {
			return err
		}
		reportRows(ctx, state.lastEvent, state.latestEvent)
		err = s.writeSums(ctx, func(sums *sums, ctx context.Context) error { return sums.addEvents(ctx, batch) })
		if err != nil || state.lastEvent+batch >= state.latestEvent {
			return err
		}
	}
}

// sums gathers what one transaction adds to the tables of the reports.
type sums struct {
	*tx
	state  rollUpState
	groups map[fleet.Group]*groupRow
	spans  map[sumBlock]fleet.SpanSums
	use    map[sumBlock]useCounts
}

type groupRow struct {
	key      int64
	lastGone time.Time
}

func (s *Store) writeSums(ctx context.Context, work func(*sums, context.Context) error) error {
	return s.write(ctx, func(t *tx) error {
		state, err := readRollUpState(ctx, t)
		if err != nil {
			return err
		}
		all := &sums{tx: t, state: state, groups: map[fleet.Group]*groupRow{}, spans: map[sumBlock]fleet.SpanSums{}}
		if err := work(all, ctx); err != nil {
			return err
		}
		err = errors.Join(all.saveSpanSums(ctx), all.saveUseSums(ctx), all.saveGroups(ctx),
			t.exec(ctx, `DELETE FROM timings WHERE ended < ?`, at(t.now.Add(-fleet.Recent))),
			t.exec(ctx, `UPDATE roll_up SET last_event = ?, owner_rules = ?, reviewed = ?`, all.state.lastEvent, asJSON(&all.state.rules), asJSON(&all.state.reviewed)))
		t.wrote = false // so small a write may fit on a full disk, and must not clear the write fault
		return err
	})
}

func (s *sums) addEvents(ctx context.Context, batch int64) error {
	upTo := min(s.state.lastEvent+batch, s.state.latestEvent)
	lives, errLives := endedLives(ctx, s.tx, s.state.lastEvent, upTo, s.state.rules.Policy())
	gaps, errGaps := loadGapIndex(ctx, s.tx, s.certainGap)
	if err := errors.Join(errLives, errGaps); err != nil {
		return err
	}
	for _, life := range lives {
		if upTo == s.state.latestEvent && s.mayLieInGap(life) {
			upTo = life.event - 1
			break
		}
		life.Gaps = gaps.of(life.Name.Place())
		if err := s.addLife(ctx, life); err != nil {
			return err
		}
	}
	s.state.lastEvent = upTo
	return nil
}

// certainGap is the gap that the zone's next good read will record.
func (s *sums) certainGap(place fleet.Place) fleet.Period {
	feed := s.feed(place)
	if feed.LastSuccess.IsZero() || !s.store.feedsOf(nil).Overdue(feed, s.now) {
		return fleet.Period{}
	}
	return fleet.Period{Start: feed.LastSuccess, End: s.now}
}

// mayLieInGap reports a life that ended after its zone's last good read. Only the next one shows whether that time was watched.
func (s *sums) mayLieInGap(life endedLife) bool {
	feed := s.feed(life.Name.Place())
	return life.gone.After(feed.LastSuccess) && !s.store.feedsOf(nil).Overdue(feed, s.now)
}

func (s *sums) addLife(ctx context.Context, life endedLife) error {
	if _, err := s.groupKey(ctx, fleet.Group{Place: life.Name.Place()}, life.gone); err != nil {
		return err
	}
	if err := s.addSpans(ctx, life); err != nil {
		return err
	}
	if s.store.Scope().Reads(fleet.MetricsSource) {
		if err := s.followOwner(ctx, life.Life); err != nil {
			return err
		}
	}
	return s.addTimings(ctx, life)
}

func (s *sums) addTimings(ctx context.Context, life endedLife) error {
	for _, timing := range life.Timings() {
		if s.now.Sub(timing.End) > fleet.Recent {
			continue
		}
		group, err := s.groupKey(ctx, life.GroupOf(life.Owner(), timing), life.gone)
		if err != nil {
			return err
		}
		err = s.exec(ctx, `INSERT OR IGNORE INTO timings (ended, resource, is_run, length, outcome, group_key) VALUES (?, ?, ?, ?, ?, ?)`,
			at(timing.End), life.Key, timing.IsRun, int64(timing.Length()), int64(timing.Outcome), group)
		if err != nil {
			return err
		}
	}
	return nil
}

// groupKey finds or stores a group, for rows that tell of nothing after a time.
func (s *sums) groupKey(ctx context.Context, g fleet.Group, gone time.Time) (int64, error) {
	if row := s.groups[g]; row != nil {
		row.lastGone = fleet.Later(row.lastGone, gone)
		return row.key, nil
	}
	values := []any{string(g.Source), g.Project, g.Zone, asJSON(&g.Shape), string(g.Tier), g.Owner}
	key, err := findOne(ctx, s.tx, scanValue[int64], `
		SELECT key FROM report_groups WHERE source = +? AND project = +? AND zone = +? AND shape = +? AND tier = +? AND owner = +?`, values...)
	if errors.Is(err, ErrNotFound) {
		key, err = s.insert(ctx, `INSERT INTO report_groups (source, project, zone, shape, tier, owner, last_gone) VALUES (?, ?, ?, ?, ?, ?, 0)`, values...)
	}
	s.groups[g] = &groupRow{key, gone}
	return key, err
}

func (s *sums) saveGroups(ctx context.Context) error {
	for _, row := range s.groups {
		if err := s.exec(ctx, `UPDATE report_groups SET last_gone = max(last_gone, ?) WHERE key = ?`, at(row.lastGone), row.key); err != nil {
			return err
		}
	}
	return nil
}

// pruneSumsBatch is larger than pruneBatch, as nothing else goes with these small rows.
const pruneSumsBatch = 5_000

// pruneRollUps makes reports begin at a time, and then deletes what they no longer read, a batch in each transaction.
func (s *Store) pruneRollUps(ctx context.Context, before time.Time) error {
	err := s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `UPDATE roll_up SET pruned_before = max(pruned_before, ?)`, at(before))
	})
	if err != nil {
		return err
	}
	defer s.reports.forgetGroups()
	for _, stale := range []struct {
		table, key, condition string
		cut                   int64
	}{
		{"spans", "scale, ended, resource", `scale IN (SELECT scale FROM scales) AND ended < ?`, before.UnixMilli()},
		{"span_sums", "days, block, group_key", `(block + 1) * days <= ?`, before.UnixMilli() / dayMillis},
		{"use_days", "day, resource, group_key", `day < ?`, before.UnixMilli() / dayMillis},
		{"use_sums", "days, block, group_key", `(block + 1) * days <= ?`, before.UnixMilli() / dayMillis},
		{"timings", "ended, resource, is_run", `ended < ?`, before.UnixNano()},
		{"report_groups", "key", `last_gone < ?`, before.UnixNano()},
	} {
		err := s.inBatches(ctx, func(t *tx) (bool, error) {
			deleted, err := t.delete(ctx, withScales+`DELETE FROM `+stale.table+` WHERE (`+stale.key+`) IN (
				SELECT `+stale.key+` FROM `+stale.table+` WHERE `+stale.condition+` LIMIT ?)`, stale.cut, pruneSumsBatch)
			return deleted == pruneSumsBatch, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
