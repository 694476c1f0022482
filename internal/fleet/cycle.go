package fleet

import "time"

// ReturnWithin is how soon after its deletion a name must be made again to count as the return of what was preempted.
const ReturnWithin = time.Hour

// Cycle is Google's ending of a run, with what followed under the same name until it ran again.
type Cycle struct {
	// Steps come oldest first. The first is the preemption.
	Steps []Activity
	// Started is when the run began that was preempted. It is nil if that is not on record.
	Started *Event
	// Latest is the last change of state. Created is the last appearance since the preemption, if there is one.
	Latest, Created *Event
	// Retry is the last action that was to bring it back, and Tries counts those.
	Retry *Action
	Tries int
	// Deleter is the delete that has been the last action on it.
	Deleter *Action
	// Queued is when it last began to wait for hardware. It is zero if it was not seen waiting.
	Queued time.Time
	Back   bool
}

// Cycles finds the cycles in one name's actions, changes of state and shortfalls, which come oldest first.
func Cycles(steps []Activity) (cycles []*Cycle) {
	var open *Cycle
	var started *Event
	for _, step := range steps {
		if open != nil && !open.takes(step) {
			open = nil
		}
		e := step.Event
		if open == nil && e != nil && (e.Is(ClassPreempted) || e.endsRun() && e.Cause == ByGoogle) {
			open = &Cycle{Latest: e}
			if started != nil && started.ResourceKey == e.ResourceKey {
				open.Started = started
			}
			cycles, started = append(cycles, open), nil
		}
		if open != nil {
			open.add(step)
		}
		if e != nil && (e.Is(ClassStarted) || open != nil && open.Back) {
			started = e
		}
	}
	return cycles
}

func (c *Cycle) takes(step Activity) bool {
	switch {
	case c.Back:
		return false
	case !c.Gone(), step.Time().Sub(c.Steps[len(c.Steps)-1].Time()) <= ReturnWithin:
		return true
	}
	// An auto-requeue that has deleted the original may wait for longer than that between two tries.
	return step.Action != nil && step.Action.Verb == Requeue
}

func (c *Cycle) add(step Activity) {
	c.Steps = append(c.Steps, step)
	switch a, e := step.Action, step.Event; {
	case a != nil && a.Verb == Delete:
		c.Deleter = a
	case a != nil:
		c.Retry, c.Deleter = a, nil
		c.Tries++
	case e.ResourceKey < c.Latest.ResourceKey: // the end of the original, found after its successor
	case e.Kind == ShortfallChanged:
		// Google has replaced the nodes of a request that it never ended.
		if e.To == "" && c.Latest.Kind == ShortfallChanged {
			c.Latest, c.Back = e, true
		}
	default:
		if e.Kind == Appeared {
			c.Created = e
		}
		if e.Stage.Phase() == Waiting && !c.Waiting() {
			c.Queued = e.Time
		}
		c.Latest, c.Back = e, e.Is(ClassStarted)
	}
}

// Preemption is the event that began it.
func (c *Cycle) Preemption() *Event { return c.Steps[0].Event }

func (c *Cycle) Gone() bool { return c.Latest.Kind == Disappeared }

func (c *Cycle) Waiting() bool { return !c.Gone() && c.Latest.Stage.Phase() == Waiting }
