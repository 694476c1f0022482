package actions

import "tpuboard/internal/fleet"

// Refusal says why a verb does not apply to the resource now, whoever asks. It is nil when it does.
func (r *Runner) Refusal(e *fleet.Entry, verb fleet.Verb, force bool) *fleet.Error {
	switch {
	case e.Managed():
		return e.ManagedRefusal()
	case e.Vanished() && verb == fleet.Requeue:
		return nil
	case e.Deleted():
		return fleet.Errorf(fleet.NotFound, "%s has been deleted.", e.Name.ID)
	case e.Action != nil && !cancelsWait(e, verb):
		return e.Action.Busy()
	}
	if refusal := r.driver(e.Name).Refusal(e.Name, e.Facts, verb, force); refusal != nil {
		return refusal
	}
	return hardwareRefusal(e, verb, force)
}

// NeverRequeued says why a resource cannot be requeued, however it ends. It is nil when it can.
func (r *Runner) NeverRequeued(e *fleet.Entry) *fleet.Error {
	ended := e.Facts
	ended.State = fleet.State{Stage: fleet.Ended}
	return r.driver(e.Name).Refusal(e.Name, ended, fleet.Requeue, false)
}

// hardwareRefusal judges by the members too, which a source's Refusal does not see.
func hardwareRefusal(e *fleet.Entry, verb fleet.Verb, force bool) *fleet.Error {
	switch up := e.State.Stage == fleet.Up; {
	case verb == fleet.Requeue && up && !e.LacksNodes():
		return fleet.NotRequeueable()
	case verb == fleet.Requeue && !up && e.HoldsHardware():
		return fleet.StillHasNodes(e.Name, len(e.WorkingNodes()))
	case verb == fleet.Delete && !force && e.Name.Source().DeletesWhatRuns() && e.HoldsHardware():
		return fleet.Errorf(fleet.WrongState, "It still has VMs that may be doing work. Deleting it takes force.")
	case verb == fleet.Reset && e.Shortfall == fleet.NodesPreempted:
		return fleet.Errorf(fleet.WrongState, "Its nodes are preempted, and Google cannot restart those. Requeue it.")
	case verb == fleet.Maintain && len(e.Maintainable()) == 0:
		return fleet.Errorf(fleet.WrongState, "No maintenance is pending that Google lets you start early.")
	}
	return nil
}
