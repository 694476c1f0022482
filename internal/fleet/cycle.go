package fleet

import "time"

// CycleKind is what a cycle begins with.
type CycleKind int

const (
	// LossCycle is Google's ending of a run, and what followed under the same name until it ran again.
	LossCycle CycleKind = iota + 1
	// RequestCycle is a create or a requeue, and what followed until it ran.
	RequestCycle
	// DeleteCycle is a delete, until the resource was gone.
	DeleteCycle
)

// Cycle is the lines of the trail about one name that tell one story.
type Cycle struct {
	Kind CycleKind
	// Steps come oldest first. They leave out events that are no news.
	Steps []Activity
	// Started is when the run began that was lost. It is nil if that is not on record.
	Started *Event
	// Latest is the last change of state, Created the last appearance, and Failure the failure of what appeared last. Each may be nil.
	Latest, Created, Failure *Event
	// Retry is the last action that was to bring hardware. Tries counts those, and the creates elsewhere.
	Retry *Action
	Tries int
	// Deleter is the delete that has been the last action on it.
	Deleter *Action
	// Queued is when it last began to wait for hardware. It is zero if it was not seen waiting.
	Queued time.Time
	// Back is set once it runs. Continued is set if a later row tells the rest.
	Back, Continued bool

	creator string
}

// CycleStep is an action, a change of state, a shortfall, or the end of health reports.
type CycleStep struct {
	Activity
	Quiet bool // an event that is no news
	// Creator made the resource of an event. It is empty if unknown.
	Creator string
}

// Cycles finds the cycles in one name's steps, which come oldest first. started is the start of a run just before them, if any.
// more says that the steps stop short of the present, and of the next start.
func Cycles(started *Event, steps []CycleStep, more bool) (cycles []*Cycle) {
	var open *Cycle
	for _, step := range steps {
		e, kind := step.Event, step.begins()
		if e != nil && e.EndsHealth() {
			if open != nil && !open.settled() {
				open.Steps = append(open.Steps, step.Activity)
			}
			continue
		}
		if open != nil && !open.takes(step) {
			open.Continued = !open.settled()
			open = nil
		}
		if open == nil && kind != 0 {
			open = &Cycle{Kind: kind}
			if kind == LossCycle && started != nil && started.ResourceKey == e.ResourceKey {
				open.Started, started = started, nil
			}
			cycles = append(cycles, open)
		}
		if open != nil {
			open.add(step)
		}
		if e != nil && (e.Is(ClassStarted) || open != nil && open.Back) {
			started = e
		}
	}
	if open != nil && more {
		open.Continued = open.Kind != DeleteCycle || !open.Gone()
	}
	return cycles
}

// begins is the kind of cycle that the step can begin, or zero.
func (s CycleStep) begins() CycleKind {
	a, e := s.Action, s.Event
	switch {
	case s.Quiet:
	case a != nil && (a.Verb == Create || a.Verb == Requeue):
		return RequestCycle
	case a != nil && a.Verb == Delete && a.Status != StatusFailed:
		return DeleteCycle
	case a != nil:
	case e.Is(ClassPreempted), e.endsRun() && e.Cause == ByGoogle:
		return LossCycle
	case e.Kind == Appeared && e.Stage.Phase() == Waiting:
		return RequestCycle
	case e.Kind == StateChanged && e.Stage == Deleting:
		return DeleteCycle
	}
	return 0
}

// settled reports a cycle whose last step is a result, and no state that lasts.
func (c *Cycle) settled() bool { return c.Back || c.Latest == nil || c.Gone() }

