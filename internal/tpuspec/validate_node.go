package tpuspec

import (
	"net/netip"
	"regexp"
	"strings"
	"unicode/utf8"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

const (
	StartupScriptKey = fleet.StartupScriptKey

	maxDescription = 512
)

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

func (p *checker) checkNode(node *tpu.Node) {
	p.checkAccelerator(node)
	if node.RuntimeVersion == "" {
		p.Addf(fleet.FieldRuntime, "Choose a runtime. The form has a default only for a type that it knows.")
	} else if !plainName.MatchString(node.RuntimeVersion) {
		p.Addf(fleet.FieldRuntime, "%q is not a runtime, such as v2-alpha-tpuv6e.", node.RuntimeVersion)
	}
	if length := utf8.RuneCountInString(node.Description); length > maxDescription {
		p.Addf(fleet.FieldDescription, "The description has %d characters, and Google takes %d.", length, maxDescription)
	}
	p.CheckLabels(node.Labels)
	p.CheckMetadata(node.Metadata)
	if node.NetworkConfig != nil && len(node.NetworkConfigs) > 0 {
		p.Addf(fleet.FieldNetwork, "Set networkConfig or networkConfigs, not both.")
	}
	if _, err := netip.ParsePrefix(node.CidrBlock); node.CidrBlock != "" && err != nil {
		p.Addf(fleet.FieldCIDR, "%q is not a CIDR block, such as 10.1.2.0/29.", node.CidrBlock)
	}
	if account := node.ServiceAccount; account != nil && account.Email != "" && !strings.Contains(account.Email, "@") {
		p.Addf(fleet.FieldAccount, "%q is not a service account's email address.", account.Email)
	}
	if config := node.SchedulingConfig; config != nil && fleet.CountTrue(config.Spot, config.Preemptible, config.Reserved) > 1 {
		p.Addf(fleet.FieldTier, "schedulingConfig takes one of spot, preemptible and reserved.")
	}
	for _, disk := range Present(node.DataDisks) {
		if disk.SourceDisk == "" {
			p.Addf(fleet.FieldDataDisks, "A data disk has no source.")
		}
		if mode := Specified(disk.Mode); mode != "" && mode != "READ_ONLY" && mode != "READ_WRITE" {
			p.Addf(fleet.FieldDataDisks, "A disk's mode is read-only or read-write, not %q.", disk.Mode)
		}
	}
}

func (p *checker) checkAccelerator(node *tpu.Node) {
	config := node.AcceleratorConfig
	switch {
	case config == nil && node.AcceleratorType == "":
		p.Addf(fleet.FieldType, "Choose an accelerator type.")
	case config == nil && !plainName.MatchString(node.AcceleratorType):
		p.Addf(fleet.FieldType, "%q is not an accelerator type, such as v6e-8.", node.AcceleratorType)
	case config == nil:
	case node.AcceleratorType != "":
		p.Addf(fleet.FieldType, "Give an accelerator type, or a generation with a topology, not both.")
	case config.Type == "":
		p.Addf(fleet.FieldFamily, "Choose the generation that has this topology.")
	case fleet.TopologyChips(config.Topology) == 0:
		p.Addf(fleet.FieldTopology, "A topology counts chips along each side, as in 2x4 or 2x2x4.")
	}
}
