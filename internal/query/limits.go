package query

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// limitUses keeps what a snapshot's first viewer works out, for the others.
type limitUses struct {
	mu         sync.Mutex
	listedSums map[string][]holding // by owner

	promising sync.Once
	promised  map[string][]holding

	finding  sync.Once
	overruns []access.LimitUse
}

// next keeps the sums of the owners whose entries have not changed, so that a commit costs no pass over the fleet.
func (u *limitUses) next(outdated, fresh []*fleet.Entry) *limitUses {
	if u == nil {
		return &limitUses{}
	}
	u.mu.Lock()
	kept := maps.Clone(u.listedSums)
	u.mu.Unlock()
	if len(kept) > 0 {
		for _, e := range slices.Concat(outdated, fresh) {
			delete(kept, e.OwnedBy)
		}
	}
	return &limitUses{listedSums: kept}
}

func (s *Snapshot) listedSums(owner string) []holding {
	u := s.limits
	u.mu.Lock()
	defer u.mu.Unlock()
	sums, known := u.listedSums[owner]
	if !known {
		if u.listedSums == nil {
			u.listedSums = map[string][]holding{}
		}
		sums = sumUp(s.listed(owner))
		u.listedSums[owner] = sums
	}
	return sums
}

// LimitUse is a person's limit, with the chips that they hold or wait for. s must not be from Only.
func (s *Snapshot) LimitUse(person access.Person) access.LimitUse {
	if !person.Limit.Any() {
		return access.LimitUse{}
	}
	return limitUseOf(person, slices.Concat(s.listedSums(person.Name), s.promised()[person.Name]))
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
	held := append(slices.Collect(s.listed(person.Name)), s.promised()[person.Name]...)
	return limitUseOf(person, slices.DeleteFunc(held, func(h holding) bool {
		if h.race != "" {
			return slices.Contains(races, h.race)
		}
		return slices.Contains(replaced.Names, h.name)
	}))
}

// sumUp merges the holdings of each project and tier, but for those of races. One of unknown size stands for all such.
func sumUp(held iter.Seq[holding]) (sums []holding) {
	for h := range held {
		i := slices.IndexFunc(sums, func(sum holding) bool {
			return sum.race == "" && h.race == "" && sum.name.Project == h.name.Project && sum.tier == h.tier && (sum.chips == 0) == (h.chips == 0)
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