func (c *Cycle) takes(step CycleStep) bool {
	a, e := step.Action, step.Event
	soon := step.Time().Sub(c.Steps[len(c.Steps)-1].Time()) <= RequeueWithin
	switch {
	case c.Back, c.Kind != LossCycle && step.begins() == LossCycle:
		return false
	case c.Kind == DeleteCycle:
		return !c.Gone() && (soon || c.Latest != nil) && e != nil && (e.Kind == Disappeared || e.Kind == ShortfallChanged || e.Kind == StateChanged && e.Stage.Phase() == Dead)
	case c.Latest == nil && c.Retry.Status == StatusFailed: // what has the name, if anything does, is not this one's
		return soon && (a != nil && a.Verb == c.Retry.Verb && a.Actor == c.Retry.Actor || e != nil && c.mayHaveCaused(e))
	case c.Latest == nil:
		return e != nil || soon
	case !c.Gone():
		return true
	case a != nil && a.Verb == Requeue: // an auto-requeue that has deleted the original may wait for long between two tries
		return true
	}
	return soon && !c.isNamesake(step)
}

// mayHaveCaused reports an event that the last action, although it failed, may have brought about.
func (c *Cycle) mayHaveCaused(e *Event) bool {
	return e.Origin == FromDashboard && (e.Kind == Appeared || c.Retry.LostOriginal())
}

// isNamesake reports that someone else is known to be creating it. tpuboard's own create has been judged by its action.
func (c *Cycle) isNamesake(step CycleStep) bool {
	creator := step.Creator
	switch a := step.Action; {
	case a != nil && a.Verb == Create && a.Rule == "":
		creator = a.Actor
	case a != nil, step.Event.Kind != Appeared, step.Event.Origin == FromDashboard:
		return false
	}
	return creator != "" && c.creator != "" && creator != c.creator
}

func (c *Cycle) add(step CycleStep) {
	if !step.Quiet {
		c.Steps = append(c.Steps, step.Activity)
	}
	switch a, e := step.Action, step.Event; {
	case a != nil && a.Verb == Delete:
		c.Deleter = a
	case a != nil:
		c.Retry, c.Deleter = a, nil
		c.Tries++
	case c.Latest != nil && e.ResourceKey < c.Latest.ResourceKey: // the end of the original, found after its successor
	case step.Quiet && e.Kind == Appeared: // found by a first read, so it was there before
	case e.Kind == ShortfallChanged && e != c.First().Event:
		// Google has replaced the nodes of a request that it never ended.
		if e.To == "" && c.Latest != nil && c.Latest.Kind == ShortfallChanged {
			c.Latest, c.Back = e, true
		}
	default:
		c.follow(e)
		c.creator = step.Creator
	}
}

func (c *Cycle) follow(e *Event) {
	if e.Kind == Appeared {
		c.Created, c.Failure, c.Deleter = e, nil, nil
		if e.Origin != FromDashboard {
			c.Retry = nil
			c.Tries++
		}
	}
	if e.Is(ClassFailed) {
		c.Failure = e
	}
	if e.Stage.Phase() == Waiting && (e.Kind == Appeared || !c.Waiting()) {
		c.Queued, c.Failure = e.Time, nil
	}
	c.Latest, c.Back = e, e.Is(ClassStarted)
}

// First is the step that began it. For a LossCycle that is an event.
func (c *Cycle) First() Activity { return c.Steps[0] }

// Cause is why the run of a LossCycle ended. Nodes that are lost before their request ends do not say.
func (c *Cycle) Cause() Cause {
	for _, step := range c.Steps {
		if e := step.Event; e != nil && e.ResourceKey == c.First().Event.ResourceKey && e.Cause.IsGoogles() {
			return e.Cause
		}
	}
	return Preempted
}

// AwaitsListing reports that the last action has succeeded, and that no read has shown what it brought yet.
func (c *Cycle) AwaitsListing() bool {
	if c.Retry == nil || c.Retry.Status != StatusSucceeded || c.Deleter != nil {
		return false
	}
	return c.Latest == nil || c.Latest.Time.Before(c.Retry.AcceptedAt)
}

func (c *Cycle) Gone() bool { return c.Latest != nil && c.Latest.Kind == Disappeared }

func (c *Cycle) Waiting() bool {
	return c.Latest != nil && !c.Gone() && c.Latest.Stage.Phase() == Waiting
}

// Over reports a cycle that can gain no more steps.
func (c *Cycle) Over() bool { return c.Back || c.Continued || c.Kind == DeleteCycle && c.Gone() }
