package fleet

import (
	"cmp"
	"slices"
	"time"
)

// Entry is a resource with what is joined to it.
type Entry struct {
	*Resource
	Nodes     []*Entry // a request's nodes that exist now
	Parent    *Entry   // a node's request, where we have seen it
	Action    *Action  // the unfinished one
	KeptAlive bool
	// OwnedBy is the person with an owner's rights, if there is one.
	OwnedBy string
	// Acknowledgement is the latest for its name, which may be of another problem.
	Acknowledgement *Acknowledgement
	// Calm is set where no trouble can come with time alone, which spares pages the look at its nodes.
	Calm bool
}

// Owner is whom to show: the owner, and failing that what an owner label says, which gives no rights.
func (e *Entry) Owner() string { return cmp.Or(e.OwnedBy, e.Labels["owner"]) }

// EffectiveTier is a node's request's tier, since the node itself cannot show flex-start.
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

// HoldsHardware reports whether ending or rebooting it could lose work. A FAILED multislice can keep live nodes.
func (e *Entry) HoldsHardware() bool {
	return e.Name.HasWorkers() || e.State.Stage == Up || len(e.WorkingNodes()) > 0
}

// Members are a request's nodes, or the node itself.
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
