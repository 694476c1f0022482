package fleet

import "strings"

// State is Google's own word for a request's or a node's state. It may be one that is new to us.
type State string

const (
	Creating            State = "CREATING"
	Accepted            State = "ACCEPTED"
	WaitingForResources State = "WAITING_FOR_RESOURCES"
	Provisioning        State = "PROVISIONING"
	Active              State = "ACTIVE"
	Suspending          State = "SUSPENDING"
	Suspended           State = "SUSPENDED"
	Failed              State = "FAILED"
	Deleting            State = "DELETING"

	Ready      State = "READY"
	Restarting State = "RESTARTING"
	Reimaging  State = "REIMAGING"
	Repairing  State = "REPAIRING"
	Stopping   State = "STOPPING"
	Stopped    State = "STOPPED"
	Starting   State = "STARTING"
	Preempted  State = "PREEMPTED"
	Terminated State = "TERMINATED"
	Hiding     State = "HIDING"
	Hidden     State = "HIDDEN"
	Unhiding   State = "UNHIDING"
	NotMended  State = "UNKNOWN"
)

// Phase groups states by what they mean for hardware and quota.
type Phase string

const (
	Running Phase = "running"
	Waiting Phase = "waiting"
	Dead    Phase = "dead"
	Idle    Phase = "idle" // a stopped or hidden node, or a state that is new to us
)

type stateInfo struct {
	label   string
	phase   Phase
	rank    int
	meaning string
}

var states = map[State]stateInfo{
	Active:              {"Active", Running, 1, "The hardware is allocated, and billed."},
	Ready:               {"Ready", Running, 1, "The node is up, and billed."},
	Restarting:          {"Restarting", Running, 2, "The node is rebooting."},
	Reimaging:           {"Reimaging", Running, 2, "The node's software is being installed afresh."},
	Repairing:           {"Repairing", Running, 2, "Google is repairing the node. It may be unusable meanwhile."},
	Provisioning:        {"Provisioning", Waiting, 3, "Google found capacity and is setting it up. That usually takes a few minutes."},
	Starting:            {"Starting", Waiting, 3, "The node is starting."},
	Creating:            {"Creating", Waiting, 4, "Google has received it and is still checking or building it."},
	WaitingForResources: {"Waiting", Waiting, 5, "It is in Google's queue. Google gives no position and no estimate."},
	Accepted:            {"Accepted", Waiting, 5, "It is in Google's queue. Google gives no position and no estimate."},
	Stopping:            {"Stopping", Idle, 6, "The node is shutting down."},
	Stopped:             {"Stopped", Idle, 6, "The node is shut down. Its boot disk is kept."},
	Hiding:              {"Hiding", Idle, 6, "Google is hiding the node."},
	Hidden:              {"Hidden", Idle, 6, "Google has hidden the node."},
	Unhiding:            {"Unhiding", Idle, 6, "Google is bringing the node back from hiding."},
	Suspending:          {"Suspending", Dead, 7, "Its nodes are being removed."},
	Failed:              {"Failed", Dead, 8, "It will not run, and it holds quota until it is deleted."},
	Suspended:           {"Suspended", Dead, 9, "It will never run again. It holds quota until it is deleted."},
	Preempted:           {"Preempted", Dead, 9, "Google took the hardware back. The node cannot be restarted."},
	Terminated:          {"Terminated", Dead, 9, "The node was ended for maintenance, or its time ran out. Google sometimes repairs such a node."},
	NotMended:           {"Unknown", Dead, 9, "Google tried to repair the node and failed."},
	Deleting:            {"Deleting", Dead, 10, "Google is removing it."},
}

func (s State) info() stateInfo {
	if info, ok := states[s]; ok {
		return info
	}
	if s == "" {
		return stateInfo{"No state", Idle, 0, "Google reports no state for it."}
	}
	return stateInfo{string(s), Idle, 0, "Google reports a state that this version of tpuboard does not know."}
}

// StateNamed reads a state from Google's word or from ours, in any case.
func StateNamed(word string) State {
	if strings.EqualFold(word, "waiting") {
		return WaitingForResources
	}
	return State(strings.ToUpper(word))
}

func (s State) Known() bool {
	_, known := states[s]
	return known
}

func (s State) Label() string { return s.info().label }

// Word is the label as it reads within a sentence. A state that is new to us keeps Google's spelling.
func (s State) Word() string {
	if s.Known() {
		return strings.ToLower(s.Label())
	}
	return s.Label()
}

func (s State) Phase() Phase { return s.info().phase }

func (s State) Meaning() string { return s.info().meaning }

// Rank orders states from running to gone, with those new to us first.
func (s State) Rank() int { return s.info().rank }

// Queued reports a state that a request has been in since it was made: none leads back to the queue.
func (s State) Queued() bool { return s == Creating || s == Accepted || s == WaitingForResources }
