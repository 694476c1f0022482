package compute

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const maxGroupSize = 4000

func (e *Engine) insertGroup(c *Call) (*operation, *Error) {
	body, refusal := decode[groupBody](c.body)
	body.BaseName = cmp.Or(body.BaseName, body.Name)
	if refusal := cmp.Or(refusal, checkName(body.Name), checkGroupBody(body), c.checkFree()); refusal != nil {
		return nil, refusal
	}
	body.Lifecycle.OnFailure = cmp.Or(body.Lifecycle.OnFailure, "REPAIR")
	g := &group{meta: e.newMeta(c.scope, kindGroups, body.Name, 0), body: body, size: *body.TargetSize, busy: true}
	if refusal := e.linkParts(g); refusal != nil {
		return nil, refusal
	}
	if refusal := cmp.Or(e.chooseZones(g), checkScheduling(g.props()), checkTPUGroup(g)); refusal != nil {
		return nil, refusal
	}
	if g.topology() != "" && !g.bulk() {
		return e.refuse(c, invalid("resource.targetSizePolicy.mode", body.TargetPolicy.Mode, "MIGs with TPU accelerator topology require BULK mode in target size policy."))
	}
	if refusal := g.checkSize(g.size); refusal != nil {
		return e.refuse(c, refusal)
	}
	add(g)
	e.fit(g)
	e.after(e.host.Timing().Admit, func() { g.busy = false })
	return e.finishAfter(e.host.Timing().Admit, e.begin(operationType(c), &g.meta)), nil
}

func checkGroupBody(body groupBody) *Error {
	switch {
	case len(body.BaseName) > 58 || !namePattern.MatchString(body.BaseName):
		return invalid("resource.baseInstanceName", body.BaseName, "Must be a name of at most 58 characters.")
	case body.TargetSize == nil || *body.TargetSize < 0 || *body.TargetSize > maxGroupSize:
		return invalid("resource.targetSize", "", "A size from 0 to 4000 is required.")
	}
	return cmp.Or(
		checkEnum("resource.targetSizePolicy.mode", body.TargetPolicy.Mode, "BULK", "INDIVIDUAL"),
		checkEnum("resource.instanceLifecyclePolicy.defaultActionOnFailure", body.Lifecycle.OnFailure, "DO_NOTHING", "REPAIR"),
		checkEnum("resource.distributionPolicy.targetShape", body.Distribution.Shape, "ANY", "ANY_SINGLE_ZONE", "BALANCED", "EVEN"),
		checkEnum("resource.updatePolicy.instanceRedistributionType", body.Update.Redistribution, "NONE", "PROACTIVE"),
	)
}

func (e *Engine) linkParts(g *group) (refusal *Error) {
	g.template, refusal = e.linkedPart(g.scope, "resource.instanceTemplate", kindTemplates, g.body.Template)
	if refusal != nil {
		return refusal
	}
	g.machine = machineNamed(g.props().MachineType)
	if link := g.body.Policies.Workload; link != "" {
		g.policy, refusal = e.linkedPart(g.scope, "resource.resourcePolicies.workloadPolicy", kindPolicies, link)
	}
	return refusal
}

// chooseZones keeps those of the group's zones in which its VMs can be made.
func (e *Engine) chooseZones(g *group) (refusal *Error) {
	zones := []string{g.scope.name()}
	if !g.scope.zonal() {
		zones = e.zonesOf(g.scope.name())
		var named []string
		for _, z := range g.body.Distribution.Zones {
			if !slices.Contains(zones, lastPart(z.Zone)) {
				return invalid("resource.distributionPolicy.zones", z.Zone, "The zone must be in the group's region.")
			}
			named = append(named, lastPart(z.Zone))
		}
		if named != nil {
			zones = named
		}
	}
	for _, zone := range zones {
		problem := e.checkMachine(g.scope.project, zone, g.props())
		if problem == nil {
			g.zones = append(g.zones, zone)
		}
		refusal = cmp.Or(refusal, problem)
	}
	if len(g.zones) > 0 {
		return nil
	}
	return refusal
}

func checkTPUGroup(g *group) *Error {
	s := g.props().Scheduling
	switch {
	case s.Model == modelSpot && s.Action == actionDelete:
		return invalid("resource.instanceTemplate", g.body.Template, "Spot VMs with termination action DELETE cannot be used with managed instance groups.")
	case g.bulk() && g.machine.chips == 0:
		return invalid("resource.targetSizePolicy.mode", "BULK", "It is only supported for machine types with TPUs.")
	case g.topology() == "":
		return nil
	case !g.machine.formsSlice(g.topology()):
		return invalid("resource.resourcePolicies.workloadPolicy", g.topology(), "The topology is not supported for machine type "+g.machine.name+".")
	case s.Model != modelSpot && !*s.AutomaticRestart:
		return invalid("resource.instanceTemplate", g.body.Template, "Automatic restart must be on for a TPU slice.")
	case g.repairs() && g.bulk():
		return invalid("resource.instanceLifecyclePolicy.defaultActionOnFailure", "REPAIR", "It must be DO_NOTHING for a TPU slice.")
	case !g.scope.zonal() && (g.body.Distribution.Shape != "ANY_SINGLE_ZONE" || g.body.Update.Redistribution != "NONE"):
		return invalid("resource.distributionPolicy.targetShape", g.body.Distribution.Shape, "A regional TPU slice needs ANY_SINGLE_ZONE, without redistribution.")
	}
	return nil
}

