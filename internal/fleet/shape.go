package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/text"
)

// Family is a TPU generation.
type Family struct {
	Name         string // as people say it
	Prefix       string // of its accelerator types
	ConfigType   string // in acceleratorConfig
	CoresPerChip int
	Runtime      string // Google's runtime for JAX and PyTorch
	Multislice   bool
}

var families = []Family{
	{"v2", "v2", "V2", 2, "tpu-ubuntu2204-base", false},
	{"v3", "v3", "V3", 2, "tpu-ubuntu2204-base", false},
	{"v4", "v4", "V4", 2, "tpu-ubuntu2204-base", true},
	{"v5e", "v5litepod", "V5LITE_POD", 1, "v2-alpha-tpuv5-lite", true},
	{"v5p", "v5p", "V5P", 2, "v2-alpha-tpuv5", true},
	{"v6e", "v6e", "V6E", 1, "v2-alpha-tpuv6e", true},
}

// Families are those that the Cloud TPU API serves.
func Families() []Family { return slices.Clone(families) }

// FindFamily takes any of a family's three spellings, in any case.
func FindFamily(spelling string) (Family, bool) {
	for _, f := range families {
		if strings.EqualFold(spelling, f.Name) || strings.EqualFold(spelling, f.Prefix) || strings.EqualFold(spelling, f.ConfigType) {
			return f, true
		}
	}
	return Family{}, false
}

// FindAnyFamily is FindFamily with the generations that only Compute Engine serves.
func FindAnyFamily(spelling string) (Family, bool) {
	if strings.EqualFold(spelling, "tpu7x") {
		return Family{Name: "tpu7x", Prefix: "tpu7x", CoresPerChip: 2}, true
	}
	return FindFamily(spelling)
}

// Shape is the size of a request or a node. The counts are totals over all
// slices, and are zero when the accelerator is new to us.
type Shape struct {
	Type     string `json:"type"`
	Family   string `json:"family,omitempty"`
	Topology string `json:"topology,omitempty"`
	Slices   int    `json:"slices"`
	Chips    int    `json:"chips,omitempty"`
	Cores    int    `json:"cores,omitempty"`
	Workers  int    `json:"workers,omitempty"`
	// Machines is set by a source whose slice is made of several resources. Otherwise there is one for each slice.
	Machines int `json:"machines,omitempty"`
}

// Members is how many machines a request has when none is missing.
func (s Shape) Members() int { return cmp.Or(s.Machines, s.Slices) }

func (s Shape) Known() bool { return s.Chips > 0 }

func (s Shape) Label() string {
	if s.Slices > 1 {
		return fmt.Sprintf("%d × %s", s.Slices, s.Type)
	}
	return s.Type
}

// Size reads "128 chips, 32 workers".
func (s Shape) Size() string {
	if !s.Known() {
		return "an unknown number of chips"
	}
	return text.Count(s.Chips, "chip") + ", " + text.Count(s.Workers, "worker")
}

// MaxCores is far above any slice sold, and keeps the arithmetic from overflowing.
const MaxCores = 1 << 20

// ShapeOfType reads an accelerator type. The number after the dash counts cores in every family.
func ShapeOfType(acceleratorType string) Shape {
	shape := Shape{Type: acceleratorType, Slices: 1}
	prefix, size, _ := strings.Cut(acceleratorType, "-")
	family, known := FindAnyFamily(prefix)
	cores, err := strconv.Atoi(size)
	if !known || err != nil {
		return shape
	}
	if cores < 1 || cores > MaxCores || cores%family.CoresPerChip != 0 {
		return shape
	}
	shape.Family, shape.Cores, shape.Chips = family.Name, cores, cores/family.CoresPerChip
	shape.Workers = max(1, shape.Chips/4)
	if family.CoresPerChip == 1 && shape.Chips <= 8 {
		shape.Workers = 1 // a whole 8-chip host is one VM; larger slices use 4-chip VMs
	}
	return shape
}

// TopologyChips multiplies out "2x2x4". It returns 0 for anything else.
func TopologyChips(topology string) int {
	sides := strings.Split(topology, "x")
	if len(sides) < 2 || len(sides) > 3 {
		return 0
	}
	chips := 1
	for _, side := range sides {
		length, err := strconv.Atoi(side)
		if err != nil || length < 1 || length > 1024 {
			return 0
		}
		chips *= length
	}
	return chips
}

// DefaultRuntime is empty for a family that is new to us.
func (s Shape) DefaultRuntime() string {
	family, _ := FindFamily(s.Family)
	return family.Runtime
}

// TotalShape adds up entries. If any is of unknown size, so is the sum.
func TotalShape(entries []*Entry) Shape {
	var total Shape
	for _, e := range entries {
		if !e.Shape.Known() && !e.EmptyPool() {
			return Shape{}
		}
		total.Chips += e.Shape.Chips
		total.Cores += e.Shape.Cores
		total.Workers += e.Shape.Workers
	}
	return total
}
