package sourcetest

import (
	"slices"
	"testing"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

func (s suite) eachCase(t *testing.T, test func(*testing.T, Case)) {
	cases := s.factory(t, []string{project}).Cases
	if len(cases) == 0 {
		t.Fatal("the source has no cases")
	}
	for _, c := range cases {
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

// eachCrashPoint kills a new attempt at each point in turn, until one finishes first. resume gets each of the others, with its store reopened.
func (s suite) eachCrashPoint(t *testing.T, c Case, resume func(*attempt, crashPoint)) {
	for point, finished := (crashPoint{call: 1}), false; !finished && point.call < maxCalls; point = point.next() {
		t.Run(point.String(), func(t *testing.T) {
			finished = true // also if the attempt cannot be set up
			a := s.rig(t).submit(c)
			finished = !a.runUntil(point)
			if !finished {
				a.restart()
				resume(a, point)
				return
			}
			if a.action().Status != fleet.StatusSucceeded {
				a.fail("it did not succeed, although nothing went wrong")
			}
			a.wantDoneOnce()
		})
	}
}

func doneOnceAtEveryCrashPoint(t *testing.T, s suite) {
	s.eachCase(t, func(t *testing.T, c Case) {
		s.eachCrashPoint(t, c, func(a *attempt, point crashPoint) {
			crashed := a.action()
			a.wantResumed()
			if crashed.SentAt.IsZero() || crashed.Operation != "" {
				return
			}
			// A call without a reply is judged differently once Google has had time to show its effect.
			a.t.Run("long downtime", func(t *testing.T) {
				late := s.rig(t).submit(c)
				if !late.runUntil(point) {
					late.fail("a second run made other calls")
				}
				late.Fixture.Advance(5 * store.SettlingTime)
				late.restart()
				late.wantResumed()
			})
		})
	})
}

// wantResumed allows an unknown result only for a call that cannot be sent again.
func (a *attempt) wantResumed() {
	a.t.Helper()
	switch action := a.finish(); {
	case action.Status == fleet.StatusSucceeded:
		a.wantDoneOnce()
	case action.Status == fleet.StatusUnknown && !action.Plan[action.At].Repeatable:
		a.wantNothingTwice()
	default:
		a.fail("the crash lost the action")
	}
}

func (a *attempt) wantNothingTwice() {
	a.t.Helper()
	effects := a.Fixture.Effects()
	for i, effect := range effects {
		if slices.Contains(effects[:i], effect) {
			a.fail("%s took effect twice on %s", effect.Step, effect.On)
		}
	}
}

// wantDoneOnce wants an effect for each call of the plan, in order. Sweeps are left out, as they are made only at need.
func (a *attempt) wantDoneOnce() {
	a.t.Helper()
	a.wantNothingTwice()
	action := a.action()
	var planned, done []fleet.Step
	for _, call := range action.Plan {
		if call.Skipped == "" {
			planned = append(planned, call.Step)
		}
	}
	for _, effect := range a.Fixture.Effects() {
		done = append(done, effect.Step)
	}
	isSweep := func(step fleet.Step) bool { return step == fleet.StepSweep }
	planned, done = slices.DeleteFunc(planned, isSweep), slices.DeleteFunc(done, isSweep)
	if !slices.Equal(planned, done) {
		a.fail("it succeeded with the effects %v, want %v", done, planned)
	}
	if exists := a.exists(); exists == (action.Verb == fleet.Delete) {
		a.fail("it succeeded, and whether its target exists is %v", exists)
	}
}

// exists first gives whatever is under way the time to show.
func (a *attempt) exists() bool {
	a.Fixture.Advance(store.SettlingTime)
	_, err := a.Reader.Get(a.t.Context(), a.target)
	if !fleet.IsGone(err) {
		must(a.t, err)
	}
	return err == nil
}

// replace has someone else take the name, with something that the verb applies to. It returns the check that this was left alone.
func (a *attempt) replace(c Case) (wantUntouched func()) {
	situation := c.From
	if situation == Absent {
		situation = Running
	}
	a.Fixture.Advance(interval)
	a.Fixture.Put(a.target, situation)
	earlier := len(a.Fixture.Effects())
	return func() {
		a.t.Helper()
		if slices.ContainsFunc(a.Fixture.Effects()[earlier:], func(e Effect) bool { return e.On == a.target.String() }) || !a.exists() {
			a.fail("it hit the replacement")
		}
	}
}

func aReplacementIsRefused(t *testing.T, s suite) {
	s.eachCase(t, func(t *testing.T, c Case) {
		a := s.rig(t).submit(c)
		wantUntouched := a.replace(c)
		action, want := a.finish(), fleet.Changed
		if c.From == Absent {
			want = fleet.Exists
		}
		wantUntouched()
		if action.Status != fleet.StatusFailed || action.Error.Kind != want {
			a.fail("want it to fail as %q", want)
		}
		if c.From == Absent {
			return
		}
		// Now that the store knows of the replacement, the same intent is not even accepted.
		if _, err := a.accept(action.Intent); !fleet.IsKind(err, fleet.Changed) {
			t.Errorf("asking again: got %v, want %q", err, fleet.Changed)
		}
	})
}

func aReplacementIsUntouchedAtEveryCrashPoint(t *testing.T, s suite) {
	s.eachCase(t, func(t *testing.T, c Case) {
		s.eachCrashPoint(t, c, func(a *attempt, _ crashPoint) {
			wantUntouched := a.replace(c)
			action := a.finish()
			wantUntouched()
			a.wantNothingTwice()
			// A delete has succeeded once its target is gone, whoever removed it.
			if action.Status == fleet.StatusSucceeded && c.Verb != fleet.Delete {
				a.wantDoneOnce()
			}
		})
	})
}
