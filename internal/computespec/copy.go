package computespec

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// storedGroup is what is stored of a group. A VM's document is Google's JSON for it.
type storedGroup struct {
	Group struct {
		Region string `json:"region"`
		Status struct {
			AppliedAcceleratorTopologies []WorkloadPolicy `json:"appliedAcceleratorTopologies"`
		} `json:"status"`
	} `json:"group"`
	Template struct {
		Properties json.RawMessage `json:"properties"`
	} `json:"template"`
	Policy Policy `json:"policy"`
}

// copier rebuilds a spec from Google's replies, and notes what the spec cannot hold.
type copier struct {
	Spec
	name fleet.Name
	from Properties
	gaps []string
}

func (c *copier) gapf(format string, args ...any) {
	c.gaps = append(c.gaps, fmt.Sprintf(format, args...))
}

// copyOfDocuments copies what tpuboard did not make. A pool's copy is one of its VMs.
func copyOfDocuments(name fleet.Name, from fleet.SpecSources) (fleet.Copy, error) {
	c, properties := &copier{name: name}, from.Spec
	if name.Collection == fleet.Groups {
		var err error
		if properties, err = c.readGroup(from); err != nil {
			return fleet.Copy{}, err
		}
	}
	if err := json.Unmarshal(properties, &c.from); err != nil {
		return fleet.Copy{}, fleet.Errorf(fleet.WrongState, "Google's description of %s cannot be copied: %s.", name.ID, text.JSONFault(err))
	}
	c.copySize()
	c.copyTier()
	c.copyDisk()
	c.copyNetwork()
	c.copyIdentity()
	c.copyPairs()
	if lost := settingsBeyondSpec(properties); len(lost) > 0 {
		c.gapf("The copy lacks these settings of the original: %s.", strings.Join(lost, ", "))
	}
	return fleet.Copy{Spec: c.Raw(), Gaps: c.gaps}, nil
}

// readGroup returns the template's properties, or else a member, since the template may be gone or forbidden.
func (c *copier) readGroup(from fleet.SpecSources) (json.RawMessage, error) {
	var stored storedGroup
	if err := json.Unmarshal(from.Spec, &stored); err != nil {
		return nil, fleet.Errorf(fleet.WrongState, "Google's description of %s cannot be copied: %s.", c.name.ID, text.JSONFault(err))
	}
	c.Topology = stored.Policy.WorkloadPolicy.AcceleratorTopology
	for _, applied := range stored.Group.Status.AppliedAcceleratorTopologies {
		c.Topology = cmp.Or(c.Topology, applied.AcceleratorTopology)
	}
	if c.Topology == "" {
		c.name.Collection = fleet.Instances
		c.gapf("The original is a group of independent VMs, and the copy is one of them.")
	} else if lost := groupSettingsBeyondSpec(from.Spec); len(lost) > 0 {
		c.gapf("The copy lacks these settings of the original's group: %s.", strings.Join(lost, ", "))
	}
	if stored.Group.Region != "" {
		c.gapf("The original is regional, so Google chooses its zone. The copy is made in one zone.")
	}
	switch {
	case len(stored.Template.Properties) > 0:
		return stored.Template.Properties, nil
	case len(from.Members) > 0:
		return from.Members[len(from.Members)-1], nil
	}
	return nil, fleet.Errorf(fleet.WrongState, "tpuboard has read neither the template of %s nor any of its VMs, so it cannot copy it.", c.name.ID)
}

func (c *copier) copySize() {
	shape, collection := ShapeOfVM(c.from.MachineType), fleet.Instances
	if c.Topology != "" {
		shape, collection = ShapeOfSlice(c.from.MachineType, c.Topology), fleet.Groups
	}
	c.AcceleratorType = shape.Type
	layout, problems := LayoutOf(collection, &c.Spec)
	if machine := fleet.LastSegment(c.from.MachineType); problems == nil && layout.MachineType != machine {
		c.gapf("The original's machine type is %s, and the copy's is %s.", machine, layout.MachineType)
	}
	if threads := c.from.AdvancedMachineFeatures.ThreadsPerCore; threads == 1 && ChipsPerVM(c.from.MachineType) != 8 {
		c.gapf("The original has one thread for each core, and the copy has Google's default.")
	}
	if layout.Family.usualTopology(shape.Chips) == c.Topology {
		c.Topology = "" // so that it follows when the size is changed
	}
}

