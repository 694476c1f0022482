package compute

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"time"

	"tpuboard/client"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// vm is an instance as one reply had it, without its metadata. Polls share it, so it is never changed.
type vm struct {
	instance
	name    fleet.Name
	created time.Time
	// madeBy is the group that made it, of which it may no longer be a member.
	madeBy fleet.Name
	facts  fleet.Facts
	digest uint64
}

// listedVM is a vm with what one read makes of it.
type listedVM struct {
	*vm
	document []byte // nil if it runs, and is stored as it is
	group    *listedGroup
	end      end
}

var tpuMachineType = regexp.MustCompile(`^\s*:\s*"([^"]*/)?(ct|tpu)[0-9]`)

// mayBeTPU spares decoding the other VMs of an unfiltered list.
func mayBeTPU(document []byte) bool {
	for after := range bytes.SplitSeq(document, []byte(`"machineType"`)) {
		if tpuMachineType.Match(after) {
			return true
		}
	}
	return false
}

// takeVM decodes only what it has not met before, and copies only a document that may have to be stored.
func (s *survey) takeVM(document []byte, digest uint64) (*listedVM, error) {
	v := s.memory.vms.get(digest)
	if v == nil && !mayBeTPU(document) {
		return &listedVM{vm: &vm{}}, nil
	}
	if v != nil && v.Status == running && s.known(fleet.Instances, s.memory.digests.get(digest)) {
		return &listedVM{vm: v}, nil
	}
	if v == nil {
		var err error
		if v, err = decodeVM(s.project, document, digest); err != nil {
			return nil, err
		}
		s.memory.vms.put(digest, v)
	}
	kept, err := withoutManagersMetadata(document, v.facts.Managed())
	return &listedVM{vm: v, document: kept}, err
}

func decodeVM(project string, document []byte, digest uint64) (*vm, error) {
	wire, err := client.Decode[instance](document)
	if err != nil {
		return nil, err
	}
	if wire.Name == "" || wire.Zone == "" {
		return nil, client.Unreadable(errors.New("it has a VM without a name or a zone"))
	}
	v := &vm{
		instance: wire, created: text.ReadTime(wire.CreationTimestamp), facts: wire.describe(), digest: digest,
		name: fleet.Name{Project: project, Zone: fleet.LastSegment(wire.Zone), Collection: fleet.Instances, ID: wire.Name},
	}
	if maker := nameOfLink(project, wire.Metadata.value("created-by")); maker.Collection == fleet.Groups {
		v.madeBy = maker
	}
	v.Metadata = metadata{}
	return v, nil
}

// describe gives the facts that the instance alone can tell.
func (i instance) describe() fleet.Facts {
	facts := i.properties.describe()
	facts.Number, facts.State = i.ID, vmState(i.Status)
	facts.Node.EndsAt = text.ReadTime(i.ResourceStatus.Scheduling.TerminationTimestamp)
	var addresses []string
	for _, card := range i.NetworkInterfaces {
		addresses = append(addresses, card.NetworkIP, "")
		if len(card.AccessConfigs) > 0 {
			addresses[len(addresses)-1] = card.AccessConfigs[0].NatIP
		}
	}
	if len(addresses) > 0 && addresses[0] != "" {
		others := strings.Fields(strings.Join(addresses[2:], " "))
		facts.Node.Workers = []fleet.Worker{{InternalIP: addresses[0], ExternalIP: addresses[1], OtherIPs: strings.Join(others, " ")}}
	}
	if m := i.ResourceStatus.UpcomingMaintenance; m.MaintenanceStatus+m.WindowStartTime != "" {
		facts.Node.Maintenance = &fleet.Maintenance{
			Type: m.Type, Ongoing: m.MaintenanceStatus == "ONGOING", CanStart: m.CanReschedule && m.MaintenanceStatus == "PENDING",
			Start: text.ReadTime(m.WindowStartTime), LatestStart: text.ReadTime(m.LatestWindowStartTime), End: text.ReadTime(m.WindowEndTime),
		}
	}
	return facts
}

// describe gives the facts that a VM has from its template.
func (p properties) describe() fleet.Facts {
	facts := fleet.Facts{
		Shape: computespec.ShapeOfVM(p.MachineType), Tier: p.tier(), Labels: p.Labels, Manager: p.manager(),
		SelfDeleting: p.Scheduling.InstanceTerminationAction == "DELETE",
	}
	facts.Request.RunFor, facts.Request.RunUntil = p.Scheduling.MaxRunDuration.length(), text.ReadTime(p.Scheduling.TerminationTime)
	if affinity := p.ReservationAffinity; affinity.ConsumeReservationType == "SPECIFIC_RESERVATION" && len(affinity.Values) > 0 {
		name := affinity.Values[0]
		if _, rest, isPath := strings.Cut(name, "/reservations/"); isPath {
			name = rest
		}
		facts.Request.Reservation, _, _ = strings.Cut(name, "/") // it may go on to name a block
	}
	if facts.Request.Reservation != "" && facts.Tier == fleet.OnDemand {
		facts.Tier = fleet.Reserved
	}
	return facts
}

func (p properties) tier() fleet.Tier {
	switch model := p.Scheduling.ProvisioningModel; {
	case model == "FLEX_START":
		return fleet.FlexStart
	case model == "RESERVATION_BOUND":
		return fleet.Reserved
	case model == "SPOT", p.Scheduling.Preemptible:
		return fleet.Spot
	}
	return fleet.OnDemand
}

func (d duration) length() time.Duration { return text.ReadDuration(d.Seconds + "s") }

// leaving reports a VM that is on its way down.
func (v *vm) leaving() bool {
	return v.facts.State.Stage == fleet.Ending || v.ResourceStatus.ShutdownDetails.TargetState == "DELETED"
}

func (v *vm) down() bool { return v.leaving() || v.facts.State.Stage == fleet.Ended }

func (s *survey) observeVM(v *listedVM) fleet.Observation {
	facts := v.facts
	if !s.memory.strays.get(v.ID) {
		facts.PartOf = v.madeBy
	}
	if v.down() {
		if facts.State.Stage != fleet.Ended {
			facts.State.Stage = fleet.Ending
		}
		v.end.applyTo(&facts)
	}
	digest := digestOf(v.digest, facts.PartOf.String(), facts.State.Word, string(facts.State.Cause), facts.Request.Initiator)
	s.memory.digests.put(v.digest, digest)
	return fleet.Observation{Name: v.name, CreateTime: v.created, Facts: facts, Document: v.document, Digest: digest}
}
