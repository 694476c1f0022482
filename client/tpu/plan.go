package tpu

import (
	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// Plan lists a verb's calls. Google can report a delete as done and leave the request
// behind, so a second delete (the sweep) follows it.
func (c *Client) Plan(p fleet.Planning) fleet.Plan {
	verb, target := p.Action.Verb, p.Action.Target
	create := fleet.Call{Step: fleet.StepCreate, Repeatable: true, Makes: target.String()}
	takesRequestID := target.IsRequest() || c.api != tpuspec.V2
	deletes := fleet.Plan{{Step: fleet.StepDelete, Repeatable: takesRequestID}, {Step: fleet.StepSweep, Repeatable: takesRequestID}}
	switch verb {
	case fleet.Create:
		return fleet.Plan{create}
	case fleet.Delete:
		return deletes
	case fleet.Requeue:
		return append(deletes, create)
	}
	return fleet.Plan{{Step: fleet.Step(verb)}}
}

// Refusal says why Google would not take a verb for a resource with these facts. It is nil when it would.
// A state that is new to us forbids no delete: Google decides.
func (c *Client) Refusal(name fleet.Name, facts fleet.Facts, verb fleet.Verb, force bool) *fleet.Error {
	switch {
	case verb == fleet.Maintain && c.api == tpuspec.V2:
		return tpuspec.NeedsAlpha("Starting maintenance")
	case verb == fleet.Delete && facts.State.Stage == fleet.Deleting:
		return wrongState("It is already being deleted.")
	case name.IsRequest():
		return requestRefusal(facts.State, verb, force)
	}
	return nodeRefusal(facts, verb)
}

func wrongState(message string) *fleet.Error {
	return &fleet.Error{Kind: fleet.WrongState, Message: message}
}

func requestRefusal(state fleet.State, verb fleet.Verb, force bool) *fleet.Error {
	switch up := state.Stage == fleet.Up; {
	case verb == fleet.Stop, verb == fleet.Start:
		return fleet.Errorf(fleet.Invalid, "Google cannot stop or start a queued resource, nor its nodes.")
	case verb == fleet.Reset && !up:
		return wrongState("Only a running request can be reset. A reset reboots workers; it does not queue the request again.")
	case verb == fleet.Requeue && up && !force:
		return wrongState("Google lists it as active. If it has lost its nodes, a person can requeue it with force, on its own page.")
	case verb == fleet.Requeue && !up && state.Stage != fleet.Ended:
		return fleet.NotRequeueable()
	case verb != fleet.Delete:
	case up && !force:
		return wrongState("It is running. Deleting it takes force, which ends its nodes too.")
	case state.Stage == fleet.Admitting, state.Stage == fleet.Provisioning, state.Stage == fleet.Ending:
		return wrongState("Google does not delete a request while it is " + state.InSentence() + ". Wait until that ends.")
	}
	return nil
}

func nodeRefusal(f fleet.Facts, verb fleet.Verb) *fleet.Error {
	switch stopOrStart := verb == fleet.Stop || verb == fleet.Start; {
	case verb == fleet.Reset, verb == fleet.Requeue:
		return fleet.Errorf(fleet.Invalid, "Google can %s a queued resource, but not a node.", verb)
	case !f.Standalone() && stopOrStart:
		return wrongState("Google cannot stop or start a node that a queued resource made.")
	case !f.Standalone():
		return wrongState("This node belongs to the request " + f.PartOf.ID + ". Act on that.")
	case verb == fleet.Stop && max(f.Shape.Workers, len(f.Node.Workers)) > 1:
		return wrongState("Google stops only a single TPU, not a slice of several workers.")
	case stopOrStart && f.Tier == fleet.Spot:
		return wrongState("Google does not restart a spot node.")
	case verb == fleet.Stop && f.State.Stage != fleet.Up:
		return wrongState("Only a ready node can be stopped.")
	case verb == fleet.Start && f.State.Word != "STOPPED":
		return wrongState("Only a stopped node can be started.")
	}
	return nil
}
