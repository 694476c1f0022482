package store

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

var (
	loneNode  = name.Sibling(fleet.Nodes, "lone")
	stopped   = fleet.State{Word: "STOPPED", Stage: fleet.Stopped}
	repairing = fleet.State{Word: "REPAIRING", Stage: fleet.Repairing}
	ending    = fleet.State{Word: "SUSPENDING", Stage: fleet.Ending, Cause: fleet.Preempted}
	preempted = fleet.State{Word: "SUSPENDED", Stage: fleet.Ended, Cause: fleet.Preempted}
	gone      = fleet.State{}
)

// watched is one resource that is polled once a second.
type watched struct {
	*fixture
	item  fleet.Observation
	start time.Time
}

func watch(t *testing.T, name fleet.Name) *watched {
	f := open(t)
	facts := fleet.Facts{Shape: fleet.Shape{Type: "v6e-8", Slices: 1}, Tier: fleet.Spot}
	return &watched{f, fleet.Observation{Name: name, CreateTime: f.now, Facts: facts, Document: []byte(`{}`)}, f.now}
}

func (w *watched) poll(states ...fleet.State) {
	for _, state := range states {
		w.item.Facts.State = state
		if state == gone {
			must(w.t, w.SaveAbsent(w.t.Context(), w.item.Name, w.Mark()))
		} else {
			must(w.t, w.SaveFound(w.t.Context(), w.item, w.Mark()))
		}
		must(w.t, w.SaveReading(w.t.Context(), Reading{Place: everywhere, Began: w.now}))
		w.now = w.now.Add(time.Second)
	}
}

func (w *watched) entry() *fleet.Entry {
	entry, err := w.Incarnation(w.t.Context(), w.item.Name, w.item.CreateTime)
	must(w.t, err)
	return entry
}

// span is a run, with its bounds in seconds from the first poll.
type span struct {
	began, ended                   time.Duration
	beganWitnessed, endedWitnessed bool
	cause                          fleet.Cause
	owner                          string
}

func (w *watched) expectRuns(spans ...span) {
	w.t.Helper()
	var want []fleet.Run
	for _, s := range spans {
		want = append(want, fleet.Run{
			Name: w.item.Name, Shape: w.item.Facts.Shape, Tier: fleet.Spot, Owner: s.owner, Cause: s.cause,
			Began: w.start.Add(s.began * time.Second), Ended: w.start.Add(s.ended * time.Second), BeganWitnessed: s.beganWitnessed, EndedWitnessed: s.endedWitnessed,
		})
	}
	if got, err := w.Runs(w.t.Context(), w.entry().Resource); err != nil || !reflect.DeepEqual(got, want) {
		w.t.Errorf("%v\n got %+v\nwant %+v", err, got, want)
	}
}

func TestAnEndedRunBecomesARow(t *testing.T) {
	type states = []fleet.State
	for title, c := range map[string]struct {
		name   fleet.Name
		states states
		want   []span
	}{
		"still running":       {name, states{provisioning, active, active}, nil},
		"never ran":           {name, states{provisioning, preempted, gone}, nil},
		"preempted":           {name, states{provisioning, active, active, ending, preempted, gone}, []span{{1, 3, true, true, fleet.Preempted, ""}}},
		"running when found":  {name, states{active, active, preempted}, []span{{0, 2, false, true, fleet.Preempted, ""}}},
		"deleted":             {name, states{provisioning, active, gone}, []span{{1, 2, true, true, fleet.ByPerson, ""}}},
		"a state that is new": {name, states{provisioning, active, {Word: "NOVEL"}}, []span{{1, 2, true, true, fleet.UnknownCause, ""}}},
		"repaired on the way": {loneNode, states{provisioning, active, repairing, active, preempted}, []span{{1, 4, true, true, fleet.Preempted, ""}}},
		"stopped and started": {loneNode, states{provisioning, active, stopped, stopped, active, preempted},
			[]span{{4, 5, true, true, fleet.Preempted, ""}, {1, 2, true, true, fleet.ByPerson, ""}}},
	} {
		t.Run(title, func(t *testing.T) {
			w := watch(t, c.name)
			w.poll(c.states...)
			w.expectRuns(c.want...)
		})
	}
}

func TestAMemberHasNoRuns(t *testing.T) {
	w := watch(t, name.Sibling(fleet.Nodes, "run-0"))
	w.item.Facts.PartOf = name
	w.poll(provisioning, active, preempted, gone)
	w.expectRuns()
}

