package tpuspec

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

const (
	StartupScriptKey = "startup-script"

	maxLabels        = 63 // Google's 64, less ActionLabel
	maxDescription   = 512
	maxMetadataValue = 256 << 10
	maxMetadata      = 512 << 10
)

var (
	labelKey    = regexp.MustCompile(`^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]*$`)
	labelValue  = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{N}_-]*$`)
	metadataKey = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,127}$`)
	plainName   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)
)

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
	p.checkLabels(node.Labels)
	p.checkMetadata(node.Metadata)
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
		p.Addf(fleet.FieldType, "Give an accelerator type, or a family with a topology, not both.")
	case config.Type == "":
		p.Addf(fleet.FieldFamily, "Choose the family that has this topology.")
	case fleet.TopologyChips(config.Topology) == 0:
		p.Addf(fleet.FieldTopology, "A topology counts chips along each side, as in 2x4 or 2x2x4.")
	}
}

func (p *checker) checkLabels(labels map[string]string) {
	if len(labels) > maxLabels {
		p.Addf(fleet.FieldLabels, "There is room for %d labels, beside the one that tpuboard adds.", maxLabels)
		return
	}
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if !fitsLabel(labelKey, key) {
			p.Addf(fleet.FieldLabels, "The label key %q must start with a lower-case letter, and hold up to 63 lower-case letters, digits, - and _.", key)
		} else if !fitsLabel(labelValue, labels[key]) {
			p.Addf(fleet.FieldLabels, "The value %q of label %s may hold up to 63 lower-case letters, digits, - and _.", labels[key], key)
		}
	}
}

// checkMetadata never quotes a value: they often hold tokens.
func (p *checker) checkMetadata(metadata map[string]string) {
	total := 0
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		field := fleet.FieldMetadata
		if key == StartupScriptKey {
			field = fleet.FieldStartup
		}
		if !metadataKey.MatchString(key) {
			p.Addf(field, "A metadata key may hold up to 127 letters, digits, - and _.")
		} else if len(metadata[key]) > maxMetadataValue {
			p.Addf(field, "The value of %s is over Google's limit of 256 KiB.", key)
		}
		total += len(key) + len(metadata[key])
	}
	if total > maxMetadata {
		p.Addf(fleet.FieldMetadata, "The metadata is over Google's limit of 512 KiB in all.")
	}
}

// fitsLabel counts apart from the pattern, as a counted repeat of Unicode classes takes megabytes to compile at each start.
func fitsLabel(pattern *regexp.Regexp, text string) bool {
	return utf8.RuneCountInString(text) <= 63 && pattern.MatchString(text)
}
