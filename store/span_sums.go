package store

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

const dayMillis = 24 * 60 * 60 * 1000

// blockDays are the sizes of the blocks of span_sums. Each divides the one before.
func blockDays() []int64 { return []int64{64, 8, 1} }

// withScales lists every scale of a row of spans, so that SQLite can seek to each.
const withScales = `WITH RECURSIVE scales (scale) AS (SELECT 1 UNION ALL SELECT scale + 1 FROM scales WHERE scale < 42) `

type sumBlock struct{ days, block, group int64 }

func (s *sums) addSpans(ctx context.Context, life endedLife) error {
	for _, spans := range spansByRow(life.Life) {
		group, err := s.groupKey(ctx, life.GroupAt(spans[0].Owner, spans[0].Start), life.gone)
		if err != nil {
			return err
		}
		r := newSpanRow(life.Key, group, spans)
		s.sumSpans(r, 1)
		err = s.exec(ctx, `INSERT OR IGNORE INTO spans (scale, ended, resource, length, group_key, parts) VALUES (?, ?, ?, ?, ?, ?)`,
			r.Scale, r.Ended, r.Resource, r.length, r.group, r.parts)
		if err != nil {
			return err
		}
	}
	return nil
}

// sumSpans adds each span to the blocks that it overlaps, or with a sign of -1 takes it out.
func (s *sums) sumSpans(r spanRow, sign int64) {
	for kinds, span := range r.spans() {
		for _, days := range blockDays() {
			width := days * dayMillis
			for block := span[0] / width; block*width < span[1]; block++ {
				key := sumBlock{days, block, r.group}
				sum := s.spans[key]
				sum.AddSpan(kinds, span, [2]int64{block * width, (block + 1) * width}, sign)
				s.spans[key] = sum
			}
		}
	}
}

func (s *sums) saveSpanSums(ctx context.Context) error {
	for b, sum := range s.spans {
		err := s.exec(ctx, `INSERT INTO span_sums (days, block, group_key, running, waiting, ended, lost, preemptions) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT DO UPDATE SET running = running + excluded.running, waiting = waiting + excluded.waiting,
				ended = ended + excluded.ended, lost = lost + excluded.lost, preemptions = preemptions + excluded.preemptions`,
			b.days, b.block, b.group, sum[fleet.SpanRunning], sum[fleet.SpanWaiting], sum[fleet.SpanEnded], sum[fleet.SpanLost], sum[fleet.SpanPreemption])
		if err != nil {
			return err
		}
	}
	return nil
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
