package views

import (
	"fmt"
	"math"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/text"
)

func figureText(f capacity.Figure) string {
	switch {
	case f.TooFew:
		return "too few"
	case f.Failed:
		return "too many failed"
	case f.Beyond:
		return "over " + text.Span(f.Value)
	}
	return text.Span(f.Value)
}

func sampleText(c capacity.Curve, ended string) string {
	if c.Subjects == 0 {
		return "none seen"
	}
	sample := fmt.Sprintf("%s of %s %s", text.Number(c.Ended), text.Number(c.Subjects), ended)
	if c.Failed > 0 {
		sample += ", " + text.Number(c.Failed) + " failed"
	}
	return sample
}

func dollars(usd float64) string {
	if usd < 100 {
		return fmt.Sprintf("$%.2f", usd)
	}
	return "$" + text.Number(int(math.Round(usd)))
}

// ZoneChoice is one zone that the create form's request could go to.
type ZoneChoice struct {
	Zone       string
	Experience capacity.Experience
	Estimating bool // the first estimate of waits is not there yet
	Line       capacity.Line
	Free       int // in the line's unit
	FreeKnown  bool
	USD        float64 // for a chip-hour
	Priced     bool
}

// Queueing is what history can say about a request that is waiting.
type Queueing struct {
	Estimating bool // the first estimate of waits is not there yet
	Waited     time.Duration
	Curve      capacity.Curve
	Line       capacity.Line
}

func (q Queueing) comparison() string {
	if q.Estimating {
		return "The waits of requests like it are still being worked out."
	}
	median := q.Curve.Median()
	if median.TooFew {
		return fmt.Sprintf("Too few like it were watched from their start to compare with (%s of this type and tier in this zone, in 30 days).", text.Count(q.Curve.Subjects, "wait"))
	}
	if median.Failed {
		return fmt.Sprintf("Most requests like it failed (%s, in 30 days).", sampleText(q.Curve, "granted"))
	}
	return fmt.Sprintf("About %.0f%% of requests like it were granted sooner. Their median wait is %s, and the 90th percentile %s (%s, in 30 days).",
		5*math.Round(20*(1-q.Curve.Survival(q.Waited))), figureText(median), figureText(q.Curve.P90()), sampleText(q.Curve, "granted"))
}

// inference is our own guess at a reason, as Google gives none.
func (q Queueing) inference() string {
	switch p90 := q.Curve.P90(); {
	case q.Line.Limit.Known && q.Line.Used() > q.Line.Limit.Value:
		return fmt.Sprintf("its quota is oversubscribed, with %s held against a limit of %s.", text.Count(q.Line.Used(), q.Line.Unit()), text.Number(q.Line.Limit.Value))
	case p90.Exact() && q.Waited > p90.Value:
		return "the zone is probably shorter of this hardware than usual. Another zone may be quicker."
	}
	return ""
}
