package fleet

import (
	"fmt"
	"slices"
)

// Refusal says why a verb does not apply to the resource now. It is nil when it does.
func (e *Entry) Refusal(verb Verb, force bool, api API) *Error {
	switch {
	case e.Deleted():
		return Errorf(NotFound, "%s has been deleted.", e.Name.ID)
	case e.Action != nil:
		return e.Action.Busy()
	case verb == Maintain && api == V2:
		return NeedsAlpha("Starting maintenance")
	}
	if refusal := e.StateRefusal(e.Name.Collection, verb, force); refusal != nil {
		return refusal
	}
	switch {
	case verb == Requeue && e.State == Active && !e.LacksNodes():
		return notRequeueable()
	case verb == Requeue && e.State != Active && e.HoldsHardware():
		return StillHasNodes(len(e.WorkingNodes()))
	case verb == Reset && e.Shortfall == NodesPreempted:
		return Errorf(WrongState, "Its nodes are preempted, and Google cannot restart those. Requeue it.")
	case verb == Maintain && len(e.Maintainable()) == 0:
		return Errorf(WrongState, "No maintenance is pending that Google lets you start early.")
	}
	return nil
}

// StateRefusal is the part of Refusal that follows from the resource's own facts.
// A state that is new to us forbids no delete: Google decides.
func (f Facts) StateRefusal(collection Collection, verb Verb, force bool) *Error {
	if verb == Delete && f.State == Deleting {
		return Errorf(WrongState, "It is already being deleted.")
	}
	if collection == Nodes {
		return f.nodeRefusal(verb)
	}
	switch {
	case verb == Stop, verb == Start:
		return Errorf(Invalid, "Google cannot stop or start a queued resource, nor its nodes.")
	case verb == Reset && f.State != Active:
		return Errorf(WrongState, "Only an active request can be reset. A reset reboots workers; it does not queue the request again.")
	case verb == Requeue && f.State == Active && !force:
		return Errorf(WrongState, "Google lists it as active. If it has lost its nodes, a person can requeue it with force, on its own page.")
	case verb == Requeue && f.State != Active && f.State != Failed && f.State != Suspended:
		return notRequeueable()
	case verb != Delete:
	case f.State == Active && !force:
		return Errorf(WrongState, "It is running. Deleting it takes force, which ends its nodes too.")
	case f.State == Creating, f.State == Provisioning, f.State == Suspending:
		return Errorf(WrongState, "Google does not delete a request while it is %s. Wait until that ends.", f.State.Word())
	}
	return nil
}

func (f Facts) nodeRefusal(verb Verb) *Error {
	stopOrStart := verb == Stop || verb == Start
	switch {
	case verb == Reset, verb == Requeue:
		return Errorf(Invalid, "Google can %s a queued resource, but not a node.", verb)
	case f.Node.RequestID != "" && stopOrStart:
		return Errorf(WrongState, "Google cannot stop or start a node that a queued resource made.")
	case f.Node.RequestID != "":
		return Errorf(WrongState, "This node belongs to the request %s. Act on that.", f.Node.RequestID)
	case verb == Stop && max(f.Shape.Workers, len(f.Node.Workers)) > 1:
		return Errorf(WrongState, "Google stops only a single TPU, not a slice of several workers.")
	case stopOrStart && f.Tier == Spot:
		return Errorf(WrongState, "Google does not restart a spot node.")
	case verb == Stop && f.State != Ready:
		return Errorf(WrongState, "Only a ready node can be stopped.")
	case verb == Start && f.State != Stopped:
		return Errorf(WrongState, "Only a stopped node can be started.")
	}
	return nil
}

func notRequeueable() *Error {
	return Errorf(WrongState, "Only a failed or suspended request can be requeued, or an active one that has lost its nodes.")
}

func StillHasNodes(count int) *Error {
	return Errorf(WrongState, "It still has %s, which may be doing work, so it is left alone.", Count(count, "node"))
}

// HoldsHardware reports whether ending or rebooting it could lose work. A FAILED multislice can keep live nodes.
func (e *Entry) HoldsHardware() bool {
	return e.Name.IsNode() || e.State == Active || len(e.WorkingNodes()) > 0
}

// Members are a request's nodes, or the node itself.
func (e *Entry) Members() []*Entry {
	if e.Name.IsNode() {
		return []*Entry{e}
	}
	return e.Nodes
}

// Maintainable are the members whose maintenance can be started now.
func (e *Entry) Maintainable() []*Entry {
	return slices.DeleteFunc(slices.Clone(e.Members()), func(node *Entry) bool {
		m := node.Node.Maintenance
		return m == nil || !m.CanReschedule || m.Status != "PENDING"
	})
}

func ReadOnlyRefusal() *Error {
	return Errorf(Permission, "This server is read-only, so it changes nothing at Google.")
}

// Conflicts lists the ids of a new request that are already taken.
func (s *Snapshot) Conflicts(target Name, spec *Spec) Problems {
	var p Problems
	if taken := s.Find(target); taken != nil {
		return Problems{{Field: FieldID, Kind: Exists,
			Message: fmt.Sprintf("%s already exists in %s, and is %s. Choose another id, or delete that request first.", target.ID, target.Zone, taken.State.Word())}}
	}
	for _, id := range NodeIDs(target.ID, spec) {
		if s.Find(target.Sibling(Nodes, id)) != nil {
			p = append(p, Problem{Field: FieldNodeID, Kind: Exists, Message: fmt.Sprintf("A node named %s already exists in %s.", id, target.Zone)})
		}
	}
	return p
}

func Replaced(name Name) *Error {
	return Errorf(Changed, "%s is no longer the %s that you saw: it was deleted and made again. Nothing was done to the new one. Look at it, then decide.",
		name.ID, name.Collection.Noun())
}
