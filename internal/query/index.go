package query

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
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
	byOwnedBy
	facets
)

func (f Facet) of(e *fleet.Entry) string {
	switch f {
	case ByProject:
		return e.Name.Project
	case ByZone:
		return e.Name.Zone
	case ByState:
		return e.State.Word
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
	default:
		return e.OwnedBy
	}
}

// positions is a set of places in a list, one bit for each.
type positions []uint64

func noPositions(size int) positions { return make(positions, (size+63)/64) }

func (p positions) add(i int) { p[i/64] |= 1 << (i % 64) }

func (p positions) remove(i int) { p[i/64] &^= 1 << (i % 64) }

func (p positions) has(i int) bool { return p[i/64]&(1<<(i%64)) != 0 }

func (p positions) count() (n int) {
	for _, word := range p {
		n += bits.OnesCount64(word)
	}
	return n
}

func (p positions) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range p {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// index lets a page filter a collection without touching each entry, so that its time hardly grows with the fleet.
type index struct {
	entries []*fleet.Entry
	byValue [facets]map[string]positions
	// mayBeTroubled are the only entries that can be in trouble, now or as time passes.
	mayBeTroubled []int
}

func newIndex(entries []*fleet.Entry) *index {
	x := &index{entries: entries}
	for f := range facets {
		x.byValue[f] = map[string]positions{}
	}
	for i, e := range entries {
		for f := range facets {
			value := f.of(e)
			set := x.byValue[f][value]
			if set == nil {
				set = noPositions(len(entries))
				x.byValue[f][value] = set
			}
			set.add(i)
		}
		if !e.Calm {
			x.mayBeTroubled = append(x.mayBeTroubled, i)
		}
	}
	return x
}

func (x *index) matching(f Filter, feeds fleet.Feeds, now time.Time) positions {
	matches := noPositions(len(x.entries))
	for _, set := range x.byValue[ByProject] {
		for i, word := range set {
			matches[i] |= word
		}
	}
	for _, c := range f.conditions() {
		met := noPositions(len(x.entries))
		for _, facet := range c.facets {
			for value, set := range x.byValue[facet] {
				if fleet.Allows(c.wanted, value) {
					for i, word := range set {
						met[i] |= word
					}
				}
			}
		}
		for i, word := range met {
			matches[i] &= word
		}
	}
	if f.Health != "" || len(f.terms) > 0 {
		for i := range matches.all() {
			if !f.matchesHealth(x.entries[i], feeds, now) || !f.matchesSearch(x.entries[i]) {
				matches.remove(i)
			}
		}
	}
	return matches
}

// Select filters entries that are in no snapshot, such as deleted ones, and keeps their order.
func (f Filter) Select(entries []*fleet.Entry, feeds fleet.Feeds, now time.Time) (selected []*fleet.Entry) {
	for i := range newIndex(entries).matching(f, feeds, now).all() {
		selected = append(selected, entries[i])
	}
	return selected
}

// States lists those that occur, from running to gone.
func (s *Snapshot) States(collection fleet.Collection) (states []fleet.State) {
	x := s.indexOf(collection)
	for word, set := range x.byValue[ByState] {
		for i := range set.all() {
			if word != "" {
				states = append(states, x.entries[i].State)
			}
			break
		}
	}
	slices.SortFunc(states, compareStateOrder)
	return states
}

// Values lists what occurs of a facet, in natural order.
func (s *Snapshot) Values(collection fleet.Collection, facet Facet) []string {
	return slices.DeleteFunc(slices.SortedFunc(maps.Keys(s.indexOf(collection).byValue[facet]), text.CompareNatural), func(value string) bool { return value == "" })
}

// Table returns, in a new slice, what matches a filter. The empty order, or one that is not known, puts trouble first.
func (s *Snapshot) Table(collection fleet.Collection, f Filter, order Order, now time.Time) []*fleet.Entry {
	x := s.indexOf(collection)
	matches := x.matching(f, s.Feeds, now)
	rows, compare := make([]*fleet.Entry, 0, matches.count()), order.comparison(now)
	if compare == nil {
		for _, i := range x.mayBeTroubled {
			if matches.has(i) && x.entries[i].Health(now).Level >= fleet.Notice {
				rows = append(rows, x.entries[i])
				matches.remove(i)
			}
		}
		alarmsFirst(rows, now)
	}
	for i := range matches.all() {
		rows = append(rows, x.entries[i])
	}
	if compare != nil {
		slices.SortStableFunc(rows, compare)
	}
	return rows
}
