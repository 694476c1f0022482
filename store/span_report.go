package store

import (
	"cmp"
	"context"
	"sort"
	"time"

	"tpuboard/internal/fleet"
)

// Sums adds up the spans of each group in each of some periods. What is pruned counts for nothing.
func (r *Report) Sums(ctx context.Context, periods ...fleet.Period) (map[fleet.Group][]fleet.SpanSums, error) {
	a := &adder{report: r, byGroup: map[fleet.Group][]fleet.SpanSums{}, byKey: map[int64][]fleet.SpanSums{}}
	var blocks, edges [][]int64
	for i, p := range periods {
		kept := p.Within(r.kept())
		a.bounds = append(a.bounds, [2]int64{kept.Start.UnixMilli(), kept.End.UnixMilli()})
		if kept.Empty() {
			continue
		}
		whole, rest := r.cover(kept)
		for _, block := range whole {
			blocks = append(blocks, append(block, int64(i)))
		}
		for _, edge := range rest {
			if last := len(edges) - 1; last >= 0 && edges[last][1] == edge[0] {
				edges[last][1] = edge[1]
			} else {
				edges = append(edges, edge)
			}
		}
	}
	if len(blocks)+len(edges) == 0 {
		return a.byGroup, nil
	}
	a.addLives()
	return a.byGroup, cmp.Or(a.addBlocks(ctx, blocks), a.addEdges(ctx, edges))
}

// kept is the time of which there can be history.
func (r *Report) kept() fleet.Period {
	return fleet.Period{Start: fleet.Later(r.prunedBefore, time.Unix(0, 0)), End: r.Now}
}

func (r *Report) cover(p fleet.Period) (blocks, edges [][]int64) {
	to := p.End.UnixMilli()
	if p.End.Equal(r.Now) {
		// Nothing has happened later than now, so the largest block can stand for the last days.
		widest := blockDays()[0] * dayMillis
		to += widest - to%widest
	}
	return cover(p.Start.UnixMilli(), to, blockDays())
}

// adder shares spans out among periods, which are in order and in milliseconds.
type adder struct {
	report  *Report
	bounds  [][2]int64
	byGroup map[fleet.Group][]fleet.SpanSums
	byKey   map[int64][]fleet.SpanSums // nil for a group that is out of scope
}

func (a *adder) ofGroup(g fleet.Group) []fleet.SpanSums {
	sums := a.byGroup[g]
	if sums == nil {
		sums = make([]fleet.SpanSums, len(a.bounds))
		a.byGroup[g] = sums
	}
	return sums
}

func (a *adder) ofKey(key int64) []fleet.SpanSums {
	sums, known := a.byKey[key]
	if !known {
		if group := a.report.groups[key]; group != nil {
			sums = a.ofGroup(*group)
		}
		a.byKey[key] = sums
	}
	return sums
}

// add takes the part of a span that lies within an edge.
func (a *adder) add(sums []fleet.SpanSums, kinds fleet.SpanKinds, span, edge [2]int64) {
	for i := sort.Search(len(sums), func(i int) bool { return a.bounds[i][1] > span[0] }); i < len(sums) && a.bounds[i][0] < span[1]; i++ {
		sums[i].AddSpan(kinds, span, [2]int64{max(a.bounds[i][0], edge[0]), min(a.bounds[i][1], edge[1])}, 1)
	}
}

func (a *adder) addLives() {
	all := [2]int64{a.bounds[0][0], a.bounds[len(a.bounds)-1][1]}
	for _, life := range a.report.lives {
		for _, s := range life.Spans() {
			if span := [2]int64{s.Start.UnixMilli(), s.End.UnixMilli()}; span[0] < all[1] && span[1] > all[0] {
				a.add(a.ofGroup(life.GroupAt(s.Owner, s.Start)), s.Kinds, span, all)
			}
		}
	}
}

// addBlocks takes ranges of blocks, as [days, first, end, period].
func (a *adder) addBlocks(ctx context.Context, blocks [][]int64) error {
	return eachPacked(ctx, a.report.view, func(period int64, row *packedRows) {
		key, block := row.number(), fleet.SpanSums{}
		for kind := range block {
			block[kind] = row.number()
		}
		if sums := a.ofKey(key); sums != nil {
			sums[period].Add(block)
		}
	}, `WITH blocks AS MATERIALIZED (SELECT value ->> 0 AS days, value ->> 1 AS first, value ->> 2 AS beyond, value ->> 3 AS period FROM json_each(nullif(?, '')))
		SELECT period, (SELECT group_concat(format('%d %d %d %d %d %d', group_key, running, waiting, ended, lost, preemptions), ' ')
			FROM span_sums s WHERE s.days = b.days AND block >= first AND block < beyond)
		FROM blocks b`, asJSON(&blocks))
}

// addEdges takes the times that fill no block, as [from, to].
func (a *adder) addEdges(ctx context.Context, edges [][]int64) error {
	for _, edge := range edges {
		err := eachPacked(ctx, a.report.view, func(_ int64, row *packedRows) {
			r := spanRow{group: row.number(), length: row.number(), spanKey: spanKey{Ended: edge[0] + row.number()}, parts: row.blob()}
			sums := a.ofKey(r.group)
			for kinds, span := range r.spans() {
				a.add(sums, kinds, span, [2]int64(edge))
			}
		}, withScales+`SELECT scale, (SELECT group_concat(format('%d %d %d %s', group_key, length, ended - ?1, hex(parts)), ' ') FROM spans r
				WHERE r.scale = s.scale AND ended > ?1 AND ended < ?2 + (1 << s.scale) AND ended - length < ?2)
			FROM scales s`, edge[0], edge[1])
		if err != nil {
			return err
		}
	}
	return nil
}
