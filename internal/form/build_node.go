package form

import (
	"cmp"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

func (b *builder) node() *tpu.Node {
	node := &tpu.Node{
		Description:            b.Text(fleet.FieldDescription),
		Labels:                 b.labels(),
		Metadata:               b.metadata(),
		Tags:                   words(b.Lower(fleet.FieldTags)),
		CidrBlock:              b.Text(fleet.FieldCIDR),
		DataDisks:              b.dataDisks(),
		BootDiskConfig:         b.bootDisk(),
		ServiceAccount:         &tpu.ServiceAccount{Email: b.Lower(fleet.FieldAccount), Scope: scopes(b.Text(fleet.FieldScopes))},
		ShieldedInstanceConfig: &tpu.ShieldedInstanceConfig{EnableSecureBoot: b.Ticked(fleet.FieldSecureBoot)},
		AutocheckpointEnabled:  b.Ticked(fleet.FieldCheckpoint),
		NetworkConfigs:         append([]*tpu.NetworkConfig{b.network()}, b.moreNetworks()...),
	}
	b.setAccelerator(node)
	shape := tpuspec.ShapeOf(&tpuspec.Spec{Tpu: &tpu.Tpu{NodeSpec: []*tpu.NodeSpec{{Node: node}}}})
	node.RuntimeVersion = cmp.Or(b.Lower(fleet.FieldRuntime), shape.DefaultRuntime())
	return node
}

func (b *builder) setAccelerator(node *tpu.Node) {
	node.AcceleratorType = b.Lower(fleet.FieldType)
	prefix, size, _ := strings.Cut(node.AcceleratorType, "-")
	if family, known := fleet.FindFamily(prefix); known && size != "" {
		node.AcceleratorType = family.Prefix + "-" + size // people say v5e for v5litepod
	}
	topology := b.topology()
	if name := b.Text(fleet.FieldFamily); name != "" || topology != "" {
		family, _ := fleet.FindFamily(name)
		node.AcceleratorConfig = &tpu.AcceleratorConfig{Type: cmp.Or(family.ConfigType, enum(name)), Topology: topology}
	}
}

func (d Draft) topology() string {
	return strings.NewReplacer(" ", "", "×", "x", "*", "x").Replace(d.Lower(fleet.FieldTopology))
}

func (b *builder) bootSize() int64 {
	return b.number(fleet.FieldBootSize, strings.TrimSpace(strings.TrimSuffix(b.Lower(fleet.FieldBootSize), "gb")))
}

func (b *builder) network() *tpu.NetworkConfig {
	return &tpu.NetworkConfig{
		Network: b.Text(fleet.FieldNetwork), Subnetwork: b.Text(fleet.FieldSubnetwork),
		EnableExternalIps: b.Ticked(fleet.FieldExternalIPs), CanIpForward: b.Ticked(fleet.FieldIPForward),
		QueueCount: b.number(fleet.FieldQueueCount, b.Text(fleet.FieldQueueCount)),
	}
}

func (b *builder) moreNetworks() (networks []*tpu.NetworkConfig) {
	const field = fleet.FieldMoreNICs
	for _, line := range lines(b.Draft[field]) {
		set := b.settings(field, line, "network", "subnetwork", "external-ips", "ip-forward", "queue-count")
		networks = append(networks, &tpu.NetworkConfig{
			Network: set["network"], Subnetwork: set["subnetwork"], QueueCount: b.number(field, set["queue-count"]),
			EnableExternalIps: b.boolean(field, set["external-ips"]), CanIpForward: b.boolean(field, set["ip-forward"]),
		})
	}
	return networks
}

func (b *builder) dataDisks() (disks []*tpu.AttachedDisk) {
	target := b.Target()
	for _, line := range lines(b.Draft[fleet.FieldDataDisks]) {
		set := b.settings(fleet.FieldDataDisks, line, "source", "mode", "workers")
		disk := &tpu.AttachedDisk{SourceDisk: set["source"], Mode: enum(set["mode"]), WorkerIds: words(strings.ReplaceAll(set["workers"], "+", " "))}
		if disk.SourceDisk != "" && !strings.Contains(disk.SourceDisk, "/") {
			disk.SourceDisk = "projects/" + target.Project + "/zones/" + target.Zone + "/disks/" + disk.SourceDisk
		}
		disks = append(disks, disk)
	}
	return disks
}

func (b *builder) bootDisk() *tpu.BootDiskConfig {
	number := func(field fleet.Field) int64 { return b.number(field, b.Text(field)) }
	return &tpu.BootDiskConfig{
		DiskSizeGb:  b.bootSize(),
		SourceImage: b.Text(fleet.FieldBootImage), StoragePool: b.Text(fleet.FieldBootPool),
		ProvisionedIops: number(fleet.FieldBootIOPS), ProvisionedThroughput: number(fleet.FieldBootSpeed),
		EnableConfidentialCompute: b.Ticked(fleet.FieldBootPrivate),
		CustomerEncryptionKey:     &tpu.CustomerEncryptionKey{KmsKeyName: b.Text(fleet.FieldBootKey)},
	}
}

// scopes completes short names such as cloud-platform.
func scopes(text string) []string {
	all := words(text)
	for i, scope := range all {
		if !strings.Contains(scope, "/") {
			all[i] = "https://www.googleapis.com/auth/" + scope
		}
	}
	return all
}
