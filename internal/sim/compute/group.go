package compute

import (
	"slices"
	"strings"
	"time"
)

// group is a managed instance group: a slice if its policy has a topology, and otherwise a pool of independent VMs.
type group struct {
	meta
	body             groupBody // as it was sent
	template, policy *part
	machine          machine
	zones            []string
	size             int
	batches          []*batch
	requests         []resource // its resize requests
	gke              bool
	unlogged         bool // it is being seeded without a creator
	busy             bool // its insert has not ended
	growing          bool // it waits for its old VMs to go
	deletes          []*operation
	script           timer // the next step of Churn
}

func (g *group) topology() string {
	if g.policy == nil {
		return ""
	}
	return g.policy.policy.Workload.Topology
}

func (g *group) props() *properties { return &g.template.template.Properties }
func (g *group) bulk() bool         { return g.body.TargetPolicy.Mode == "BULK" }
func (g *group) repairs() bool      { return g.body.Lifecycle.OnFailure == "REPAIR" }
func (g *group) deleting() bool     { return len(g.deletes) > 0 }

// staying returns the batches that are not being deleted.
func (g *group) staying() []*batch {
	return slices.DeleteFunc(slices.Clone(g.batches), func(b *batch) bool { return b.leaving })
}

func membersOf(batches []*batch) (vms []*vm) {
	for _, b := range batches {
		vms = append(vms, b.vms...)
	}
	return vms
}

// addBatches adds the PENDING VMs that a group lacks.
func (e *Engine) addBatches(g *group, age time.Duration) (added []*batch) {
	taken := map[string]bool{}
	for _, v := range membersOf(g.batches) {
		taken[v.name] = true
	}
	for range g.size - len(membersOf(g.staying())) {
		if len(added) == 0 || (g.topology() == "" && !g.bulk()) {
			added = append(added, &batch{
				project: g.scope.project, group: g, props: g.props(), machine: g.machine, zones: g.zones,
				status: statusPending, since: e.host.Now().Add(-age),
			})
		}
		name := g.body.BaseName + "-" + e.suffix()
		for taken[name] {
			name = g.body.BaseName + "-" + e.suffix()
		}
		taken[name] = true
		e.newVM(added[len(added)-1], g.scope, name, age)
	}
	g.batches = append(g.batches, added...)
	if g.gke && g.topology() != "" && len(added) > 0 {
		e.addResizeRequest(g, added[0], age)
	}
	return added
}

// fit starts or deletes VMs until the group has as many as its size.
func (e *Engine) fit(g *group) {
	staying := g.staying()
	for have := len(membersOf(staying)); have > g.size; staying = staying[:len(staying)-1] {
		last := staying[len(staying)-1]
		have -= len(last.vms)
		e.dismiss(last, e.host.Timing().Delete)
	}
	g.growing = g.topology() != "" && g.size > 0 && len(g.batches) > len(staying)
	if g.growing {
		return
	}
	for _, b := range e.addBatches(g, 0) {
		e.schedule(&b.step, e.host.Timing().Admit, func() { e.enqueue(b) })
	}
}

// afterLoss is called when some of a group's VMs have gone.
func (e *Engine) afterLoss(g *group) {
	if !g.deleting() && (g.growing || g.repairs()) {
		e.fit(g)
	}
}

// loseMember removes one VM of several, which breaks the rest.
func (e *Engine) loseMember(v *vm) {
	b := v.batch
	switch {
	case !slices.Contains(b.vms, v) || !slices.Contains(b.group.batches, b):
	case len(b.vms) == 1 || b.status == statusPending:
		e.discard(b)
	default:
		v.clearMaintenance()
		v.past.End(e.host.Now())
		drop(v)
		b.vms = slices.DeleteFunc(b.vms, func(other *vm) bool { return other == v })
		if !b.leaving && (b.up() || b.starting()) {
			e.stop(b)
		}
	}
}

// removeGroup removes a group and its VMs at once.
func (e *Engine) removeGroup(g *group) {
	g.script.stop()
	batches := g.batches
	g.batches, g.size, g.growing = nil, 0, false
	for _, b := range batches {
		e.leaveQueue(b)
	}
	for _, b := range batches {
		e.discard(b)
	}
	drop(g)
	for _, op := range g.deletes {
		e.finish(op, nil)
	}
}

// sliceState is the state of the group's topology.
func (g *group) sliceState() string {
	staying := g.staying()
	switch {
	case g.size == 0 && len(g.batches) > 0:
		return "DEACTIVATING"
	case g.size == 0:
		return "INCOMPLETE"
	case g.growing || (len(staying) > 0 && staying[0].starting()):
		return "ACTIVATING"
	case len(staying) == 0 || !staying[0].up():
		return "FAILED"
	case slices.ContainsFunc(staying[0].vms, func(v *vm) bool { return v.status == statusRepairing }):
		return "REACTIVATING"
	}
	return "ACTIVE"
}

func (v *vm) currentAction() string {
	switch {
	case v.batch.leaving:
		return "DELETING"
	case v.batch.starting():
		return "CREATING"
	}
	return "NONE"
}

func (g *group) encode(e *Engine) []byte {
	body, members := g.body, membersOf(g.batches)
	body.header, body.TargetSize, body.Template = g.header("instanceGroupManager"), &g.size, g.template.link()
	body.Versions, body.InstanceGroup = []version{{body.Template}}, g.scope.link()+"/instanceGroups/"+g.name
	if g.policy != nil {
		body.Policies.Workload = g.policy.link()
	}
	body.Distribution.Zones = nil
	if !g.scope.zonal() {
		for _, zone := range g.zones {
			body.Distribution.Zones = append(body.Distribution.Zones, zoneLink{g.scope.project.zone(zone).link()})
		}
	}
	body.CurrentActions = map[string]int{"none": 0, "creating": 0, "deleting": 0, "recreating": 0}
	for _, v := range members {
		body.CurrentActions[strings.ToLower(v.currentAction())]++
	}
	body.Status = groupStatus{IsStable: body.CurrentActions["none"] == len(members) && !g.busy && !g.deleting()}
	if g.machine.chips > 0 && (!g.gke || !e.host.Quirks().BareGKEStatus) {
		g.addTPUStatus(&body.Status, e.host.Now())
	}
	return encode(body)
}

func (g *group) addTPUStatus(status *groupStatus, now time.Time) {
	members := membersOf(g.batches)
	status.Statuses = map[string]int{}
	for _, v := range members {
		status.Statuses[strings.ToLower(v.status)]++
	}
	if missing := g.size - len(members); missing > 0 {
		status.Statuses["nonExistent"] = missing
	}
	if g.bulk() {
		status.Bulk = &bulkOperation{InProgress: g.growing}
		for _, b := range g.staying() {
			status.Bulk.InProgress = status.Bulk.InProgress || b.starting()
			if b.blocked != nil {
				// Google checks again and again, so the document changes while nothing else does.
				status.Bulk.LastCheck = datedError{utcStamp(b.since.Add(now.Sub(b.since).Truncate(time.Minute))), b.blocked.list()}
			}
		}
	}
	if g.topology() != "" {
		state := topologyState{Topology: g.topology(), State: g.sliceState()}
		if state.State == "FAILED" {
			state.Details.Error = unsupported("Not all instances of the accelerator topology are running.").list()
			state.Details.Error.Errors[0].Code = "CONDITION_NOT_MET"
		}
		status.Topologies = []topologyState{state}
	}
}
