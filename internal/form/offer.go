package form

import (
	"cmp"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// DefaultFlexRun is the run time of a flex-start offer for which none was given. It is the longest that Google sells.
const DefaultFlexRun = "7d"

// ForOffer is the full form for an offer. The draft has what all offers share: the id, a startup script, labels and so on.
// Its run time is kept for flex-start alone. The runtime or image, and the topology, are left to their defaults for the size.
func (d Draft) ForOffer(offer fleet.Offer) Draft {
	full := Draft{fleet.FieldSlices: "1"}
	maps.Copy(full, d)
	for _, field := range []fleet.Field{fleet.FieldFamily, fleet.FieldTopology, fleet.FieldRuntime, fleet.FieldReservation, fleet.FieldBound, FieldTwoVMs} {
		delete(full, field)
	}
	maps.Copy(full, Draft{
		FieldAPI: string(offer.Source), fleet.FieldProject: offer.Project, fleet.FieldZone: offer.Zone,
		fleet.FieldType: offer.Shape.Type, fleet.FieldTier: string(offer.Tier),
	})
	switch offer.Tier {
	case fleet.FlexStart:
		full[fleet.FieldRunTime] = cmp.Or(d.Text(fleet.FieldRunTime), DefaultFlexRun)
	case fleet.Reserved:
		full[fleet.FieldReservation] = offer.Reservation.ID
		full.tick(fleet.FieldBound, offer.Reservation.Calendar && offer.Source == fleet.TPUSource)
	}
	return full.WithoutUnsent()
}

// Build is what a full form that names its API would send, with the fields that cannot be read. Specs.Check checks the result.
func (d Draft) Build(clock Clock) (fleet.Name, fleet.RawSpec, fleet.Problems) {
	route := d.Route(Offers{TPU: true, Compute: true})
	if route.IsCompute() {
		spec, problems := d.ComputeSpec()
		return route.Target, spec.Raw(), slices.Concat(d.Misplaced(route), problems)
	}
	spec, problems := d.Spec(clock)
	return route.Target, tpuspec.Raw(spec), problems
}
