package capacity

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

type Period = fleet.Period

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
	// Measured are the chip-hours whose use is known. Idle are those of them in stretches of no use that lasted for --idle-after.
	Measured, Idle float64
	// IdleUSD and IdleUnpriced are to Idle what USD and Unpriced are to ChipHours.
	IdleUSD, IdleUnpriced float64
	// MissingPrices are the config entries that would price the unpriced hours.
	MissingPrices []fleet.Price
}

func (u *Use) add(other Use) {
	u.ChipHours += other.ChipHours
	u.USD += other.USD
	u.Unpriced += other.Unpriced
	u.UnsizedHours += other.UnsizedHours
	u.Granted += other.Granted
	u.Measured += other.Measured
	u.Idle += other.Idle
	u.IdleUSD += other.IdleUSD
	u.IdleUnpriced += other.IdleUnpriced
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

// LoadUsage counts the time for which hardware is known to have run, for each holder as group gives it.
func LoadUsage(ctx context.Context, report *store.Report, period Period, prices Prices, group func(Holder) Holder) (Usage, error) {
	var usage Usage
	period.End = fleet.Earlier(period.End, report.Now)
	rows := map[Holder]*Use{}
	add := func(g fleet.Group, use Use) {
		holder := group(Holder{g.Owner, g.Project, cmp.Or(g.Shape.Family, g.Shape.Type), g.Tier})
		if rows[holder] == nil {
			rows[holder] = &Use{Holder: holder}
		}
		rows[holder].add(use)
		usage.Total.add(use)
	}
	for _, part := range prices.cutAtGrantEnds(period) {
		ran, errRan := report.RunHours(ctx, part)
		measured, errMeasured := report.UseHours(ctx, part)
		if err := cmp.Or(errRan, errMeasured); err != nil {
			return usage, err
		}
		for g, hours := range ran {
			add(g, prices.use(g, hours, part))
		}
		for g, hours := range measured {
			add(g, prices.idleUse(g, hours, part))
		}
	}
	places, err := placesSince(ctx, report, period.Start)
	for _, place := range places {
		usage.Unwatched = max(usage.Unwatched, period.Length()-report.Gaps(place).CutFrom(period).Length())
	}
	for use := range maps.Values(rows) {
		usage.Rows = append(usage.Rows, *use)
	}
	slices.SortFunc(usage.Rows, func(a, b Use) int {
		return cmp.Or(cmp.Compare(math.Round(b.ChipHours*1e6), math.Round(a.ChipHours*1e6)), // sums that are equal can differ in their last bits
			cmp.Compare(a.Owner, b.Owner), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Family, b.Family), cmp.Compare(a.Tier, b.Tier))
	})
	return usage, err
}

// placesSince are the zones whose gaps matter: those that have had anything since a time, or in the last month.
func placesSince(ctx context.Context, report *store.Report, since time.Time) ([]fleet.Place, error) {
	return report.Places(ctx, fleet.Earlier(since, report.Now.Add(-fleet.Recent-text.Day)))
}
