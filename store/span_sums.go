package store

import (
	"context"
	"math/bits"
	"slices"
	"strings"
	"tpuboard/internal/fleet"
)

const dayMillis = 24 * 60 * 60 * 1000

// blockDays are the sizes of the blocks of span_sums. Each divides the one before.
func blockDays() []int64 { return []int64{64, 8, 1} }

// withScales lists every scale of a span, so that SQLite can seek to each.
const withScales = `WITH RECURSIVE scales (scale) AS (SELECT 1 UNION ALL SELECT scale + 1 FROM scales WHERE scale < 42) `

type spanKey struct{ Scale, Ended, Resource int64 }

// spanRow is a row of spans.
type spanRow struct {
	spanKey
	length, group int64
	kinds         fleet.SpanKinds
}

func newSpan(resource, group int64, s fleet.Span) spanRow {
	length := s.End.UnixMilli() - s.Start.UnixMilli()
	return spanRow{spanKey{int64(bits.Len64(uint64(length))), s.End.UnixMilli(), resource}, length, group, s.Kinds}
}

type sumBlock struct{ days, block, group int64 }

// addSpans stores the spans of one life with one statement, as an upgrade adds a great many.
func (s *sums) addSpans(ctx context.Context, spans []spanRow) error {
	const perStatement = 500
	for chunk := range slices.Chunk(slices.DeleteFunc(spans, func(r spanRow) bool { return r.length == 0 }), perStatement) {
		var values []any
		for _, r := range chunk {
			s.sumSpan(r, 1)
			values = append(values, r.Scale, r.Ended, r.Resource, r.length, r.group, int64(r.kinds))
		}
		rows := strings.Repeat(", (?, ?, ?, ?, ?, ?)", len(chunk))[1:]
		if err := s.exec(ctx, `INSERT OR IGNORE INTO spans (scale, ended, resource, length, group_key, kinds) VALUES`+rows, values...); err != nil {
			return err
		}
	}
	return nil
}

// sumSpan adds a span to each block that it overlaps, or with a sign of -1 takes it out.
func (s *sums) sumSpan(r spanRow, sign int64) {
	began := r.Ended - r.length
	for _, days := range blockDays() {
		width := days * dayMillis
		for block := began / width; block*width < r.Ended; block++ {
			key := sumBlock{days, block, r.group}
			sum := s.spans[key]
			sum.AddSpan(r.kinds, [2]int64{began, r.Ended}, [2]int64{block * width, (block + 1) * width}, sign)
			s.spans[key] = sum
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
