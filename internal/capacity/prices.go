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
	return Prices{append(own, listPrices()...), policy.Allowances}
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
	family := strings.TrimSuffix(shape.QuotaFamily(), "-serving") // a quota of its own, but the same price
	for _, price := range p.all {
		inFamily := price.Family == family || price.Family == shape.QuotaFamily()
		inPlace := (price.Project == "" || price.Project == at.Project) && (price.Region == "" || price.Region == fleet.Region(at.Zone))
		if inFamily && inPlace && price.Tier == tier {
			return price, true
		}
	}
	return fleet.Price{Family: family, Region: fleet.Region(at.Zone), Tier: tier}, false
}

// grantedUntil is when the last grant that covers the hardware ends. It is zero where none does.
func (p Prices) grantedUntil(at fleet.Name, shape fleet.Shape, tier fleet.Tier) (until time.Time) {
	never := time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, grant := range p.grants {
		if grant.Project == at.Project && grant.Covers(at.Zone, shape, tier) {
			until = later(until, cmp.Or(grant.Until, never))
		}
	}
	return until
}

// use is what a resource used and cost by running for some periods.
func (p Prices) use(r *fleet.Resource, ran []Period) Use {
	if !r.Shape.Known() {
		return Use{UnsizedHours: totalLength(ran).Hours()}
	}
	grant := Period{End: p.grantedUntil(r.Name, r.Shape, r.Tier)}
	var granted time.Duration
	for _, part := range ran {
		granted += part.within(grant).Length()
	}
	chips := float64(r.Shape.Chips)
	use := Use{ChipHours: totalLength(ran).Hours() * chips, Granted: granted.Hours() * chips}
	billed := (totalLength(ran) - granted).Hours() * chips
	if price, found := p.find(r.Name, r.Shape, r.Tier); found {
		use.USD = price.USD * billed
	} else if billed > 0 {
		use.Unpriced, use.MissingPrices = billed, []fleet.Price{price}
	}
	return use
}
