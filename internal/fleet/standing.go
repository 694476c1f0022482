package fleet

import (
	"cmp"
	"strings"
	"time"
)

// PlainLabel names a state by its stage and cause. Compute Engine's own words mislead: a slice that
// waits is ACTIVATING, and one that was preempted is FAILED. It is empty for a state that is new to us.
func (s State) PlainLabel() string {
	switch {
	case s.Stage == Ended && s.Cause == Preempted:
		return "Preempted"
	case s.Stage == Ended && s.Cause == Expired:
		return "Expired"
	case s.Stage == Ended && s.HasFailed():
		return "Failed"
	}
	return plainLabels[s.Stage]
}

var plainLabels = map[Stage]string{
	Admitting: "Waiting", Queued: "Waiting", Provisioning: "Provisioning", Starting: "Starting", Up: "Running", Restarting: "Restarting",
	Repairing: "Repairing", Stopped: "Stopped", Hidden: "Hidden", Ending: "Ending", Ended: "Ended", Deleting: "Deleting",
}

// LabelIn is the label that people read for a state of a source.
func (s State) LabelIn(source Source) string {
	if source == ComputeSource && s.Known() {
		return s.PlainLabel()
	}
	return s.Label()
}

// InSentenceIn is LabelIn as it reads within a sentence.
func (s State) InSentenceIn(source Source) string {
	if source == ComputeSource && s.Known() {
		return strings.ToLower(s.PlainLabel())
	}
	return s.InSentence()
}

func Causes() []Cause { return []Cause{Preempted, Expired, Failed, ByPerson, ByGoogle, UnknownCause} }

// Meaning says why something ended.
func (c Cause) Meaning() string {
	return map[Cause]string{
		Preempted: "Preempted by Google", Expired: "Its time ran out", Failed: "It failed", ByPerson: "Ended by a person",
		ByGoogle: "Ended by Google", UnknownCause: "Cause unknown",
	}[c]
}

// PublicPhases are the values of PublicPhase.
func PublicPhases() []string { return []string{"waiting", "running", "dead", "stopped", "unknown"} }

// PublicPhase is the phase as filters and JSON give it, which tell what has stopped from what is new to us.
func (r *Resource) PublicPhase() string {
	switch phase := r.Phase(); {
	case phase != Idle:
		return string(phase)
	case r.State.Known():
		return "stopped"
	}
	return "unknown"
}

// InCompute reports a group or a VM of Compute Engine.
func (r *Resource) InCompute() bool {
	return r.Name.Collection == Groups || r.Name.Collection == Instances
}

// ShownZone is where it runs. For a regional group that is its region until Google has chosen a zone.
func (r *Resource) ShownZone() string { return cmp.Or(r.RunsIn, r.Name.Zone) }

// EmptyPool reports a pool that is scaled to no VMs. Its size is known, and is nothing.
func (f Facts) EmptyPool() bool { return f.Pool && f.Shape.Slices == 0 }

// ScaledToZero reports a pool, or a slice of GKE's, that rests without VMs. That is routine, and no end.
func (r *Resource) ScaledToZero() bool {
	return r.Name.Collection == Groups && r.State.Stage == Stopped || r.EmptyPool() && r.Phase() != Dead
}

// HoldsNothing reports a group that has no VMs and asks for none.
func (e *Entry) HoldsNothing() bool {
	return e.Name.Collection == Groups && len(e.Nodes) == 0 && (e.EmptyPool() || e.Phase() == Dead || e.Phase() == Idle)
}

// WaitingSince is when the present wait began. A group can wait many times under one createTime.
func (r *Resource) WaitingSince() time.Time {
	if r.Name.Collection == Groups {
		return r.StateSince
	}
	return r.CreateTime
}

// EndedVM reports a VM that has ended, for whatever cause.
func (r *Resource) EndedVM() bool { return r.Name.Collection == Instances && r.State.Phase() == Dead }

// MachineNoun is what the source calls a machine.
func (s Source) MachineNoun() string {
	if s == ComputeSource {
		return Instances.Noun()
	}
	return Nodes.Noun()
}
