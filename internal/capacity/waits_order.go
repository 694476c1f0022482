package capacity

import (
	"cmp"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

func (k Kind) sliceType() string {
	return k.Type[strings.LastIndexByte(k.Type, ' ')+1:] // a multislice reads "2 × v6e-8"
}

// Generation is that of the kind's slices.
func (k Kind) Generation() string { return Generation(k.sliceType()).Name }

// TypeNames are what someone may call the kind's type or generation: v5litepod-16 is also v5e-16.
func (k Kind) TypeNames() []string {
	family := Generation(k.sliceType())
	return []string{k.Type, family.Name, family.Prefix, strings.Replace(k.Type, family.Prefix, family.Name, fleet.CountTrue(family.Prefix != ""))}
}

// compareTypes puts the newest generation first, and a multislice after the slice that it is made of.
func compareTypes(a, b WaitStats) int {
	return cmp.Or(compareGenerations(a.sliceType(), b.sliceType()), text.CompareNatural(a.sliceType(), b.sliceType()),
		len(a.Type)-len(b.Type), cmp.Compare(a.Type, b.Type))
}

// SortWaits orders by a column, in reverse if its name begins with a dash. What has no figure comes last either way.
func SortWaits(all []WaitStats, order string) error {
	column, reversed := strings.CutPrefix(order, "-")
	figure := map[string]func(WaitStats) Figure{
		"wait": func(e WaitStats) Figure { return e.Wait.Median() }, "long-wait": func(e WaitStats) Figure { return e.Wait.P90() },
		"run": func(e WaitStats) Figure { return e.Lifetime.Median() }, "long-run": func(e WaitStats) Figure { return e.Lifetime.P90() },
	}[column]
	compare := map[string]func(a, b WaitStats) int{
		"type":     compareTypes,
		"tier":     func(a, b WaitStats) int { return cmp.Compare(a.Tier, b.Tier) },
		"zone":     func(a, b WaitStats) int { return text.CompareNatural(a.Zone, b.Zone) },
		"requests": func(a, b WaitStats) int { return a.Wait.Subjects - b.Wait.Subjects },
		"runs":     func(a, b WaitStats) int { return a.Lifetime.Subjects - b.Lifetime.Subjects },
	}[column]
	lacking := func(WaitStats) int { return 0 }
	if figure != nil {
		compare = func(a, b WaitStats) int { return cmp.Compare(figure(a).Value, figure(b).Value) }
		lacking = func(e WaitStats) int { return fleet.CountTrue(figure(e).TooFew, figure(e).TooFew || figure(e).Failed) }
	}
	if compare == nil {
		return fleet.Errorf(fleet.Invalid, "Waits are sorted by type, tier, zone, wait, long-wait, requests, run, long-run or runs, not %q.", column)
	}
	slices.SortStableFunc(all, func(a, b WaitStats) int {
		if reversed {
			return cmp.Or(lacking(a)-lacking(b), compare(b, a))
		}
		return cmp.Or(lacking(a)-lacking(b), compare(a, b))
	})
	return nil
}
