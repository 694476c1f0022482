package fleet

import "time"

// RunTimeSlack allows for Google counting a run time from a little before the request became active.
const RunTimeSlack = 10 * time.Minute

// Stint is a resource's latest wait and run.
type Stint struct {
	Waited, Ran time.Duration // zero where unknown
	// AtLeast marks a run that began while nobody watched.
	AtLeast bool
	Running bool
}

// LastStint reads one resource's changes of state, oldest first, up to a moment.
func LastStint(events []Event, moment time.Time) (s Stint) {
	var queued, started time.Time
	for _, e := range events {
		switch phase := e.Stage.Phase(); {
		case e.Is(ClassStarted):
			s, started = Stint{AtLeast: !e.Witnessed, Running: true}, e.Time
			if !queued.IsZero() && e.Witnessed {
				s.Waited = e.Time.Sub(queued)
			}
			queued = time.Time{}
		case phase == Waiting && e.Kind != Disappeared:
			if s = (Stint{}); e.FromStage.Phase() != Waiting && e.Witnessed {
				queued = e.Time
			}
		case s.Running && (phase != Running || e.Kind == Disappeared):
			s.Running = false
			s.Ran, s.AtLeast = RanUntil(started, e), s.AtLeast || !e.Witnessed
		}
	}
	if s.Running {
		s.Ran = moment.Sub(started)
	}
	return s
}

// RanUntil is how long a run is known to have lasted. If nobody saw its end, that is until the last read before it.
func RanUntil(started time.Time, end Event) time.Duration {
	if !end.Witnessed {
		return max(end.LastRead.Sub(started), 0)
	}
	return max(end.Time.Sub(started), 0)
}
