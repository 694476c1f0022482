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

	promising sync.Once
	promised  map[string][]holding

	finding  sync.Once
	overruns []access.LimitUse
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

// Replaced is what new hardware takes the place of, and so is not added to.
type Replaced struct {
	Names []fleet.Name
	Race  string // the id of the race that it is an option of
}

// LimitUseWithout leaves out what is replaced. With a race's winner goes the whole race.
func (s *Snapshot) LimitUseWithout(person access.Person, replaced Replaced) access.LimitUse {
	if replaced.Race == "" && len(replaced.Names) == 0 {
		return s.LimitUse(person)
	}
	races := []string{replaced.Race}
	for _, name := range replaced.Names {
		races = append(races, s.raceWonBy(name))
	}
	return limitUseOf(person, slices.DeleteFunc(s.holdingsOf(person.Name), func(h holding) bool {
		if h.race != "" {
			return slices.Contains(races, h.race)
		}
		return slices.Contains(replaced.Names, h.name)
	}))
}

// sumUp merges the holdings of each project and tier, but for those of races. One of unknown size stands for all such.
func sumUp(held []holding) (sums []holding) {
	for _, h := range held {
		i := slices.IndexFunc(sums, func(sum holding) bool {
			return sum.race+h.race == "" && sum.name.Project == h.name.Project && sum.tier == h.tier && (sum.chips == 0) == (h.chips == 0)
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
	for _, h := range counted(person, held) {
		project := h.name.Project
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

// counted keeps what the person's limit applies to, and of each race only the largest.
func counted(person access.Person, held []holding) (kept []holding) {
	largest := map[string]int{} // by race, a place in kept
	for _, h := range held {
		switch i, seen := largest[h.race]; {
		case !person.Sees(h.name.Project), !person.Limit.AppliesIn(h.name.Project):
		case h.race == "" || !seen:
			largest[h.race], kept = len(kept), append(kept, h)
		case kept[i].chips != 0 && (h.chips == 0 || h.chips > kept[i].chips):
			kept[i] = h
		}
	}
	return kept
}
