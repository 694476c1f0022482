package capacity

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// waitingLab has two projects, in which a test can add requests that have waited for a minute.
func waitingLab(t *testing.T) (a *Advisor, add func(project string, requests int)) {
	now, added := time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC), 0
	db, err := store.Open(t.Context(), store.Options{
		Path: filepath.Join(t.TempDir(), "lab.db"), Scope: fleet.Scope{Projects: []string{"one", "two"}}, Interval: time.Hour,
		Now: func() time.Time { return now }, Disposable: true,
	})
	must(t, err)
	t.Cleanup(func() { db.Close() })
	return &Advisor{Store: db}, func(project string, requests int) {
		place := fleet.Place{Source: fleet.TPUSource, Project: project, Zone: fleet.AllZones}
		must(t, db.SaveReading(t.Context(), store.Reading{Place: place, Began: now}))
		var items []fleet.Observation
		for range requests {
			added++
			items = append(items, fleet.Observation{
				Name: fleet.Name{Project: project, Zone: "us-east5-a", Collection: fleet.Requests, ID: fmt.Sprint("run-", added)}, CreateTime: now,
				Facts: fleet.Facts{State: fleet.State{Word: "ACCEPTED", Stage: fleet.Queued}, Shape: fleet.ShapeOfType("v6e-8")}, Document: []byte(`{}`),
			})
		}
		listing := db.BeginListing(place, fleet.Requests)
		must(t, listing.Add(t.Context(), items))
		_, err := listing.Finish(t.Context())
		must(t, err)
		now = now.Add(time.Minute)
	}
}

// expectWaits takes -1 for no estimate yet.
func expectWaits(t *testing.T, a *Advisor, want int, projects ...string) {
	t.Helper()
	all, err := a.WaitStatsByKind(t.Context(), projects)
	must(t, err)
	got := -fleet.CountTrue(all == nil)
	for _, e := range all {
		got += e.Wait.Subjects
	}
	if got != want {
		t.Errorf("%v have %d waits, want %d", projects, got, want)
	}
}

func TestASmallHistoryIsFollowedAtOnceForEachViewersProjects(t *testing.T) {
	a, add := waitingLab(t)
	expectWaits(t, a, 0, "one", "two")
	add("one", 3)
	add("two", 4)
	expectWaits(t, a, 7, "one", "two")
	expectWaits(t, a, 3, "one")
	expectWaits(t, a, 0)
}

func TestNoPageEstimatesALargeHistory(t *testing.T) {
	a, add := waitingLab(t)
	add("one", fewTimings)
	expectWaits(t, a, -1, "one")
	must(t, a.refresh(t.Context()))
	add("one", 1)
	expectWaits(t, a, fewTimings, "one")
	must(t, a.refresh(t.Context()))
	expectWaits(t, a, fewTimings+1, "one")
}
