package query

import (
	"slices"
	"sync"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// limitUses keeps what a snapshot's first viewer works out, for the others.
type limitUses struct {
	byPerson sync.Map
}

// LimitUse is a person's limit, with the chips that they hold or wait for. s must not be from Only.
func (s *Snapshot) LimitUse(person access.Person) access.LimitUse {
	if !person.Limit.Any() {
		return access.LimitUse{}
	}
	sums, known := s.limits.byPerson.Load(person.Name)
	if !known {
		sums, _ = s.limits.byPerson.LoadOrStore(person.Name, sumUp(s.holdingsOf(person.Name)))
	}
	return limitUseOf(person, sums.([]holding))
}

// sumUp merges the holdings of each project and tier. One of unknown size stands for all such.
func sumUp(held []holding) (sums []holding) {
	for _, h := range held {
		i := slices.IndexFunc(sums, func(sum holding) bool {
			return sum.name.Project == h.name.Project && sum.tier == h.tier && (sum.chips == 0) == (h.chips == 0)
		})
		if i < 0 {
			sums = append(sums, h)
		} else {
			sums[i].chips += h.chips
		}
	}
	return sums
}

func limitUseOf(person access.Person, held []holding) access.LimitUse {
	use := access.LimitUse{Person: person.Name, Limit: person.Limit}
	for _, h := range held {
		project := h.name.Project
		if !person.Sees(project) || !use.AppliesIn(project) {
			continue
		}
		use.Held += h.chips
		if h.chips == 0 {
			use.Unsized = max(use.Unsized, h.name.ID)
		}
		if !use.AllowsProject(project) || h.tier != fleet.UnknownTier && !use.AllowsTier(project, h.tier) {
			use.Disallowed += h.chips
		}
		if !slices.Contains(use.HeldIn, project) {
			use.HeldIn = append(use.HeldIn, project)
		}
	}
	return use
}
