package query

import (
	"maps"
	"slices"

	"tpuboard/internal/fleet"
)

// Watched leaves out the actions, leases, asks and races that wait in projects and zones which are no longer watched.
func (a Annotations) Watched(scope fleet.Scope) Annotations {
	hidden := func(name fleet.Name) bool { return !scope.Watches(name.Place()) }
	a.Unfinished, a.Leases = without(a.Unfinished, hidden), without(a.Leases, hidden)
	a.Asks = slices.DeleteFunc(slices.Clone(a.Asks), func(ask *fleet.Ask) bool { return hidden(ask.Target) })
	a.races = slices.DeleteFunc(slices.Clone(a.races), func(race *Race) bool {
		return !slices.ContainsFunc(race.Race.Options, func(option fleet.RaceOption) bool { return !hidden(option.Target) })
	})
	a.races = racesWithin(a.races, scope.Projects)
	return a
}

// without copies the map only if something is hidden, which is rare.
func without[V any](all map[fleet.Name]V, hidden func(fleet.Name) bool) map[fleet.Name]V {
	for name := range all {
		if hidden(name) {
			kept := maps.Clone(all)
			maps.DeleteFunc(kept, func(name fleet.Name, _ V) bool { return hidden(name) })
			return kept
		}
	}
	return all
}
