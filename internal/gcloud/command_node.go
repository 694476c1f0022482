package gcloud

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

func (p *printer) nodeNames(target fleet.Name, spec *tpuspec.Spec) {
	nodeSpecs := tpuspec.NodeSpecs(spec)
	p.omit(len(nodeSpecs) > 1, "every node but the first")
	first := append(nodeSpecs, &tpu.NodeSpec{})[0]
	params := first.MultiNodeParams
	if params == nil {
		p.value("node-id", cmp.Or(first.NodeId, target.ID))
		return
	}
	p.value("node-count", strconv.FormatInt(params.NodeCount, 10))
	p.value("node-prefix", params.NodeIdPrefix)
	if params.WorkloadType == "AVAILABILITY_OPTIMIZED" { // gcloud accepts any other, and sends none
		p.alphaValue("workload-type", params.WorkloadType)
	} else {
		p.omit(isSpecified(params.WorkloadType), "the workload type")
	}
}

func isSpecified(choice string) bool {
	return choice != "" && !strings.HasSuffix(choice, "_UNSPECIFIED")
}

func (p *printer) node(node *tpu.Node) {
	p.accelerator(node)
	p.value("runtime-version", node.RuntimeVersion)
	p.value("description", node.Description)
	p.pairs("labels", node.Labels)
	p.networks(node)
	p.value("range", node.CidrBlock)
	p.value("tags", joinList(node.Tags))
	if account := node.ServiceAccount; account != nil {
		p.value("service-account", account.Email)
		p.value("scopes", joinList(account.Scope))
	}
	p.dataDisks(node.DataDisks)
	p.bootDisk(cmp.Or(node.BootDiskConfig, &tpu.BootDiskConfig{}))
	p.toggle("shielded-secure-boot", node.ShieldedInstanceConfig != nil && node.ShieldedInstanceConfig.EnableSecureBoot)
	p.toggle("autocheckpoint-enabled", node.AutocheckpointEnabled)
	p.alpha = p.alpha || node.AutocheckpointEnabled
}

func (p *printer) accelerator(node *tpu.Node) {
	config := node.AcceleratorConfig
	if config == nil || node.AcceleratorType != "" {
		p.value("accelerator-type", node.AcceleratorType)
		p.omit(config != nil, "the topology")
		return
	}
	family, known := fleet.FindFamily(config.Type)
	p.omit(!known, "the TPU family "+config.Type)
	p.alpha = p.alpha || !slices.Contains([]string{"v2", "v3", "v4"}, family.Name)
	p.value("type", family.Prefix)
	p.value("topology", config.Topology)
}

func (p *printer) networks(node *tpu.Node) {
	networks := slices.DeleteFunc(slices.Clone(node.NetworkConfigs), func(network *tpu.NetworkConfig) bool { return network == nil })
	for _, network := range networks {
		p.alpha = true
		settings := map[string]string{"network": network.Network, "subnetwork": network.Subnetwork}
		if network.EnableExternalIps { // gcloud takes external-ips=false for true
			settings["external-ips"] = "true"
		} else if network.Network+network.Subnetwork == "" {
			p.value("network-config", "network=")
		}
		p.settings("network-config", settings)
	}
	if len(networks) == 0 {
		network := cmp.Or(node.NetworkConfig, &tpu.NetworkConfig{})
		p.value("network", network.Network)
		p.value("subnetwork", network.Subnetwork)
		p.toggle("internal-ips", !network.EnableExternalIps)
		networks = append(networks, network)
	}
	for _, network := range networks {
		p.omit(network.CanIpForward, "IP forwarding")
		p.omit(network.QueueCount != 0, "the network queue count")
	}
}

func (p *printer) dataDisks(disks []*tpu.AttachedDisk) {
	for _, disk := range disks {
		if disk == nil {
			continue
		}
		settings := map[string]string{"source": disk.SourceDisk}
		if isSpecified(disk.Mode) {
			settings["mode"] = text.Keyword(disk.Mode)
		}
		p.settings("data-disk", settings)
		p.omit(len(disk.WorkerIds) > 0, "the workers of a data disk")
	}
}

func (p *printer) bootDisk(disk *tpu.BootDiskConfig) {
	key := cmp.Or(disk.CustomerEncryptionKey, &tpu.CustomerEncryptionKey{}).KmsKeyName
	settings := map[string]string{"kms-key": key}
	if disk.EnableConfidentialCompute && key != "" {
		settings["confidential-compute"] = "true"
	}
	p.alpha = p.alpha || key != "" // only that track takes every key of --boot-disk
	p.settings("boot-disk", settings)
	p.omit(disk.EnableConfidentialCompute && key == "", "a confidential boot disk with no key")
	p.omit(disk.DiskSizeGb != 0, "the boot disk size")
	p.omit(disk.SourceImage != "", "the boot image")
	p.omit(disk.ProvisionedIops != 0, "the boot disk IOPS")
	p.omit(disk.ProvisionedThroughput != 0, "the boot disk throughput")
	p.omit(disk.StoragePool != "", "the boot disk storage pool")
}
