package actions

import (
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tpuboard/internal/fleet"
)

// These run on synctest's clock, so their times are exact and take no time.

var lab = fleet.Place{Source: fleet.TPUSource, Project: "lab"}

func pacedRunner() *Runner {
	return &Runner{pace: map[fleet.Place]pace{lab: newPace(time.Second)}, turns: turns{holders: map[string]*turn{}}}
}

// admit reports how long a step of a bulk action waits for its turn.
func admit(t *testing.T, r *Runner, batch string, verb fleet.Verb, force bool) time.Duration {
	began := time.Now()
	intent := fleet.Intent{Verb: verb, Target: fleet.Name{Project: "lab", Collection: fleet.Requests}, Batch: batch, Force: force}
	step := map[fleet.Verb]fleet.Step{fleet.Create: fleet.StepCreate, fleet.Delete: fleet.StepDelete, fleet.Requeue: fleet.StepDelete}[verb]
	j := &job{Runner: r, Action: &fleet.Action{Intent: intent, Progress: progressAt("action", fleet.Plan{{Step: step}}, 0)}}
	if err := j.awaitLane(t.Context()); err != nil {
		t.Error(err)
	}
	return time.Since(began)
}

func TestDeletingBilledHardwareWaitsForNoBulkWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := pacedRunner()
		var queued sync.WaitGroup
		for i := range 200 {
			queued.Go(func() { admit(t, r, fmt.Sprint("create ", i), fleet.Create, false) })
			queued.Go(func() { admit(t, r, fmt.Sprint("delete ", i), fleet.Delete, false) })
		}
		synctest.Wait()
		if waited := admit(t, r, "urgent", fleet.Delete, true); waited > time.Second {
			t.Errorf("it waited %s", waited)
		}
		if waited := admit(t, r, "", fleet.Create, false); waited > 2*time.Second {
			t.Errorf("a single create waited %s", waited)
		}
		queued.Wait()
	})
}

func TestOneLargeBatchDoesNotHoldUpAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := pacedRunner()
		var queued sync.WaitGroup
		for range 200 {
			queued.Go(func() { admit(t, r, "large", fleet.Create, false) })
		}
		synctest.Wait()
		if waited := admit(t, r, "small", fleet.Create, false); waited > 2*time.Second {
			t.Errorf("it waited %s", waited)
		}
		queued.Wait()
	})
}

func TestRequeuesRunAsFastAsCreatesMay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, began, count := pacedRunner(), time.Now(), 0
		for ; time.Since(began) < time.Minute; count++ {
			admit(t, r, "all", fleet.Requeue, false)
		}
		if count < 80 || count > 91 {
			t.Errorf("%d in the first minute", count)
		}
	})
}

func TestARateLimitClosesItsLaneForLongerEachTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, tooMany := pacedRunner(), fleet.Errorf(fleet.RateLimit, "slow down")
		creates := r.paceOf(lab).creates
		for _, want := range []time.Duration{4, 8, 16, 32, 60, 60} {
			creates.note(tooMany)
			creates.note(tooMany) // a call that was in flight with it
			if waited := admit(t, r, "", fleet.Delete, false); waited != 0 {
				t.Errorf("a delete waited %s", waited)
			}
			if waited := admit(t, r, "all", fleet.Requeue, false); waited != want*time.Second {
				t.Errorf("a requeue waited %s, want %ds", waited, want)
			}
			time.Sleep(time.Millisecond)
		}
		creates.note(nil)
		creates.note(tooMany)
		if waited := admit(t, r, "", fleet.Create, false); waited != 4*time.Second {
			t.Errorf("after a success it waited %s", waited)
		}
	})
}
