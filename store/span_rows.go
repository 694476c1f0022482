package store

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"tpuboard/internal/fleet"
)

// spansPerRow bounds what a report decodes in vain when a row only just reaches into its period.
const spansPerRow = 32

type spanKey struct{ Scale, Ended, Resource int64 }

// spanRow is a row of spans: some that follow one another, of one resource in one group.
type spanRow struct {
	spanKey
	length, group int64
	// parts has a varint for each span, and for each distance between two: its milliseconds, over the bits of its kinds.
	parts []byte
}

// kindBits leaves room for one more kind.
const kindBits = 6

func newSpanRow(resource, group int64, spans []fleet.Span) spanRow {
	began := spans[0].Start.UnixMilli()
	r, at := spanRow{spanKey: spanKey{Ended: began, Resource: resource}, group: group}, began
	for _, s := range spans {
		if distance := s.Start.UnixMilli() - at; distance != 0 { // negative where they overlap
			r.parts = binary.AppendVarint(r.parts, distance<<kindBits)
		}
		at = s.End.UnixMilli()
		r.parts = binary.AppendVarint(r.parts, (at-s.Start.UnixMilli())<<kindBits|int64(s.Kinds))
		r.Ended = max(r.Ended, at)
	}
	r.length = r.Ended - began
	r.Scale = int64(bits.Len64(uint64(r.length)))
	return r
}

// spans yields the kinds of each span, and its start and end.
func (r spanRow) spans() iter.Seq2[fleet.SpanKinds, [2]int64] {
	return func(yield func(fleet.SpanKinds, [2]int64) bool) {
		for at, rest := r.Ended-r.length, r.parts; ; {
			part, size := binary.Varint(rest)
			if size <= 0 {
				return
			}
			end, kinds := at+part>>kindBits, fleet.SpanKinds(part&(1<<kindBits-1))
			if kinds != 0 && !yield(kinds, [2]int64{at, end}) {
				return
			}
			at, rest = end, rest[size:]
		}
	}
}

// spansByRow cuts a life's spans where the group changes, and at each handover, since a new owner rule moves whole rows.
func spansByRow(life fleet.Life) (rows [][]fleet.Span) {
	spans := slices.DeleteFunc(life.Spans(), func(s fleet.Span) bool { return s.End.UnixMilli() <= s.Start.UnixMilli() })
	slices.SortStableFunc(spans, func(a, b fleet.Span) int { return a.Start.Compare(b.Start) })
	together := func(a, b fleet.Span) bool {
		handedOver := slices.ContainsFunc(life.Handovers, func(h fleet.Handover) bool { return h.Time.After(a.Start) && !h.Time.After(b.Start) })
		return !handedOver && life.GroupAt(a.Owner, a.Start) == life.GroupAt(b.Owner, b.Start)
	}
	for len(spans) > 0 {
		count := 1
		for count < min(len(spans), spansPerRow) && together(spans[0], spans[count]) {
			count++
		}
		rows, spans = append(rows, spans[:count]), spans[count:]
	}
	return rows
}
