package form

import (
	"cmp"
	"maps"
	"strconv"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// Fill writes a spec into a form. Its problems name whatever the form cannot hold.
// The API version is the one that the spec was read with: in v2 an unmarked tier is left for a person to choose.
func Fill(target fleet.Name, original *tpuspec.Spec, api tpuspec.API) (Draft, fleet.Problems) {
	d := Draft{fleet.FieldProject: target.Project, fleet.FieldZone: target.Zone, fleet.FieldID: target.ID, fleet.FieldSlices: "1"}
	d[FieldAPI] = string(fleet.TPUSource) // a copy keeps its API in a zone whose catalogue omits its type
	var problems fleet.Problems
	spec, err := tpuspec.CanonicalIn(target.Project, original)
	if err != nil {
		problems.Addf("", "%v", err)
		return d, problems
	}
	if tier := tpuspec.TierOf(spec, api); tier != fleet.UnknownTier {
		d[fleet.FieldTier] = string(tier)
	} else {
		problems.Addf(fleet.FieldTier, "The original's tier is not known, so choose one. %s", tier.Meaning())
	}
	d.fillTier(target, spec)
	d.CarryUnsent()
	d.fillWindow(cmp.Or(spec.QueueingPolicy, &tpu.QueueingPolicy{}))
	nodeSpecs := tpuspec.NodeSpecs(spec)
	if len(nodeSpecs) > 1 {
		problems.Addf(fleet.FieldSlices, "The original has %d separately specified nodes, and the form holds only the first.", len(nodeSpecs))
	}
	if len(nodeSpecs) > 0 {
		d.fillNames(target, nodeSpecs[0])
	}
	d.fillNode(tpuspec.FirstNode(spec))
	return d, problems
}

// FollowDefaultRuntime empties a runtime that is the family's default, so that it follows when the accelerator type is changed.
func (d Draft) FollowDefaultRuntime() {
	b := &builder{Draft: maps.Clone(d)}
	delete(b.Draft, fleet.FieldRuntime)
	if b.node().RuntimeVersion == d[fleet.FieldRuntime] {
		delete(d, fleet.FieldRuntime)
	}
}

func (d Draft) fillTier(target fleet.Name, spec *tpuspec.Spec) {
	scheduling := cmp.Or(tpuspec.FirstNode(spec).SchedulingConfig, &tpu.SchedulingConfig{})
	// A short name stays valid if the zone or project is changed in the form. A full one would not.
	d[fleet.FieldReservation] = strings.TrimPrefix(cmp.Or(spec.ReservationName, scheduling.ReservationName), target.Location()+"/reservations/")
	d.tick(fleet.FieldBound, cmp.Or(spec.ProvisioningModel, scheduling.ProvisioningModel) == "RESERVATION_BOUND")
	if spec.Guaranteed != nil {
		d[fleet.FieldMinDuration] = momentText(spec.Guaranteed.MinDuration, "")
	}
	if run := spec.RunDuration; run != nil {
		d[fleet.FieldRunTime] = momentText(run.MaxRunDuration, run.TerminationTime)
	}
}

func (d Draft) fillWindow(policy *tpu.QueueingPolicy) {
	interval := cmp.Or(policy.ValidInterval, &tpu.Interval{StartTime: policy.ValidAfterTime, EndTime: policy.ValidUntilTime})
	d[fleet.FieldStartAfter] = momentText(policy.ValidAfterDuration, interval.StartTime)
	d[fleet.FieldDeadline] = momentText(policy.ValidUntilDuration, interval.EndTime)
}

// fillNames leaves a node id that equals the id empty, so that it follows when the id is changed.
func (d Draft) fillNames(target fleet.Name, nodeSpec *tpu.NodeSpec) {
	id := nodeSpec.NodeId
	if params := nodeSpec.MultiNodeParams; params != nil {
		id, d[fleet.FieldSlices] = params.NodeIdPrefix, numberText(params.NodeCount)
		if !strings.HasSuffix(params.WorkloadType, "_UNSPECIFIED") {
			d[fleet.FieldWorkload] = text.Keyword(params.WorkloadType)
		}
	}
	if id != target.ID {
		d[fleet.FieldNodeID] = id
	}
}

func (d Draft) fillNode(node *tpu.Node) {
	d[fleet.FieldType], d[fleet.FieldRuntime], d[fleet.FieldDescription] = node.AcceleratorType, node.RuntimeVersion, node.Description
	if config := node.AcceleratorConfig; config != nil {
		family, _ := fleet.FindFamily(config.Type)
		d[fleet.FieldFamily], d[fleet.FieldTopology] = cmp.Or(family.Name, config.Type), config.Topology
	}
	metadata := maps.Clone(node.Metadata)
	// A text area cannot keep a CR, so such a script goes in as a quoted value.
	if script := metadata[tpuspec.StartupScriptKey]; strings.TrimSpace(script) != "" && !strings.ContainsAny(script, "\r\x00") {
		d[fleet.FieldStartup] = script
		delete(metadata, tpuspec.StartupScriptKey)
	}
	d[fleet.FieldLabels], d[fleet.FieldMetadata] = pairLines(node.Labels), pairLines(metadata)
	d[fleet.FieldTags], d[fleet.FieldCIDR] = strings.Join(node.Tags, ", "), node.CidrBlock
	if account := node.ServiceAccount; account != nil {
		d[fleet.FieldAccount], d[fleet.FieldScopes] = account.Email, strings.Join(account.Scope, "\n")
	}
	d.tick(fleet.FieldSecureBoot, node.ShieldedInstanceConfig != nil && node.ShieldedInstanceConfig.EnableSecureBoot)
	d.tick(fleet.FieldCheckpoint, node.AutocheckpointEnabled)
	d.fillNetworks(tpuspec.Networks(node))
	d.fillDisks(node)
}

func (d Draft) fillNetworks(networks []*tpu.NetworkConfig) {
	if len(networks) == 0 {
		return
	}
	first := networks[0]
	d[fleet.FieldNetwork], d[fleet.FieldSubnetwork], d[fleet.FieldQueueCount] = first.Network, first.Subnetwork, numberText(first.QueueCount)
	d.tick(fleet.FieldExternalIPs, first.EnableExternalIps)
	d.tick(fleet.FieldIPForward, first.CanIpForward)
	var more []string
	for _, n := range networks[1:] {
		more = append(more, settingsLine("network", n.Network, "subnetwork", n.Subnetwork, "external-ips", strconv.FormatBool(n.EnableExternalIps),
			"ip-forward", strconv.FormatBool(n.CanIpForward), "queue-count", numberText(n.QueueCount)))
	}
	d[fleet.FieldMoreNICs] = strings.Join(more, "\n")
}

func (d Draft) fillDisks(node *tpu.Node) {
	var disks []string
	for _, disk := range node.DataDisks {
		if disk != nil {
			disks = append(disks, settingsLine("source", disk.SourceDisk, "mode", text.Keyword(disk.Mode), "workers", strings.Join(disk.WorkerIds, "+")))
		}
	}
	d[fleet.FieldDataDisks] = strings.Join(disks, "\n")
	boot := node.BootDiskConfig
	if boot == nil {
		return
	}
	d[fleet.FieldBootSize], d[fleet.FieldBootImage], d[fleet.FieldBootPool] = numberText(boot.DiskSizeGb), boot.SourceImage, boot.StoragePool
	d[fleet.FieldBootIOPS], d[fleet.FieldBootSpeed] = numberText(boot.ProvisionedIops), numberText(boot.ProvisionedThroughput)
	d.tick(fleet.FieldBootPrivate, boot.EnableConfidentialCompute)
	if key := boot.CustomerEncryptionKey; key != nil {
		d[fleet.FieldBootKey] = key.KmsKeyName
	}
}

// momentText returns a value that it cannot parse unchanged, so that the form shows it and reports the problem.
func momentText(duration, time string) string {
	if d := text.ReadDuration(duration); d > 0 {
		return text.ExactDuration(d)
	}
	if t := text.ReadTime(time); !t.IsZero() {
		return text.UTCText(t)
	}
	return duration + time
}

func numberText(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}
