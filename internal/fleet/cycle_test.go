package fleet

import (
	"fmt"
	"testing"
	"time"
)

func TestWhatFollowsADeletedRunIsItsReturnOrANewRequest(t *testing.T) {
	t.Parallel()
	event := func(minute int, resource int64, creator string, e Event) CycleStep {
		e.Time, e.ResourceKey = time.Unix(int64(60*minute), 0), resource
		return CycleStep{Activity: Activity{Event: &e}, Creator: creator}
	}
	action := func(minute int, verb Verb, actor string, status Status) CycleStep {
		return CycleStep{Activity: Activity{Action: &Action{Intent: Intent{Verb: verb, Actor: actor}, Status: status, AcceptedAt: time.Unix(int64(60*minute), 0)}}}
	}
	preempted := event(1, 1, "ann", Event{Kind: StateChanged, FromStage: Up, Stage: Ended, Cause: Preempted})
	gone, waits := event(2, 1, "ann", Event{Kind: Disappeared}), Event{Kind: Appeared, Stage: Queued, Origin: FromOutside}
	for what, c := range map[string]struct {
		steps []CycleStep
		want  string // the number of steps in each cycle
	}{
		"its creator's":        {[]CycleStep{preempted, gone, event(3, 2, "ann", waits)}, "[3]"},
		"an unknown creator's": {[]CycleStep{preempted, gone, event(3, 2, "", waits)}, "[3]"},
		"someone else's":       {[]CycleStep{preempted, gone, event(3, 2, "bo", waits)}, "[2 1]"},
		"someone else's here":  {[]CycleStep{preempted, gone, action(3, Create, "bo", StatusSucceeded), event(3, 2, "bo", waits)}, "[2 2]"},
		"hours later":          {[]CycleStep{preempted, gone, event(200, 2, "ann", waits)}, "[2 1]"},
		"a late auto-requeue":  {[]CycleStep{preempted, gone, action(200, Requeue, "ann", StatusFailed)}, "[3]"},
		"a name in use":        {[]CycleStep{action(0, Create, "bo", StatusFailed), preempted, gone}, "[1 2]"},
	} {
		var sizes []int
		for _, cycle := range Cycles(nil, c.steps, false) {
			sizes = append(sizes, len(cycle.Steps))
		}
		if got := fmt.Sprint(sizes); got != c.want {
			t.Errorf("%s: the cycles have %s steps, want %s", what, got, c.want)
		}
	}
}
