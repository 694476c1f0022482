package computespec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tpuboard/internal/fleet"
)

// sliceVMChips is the size of each VM of a multi-host slice.
const sliceVMChips = 4

// Layout is the machines that a size is made of.
type Layout struct {
	Family      Family
	MachineType string
	Topology    string
	VMs         int
}

func (l Layout) Shape() fleet.Shape {
	if l.VMs == 1 {
		return ShapeOfVM(l.MachineType)
	}
	return ShapeOfSlice(l.MachineType, l.Topology)
}

// CollectionFor says what a size is made as: one VM if it fits in one, and otherwise a group.
func CollectionFor(acceleratorType string) fleet.Collection {
	if fleet.ShapeOfType(acceleratorType).Workers > 1 {
		return fleet.Groups
	}
	return fleet.Instances
}

// LayoutOf finds the machines for a spec. A v6e-8 is one VM under fleet.Instances, and two under fleet.Groups.
func LayoutOf(collection fleet.Collection, spec *Spec) (Layout, fleet.Problems) {
	shape := fleet.ShapeOfType(spec.AcceleratorType)
	family, creatable := FindFamily(shape.Family)
	usual, single := family.usualTopology(shape.Chips), collection != fleet.Groups
	var p fleet.Problems
	switch {
	case spec.AcceleratorType == "":
		p.Addf(fleet.FieldType, "Choose an accelerator type.")
	case !shape.Known():
		p.Addf(fleet.FieldType, "%q is not a size that Compute Engine creates, such as v6e-16, v5p-32 or tpu7x-128.", spec.AcceleratorType)
	case !creatable:
		p.Addf(fleet.FieldType, "Compute Engine creates v5p, v6e and tpu7x. Ask for %s as a queued resource.", shape.Family)
	case usual == "":
		p.Addf(fleet.FieldType, "There is no %s. The usual sizes are %s.", spec.AcceleratorType, strings.Join(family.Types(), ", "))
	case single && shape.Workers > 1:
		p.Addf(fleet.FieldType, "A %s is a slice of %d VMs, so its target is under instanceGroupManagers.", shape.Type, shape.Workers)
	case !single && shape.Chips <= sliceVMChips:
		p.Addf(fleet.FieldType, "A %s is a single VM, so its target is under instances.", shape.Type)
	case spec.Topology != "" && spec.Topology != usual:
		p = family.topologyProblems(shape, spec.Topology)
	}
	if p != nil {
		return Layout{}, p
	}
	perVM := sliceVMChips
	if single {
		perVM = shape.Chips
	}
	return Layout{family, family.Machine + strconv.Itoa(perVM) + "t", cmp.Or(spec.Topology, usual), shape.Chips / perVM}, nil
}

func (f Family) isFlat() bool { return f.Name == "v6e" }

// Types are the sizes that double from the smallest. Three-dimensional families have others between them.
func (f Family) Types() (types []string) {
	family, _ := fleet.FindAnyFamily(f.Name)
	for chips := 1; chips <= f.MaxChips; chips *= 2 {
		if f.usualTopology(chips) != "" {
			types = append(types, family.Prefix+"-"+strconv.Itoa(chips*family.CoresPerChip))
		}
	}
	return types
}

// usualTopology is the one nearest to a cube. It is empty for a size that does not exist.
func (f Family) usualTopology(chips int) string {
	switch {
	case chips > f.MaxChips:
		return ""
	case f.isFlat():
		return map[int]string{1: "1x1", 4: "2x2", 8: "2x4", 16: "4x4", 32: "4x8", 64: "8x8", 128: "8x16", 256: "16x16"}[chips]
	case chips < 64:
		return map[int]string{4: "2x2x1", 8: "2x2x2", 16: "2x2x4", 32: "2x4x4"}[chips]
	}
	best, shortest := "", chips
	for x := 4; x*x*x <= chips; x += 4 {
		for y := x; x*y*y <= chips; y += 4 {
			z := chips / (x * y)
			if x*y*z == chips && z%4 == 0 && x+y+z < shortest {
				best, shortest = fmt.Sprintf("%dx%dx%d", x, y, z), x+y+z
			}
		}
	}
	return best
}

// topologyProblems checks a topology other than the usual one.
func (f Family) topologyProblems(shape fleet.Shape, topology string) (p fleet.Problems) {
	sides, usual := strings.Split(topology, "x"), f.usualTopology(shape.Chips)
	uneven := slices.ContainsFunc(sides, func(side string) bool {
		length, _ := strconv.Atoi(side) // TopologyChips refuses what is no number
		return length%4 != 0 || strconv.Itoa(length) != side
	})
	switch chips := fleet.TopologyChips(topology); {
	case chips == 0:
		p.Addf(fleet.FieldTopology, "A topology counts chips along each side, as in %s.", usual)
	case chips != shape.Chips:
		p.Addf(fleet.FieldTopology, "%s is %d chips, and a %s has %d, as in %s.", topology, chips, shape.Type, shape.Chips, usual)
	case f.isFlat() || chips < 64:
		p.Addf(fleet.FieldTopology, "The only topology of a %s is %s.", shape.Type, usual)
	case len(sides) != 3 || uneven:
		p.Addf(fleet.FieldTopology, "A %s has three sides, each a multiple of 4, as in %s.", shape.Type, usual)
	}
	return p
}
