package capacity

import (
	"cmp"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Facet is something that usage can be grouped and filtered by.
type Facet string

const (
	ByOwner   Facet = "owner"
	ByProject Facet = "project"
	ByZone    Facet = "zone"
	ByFamily  Facet = "family"
	ByTier    Facet = "tier"
)

func Facets() []Facet { return []Facet{ByOwner, ByProject, ByZone, ByFamily, ByTier} }

// NoOwner stands in a filter for what belongs to nobody. No label or address can be spelt so.
const NoOwner = "(none)"

// Holder is who used what. A field that the grouping leaves out is empty.
type Holder struct {
	Owner, Project, Zone, Family string
	Tier                         fleet.Tier
}

func holderOf(g fleet.Group) Holder {
	return Holder{g.Owner, g.Project, g.Zone, cmp.Or(g.Shape.Family, g.Shape.Type), g.Tier}
}

func (h *Holder) field(facet Facet) *string {
	switch facet {
	case ByOwner:
		return &h.Owner
	case ByProject:
		return &h.Project
	case ByZone:
		return &h.Zone
	case ByFamily:
		return &h.Family
	}
	return (*string)(&h.Tier)
}

func (h Holder) Value(facet Facet) string { return *h.field(facet) }

// FilterValue is Value as a filter names it.
func (h Holder) FilterValue(facet Facet) string {
	if facet == ByOwner {
		return cmp.Or(h.Owner, NoOwner)
	}
	return h.Value(facet)
}

func (h Holder) only(facets []Facet) (kept Holder) {
	for _, facet := range facets {
		*kept.field(facet) = h.Value(facet)
	}
	return kept
}

// UsageQuery says what to add up. The report that it is put to has chosen the projects.
type UsageQuery struct {
	Period Period
	By     []Facet
	// Filter has the values that are wanted, in any case. A facet without any lets all through.
	Filter map[Facet][]string
	// Charted asks for the columns of a chart too.
	Charted bool
}

func (q UsageQuery) wants(h Holder) bool {
	for facet, wanted := range q.Filter {
		if !fleet.Allows(wanted, h.FilterValue(facet)) {
			return false
		}
	}
	return true
}

// mostColumns lets a quarter have a column for each day.
const mostColumns = 93

// columnWidth is a whole block of the store's sums for all but the shortest periods, since finer columns read every span.
func columnWidth(length time.Duration) time.Duration {
	const mostWithinDays = 48
	fine := []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour}
	if i := slices.IndexFunc(fine, func(width time.Duration) bool { return length <= mostWithinDays*width }); i >= 0 {
		return fine[i]
	}
	width := text.Day
	for length > mostColumns*width {
		width *= 8
	}
	return width
}

// cutEvery cuts a period at round times, counted from 1970 as the store's blocks are.
func cutEvery(rest Period, width time.Duration) (parts []Period) {
	for !rest.Empty() {
		next := time.UnixMilli((rest.Start.UnixMilli()/width.Milliseconds() + 1) * width.Milliseconds()).UTC()
		parts = append(parts, Period{Start: rest.Start, End: fleet.Earlier(next, rest.End)})
		rest.Start = next
	}
	return parts
}
