package fleet

import "fmt"

// Refusal says why the resource's state forbids a verb. It is nil when it does not.
// A state that is new to us forbids no delete: Google decides.
func (e *Entry) Refusal(verb Verb, force bool) *Error {
	switch {
	case e.Deleted():
		return Errorf(NotFound, "%s has been deleted.", e.Name.ID)
	case e.Action != nil:
		return e.Action.Busy()
	case e.Name.IsNode():
		return Errorf(Invalid, "A node takes no %s.", verb)
	}
	return e.StateRefusal(verb, force)
}

// StateRefusal is the part of Refusal that follows from Google's state alone.
func (f Facts) StateRefusal(verb Verb, force bool) *Error {
	switch verb {
	case Reset:
		if f.State != Active {
			return Errorf(WrongState, "Only an active request can be reset. A reset reboots workers; it does not queue the request again.")
		}
	case Delete:
		switch f.State {
		case Active:
			if !force {
				return Errorf(WrongState, "It is running. Deleting it takes force, which ends its nodes too.")
			}
		case Creating, Provisioning, Suspending:
			return Errorf(WrongState, "Google does not delete a request while it is %s. Wait until that ends.", f.State.Word())
		case Deleting:
			return Errorf(WrongState, "It is already being deleted.")
		}
	default:
		return Errorf(Invalid, "%q is not a verb that applies to a request.", verb)
	}
	return nil
}

// HoldsHardware reports whether ending or rebooting it could interrupt work. A FAILED multislice can keep live nodes.
func (e *Entry) HoldsHardware() bool {
	return e.Name.IsNode() || e.State == Active || len(e.Nodes) > 0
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
