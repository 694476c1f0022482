package capacity

import "tpuboard/internal/fleet"

// mostSimilar is how many times larger or smaller a size may be, and still lend its history.
const mostSimilar = 4

// history answers for options from the advisor's estimates. It reads no database.
type history struct {
	byFamily map[Kind][]sizedWaitStats // with the family in place of the type
	answers  map[Kind][2]Typical
}

type sizedWaitStats struct {
	WaitStats
	chips int
}

func newHistory(all WaitStatsByKind) history {
	h := history{map[Kind][]sizedWaitStats{}, map[Kind][2]Typical{}}
	for kind, experience := range all {
		if shape := fleet.ShapeOfType(kind.Type); shape.Known() { // which a multislice's label is not
			kind.Type = shape.Family
			h.byFamily[kind] = append(h.byFamily[kind], sizedWaitStats{experience, shape.Chips})
		}
	}
	return h
}

func (h history) ofFamily(o fleet.Offer) []sizedWaitStats {
	return h.byFamily[Kind{o.Source, o.Zone, o.Shape.Family, o.Tier}]
}

// hasStarted reports whether any size of the offer's family has started in its zone and tier.
func (h history) hasStarted(o fleet.Offer) bool {
	for _, e := range h.ofFamily(o) {
		if e.Wait.Ended > 0 {
			return true
		}
	}
	return false
}

func (h history) typical(o fleet.Offer) (wait, lifetime Typical) {
	answer := remembered(h.answers, KindOf(o.Source, o.Zone, o.Shape, o.Tier), func() [2]Typical {
		return [2]Typical{
			typicalOf(h.ofFamily(o), o.Shape.Chips, func(t tallies) Tally { return t.waits }),
			typicalOf(h.ofFamily(o), o.Shape.Chips, func(t tallies) Tally { return t.lifetimes }),
		}
	})
	return answer[0], answer[1]
}

// typicalOf takes the size's own history, and widens it to ever less similar sizes until there is enough for a figure.
func typicalOf(sizes []sizedWaitStats, chips int, of func(tallies) Tally) (own Typical) {
	for factor := 1; factor <= mostSimilar; factor *= 2 {
		var sum Tally
		for _, e := range sizes {
			if e.chips <= chips*factor && chips <= e.chips*factor {
				sum.merge(of(e.tallies))
			}
		}
		found := Typical{Figure: sum.Curve().Median(), Seen: sum.subjects, Borrowed: factor > 1}
		if !found.TooFew {
			return found
		}
		if factor == 1 {
			own = found
		}
	}
	return own
}
