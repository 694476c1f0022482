package compute

import "tpuboard/internal/fleet"

// Refusal says why a verb must not be sent for a resource with these facts. It is nil when it may be.
// Google deletes what runs without asking, so the need for force is tpuboard's own rule.
func (c *Client) Refusal(name fleet.Name, facts fleet.Facts, verb fleet.Verb, force bool) *fleet.Error {
	switch {
	case facts.Managed():
		return facts.ManagedRefusal()
	case !facts.Standalone():
		return fleet.Errorf(fleet.WrongState, "This VM belongs to the instance group %s, and is not changed by itself. Act on that.", facts.PartOf.ID)
	case facts.Tier == fleet.UnknownTier:
		return fleet.Errorf(fleet.WrongState, "tpuboard cannot read its template, and so cannot tell whether GKE manages it. It needs compute.instanceTemplates.get.")
	case verb == fleet.Stop, verb == fleet.Start:
		return fleet.Errorf(fleet.Invalid, "Compute Engine cannot stop or start a TPU VM.")
	case facts.State.Stage == fleet.Deleting:
		return fleet.Errorf(fleet.WrongState, "It is already being deleted.")
	case verb == fleet.Delete:
		return deleteRefusal(facts.State, force)
	case verb == fleet.Reset:
		return resetRefusal(name, facts)
	case verb == fleet.Requeue:
		return requeueRefusal(name, facts, force)
	}
	return nil
}

func deleteRefusal(state fleet.State, force bool) *fleet.Error {
	switch {
	case force, state.InQueue(), state.Stage == fleet.Ended, state.Stage == fleet.Stopped, state.Cause.IsGoogles():
		return nil
	case state.Phase() == fleet.Running:
		return fleet.Errorf(fleet.WrongState, "It is running. Deleting it takes force.")
	}
	return fleet.Errorf(fleet.WrongState, "It holds hardware, on which work may run. Deleting it takes force.")
}

func resetRefusal(name fleet.Name, facts fleet.Facts) *fleet.Error {
	switch {
	case facts.Pool:
		return fleet.Errorf(fleet.Invalid, "Only a single VM outside a group can be reset, and this is a group of them.")
	case name.Collection == fleet.Groups:
		return fleet.Errorf(fleet.Invalid, "Compute Engine cannot reset a slice of several VMs.")
	case facts.State.Stage != fleet.Up:
		return fleet.Errorf(fleet.WrongState, "Only a running VM can be reset.")
	}
	return nil
}

func requeueRefusal(name fleet.Name, facts fleet.Facts, force bool) *fleet.Error {
	slice := name.Collection == fleet.Groups
	switch {
	case facts.Pool:
		return fleet.Errorf(fleet.Invalid, "This is a group of independent VMs, with no fixed size to go back to, so it cannot be requeued.")
	case slice && facts.Shape.Machines == 0:
		return fleet.Errorf(fleet.Invalid, "tpuboard does not know how many VMs this slice has, so it could not resize it back.")
	case facts.State.Stage == fleet.Ended, slice && force && facts.State.Stage == fleet.Up:
		return nil
	}
	return fleet.Errorf(fleet.WrongState, "Only a slice or a VM that has ended can be requeued.")
}
