package compute

import (
	"slices"
	"strings"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

// Plan lists an action's calls. Each carries a request id, which its operation echoes. A reset and the start of
// maintenance are still never repeated, as Google does not say how long it remembers the id.
func (c *Client) Plan(p fleet.Planning) fleet.Plan {
	target := p.Action.Target
	switch verb := p.Action.Verb; {
	case verb == fleet.Create:
		return slices.Concat(deleteParts(target, p.Maker), createParts(target, p.Action.ID), fleet.Plan{createCall(target)})
	case verb == fleet.Delete:
		return append(fleet.Plan{repeatable(fleet.StepDelete)}, deleteParts(target, p.Maker)...)
	case verb == fleet.Requeue:
		return requeuePlan(p.Action, p.Known)
	case verb == fleet.Maintain && target.Collection == fleet.Groups:
		return maintainPlan(p.Known, p.Action.Nodes)
	}
	return fleet.Plan{{Step: fleet.Step(p.Action.Verb), Traced: true}}
}

func repeatable(step fleet.Step) fleet.Call {
	return fleet.Call{Step: step, Repeatable: true, Traced: true}
}

func createCall(target fleet.Name) fleet.Call {
	call := repeatable(fleet.StepCreate)
	call.Makes = target.String()
	return call
}

func requeuePlan(action *fleet.Action, known *fleet.Entry) fleet.Plan {
	target := action.Target
	switch {
	case target.Collection == fleet.Groups:
		grow := repeatable(fleet.StepGrow)
		grow.Size = known.Shape.Members() // which follows from its topology, and so is known at size 0 too
		if known.Emptied && action.Rule != "" {
			return fleet.Plan{grow} // the rule finishes its own requeue
		}
		return fleet.Plan{repeatable(fleet.StepShrink), grow}
	case known != nil && known.Vanished():
		return fleet.Plan{createCall(target)}
	}
	return fleet.Plan{repeatable(fleet.StepDelete), createCall(target)}
}

func maintainPlan(group *fleet.Entry, chosen []string) (plan fleet.Plan) {
	for _, id := range chosen {
		vm := group.Name.Sibling(fleet.Instances, id)
		// The VMs of a regional group lie in one of its zones.
		if i := slices.IndexFunc(group.Nodes, func(member *fleet.Entry) bool { return member.Name.ID == id }); i >= 0 {
			vm = group.Nodes[i].Name
		}
		plan = append(plan, fleet.Call{Step: fleet.StepMaintain, Traced: true, Member: vm})
	}
	return plan
}

func createParts(target fleet.Name, maker string) (plan fleet.Plan) {
	for _, part := range partsOf(target, maker) {
		plan = append(plan, fleet.Call{Step: fleet.StepCreate, Repeatable: true, Makes: part, Part: part, Maker: maker})
	}
	return plan
}

// deleteParts also begins a create, for the parts of an earlier slice of that name whose group was deleted outside tpuboard.
func deleteParts(target fleet.Name, maker string) (plan fleet.Plan) {
	for _, part := range partsOf(target, maker) {
		plan = append(plan, fleet.Call{Step: fleet.StepDelete, Repeatable: true, Part: part, Maker: maker})
	}
	return plan
}

// partsOf are the paths of the template and the policy that an action makes for a slice.
func partsOf(target fleet.Name, maker string) []string {
	if target.Collection != fleet.Groups || maker == "" {
		return nil
	}
	return []string{partPath(target, templateCollection, maker), partPath(target, policyCollection, maker)}
}

const templateCollection, policyCollection = "instanceTemplates", "resourcePolicies"

func partPath(target fleet.Name, collection, maker string) string {
	return scopePath(target.Project, fleet.Region(target.Zone)) + "/" + collection + "/" + partID(target, maker)
}

// partID ends in the start of the action's id, so that nothing left by an earlier slice of that name stands in the way.
func partID(target fleet.Name, maker string) string {
	const maxName, idLength = 63, 8
	base, suffix := computespec.PartID(target), "-"+maker[:min(len(maker), idLength)]
	return strings.TrimRight(base[:min(len(base), maxName-len(suffix))], "-") + suffix
}
