package views

import (
	"slices"
	"testing"

	"tpuboard/internal/fleet"
)

func TestARequeuedSliceShowsEachPreemptionOnce(t *testing.T) {
	name := fleet.Name{Collection: fleet.Groups, ID: "slice"}
	d := Detail{Name: name, Entry: &fleet.Entry{Resource: &fleet.Resource{Name: name}}}
	for _, state := range []fleet.State{
		{Stage: fleet.Up}, {Stage: fleet.Ended, Cause: fleet.Preempted},
		{Stage: fleet.Ending, Cause: fleet.Preempted}, {Stage: fleet.Ended, Cause: fleet.Preempted},
		{Stage: fleet.Provisioning}, {Stage: fleet.Provisioning}, {Stage: fleet.Up},
		{Stage: fleet.Ending, Cause: fleet.Preempted}, {Stage: fleet.Ended, Cause: fleet.Preempted},
	} {
		d.Timeline = slices.Insert(d.Timeline, 0, fleet.Event{Name: name, Kind: fleet.StateChanged, Stage: state.Stage, Cause: state.Cause})
	}
	var got []string
	for _, line := range slices.Backward(d.lines()) {
		got = append(got, line.Text)
	}
	if want := []string{"Started", "Preempted", "Provisioning", "Started", "Being preempted", "Preempted"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
