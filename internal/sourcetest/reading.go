package sourcetest

import (
	"context"
	"fmt"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/store"
)

func rowsOutliveFailedReads(t *testing.T, s suite) {
	for _, kind := range []FaultKind{ListsFail, LaterPagesFail, ZoneUnreachable} {
		t.Run(string(kind), func(t *testing.T) {
			r := s.rig(t)
			var names []fleet.Name
			for i := range MaxPage + 2 {
				names = append(names, r.name(0, fmt.Sprint("job-", i)))
			}
			r.seed(Running, names...)
			removed, lastGood := names[0], r.db.Now()

			mend := r.Fixture.Break(Fault{kind, removed})
			r.Fixture.Remove(removed)
			r.Fixture.Advance(interval)
			r.read()
			r.restart()
			for _, name := range names {
				r.row(name)
				r.wantStale(name, true, "after a failed read")
			}
			if feed := r.db.Feeds().Of(removed.Place()); feed.Error == nil || !feed.LastSuccess.Equal(lastGood) {
				t.Errorf("the feed is %+v, want a cause, and its last success at %v", feed, lastGood)
			}

			mend()
			r.read()
			if r.find(removed) != nil {
				t.Error("a good read kept what was removed")
			}
			r.row(names[1])
		})
	}
}

func onlyA404Deletes(t *testing.T, s suite) {
	r := s.rig(t)
	name := r.name(0, "job")
	r.seed(Running, name)
	r.Fixture.Break(Fault{Unlisted, name})
	r.read()
	r.row(name)

	mend := r.Fixture.Break(Fault{GetsFail, name})
	r.Fixture.Remove(name)
	r.read()
	r.row(name)
	r.wantStale(name, true, "unlisted, and get fails")

	mend()
	r.read()
	if r.find(name) != nil {
		t.Error("the row outlived a 404")
	}
}

// slowReader calls meanwhile after a collection's last page, before the poller can store the list.
type slowReader struct {
	poller.Reader
	collection fleet.Collection
	meanwhile  func() error
}

func (s slowReader) Read(ctx context.Context, poll fleet.Poll) map[fleet.Collection]error {
	if failures := s.Reader.Read(ctx, poll); failures[s.collection] != nil {
		return failures
	}
	return map[fleet.Collection]error{s.collection: s.meanwhile()}
}

func aListOverwritesNothingNewer(t *testing.T, s suite) {
	r := s.rig(t)
	name := r.name(0, "job")
	r.seed(Waiting, name)
	r.Fixture.Advance(interval)
	r.Fixture.Put(name, Running)
	slow := slowReader{r.Reader, r.Collection, func() error {
		r.Fixture.Advance(time.Second)
		r.Fixture.Put(name, Ended)
		began := r.db.Mark()
		found, err := r.Reader.Get(t.Context(), name)
		if err != nil {
			return err
		}
		return r.db.SaveFound(t.Context(), found, began)
	}}
	must(t, r.poller(slow).ReadOnce(t.Context()))
	if state := r.row(name).State; state.Phase() != fleet.Dead {
		t.Errorf("the row is %+v, although it was seen to end after the list began", state)
	}
}

func a404JustAfterOurCreateCountsForNothing(t *testing.T, s suite) {
	r := s.rig(t)
	a := r.submit(Case{Verb: fleet.Create, Collection: r.Collection, From: Absent})
	a.finish()
	r.Fixture.Remove(a.target)
	r.read()
	r.row(a.target)

	r.Fixture.Advance(store.SettlingTime + time.Second)
	r.read()
	if r.find(a.target) != nil {
		t.Error("the row outlived a 404 after the first minute")
	}
}

func oldReadsTurnStale(t *testing.T, s suite) {
	r := s.rig(t)
	name := r.name(0, "job")
	r.wantStale(name, true, "before any read")
	r.seed(Running, name)
	r.Fixture.Advance(fleet.FreshIntervals * interval)
	r.wantStale(name, false, "three intervals after a read")
	r.Fixture.Advance(time.Second)
	r.wantStale(name, true, "a second later")
	r.restart()
	r.wantStale(name, true, "after a restart")
	r.read()
	r.wantStale(name, false, "after another read")
}

func aFailureIsStaleAtOnceAndOnlyThere(t *testing.T, s suite) {
	for kind, wholeProject := range map[FaultKind]bool{ListsFail: true, ZoneUnreachable: false} {
		t.Run(string(kind), func(t *testing.T) {
			r := s.rig(t, watchingBothProjects)
			hit, neighbour, far := r.name(0, "job"), r.name(1, "job"), inOtherProject(r.name(0, "job"))
			r.seed(Running, hit, neighbour, far)
			mend := r.Fixture.Break(Fault{kind, hit})
			r.read()
			r.wantStale(hit, true, "in the zone")
			r.wantStale(neighbour, wholeProject, "in another zone")
			r.wantStale(far, false, "in another project")
			mend()
			r.read()
			r.wantStale(hit, false, "after a good read")
		})
	}
}

func knownStatesHaveTheirPhase(t *testing.T, s suite) {
	r := s.rig(t)
	for situation, want := range map[Situation]fleet.Phase{Running: fleet.Running, Waiting: fleet.Waiting, Ended: fleet.Dead} {
		name := r.name(0, string(situation))
		r.seed(situation, name)
		if row := r.row(name); row.State.Phase() != want || row.State.Word == "" || !row.Shape.Known() {
			t.Errorf("something %s reads as %+v, %+v", situation, row.State, row.Shape)
		}
	}
}

func whatIsNewIsShown(t *testing.T, s suite) {
	r := s.rig(t)
	name, known := r.name(0, "novel"), r.name(0, "job")
	state, accelerator := r.Fixture.PutUnknown(name)
	r.seed(Running, known)
	r.restart()
	row := r.row(name)
	if row.State.Label() != state || row.State.Known() || row.State.Cause != "" {
		t.Errorf("the state is %+v, want %s with no stage and no cause", row.State, state)
	}
	if row.Shape.Type != accelerator || row.Shape.Known() {
		t.Errorf("the shape is %+v, want %s of unknown size", row.Shape, accelerator)
	}
	if total := fleet.TotalShape([]*fleet.Entry{r.row(known), row}); total.Known() {
		t.Errorf("a total counts it as no chips: %+v", total)
	}
	r.wantStale(name, false, "after reading something new")
}
