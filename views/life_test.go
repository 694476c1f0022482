package views

import (
	"slices"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func TestTheLifeOfANameSpansItsIncarnations(t *testing.T) {
	name, start := fleet.Name{Collection: fleet.Requests, ID: "run"}, time.Date(2025, 6, 2, 0, 0, 0, 0, time.UTC)
	d := Detail{Name: name}
	at := func(hour time.Duration, event fleet.Event) {
		event.Name, event.Time = name, start.Add(hour*time.Hour)
		d.Timeline = slices.Insert(d.Timeline, 0, event)
	}
	want := func(hours ...time.Duration) {
		t.Helper()
		l := d.life(start.Add(40 * time.Hour))
		got := []time.Duration{l.total(lifeWaited) / time.Hour, l.total(lifeRan) / time.Hour, l.total(lifeDown) / time.Hour}
		if last := l.Stretches[len(l.Stretches)-1]; !slices.Equal(got, hours) || last.X+last.Width != lifeWidth {
			t.Errorf("got %d hours, want %d, in %+v", got, hours, l.Stretches)
		}
	}
	at(0, fleet.Event{Kind: fleet.Appeared, Stage: fleet.Queued})
	at(1, fleet.Event{Kind: fleet.StateChanged, Stage: fleet.Provisioning})
	at(2, fleet.Event{Kind: fleet.StateChanged, Stage: fleet.Up})
	at(10, fleet.Event{Kind: fleet.StateChanged, Stage: fleet.Ended, Cause: fleet.Preempted})
	at(12, fleet.Event{Kind: fleet.Disappeared})
	want(2, 8, 2)

	at(15, fleet.Event{Kind: fleet.Appeared, Stage: fleet.Queued})
	at(16, fleet.Event{Kind: fleet.StateChanged, Stage: fleet.Up})
	at(20, fleet.Event{Kind: fleet.ShortfallChanged, To: string(fleet.NodesPreempted)})
	at(21, fleet.Event{Kind: fleet.ShortfallChanged})
	want(3, 31, 6)
}
