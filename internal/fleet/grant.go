package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/text"
)

// GrantWarning is how long before its end a grant asks for attention.
const GrantWarning = 14 * text.Day

// EndingGrants are those that end within GrantWarning, soonest first. One that another grant carries on is left out.
func EndingGrants(all []Allowance, now time.Time) (ending []Allowance) {
	for _, grant := range all {
		soon := grant.Until.After(now) && grant.Until.Sub(now) <= GrantWarning
		if soon && !slices.ContainsFunc(all, grant.continuedBy) {
			ending = append(ending, grant)
		}
	}
	slices.SortStableFunc(ending, func(a, b Allowance) int { return a.Until.Compare(b.Until) })
	return ending
}

func (a Allowance) continuedBy(other Allowance) bool {
	endsLater := other.Until.IsZero() || other.Until.After(a.Until)
	return endsLater && other.Project == a.Project && coversAll(other.Zones, a.Zones) && coversAll(other.Types, a.Types) && coversAll(other.Tiers, a.Tiers)
}

// coversAll takes an empty list to mean anything.
func coversAll[T comparable](wide, narrow []T) bool {
	return len(wide) == 0 || len(narrow) > 0 && !slices.ContainsFunc(narrow, func(item T) bool { return !slices.Contains(wide, item) })
}

// Subject reads "spot v4 in us-central2-b".
func (a Allowance) Subject() string {
	var tiers []string
	for _, tier := range a.Tiers {
		tiers = append(tiers, string(tier))
	}
	subject := strings.TrimSpace(text.Listed(tiers) + " " + cmp.Or(text.Listed(a.Types), "TPUs"))
	if len(a.Zones) > 0 {
		subject += " in " + text.Listed(a.Zones)
	}
	return subject
}

// EndingText reads "my-lab's grant for v4 ends on Jun 30, 2031 at 23:59 UTC".
func (a Allowance) EndingText() string {
	return a.Project + "'s grant for " + a.Subject() + " ends on " + a.Until.UTC().Format("Jan 2, 2006 at 15:04 UTC")
}
