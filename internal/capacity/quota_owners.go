package capacity

import (
	"cmp"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
)

// Share is what one owner holds of a quota.
type Share struct {
	Owner   string
	Chips   int
	Entries []*fleet.Entry
}

// ByOwner lists the largest share first.
func (q Quota) ByOwner() []Share {
	shares, listed := map[string]Share{}, map[*fleet.Entry]bool{}
	add := func(part Part, phase fleet.Phase) {
		for _, e := range part.Entries {
			share := shares[e.Owner()]
			share.Owner, share.Chips = e.Owner(), share.Chips+q.AmountOf(e, phase)/q.PerChip
			if !listed[e] { // a group's VMs can be in several parts
				share.Entries, listed[e] = append(share.Entries, e), true
			}
			shares[e.Owner()] = share
		}
	}
	add(q.Dead, fleet.Dead)
	add(q.Running, fleet.Running)
	add(q.Waiting, fleet.Waiting)
	add(q.Other, fleet.Idle)
	add(q.Reserved, fleet.Running)
	return slices.SortedFunc(maps.Values(shares), func(a, b Share) int { return cmp.Or(b.Chips-a.Chips, cmp.Compare(a.Owner, b.Owner)) })
}
