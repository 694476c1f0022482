package store

import (
	"context"
	"database/sql"
	"errors"
	"math/bits"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

const dayMillis = 24 * 60 * 60 * 1000

// blockDays are the sizes of the blocks of run_sums. Each divides the one before.
func blockDays() []int64 { return []int64{64, 8, 1} }

// withScales lists every scale of a run, so that SQLite can seek to each.
const withScales = `WITH RECURSIVE scales (scale) AS (SELECT 1 UNION ALL SELECT scale + 1 FROM scales WHERE scale < 42) `

type runKey struct{ Scale, Ended, Resource int64 }

// run is a row of runs.
type run struct {
	runKey
	length, group int64
}

func newRun(resource, group int64, p fleet.Period) run {
	length := p.End.UnixMilli() - p.Start.UnixMilli()
	return run{runKey{int64(bits.Len64(uint64(length))), p.End.UnixMilli(), resource}, length, group}
}

type runBlock struct{ days, block, group int64 }

func (s *sums) addRun(ctx context.Context, r run) error {
	if r.length == 0 {
		return nil
	}
	s.sumRun(r, 1)
	return s.exec(ctx, `INSERT OR IGNORE INTO runs (scale, ended, resource, length, group_key) VALUES (?, ?, ?, ?, ?)`, r.Scale, r.Ended, r.Resource, r.length, r.group)
}

// sumRun adds a run to each block that it overlaps, or with a sign of -1 takes it out.
func (s *sums) sumRun(r run, sign int64) {
	began := r.Ended - r.length
	for _, days := range blockDays() {
		width := days * dayMillis
		for block := began / width; block*width < r.Ended; block++ {
			s.runs[runBlock{days, block, r.group}] += sign * (min(r.Ended, (block+1)*width) - max(began, block*width))
		}
	}
}

func (s *sums) saveRunSums(ctx context.Context) error {
	for b, length := range s.runs {
		err := s.exec(ctx, `INSERT INTO run_sums (days, block, group_key, length) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET length = length + excluded.length`,
			b.days, b.block, b.group, length)
		if err != nil {
			return err
		}
	}
	return nil
}

const reviewBatch = 500

// reviewOwners moves the next few runs to whom the rules now name. A rule for what had no owner covers its past too.
func (s *sums) reviewOwners(ctx context.Context) error {
	if rules := s.store.Policy().Ownership(); !rules.Equal(s.state.rules) {
		differ, err := ownersMayDiffer(ctx, s.tx, s.state.rules, rules)
		if err != nil {
			return err
		}
		s.state.rules = rules
		if differ {
			s.state.reviewed = &runKey{}
		}
	}
	last := s.state.reviewed
	if last == nil {
		return nil
	}
	runs, err := s.reviewRuns(ctx, `(scale, ended, resource) > (?, ?, ?) ORDER BY scale, ended, resource LIMIT ?`, last.Scale, last.Ended, last.Resource, reviewBatch)
	s.state.reviewed = nil
	if len(runs) == reviewBatch {
		s.state.reviewed = &runs[len(runs)-1].runKey
	}
	return err
}

// reviewOwnersOf is for deleted resources whose creator has only now been learnt.
func (s *sums) reviewOwnersOf(ctx context.Context, resources []*fleet.Resource) error {
	for _, r := range resources {
		_, err := s.reviewRuns(ctx, `scale IN (SELECT scale FROM scales) AND ended BETWEEN ? AND ? AND resource = ?`, r.CreateTime.UnixMilli(), r.DeletedAt.UnixMilli(), r.Key)
		if err != nil {
			return err
		}
	}
	return nil
}

// reviewRuns moves the runs that meet a condition to their owners, and returns them.
func (s *sums) reviewRuns(ctx context.Context, condition string, args ...any) (runs []run, _ error) {
	var keys []int64
	var groups []fleet.Group
	err := eachRow(ctx, s.tx, func(rows *sql.Rows) error {
		var r run
		var g fleet.Group
		err := rows.Scan(&r.Scale, &r.Ended, &r.Resource, &r.length, &r.group, &g.Owner, asJSON(&g.Shape))
		runs, keys, groups = append(runs, r), append(keys, r.Resource), append(groups, g)
		return err
	}, withScales+`SELECT scale, ended, resource, length, group_key, owner, shape FROM runs CROSS JOIN report_groups ON key = group_key WHERE `+condition, args...)
	entries, errEntries := loadEntries(ctx, s.tx, keys, s.state.rules.Policy())
	handovers, errHandovers := handoversOf(ctx, s.tx, keys)
	if err := errors.Join(err, errEntries, errHandovers); err != nil {
		return nil, err
	}
	for i, r := range runs {
		life := fleet.Life{Entry: entries[r.Resource], Handovers: handovers[r.Resource]}
		if life.Entry == nil {
			continue // it is being pruned
		}
		// Its start was rounded down, perhaps to before the handover with which it began.
		if owner := life.OwnerAt(time.UnixMilli(r.Ended - r.length + 1).Add(-time.Nanosecond)); owner != groups[i].Owner {
			to := life.Group(owner)
			to.Shape = groups[i].Shape // its size at the time
			if err := errors.Join(s.moveRun(ctx, r, to), s.reownUse(ctx, life, (r.Ended-r.length)/dayMillis, r.Ended/dayMillis)); err != nil {
				return nil, err
			}
		}
	}
	return runs, nil
}

func (s *sums) moveRun(ctx context.Context, r run, to fleet.Group) (err error) {
	s.sumRun(r, -1)
	if r.group, err = s.groupKey(ctx, to, time.UnixMilli(r.Ended)); err != nil {
		return err
	}
	s.sumRun(r, 1)
	return s.exec(ctx, `UPDATE runs SET group_key = ? WHERE scale = ? AND ended = ? AND resource = ?`, r.group, r.Scale, r.Ended, r.Resource)
}

// cover cuts the milliseconds from one time to another into the fewest ranges of whole blocks, as
// [days, first, end], and what is left at the edges, as [from, to].
func cover(from, to int64, sizes []int64) (blocks, edges [][]int64) {
	if from >= to {
		return nil, nil
	}
	if len(sizes) == 0 {
		return nil, [][]int64{{from, to}}
	}
	width := sizes[0] * dayMillis
	first, end := (from+width-1)/width, to/width
	if first >= end {
		return cover(from, to, sizes[1:])
	}
	blocksBefore, edgesBefore := cover(from, first*width, sizes[1:])
	blocksAfter, edgesAfter := cover(end*width, to, sizes[1:])
	return slices.Concat(blocksBefore, [][]int64{{sizes[0], first, end}}, blocksAfter), slices.Concat(edgesBefore, edgesAfter)
}

const selectRunTime = withScales + `,
	blocks AS MATERIALIZED (SELECT value ->> 0 AS days, value ->> 1 AS first, value ->> 2 AS beyond FROM json_each(nullif(?, ''))),
	edges AS MATERIALIZED (SELECT value ->> 0 AS since, value ->> 1 AS until FROM json_each(nullif(?, '')))
	SELECT group_key, sum(length) FROM (
		SELECT group_key, length FROM blocks b CROSS JOIN run_sums s ON s.days = b.days AND block >= first AND block < beyond
		UNION ALL
		SELECT group_key, min(ended, until) - max(ended - length, since) FROM edges CROSS JOIN scales s CROSS JOIN runs r
		ON r.scale = s.scale AND ended > since AND ended < until + (1 << s.scale) AND ended - length < until)
	GROUP BY group_key`

// RunHours is how long the resources of each group are known to have run in a period, added up. What is pruned counts for nothing.
func (r *Report) RunHours(ctx context.Context, p fleet.Period) (map[fleet.Group]float64, error) {
	p = p.Within(fleet.Period{Start: fleet.Later(r.prunedBefore, time.Unix(0, 0)), End: r.Now})
	hours := map[fleet.Group]float64{}
	if p.Empty() {
		return hours, nil
	}
	for _, life := range r.lives {
		for _, tenure := range life.Tenures() {
			if part := tenure.Within(p); !part.Empty() {
				hours[life.GroupAt(tenure.Owner, tenure.Start)] += part.Length().Hours()
			}
		}
	}
	to := p.End.UnixMilli()
	if p.End.Equal(r.Now) {
		// Nothing has run later than now, so the largest block can stand for the last days.
		widest := blockDays()[0] * dayMillis
		to += widest - to%widest
	}
	blocks, edges := cover(p.Start.UnixMilli(), to, blockDays())
	return hours, eachRow(ctx, r.view, func(rows *sql.Rows) error {
		var key, length int64
		err := rows.Scan(&key, &length)
		if group := r.groups[key]; group != nil && length > 0 {
			hours[*group] += float64(length) / float64(time.Hour/time.Millisecond)
		}
		return err
	}, selectRunTime, asJSON(&blocks), asJSON(&edges))
}
