package store

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// chipHours are those of all time, by the usage report and by the chart.
func (f computeFixture) chipHours() (used, charted float64) {
	must(f.t, f.ReadReport(f.t.Context(), []string{"lab"}, func(r *Report) error {
		hours, err := r.runHours(f.t, fleet.Period{Start: f.created, End: f.now})
		must(f.t, err)
		for group, ran := range hours {
			if !group.Shape.Known() {
				f.t.Errorf("%v hours of unknown size", ran)
			}
			used += ran * float64(group.Shape.Chips)
		}
		middle := f.created.Add(f.now.Sub(f.created) / 3)
		chart, err := r.Sums(f.t.Context(), fleet.Period{Start: f.created, End: middle}, fleet.Period{Start: middle, End: f.now})
		for group, columns := range chart {
			charted += (columns[0].Hours(fleet.SpanRunning) + columns[1].Hours(fleet.SpanRunning)) * float64(group.Shape.Chips)
		}
		return err
	}))
	return math.Round(used), math.Round(charted)
}

func TestAPoolThatScalesIsCountedByItsSizeAtTheTime(t *testing.T) {
	f := openCompute(t)
	f.after(0, f.pool(1))
	f.after(2, f.pool(5))
	f.after(3, f.pool(0))
	f.after(4, f.pool(2))
	f.after(1, f.pool(0))
	f.after(1)
	for _, step := range []struct {
		what string
		do   func()
	}{
		{"live", func() {}},
		{"deleted", func() { f.remove(f.pool(0)) }},
		{"rolled up", func() { f.after(1) }},
		{"given an owner", func() { f.SetPolicy(&access.Policy{Owners: []access.OwnerRule{{Pattern: "pool", Person: "named"}}}) }},
	} {
		step.do()
		must(t, f.RollUp(t.Context()))
		if used, charted := f.chipHours(); used != 2*4+3*20+8 || charted != used {
			t.Errorf("%s: %v chip-hours, and %v in the chart", step.what, used, charted)
		}
	}
}

func TestARequeuedSliceCountsEachWaitAndRun(t *testing.T) {
	f := openCompute(t)
	unexplained := slicePreempted
	unexplained.Cause = fleet.UnknownCause
	for _, step := range []struct {
		hours time.Duration
		state fleet.State
	}{{0, sliceWaiting}, {1, active}, {2, unexplained}, {1, slicePreempted}, {1, sliceEmptied}, {1, sliceWaiting}, {3, active}, {4, slicePreempted}} {
		f.after(step.hours, f.slice("run", step.state, fleet.State{})...)
	}
	var got []string
	must(t, f.ReadReport(t.Context(), []string{"lab"}, func(r *Report) error {
		return r.EachTiming(t.Context(), func(g *fleet.Group, timing fleet.Timing) {
			got = append(got, fmt.Sprint(g.Source, " ", timing.IsRun, timing.Length(), timing.Outcome == fleet.Reached))
		})
	}))
	if want := []string{"compute false 1h0m0s true", "compute false 3h0m0s true", "compute true 2h0m0s true", "compute true 4h0m0s true"}; !slices.Equal(got, want) {
		t.Errorf("timings %q", got)
	}
}

func TestASliceIsAnnouncedOnceAndNotForEachVM(t *testing.T) {
	f := openCompute(t)
	due := f.slice("run", active, vmRunning)
	for i := 1; i < len(due); i++ {
		due[i].Facts.Node.Maintenance = &fleet.Maintenance{Start: f.now.Add(time.Duration(i) * time.Hour)}
	}
	repairing := fleet.State{Word: "REPAIRING", Stage: fleet.Repairing}
	for _, items := range [][]fleet.Observation{
		f.slice("run", sliceWaiting, vmWaiting), f.slice("run", active, vmRunning), due, f.slice("run", repairing, repairing), f.slice("run", active, vmRunning),
		f.slice("run", fleet.State{Word: "DEACTIVATING", Stage: fleet.Ending, Cause: fleet.Preempted}, vmPreempted), f.slice("run", slicePreempted, vmPreempted),
	} {
		f.after(1, items...)
	}
	f.remove(due...)
	all, err := f.Ungathered(t.Context())
	must(t, err)
	var topics []fleet.Topic
	for _, a := range all {
		topics = append(topics, a.Topic)
		if a.Name != due[0].Name || a.AcceleratorType != "v6e-16" || a.Chips != 16 {
			t.Errorf("it is not about the slice: %+v", a)
		}
	}
	if want := []fleet.Topic{fleet.TopicGranted, fleet.TopicMaintenance, fleet.TopicUnhealthy, fleet.TopicPreempted, fleet.TopicDeleted}; !slices.Equal(topics, want) {
		t.Errorf("topics %v", topics)
	}
	group, err := f.Find(t.Context(), due[0].Name)
	must(t, err)
	events, err := f.TimelineOf(t.Context(), group.Resource, 100)
	must(t, err)
	if ofVMs := slices.DeleteFunc(events, func(e fleet.Event) bool { return e.Name == group.Name }); len(ofVMs) != 2 {
		t.Errorf("its VMs add more than the start and the end of maintenance: %+v", ofVMs)
	}
}

func TestTheRecapHasASliceOnceAndNoPoolThatOnlyScaled(t *testing.T) {
	f := openCompute(t)
	emptied := f.pool(0)
	emptied.Facts.State = fleet.State{Word: "EMPTY", Stage: fleet.Stopped}
	f.after(0, append(f.slice("run", active, vmRunning), f.pool(2))...)
	f.after(1, append(f.slice("run", slicePreempted, vmPreempted), emptied)...)
	away := []query.Absence{{Began: f.created, Ended: f.now.Add(time.Hour)}}
	endings, err := f.Endings(t.Context(), away, []string{"lab"})
	must(t, err)
	snapshot, err := f.Snapshot(t.Context())
	must(t, err)
	if recap := snapshot.Recap("reader", away, endings); len(recap.Back) > 0 || len(recap.Down) != 1 || recap.Down[0].Name.ID != "run" || recap.Down[0].Times != 1 {
		t.Errorf("recap %+v", recap)
	}
}
