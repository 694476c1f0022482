package views

import (
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
)

type control int

const (
	line control = iota
	suggested
	area
	tickBox
	menu
	tierChoice
)

type input struct {
	field       fleet.Field
	label       string
	control     control
	placeholder string
	hint        string
	wide        bool
	options     []option
}

type group struct {
	title string
	// A fold's summary names what is in it, which is less for Compute Engine.
	summary, computeSummary string
	inputs                  []input
}

func (g group) summaryID() string { return "summary-" + string(g.inputs[0].field) }

const momentHint = "Such as 90m, 1d12h, 5pm, Friday 9am or 2031-05-02 17:00 UTC."

// commonGroups are always shown.
func commonGroups() []group {
	return []group{
		{title: "Where and what", inputs: []input{
			{field: fleet.FieldProject, label: "Project", control: menu},
			{field: fleet.FieldZone, label: "Zone", control: suggested, hint: "Pick one, or type any."},
			{field: fleet.FieldID, label: "Name", hint: "Lower-case letters, digits and hyphens are safest."},
			{field: fleet.FieldNodeID, label: "Node id", placeholder: "Same as the name", hint: "For a multislice this is the prefix of -0, -1 and so on."},
			{field: fleet.FieldType, label: "Accelerator type", control: suggested, hint: "Pick one of the zone's, or type any, such as v6e-8."},
			{field: form.FieldAPI, label: "API", control: menu,
				options: []option{{"", "Automatic"}, {string(fleet.TPUSource), "Queued resource"}, {string(fleet.ComputeSource), "Compute Engine"}}},
			{field: form.FieldTwoVMs, label: "A slice of two VMs", control: tickBox, hint: "With 4 chips each. Otherwise it is one VM with 8."},
			{field: fleet.FieldRuntime, label: "Runtime", control: suggested, placeholder: "The generation's default", hint: "Pick one of the zone's, or type any."},
			{field: fleet.FieldSlices, label: "Slices", hint: "1 is a single node. More make a multislice."},
			{field: fleet.FieldDeadline, label: "Give up if not started by", placeholder: "No deadline", hint: momentHint},
			{field: fleet.FieldLease, label: "Lease: delete it after", control: suggested, placeholder: "Never", hint: momentHint + " A duration counts from now."},
		}},
		{title: "Tier", inputs: []input{
			{field: fleet.FieldTier, label: "Tier", control: tierChoice, wide: true},
			{field: fleet.FieldRunTime, label: "Run time", placeholder: "Up to 7d", hint: "A duration, or the time at which it ends. Google then deletes the nodes."},
			{field: fleet.FieldMinDuration, label: "Minimum duration", placeholder: "Optional, such as 6h"},
			{field: fleet.FieldReservation, label: "Reservation", control: suggested, placeholder: "Any in this project and zone",
				hint: "For one shared from another project: projects/P/locations/Z/reservations/NAME, with - as NAME for any."},
			{field: fleet.FieldBound, label: "Reservation-bound", control: tickBox, hint: "Google's RESERVATION_BOUND provisioning model."},
		}},
		{title: "On the node", inputs: []input{
			{field: fleet.FieldLabels, label: "Labels", control: area, wide: true, placeholder: "owner=vision, run=pretrain-42"},
			{field: fleet.FieldStartup, label: "Startup script", control: area, wide: true, placeholder: "#!/bin/bash", hint: "Runs on every worker at each boot."},
			{field: fleet.FieldExternalIPs, label: "External IP addresses", control: tickBox, wide: true,
				hint: "One for each worker. Without them the subnetwork needs Private Google Access."},
		}},
	}
}

