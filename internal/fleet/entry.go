package fleet

import (
	"cmp"
	"slices"
	"time"
)

// Entry is a resource with its members, its parent, its owner and its unfinished action.
type Entry struct {
	*Resource
	Nodes  []*Entry // its members that exist now
	Parent *Entry   // what it is a member of, if that has been seen
	Action *Action  // the unfinished one
	// OwnedBy is the person with an owner's rights, if there is one.
	OwnedBy string
	// Acknowledgements are those stored for it, or for its parent. Some may have run out.
	Acknowledgements Acknowledgements
	KeptAlive        bool
	// Lease is the lease in force on it. It is nil for a member.
	Lease *Rule
	// Use is nil for a member, for what does not run, and until metrics have been read.
	Use *Use
	// Ask is the latest for this incarnation, if it is open or has lately closed. It is nil for a member.
	Ask *Ask
	// Race is set for an option of a race in force. It is nil for a member.
	Race *RaceMember
	// Calm is set when the entry has no trouble and cannot get any just by time passing, so pages can skip its health check.
	Calm bool
}

// Owner is the name to show: OwnedBy, or else the "owner" label, which gives no rights.
func (e *Entry) Owner() string { return cmp.Or(e.OwnedBy, e.Labels["owner"]) }

// EffectiveTier is the parent's tier for a member, since a node itself cannot show flex-start.
func (e *Entry) EffectiveTier() Tier {
	if e.Parent != nil {
		return e.Parent.Tier
	}
	return e.Tier
}

// EndsAt is when Google will end it, for hardware with a run time. Otherwise it is zero.
func (e *Entry) EndsAt() time.Time {
	if e.Phase() != Running {
		return time.Time{}
	}
	for _, node := range e.Nodes {
		if !node.Node.EndsAt.IsZero() {
			return node.Node.EndsAt
		}
	}
	return cmp.Or(e.Node.EndsAt, e.Request.RunUntil)
}

// HoldsHardware reports whether ending or rebooting it could lose work. A failed multislice can keep live nodes.
func (e *Entry) HoldsHardware() bool {
	if e.Name.Collection == Instances {
		return Instances.CanWork(e.State)
	}
	if e.Name.Collection == Groups && e.State.Stage != Stopped && Instances.CanWork(e.State) {
		return true // whether or not its VMs have been listed yet
	}
	return e.Name.HasWorkers() || e.State.Stage == Up || len(e.WorkingNodes()) > 0
}

// Members are the machines that it consists of. For a machine, that is itself.
func (e *Entry) Members() []*Entry {
	if e.Name.HasWorkers() {
		return []*Entry{e}
	}
	return e.Nodes
}

// Maintainable are the members whose maintenance can be started now.
func (e *Entry) Maintainable() []*Entry {
	return slices.DeleteFunc(slices.Clone(e.Members()), func(node *Entry) bool {
		m := node.Node.Maintenance
		return m == nil || !m.CanStart
	})
}

func (e *Entry) HasMaintenance() bool {
	return slices.ContainsFunc(e.Members(), func(node *Entry) bool { return node.Node.Maintenance != nil })
}

// Requeueing holds from the moment that a requeue is accepted until Google lists what it has made.
func (e *Entry) Requeueing() bool { return e.Action != nil && e.Action.Verb == Requeue }

// ShownState is the state as a page words it. The steps of a requeue all read the same.
func (e *Entry) ShownState() string {
	switch {
	case e.Requeueing():
		return Requeue.Doing()
	case e.Action != nil && e.Action.Verb == Create && e.State.Word == "":
		return "Requested"
	}
	return e.StateLabel()
}
