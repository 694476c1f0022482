package capacity

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Holder is who used what. A field that the grouping leaves out is empty.
type Holder struct {
	Owner, Project, Family string
	Tier                   fleet.Tier
}

type Use struct {
	Holder
	ChipHours float64
	// USD covers the chip-hours that have a price, and Unpriced is the rest.
	USD, Unpriced float64
	// UnsizedHours are hours of accelerators whose chips are unknown.
	UnsizedHours float64
	// Granted are the chip-hours inside a research grant, which cost nothing.
	Granted float64
	// MissingPrices are the config entries that would price the unpriced hours.
	MissingPrices []fleet.Price
}

func (u *Use) add(other Use) {
	u.ChipHours += other.ChipHours
	u.USD += other.USD
	u.Unpriced += other.Unpriced
	u.UnsizedHours += other.UnsizedHours
	u.Granted += other.Granted
	for _, price := range other.MissingPrices {
		if !slices.Contains(u.MissingPrices, price) {
			u.MissingPrices = append(u.MissingPrices, price)
		}
	}
}

type Usage struct {
	Rows  []Use // largest first
	Total Use
	// Unwatched is the most that any zone went unwatched in the period. Above zero, the figures are lower bounds.
	Unwatched time.Duration
}

// Usage counts the time for which hardware is known to have run. A request that is running on both sides of a gap ran through it, as a
// request never runs twice. A standalone machine may have been stopped, so its gaps are not counted.
func (h History) Usage(period Period, prices Prices, group func(Holder) Holder) Usage {
	var usage Usage
	period.End = earlier(period.End, h.End)
	rows, places := map[Holder]*Use{}, map[fleet.Place]bool{}
	for _, held := range h.tenures(period) {
		life, period := held.life, held.period
		at := life.Name.Place()
		var ran []Period
		places[at] = true
		for _, s := range h.stays(life) {
			if s.state.Phase() != fleet.Running {
				continue
			}
			if life.Name.HasWorkers() {
				ran = append(ran, h.watched(at, s.within(period))...)
			} else {
				ran = append(ran, s.within(period))
			}
		}
		if totalLength(ran) == 0 {
			continue
		}
		use := prices.use(life.Resource, ran)
		holder := group(Holder{held.owner, at.Project, cmp.Or(life.Shape.Family, life.Shape.Type), life.Tier})
		if rows[holder] == nil {
			rows[holder] = &Use{Holder: holder}
		}
		rows[holder].add(use)
		usage.Total.add(use)
	}
	for at := range places {
		usage.Unwatched = max(usage.Unwatched, period.Length()-totalLength(h.watched(at, period)))
	}
	for use := range maps.Values(rows) {
		usage.Rows = append(usage.Rows, *use)
	}
	slices.SortFunc(usage.Rows, func(a, b Use) int {
		return cmp.Or(cmp.Compare(b.ChipHours, a.ChipHours), cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Family, b.Family), cmp.Compare(a.Tier, b.Tier))
	})
	return usage
}
