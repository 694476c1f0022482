package views

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
)

// vmSettings are what the details show of a VM, or of the template of a group's VMs.
type vmSettings struct {
	MachineType, Description string
	Labels, Scheduling       json.RawMessage
	Tags                     struct{ Items []string }
	Metadata                 struct{ Items []struct{ Key, Value string } }
	NetworkInterfaces        []struct {
		Network, Subnetwork string
		AccessConfigs       []struct{}
	}
	ServiceAccounts []struct {
		Email  string
		Scopes []string
	}
	Disks []struct {
		Boot             bool
		DiskSizeGb       string
		InitializeParams struct{ SourceImage, DiskSizeGb string }
	}
}

// ComputeSpecOf reads the stored document of a VM or a group.
func ComputeSpecOf(document []byte) NodeSpec {
	var group struct {
		Template struct {
			Name       string
			Properties json.RawMessage
		}
		Policy struct{ Name string }
	}
	var vm vmSettings
	_ = json.Unmarshal(document, &group) // the raw JSON shows whatever these cannot
	if group.Template.Properties != nil {
		document = group.Template.Properties
	}
	_ = json.Unmarshal(document, &vm)
	fields := append(vm.fields(), specField{"Template", group.Template.Name}, specField{"Workload policy", group.Policy.Name})
	view := NodeSpec{Fields: slices.DeleteFunc(fields, func(f specField) bool { return f.Value == "" }), MetadataCount: len(vm.Metadata.Items)}
	for _, item := range vm.Metadata.Items {
		view.Metadata = append(view.Metadata, specField{item.Key, item.Value})
	}
	return view
}

func (vm vmSettings) fields() []specField {
	fields := []specField{{"Machine type", fleet.LastSegment(vm.MachineType)}, {"Description", vm.Description}, {"Labels", valueText(vm.Labels, "\n")}}
	for _, disk := range vm.Disks {
		if disk.Boot {
			fields = append(fields, specField{"Boot image", disk.InitializeParams.SourceImage}, specField{"Boot disk, GB", cmp.Or(disk.DiskSizeGb, disk.InitializeParams.DiskSizeGb)})
		}
	}
	for _, nic := range vm.NetworkInterfaces {
		external := json.RawMessage(strconv.FormatBool(len(nic.AccessConfigs) > 0))
		fields = append(fields, specField{"Network", fleet.LastSegment(nic.Network)}, specField{"Subnetwork", fleet.LastSegment(nic.Subnetwork)}, specField{"External IPs", valueText(external, "")})
	}
	fields = append(fields, specField{"Network tags", strings.Join(vm.Tags.Items, "\n")})
	for _, account := range vm.ServiceAccounts {
		fields = append(fields, specField{"Service account", account.Email}, specField{"Scopes", strings.Join(account.Scopes, "\n")})
	}
	return append(fields, specField{"Scheduling", valueText(vm.Scheduling, "\n")})
}
