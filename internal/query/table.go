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
	return s.sorted(collection, s.matching(collection, f, now), nil, order, "", now)
}

func (s *Snapshot) matching(collection fleet.Collection, f Filter, now time.Time) positions {
	matches := s.positionsOf(collection)
	s.index.narrow(matches, f, s.Feeds, now)
	return matches
}

// sorted uses up matches. Only Fleet has raceRows. The empty order has alarms, then the reader's own, then notices, then the rest.
// It splits bitmaps and sorts only what is troubled, so an order for each reader costs no more than one for all.
func (s *Snapshot) sorted(collection fleet.Collection, matches positions, raceRows []*fleet.Entry, order Order, reader string, now time.Time) []*fleet.Entry {
	x, rows := s.index, make([]*fleet.Entry, 0, matches.count()+len(raceRows))
	if compare := order.comparison(now); compare != nil {
		rows = append(x.appendEntries(rows, matches), raceRows...)
		slices.SortStableFunc(rows, compare)
		return rows
	}
	appendCalm := func(set positions, races []*fleet.Entry) []*fleet.Entry {
		if collection == Fleet {
			return insertByState(x.appendByState(rows, set), len(rows), races)
		}
		return x.appendEntries(rows, set)
	}
	isOwn := func(e *fleet.Entry) bool { return reader != "" && e.OwnedBy == reader }
	alarms, notices := partition(x.takeTroubled(collection, matches, now), raisesAlarm(now))
	ownAlarms, alarms := partition(alarms, isOwn)
	ownNotices, notices := partition(notices, isOwn)
	ownRaces, raceRows := partition(raceRows, isOwn)

	rows = append(append(append(rows, ownAlarms...), alarms...), ownNotices...)
	rows = appendCalm(x.takeOwned(reader, matches), ownRaces)
	rows = append(rows, notices...)
	return appendCalm(matches, raceRows)
}

// takeTroubled removes those with an alarm or a notice from a set, and lists them.
func (x *index) takeTroubled(collection fleet.Collection, set positions, now time.Time) (troubled []*fleet.Entry) {
	for i := range x.mayBeTroubled.all() {
		if set.has(i) && x.entries[i].Health(now).Level >= fleet.Notice {
			troubled = append(troubled, x.entries[i])
			set.remove(i)
		}
	}
	if collection == Fleet {
		slices.SortStableFunc(troubled, byState)
	}
	return troubled
}

// takeOwned moves one person's entries out of a set, into a new one.
func (x *index) takeOwned(owner string, set positions) positions {
	owned := noPositions(len(x.entries))
	if owner != "" {
		owned.addAll(x.byValue[byOwnedBy][owner])
	}
	owned.keepOnly(set)
	set.removeAll(owned)
	return owned
}
