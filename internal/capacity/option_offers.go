package capacity

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"tpuboard/internal/fleet"
)

// sizesOf sorts a catalogue's types by family, smallest first. It leaves out those that are new to us.
func (f *finder) sizesOf(types []string) map[string][]fleet.Shape {
	byFamily := map[string][]fleet.Shape{}
	for _, name := range types {
		if shape := fleet.ShapeOfType(name); shape.Known() && fleet.Allows(f.wish.Families, shape.Family) {
			byFamily[shape.Family] = append(byFamily[shape.Family], shape)
		}
	}
	for _, sizes := range byFamily {
		slices.SortFunc(sizes, func(a, b fleet.Shape) int { return cmp.Compare(a.Chips, b.Chips) })
	}
	return byFamily
}

// within picks the largest and the smallest size that would do, and the powers of two between them. v5p has dozens of others.
func (w Wish) within(sizes []fleet.Shape) (picked []fleet.Shape) {
	from := func(chips int) int {
		return sort.Search(len(sizes), func(i int) bool { return sizes[i].Chips >= chips })
	}
	sizes = sizes[from(min(w.Min, w.Chips)):from(w.Chips+1)]
	for i, size := range sizes {
		if i == 0 || i == len(sizes)-1 || bits.OnesCount(uint(size.Chips)) == 1 {
			picked = append(picked, size)
		}
	}
	return picked
}

func (w Wish) nextLarger(sizes []fleet.Shape) []fleet.Shape {
	if i := slices.IndexFunc(sizes, func(s fleet.Shape) bool { return s.Chips > w.Chips }); i >= 0 {
		return sizes[i : i+1]
	}
	return nil
}

// offers are what the shops sell in the sizes that pick chooses of each family.
func (f *finder) offers(pick func([]fleet.Shape) []fleet.Shape) (options []*Option) {
	tiers := f.wish.tiers()
	for _, shop := range f.Shops {
		if !f.wish.near(shop.Zone) {
			continue
		}
		byFamily := remembered(f.sizes, strings.Join(shop.Types, " "), func() map[string][]fleet.Shape { return f.sizesOf(shop.Types) })
		for _, sizes := range byFamily {
			f.largest = max(f.largest, sizes[len(sizes)-1].Chips)
			for _, shape := range pick(sizes) {
				for _, tier := range tiers {
					if option, sold := f.option(shop, fleet.Offer{Place: shop.Place, Shape: shape, Tier: tier}); sold {
						options = append(options, option)
					}
				}
			}
		}
	}
	return options
}

// sells reports whether a zone that has a family sells it in a tier. No catalogue says so.
func (f *finder) sells(shop Shop, o fleet.Offer) bool {
	switch {
	case o.Tier == fleet.Reserved:
		return slices.ContainsFunc(shop.Reservations, func(r fleet.Reservation) bool { return f.usable(r, o.Shape.Family) })
	case o.Source == fleet.ComputeSource:
		return slices.Contains(UsualTiers(), o.Tier)
	case o.Tier == fleet.FlexStart:
		return slices.Contains(flexStartZones(o.Shape.Family), o.Zone) || f.history.hasStarted(o)
	}
	return true
}

// flexStartZones are where Google documents flex-start for the Cloud TPU API. Elsewhere a request is accepted, and then fails.
func flexStartZones(family string) []string {
	switch family {
	case "v5e":
		return []string{"us-west4-a"}
	case "v5p":
		return []string{"us-east5-a"}
	case "v6e":
		return []string{"asia-northeast1-b", "us-east5-a", "us-south1-ai1b"}
	}
	return nil
}

// needsPermission reports what Google sells only to projects that it has allowed, which cannot be read.
func needsPermission(o fleet.Offer) bool {
	return o.Shape.Family == "tpu7x" && o.Tier.Pool() == fleet.PreemptiblePool
}
