package capacity

import (
	"cmp"
	"math"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

const (
	// reservedWait stands in for the history of a reservation that has room, and so has no queue.
	reservedWait = 5 * time.Minute
	never        = time.Duration(math.MaxInt64)

	mostSuggested = 3
	// smallerAfter gives the suggested options of full size a head start.
	smallerAfter = 2 * time.Hour
)

func (f Fit) rank() int {
	return slices.Index([]Fit{Fits, FitsAfterReclaim, FitUnknown, DoesNotFit}, f)
}

// StartsSoon reports a reservation that has room, and no history to say more.
func (o *Option) StartsSoon() bool {
	return o.Tier == fleet.Reserved && o.Wait.TooFew && o.FreeKnown && o.Free >= o.Shape.Chips
}

func (o *Option) expectedWait() time.Duration {
	switch {
	case o.Wait.Exact():
		return o.Wait.Value
	case o.StartsSoon():
		return reservedWait
	}
	return never
}

// compareOptions orders by fit, wait and cost, with what is unknown last. The rest only keeps the order from changing.
func compareOptions(a, b *Option) int {
	if order := cmp.Or(
		cmp.Compare(a.Fit.rank(), b.Fit.rank()), cmp.Compare(a.expectedWait(), b.expectedWait()),
		fleet.CountTrue(a.Billing == Unpriced)-fleet.CountTrue(b.Billing == Unpriced), cmp.Compare(a.USDPerHour, b.USDPerHour),
	); order != 0 {
		return order
	}
	return cmp.Or(
		cmp.Compare(b.Shape.Chips, a.Shape.Chips), cmp.Compare(b.Shape.Family, a.Shape.Family), cmp.Compare(b.Tier, a.Tier),
		cmp.Compare(a.Zone, b.Zone), cmp.Compare(a.Project, b.Project), cmp.Compare(b.Source, a.Source),
	)
}

// ranked sorts the options, and marks twins.
func ranked(order []*Option) []Option {
	slices.SortFunc(order, compareOptions)
	type sameThing struct {
		project, zone, size string
		tier                fleet.Tier
	}
	sorted, seen := make([]Option, len(order)), make(map[sameThing]bool, len(order))
	for i, o := range order {
		thing := sameThing{o.Project, o.Zone, o.Shape.Type, o.Tier}
		o.Twin, seen[thing] = seen[thing], true
		sorted[i] = *o
	}
	return sorted
}

// suggest ticks the largest of the options that fit best, one to a zone, since more in one zone wait for the same hardware.
// What is billed at the full price is left for the person to choose.
func (f *finder) suggest(options []Option) {
	var candidates []*Option
	for i := range options {
		o := &options[i]
		doubtful := o.Wait.Failed || needsPermission(o.Offer) && !f.history.hasStarted(o.Offer)
		if o.Fit != DoesNotFit && o.Zone != f.WaitsIn && o.Tier.Pool() != fleet.OnDemandPool && !doubtful && (len(candidates) == 0 || o.Fit == candidates[0].Fit) {
			candidates = append(candidates, o)
		}
	}
	if len(candidates) == 0 {
		return
	}
	soonest := candidates[0]
	wanted := func(o *Option) int { return min(o.Shape.Chips, f.wish.Chips) }
	slices.SortStableFunc(candidates, func(a, b *Option) int { return cmp.Compare(wanted(b), wanted(a)) })
	var picks []*Option
	for _, o := range candidates {
		if len(picks) < mostSuggested && !slices.ContainsFunc(picks, func(pick *Option) bool { return pick.Zone == o.Zone }) {
			picks = append(picks, o)
		}
	}
	// A smaller size that would start first in spite of its delay gets the last place, or allowing it would change nothing.
	if !slices.Contains(picks, soonest) && soonest.expectedWait() < picks[0].expectedWait()-smallerAfter {
		picks = append(picks[:min(len(picks), mostSuggested-1)], soonest)
	}
	for _, o := range picks {
		o.Suggested = true
		if wanted(o) < wanted(picks[0]) {
			o.After = smallerAfter
		}
	}
}
