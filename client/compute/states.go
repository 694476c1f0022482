package compute

import (
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

const (
	running    = "RUNNING"
	pending    = "PENDING"
	terminated = "TERMINATED"
	deleting   = "DELETING"
	failed     = "FAILED"
	activating = "ACTIVATING"
	incomplete = "INCOMPLETE"
	degraded   = "ACTIVE_DEGRADED"
	// empty is the one word that is not Google's, which has none for a pool without VMs.
	empty = "EMPTY"
)

type meaning struct {
	stage fleet.Stage
	text  string
}

// vmStatuses are a VM's words. No TPU VM can be started again, so one that has stopped has ended.
var vmStatuses = map[string]meaning{
	pending:          {fleet.Queued, "It is waiting for capacity. Google gives no position and no estimate."},
	"PROVISIONING":   {fleet.Provisioning, "Google is allocating its hardware. That can still fail."},
	"STAGING":        {fleet.Provisioning, "Google found capacity and is preparing the first boot."},
	running:          {fleet.Up, "It is up, and billed. Its start-up script may still be running."},
	"REPAIRING":      {fleet.Repairing, "Google is repairing the VM, which is unusable meanwhile."},
	"PENDING_STOP":   {fleet.Ending, "It is shutting down gracefully."},
	"STOPPING":       {fleet.Ending, "It is shutting down."},
	"DEPROVISIONING": {fleet.Ending, "Google is taking its hardware away."},
	"SUSPENDING":     {fleet.Ending, "It is being suspended."},
	terminated:       {fleet.Ended, "It has stopped, and a TPU VM cannot be started again. Its disk is billed until it is deleted."},
	"STOPPED":        {fleet.Ended, "It has stopped, and a TPU VM cannot be started again. Its disk is billed until it is deleted."},
	"SUSPENDED":      {fleet.Ended, "It is suspended, and a TPU VM cannot be resumed."},
}

// groupStates are the words of a slice's topology, and the two for a group that has none.
var groupStates = map[string]meaning{
	activating:     {fleet.Provisioning, "Google is waiting for capacity for the whole slice, or setting it up. It keeps trying until it is cancelled."},
	"ACTIVE":       {fleet.Up, "All of its VMs are up and connected, and billed."},
	degraded:       {fleet.Up, "It runs, but some of the links between its chips are faulty."},
	"REACTIVATING": {fleet.Repairing, "Google is repairing the slice after a fault. Jobs on it have stopped."},
	"DEACTIVATING": {fleet.Ending, "Its VMs are being removed."},
	incomplete:     {fleet.Ended, "The slice does not have its VMs, as when it has been resized to 0."},
	failed:         {fleet.Ended, "It does not work, and will not recover by itself. A slice also says this when one of its VMs is preempted, stopped or deleted."},
	deleting:       {fleet.Deleting, "Google is removing it."},
	empty:          {fleet.Stopped, "The pool has no VMs, and has asked for none."},
}

func vmState(word string) fleet.State { return fleet.State{Word: word, Stage: vmStatuses[word].stage} }

// vmCounts are a group's VMs by their stage.
type vmCounts struct{ queued, provisioning, up, ending, ended, other int }

func (c *vmCounts) add(stage fleet.Stage, n int) {
	switch stage {
	case fleet.Queued:
		c.queued += n
	case fleet.Provisioning:
		c.provisioning += n
	case fleet.Up, fleet.Repairing:
		c.up += n
	case fleet.Ending:
		c.ending += n
	case fleet.Ended:
		c.ended += n
	default:
		c.other += n
	}
}

func (c vmCounts) total() int { return c.queued + c.provisioning + c.up + c.ending + c.ended + c.other }

// count prefers the group's own figures, which come from the same moment as its state and include VMs that are not listed.
func (g *listedGroup) count() (counts vmCounts) {
	for status, n := range g.Status.CurrentInstanceStatuses {
		if status != "nonExistent" {
			counts.add(vmState(strings.ToUpper(strings.Replace(status, "pendingStop", "pending_stop", 1))).Stage, n)
		}
	}
	if counts.total() == 0 {
		for _, v := range g.members {
			counts.add(v.facts.State.Stage, 1)
		}
	}
	return counts
}

func (g *listedGroup) applied() appliedTopology {
	if len(g.Status.AppliedAcceleratorTopologies) == 0 {
		return appliedTopology{}
	}
	return g.Status.AppliedAcceleratorTopologies[0]
}

// state has no cause yet.
func (g *listedGroup) state() fleet.State {
	word, counts := g.applied().State, g.count()
	state := fleet.State{Word: word, Stage: groupStates[word].stage}
	switch {
	case word == "":
		state = g.stateByVMs(counts)
	case word == activating, word == incomplete && g.growing(counts):
		state.Stage = fleet.Provisioning
		if counts.provisioning+counts.up == 0 {
			state.Stage = fleet.Queued
		}
	}
	// Scaling to nothing is routine for a pool and for GKE, and no end.
	if state.Stage == fleet.Ended && g.TargetSize == 0 && counts.total() == 0 && g.base().Managed() {
		state.Stage = fleet.Stopped
	}
	return state
}

// growing reports that Google is at work on VMs that the group lacks.
func (g *listedGroup) growing(counts vmCounts) bool {
	creating := g.CurrentActions.Creating + g.CurrentActions.CreatingWithoutRetries + counts.queued + counts.provisioning
	return len(g.resizes) > 0 || g.TargetSize > 0 && (creating > 0 || g.Status.BulkInstanceOperation.InProgress)
}

// stateByVMs is for a group that has no word of its own. A pool runs while any of its VMs does, and a slice only with all.
func (g *listedGroup) stateByVMs(counts vmCounts) fleet.State {
	pool := g.topology() == ""
	switch {
	case counts.up > 0 && (pool || counts.up >= g.sliceShape().Machines):
		return vmState(running)
	case counts.ending > 0 && !g.growing(counts):
		return vmState("STOPPING")
	case counts.ended > 0 && !g.growing(counts):
		return vmState(terminated)
	case counts.provisioning+counts.up > 0:
		return vmState("PROVISIONING")
	case counts.other > 0 && len(g.members) > 0:
		return g.members[max(slices.IndexFunc(g.members, func(v *listedVM) bool { return !v.facts.State.Known() }), 0)].facts.State
	case g.TargetSize > 0 || len(g.resizes) > 0:
		return vmState(pending)
	case pool || g.base().Managed():
		return fleet.State{Word: empty, Stage: fleet.Stopped}
	}
	return fleet.State{Word: incomplete, Stage: fleet.Ended}
}
