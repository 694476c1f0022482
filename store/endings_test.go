package store

import (
	"fmt"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

func TestARecapHasTheReadersOwnLossesHoweverManyFollowedThem(t *testing.T) {
	f := openForHistory(t)
	f.SetPolicy(&access.Policy{Owners: []access.OwnerRule{{Person: "ann@example.org", Pattern: "ann-*"}}})
	created := f.now
	lose := func(ids ...string) {
		for _, state := range []fleet.State{active, preempted} {
			f.now = f.now.Add(time.Second)
			var items []fleet.Observation
			for _, id := range ids {
				item := seen(created, state, `{}`)
				item.Name.ID = id
				items = append(items, item)
			}
			f.list(f.Mark(), items...)
		}
	}
	lose("ann-listed", "ann-deleted", "early")
	must(t, f.SaveAbsent(t.Context(), name.Sibling(fleet.Requests, "ann-deleted"), f.Mark()))
	var others []string
	for i := range query.MaxEndings {
		others = append(others, fmt.Sprint("other-", i))
	}
	lose(others...)
	lose("ann-latest")

	absences := []query.Absence{{Began: created, Ended: f.now}}
	endings, err := f.EndingsFor(t.Context(), "ann@example.org", absences, historyProjects)
	must(t, err)
	snapshot, err := f.Snapshot(t.Context())
	must(t, err)
	recap, own := snapshot.Recap("ann@example.org", absences, endings), map[string]int{}
	for _, loss := range recap.Down {
		if loss.Mine {
			own[loss.Name.ID] = loss.Times
		}
	}
	if fmt.Sprint(own) != "map[ann-deleted:1 ann-latest:1 ann-listed:1]" || !recap.Partial || len(recap.Down) != query.MaxEndings+2 {
		t.Errorf("the reader's own are %v, of %d; partial: %t", own, len(recap.Down), recap.Partial)
	}
}
