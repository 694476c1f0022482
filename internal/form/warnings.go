package form

import (
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

// Warnings are doubts about a spec that do not stop it from being sent. The catalogue may be empty.
func Warnings(target fleet.Name, spec *fleet.Spec, catalogue fleet.Catalogue) fleet.Problems {
	var warnings fleet.Problems
	shape, node := fleet.ShapeOf(spec), fleet.FirstNode(spec)
	if node.AcceleratorType != "" && len(catalogue.Types) > 0 && !slices.Contains(catalogue.Types, node.AcceleratorType) {
		warnings.Addf(fleet.FieldType, "Google does not list %s in %s.", node.AcceleratorType, target.Zone)
	}
	if meant := familiesOf(node.RuntimeVersion); shape.Known() && len(meant) > 0 && !slices.Contains(meant, shape.Family) {
		warnings.Addf(fleet.FieldRuntime, "The runtime %s is made for %s. For %s, Google's is %s.",
			node.RuntimeVersion, fleet.Listed(meant), shape.Family, shape.DefaultRuntime())
	}
	return warnings
}

// familiesOf is empty for a runtime whose name does not tie it to a family.
func familiesOf(runtime string) (names []string) {
	if strings.HasSuffix(runtime, "-tpuv4") || strings.Contains(runtime, "-v4-") {
		return []string{"v4"}
	}
	for _, family := range fleet.Families() {
		if runtime == family.Runtime {
			names = append(names, family.Name)
		}
	}
	return names
}
