package views

import (
	"fmt"
	"math"
	"time"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func figureText(f capacity.Figure) string {
	switch {
	case f.TooFew:
		return "No history"
	case f.Failed:
		return "Too many failed"
	case f.Beyond:
		return "over " + text.Span(f.Value)
	}
	return text.Span(f.Value)
}

func sampleText(c capacity.Curve, ended string) string {
	if c.Subjects == 0 {
		return "None"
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
	WaitStats  capacity.WaitStats
	Estimating bool // the first estimate of waits is not there yet
	Line       capacity.Line
	Free       int // in the line's unit
	FreeKnown  bool
	USD        float64 // for a chip-hour
	Priced     bool
}

func (c ZoneChoice) freeChips(shape fleet.Shape) int {
	if c.Line.Source == fleet.ComputeSource {
		return c.Free
	}
	return c.Free / capacity.Generation(shape.Type).CoresPerChip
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
		return fmt.Sprintf("No history to compare with: %s of this type and tier in this zone, in 30 days.", text.Count(q.Curve.Subjects, "wait"))
	}
	if median.Failed {
		return fmt.Sprintf("Most requests like it failed (%s, in 30 days).", sampleText(q.Curve, "started"))
	}
	waits := "Requests like it usually wait " + figureText(median)
	if p90 := q.Curve.P90(); p90.Exact() {
		waits += ", and 9 in 10 start within " + figureText(p90)
	}
	waits += " (" + sampleText(q.Curve, "started") + ", in 30 days)."
	if sooner := 5 * math.Round(20*(1-q.Curve.Survival(q.Waited))); sooner > 0 {
		waits += fmt.Sprintf(" About %.0f%% had started by now.", sooner)
	}
	return waits
}

// inference is our own guess at a reason, as Google gives none.
func (q Queueing) inference() string {
	switch p90 := q.Curve.P90(); {
	case q.Line.Limit.Known && q.Line.Used() > q.Line.Limit.Value:
		perChip := capacity.Generation(q.Line.Family).CoresPerChip
		return fmt.Sprintf("its quota is oversubscribed, with %s held against a limit of %s.", text.Count(q.Line.Used()/perChip, "chip"), text.Number(q.Line.Limit.Value/perChip))
	case p90.Exact() && q.Waited > p90.Value:
		return "the zone is probably shorter of this hardware than usual. Another zone may be quicker."
	}
	return ""
}
