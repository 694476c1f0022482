package fleet

import (
	"cmp"
	"strings"

	"tpuboard/internal/text"
)

// State is how a resource stands. Decisions go by its stage and cause, which the source chooses. The word is only shown.
type State struct {
	Word  string `json:"word"` // Google's own
	Stage Stage  `json:"stage,omitempty"`
	Cause Cause  `json:"cause,omitempty"`
}

// Stage is a step in a resource's life. It is empty for a word that is new to us.
type Stage string

const (
	Admitting    Stage = "admitting" // Google has received it, and is still checking it
	Queued       Stage = "queued"
	Provisioning Stage = "provisioning"
	Starting     Stage = "starting" // after a stop
	Up           Stage = "up"
	Restarting   Stage = "restarting"
	Repairing    Stage = "repairing"
	Stopped      Stage = "stopped" // or stopping; it can be started again
	Hidden       Stage = "hidden"  // set aside by Google
	Ending       Stage = "ending"
	Ended        Stage = "ended" // it will not run again, but still exists
	Deleting     Stage = "deleting"
)

// Phase groups stages by what they mean for hardware and quota.
type Phase string

const (
	Running Phase = "running"
	Waiting Phase = "waiting"
	Dead    Phase = "dead"
	Idle    Phase = "idle" // stopped, hidden, or in a state that is new to us
)

func (s Stage) Phase() Phase {
	switch s {
	case Up, Restarting, Repairing:
		return Running
	case Admitting, Queued, Provisioning, Starting:
		return Waiting
	case Ending, Ended, Deleting:
		return Dead
	}
	return Idle
}

// Cause is why a resource is ending or has ended. It is empty in every other stage.
type Cause string

const (
	// Preempted is Google taking back hardware of a tier that allows it.
	Preempted Cause = "preempted"
	Expired   Cause = "expired"
	Failed    Cause = "failed"
	ByPerson  Cause = "person"
	// ByGoogle is Google ending it for any other reason, such as a run time that is up.
	ByGoogle     Cause = "google"
	UnknownCause Cause = "unknown"
)

// IsGoogles reports that Google took the hardware away, by preemption or otherwise.
func (c Cause) IsGoogles() bool { return c == Preempted || c == ByGoogle }

func (s State) Phase() Phase { return s.Stage.Phase() }

func (s State) Known() bool { return s.Stage != "" }

func (s State) HasFailed() bool { return s.Cause == Failed || s.Cause == Expired }

// outranks reports that this recorded cause stands, although a later state of the same ending has another.
// Only finding that Google ended it improves on a known cause: what a person does afterwards is not why it ended.
func (s State) outranks(later State) bool {
	if s.Cause == "" || s.Cause == UnknownCause || later.Cause == "" || later.Cause == s.Cause {
		return false
	}
	return s.Cause == Preempted || !later.Cause.IsGoogles()
}

// MovedOn reports that a later state is another one. One word can cover two stages, as a slice waits and is set up under one.
func (s State) MovedOn(later State) bool {
	return s.Word != later.Word || s.Known() && later.Known() && s.Stage != later.Stage
}

// InQueue reports a state in which it has no hardware yet. A request is never in one again once it has left them.
func (s State) InQueue() bool { return s.Stage == Admitting || s.Stage == Queued }

// CanWork reports whether a job may be running on a machine in this state. To be safe,
// it is true for a new state and for a failed repair.
func (s State) CanWork() bool { return s.Stage != Deleting && !s.Cause.IsGoogles() }

// Label is the first part of Google's word, such as Waiting. A state that is new to us keeps Google's spelling.
func (s State) Label() string {
	if !s.Known() {
		return cmp.Or(s.Word, "No state")
	}
	return text.Sentence(s.InSentence())
}

// InSentence is the label as it reads within a sentence.
func (s State) InSentence() string {
	if !s.Known() {
		return s.Label()
	}
	first, _, _ := strings.Cut(s.Word, "_")
	return strings.ToLower(first)
}

// Rank orders states from running to gone, with those new to us first.
func (s State) Rank() int {
	if s.HasFailed() {
		return 8
	}
	return stageRanks[s.Stage]
}

var stageRanks = map[Stage]int{
	Up: 1, Restarting: 2, Repairing: 2, Provisioning: 3, Starting: 3, Admitting: 4, Queued: 5, Stopped: 6, Hidden: 6, Ending: 7, Ended: 9, Deleting: 10,
}
