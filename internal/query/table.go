package query

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// positionsOf returns a new set, of what the snapshot shows of a collection.
func (s *Snapshot) positionsOf(collection fleet.Collection) positions {
	set := noPositions(len(s.index.entries))
	if collection == Fleet {
		set.addAll(s.index.byValue[byList][string(Fleet)])
	} else {
		set.addAll(s.index.byValue[byCollection][string(collection)])
	}
	set.keepOnly(s.shown)
	return set
}

// examples has one entry for each value that occurs of a facet.
func (s *Snapshot) examples(listed positions, facet Facet) (examples []*fleet.Entry) {
	for value, set := range s.index.byValue[facet] {
		if i, found := set.firstIn(listed); found && value != "" {
			examples = append(examples, s.index.entries[i])
		}
	}
	return examples
}

// Values lists what occurs of a facet, in natural order.
func (s *Snapshot) Values(collection fleet.Collection, facet Facet) (values []string) {
	for _, e := range s.examples(s.positionsOf(collection), facet) {
		values = append(values, facet.of(e))
	}
	if collection == Fleet {
		for _, standIn := range append(s.standIns(), s.Pending(Fleet, Filter{}, time.Time{})...) {
			if value := facet.of(standIn); value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	slices.SortFunc(values, text.CompareNatural)
	return values
}

// Table returns, in a new slice, what matches a filter. The empty order, or one that is not known, puts trouble first.
func (s *Snapshot) Table(collection fleet.Collection, f Filter, order Order, now time.Time) []*fleet.Entry {
	return s.sorted(collection, s.matching(collection, f, now), nil, order, now)
}

func (s *Snapshot) matching(collection fleet.Collection, f Filter, now time.Time) positions {
	matches := s.positionsOf(collection)
	s.index.narrow(matches, f, s.Feeds, now)
	return matches
}

// sorted uses up matches. Only Fleet has raceRows.
func (s *Snapshot) sorted(collection fleet.Collection, matches positions, raceRows []*fleet.Entry, order Order, now time.Time) []*fleet.Entry {
	x, rows := s.index, make([]*fleet.Entry, 0, matches.count()+len(raceRows))
	if compare := order.comparison(now); compare != nil {
		rows = append(x.appendEntries(rows, matches), raceRows...)
		slices.SortStableFunc(rows, compare)
		return rows
	}
	for i := range x.mayBeTroubled.all() {
		if matches.has(i) && x.entries[i].Health(now).Level >= fleet.Notice {
			rows = append(rows, x.entries[i])
			matches.remove(i)
		}
	}
	if collection == Fleet {
		slices.SortStableFunc(rows, byState)
		alarmsFirst(rows, now)
		return insertByState(x.appendByState(rows, matches), len(rows), raceRows)
	}
	alarmsFirst(rows, now)
	return x.appendEntries(rows, matches)
}
