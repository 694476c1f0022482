package form

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	// FieldAPI is the source that the person chose. Empty leaves it to Route.
	FieldAPI fleet.Field = "api"
	// FieldTwoVMs is ticked for a v6e-8 that is a slice of two VMs, and not one whole host.
	FieldTwoVMs fleet.Field = "two_vms"
)

// Offers is what is known of the two APIs in a draft's project and zone.
type Offers struct {
	// TPU and Compute are false for a source that is not read, or is off in the project.
	TPU, Compute bool
	// TPUTypes are those that the Cloud TPU API lists in the zone. They say nothing unless TPUListed.
	TPUTypes  []string
	TPUListed bool
	// ComputeTypes are those that Compute Engine lists, or is documented to have, in the zone.
	ComputeTypes []string
}

// Route is the API that a draft would be sent to.
type Route struct {
	Target fleet.Name
	// Why is a sentence for the form. It is empty in a project that has only queued resources.
	Why string
	// Open is true when the person's choice decides, or would.
	Open bool
}

func (r Route) IsCompute() bool { return r.Target.Source() == fleet.ComputeSource }

// Route lets the type decide first, then the person, then the project and the zone. A catalogue can omit what works, so it never overrules the person.
func (d Draft) Route(offers Offers) Route {
	source, why, open := d.chooseSource(offers)
	route := Route{Target: d.Target(), Open: open}
	if source == fleet.ComputeSource {
		route.Target.Collection = computespec.CollectionFor(d.size())
		if d.Ticked(FieldTwoVMs) && d.splits() {
			route.Target.Collection = fleet.Groups
		}
	}
	if offers.Compute || route.IsCompute() {
		route.Why = why
	}
	return route
}

func (d Draft) chooseSource(offers Offers) (source fleet.Source, why string, open bool) {
	family, target, chosen := fleet.ShapeOfType(d.size()).Family, d.Target(), fleet.Source(d.Lower(FieldAPI))
	_, inTPU := fleet.FindFamily(family)
	_, inCompute := computespec.FindFamily(family)
	switch {
	case inCompute && !inTPU:
		return fleet.ComputeSource, "Only Compute Engine serves " + family + ".", false
	case inTPU && !inCompute:
		return fleet.TPUSource, "Compute Engine does not create " + family + ", so this is a queued resource.", false
	case chosen == fleet.ComputeSource:
		return chosen, "You chose Compute Engine.", true
	case chosen == fleet.TPUSource:
		return chosen, "You chose a queued resource.", true
	case !offers.Compute:
		return fleet.TPUSource, "Compute Engine cannot be used in " + target.Project + ".", false
	case !offers.TPU:
		return fleet.ComputeSource, "The Cloud TPU API cannot be used in " + target.Project + ".", false
	case d.holds(fleet.FieldRaceZones):
		return fleet.TPUSource, "A race in this form uses queued resources.", true
	case offers.TPUListed && !HasFamily(offers.TPUTypes, family) && HasFamily(offers.ComputeTypes, family):
		return fleet.ComputeSource, fmt.Sprintf("In %s only Compute Engine lists %s.", target.Zone, family), true
	}
	return fleet.TPUSource, "A queued resource is the default where either API can serve.", true
}

// HasFamily reports whether any of the sizes is of the family.
func HasFamily(types []string, family string) bool {
	return family != "" && slices.ContainsFunc(types, func(t string) bool { return fleet.ShapeOfType(t).Family == family })
}

// size is the accelerator type, also when it was given as a family with a topology.
func (d Draft) size() string {
	family, known := fleet.FindAnyFamily(d.Text(fleet.FieldFamily))
	if chips := fleet.TopologyChips(d.topology()); known && chips > 0 {
		return cmp.Or(d.Lower(fleet.FieldType), fmt.Sprintf("%s-%d", family.Prefix, chips*family.CoresPerChip))
	}
	return d.Lower(fleet.FieldType)
}

// splits reports the one size that is sold both as one VM and as two.
func (d Draft) splits() bool { return d.size() == "v6e-8" }

// queuedOnly names the fields that Compute Engine's spec has no place for.
func queuedOnly() map[fleet.Field]string {
	return map[fleet.Field]string{
		fleet.FieldNodeID: "a node id", fleet.FieldRuntime: "a runtime", fleet.FieldSlices: "more than one slice", fleet.FieldWorkload: "a workload type",
		fleet.FieldMinDuration: "a minimum duration", fleet.FieldStartAfter: "an earliest start", fleet.FieldDescription: "a description",
		fleet.FieldIPForward: "IP forwarding", fleet.FieldQueueCount: "a number of network queues", fleet.FieldMoreNICs: "more networks",
		fleet.FieldCIDR: "a CIDR block", fleet.FieldDataDisks: "data disks", fleet.FieldBootKey: "a boot disk key", fleet.FieldBootIOPS: "provisioned IOPS",
		fleet.FieldBootSpeed: "provisioned throughput", fleet.FieldBootPool: "a storage pool", fleet.FieldBootPrivate: "a confidential boot disk",
		fleet.FieldSecureBoot: "secure boot", fleet.FieldCheckpoint: "autocheckpoint", fleet.FieldKeepWinner: "auto-requeue for a race's winner",
	}
}

// holds is false for the one slice that every new form has.
func (d Draft) holds(field fleet.Field) bool {
	return d.Text(field) != "" && (field != fleet.FieldSlices || d.Text(field) != "1")
}

// Hides reports a field that the route has no use for. One that holds something stays, with a problem, so that it can be cleared.
func (d Draft) Hides(route Route, field fleet.Field) bool {
	switch {
	case field == fleet.FieldBound:
		return route.IsCompute() // where every reserved TPU is reservation-bound
	case field == FieldAPI:
		return route.Why == ""
	case d.holds(field):
		return false
	case field == FieldTwoVMs:
		return !route.IsCompute() || !d.splits()
	case field == fleet.FieldDeadline:
		waits := route.Target.Collection == fleet.Instances && text.Keyword(d.Text(fleet.FieldTier)) == string(fleet.FlexStart)
		return route.IsCompute() && !waits
	}
	return route.IsCompute() && queuedOnly()[field] != ""
}

// Misplaced reports what was filled in and would not be sent on this route.
func (d Draft) Misplaced(route Route) (problems fleet.Problems) {
	if d.Ticked(FieldTwoVMs) && (!route.IsCompute() || !d.splits()) {
		problems.Addf(FieldTwoVMs, "This is only for a v6e-8 in Compute Engine. Untick it.")
	}
	if chosen := fleet.Source(d.Lower(FieldAPI)); chosen != "" && !slices.Contains(fleet.Sources(), chosen) {
		problems.Addf(FieldAPI, "The API is tpu or compute, not %q.", chosen)
	}
	if !route.IsCompute() {
		return problems
	}
	remedy, shown := "Clear it.", d.WithoutUnsent()
	if route.Open {
		remedy = "Clear it, or choose a queued resource as the API."
	}
	for _, field := range slices.Sorted(maps.Keys(queuedOnly())) {
		if shown.holds(field) {
			problems.Addf(field, "With Compute Engine, tpuboard cannot ask for %s. %s", queuedOnly()[field], remedy)
		}
	}
	if d.holds(fleet.FieldRaceZones) {
		problems.Addf(fleet.FieldRaceZones, "%s %s", ZonesAreForRequests, remedy)
	}
	return problems
}
