package tpuspec

import (
	"slices"
	"strconv"
	"strings"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

func ShapeOfNode(node *tpu.Node) fleet.Shape {
	if node == nil {
		return fleet.Shape{Slices: 1}
	}
	shape := fleet.ShapeOfType(node.AcceleratorType)
	config := node.AcceleratorConfig
	if config == nil {
		return shape
	}
	if node.AcceleratorType == "" {
		shape.Type = strings.TrimSpace(config.Type + " " + config.Topology)
		if family, known := fleet.FindFamily(config.Type); known && fleet.TopologyChips(config.Topology) > 0 {
			shape = fleet.ShapeOfType(family.Prefix + "-" + strconv.Itoa(fleet.TopologyChips(config.Topology)*family.CoresPerChip))
		}
	}
	shape.Topology = config.Topology
	return shape
}

// ShapeOf sizes a spec as it is sent (one nodeSpec with a count) or as it reads back (one per slice).
func ShapeOf(spec *Spec) fleet.Shape {
	var total fleet.Shape
	var types []string
	nodeSpecs, known := NodeSpecs(spec), true
	for _, nodeSpec := range nodeSpecs {
		one, count := ShapeOfNode(nodeSpec.Node), 1
		if len(nodeSpecs) == 1 && nodeSpec.MultiNodeParams != nil {
			count = int(min(max(nodeSpec.MultiNodeParams.NodeCount, 1), fleet.MaxCores))
		}
		if !slices.Contains(types, one.Type) {
			types = append(types, one.Type)
		}
		known = known && one.Known()
		total.Family, total.Topology = one.Family, one.Topology
		total.Slices += count
		total.Chips += count * one.Chips
		total.Cores += count * one.Cores
		total.Workers += count * one.Workers
	}
	total.Type = strings.Join(types, ", ")
	if !known {
		total.Chips, total.Cores, total.Workers = 0, 0, 0
	}
	return total
}
