package fleet

import (
	"slices"
	"time"
)

// SpanKind is what a stretch of a resource's life counts as in reports. The values are stored.
type SpanKind int

const (
	SpanRunning SpanKind = iota
	SpanWaiting
	// SpanEnded is time in which it had ended and was not yet deleted.
	SpanEnded
	// SpanLost is time lost to preemption, which may be waiting or ended too.
	SpanLost
	// SpanPreemption is a span that ends in a preemption. These are counted, not timed.
	SpanPreemption
	spanKindCount
)

// SpanKinds has a bit for each kind that a span counts as.
type SpanKinds int64

func (k SpanKind) bit() SpanKinds { return 1 << k }

func (k SpanKinds) Has(kind SpanKind) bool { return k&kind.bit() != 0 }

// Span is a stretch with one owner and one size.
type Span struct {
	Kinds SpanKinds
	Tenure
}

// SpanSums are the milliseconds of each kind of span, and the number of preemptions.
type SpanSums [spanKindCount]int64

// AddSpan adds the part of a span that lies within bounds, or with a sign of -1 takes it out. Both are in Unix milliseconds.
func (s *SpanSums) AddSpan(kinds SpanKinds, span, bounds [2]int64, sign int64) {
	length := min(span[1], bounds[1]) - max(span[0], bounds[0])
	if length <= 0 {
		return
	}
	for kind := range SpanPreemption {
		if kinds.Has(kind) {
			s[kind] += sign * length
		}
	}
	if kinds.Has(SpanPreemption) && span[1] <= bounds[1] {
		s[SpanPreemption] += sign
	}
}

func (s SpanSums) Hours(kind SpanKind) float64 {
	return float64(s[kind]) / float64(time.Hour/time.Millisecond)
}

func (s *SpanSums) Add(other SpanSums) {
	for kind, length := range other {
		s[kind] += length
	}
}

// Spans are all that reports add up.
func (l Life) Spans() (spans []Span) {
	add := func(kinds SpanKinds, periods Periods) {
		for _, period := range periods {
			for _, tenure := range l.byOwner(l.known(period)) {
				spans = append(spans, Span{kinds, tenure})
			}
		}
	}
	for _, tenure := range l.Tenures() {
		spans = append(spans, Span{SpanRunning.bit(), tenure})
	}
	preemptions, lost := l.losses()
	for _, moment := range preemptions {
		if i := slices.IndexFunc(spans, func(s Span) bool { return s.End.Equal(moment) && s.Length() >= time.Millisecond }); i >= 0 {
			spans[i].Kinds |= SpanPreemption.bit()
		} else { // it was not seen to run for any time
			spans = append(spans, Span{SpanPreemption.bit(), Tenure{Period{moment.Add(-time.Millisecond), moment}, l.OwnerAt(moment)}})
		}
	}
	waiting, ended := l.notRunning()
	for kind, periods := range [...]Periods{SpanWaiting: waiting, SpanEnded: ended} {
		for _, period := range periods {
			notLost := lost.CutFrom(period)
			add(SpanKind(kind).bit(), notLost)
			add(SpanKind(kind).bit()|SpanLost.bit(), notLost.CutFrom(period))
		}
	}
	if len(lost) > 0 {
		counted := Union(slices.Concat(waiting, ended))
		for _, period := range lost {
			add(SpanLost.bit(), counted.CutFrom(period))
		}
	}
	return spans
}

// notRunning follows the fleet page: a standalone node counts only while it runs, and a group that has ended only if that left its VMs.
func (l Life) notRunning() (waiting, ended Periods) {
	for _, s := range l.Stays {
		switch {
		case l.Name.Collection == Nodes:
		case s.Stage.Phase() == Waiting:
			waiting = append(waiting, s.Period)
		case s.Stage.Phase() == Dead && (l.Name.Collection != Groups || s.Cause == Preempted || s.Cause == Failed):
			ended = append(ended, s.Period)
		}
	}
	return Union(waiting), Union(ended)
}
