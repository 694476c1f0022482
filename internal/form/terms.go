package form

import (
	"maps"

	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// TermFields are the tier and timing fields. They are the only ones that a requeue may need to change.
func TermFields() []fleet.Field {
	return []fleet.Field{
		fleet.FieldTier, fleet.FieldRunTime, fleet.FieldMinDuration, fleet.FieldReservation, fleet.FieldBound, fleet.FieldStartAfter, fleet.FieldDeadline,
	}
}

// WithTerms returns the draft with whichever of TermFields the other one has.
func (d Draft) WithTerms(other Draft) Draft {
	merged := maps.Clone(d)
	for _, field := range TermFields() {
		if text, given := other[field]; given {
			merged[field] = text
		}
	}
	return merged
}

// Terms builds a spec from the draft's TermFields and the original's nodes. The nodes bypass the form, so none of their fields is lost.
func (d Draft) Terms(original *tpuspec.Spec, clock Clock) (*tpuspec.Spec, fleet.Problems) {
	b := &builder{Draft: d.WithoutUnsent(), Clock: clock}
	return b.finish(original.Tpu)
}
