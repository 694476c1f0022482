package query

import (
	"slices"
	"sync"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Facet is something that a list can be filtered by.
type Facet int

const (
	ByProject Facet = iota
	ByZone
	ByState
	ByPhase
	ByTier
	ByType
	ByFamily
	ByOwner
	ByRunsIn
	// ByPlainState is what a row of Compute Engine shows as its state.
	ByPlainState
	// ByShownState is the state as any row words it.
	ByShownState
	BySource
	// byUseAsRead is the use at the time of its last read.
	byUseAsRead
	byPublicPhase
	byCause
	byOwnedBy
	byCollection
	byList
	// byPhrase is the one facet of which an entry has several values.
	byPhrase
	facets
)

func (f Facet) of(e *fleet.Entry) string {
	switch f {
	case ByProject:
		return e.Name.Project
	case ByZone:
		return e.Name.Zone
	case ByState:
		return stateWord(e)
	case ByPhase:
		return string(e.Phase())
	case ByTier:
		return string(e.EffectiveTier())
	case ByType:
		return e.Shape.Type
	case ByFamily:
		return e.Shape.Family
	case ByOwner:
		return e.Owner()
	case byOwnedBy:
		return e.OwnedBy
	}
	return f.ofAnySource(e)
}

// ofAnySource has the facets by which a list of several sources is told apart.
func (f Facet) ofAnySource(e *fleet.Entry) string {
	switch {
	case f == ByRunsIn:
		return e.RunsIn
	case f == ByPlainState:
		return plainState(e)
	case f == ByShownState && e.Deleted():
		return ""
	case f == ByShownState:
		return text.Keyword(e.ShownState())
	case f == byUseAsRead:
		return string(e.UseState(useReadAt(e.Whole())))
	case f == BySource:
		return string(e.Name.Source())
	case f == byPublicPhase:
		return e.PublicPhase()
	case f == byCause:
		return string(e.State.Cause)
	case f == byCollection:
		return string(e.Name.Collection)
	case e.Parent == nil:
		return string(Fleet)
	}
	return ""
}

// index lets a page filter the fleet without touching each entry, so that its time hardly grows with the fleet.
type index struct {
	entries []*fleet.Entry
	byValue [facets]map[string]positions
	// mayBeTroubled are the only entries that can be in trouble, now or as time passes.
	mayBeTroubled positions
	// orphans are the members whose parent is not listed.
	orphans positions
	// folded are the options that pages show only as part of their race.
	folded positions
	// trigrams is nil in an index that is used once.
	trigrams *trigrams
	// rootsByState is the order of the fleet page. Its first viewer works it out for all.
	rootsByState []int
	ordering     sync.Once
	choices      choiceSets
}

// newIndex is for a list that is filtered once.
func newIndex(entries []*fleet.Entry) *index {
	all := splice{entries: entries, added: make([]int, len(entries))}
	for i := range entries {
		all.added[i] = i
	}
	return new(index).next(&all)
}

// next moves the bits of the entries that stay, and looks only at those that are new.
func (x *index) next(change *splice) *index {
	next := &index{entries: change.entries, mayBeTroubled: change.move(x.mayBeTroubled), orphans: change.move(x.orphans), folded: change.move(x.folded)}
	for f := range facets {
		next.byValue[f] = make(map[string]positions, len(x.byValue[f]))
		for value, set := range x.byValue[f] {
			if moved := change.move(set); !moved.empty() {
				next.byValue[f][value] = moved
			}
		}
	}
	for _, i := range change.added {
		next.add(i)
	}
	if x.trigrams != nil {
		next.trigrams = x.trigrams.next(change)
	}
	return next
}

func (x *index) add(i int) {
	e := x.entries[i]
	for f := range byPhrase {
		x.addTo(f, f.of(e), i)
	}
	for _, phrase := range appendPhrases(make([]string, 0, 8), e) {
		x.addTo(byPhrase, phrase, i)
	}
	if !e.Calm {
		x.mayBeTroubled.add(i)
	}
	if e.Parent == nil && !e.Standalone() {
		x.orphans.add(i)
	}
	if e.FoldedIntoRace() {
		x.folded.add(i)
	}
}

func (x *index) addTo(f Facet, value string, i int) {
	set := x.byValue[f][value]
	if set == nil {
		set = noPositions(len(x.entries))
		x.byValue[f][value] = set
	}
	set.add(i)
}

func (x *index) everything() positions {
	return x.meeting(condition{facets: []Facet{byCollection}})
}

func (x *index) meeting(c condition) positions {
	met := noPositions(len(x.entries))
	for _, facet := range c.facets {
		for value, set := range x.byValue[facet] {
			if fleet.Allows(c.wanted, value) {
				met.addAll(set)
			}
		}
	}
	if c.or != nil {
		met.addAll(x.meeting(*c.or))
	}
	return met
}

// narrow removes the candidates that do not match.
func (x *index) narrow(candidates positions, f Filter, feeds fleet.Feeds, now time.Time) {
	for _, c := range f.conditions() {
		candidates.keepOnly(x.meeting(c))
	}
	switch f.Health {
	case "unhealthy":
		candidates.keepOnly(x.mayBeTroubled)
	case "maintenance":
		candidates.keepOnly(x.meeting(condition{wanted: []string{maintenancePhrase}, facets: []Facet{byPhrase}}))
	}
	if len(f.terms) > 0 {
		x.search(candidates, f.terms, feeds, now)
	}
	if f.Health == "" && len(f.Uses) == 0 && f.paste == nil {
		return
	}
	for i := range candidates.all() {
		if e := x.entries[i]; !f.matchesHealth(e, feeds, now) || !f.matchesUse(e, now) || f.paste != nil && !f.paste.finds(e) {
			candidates.remove(i)
		}
	}
}

func (x *index) appendEntries(entries []*fleet.Entry, set positions) []*fleet.Entry {
	entries = slices.Grow(entries, set.count())
	for i := range set.all() {
		entries = append(entries, x.entries[i])
	}
	return entries
}

// Select filters entries that are in no snapshot, such as deleted ones, and keeps their order.
func (f Filter) Select(entries []*fleet.Entry, feeds fleet.Feeds, now time.Time) []*fleet.Entry {
	x := newIndex(entries)
	matches := x.everything()
	x.narrow(matches, f, feeds, now)
	return x.appendEntries(nil, matches)
}
