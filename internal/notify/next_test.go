package notify

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

func TestWhatARuleDoesNextFollowsItsBudget(t *testing.T) {
	t.Parallel()
	now := time.Date(2031, 1, 1, 12, 0, 0, 0, time.UTC)
	earlier := []time.Time{now.Add(-10 * time.Minute), now.Add(-2 * time.Hour)}
	filed := []*fleet.Action{{FinishedAt: earlier[0]}, {FinishedAt: earlier[1]}}
	for want, terms := range map[string]fleet.Again{
		"get it back.|starts again.":  {PerHour: 2, PerDay: 3, Until: now.Add(time.Hour)},
		"12:50|12:50":                 {PerHour: 1, PerDay: 3, Until: now.Add(time.Hour)},
		"10:00|10:00":                 {PerHour: 2, PerDay: 2, Until: now.Add(48 * time.Hour)},
		"it stays down|it stays down": {PerHour: 2, PerDay: 2, Until: now.Add(time.Hour)},
	} {
		ofRequeue, ofRace, _ := strings.Cut(want, "|")
		kept := &fleet.Rule{KeepAlive: fleet.KeepAlive{PerHour: terms.PerHour, PerDay: terms.PerDay, Until: terms.Until}}
		race := &fleet.Rule{Status: fleet.RaceWon, Race: fleet.Race{Again: terms, Round: fleet.Round{Restarts: earlier}}}
		for _, c := range [][2]string{{nextOfAutoRequeue(kept, filed, now), ofRequeue}, {nextOfRace(race, fleet.Announcement{}, now), ofRace}} {
			if !strings.Contains(strings.ToLower(c[0]), c[1]) {
				t.Errorf("%q lacks %q", c[0], c[1])
			}
		}
	}
}

func TestNothingIsPromisedThatARuleCannotDo(t *testing.T) {
	t.Parallel()
	name := fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Requests, ID: "run"}
	for _, kind := range []fleet.RuleKind{fleet.KeepAliveRule, fleet.RaceRule} {
		rule := &fleet.Rule{Kind: kind, Status: fleet.RuleRunning, Reason: fleet.ReasonReadOnly}
		o := outlook{
			snapshot: &query.Snapshot{}, scope: fleet.Scope{Projects: []string{"lab"}, Sources: fleet.Sources()}, rules: map[fleet.Name][]*fleet.Rule{name: {rule}},
		}
		got, err := o.next(t.Context(), fleet.Announcement{Topic: fleet.TopicPreempted, Name: name}, fleet.Stint{})
		if err != nil || got != "tpuboard is read-only, so nothing brings it back." {
			t.Errorf("%s: %q, %v", kind, got, err)
		}
	}
	got := nextOfAutoRequeue(&fleet.Rule{Reason: fleet.ReasonOverLimit, KeepAlive: fleet.KeepAlive{Grace: time.Minute}}, nil, time.Now())
	if got != "Auto-requeue will try to get it back, once the limit on chips allows." {
		t.Errorf("over a limit: %q", got)
	}
}

func TestALoneNodeIsDownUntilItIsReplaced(t *testing.T) {
	t.Parallel()
	name := fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Nodes, ID: "solo"}
	a := fleet.Announcement{Topic: fleet.TopicPreempted, Name: name, Resource: 1, Owner: "ada"}
	node := func(key int64, stage fleet.Stage, owner string) *fleet.Entry {
		r := &fleet.Resource{Name: name, Facts: fleet.Facts{State: fleet.State{Stage: stage}}}
		r.Key = key
		return &fleet.Entry{Resource: r, OwnedBy: owner}
	}
	for want, e := range map[string]*fleet.Entry{
		"It stays down until someone replaces it.":                 node(1, fleet.Ended, "ada"),
		"It is running again.":                                     node(2, fleet.Up, "ada"),
		"It no longer exists, and its name is now someone else's.": node(2, fleet.Up, "bob"),
	} {
		if got := cmp.Or(whatFollowed(a, e), withoutRule(a, e)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
