package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"
)

// Observation is a resource as Google has just described it.
type Observation struct {
	Name       Name
	CreateTime time.Time
	Facts      Facts
	Document   []byte // Google's JSON, with the fields that we do not know
}

// ObserveRequest summarises a queued resource that was read from the given project.
func ObserveRequest(project string, spec *Spec, document []byte, api API) (Observation, error) {
	name, err := ParseName(spec.Name)
	name.Project = project
	created, node := ReadTime(spec.CreateTime), FirstNode(spec)
	facts := Facts{Shape: ShapeOf(spec), Tier: TierOf(spec, api), Runtime: node.RuntimeVersion, Labels: node.Labels, Calendar: IsCalendar(spec)}
	request := &facts.Request
	request.NodeIDs, request.Reservation = NodeIDs(name.ID, spec), reservationByID(spec)
	request.StartAfter, request.StartBy = Window(spec.QueueingPolicy, created)
	if state := spec.State; state != nil {
		facts.State, request.Initiator = State(state.State), specified(state.StateInitiator)
		if state.FailedData != nil && state.FailedData.Error != nil {
			request.Failure = classifyFailure(state.FailedData.Error, !request.StartBy.IsZero())
		}
	}
	if spec.Guaranteed != nil {
		request.MinDuration = ReadDuration(spec.Guaranteed.MinDuration)
	}
	if run := spec.RunDuration; run != nil {
		request.RunFor, request.RunUntil = ReadDuration(run.MaxRunDuration), ReadTime(run.TerminationTime)
	}
	return Observation{Name: name, CreateTime: created, Facts: facts, Document: document}, err
}

// ObserveNode summarises a node that was read from the given project.
func ObserveNode(project string, node *tpu.Node, document []byte) (Observation, error) {
	name, err := ParseName(node.Name)
	name.Project = project
	facts := Facts{
		State: State(node.State), Shape: shapeOfNode(node), Tier: tierOfNode(node), Runtime: node.RuntimeVersion, Labels: node.Labels, Calendar: isCalendarNode(node),
		Node: Node{RequestID: LastSegment(node.QueuedResource), Health: specified(node.Health), HealthDescription: node.HealthDescription},
	}
	facts.Node.Workers = workersOf(node, facts.Shape)
	for _, s := range present(node.Symptoms) {
		facts.Node.Symptoms = append(facts.Node.Symptoms, Symptom{Type: s.SymptomType, Worker: s.WorkerId, Details: s.Details, Time: ReadTime(s.CreateTime)})
	}
	if m := node.UpcomingMaintenance; m != nil && m.MaintenanceStatus+m.WindowStartTime != "" {
		facts.Node.Maintenance = &Maintenance{
			Type: m.Type, Status: m.MaintenanceStatus, CanReschedule: m.CanReschedule,
			Start: ReadTime(m.WindowStartTime), LatestStart: ReadTime(m.LatestWindowStartTime), End: ReadTime(m.WindowEndTime),
		}
	}
	if node.SchedulingConfig != nil {
		facts.Node.EndsAt = ReadTime(node.SchedulingConfig.TerminationTimestamp)
	}
	return Observation{Name: name, CreateTime: ReadTime(node.CreateTime), Facts: facts, Document: document}, err
}

// workersOf groups a node's endpoints, of which there is one for each interface of each worker.
func workersOf(node *tpu.Node, shape Shape) (workers []Worker) {
	endpoints, interfaces := present(node.NetworkEndpoints), max(len(Networks(node)), 1)
	if len(endpoints) == shape.Workers || len(endpoints)%interfaces != 0 {
		interfaces = 1 // Google has listed only the first of each
	}
	for own := range slices.Chunk(endpoints, interfaces) {
		var addresses []string
		for _, endpoint := range own {
			addresses = append(addresses, endpoint.IpAddress, cmp.Or(endpoint.AccessConfig, &tpu.AccessConfig{}).ExternalIp)
		}
		others := slices.DeleteFunc(addresses[2:], func(address string) bool { return address == "" })
		workers = append(workers, Worker{InternalIP: addresses[0], ExternalIP: addresses[1], OtherIPs: strings.Join(others, " ")})
	}
	return workers
}

// Window resolves any of the queueing policy's five forms. A bound that is not set is zero.
func Window(policy *tpu.QueueingPolicy, created time.Time) (after, until time.Time) {
	if policy == nil {
		return after, until
	}
	after, until = ReadTime(policy.ValidAfterTime), ReadTime(policy.ValidUntilTime)
	if policy.ValidInterval != nil {
		after, until = ReadTime(policy.ValidInterval.StartTime), ReadTime(policy.ValidInterval.EndTime)
	}
	if policy.ValidAfterDuration != "" && !created.IsZero() {
		after = created.Add(ReadDuration(policy.ValidAfterDuration))
	}
	if policy.ValidUntilDuration != "" && !created.IsZero() {
		until = created.Add(ReadDuration(policy.ValidUntilDuration))
	}
	return after, until
}

func specified(enum string) string {
	if strings.HasSuffix(enum, "_UNSPECIFIED") {
		return ""
	}
	return enum
}

// present drops the nulls that JSON allows in a list.
func present[T any](items []*T) []*T {
	kept := make([]*T, 0, len(items))
	for _, item := range items {
		if item != nil {
			kept = append(kept, item)
		}
	}
	return kept
}
