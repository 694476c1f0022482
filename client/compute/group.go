package compute

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"tpuboard/client"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/jsonscan"
	"tpuboard/internal/text"
)

// listedGroup is a group with everything that one read has gathered about it.
type listedGroup struct {
	group
	name     fleet.Name
	created  time.Time
	document []byte

	template, policy *part // never nil
	members          []*listedVM
	resizes          []resizeRequest // those that are open
	end              end
}

func decodeGroup(project string, document []byte) (*listedGroup, error) {
	wire, err := client.Decode[group](document)
	if err != nil {
		return nil, err
	}
	name := fleet.Name{Project: project, Zone: fleet.LastSegment(cmp.Or(wire.Zone, wire.Region)), Collection: fleet.Groups, ID: wire.Name}
	if name.Zone == "" || name.ID == "" {
		return nil, client.Unreadable(errors.New("it has a group without a name or a place"))
	}
	return &listedGroup{
		group: wire, name: name, created: text.ReadTime(wire.CreationTimestamp), document: slices.Clone(document), template: &part{}, policy: &part{},
	}, nil
}

func (g group) templateLink() string {
	if g.InstanceTemplate == "" && len(g.Versions) > 0 {
		return g.Versions[0].InstanceTemplate
	}
	return g.InstanceTemplate
}

// machineType is empty for a group of other VMs.
func (g *listedGroup) machineType() string {
	if g.template.machineType == "" && len(g.members) > 0 {
		return g.members[0].MachineType
	}
	return g.template.machineType
}

// hasTPUs goes by the template. If that cannot be read, it goes by a field that only groups of TPUs have.
func (g *listedGroup) hasTPUs() bool {
	return g.machineType() != "" || g.template.refusal != nil && g.Status.CurrentInstanceStatuses != nil
}

// base gives the facts that all of its VMs share.
func (g *listedGroup) base() fleet.Facts {
	switch {
	case g.template.machineType != "":
		return g.template.facts
	case len(g.members) > 0:
		first := g.members[0].facts
		return fleet.Facts{Tier: first.Tier, Labels: first.Labels, Manager: first.Manager, Request: first.Request}
	}
	return fleet.Facts{Tier: fleet.UnknownTier}
}

// topology is empty for a pool. GKE names one for single hosts too, so its word counts only if it spans several.
func (g *listedGroup) topology() string {
	topology := cmp.Or(g.policy.topology, g.applied().AcceleratorTopology)
	if topology == "" && fleet.TopologyChips(g.template.topology) > computespec.ChipsPerVM(g.machineType()) {
		return g.template.topology
	}
	return topology
}

// sliceShape counts only its own share of a slice that GKE has spread over several groups.
func (g *listedGroup) sliceShape() fleet.Shape {
	shape := computespec.ShapeOfSlice(g.machineType(), g.topology())
	if g.base().Managed() && g.TargetSize > 1 && g.TargetSize < shape.Machines && shape.Machines%g.TargetSize == 0 {
		groups := shape.Machines / g.TargetSize
		shape.Chips, shape.Cores, shape.Workers, shape.Machines = shape.Chips/groups, shape.Cores/groups, g.TargetSize, g.TargetSize
	}
	return shape
}

// shape counts, for a pool, the VMs that run, or else those that it wants.
func (g *listedGroup) shape() (shape fleet.Shape, pool bool) {
	if g.topology() != "" || g.applied().State != "" {
		return g.sliceShape(), false
	}
	wanted := 0
	for _, request := range g.resizes {
		wanted += request.ResizeBy
	}
	return computespec.ShapeOfPool(g.machineType(), cmp.Or(g.count().up, g.TargetSize, wanted, g.count().total())), true
}

func (g *listedGroup) describe() fleet.Facts {
	facts := g.base()
	facts.Number, facts.State, facts.SelfDeleting = g.ID, g.state(), false
	facts.Shape, facts.Pool = g.shape()
	facts.Emptied = g.TargetSize == 0
	if g.Zone == "" && len(g.members) > 0 {
		facts.RunsIn = g.members[0].name.Zone
	}
	if facts.State.Phase() == fleet.Dead {
		g.end.applyTo(&facts)
		for _, v := range g.members {
			if !facts.Pool {
				facts.NewestVM = fleet.Later(facts.NewestVM, v.created.UTC())
			}
		}
	}
	if facts.State.Phase() == fleet.Waiting || facts.Pool && g.TargetSize > g.count().up {
		facts.Request.WaitReason = g.Status.BulkInstanceOperation.LastProgressCheck.Error.failure(0)
	}
	for _, request := range g.resizes {
		facts.Request.WaitReason = cmp.Or(facts.Request.WaitReason, request.Status.LastAttempt.Error.failure(0))
		facts.Request.RunFor = cmp.Or(facts.Request.RunFor, request.RequestedRunDuration.length())
	}
	facts.Node = g.health(facts.State)
	return facts
}

// health names Google's word only for a slice that stays up, as a repair is told by the state.
func (g *listedGroup) health(state fleet.State) fleet.Node {
	description := cmp.Or(g.applied().StateDetails.Error.failure(0), &fleet.Error{}).Message
	switch {
	case state.Word == degraded:
		return fleet.Node{Health: degraded, Report: fleet.HealthReport{Level: fleet.Alarm, Text: "Degraded"}, HealthDescription: description}
	case state.Stage == fleet.Repairing:
		return fleet.Node{Report: fleet.HealthReport{Level: fleet.Alarm, Text: "Being repaired"}, HealthDescription: description}
	}
	return fleet.Node{}
}

// observe leaves the document out if the store knows the observation.
func (g *listedGroup) observe(known func(fleet.Collection, uint64) bool) (fleet.Observation, error) {
	seen := fleet.Observation{Name: g.name, CreateTime: g.created, Facts: g.describe()}
	// Google stamps these at each try, which would rewrite the row at every poll.
	steady, errCheck := jsonscan.Omit(g.document, "status", "bulkInstanceOperation", "lastProgressCheck", "timestamp")
	steady, errDetails := jsonscan.Omit(steady, "status", "appliedAcceleratorTopologies", "stateDetails", "timestamp")
	facts, errFacts := json.Marshal(seen.Facts)
	if err := errors.Join(errCheck, errDetails, errFacts); err != nil {
		return seen, client.Unreadable(err)
	}
	seen.Digest = digestOf(jsonscan.Digest(steady), g.template.id, g.policy.id, string(facts))
	if known(fleet.Groups, seen.Digest) {
		return seen, nil
	}
	var err error
	seen.Document, err = json.Marshal(groupDocument{Group: steady, Template: g.template.document, Policy: g.policy.document})
	return seen, err
}
