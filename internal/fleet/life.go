package fleet

import (
	"cmp"
	"slices"
	"time"
)

// Stay is a time for which a resource is known to have been in one state.
// One whose end was not witnessed ends at the last read that saw it.
type Stay struct {
	Period
	Stage Stage
	Cause Cause
	// EndCause is that of the state that followed.
	EndCause                       Cause
	Failed                         bool
	BeganWitnessed, EndedWitnessed bool
	// Open marks a stay that still lasts, and so has no End.
	Open bool
}

// Preempted reports a preemption whose time is known.
func (s Stay) Preempted() bool {
	return s.Stage.Phase() == Running && s.EndCause == Preempted && s.EndedWitnessed
}

// Past is what reports need of a resource's events, from its appearing until it is gone.
type Past struct {
	Stays []Stay
	// Nodeless is when it was listed as up although all of its nodes were preempted.
	Nodeless Periods
	Resizes  []Resize // oldest first
	// Returned marks a resource that was taken for gone, and appeared again.
	Returned bool
	// Replaces is when its predecessor was deleted, if this is the requeue of something preempted that has not run since.
	Replaces time.Time
}

// endOfTime ends a period that still lasts.
func endOfTime() time.Time { return time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC) }

// Add takes the resource's next event.
func (p *Past) Add(e Event) {
	lastSeen := e.Time
	if !e.Witnessed {
		lastSeen = e.LastRead
	}
	switch e.Kind {
	case ShortfallChanged:
		p.addShortfall(e, lastSeen)
		return
	case Resized:
		p.Resizes = append(p.Resizes, Resize{e.Time, storedShape(e.From)})
		return
	}
	if len(p.Stays) > 0 {
		last := &p.Stays[len(p.Stays)-1]
		last.End, last.EndedWitnessed, last.EndCause, last.Open = lastSeen, e.Witnessed, endCause(e), false
	}
	if e.Kind != Disappeared {
		p.Stays = append(p.Stays, Stay{Period: Period{Start: e.Time}, Stage: e.Stage, Cause: e.Cause, Failed: e.State().HasFailed(), BeganWitnessed: e.Witnessed, Open: true})
	}
}

func (p *Past) addShortfall(e Event, lastSeen time.Time) {
	if last := len(p.Nodeless) - 1; last >= 0 && Shortfall(e.From) == NodesPreempted {
		p.Nodeless[last].End = e.Time
	}
	if Shortfall(e.To) == NodesPreempted {
		p.Nodeless = Union(append(p.Nodeless, Period{lastSeen, endOfTime()}))
	}
}

func endCause(e Event) Cause {
	if e.Kind == Disappeared || e.Cause == "" && (e.Stage == Stopped || e.Stage == Deleting) {
		return ByPerson
	}
	return cmp.Or(e.Cause, UnknownCause)
}

// Runs joins each series of running stays into one.
func (p Past) Runs() (runs []Stay) {
	for i, s := range p.Stays {
		switch {
		case s.Stage.Phase() != Running:
		case i > 0 && p.Stays[i-1].Stage.Phase() == Running:
			run := &runs[len(runs)-1]
			run.End, run.EndedWitnessed, run.EndCause, run.Open = s.End, s.EndedWitnessed, s.EndCause, s.Open
		default:
			runs = append(runs, s)
		}
	}
	return runs
}

// Life is a standalone resource with its past. Every figure of the reports is worked out from lives.
type Life struct {
	*Entry
	Past
	Handovers []Handover // oldest first
	// Gaps are when its zone was not watched.
	Gaps Periods
}

// Until ends a stay that still lasts at the last moment before now at which its zone was watched.
func (l Life) Until(now time.Time) Life {
	last := len(l.Stays) - 1
	if last < 0 || !l.Stays[last].Open {
		return l
	}
	l.Stays = slices.Clone(l.Stays)
	open := &l.Stays[last]
	open.End = open.Start
	if parts := l.Gaps.CutFrom(Period{open.Start, now}); len(parts) > 0 {
		open.End = parts[len(parts)-1].End
	}
	return l
}

func (l Life) Group(owner string) Group { return Group{l.Name.Place(), l.Shape, l.Tier, owner} }

// OwnerAt is whose it was at a moment.
func (l Life) OwnerAt(moment time.Time) string {
	for _, handover := range l.Handovers {
		if handover.Time.After(moment) {
			return handover.Previous
		}
	}
	return l.Owner()
}

// known is the part of a period in one state that counts. A request that is in a state on both sides of a gap was so throughout.
// A machine or a group may have been stopped meanwhile, so its gaps are left out.
func (l Life) known(p Period) Periods {
	if l.Name.HasWorkers() || l.InCompute() {
		return l.Gaps.CutFrom(p)
	}
	return Periods{p}
}

// Tenure is a time under one owner, at one size.
type Tenure struct {
	Period
	Owner string
}

// Tenures are when it is known to have had hardware, which is what chip-hours count.
func (l Life) Tenures() (tenures []Tenure) {
	for _, s := range l.Stays {
		if s.Stage.Phase() != Running {
			continue
		}
		for _, part := range l.known(s.Period) {
			tenures = append(tenures, l.byOwner(l.Nodeless.CutFrom(part))...)
		}
	}
	return tenures
}

// byOwner cuts periods wherever the owner or the size changed, and leaves out those of an empty pool.
func (l Life) byOwner(periods Periods) (tenures []Tenure) {
	for _, rest := range l.BySize(periods) {
		if l.Pool && l.ShapeAt(rest.Start).Slices == 0 {
			continue
		}
		for _, handover := range l.Handovers {
			if handover.Time.After(rest.Start) && handover.Time.Before(rest.End) {
				tenures = append(tenures, Tenure{Period{rest.Start, handover.Time}, l.OwnerAt(rest.Start)})
				rest.Start = handover.Time
			}
		}
		tenures = append(tenures, Tenure{rest, l.OwnerAt(rest.Start)})
	}
	return tenures
}
