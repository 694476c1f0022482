package form

import (
	"maps"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// FieldCarried lists the tier fields that a copied spec had under another tier, such as a spot request's run time.
// They are shown and sent whatever the tier, so that a copy loses nothing.
const FieldCarried fleet.Field = "carried"

func tierFields() map[fleet.Field]fleet.Tier {
	return map[fleet.Field]fleet.Tier{
		fleet.FieldRunTime: fleet.FlexStart, fleet.FieldMinDuration: fleet.Guaranteed, fleet.FieldReservation: fleet.Reserved, fleet.FieldBound: fleet.Reserved,
	}
}

// OnlyTier is the one tier under which a field is shown and sent. It is empty for a field that every tier has.
func (d Draft) OnlyTier(field fleet.Field) fleet.Tier {
	if slices.Contains(words(d[FieldCarried]), string(field)) {
		return ""
	}
	return tierFields()[field]
}

// Unsent lists the fields that hold something, but belong to another tier than the chosen one.
func (d Draft) Unsent() []fleet.Field {
	chosen := fleet.Tier(text.Keyword(d.Text(fleet.FieldTier)))
	return slices.DeleteFunc(TermFields(), func(field fleet.Field) bool {
		only := d.OnlyTier(field)
		return only == "" || only == chosen || d.Text(field) == ""
	})
}

// WithoutUnsent is the draft as its chosen tier shows it. Until a tier is chosen, nothing is hidden.
func (d Draft) WithoutUnsent() Draft {
	if d.Text(fleet.FieldTier) == "" {
		return d
	}
	shown := maps.Clone(d)
	for _, field := range d.Unsent() {
		delete(shown, field)
	}
	return shown
}

// CarryUnsent marks the fields that would not be sent as carried.
func (d Draft) CarryUnsent() {
	for _, field := range d.Unsent() {
		d[FieldCarried] = strings.TrimSpace(d[FieldCarried] + " " + string(field))
	}
}
