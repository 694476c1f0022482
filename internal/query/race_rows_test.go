package query

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

// races draws races that have some of the fleet's requests as options.
func (f *randomFleet) races(count int) (races []*Race) {
	for i := range count {
		rule := fleet.Rule{ID: fmt.Sprint(i), Kind: fleet.RaceRule, Project: "lab", Status: fleet.RuleRunning}
		rule.Race.RequestID, rule.Race.Round.Began = fmt.Sprint("race-", i), time.Unix(f.Int64N(3), 0)
		for range 1 + f.IntN(fleet.MaxRaceOptions) {
			name := f.name()
			rule.Race.Options = append(rule.Race.Options, fleet.RaceOption{Target: name.Sibling(fleet.Requests, name.ID), Shape: fleet.ShapeOfType("v6e-8")})
		}
		races = append(races, NewRace(rule))
	}
	return races
}

func TestRowsAreTheTableInItsOrderWithEachRaceFoldedIntoOne(t *testing.T) {
	t.Parallel()
	f, now := newRandomFleet(), time.Time{}
	snapshot, folded := NewSnapshot(nil, f.annotations), 0
	for range 40 {
		f.annotations.SetRaces(f.races(f.IntN(20)))
		snapshot = snapshot.Next(f.change(30), f.annotations)
		afresh := NewSnapshot(slices.Collect(maps.Values(f.live)), f.annotations)
		for _, order := range []Order{"", "state", "-name"} {
			want := slices.DeleteFunc(afresh.Table(Fleet, Filter{}, order, now), (*fleet.Entry).FoldedIntoRace)
			rows := snapshot.Rows(Fleet, Filter{}, order, "", now)
			resources := slices.DeleteFunc(slices.Clone(rows), (*fleet.Entry).IsRaceRow)
			if !slices.EqualFunc(resources, want, func(a, b *fleet.Entry) bool { return a.Resource == b.Resource }) {
				t.Fatalf("in order %q the rows differ from the table", order)
			}
			if len(rows) != len(want)+len(snapshot.Races()) || len(rows) != snapshot.RowCount(Fleet) {
				t.Fatalf("%d rows for %d resources and %d races", len(rows), len(want), len(snapshot.Races()))
			}
			folded += snapshot.Count(Fleet) - len(want)
		}
		calm := slices.DeleteFunc(snapshot.Rows(Fleet, Filter{}, "", "", now), func(e *fleet.Entry) bool { return e.Trouble(now) >= fleet.Notice })
		if !slices.IsSortedFunc(calm, byState) {
			t.Fatal("a race is out of order")
		}
	}
	if folded == 0 {
		t.Error("no option was ever folded")
	}
}
