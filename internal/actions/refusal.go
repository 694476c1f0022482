package actions

import "tpuboard/internal/fleet"

// Refusal says why a verb does not apply to the resource now, whoever asks. It is nil when it does.
func (r *Runner) Refusal(e *fleet.Entry, verb fleet.Verb, force bool) *fleet.Error {
	switch {
	case e.Deleted():
		return fleet.Errorf(fleet.NotFound, "%s has been deleted.", e.Name.ID)
	case e.Action != nil:
		return e.Action.Busy()
	}
	if refusal := r.driver(e.Name).Refusal(e.Name, e.Facts, verb, force); refusal != nil {
		return refusal
	}
	switch up := e.State.Stage == fleet.Up; {
	case verb == fleet.Requeue && up && !e.LacksNodes():
		return fleet.NotRequeueable()
	case verb == fleet.Requeue && !up && e.HoldsHardware():
		return fleet.StillHasNodes(len(e.WorkingNodes()))
	case verb == fleet.Reset && e.Shortfall == fleet.NodesPreempted:
		return fleet.Errorf(fleet.WrongState, "Its nodes are preempted, and Google cannot restart those. Requeue it.")
	case verb == fleet.Maintain && len(e.Maintainable()) == 0:
		return fleet.Errorf(fleet.WrongState, "No maintenance is pending that Google lets you start early.")
	}
	return nil
}
