package fleet

import (
	"time"

	"tpuboard/internal/text"
)

const (
	// RequeueWithin is how soon after a deletion a resource of the same name must be made, to count as its requeue.
	RequeueWithin = time.Hour
	// LostWhileEnded is how long something preempted counts as lost time while nobody asks for it again.
	LostWhileEnded = text.Day
)

// losses are when it was preempted, and the time from then until it ran again. A preemption in a gap is dated when it was last seen running.
func (l Life) losses() (preemptions []time.Time, lost Periods) {
	down, endedSince := !l.Replaces.IsZero(), l.Replaces
	preempt := func(moment time.Time) {
		if !down {
			down, endedSince, preemptions = true, moment, append(preemptions, moment)
		}
	}
	lieEnded := func(p Period) {
		if down {
			lost = append(lost, Period{p.Start, Earlier(p.End, endedSince.Add(LostWhileEnded))})
		}
	}
	if down && len(l.Stays) > 0 && l.Stays[0].BeganWitnessed {
		lost = append(lost, Period{l.Replaces, l.Stays[0].Start})
	}
	for i, s := range l.Stays {
		switch s.Stage.Phase() {
		case Running:
			down = down && i > 0 && l.Stays[i-1].Stage.Phase() == Running
			for _, nodeless := range l.Nodeless {
				if part := nodeless.Within(s.Period); !part.Empty() && l.Tier.Preemptible() {
					preempt(part.Start)
					lieEnded(part)
					down = !nodeless.End.Before(s.End)
				}
			}
			if s.EndCause == Preempted {
				preempt(s.End)
			}
		case Waiting:
			if down {
				lost, endedSince = append(lost, s.Period), s.End
			}
		default:
			lieEnded(s.Period)
		}
	}
	return preemptions, Union(lost)
}

// EndedPreempted reports that a preemption ended its last run.
func (p Past) EndedPreempted() bool {
	runs := p.Runs()
	if len(runs) == 0 {
		return false
	}
	last := runs[len(runs)-1]
	deletedWithoutNodes := last.EndCause == ByPerson && len(p.Nodeless) > 0 && !p.Nodeless[len(p.Nodeless)-1].End.Before(last.End)
	return last.EndCause == Preempted || deletedWithoutNodes
}
