package query

import (
	"cmp"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// UseTotals divides the running chips by their use.
type UseTotals struct {
	Busy, Quiet, Idle, Unknown Tally
	IdleEntries                []*fleet.Entry
	IdleSlices                 int
}

func (t *UseTotals) count(e *fleet.Entry, now time.Time) {
	switch e.UseState(now) {
	case fleet.UseBusy:
		t.Busy.count(e)
	case fleet.UseQuiet:
		t.Quiet.count(e)
	case fleet.UseIdle:
		t.Idle.count(e)
		t.IdleEntries, t.IdleSlices = append(t.IdleEntries, e), t.IdleSlices+max(e.Shape.Slices, 1)
	case fleet.UseUnknown:
		t.Unknown.count(e)
	}
}

func (t *UseTotals) add(other UseTotals, stale bool) {
	t.Busy.add(other.Busy, stale)
	t.Quiet.add(other.Quiet, stale)
	t.Idle.add(other.Idle, stale)
	t.Unknown.add(other.Unknown, stale)
	t.IdleEntries = append(t.IdleEntries, other.IdleEntries...)
	t.IdleSlices += other.IdleSlices
}

// Measured reports whether the use of anything is known.
func (t *UseTotals) Measured() bool { return t.Busy.Count()+t.Quiet.Count()+t.Idle.Count() > 0 }

// UseKnown reports whether a count of idle chips says anything.
func (t *Totals) UseKnown() bool { return t.Use.Measured() || t.Running.Count() == 0 }

// placeUse is added up once for all viewers, and holds while all of its figures are current.
type placeUse struct {
	totals      UseTotals
	workers     int       // that run
	from, until time.Time // zero when it has no figures
}

func newPlaceUse(roots []*fleet.Entry) (p placeUse) {
	for _, e := range roots {
		asOf := useReadAt(e)
		p.totals.count(e, asOf)
		if e.Phase() == fleet.Running {
			p.workers += e.Shape.Workers
		}
		if !e.Use.Known(asOf) {
			continue
		}
		if p.from = fleet.Later(p.from, asOf); p.until.IsZero() || e.Use.FreshUntil.Before(p.until) {
			p.until = e.Use.FreshUntil
		}
	}
	return p
}

func useReadAt(e *fleet.Entry) time.Time {
	if e.Use == nil {
		return time.Time{}
	}
	return e.Use.AsOf
}

func (p placeUse) holdsAt(now time.Time) bool {
	return p.until.IsZero() || !now.Before(p.from) && !now.After(p.until)
}

// Use must not be changed, as viewers share it.
func (g ZoneGroup) Use(now time.Time) (t UseTotals) {
	if g.use.holdsAt(now) {
		return g.use.totals
	}
	for _, e := range g.Roots {
		t.count(e, now)
	}
	return t
}

func (f Filter) matchesUse(e *fleet.Entry, now time.Time) bool {
	return len(f.Uses) == 0 || slices.Contains(f.Uses, string(e.UseState(now)))
}

// byUse starts with what has been idle longest, or with the busiest. Either way, rows without a figure come last.
func byUse(descending bool, now time.Time) func(a, b *fleet.Entry) int {
	lack := func(e *fleet.Entry) int {
		switch e.UseState(now) {
		case "":
			return 2
		case fleet.UseUnknown:
			return 1
		}
		return 0
	}
	return func(a, b *fleet.Entry) int {
		if lackA, lackB := lack(a), lack(b); lackA+lackB > 0 {
			return cmp.Compare(lackA, lackB)
		}
		x, y := a.Whole().Use, b.Whole().Use
		if descending {
			x, y = y, x
		}
		return cmp.Or(cmp.Compare(x.Percent, y.Percent), cmp.Compare(y.Quiet().Length(), x.Quiet().Length()))
	}
}

// RunningWorkers is what the price of reading metrics depends on.
func (s *Snapshot) RunningWorkers() (ofNodes, vms int) {
	for _, place := range s.places {
		if place.Source == fleet.ComputeSource {
			vms += place.use.workers
		} else {
			ofNodes += place.use.workers
		}
	}
	return ofNodes, vms
}
