package tpu

import (
	"cmp"

	"tpuboard/internal/fleet"
)

// states maps Google's words for requests and nodes to stages. Where the word does not give the cause, requestState decides it.
var states = map[string]struct {
	stage   fleet.Stage
	cause   fleet.Cause
	meaning string
}{
	"ACTIVE":                {fleet.Up, "", "The hardware is allocated, and billed."},
	"READY":                 {fleet.Up, "", "The node is up, and billed."},
	"RESTARTING":            {fleet.Restarting, "", "The node is rebooting."},
	"REIMAGING":             {fleet.Restarting, "", "The node's software is being installed afresh."},
	"REPAIRING":             {fleet.Repairing, "", "Google is repairing the node. It may be unusable meanwhile."},
	"PROVISIONING":          {fleet.Provisioning, "", "Google found capacity and is setting it up. That usually takes a few minutes."},
	"STARTING":              {fleet.Starting, "", "The node is starting."},
	"CREATING":              {fleet.Admitting, "", "Google has received it and is still checking or building it."},
	"WAITING_FOR_RESOURCES": {fleet.Queued, "", "It is in Google's queue. Google gives no position and no estimate."},
	"ACCEPTED":              {fleet.Queued, "", "It is in Google's queue. Google gives no position and no estimate."},
	"STOPPING":              {fleet.Stopped, "", "The node is shutting down."},
	"STOPPED":               {fleet.Stopped, "", "The node is shut down. Its boot disk is kept."},
	"HIDING":                {fleet.Hidden, "", "Google is hiding the node."},
	"HIDDEN":                {fleet.Hidden, "", "Google has hidden the node."},
	"UNHIDING":              {fleet.Hidden, "", "Google is bringing the node back from hiding."},
	"SUSPENDING":            {fleet.Ending, fleet.UnknownCause, "Its nodes are being removed."},
	"FAILED":                {fleet.Ended, fleet.Failed, "It will not run, and it holds quota until it is deleted."},
	"SUSPENDED":             {fleet.Ended, fleet.UnknownCause, "It will never run again. It holds quota until it is deleted."},
	"PREEMPTED":             {fleet.Ended, fleet.Preempted, "Google took the hardware back. The node cannot be restarted."},
	"TERMINATED":            {fleet.Ended, fleet.ByGoogle, "The node was ended for maintenance, or its time ran out. Google sometimes repairs such a node."},
	"UNKNOWN":               {fleet.Ended, fleet.Failed, "Google tried to repair the node and failed."},
	"DELETING":              {fleet.Deleting, "", "Google is removing it."},
}

func stateOf(word string) fleet.State {
	return fleet.State{Word: word, Stage: states[word].stage, Cause: states[word].cause}
}

// requestState decides why a request ended. Google only says that the service did it, and for a preemptible tier that is a preemption.
func requestState(word string, facts fleet.Facts) fleet.State {
	state, failure := stateOf(word), facts.Request.Failure
	switch {
	case state.Cause == fleet.Failed && failure != nil && failure.Subkind == fleet.DeadlinePassed:
		state.Cause = fleet.Expired
	case state.Cause != fleet.UnknownCause:
	case facts.Request.Initiator == "USER":
		state.Cause = fleet.ByPerson
	case facts.Request.Initiator == "SERVICE" && facts.Tier.Preemptible():
		state.Cause = fleet.Preempted
	case facts.Request.Initiator == "SERVICE":
		state.Cause = fleet.ByGoogle
	}
	return state
}

const unresponsive = "TIMEOUT"

// healthReport reads the health field. An absent one is no alarm.
func healthReport(health string) fleet.HealthReport {
	switch health {
	case "":
		return fleet.HealthReport{}
	case "HEALTHY":
		return fleet.HealthReport{Level: fleet.Fine, Text: "Healthy"}
	case unresponsive:
		return fleet.HealthReport{Level: fleet.Alarm, Text: "Not responding"}
	case "UNHEALTHY_TENSORFLOW":
		return fleet.HealthReport{Level: fleet.Alarm, Text: "ML stack unhealthy"}
	case "UNHEALTHY_MAINTENANCE":
		return fleet.HealthReport{Level: fleet.Alarm, Text: "Down for maintenance"}
	}
	return fleet.HealthReport{Level: fleet.Notice, Text: health}
}

var symptoms = map[string]struct{ label, meaning string }{
	"OUT_OF_MEMORY":     {"Out of memory", "The TPU runtime ran out of memory. Use a smaller model or batch."},
	"HBM_OUT_OF_MEMORY": {"Chip memory full", "A chip's high-bandwidth memory filled up. Use a smaller model or batch."},
	"LOW_MEMORY":        {"Low memory", "The worker's VM is running low on memory."},
	"EXECUTE_TIMED_OUT": {"Execution timed out", "A program on the TPU did not finish in time."},
	"MESH_BUILD_FAIL":   {"Mesh build failed", "The chips could not find their neighbours."},
	"PROJECT_ABUSE":     {"Abuse detected", "Google detected abuse in this project."},
}

func symptomLabel(word string) string { return cmp.Or(symptoms[word].label, word, "Symptom") }
