package query

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Rows is Table as a page lists it: in Fleet, one row stands for all the options of a race.
// The empty order brings the reader's own forward.
func (s *Snapshot) Rows(collection fleet.Collection, f Filter, order Order, reader string, now time.Time) []*fleet.Entry {
	matches := s.matching(collection, f, now)
	if collection != Fleet || len(s.races) == 0 {
		return s.sorted(collection, matches, nil, order, reader, now)
	}
	var raceRows []*fleet.Entry
	for _, race := range s.racesMatching(f, matches, now) {
		if race.hasRow() {
			raceRows = append(raceRows, race.Row)
		}
	}
	matches.removeAll(s.index.folded)
	return s.sorted(Fleet, matches, raceRows, order, reader, now)
}

// RowCount is how many Rows there are without a filter.
func (s *Snapshot) RowCount(collection fleet.Collection) int {
	if collection != Fleet {
		return s.Count(collection)
	}
	rows := s.positionsOf(Fleet)
	rows.removeAll(s.index.folded)
	count := rows.count()
	for _, race := range s.races {
		count += fleet.CountTrue(race.hasRow())
	}
	return count
}

// racesMatching lists those of which any option matches, as it is asked for or as it now stands among matches.
func (s *Snapshot) racesMatching(f Filter, matches positions, now time.Time) []*Race {
	if f.Empty() || len(s.races) == 0 {
		return s.races
	}
	found := map[string]bool{}
	for _, standIn := range f.Select(s.standIns(), s.Feeds, now) {
		found[standIn.Race.Rule.ID] = true
	}
	for i := range s.index.folded.all() {
		if matches.has(i) {
			found[s.index.entries[i].Race.Rule.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.races), func(race *Race) bool { return !found[race.ID] })
}

// racesCutTo lists the races that match, each as the largest of its options that do.
func (s *Snapshot) racesCutTo(f Filter, now time.Time) (races []*Race) {
	if len(s.races) == 0 {
		return nil
	}
	for _, race := range s.racesMatching(f, s.matching(Fleet, f, now), now) {
		if standIns := f.Select(race.standIns, s.Feeds, now); len(standIns) > 0 {
			race = &Race{Rule: race.Rule, Row: largest(standIns), standIns: standIns}
		}
		races = append(races, race)
	}
	return races
}

// standIns are those of every race that has a row.
func (s *Snapshot) standIns() (standIns []*fleet.Entry) {
	for _, race := range s.races {
		if race.hasRow() {
			standIns = append(standIns, race.standIns...)
		}
	}
	return standIns
}

// insertByState merges a few entries into rows, which are in order of state from start on. It moves each row at most once.
func insertByState(rows []*fleet.Entry, start int, few []*fleet.Entry) []*fleet.Entry {
	slices.SortFunc(few, byState)
	end := len(rows)
	rows = append(rows, few...)
	for i, e := range slices.Backward(few) {
		before, _ := slices.BinarySearchFunc(rows[start:end], e, byState)
		before += start
		copy(rows[before+i+1:], rows[before:end])
		rows[before+i], end = e, before
	}
	return rows
}

// addRaces counts each undecided race once, as its largest option.
func (t *Totals) addRaces(races []*Race, feeds fleet.Feeds, now time.Time) {
	for _, race := range races {
		if race.Undecided() {
			var one Tally
			one.count(race.Row)
			t.Waiting.add(one, race.Race.Stale(feeds, now))
			t.noteWait(race.Row.StateSince)
		}
	}
}

// onePerRace keeps only the first of the options that are folded into each race.
func onePerRace(entries []*fleet.Entry) []*fleet.Entry {
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(e *fleet.Entry) bool {
		if !e.FoldedIntoRace() {
			return false
		}
		repeated := seen[e.Race.Rule.ID]
		seen[e.Race.Rule.ID] = true
		return repeated
	})
}
