package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"tpuboard/internal/text"
)

// Shortfall is how a request that Google lists as up lacks the hardware that it asked for.
type Shortfall string

const (
	NodesPreempted Shortfall = "preempted" // every node that it has is preempted or terminated
	NodesMissing   Shortfall = "missing"   // it has had too few working nodes for ShortfallGrace
)

// ShortfallGrace lets Google list a new request's nodes, or replace a slice.
const ShortfallGrace = 5 * time.Minute

func (s Shortfall) Label() string {
	if s == NodesPreempted {
		return "Nodes preempted"
	}
	return "Nodes missing"
}

// LabelIn is the label with the source's noun.
func (s Shortfall) LabelIn(source Source) string {
	if source == ComputeSource {
		return "VMs " + string(s)
	}
	return s.Label()
}

// NoteNodes brings a running request's or slice's shortfall up to date with the states of its members.
// A preempted slice says so by its own state.
func (r *Resource) NoteNodes(states []State, now time.Time) {
	working, preempted := 0, 0
	for _, state := range states {
		working += CountTrue(state.CanWork() && (r.Name.IsRequest() || state.Stage != Ended))
		preempted += CountTrue(state.Cause.IsGoogles())
	}
	if working >= r.Shape.Members() {
		r.ShortSince, r.Shortfall = time.Time{}, ""
		return
	}
	r.ShortSince = cmp.Or(r.ShortSince, now)
	switch {
	case r.Name.IsRequest() && working == 0 && (preempted > 0 || r.Shortfall == NodesPreempted):
		r.Shortfall = NodesPreempted
	case r.Shortfall != "" || now.Sub(r.ShortSince) >= ShortfallGrace:
		r.Shortfall = NodesMissing
	}
}

// LacksNodes reports a request that Google lists as up, but that has too few working nodes.
func (r *Resource) LacksNodes() bool { return r.State.Stage == Up && r.Shortfall != "" }

// Phase is that of its state, except that a request without its nodes is not running.
func (r *Resource) Phase() Phase {
	if r.LacksNodes() {
		return Idle
	}
	return r.State.Phase()
}

// WorkingNodes are those of a request's nodes that may be running a job.
func (e *Entry) WorkingNodes() []*Entry {
	return slices.DeleteFunc(slices.Clone(e.Nodes), func(node *Entry) bool { return !node.Name.Collection.CanWork(node.State) })
}

// ShortfallText reads "only 1 of its 4 nodes can work".
func (e *Entry) ShortfallText() string {
	noun := e.Name.Source().MachineNoun()
	if working := len(e.WorkingNodes()); working > 0 {
		return fmt.Sprintf("only %d of its %s can work", working, text.Count(e.Shape.Members(), noun))
	}
	return "it has no " + noun + " that can work"
}

// ShownSince is when what a page shows as its state began.
func (r *Resource) ShownSince() time.Time {
	if r.LacksNodes() {
		return r.ShortSince
	}
	return r.StateSince
}

// StateLabel is its state's label, unless that would claim that it runs.
func (r *Resource) StateLabel() string {
	switch {
	case r.LacksNodes():
		return "Not running"
	case r.ScaledToZero():
		return "Empty"
	}
	return cmp.Or(r.State.PlainLabel(), r.State.Label())
}

// RequeueHint says what a person can do about a shortfall.
func (r *Resource) RequeueHint() string {
	if r.Lineage.Protected {
		return "To requeue it now, lift its protection first."
	}
	return "A person can requeue it now."
}
