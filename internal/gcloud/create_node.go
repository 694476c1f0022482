package gcloud

import (
	"strconv"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

func (c *create) nodeSpec() *tpu.NodeSpec {
	c.exclusive("node-id", "node-count")
	nodeSpec := &tpu.NodeSpec{NodeId: c.value("node-id"), Node: c.node()}
	for _, name := range []string{"node-prefix", "workload-type"} {
		if c.given(name) && !c.given("node-count") {
			c.Problems.Addf(c.last(name).field, "--%s needs --node-count, so it was not applied. Give the number of slices.", name)
		}
	}
	if !c.given("node-count") {
		return nodeSpec
	}
	given := c.value("node-count")
	count, err := strconv.ParseInt(given, 10, 32)
	if given != "" && (err != nil || count < 2) {
		c.Problems.Addf(fleet.FieldSlices, "--node-count is a whole number from 2 up, not %q. For one slice, use --node-id.", excerpt(given))
		count = 0
	}
	nodeSpec.MultiNodeParams = &tpu.MultiNodeParams{
		NodeCount:    count,
		NodeIdPrefix: c.value("node-prefix"),
		WorkloadType: c.choice(fleet.FieldWorkload, "--workload-type", c.value("workload-type"), "availability-optimized", "throughput-optimized"),
	}
	return nodeSpec
}

func (c *create) node() *tpu.Node {
	node := &tpu.Node{
		AcceleratorType:       strings.ToLower(c.value("accelerator-type")),
		AcceleratorConfig:     c.acceleratorConfig(),
		RuntimeVersion:        c.value("runtime-version"),
		CidrBlock:             c.value("range"),
		Tags:                  c.names("tags"),
		Labels:                c.labels(),
		Metadata:              c.metadata(),
		DataDisks:             c.dataDisks(),
		BootDiskConfig:        c.bootDisk(),
		AutocheckpointEnabled: c.switchedOn("autocheckpoint-enabled"),
	}
	node.Description, _ = c.freeText(fleet.FieldDescription, "--description", c.last("description").value)
	if email, scopes := c.value("service-account"), c.names("scopes"); email != "" || scopes != nil {
		node.ServiceAccount = &tpu.ServiceAccount{Email: email, Scope: scopes}
	}
	if c.switchedOn("shielded-secure-boot") {
		node.ShieldedInstanceConfig = &tpu.ShieldedInstanceConfig{EnableSecureBoot: true}
	}
	node.NetworkConfigs = c.networks()
	if node.NetworkConfigs == nil {
		// gcloud asks for external addresses unless told not to. The API's default is the opposite.
		node.NetworkConfig = &tpu.NetworkConfig{Network: c.value("network"), Subnetwork: c.value("subnetwork"), EnableExternalIps: !c.switchedOn("internal-ips")}
	}
	return node
}

func (c *create) acceleratorConfig() *tpu.AcceleratorConfig {
	c.exclusive("accelerator-type", "type")
	c.exclusive("accelerator-type", "topology")
	if !c.given("type") && !c.given("topology") {
		return nil
	}
	spelling := c.value("type")
	family, known := fleet.FindFamily(spelling)
	if spelling != "" && !known {
		c.Problems.Addf(fleet.FieldFamily, "--type is a family, such as v5p or v6e, not %q.", excerpt(spelling))
	}
	return &tpu.AcceleratorConfig{Type: family.ConfigType, Topology: strings.ReplaceAll(strings.ToLower(c.value("topology")), "×", "x")}
}

func (c *create) labels() map[string]string {
	labels := map[string]string{}
	for _, pair := range c.pairs(c.last("labels")) {
		key, value := c.identifier(fleet.FieldLabels, "A label's key", pair.key), c.identifier(fleet.FieldLabels, "The label "+excerpt(pair.key), pair.value)
		if key != "" && (value != "" || pair.value == "") {
			labels[key] = value
		}
	}
	return labels
}

func (c *create) metadata() map[string]string {
	metadata := map[string]string{}
	pairs := c.pairs(c.last("metadata"))
	for _, pair := range c.pairs(c.last("metadata-from-file")) {
		pair.value = c.file(pair.value)
		pairs = append(pairs, pair)
	}
	for _, pair := range pairs {
		if _, twice := metadata[pair.key]; twice {
			c.Problems.Addf(fleet.FieldMetadata, "--metadata and --metadata-from-file set the same key. Keep one.")
		}
		c.addMetadata(metadata, pair.key, pair.value)
	}
	return metadata
}

func (d *draft) addMetadata(metadata map[string]string, key, value string) {
	field := fleet.FieldMetadata
	if key == tpuspec.StartupScriptKey {
		field = fleet.FieldStartup
	}
	label := "The metadata value of " + key
	if !plainKey.MatchString(key) { // after a comma, this may be the rest of a value
		label = "A metadata value"
	}
	if text, ok := d.freeText(field, label, value); ok {
		metadata[key] = text
	}
}

func (c *create) dataDisks() []*tpu.AttachedDisk {
	var disks []*tpu.AttachedDisk
	for _, f := range c.flags["data-disk"] {
		before := len(c.Problems)
		settings := c.settings(f, "source", "mode")
		mode := c.choice(f.field, "The mode of --data-disk", settings["mode"], "read-write", "read-only")
		if settings["source"] != "" {
			disks = append(disks, &tpu.AttachedDisk{SourceDisk: settings["source"], Mode: mode})
		} else if len(c.Problems) == before {
			c.Problems.Addf(f.field, "--data-disk has no source. Add source=projects/P/zones/Z/disks/NAME.")
		}
	}
	return disks
}

func (c *create) bootDisk() *tpu.BootDiskConfig {
	settings := c.settings(c.last("boot-disk"), "kms-key", "confidential-compute")
	disk := &tpu.BootDiskConfig{EnableConfidentialCompute: c.parseBool(fleet.FieldBootPrivate, "confidential-compute", settings["confidential-compute"])}
	if key := settings["kms-key"]; key != "" {
		disk.CustomerEncryptionKey = &tpu.CustomerEncryptionKey{KmsKeyName: key}
	} else if !disk.EnableConfidentialCompute {
		return nil
	}
	return disk
}

func (c *create) networks() []*tpu.NetworkConfig {
	for _, name := range []string{"network", "subnetwork", "internal-ips"} {
		c.exclusive(name, "network-config")
	}
	var networks []*tpu.NetworkConfig
	for _, f := range c.flags["network-config"] {
		settings := c.settings(f, "network", "subnetwork", "external-ips")
		networks = append(networks, &tpu.NetworkConfig{
			Network: settings["network"], Subnetwork: settings["subnetwork"],
			EnableExternalIps: c.parseBool(f.field, "external-ips", settings["external-ips"]),
		})
	}
	return networks
}
