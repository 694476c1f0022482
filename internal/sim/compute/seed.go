package compute

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The states that a seed can have.
const (
	Running   = "running"
	Waiting   = "waiting"   // until Grant, or SetCapacity for its zone and family
	Preempted = "preempted" // TERMINATED, with the operations that say why
	Stopped   = "stopped"   // TERMINATED, with no operation
	Empty     = "empty"     // a group of size 0
)

// Seed describes a VM or a group that was made elsewhere. Only Name is required.
type Seed struct {
	Name     string // under instances or instanceGroupManagers; a region makes the group regional
	Type     string // such as tpu7x-128; default v6e-4 for a VM or a pool, and v6e-16 for a slice
	Tier     string // on-demand (default), spot, flex-start or reserved
	State    string // default running
	Labels   map[string]string
	Metadata map[string]string
	Age      time.Duration
	Creator  string // who the audit log says made it; default no entry

	Topology    string        // of a slice; default the most even one
	MachineType string        // in place of the one that Type implies
	Pool        int           // makes the group a pool of this many independent VMs, each of Type
	Cluster     string        // makes the group a node pool of this GKE cluster
	NodePool    string        // its name there; default the group's id
	Zone        string        // where a regional group runs; default the first zone that offers its family
	Template    string        // the id of a template and a policy to make or to share; default the group's id
	Global      bool          // the template is global
	Action      string        // STOP or DELETE; default STOP for spot, and DELETE for flex-start and reserved
	Reservation string        // the id of the one that a reserved seed uses
	RunFor      time.Duration // counted from now if it runs; default 7 days for flex-start, and otherwise for ever
	Internal    bool          // no external address
}

type parsedName struct{ project, location, kind, id string }

// IsName reports whether a name is of a VM or a group, and so not of the TPU API's.
func IsName(name string) bool {
	parts := strings.Split(name, "/")
	return len(parts) == 6 && (parts[4] == kindVMs || parts[4] == kindGroups)
}

func parseName(name string) (parsedName, error) {
	p := strings.Split(name, "/")
	if IsName(name) && p[0] == "projects" && projectPattern.MatchString(p[1]) && p[2] == "locations" && namePattern.MatchString(p[5]) {
		if zonePattern.MatchString(p[3]) || (p[4] == kindGroups && regionPattern.MatchString(p[3])) {
			return parsedName{p[1], p[3], p[4], p[5]}, nil
		}
	}
	return parsedName{}, fmt.Errorf("%q is not the full name of a VM or a group", name)
}

// plan is a seed with its defaults worked out.
type plan struct {
	Seed
	parsedName
	machine machine
	vms     int
}

// Put places a VM or a group as a new incarnation of its name, ignoring quota and capacity. Its zone offers its family from then on.
func (e *Engine) Put(seed Seed) error {
	defer e.edit()()
	name, err := parseName(seed.Name)
	if err != nil {
		return err
	}
	p := &plan{Seed: seed, parsedName: name}
	p.State, p.Tier = cmp.Or(p.State, Running), cmp.Or(p.Tier, poolOnDemand)
	if err := cmp.Or(p.check(), p.resolveShape(), e.resolveZone(p)); err != nil {
		return fmt.Errorf("%s: %w", seed.Name, err)
	}
	e.offer(p.Zone, p.machine.family.name)
	s := e.project(p.project).location(p.location)
	if p.kind == kindVMs {
		return e.putVM(s, p)
	}
	if p.Cluster != "" && p.Topology != "" && p.vms >= 32 && e.host.Quirks().SplitGKESlices {
		p.vms /= 2
		second := *p
		second.id, second.NodePool, second.Template = p.id+"-b", cmp.Or(p.NodePool, p.id), cmp.Or(p.Template, p.id)
		defer e.putGroup(s, &second)
	}
	e.putGroup(s, p)
	return nil
}

func (p *plan) check() error {
	switch {
	case !slices.Contains([]string{Running, Waiting, Preempted, Stopped, Empty}, p.State):
		return errors.New("the state must be running, waiting, preempted, stopped or empty")
	case p.model() == "":
		return errors.New("the tier must be on-demand, spot, flex-start or reserved")
	case p.Action != "" && p.Action != actionStop && p.Action != actionDelete:
		return errors.New("the action must be STOP or DELETE")
	case p.kind == kindVMs && (p.State == Empty || p.Pool != 0 || p.Cluster != ""):
		return errors.New("only a group can be empty, a pool or GKE's")
	case p.Pool < 0 || p.Pool > maxGroupSize || p.Age < 0 || p.RunFor < 0:
		return errors.New("a pool has up to 4,000 VMs, and no duration may be negative")
	}
	return nil
}

func (p *plan) model() string {
	return map[string]string{poolOnDemand: modelStandard, "spot": modelSpot, "flex-start": modelFlex, "reserved": modelReserved}[p.Tier]
}