func (c *copier) copyTier() {
	scheduling, affinity := c.from.Scheduling, c.from.ReservationAffinity
	switch model := scheduling.ProvisioningModel; {
	case model == "SPOT":
		c.Tier = fleet.Spot
	case scheduling.Preemptible:
		c.Tier = fleet.Spot
		c.gapf("The original is preemptible, and the copy is spot.")
	case model == "FLEX_START":
		c.Tier = fleet.FlexStart
	case affinity.ConsumeReservationType == specificReservation && len(affinity.Values) > 0:
		c.Tier, c.Reservation = fleet.Reserved, affinity.Values[0]
		if model != "RESERVATION_BOUND" {
			c.gapf("The original uses its reservation without being bound to it. The copy is reservation-bound.")
		}
	case model == "", model == "STANDARD":
		c.Tier = fleet.OnDemand
	default:
		c.gapf("The original's provisioning model is %s, so a tier must be chosen.", model)
	}
	if run := scheduling.MaxRunDuration; run != nil && run.Seconds > 0 {
		c.RunFor = text.ExactDuration(time.Duration(run.Seconds) * time.Second)
	}
	c.noteEnding()
}

func (c *copier) noteEnding() {
	if c.Tier == fleet.FlexStart && c.name.Collection == fleet.Instances {
		c.gapf("Google does not say how long the original was to wait for capacity. The copy waits for up to 2 hours.")
	}
	was, now := c.from.Scheduling.InstanceTerminationAction, schedulingOf(c.name, &c.Spec).InstanceTerminationAction
	if now == "DELETE" && cmp.Or(was, "STOP") == "STOP" {
		c.gapf("When Google ends the original it is stopped, and keeps its disk. The copy is deleted with its disk.")
	}
}

func (c *copier) copyDisk() {
	boot := slices.IndexFunc(c.from.Disks, func(d Disk) bool { return d.Boot })
	if boot < 0 {
		c.gapf("tpuboard has not read the original's disks. The copy has only a boot disk, with Google's image for its generation.")
		return
	}
	if more := len(c.from.Disks) - 1; more > 0 {
		c.gapf("The copy lacks the original's %s.", text.Count(more, "other disk"))
	}
	disk := c.from.Disks[boot]
	family, _ := FindFamily(fleet.ShapeOfType(c.AcceleratorType).Family)
	c.DiskGB = int(cmp.Or(disk.InitializeParams.DiskSizeGB, disk.DiskSizeGB))
	switch image := relative(disk.InitializeParams.SourceImage); {
	case image == "":
		c.gapf("Google does not say which image the original's disk came from. The copy has Google's image for its generation.")
	case imageLink(c.name, image) != imageLink(c.name, family.Image):
		c.Image = image
	}
	if diskType := fleet.LastSegment(disk.InitializeParams.DiskType); diskType != "" && family.DiskType != "" && diskType != family.DiskType {
		c.gapf("The original's boot disk is %s, and the copy's is %s.", diskType, family.DiskType)
	}
	if !disk.AutoDelete {
		c.gapf("The original's boot disk outlasts its VM. The copy's is deleted with it.")
	}
}

// copyNetwork gives short names for the project's own, so that they hold in another project or region.
func (c *copier) copyNetwork() {
	c.Tags = c.from.Tags.Items
	if len(c.from.NetworkInterfaces) == 0 {
		c.gapf("tpuboard has not read the original's network. The copy uses the default one.")
		return
	}
	if more := len(c.from.NetworkInterfaces) - 1; more > 0 {
		c.gapf("The copy lacks the original's %s.", text.Count(more, "other network interface"))
	}
	short := func(link string) string {
		if strings.HasPrefix(relative(link), "projects/"+c.name.Project+"/") {
			return fleet.LastSegment(link)
		}
		return relative(link)
	}
	nic := c.from.NetworkInterfaces[0]
	c.Network, c.Subnetwork, c.ExternalIPs = short(nic.Network), short(nic.Subnetwork), new(len(nic.AccessConfigs) > 0)
}

// defaultAddress is how a reply spells the project's default account.
var defaultAddress = regexp.MustCompile(`^(default|[0-9]+-compute@developer\.gserviceaccount\.com)$`)

func (c *copier) copyIdentity() {
	if len(c.from.ServiceAccounts) == 0 {
		c.ServiceAccount = NoAccount
		return
	}
	account := c.from.ServiceAccounts[0]
	if !defaultAddress.MatchString(account.Email) {
		c.ServiceAccount = account.Email
	}
	if len(account.Scopes) == 0 {
		c.gapf("The original's service account has no scopes. The copy's has cloud-platform.")
	}
	if !slices.Equal(account.Scopes, []string{defaultScope}) {
		c.Scopes = account.Scopes
	}
}

func (c *copier) copyPairs() {
	c.Labels, c.Metadata = c.from.Labels, map[string]string{}
	delete(c.Labels, fleet.ActionLabel)
	before := len(c.Labels)
	maps.DeleteFunc(c.Labels, func(key, _ string) bool { return isGKELabel(key) })
	if len(c.Labels) < before {
		c.gapf("The copy lacks GKE's labels, and joins no cluster.")
	}
	for _, item := range c.from.Metadata.Items {
		if !slices.Contains(groupKeys(), item.Key) {
			c.Metadata[item.Key] = item.Value
		}
	}
}
