package sourcetest

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"tpuboard/internal/actions"
	"tpuboard/internal/fleet"
)

// attempt is one action, through however many processes it takes.
type attempt struct {
	*rig
	target fleet.Name
	id     string
	// lives has the calls of each process, to explain a failure.
	lives []string
}

func (c Case) String() string {
	if c.Force {
		return fmt.Sprintf("force %s %s %s", c.Verb, c.From, c.Collection)
	}
	return fmt.Sprintf("%s %s %s", c.Verb, c.From, c.Collection)
}

func (r *rig) runner(driver actions.Driver, refresh func(fleet.Place)) *actions.Runner {
	sources := map[fleet.Source]actions.Source{r.Collection.Source(): {Driver: driver, Specs: r.Actor.Specs}}
	return actions.New(sources, r.db, actions.Options{Pause: time.Nanosecond, Refresh: refresh, Log: slog.New(slog.DiscardHandler)})
}

// prepare sets a case up, and returns what a person who then saw its target would ask for.
func (r *rig) prepare(c Case) fleet.Intent {
	intent := fleet.Intent{Verb: c.Verb, Target: r.name(0, "job").Sibling(c.Collection, "job"), Force: c.Force, Actor: admin}
	if c.From == Absent {
		r.read()
		intent.Spec = r.Fixture.Spec(intent.Target)
		return intent
	}
	r.seed(c.From, intent.Target)
	intent.CreateTime = r.row(intent.Target).CreateTime
	r.Fixture.Advance(interval)
	return intent
}

func (r *rig) accept(intent fleet.Intent) (*fleet.Action, error) {
	return r.runner(r.Actor.Driver, func(fleet.Place) {}).Submit(r.t.Context(), intent)
}

func (r *rig) submit(c Case) *attempt {
	action, err := r.accept(r.prepare(c))
	must(r.t, err)
	return &attempt{rig: r, target: action.Target, id: action.ID}
}

func (a *attempt) action() *fleet.Action {
	action, err := a.db.Action(a.t.Context(), a.id)
	must(a.t, err)
	return action
}

// runUntil runs a process until the action ends or the point is reached.
// It uses Run, since Move forgets its tries, and so never gives up the search for a lost operation.
func (a *attempt) runUntil(point crashPoint) (died bool) {
	driver := &mortalDriver{Driver: a.Actor.Driver, fixture: a.Fixture, diesAt: point, died: make(chan struct{})}
	// The runner asks for a refresh when an action ends.
	refreshed := make(chan struct{}, maxCalls+1)
	stop := a.inBackground(a.runner(driver, func(fleet.Place) { refreshed <- struct{}{} }).Run)
	defer func() {
		stop()
		a.lives = append(a.lives, strings.Join(driver.calls, ", "))
	}()
	for {
		select {
		case <-driver.died:
			return true
		case <-refreshed:
			if a.action().Status.Finished() {
				return false
			}
		case <-time.After(giveUpAfter):
			a.t.Fatal("the action neither ends nor makes calls")
		}
	}
}

func (a *attempt) finish() *fleet.Action {
	a.t.Helper()
	if a.runUntil(crashPoint{call: maxCalls}) {
		a.fail("the action does not end")
	}
	return a.action()
}

func (a *attempt) fail(format string, args ...any) {
	a.t.Helper()
	action := a.action()
	a.t.Fatalf("%s\nstatus: %s, %v\neffects: %v\ncalls: %s",
		fmt.Sprintf(format, args...), action.Status, action.Error, a.Fixture.Effects(), strings.Join(a.lives, "; restart; "))
}
