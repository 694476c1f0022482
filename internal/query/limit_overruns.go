package query

import (
	"cmp"
	"maps"
	"slices"

	"tpuboard/internal/access"
)

// Overruns lists the people whose hardware their limit would not have allowed, the furthest over first. A person is shown their own.
// An admin is shown those who hold chips in their projects, and in none that is hidden from them. lookUp gives a person's rights.
func (s *Snapshot) Overruns(viewer access.Person, lookUp func(name string) access.Person) (shown []access.LimitUse) {
	if len(s.annotations.Policy.PersonLimits) == 0 {
		return nil
	}
	if !viewer.Is(access.Admin) {
		if own := s.LimitUse(viewer); own.Overrun() {
			return []access.LimitUse{own}
		}
		return nil
	}
	s.limits.finding.Do(func() { s.limits.overruns = s.findOverruns(lookUp) })
	administers := func(project string) bool { return viewer.Roles[project] == access.Admin }
	hidden := func(project string) bool { return !viewer.Sees(project) }
	for _, use := range s.limits.overruns {
		if use.Person == viewer.Name || slices.ContainsFunc(use.HeldIn, administers) && !slices.ContainsFunc(use.HeldIn, hidden) {
			shown = append(shown, use)
		}
	}
	return shown
}

func (s *Snapshot) findOverruns(lookUp func(name string) access.Person) (overruns []access.LimitUse) {
	owners := slices.Collect(maps.Keys(s.index.byValue[byOwnedBy]))
	owners = slices.AppendSeq(owners, maps.Keys(s.promised()))
	slices.Sort(owners)
	for _, owner := range slices.Compact(owners) {
		if use := s.LimitUse(lookUp(owner)); use.Overrun() {
			overruns = append(overruns, use)
		}
	}
	slices.SortStableFunc(overruns, func(a, b access.LimitUse) int { return cmp.Compare(b.Over(), a.Over()) })
	return overruns
}
