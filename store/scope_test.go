package store

import (
	"slices"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func (f *fixture) readEverywhere() {
	must(f.t, f.SaveReading(f.t.Context(), Reading{Place: everywhere, Began: f.now}))
}

func TestAZoneThatLeavesIsUnwatchedForJustThatTime(t *testing.T) {
	t.Parallel()
	for _, back := range [][]string{nil, {"us-east5-b", name.Zone}} {
		f := open(t)
		created := f.now
		f.list(f.Mark(), seen(created, active, `{}`))
		f.readEverywhere()
		f.now = f.now.Add(time.Second)
		f.readEverywhere()
		left, key := f.now, f.find().Key

		must(t, f.Watch(t.Context(), []string{"lab"}, []string{"us-east5-b"}))
		must(t, f.SaveFound(t.Context(), seen(created, provisioning, `{"late":1}`), f.Mark()))
		for range 10 { // the rest of the project stays fresh
			f.now = f.now.Add(time.Second)
			f.readEverywhere()
		}
		if live := f.Live(everywhere); len(live) > 0 {
			t.Fatalf("it still shows %v", live[0].Name)
		}

		must(t, f.Watch(t.Context(), []string{"lab"}, back))
		if got := f.find(); got.Key != key || got.State != active || !f.Feeds().Stale(name, f.now) {
			t.Fatalf("zones %v: it came back as %d %s, or fresh", back, got.Key, got.State)
		}
		f.readEverywhere()
		gaps, err := f.Gaps(t.Context(), left)
		must(t, err)
		gaps = slices.DeleteFunc(gaps, func(gap fleet.Gap) bool { return gap.Zone != name.Zone && gap.Zone != fleet.AllZones })
		if len(gaps) != 1 || !gaps[0].Began.Equal(left) || !gaps[0].Ended.Equal(f.now) || f.Feeds().Stale(name, f.now) {
			t.Errorf("zones %v: gaps %+v, want one from %s", back, gaps, left)
		}
	}
}

func TestAnAddedZoneIsNotTakenToHaveBeenRead(t *testing.T) {
	t.Parallel()
	f := open(t)
	must(t, f.Watch(t.Context(), []string{"lab"}, []string{"us-east5-b"}))
	f.readEverywhere()
	must(t, f.Watch(t.Context(), []string{"lab"}, []string{"us-east5-b", name.Zone}))
	f.list(f.Mark(), seen(f.now.Add(-time.Hour), active, `{}`))
	if f.find().Witnessed || f.Feeds().StaleAt(everywhere.In("us-east5-b"), f.now) {
		t.Error("its first read counts as a change, or the old zone has turned stale")
	}
}