func (p *plan) resolveShape() error {
	slice := p.kind == kindGroups && p.Pool == 0
	size := cmp.Or(p.Type, "v6e-4")
	if slice {
		size = cmp.Or(p.Type, "v6e-16")
	}
	prefix, count, _ := strings.Cut(size, "-")
	f, err := familyNamed(strings.Replace(prefix, "v5litepod", "v5e", 1))
	cores, _ := strconv.Atoi(count) // Zero is refused below.
	if err != nil || cores <= 0 || cores%f.cores != 0 || cores/f.cores > f.maxChips {
		return fmt.Errorf("%q is not a size such as v6e-16 or tpu7x-128", size)
	}
	chips, perVM := cores/f.cores, 4
	p.vms = max(p.Pool, 1)
	if slice {
		p.vms, p.Topology = chips/4, cmp.Or(p.Topology, f.usualTopology(chips))
	} else {
		perVM, p.Topology = chips, ""
	}
	types := strings.Fields(f.types)
	i := slices.IndexFunc(types, func(name string) bool { return strings.HasSuffix(name, fmt.Sprintf("-%dt", perVM)) })
	if i < 0 {
		return fmt.Errorf("%s is not the size of one VM", size)
	}
	p.machine = machineNamed(cmp.Or(p.MachineType, types[i]))
	if _, product := sidesOf(p.Topology); slice && (product != chips || p.vms < 2) {
		return fmt.Errorf("%s is not a slice of several VMs with the topology %q; for single VMs set Pool", size, p.Topology)
	}
	return nil
}

func (e *Engine) resolveZone(p *plan) error {
	if zonePattern.MatchString(p.location) {
		p.Zone = p.location
	}
	for _, zone := range e.zonesOf(p.location) {
		if p.Zone == "" && p.machine.family != nil && slices.Contains(e.offers[zone], p.machine.family.name) {
			p.Zone = zone
		}
	}
	if p.Zone != p.location && regionOf(p.Zone) != p.location {
		return errors.New("a regional group needs a zone of its region that offers its family")
	}
	return nil
}

func (p *plan) properties() *properties {
	f := p.machine.family
	props := &properties{
		MachineType: p.machine.name, Labels: maps.Clone(p.Labels),
		Disks: []disk{{Boot: true, AutoDelete: true, Params: diskParams{
			SizeGB: 200, Type: f.disk, Image: "projects/" + imageProject + "/global/images/family/" + cmp.Or(f.image, imageBefore7),
		}}},
		Interfaces:      []nic{{Network: linkBase + "projects/" + p.project + "/global/networks/default"}},
		ServiceAccounts: []serviceAccount{{"default", []string{"https://www.googleapis.com/auth/cloud-platform"}}},
		Scheduling:      scheduling{OnHostMaintenance: "TERMINATE", Model: p.model(), Action: p.Action},
	}
	if !p.Internal {
		props.Interfaces[0].Access = []accessConfig{{Name: "external-nat", Type: "ONE_TO_ONE_NAT"}}
	}
	if p.machine.chips == 8 {
		props.Features.ThreadsPerCore = 1
	}
	for _, key := range slices.Sorted(maps.Keys(p.Metadata)) {
		props.Metadata.Items = append(props.Metadata.Items, pair{key, p.Metadata[key]})
	}
	s, runFor := &props.Scheduling, p.RunFor
	switch s.Model {
	case modelFlex:
		runFor = cmp.Or(runFor, 7*24*time.Hour)
	case modelReserved:
		s.Action = cmp.Or(s.Action, actionDelete)
		props.Affinity = affinity{"SPECIFIC_RESERVATION", reservationKey, []string{cmp.Or(p.Reservation, "reservation")}}
	}
	props.fillDefaults()
	if runFor > 0 {
		s.MaxRun, s.Action = &duration{Seconds: long(runFor.Seconds())}, cmp.Or(s.Action, actionDelete)
	}
	if p.Cluster != "" {
		p.markAsGKE(props)
	}
	return props
}

func (p *plan) markAsGKE(props *properties) {
	pool, hosts := cmp.Or(p.NodePool, p.id), "multi-host"
	if p.Topology == "" || p.machine.family.name == "tpu7x" { // GKE has been seen to say so of a TPU7x slice.
		hosts = "single-host"
	}
	props.Labels = map[string]string{
		"goog-gke-node": "", "goog-k8s-cluster-name": p.Cluster, "goog-k8s-cluster-location": regionOf(p.Zone), "goog-k8s-node-pool-name": pool,
		"goog-gke-accelerator-type": p.machine.family.gkeName, "goog-gke-tpu-node-pool-type": hosts, "goog-gke-node-pool-provisioning-model": p.Tier,
	}
	maps.Copy(props.Labels, p.Labels)
	topology := p.Topology
	if topology == "" && p.machine.chips > 0 {
		topology = p.machine.family.usualTopology(p.machine.chips)
	}
	props.Metadata.Items = append(props.Metadata.Items, pair{"cluster-name", p.Cluster}, pair{"kube-labels",
		"cloud.google.com/gke-nodepool=" + pool + ",cloud.google.com/gke-tpu-accelerator=" + p.machine.family.gkeName + ",cloud.google.com/gke-tpu-topology=" + topology})
}

