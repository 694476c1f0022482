package compute

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	imageProject = "ubuntu-os-accelerator-images"
	imageBefore7 = "ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e"
	image7       = "ubuntu-accel-2404-amd64-tpu-tpu7x"
)

type family struct {
	name, prefix string // as people say it, and as its machine types begin
	types        string
	creatable    string // those of its types that can be created directly
	disk, image  string
	cores        int // of a chip; size names count them
	sides        int // of a topology
	maxChips     int
	vmFamily     string
	gkeName      string
	metric       string // of on-demand quota
	dimension    string // its tpu_family, if the metric has one
	spotMetric   string
}

var families = []family{
	{
		name: "tpu7x", prefix: "tpu7x", types: "tpu7x-standard-1t tpu7x-standard-4t", creatable: "tpu7x-standard-4t",
		disk: "hyperdisk-balanced", image: image7, cores: 2, sides: 3, maxChips: 9216, vmFamily: "POD_SLICE_TPU7X", gkeName: "tpu7x",
		metric: "tpus_per_tpu_family", dimension: "tpu7x", spotMetric: "preemptible_tpu7x",
	},
	{
		name: "v6e", prefix: "ct6e", types: "ct6e-standard-1t ct6e-standard-1t-tpu ct6e-standard-4t ct6e-standard-8t",
		creatable: "ct6e-standard-1t ct6e-standard-4t ct6e-standard-8t",
		disk:      "hyperdisk-balanced", image: imageBefore7, cores: 1, sides: 2, maxChips: 256, vmFamily: "LITE_POD_SLICE_CT6E", gkeName: "tpu-v6e-slice",
		metric: "tpus_per_tpu_family", dimension: "CT6E", spotMetric: "preemptible_tpu_v6e",
	},
	{
		name: "v5p", prefix: "ct5p", types: "ct5p-hightpu-2t-tpu ct5p-hightpu-4t", creatable: "ct5p-hightpu-4t",
		disk: "pd-balanced", image: imageBefore7, cores: 2, sides: 3, maxChips: 6144, vmFamily: "POD_SLICE_CT5P", gkeName: "tpu-v5p-slice",
		metric: "tpu_v5p", spotMetric: "preemptible_tpu_v5p",
	},
	{
		name: "v5e", prefix: "ct5lp", types: "ct5lp-hightpu-1t ct5lp-hightpu-4t ct5lp-hightpu-8t",
		disk: "pd-balanced", image: imageBefore7, cores: 1, sides: 2, maxChips: 256, vmFamily: "LITE_POD_SLICE_CT5LP", gkeName: "tpu-v5-lite-podslice",
		metric: "tpu_lite_podslice_v5", spotMetric: "preemptible_tpu_lite_podslice_v5",
	},
	{
		name: "v4", prefix: "ct4p", types: "ct4p-hightpu-4t",
		disk: "pd-balanced", image: imageBefore7, cores: 2, sides: 3, maxChips: 4096, vmFamily: "POD_SLICE_CT4P", gkeName: "tpu-v4-podslice",
	},
}

// plainTypes have no TPU, and every zone offers them.
var plainTypes = []string{"e2-medium", "n1-standard-1", "n2-standard-8"}

func documentedZones() map[string][]string {
	return map[string][]string{
		"asia-northeast1-b": {"v6e"}, "europe-west4-a": {"v6e"}, "europe-west4-b": {"v5e", "v5p"}, "southamerica-west1-a": {"v6e"},
		"us-central1-a": {"v5e", "v5p"}, "us-central1-ai1a": {"tpu7x"}, "us-central1-b": {"v6e"}, "us-central1-c": {"tpu7x"},
		"us-central2-b": {"v4"}, "us-east1-d": {"v6e"}, "us-east5-a": {"v5p", "v6e"}, "us-east5-b": {"v6e"},
		"us-south1-a": {"v5e"}, "us-south1-ai1b": {"v6e"}, "us-west1-c": {"v5e"}, "us-west4-a": {"v5e"},
	}
}

func familyNamed(name string) (family, error) {
	for _, f := range families {
		if f.name == name {
			return f, nil
		}
	}
	return family{}, fmt.Errorf("the family %q is not one of tpu7x, v6e, v5p, v5e and v4", name)
}

// machine is a machine type. One without TPUs has no chips.
type machine struct {
	name   string
	family *family
	chips  int
}

var chipsInName = regexp.MustCompile(`-(\d+)t(-|$)`)

func machineNamed(name string) machine {
	m := machine{name: name, family: &family{}}
	for i, f := range families {
		if chips := chipsInName.FindStringSubmatch(name); chips != nil && strings.HasPrefix(name, f.prefix+"-") {
			m.family = &families[i]
			m.chips, _ = strconv.Atoi(chips[1]) // The pattern allows digits only.
		}
	}
	return m
}

func (e *Engine) offer(zone, family string) {
	if !slices.Contains(e.offers[zone], family) {
		e.offers[zone] = append(e.offers[zone], family)
	}
}

func (e *Engine) machineTypes(zone string) []string {
	names := slices.Clone(plainTypes)
	for _, f := range families {
		if slices.Contains(e.offers[zone], f.name) {
			names = append(names, strings.Fields(f.types)...)
		}
	}
	slices.Sort(names)
	return names
}

func (e *Engine) zones() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(e.host.Zones()), maps.Keys(e.offers)))))
}

func (e *Engine) zonesOf(region string) []string {
	return slices.DeleteFunc(e.zones(), func(zone string) bool { return regionOf(zone) != region })
}

func (e *Engine) regions() (regions []string) {
	for _, zone := range e.zones() {
		regions = append(regions, regionOf(zone))
	}
	slices.Sort(regions)
	return slices.Compact(regions)
}

var topologyPattern = regexp.MustCompile(`^[1-9]\d{0,2}(x[1-9]\d{0,2}){1,2}$`)

// sidesOf returns the sides of a topology and their product, which is zero if it is malformed.
func sidesOf(topology string) (sides []int, chips int) {
	if !topologyPattern.MatchString(topology) {
		return nil, 0
	}
	chips = 1
	for text := range strings.SplitSeq(topology, "x") {
		side, _ := strconv.Atoi(text) // The pattern allows digits only.
		sides, chips = append(sides, side), chips*side
	}
	return sides, chips
}

// formsSlice reports whether VMs of a type can be joined in a topology.
func (m machine) formsSlice(topology string) bool {
	sides, chips := sidesOf(topology)
	switch {
	case m.chips != 4 || len(sides) != m.family.sides || chips > m.family.maxChips:
		return false
	case len(sides) == 2:
		return slices.Contains([]string{"2x4", "4x4", "4x8", "8x8", "8x16", "16x16"}, topology)
	case chips < 64:
		return slices.Contains([]string{"2x2x2", "2x2x4", "2x4x4"}, topology)
	}
	return !slices.ContainsFunc(sides, func(side int) bool { return side%4 != 0 })
}

// usualTopology is the most even one with so many chips, or "" if that is no power of two.
func (f *family) usualTopology(chips int) string {
	sides := slices.Repeat([]int{1}, f.sides)
	for i := 0; chips > 1; i, chips = i+1, chips/2 {
		if chips%2 != 0 {
			return ""
		}
		sides[f.sides-1-i%f.sides] *= 2
	}
	if slices.Equal(sides, []int{1, 2, 2}) {
		return "2x2x1"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sides), "[]"), " ", "x")
}
