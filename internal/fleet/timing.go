package fleet

import "time"

// Timing is one wait for hardware, or one run of hardware that can be preempted. Its start is known.
type Timing struct {
	Period
	IsRun   bool
	Outcome Outcome
}

// Outcome is how a timing ended. Its numbers are stored.
type Outcome int

const (
	// Censored means only that it lasted at least this long: it was given up, still goes on, or its end was not seen.
	Censored Outcome = iota
	// Reached is a wait that was granted, or a run that was preempted.
	Reached
	// NeverReached is a wait that failed.
	NeverReached
)

// HasWaits reports a kind of resource that can wait for hardware. A node of the Cloud TPU API gets it at once, or is refused.
func (c Collection) HasWaits() bool { return c != Nodes }

// WaitBegan is when a request could first have been granted.
func (r *Resource) WaitBegan() time.Time { return Later(r.CreateTime, r.Request.StartAfter) }

// Timings lists each wait, and each run of a preemptible tier.
func (l Life) Timings() (timings []Timing) {
	if !l.Name.Collection.HasWaits() {
		return nil
	}
	for i, s := range l.Stays {
		waitsAgain := i > 0 && s.BeganWitnessed && s.Stage.Phase() == Waiting && l.Stays[i-1].Stage.Phase() != Waiting
		switch {
		case i == 0 && l.Name.Collection == Groups && !s.BeganWitnessed: // it may have run since it was made
		case i == 0 && !l.Returned:
			timings = appendTiming(timings, waitFrom(l.WaitBegan(), l.Stays))
		case waitsAgain:
			timings = appendTiming(timings, waitFrom(s.Start, l.Stays[i:]))
		}
	}
	if !l.Tier.Preemptible() {
		return timings
	}
	for _, run := range l.Runs() {
		timing := Timing{Period: run.Period, IsRun: true}
		if run.Preempted() {
			timing.Outcome = Reached
		}
		if run.BeganWitnessed { // or else its age would be unknown
			timings = appendTiming(timings, timing)
		}
	}
	return timings
}

func appendTiming(timings []Timing, timing Timing) []Timing {
	if timing.Empty() {
		return timings
	}
	return append(timings, timing)
}

func waitFrom(start time.Time, stays []Stay) Timing {
	wait := Timing{Period: Period{Start: start}}
	for _, s := range stays {
		switch {
		case s.Stage.Phase() == Waiting:
			wait.End = s.End
		case s.Stage == Up && s.BeganWitnessed:
			return Timing{Period: Period{start, s.Start}, Outcome: Reached}
		case s.Failed && s.BeganWitnessed:
			// One that failed at once counts too.
			return Timing{Period: Period{Earlier(start, s.Start.Add(-time.Nanosecond)), s.Start}, Outcome: NeverReached}
		default:
			return wait
		}
	}
	return wait
}
