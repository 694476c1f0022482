package query

import (
	"fmt"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func TestStrayPreemptionsNeitherSplitAStormNorMakeItLookNew(t *testing.T) {
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	var all []Preemption
	for i, each := range []struct{ minute, chips int }{{0, 4}, {9, 64}, {11, 64}, {18, 8}, {40, 8}} {
		entry := &fleet.Entry{Resource: &fleet.Resource{}}
		entry.Name.ID, entry.Shape.Chips = fmt.Sprint("run-", i), each.chips
		all = append(all, Preemption{fleet.Event{Name: entry.Name, Time: start.Add(time.Duration(each.minute) * time.Minute)}, entry})
	}
	wave := LatestLargeWave(all, 10000)
	if wave == nil || wave.Chips != 136 || wave.Time.Sub(start) != 11*time.Minute {
		t.Errorf("got %+v", wave)
	}
}