// foldedGroups open on demand, or when they hold something.
func foldedGroups() []group {
	families := []option{{"", "From the accelerator type"}}
	for _, family := range fleet.Families() {
		families = append(families, option{family.Name, family.Name})
	}
	return []group{
		{"Race zones", "queue it in several, and keep the first to start", "for queued resources only", []input{
			{field: fleet.FieldRaceZones, label: "Also queue it in", wide: true, placeholder: "us-east1-d, europe-west4-a", hint: "Up to 7 more zones."},
			{field: fleet.FieldKeepWinner, label: "Auto-requeue the winner", control: tickBox, wide: true, hint: "For 7 days, it is requeued in its zone if it is preempted."},
		}},
		{"Topology and timing", "generation, topology, workload type, earliest start", "generation, topology", []input{
			{field: fleet.FieldFamily, label: "Generation", control: menu, options: families, hint: "With a topology, in place of the accelerator type."},
			{field: fleet.FieldTopology, label: "Topology", placeholder: "4x4x8"},
			{field: fleet.FieldWorkload, label: "Multislice workload", control: menu,
				options: []option{{"", "Google's default"}, {"throughput-optimized", "Throughput"}, {"availability-optimized", "Availability"}}},
			{field: fleet.FieldStartAfter, label: "Do not start before", placeholder: "As soon as possible", hint: momentHint},
		}},
		{"Network", "networks, subnetworks, tags, CIDR block", "network, subnetwork, tags", []input{
			{field: fleet.FieldNetwork, label: "Network", placeholder: "default"},
			{field: fleet.FieldSubnetwork, label: "Subnetwork", placeholder: "default"},
			{field: fleet.FieldTags, label: "Network tags", placeholder: "ssh, train"},
			{field: fleet.FieldCIDR, label: "CIDR block", placeholder: "Chosen by Google", hint: "A /29 that overlaps nothing in the network."},
			{field: fleet.FieldQueueCount, label: "Network queues", placeholder: "Chosen by Google"},
			{field: fleet.FieldIPForward, label: "IP forwarding", control: tickBox, hint: "Lets workers send and receive for other addresses."},
			{field: fleet.FieldMoreNICs, label: "More networks", control: area, wide: true, placeholder: "network=second,subnetwork=second-east",
				hint: "One to a line. Also external-ips=true, ip-forward=true and queue-count=N."},
		}},
		{"Identity", "service account, scopes", "service account, scopes", []input{
			{field: fleet.FieldAccount, label: "Service account", wide: true, placeholder: "The project's default"},
			{field: fleet.FieldScopes, label: "Scopes", control: area, wide: true, placeholder: "cloud-platform", hint: "Full URLs, or their last part."},
		}},
		{"Disks", "data disks, boot disk, encryption key", "boot disk size and image", []input{
			{field: fleet.FieldDataDisks, label: "Data disks", control: area, wide: true, placeholder: "source=datasets,mode=read-only",
				hint: "One to a line: a name in this zone, or a full path. Add workers=0+1 to attach it to some workers only."},
			{field: fleet.FieldBootSize, label: "Boot disk size, GB"},
			{field: fleet.FieldBootImage, label: "Boot image", placeholder: "The runtime's"},
			{field: fleet.FieldBootKey, label: "Boot disk key", wide: true, placeholder: "projects/P/locations/R/keyRings/RING/cryptoKeys/KEY"},
			{field: fleet.FieldBootIOPS, label: "Provisioned IOPS"},
			{field: fleet.FieldBootSpeed, label: "Provisioned throughput, MB/s"},
			{field: fleet.FieldBootPool, label: "Storage pool"},
			{field: fleet.FieldBootPrivate, label: "Confidential boot disk", control: tickBox},
		}},
		{"Other", "description, metadata, secure boot, autocheckpoint", "metadata", []input{
			{field: fleet.FieldDescription, label: "Description", control: area, wide: true},
			{field: fleet.FieldMetadata, label: "Metadata", control: area, wide: true, placeholder: "key=value",
				hint: `One to a line. For a value of several lines, write key="one\ntwo".`},
			{field: fleet.FieldSecureBoot, label: "Secure boot", control: tickBox},
			{field: fleet.FieldCheckpoint, label: "Autocheckpoint", control: tickBox, hint: "Signals the job before maintenance or preemption."},
		}},
	}
}

func allInputs() (inputs []input) {
	for _, g := range append(commonGroups(), foldedGroups()...) {
		inputs = append(inputs, g.inputs...)
	}
	return inputs
}
