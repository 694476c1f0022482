package compute

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// end is why something ended. It is zero where no operation says.
type end struct {
	cause fleet.Cause
	// by is the type of the operation that says so, without its prefix.
	by      string
	failure *fleet.Error
	// deleting marks a person's delete that is under way.
	deleting bool
}

// endings are the types of operation that end a VM, the most telling first: a preempted guest also shuts down, and is deleted later.
var endings = []struct {
	by    string
	cause fleet.Cause
}{
	{"preempted", fleet.Preempted},
	{"deferredDelete", fleet.ByGoogle},
	{"deferredStop", fleet.ByGoogle},
	{"hostError", fleet.ByGoogle},
	{"terminateOnHostMaintenance", fleet.ByGoogle},
	{"guestTerminate", fleet.ByPerson},
	{"stop", fleet.ByPerson},
	{"suspend", fleet.ByPerson},
	{"delete", fleet.ByPerson},
}

// kind is the last word of the type, as Google gives some types with their API's prefix and some without.
func (o operation) kind() string {
	return o.OperationType[strings.LastIndexByte(o.OperationType, '.')+1:]
}

func (o operation) began() time.Time { return text.ReadTime(o.InsertTime) }

// runner is a VM as far as is needed to read its operations.
type runner struct {
	id, zone string
	started  time.Time
}

func (v *vm) runner() runner {
	return runner{v.ID, v.name.Zone, cmp.Or(text.ReadTime(v.LastStartTimestamp), v.created)}
}

// sinceLastStart leaves out the operations of an end from which the VM came back.
func sinceLastStart(operations []operation, started time.Time) []operation {
	for _, o := range operations {
		if o.kind() == "automaticRestart" || o.kind() == "start" {
			started = fleet.Later(started, o.began())
		}
	}
	return slices.DeleteFunc(slices.Clone(operations), func(o operation) bool {
		recoveredFrom := o.began().Equal(started) && isHostFault(o.kind())
		return o.failure() != nil || !o.began().IsZero() && (o.began().Before(started) || recoveredFrom)
	})
}

func endOf(operations []operation) end {
	for _, ending := range endings {
		if slices.ContainsFunc(operations, func(o operation) bool { return o.kind() == ending.by }) {
			return end{cause: ending.cause, by: ending.by}
		}
	}
	return end{}
}

// isHostFault reports an ending after which Google may restart the VM.
func isHostFault(kind string) bool {
	return kind == "hostError" || kind == "terminateOnHostMaintenance"
}

// endOfLoneVM is endOf for a VM outside a group. One that is deleted while its host is being repaired would have come back.
func endOfLoneVM(operations []operation) end {
	found := endOf(operations)
	if isHostFault(found.by) && slices.ContainsFunc(operations, func(o operation) bool { return o.kind() == "delete" && o.User != "system" }) {
		return end{cause: fleet.ByPerson, by: "delete"}
	}
	return found
}

func deleteUnderWay(operations []operation) bool {
	return slices.ContainsFunc(operations, func(o operation) bool { return o.kind() == "delete" && !o.done() })
}

// applyTo completes the facts of something that is ending or has ended.
func (e end) applyTo(facts *fleet.Facts) {
	if e.deleting {
		facts.State = fleet.State{Word: deleting, Stage: fleet.Deleting}
		return
	}
	facts.State.Cause, facts.Request.Initiator, facts.Request.Failure = cmp.Or(e.cause, fleet.UnknownCause), e.by, e.failure
}

// settled reports that operations have nothing to add.
func (e end) settled() bool { return e.by != "" && !e.deleting }

func (m *memory) endOfVM(v *vm) end {
	operations := sinceLastStart(m.operations.get(v.ID), v.runner().started)
	found := endOf(operations)
	if v.madeBy == (fleet.Name{}) {
		found = endOfLoneVM(operations)
	}
	found.deleting = !found.cause.IsGoogles() && (deleteUnderWay(operations) || found.by == "delete")
	return found
}

// endOfGroup goes by the VMs of its last run, as a slice looks the same whatever ended it.
func (m *memory) endOfGroup(g *listedGroup) end {
	var ofVMs []operation
	var started time.Time
	run, own := m.runs.get(g.name), m.operations.get(g.ID)
	for _, v := range run {
		ofVMs, started = append(ofVMs, sinceLastStart(m.operations.get(v.id), v.started)...), fleet.Later(started, v.started)
	}
	found := endOf(ofVMs)
	// A resize that is older than the VMs is the one that made them.
	shrunk := g.TargetSize == 0 && slices.ContainsFunc(own, func(o operation) bool {
		return o.kind() == "resize" && o.failure() == nil && !o.began().Before(started)
	})
	counts := g.count()
	lostVMs := counts.ending+counts.ended > 0 || len(run) > len(g.members) && g.applied().StateDetails.Error.failure(0) == nil
	switch {
	case found.cause != "":
	case shrunk:
		found = end{cause: fleet.ByPerson, by: "resize"}
	case g.applied().State == failed && !lostVMs:
		found = end{cause: fleet.Failed, failure: g.applied().StateDetails.Error.failure(0)}
	}
	found.deleting = deleteUnderWay(own)
	return found
}

// noteRun remembers a group's VMs, whose operations are needed after they have vanished.
// A pool that runs on has not ended by the VMs that it has lost.
func (m *memory) noteRun(g *listedGroup) {
	run, phase := m.runs.get(g.name), g.state().Phase()
	members := g.members
	runningPool := g.topology() == "" && phase == fleet.Running
	if runningPool {
		members = slices.DeleteFunc(slices.Clone(members), func(v *listedVM) bool { return v.down() })
	}
	current := make([]runner, len(members))
	for i, v := range members {
		current[i] = v.runner()
	}
	if runningPool || phase == fleet.Waiting || g.beganAnother(run) {
		m.runs.put(g.name, current)
	}
}

// beganAnother reports that a remembered run is not the group's latest.
func (g *listedGroup) beganAnother(run []runner) bool {
	if len(run) == 0 || run[0].started.Before(g.created) {
		return true
	}
	var latest time.Time
	known := make(map[string]bool, len(run))
	for _, r := range run {
		latest, known[r.id] = fleet.Later(latest, r.started), true
	}
	return slices.ContainsFunc(g.members, func(v *listedVM) bool {
		if known[v.ID] {
			return v.Status == running && v.runner().started.After(latest) && len(g.members) >= len(run)
		}
		return g.topology() != "" || v.created.After(latest)
	})
}

// recallRuns takes the VMs of groups from the store after a restart.
func (m *memory) recallRuns(stored []*fleet.Resource) {
	runs := map[fleet.Name][]runner{}
	for _, r := range stored {
		if !r.Standalone() {
			runs[r.PartOf] = append(runs[r.PartOf], runner{r.Number, r.Name.Zone, r.CreateTime})
		}
	}
	for name, run := range runs {
		if m.runs.get(name) == nil {
			m.runs.put(name, run)
		}
	}
}