func (e *Engine) putVM(s *scope, p *plan) error {
	if old, ok := find[*vm](s, kindVMs, p.id); ok {
		if old.batch.group != nil {
			return fmt.Errorf("%s is a member of a group", p.Name)
		}
		e.discard(old.batch)
	}
	b := &batch{project: s.project, props: p.properties(), machine: p.machine, zones: []string{p.Zone}, status: statusPending}
	v := e.newVM(b, s, p.id, p.Age)
	describeRequest(e.logCreation(p.Creator, &v.meta), b.props)
	if p.State == Waiting {
		b.insert = e.record("operation", "insert", Caller, &v.meta)
	}
	e.settle(b, p)
	return nil
}

func (e *Engine) putGroup(s *scope, p *plan) {
	if old, ok := find[*group](s, kindGroups, p.id); ok {
		e.removeGroup(old)
		e.dropUnused(old.template, old.policy)
	}
	g := &group{meta: e.newMeta(s, kindGroups, p.id, p.Age), machine: p.machine, zones: []string{p.Zone}, size: p.vms, gke: p.Cluster != ""}
	g.body.BaseName, g.body.Lifecycle.OnFailure, g.body.TargetPolicy.Mode = strings.TrimSuffix(p.id, "-grp"), "DO_NOTHING", "INDIVIDUAL"
	region := s.project.scope("regions/" + s.region())
	home := region
	if p.Global {
		home = s.project.scope(global)
	}
	g.template = e.ensurePart(home, kindTemplates, p, &part{template: templateBody{Properties: *p.properties()}})
	if p.Topology != "" {
		policy := &part{}
		policy.policy.Workload.Type, policy.policy.Workload.Topology = "HIGH_THROUGHPUT", p.Topology
		g.policy = e.ensurePart(region, kindPolicies, p, policy)
	}
	if g.gke {
		g.body.Lifecycle.OnFailure = "REPAIR"
	} else if p.Topology != "" {
		g.body.TargetPolicy.Mode = "BULK"
	}
	if !s.zonal() {
		g.body.Distribution.Shape, g.body.Update.Redistribution = "ANY_SINGLE_ZONE", "NONE"
	}
	if p.State == Empty {
		g.size = 0
	}
	add(g)
	e.logCreation(p.Creator, &g.meta)
	g.unlogged = p.Creator == ""
	for _, b := range e.addBatches(g, p.Age) {
		e.settle(b, p)
	}
	g.unlogged = false
}

// ensurePart shares a part only when the seed names it. Otherwise a name that is taken gets a suffix.
func (e *Engine) ensurePart(s *scope, kind string, p *plan, fresh *part) *part {
	name := cmp.Or(p.Template, p.id)
	if old, ok := find[*part](s, kind, name); ok {
		if p.Template != "" {
			return old
		}
		name += "-" + e.suffix()
	}
	fresh.meta = e.newMeta(s, kind, name, p.Age)
	add(fresh)
	return fresh
}

func (e *Engine) dropUnused(parts ...*part) {
	for _, p := range parts {
		if p == nil {
			continue
		}
		if _, used := e.userOf(p); !used {
			drop(p)
		}
	}
}

// settle puts a new batch in the seed's state.
func (e *Engine) settle(b *batch, p *plan) {
	if p.State == Waiting {
		b.parked = true
		e.enqueue(b)
		return
	}
	e.hold(b, p.Zone)
	b.request.settle("SUCCEEDED")
	e.run(b)
	for _, v := range b.vms {
		v.started = v.created
		v.past.Backdate(v.created)
	}
	if p.State == Preempted {
		e.recordPreemption(b)
	}
	if p.State != Running {
		b.limit.stop()
		e.halt(b)
	}
}

// PutOthers adds running VMs without TPUs to a zone. Their names begin with other-.
func (e *Engine) PutOthers(project, zone string, count int) error {
	defer e.edit()()
	if !projectPattern.MatchString(project) || !zonePattern.MatchString(zone) || count < 0 || count > 1_000_000 {
		return errors.New("a project id, a zone and a count of up to 1,000,000 are required")
	}
	e.offer(zone, "")
	p := &plan{Seed: Seed{Tier: poolOnDemand, Internal: true}, parsedName: parsedName{project: project}, machine: machineNamed("n2-standard-8")}
	s, props := e.project(project).zone(zone), p.properties()
	for range count {
		b := &batch{project: s.project, props: props, machine: p.machine, status: statusRunning}
		e.newVM(b, s, fmt.Sprintf("other-%06d", e.addresses), 0)
	}
	return nil
}
