package form

import (
	"maps"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
)

// The fields of the Get chips form that the full form lacks.
const (
	FieldInternalIPs fleet.Field = "internal_ips"
	// FieldReclaim is ticked to agree to deletes. Its value is a digest of the list that was shown.
	FieldReclaim fleet.Field = "reclaim"
	// FieldSuggested holds the picks that were ticked for the person, to tell whether they have changed them.
	FieldSuggested fleet.Field = "suggested"
	// FieldWiden names the waiting request that more options are for, and FieldWidenCreated its incarnation.
	FieldWiden        fleet.Field = "widen"
	FieldWidenCreated fleet.Field = "widen_created"
)

// Each option has three fields, named by these and its key: its tick, its delay, and the terms that the page showed.
const (
	PickPrefix  = "pick:"
	AfterPrefix = "after:"
	SeenPrefix  = "seen:"
)

// Pick is a ticked option. After is its delay as it was posted, and is empty for now.
type Pick struct{ Key, After string }

// Picks are in order of key.
func (d Draft) Picks() (picks []Pick) {
	for _, field := range slices.Sorted(maps.Keys(d)) {
		if key, found := strings.CutPrefix(string(field), PickPrefix); found && d.Ticked(field) {
			picks = append(picks, Pick{key, d.Lower(fleet.Field(AfterPrefix + key))})
		}
	}
	return picks
}

// PicksText is the same for the same picks.
func (d Draft) PicksText() string {
	var parts []string
	for _, pick := range d.Picks() {
		parts = append(parts, pick.Key+"@"+pick.After)
	}
	return strings.Join(parts, " ")
}

// Suggest replaces the picks with some that the person did not choose.
func (d Draft) Suggest(picks []Pick) {
	maps.DeleteFunc(d, func(field fleet.Field, _ string) bool {
		return strings.HasPrefix(string(field), PickPrefix) || strings.HasPrefix(string(field), AfterPrefix)
	})
	for _, pick := range picks {
		d[fleet.Field(PickPrefix+pick.Key)], d[fleet.Field(AfterPrefix+pick.Key)] = ticked, pick.After
	}
	d[FieldSuggested] = d.PicksText()
}

// Shared is what every option of a Get chips form is asked for with.
func (d Draft) Shared() Draft {
	shared := Draft{fleet.FieldID: d.Lower(fleet.FieldID), fleet.FieldStartup: d[fleet.FieldStartup], fleet.FieldRunTime: d[fleet.FieldRunTime]}
	shared.tick(fleet.FieldExternalIPs, !d.Ticked(FieldInternalIPs))
	return shared
}
