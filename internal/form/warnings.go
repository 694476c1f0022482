package form

import (
	"regexp"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

// Warnings are doubts about a spec that do not stop it from being sent. The catalogue may be empty.
func Warnings(target fleet.Name, spec *tpuspec.Spec, catalogue fleet.Catalogue) fleet.Problems {
	var warnings fleet.Problems
	shape, node := tpuspec.ShapeOf(spec), tpuspec.FirstNode(spec)
	if node.AcceleratorType != "" && len(catalogue.Types) > 0 && !slices.Contains(catalogue.Types, node.AcceleratorType) {
		warnings.Addf(fleet.FieldType, "Google does not list %s in %s.", node.AcceleratorType, target.Zone)
	}
	if node.AcceleratorType != "" && !shape.Known() && warnings.Of(fleet.FieldType) == "" {
		warnings.Addf(fleet.FieldType, "tpuboard does not know the type %s. Types are written as v6e-8 or v5p-128.", node.AcceleratorType)
	}
	own, isOwn := strings.CutPrefix(spec.ReservationName, target.Location()+"/reservations/")
	if isOwn && own != "-" && len(catalogue.Types) > 0 && !slices.ContainsFunc(catalogue.Reservations, func(r fleet.Reservation) bool { return r.ID == own }) {
		warnings.Addf(fleet.FieldReservation, "tpuboard has not seen a reservation %s in %s.", own, target.Zone)
	}
	if meant := familiesOf(node.RuntimeVersion); shape.Known() && len(meant) > 0 && !slices.Contains(meant, shape.Family) {
		warnings.Addf(fleet.FieldRuntime, "The runtime %s is made for %s. For %s, Google's is %s.",
			node.RuntimeVersion, text.Listed(meant), shape.Family, shape.DefaultRuntime())
	}
	return append(warnings, wrongLocation(target, spec)...)
}

var placeInPath = regexp.MustCompile(`(?:zones|regions|locations)/([a-z0-9-]+)/`)

// wrongLocation finds what a clone or a paste has brought along from another zone or region.
func wrongLocation(target fleet.Name, spec *tpuspec.Spec) (warnings fleet.Problems) {
	check := func(field fleet.Field, path string) {
		place := placeInPath.FindStringSubmatch(path)
		if place != nil && fleet.ValidZone(target.Zone) && !strings.HasPrefix(target.Zone+"-", place[1]+"-") {
			what := fleet.LastSegment(path)
			if reservation := tpuspec.ParseReservation(path); reservation.Any() {
				what = "The reservation of " + reservation.Host
			}
			warnings.Addf(field, "%s is in %s, and this request is for %s.", what, place[1], target.Zone)
		}
	}
	node := tpuspec.FirstNode(spec)
	check(fleet.FieldReservation, spec.ReservationName)
	for i, network := range tpuspec.Networks(node) {
		if i == 0 {
			check(fleet.FieldSubnetwork, network.Subnetwork)
		} else {
			check(fleet.FieldMoreNICs, network.Subnetwork)
		}
	}
	for _, disk := range node.DataDisks {
		check(fleet.FieldDataDisks, disk.SourceDisk)
	}
	if node.BootDiskConfig != nil {
		check(fleet.FieldBootPool, node.BootDiskConfig.StoragePool)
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