func TestARunThatEndsUnwatchedEndsAtItsLastRead(t *testing.T) {
	w := watch(t, name)
	w.poll(provisioning, active, active)
	w.now = w.now.Add(time.Hour)
	w.poll(preempted)
	w.expectRuns(span{1, 2, true, false, fleet.Preempted, ""})
}

func TestARunKeepsTheOwnerThatItHadWhenItEnded(t *testing.T) {
	w := watch(t, loneNode)
	assign := func(owner string) {
		must(t, w.EditLineage(t.Context(), w.entry().Lineage.Key, func(l *fleet.Lineage) []fleet.AuditEntry {
			l.Owner = owner
			return nil
		}))
	}
	w.item.Facts.Labels = map[string]string{"owner": "label"}
	w.poll(provisioning, active, stopped)
	w.expectRuns(span{1, 2, true, true, fleet.ByPerson, "label"})
	w.SetPolicy(&access.Policy{Owners: []access.OwnerRule{{Person: "rule", Pattern: "*"}}})
	w.poll(active, stopped, active)
	assign("assigned")
	w.poll(active, stopped)
	assign("later")
	w.expectRuns(span{5, 7, true, true, fleet.ByPerson, "assigned"}, span{3, 4, true, true, fleet.ByPerson, "rule"}, span{1, 2, true, true, fleet.ByPerson, "rule"})
}

func TestTheRunsOfAReleasedDatabaseAreWhatItsEventsSay(t *testing.T) {
	released, err := os.ReadFile("../e2e/testdata/format2.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "format2.db")
	must(t, os.WriteFile(path, released, 0o600))
	now := time.Date(2025, 6, 2, 7, 26, 0, 0, time.UTC)
	s, err := Open(t.Context(), Options{Path: path, Scope: fleet.Scope{Projects: []string{"lab"}}, Interval: time.Minute, Now: func() time.Time { return now }})
	must(t, err)
	defer s.Close()

	type row struct {
		began, ended                   string
		beganWitnessed, endedWitnessed bool
		cause                          fleet.Cause
		tier                           fleet.Tier
		owner                          string
	}
	// These times are those of e2e/testdata/format2/timelines.txt. The gap began at 04:05.
	want := map[string][]row{
		"preempted":     {{"00:15", "02:52", true, true, fleet.Preempted, fleet.Spot, "researcher@example.org"}},
		"finished":      {{"00:21", "03:44", true, true, fleet.ByPerson, fleet.Spot, "speech-team@example.org"}},
		"kept":          {{"00:28", "02:52", true, true, fleet.Preempted, fleet.Spot, "admin"}},
		"half-requeued": {{"00:36", "07:07", true, true, fleet.Preempted, fleet.Spot, "admin"}},
		"to-requeue":    {{"00:45", "07:07", true, true, fleet.Preempted, fleet.Spot, "admin"}},
		"given-up":      {{"00:00", "03:23", false, true, fleet.ByPerson, fleet.Guaranteed, ""}},
		"in-gap":        {{"00:00", "04:05", false, false, fleet.Preempted, fleet.BestEffort, ""}},
		"spot-node":     {{"00:00", "02:52", false, true, fleet.Preempted, fleet.Spot, ""}},
		"standalone":    {{"00:00", "01:50", false, true, fleet.ByPerson, fleet.OnDemand, ""}},
	}
	entries, err := queryAll(t.Context(), s.reader, s.scanEntry, selectRows)
	must(t, err)
	got := map[string][]row{}
	for _, entry := range entries {
		runs, err := s.Runs(t.Context(), entry.Resource)
		must(t, err)
		for _, r := range runs {
			got[r.Name.ID] = append(got[r.Name.ID], row{r.Began.Format("15:04"), r.Ended.Format("15:04"), r.BeganWitnessed, r.EndedWitnessed, r.Cause, r.Tier, r.Owner})
			if r.Shape != entry.Shape {
				t.Errorf("%s ran as %+v", r.Name, r.Shape)
			}
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}

	// A run that began under the release ends under this one.
	node, err := s.Find(t.Context(), name.Sibling(fleet.Nodes, "standalone"))
	must(t, err)
	item := fleet.Observation{Name: node.Name, CreateTime: node.CreateTime, Facts: node.Facts, Document: []byte(`{}`)}
	item.Facts.State = stopped
	must(t, s.SaveFound(t.Context(), item, s.Mark()))
	if runs, err := s.Runs(t.Context(), node.Resource); err != nil || len(runs) != 2 || runs[0].Began.Format("15:04") != "02:31" || !runs[0].Ended.Equal(now) {
		t.Errorf("after a second stop: %+v, %v", runs, err)
	}
}