func (g *group) checkSize(size int) *Error {
	if _, chips := sidesOf(g.topology()); chips > 0 && size != 0 && size*g.machine.chips != chips {
		return invalid("targetSize", strconv.Itoa(size), "The accelerator topology "+g.topology()+" needs a size of 0 or "+strconv.Itoa(chips/g.machine.chips)+".")
	}
	return nil
}

func (e *Engine) deleteGroup(c *Call) (*operation, *Error) {
	g, refusal := target[*group](e, c)
	switch {
	case refusal != nil:
		return nil, refusal
	case g.busy || g.deleting():
		return nil, NotReady(g.relative())
	}
	op := e.begin(operationType(c), &g.meta)
	g.script.stop()
	g.deletes, g.size = append(g.deletes, op), 0
	e.fit(g)
	e.after(e.host.Timing().Delete, func() { e.removeGroup(g) })
	return op, nil
}

func (e *Engine) resizeGroup(c *Call) (*operation, *Error) {
	g, refusal := target[*group](e, c)
	size, err := strconv.Atoi(c.Query.Get("size"))
	switch {
	case refusal != nil:
		return nil, refusal
	case err != nil || size < 0 || size > maxGroupSize:
		return nil, invalid("size", c.Query.Get("size"), "A size from 0 to 4000 is required.")
	case g.busy || g.deleting():
		return nil, NotReady(g.relative())
	case size > g.size && len(g.batches) > len(g.staying()) && e.host.Quirks().RefuseGrowWhileLeaving:
		return nil, NotReady(g.relative())
	}
	if refusal := g.checkSize(size); refusal != nil {
		return e.refuse(c, refusal)
	}
	g.script.stop()
	if size != g.size { // The size that it has already brings no dead VM back.
		g.size = size
		e.fit(g)
	}
	op := e.begin(operationType(c), &g.meta)
	e.finish(op, nil) // It is done once it is scheduled.
	return op, nil
}

func byName(a, b resource) int { return strings.Compare(a.info().name, b.info().name) }

func (e *Engine) listMembers(c *Call) ([]byte, *Error) {
	g, refusal := target[*group](e, c)
	if refusal != nil {
		return nil, refusal
	}
	var all []resource
	for _, v := range membersOf(g.batches) {
		member := managedInstance{
			Name: v.name, ID: strconv.FormatUint(v.id, 10), Status: v.status, Action: v.currentAction(), Version: version{g.template.link()},
		}
		if v.scope.zonal() {
			member.Instance = v.link()
		}
		member.LastAttempt.Errors = v.batch.blocked.list()
		all = append(all, &fixed{v.meta, encode(member)})
	}
	slices.SortFunc(all, byName)
	return e.page(c, "", "managedInstances", all)
}

// resizeRequest is how GKE grows a slice.
type resizeRequest struct {
	meta
	batch *batch
	size  int
	state string
}

func (e *Engine) addResizeRequest(g *group, b *batch, age time.Duration) {
	prefix := "rr-"
	if b.props.Scheduling.Model == modelFlex {
		prefix = "gke-"
	}
	b.request = &resizeRequest{e.newMeta(g.scope, kindGroups+"/"+g.name+"/resizeRequests", prefix+e.suffix()+e.suffix(), age), b, len(b.vms), "ACCEPTED"}
	g.requests = append(g.requests, b.request)
	slices.SortFunc(g.requests, byName)
}

func (r *resizeRequest) settle(state string) {
	if r != nil && r.state == "ACCEPTED" {
		r.state = state
	}
}

func (r *resizeRequest) encode(*Engine) []byte {
	body := resizeRequestBody{header: r.header("instanceGroupManagerResizeRequest"), ResizeBy: r.size, RunFor: r.batch.props.Scheduling.MaxRun, State: r.state}
	if r.state == "ACCEPTED" {
		body.Status.LastAttempt.Error = r.batch.blocked.list()
	}
	return encode(body)
}

func (e *Engine) listResizeRequests(c *Call) ([]byte, *Error) {
	g, refusal := target[*group](e, c)
	if refusal != nil {
		return nil, refusal
	}
	return e.page(c, "instanceGroupManagerResizeRequests", "items", g.requests)
}

func (e *Engine) insertResizeRequest(c *Call) (*operation, *Error) {
	_, refusal := target[*group](e, c)
	return nil, cmp.Or(refusal, unsupported("Resize requests are not supported for managed instance groups with TPUs."))
}
