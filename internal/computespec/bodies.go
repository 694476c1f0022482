package computespec

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
)

// Bodies are those of the calls that make a target: Instance for a VM, and the other three, in order, for a slice.
type Bodies struct {
	Instance *Instance
	Template *Template
	Policy   *Policy
	Group    *Group
}

// BodiesOf validates a spec and returns its calls' bodies. What they make carries the action's id, unless that is empty:
// in fleet.ActionLabel on a VM and in a template's properties, and in the description of a template, a policy and a group.
func BodiesOf(target fleet.Name, spec *Spec, actionID string) (Bodies, error) {
	if err := Validate(target, spec).Err(); err != nil {
		return Bodies{}, err
	}
	layout, _ := LayoutOf(target.Collection, spec)
	properties, description := propertiesOf(target, spec, layout), ""
	if actionID != "" {
		properties.Labels[fleet.ActionLabel], description = actionID, madeBy+actionID
	}
	if target.Collection == fleet.Instances {
		return Bodies{Instance: instanceOf(target, spec, properties)}, nil
	}
	group := &Group{Name: target.ID, Description: description, TargetSize: layout.VMs, InstanceTemplate: TemplateLink(target)}
	group.TargetSizePolicy.Mode = "BULK"
	group.ResourcePolicies.WorkloadPolicy = PolicyLink(target)
	group.InstanceLifecyclePolicy.DefaultActionOnFailure = "DO_NOTHING"
	return Bodies{
		Template: &Template{PartID(target), description, properties},
		Policy:   &Policy{PartID(target), description, WorkloadPolicy{"HIGH_THROUGHPUT", layout.Topology}},
		Group:    group,
	}, nil
}

const madeBy = "Made by tpuboard, action "

// ActionOf reads the action's id from a description that BodiesOf wrote. It is empty for any other.
func ActionOf(description string) string {
	if id, ours := strings.CutPrefix(description, madeBy); ours {
		return id
	}
	return ""
}

// instanceOf puts the zone before the types, which a template names bare.
func instanceOf(target fleet.Name, spec *Spec, properties Properties) *Instance {
	vm, zone := &Instance{Name: target.ID, Properties: properties}, "zones/"+target.Zone
	vm.MachineType = zone + "/machineTypes/" + vm.MachineType
	vm.Disks[0].InitializeParams.DiskType = zone + "/diskTypes/" + vm.Disks[0].InitializeParams.DiskType
	if spec.Tier == fleet.FlexStart {
		vm.Params.RequestValidForDuration = durationOf(spec.WaitTime())
	}
	return vm
}

func durationOf(d time.Duration) *Duration { return &Duration{int64(d / time.Second)} }

func propertiesOf(target fleet.Name, spec *Spec, layout Layout) Properties {
	boot := DiskParams{int64(cmp.Or(spec.DiskGB, DefaultDiskGB)), layout.Family.DiskType, imageLink(target, cmp.Or(spec.Image, layout.Family.Image))}
	p := Properties{
		MachineType: layout.MachineType, Disks: []Disk{{Boot: true, AutoDelete: true, InitializeParams: boot}},
		NetworkInterfaces: []NetworkInterface{interfaceOf(target, spec)}, Scheduling: schedulingOf(target, spec), Labels: map[string]string{},
	}
	maps.Copy(p.Labels, spec.Labels)
	if len(spec.Tags) > 0 {
		p.Tags.Items = spec.Tags
	}
	for _, key := range slices.Sorted(maps.Keys(spec.Metadata)) {
		p.Metadata.Items = append(p.Metadata.Items, MetadataItem{key, spec.Metadata[key]})
	}
	if spec.ServiceAccount != NoAccount {
		p.ServiceAccounts = []ServiceAccount{{cmp.Or(spec.ServiceAccount, defaultAccount), spec.Scopes}}
		if len(spec.Scopes) == 0 {
			p.ServiceAccounts[0].Scopes = []string{defaultScope}
		}
	}
	if spec.Tier == fleet.Reserved {
		p.ReservationAffinity = ReservationAffinity{specificReservation, "compute.googleapis.com/reservation-name", []string{reservationValue(target, spec.Reservation)}}
	}
	if ChipsPerVM(layout.MachineType) == 8 {
		p.AdvancedMachineFeatures.ThreadsPerCore = 1 // Google refuses the whole host otherwise
	}
	return p
}

const specificReservation = "SPECIFIC_RESERVATION"

func interfaceOf(target fleet.Name, spec *Spec) NetworkInterface {
	nic := NetworkInterface{Network: networkLink(target, spec.Network), Subnetwork: subnetworkLink(target, spec.Subnetwork)}
	if nic.Network == "" && nic.Subnetwork == "" {
		nic.Network = networkLink(target, "default")
	}
	if spec.HasExternalIPs() {
		nic.AccessConfigs = []AccessConfig{{"external-nat", "ONE_TO_ONE_NAT"}}
	}
	return nic
}

// provisioningModels leaves out on demand, which is Google's default.
func provisioningModels() map[fleet.Tier]string {
	return map[fleet.Tier]string{fleet.Spot: "SPOT", fleet.FlexStart: "FLEX_START", fleet.Reserved: "RESERVATION_BOUND"}
}

// schedulingOf has a VM deleted when it ends, as no TPU VM can be started again. A group refuses that for spot VMs.
func schedulingOf(target fleet.Name, spec *Spec) Scheduling {
	spot := spec.Tier == fleet.Spot
	s := Scheduling{OnHostMaintenance: "TERMINATE", AutomaticRestart: !spot, Preemptible: spot, ProvisioningModel: provisioningModels()[spec.Tier]}
	if spec.RunTime() > 0 {
		s.MaxRunDuration = durationOf(spec.RunTime())
	}
	switch {
	case spot && target.Collection == fleet.Groups:
		s.InstanceTerminationAction = "STOP"
	case spec.Tier != fleet.OnDemand, s.MaxRunDuration != nil:
		s.InstanceTerminationAction = "DELETE"
	}
	return s
}
