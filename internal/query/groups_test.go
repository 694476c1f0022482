package query

import (
	"slices"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

const reader = "me@lab.example"

// randomSnapshots have races, of which some are the reader's.
func randomSnapshots(yield func(*Snapshot) bool) {
	f := newRandomFleet()
	snapshot := NewSnapshot(nil, f.annotations)
	for range 20 {
		races := f.races(f.IntN(6))
		for i, race := range races {
			race.Author = oneOf(f, reader, "other@lab.example")
			races[i] = NewRace(*race.Rule)
		}
		f.annotations.SetRaces(races)
		if snapshot = snapshot.Next(f.change(30), f.annotations); !yield(snapshot) {
			return
		}
	}
}

func TestAlarmsThenTheReadersOwnComeFirstAndTheOrderIsOtherwiseKept(t *testing.T) {
	t.Parallel()
	now, moved := time.Time{}, 0
	rank := func(e *fleet.Entry) int {
		return 2*fleet.CountTrue(e.Raised(now).Level != fleet.Alarm) + fleet.CountTrue(e.OwnedBy != reader)
	}
	for snapshot := range randomSnapshots {
		for _, collection := range []fleet.Collection{Fleet, fleet.Nodes} {
			forAll := snapshot.Rows(collection, Filter{}, "", "", now)
			want := slices.SortedStableFunc(slices.Values(forAll), func(a, b *fleet.Entry) int { return rank(a) - rank(b) })
			if !slices.Equal(snapshot.Rows(collection, Filter{}, "", reader, now), want) {
				t.Fatalf("the reader's %s is out of order", collection)
			}
			moved += fleet.CountTrue(!slices.Equal(forAll, want))
		}
	}
	if moved == 0 {
		t.Error("no row ever moved forward")
	}
}

func TestPagesOfGroupsListEachRowOnceAndAddUpToTheTotals(t *testing.T) {
	t.Parallel()
	const pageSize = 17
	now := time.Time{}
	for snapshot := range randomSnapshots {
		rows, totals := snapshot.Rows(Fleet, Filter{}, "", reader, now), snapshot.Totals(now)
		for _, by := range Groupings() {
			listed, groups := map[*fleet.Entry]int{}, map[GroupKey]Group{}
			for first := 0; first < len(rows); first += pageSize {
				for _, group := range by.Page(rows, reader, first, first+pageSize, now) {
					earlier, seen := groups[group.GroupKey]
					if seen != group.Continued || seen && (earlier.Running != group.Running || earlier.Size != group.Size) {
						t.Fatalf("by %s, %v differs from one page to the next", by, group.GroupKey)
					}
					groups[group.GroupKey] = group
					for _, e := range group.Rows {
						listed[e]++
					}
				}
			}
			if slices.ContainsFunc(rows, func(e *fleet.Entry) bool { return listed[e] != 1 }) {
				t.Fatalf("by %s, a row is missing or repeated", by)
			}
			var running, waiting int
			for _, group := range groups {
				running, waiting = running+group.Running.Chips, waiting+group.Waiting.Chips
			}
			if running != totals.Running.Chips || waiting != totals.Waiting.Chips {
				t.Fatalf("by %s, %d chips run and %d wait, want %d and %d", by, running, waiting, totals.Running.Chips, totals.Waiting.Chips)
			}
		}
	}
}
