package capacity

import (
	"time"

	"tpuboard/internal/fleet"
)

// Over is what an entry costs by running for a period at its present size.
func (p Prices) Over(e *fleet.Entry, period Period) (total Use) {
	g := fleet.Group{Place: e.Name.Place(), Shape: e.Shape, Tier: e.EffectiveTier()}
	for _, part := range p.cutAtGrantEnds(period) {
		total.add(p.use(g, part.Length().Hours(), part))
	}
	return total
}

// Hourly is what an hour of the entries costs at today's prices.
func (p Prices) Hourly(entries []*fleet.Entry, now time.Time) (total Use) {
	hours := map[fleet.Group]float64{}
	for _, e := range entries {
		hours[fleet.Group{Place: e.Name.Place(), Shape: e.Shape, Tier: e.EffectiveTier()}]++
	}
	for g, count := range hours {
		total.add(p.use(g, count, Period{Start: now, End: now.Add(time.Hour)}))
	}
	return total
}

// idleUse is the part of a Use that metrics fill in.
func (p Prices) idleUse(g fleet.Group, hours fleet.UseHours, in Period) Use {
	idle, chips := p.use(g, hours.Idle, in), float64(g.Shape.Chips)
	return Use{Measured: hours.Measured * chips, InUse: hours.Used * chips, Idle: idle.ChipHours, IdleUSD: idle.USD, IdleUnpriced: idle.Unpriced}
}
