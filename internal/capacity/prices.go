package capacity

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// Prices say what hardware costs: nothing inside a research grant, or else the config's price, or else the list price.
type Prices struct {
	all    []fleet.Price // the first that matches applies
	grants []fleet.Allowance
}

func NewPrices(policy *access.Policy) Prices {
	own := slices.Clone(policy.Prices)
	slices.SortStableFunc(own, func(a, b fleet.Price) int { return specificity(b.Project, b.Region) - specificity(a.Project, a.Region) })
	grants := slices.Clone(policy.Allowances)
	for i, grant := range grants {
		if grant.Until.Second() == 59 { // a grant that lasts to the end of a day must leave no second of it to be paid for
			grants[i].Until = grant.Until.Add(time.Second)
		}
	}
	return Prices{append(own, listPrices()...), grants}
}

// Now is the price of a chip-hour at a time. It reports false where there is none, which does not mean free.
func (p Prices) Now(at fleet.Name, shape fleet.Shape, tier fleet.Tier, now time.Time) (float64, bool) {
	if now.Before(p.grantedUntil(at, shape, tier)) {
		return 0, true
	}
	price, found := p.find(at, shape, tier)
	return price.USD, found
}

// find returns, when there is no price, the entry that the config lacks.
func (p Prices) find(at fleet.Name, shape fleet.Shape, tier fleet.Tier) (fleet.Price, bool) {
	quotaFamily, region := shape.QuotaFamily(), fleet.Region(at.Zone)
	family := strings.TrimSuffix(quotaFamily, "-serving") // a quota of its own, but the same price
	for _, price := range p.all {
		if price.Tier != tier || price.Family != family && price.Family != quotaFamily {
			continue
		}
		if (price.Project == "" || price.Project == at.Project) && (price.Region == "" || price.Region == region) {
			return price, true
		}
	}
	return fleet.Price{Family: family, Region: region, Tier: tier}, false
}

// grantedUntil is when the last grant that covers the hardware ends. It is zero where none does.
func (p Prices) grantedUntil(at fleet.Name, shape fleet.Shape, tier fleet.Tier) (until time.Time) {
	never := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, grant := range p.grants {
		if grant.Project == at.Project && grant.Covers(at.Zone, shape, tier) {
			until = fleet.Later(until, cmp.Or(grant.Until, never))
		}
	}
	return until
}

// cutAtGrantEnds cuts a period into parts in which no price changes.
func (p Prices) cutAtGrantEnds(rest Period) (parts []Period) {
	for _, grant := range slices.SortedFunc(slices.Values(p.grants), func(a, b fleet.Allowance) int { return a.Until.Compare(b.Until) }) {
		if grant.Until.After(rest.Start) && grant.Until.Before(rest.End) {
			parts = append(parts, Period{Start: rest.Start, End: grant.Until})
			rest.Start = grant.Until
		}
	}
	return append(parts, rest)
}

// use is what a group used and cost by running for some hours of a period in which no grant ends.
func (p Prices) use(g fleet.Group, hours float64, in Period) Use {
	if !g.Shape.Known() {
		return Use{UnsizedHours: hours}
	}
	at, use := fleet.Name{Project: g.Project, Zone: g.Zone}, Use{ChipHours: hours * float64(g.Shape.Chips)}
	switch price, found := p.find(at, g.Shape, g.Tier); {
	case in.Start.Before(p.grantedUntil(at, g.Shape, g.Tier)):
		use.Granted = use.ChipHours
	case found:
		use.USD = price.USD * use.ChipHours
	default:
		use.Unpriced, use.MissingPrices = use.ChipHours, []fleet.Price{price}
	}
	return use
}
