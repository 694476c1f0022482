package tpu

import (
	"cmp"
	"slices"
	"strings"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// ObserveRequest summarises a queued resource that was read from the given project.
func ObserveRequest(project string, spec *tpuspec.Spec, document []byte, api tpuspec.API) (fleet.Observation, error) {
	name, err := fleet.ParseName(spec.Name)
	name.Project = project
	created, node := text.ReadTime(spec.CreateTime), tpuspec.FirstNode(spec)
	facts := fleet.Facts{Shape: tpuspec.ShapeOf(spec), Tier: tpuspec.TierOf(spec, api), Runtime: node.RuntimeVersion, Labels: node.Labels, Calendar: tpuspec.IsCalendar(spec)}
	request := &facts.Request
	request.NodeIDs, request.Reservation = tpuspec.NodeIDs(name.ID, spec), tpuspec.ReservationByID(spec)
	request.StartAfter, request.StartBy = tpuspec.Window(spec.QueueingPolicy, created)
	if state := spec.State; state != nil {
		request.Initiator = tpuspec.Specified(state.StateInitiator)
		if state.FailedData != nil && state.FailedData.Error != nil {
			request.Failure = classifyFailure(state.FailedData.Error, !request.StartBy.IsZero())
		}
		facts.State = requestState(state.State, facts)
	}
	if spec.Guaranteed != nil {
		request.MinDuration = text.ReadDuration(spec.Guaranteed.MinDuration)
	}
	if run := spec.RunDuration; run != nil {
		request.RunFor, request.RunUntil = text.ReadDuration(run.MaxRunDuration), text.ReadTime(run.TerminationTime)
	}
	return fleet.Observation{Name: name, CreateTime: created, Facts: facts, Document: document, Fuller: fuller}, err
}

// ObserveNode summarises a node that was read from the given project.
func ObserveNode(project string, node *alpha.Node, document []byte) (fleet.Observation, error) {
	name, err := fleet.ParseName(node.Name)
	name.Project = project
	facts := fleet.Facts{
		State: stateOf(node.State), Shape: tpuspec.ShapeOfNode(node), Tier: tpuspec.TierOfNode(node), Runtime: node.RuntimeVersion, Labels: node.Labels, Calendar: tpuspec.IsCalendarNode(node),
		Node: fleet.Node{Health: tpuspec.Specified(node.Health), Report: healthReport(tpuspec.Specified(node.Health)), HealthDescription: node.HealthDescription},
	}
	if node.QueuedResource != "" {
		facts.PartOf = name.Sibling(fleet.Requests, fleet.LastSegment(node.QueuedResource))
	}
	facts.Node.Workers = workersOf(node, facts.Shape)
	for _, s := range tpuspec.Present(node.Symptoms) {
		facts.Node.Symptoms = append(facts.Node.Symptoms, fleet.Symptom{
			Type: s.SymptomType, Label: symptomLabel(s.SymptomType), Worker: s.WorkerId, Details: s.Details, Time: text.ReadTime(s.CreateTime),
		})
	}
	if m := node.UpcomingMaintenance; m != nil && m.MaintenanceStatus+m.WindowStartTime != "" {
		facts.Node.Maintenance = &fleet.Maintenance{
			Type: m.Type, Ongoing: m.MaintenanceStatus == "ONGOING", CanStart: m.CanReschedule && m.MaintenanceStatus == "PENDING",
			Start: text.ReadTime(m.WindowStartTime), LatestStart: text.ReadTime(m.LatestWindowStartTime), End: text.ReadTime(m.WindowEndTime),
		}
	}
	if node.SchedulingConfig != nil {
		facts.Node.EndsAt = text.ReadTime(node.SchedulingConfig.TerminationTimestamp)
	}
	return fleet.Observation{Name: name, CreateTime: text.ReadTime(node.CreateTime), Facts: facts, Document: document}, err
}

// workersOf groups a node's endpoints, of which there is one for each interface of each worker.
func workersOf(node *alpha.Node, shape fleet.Shape) (workers []fleet.Worker) {
	endpoints, interfaces := tpuspec.Present(node.NetworkEndpoints), max(len(tpuspec.Networks(node)), 1)
	if len(endpoints) == shape.Workers || len(endpoints)%interfaces != 0 {
		interfaces = 1 // Google has listed only the first of each
	}
	for own := range slices.Chunk(endpoints, interfaces) {
		var addresses []string
		for _, endpoint := range own {
			addresses = append(addresses, endpoint.IpAddress, cmp.Or(endpoint.AccessConfig, &alpha.AccessConfig{}).ExternalIp)
		}
		others := slices.DeleteFunc(addresses[2:], func(address string) bool { return address == "" })
		workers = append(workers, fleet.Worker{InternalIP: addresses[0], ExternalIP: addresses[1], OtherIPs: strings.Join(others, " ")})
	}
	return workers
}
