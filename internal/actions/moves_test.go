package actions_test

import (
	"slices"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	create, remove, sweep, reset = fleet.StepCreate, fleet.StepDelete, fleet.StepSweep, fleet.StepReset

	pending, running           = fleet.StatusPending, fleet.StatusRunning
	succeeded, failed, unknown = fleet.StatusSucceeded, fleet.StatusFailed, fleet.StatusUnknown

	settled = store.SettlingTime + time.Second
)

type steps = []fleet.Step

// scenario is one path through the state machine.
type scenario struct {
	name    string
	verb    fleet.Verb
	replies []reply
	then    func(*rig) // what happens meanwhile, or nil
	status  fleet.Status
	kind    fleet.Kind
	sent    steps
}

// play makes some moves, lets the scenario's change happen, and then moves as far as it can.
func play(t *testing.T, movesFirst int, scenarios []scenario) {
	t.Parallel()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			r := newRig(t, s.replies...)
			r.submit(r.intent(s.verb))
			for range movesFirst {
				r.move()
			}
			if s.then != nil {
				s.then(r)
			}
			r.settle()
			r.expect(s.status, s.kind, s.sent...)
			for i, call := range r.google.sent {
				for _, earlier := range r.google.sent[:i] {
					if (call.At == earlier.At) != (call.RequestID == earlier.RequestID) {
						t.Errorf("calls %d and %d of the plan have the request ids %q and %q", earlier.At, call.At, earlier.RequestID, call.RequestID)
					}
				}
			}
		})
	}
}

func after(d time.Duration) func(*rig) { return func(r *rig) { r.pass(d) } }

func becomes(state fleet.State) func(*rig) {
	return func(r *rig) { r.google.setState(target, state) }
}

func readsFail(kind fleet.Kind) func(*rig) { return func(r *rig) { r.google.readErr = kind } }

func vanishes(r *rig) { delete(r.google.resources, target) }

func anotherMakesIt(r *rig) { r.google.put(target, queued, "another") }

func loseRights(r *rig) { r.db.SetPolicy(&access.Policy{}) }

func gainsANode(r *rig) {
	node := target.Sibling(fleet.Nodes, "run-0")
	r.google.resources[node] = fleet.Observation{Name: node, Facts: fleet.Facts{State: up, PartOf: target}}
}

func anotherResetsIt(r *rig) {
	r.pass(time.Minute)
	r.google.operations = append(r.google.operations, fleet.Operation{Name: "another", Created: r.now, Done: true})
}

func TestAnUnsentCallIsCheckedAgainstAFreshRead(t *testing.T) {
	play(t, 0, []scenario{
		{"a create", fleet.Create, nil, nil, succeeded, "", steps{create}},
		{"a delete", fleet.Delete, nil, nil, succeeded, "", steps{remove}},
		{"a reset", fleet.Reset, nil, nil, succeeded, "", steps{reset}},
		{"a requeue", fleet.Requeue, nil, nil, succeeded, "", steps{remove, create}},
		{"an hour late", fleet.Create, nil, after(61 * time.Minute), failed, fleet.Unavailable, nil},
		{"reads fail for now", fleet.Create, nil, readsFail(fleet.Unavailable), pending, "", nil},
		{"reads are refused", fleet.Delete, nil, readsFail(fleet.Permission), failed, fleet.Permission, nil},
		{"the rights are gone", fleet.Delete, nil, loseRights, failed, fleet.Permission, nil},
		{"it was replaced", fleet.Delete, nil, anotherMakesIt, failed, fleet.Changed, nil},
		{"it has started", fleet.Delete, nil, becomes(up), failed, fleet.WrongState, nil},
		{"it has a working node", fleet.Delete, nil, gainsANode, failed, fleet.WrongState, nil},
		{"it is being deleted", fleet.Delete, nil, becomes(deleting), pending, "", nil},
		{"a delete finds it gone", fleet.Delete, nil, vanishes, succeeded, "", nil},
		{"a requeue finds it gone", fleet.Requeue, nil, vanishes, failed, fleet.NotFound, nil},
		{"a reset may have been sent before a restore", fleet.Reset, nil, anotherResetsIt, unknown, fleet.Unavailable, nil},
	})
}

func TestARefusalEndsTheActionUnlessItIsARateLimit(t *testing.T) {
	limited := reply{err: fleet.RateLimit}
	play(t, 0, []scenario{
		{"quota", fleet.Create, []reply{{err: fleet.Quota}}, nil, failed, fleet.Quota, steps{create}},
		{"the name is taken", fleet.Create, nil, anotherMakesIt, failed, fleet.Exists, steps{create}},
		{"a requeue loses the delete to another", fleet.Requeue, []reply{{err: fleet.NotFound}}, nil, failed, fleet.NotFound, steps{remove}},
		{"a rate limit", fleet.Create, []reply{limited, limited}, nil, succeeded, "", steps{create, create, create}},
		{"a rate limit for a call without a request id", fleet.Reset, []reply{limited}, nil, failed, fleet.RateLimit, steps{reset}},
	})
}

func TestACallWithoutAnOperationIsLookedForBeforeItIsRepeated(t *testing.T) {
	dropped, lost, traceless := []reply{{err: fleet.Unavailable}}, []reply{{lost: true}}, []reply{{lost: true, forgets: true}}
	refusedNext := []reply{{err: fleet.Unavailable}, {err: fleet.Quota}}
	play(t, 1, []scenario{
		{"a create shows by its label", fleet.Create, traceless, nil, succeeded, "", steps{create}},
		{"a delete shows by its target", fleet.Delete, traceless, nil, succeeded, "", steps{remove}},
		{"a reset shows by its operation", fleet.Reset, lost, nil, succeeded, "", steps{reset}},
		{"the operation that is found has failed", fleet.Create, []reply{{lost: true, failure: fleet.Stockout}}, nil, failed, fleet.Stockout, steps{create}},
		{"a create never arrived", fleet.Create, dropped, nil, succeeded, "", steps{create, create}},
		{"a delete never arrived", fleet.Delete, dropped, nil, succeeded, "", steps{remove, remove}},
		{"another took the name", fleet.Create, dropped, anotherMakesIt, failed, fleet.Exists, steps{create}},
		{"a delete spares the successor", fleet.Delete, dropped, anotherMakesIt, succeeded, "", steps{remove}},
		{"a delete is under way", fleet.Delete, dropped, becomes(deleting), running, "", steps{remove}},
		{"reads fail", fleet.Create, dropped, readsFail(fleet.Unavailable), running, "", steps{create}},
		{"too late to repeat", fleet.Create, dropped, after(61 * time.Minute), unknown, fleet.Unavailable, steps{create}},
		{"no right to repeat", fleet.Create, dropped, loseRights, unknown, fleet.Unavailable, steps{create}},
		{"an early refusal may be the first call's doing", fleet.Create, refusedNext, nil, succeeded, "", steps{create, create, create}},
		{"a late refusal stands", fleet.Create, refusedNext, after(settled), failed, fleet.Quota, steps{create, create}},
		{"a requeue proves the delete its own", fleet.Requeue, lost, after(settled), succeeded, "", steps{remove, create}},
		{"a requeue cannot prove it", fleet.Requeue, traceless, after(settled), unknown, fleet.Unavailable, steps{remove}},
	})
}

func TestAnOperationIsFollowedUntilItOrItsTargetShowsTheResult(t *testing.T) {
	idle, slow := []reply{{pending: true, noEffect: true}}, []reply{{pending: true}}
	forgotten, forgottenIdle := []reply{{forgets: true}}, []reply{{forgets: true, noEffect: true}}
	play(t, 1, []scenario{
		{"it is pending", fleet.Reset, idle, after(time.Hour), running, "", steps{reset}},
		{"it fails", fleet.Create, []reply{{failure: fleet.Stockout}}, nil, failed, fleet.Stockout, steps{create}},
		{"a create shows before it ends", fleet.Create, slow, nil, succeeded, "", steps{create}},
		{"a delete shows before it ends", fleet.Delete, slow, after(settled), succeeded, "", steps{remove}},
		{"a create does not show yet", fleet.Create, idle, after(9 * time.Minute), running, "", steps{create}},
		{"a create never shows", fleet.Create, idle, after(11 * time.Minute), unknown, fleet.Unavailable, steps{create}},
		{"forgotten, and made", fleet.Create, forgotten, nil, succeeded, "", steps{create}},
		{"forgotten, and gone", fleet.Delete, forgotten, nil, succeeded, "", steps{remove}},
		{"forgotten, and may yet show", fleet.Create, forgottenIdle, nil, running, "", steps{create}},
		{"forgotten, and does not show", fleet.Create, forgottenIdle, after(settled), unknown, fleet.Unavailable, steps{create}},
		{"forgotten, and cannot show", fleet.Reset, forgotten, nil, unknown, fleet.Unavailable, steps{reset}},
	})
}

func TestADeleteThatLeavesItsTargetIsSweptOnce(t *testing.T) {
	once, twice := []reply{{noEffect: true}}, []reply{{noEffect: true}, {noEffect: true}}
	play(t, 2, []scenario{
		{"a delete", fleet.Delete, once, nil, succeeded, "", steps{remove, sweep}},
		{"a requeue", fleet.Requeue, once, nil, succeeded, "", steps{remove, sweep, create}},
		{"it was replaced meanwhile", fleet.Delete, once, anotherMakesIt, succeeded, "", steps{remove}},
		{"it stays", fleet.Delete, twice, func(r *rig) { r.settle(); r.pass(settled) }, failed, fleet.Other, steps{remove, sweep}},
	})
}

func TestTriesRunOut(t *testing.T) {
	play(t, 1, []scenario{
		{"a reset is never repeated", fleet.Reset, []reply{{err: fleet.Unavailable}}, (*rig).run, unknown, fleet.Unavailable, steps{reset}},
		{"an operation never ends", fleet.Reset, []reply{{pending: true}}, func(r *rig) { r.pass(181 * time.Minute); r.run() }, unknown, fleet.Unavailable, steps{reset}},
		{"a rate limit never ends", fleet.Create, slices.Repeat([]reply{{err: fleet.RateLimit}}, 99), (*rig).run, failed, fleet.RateLimit, slices.Repeat(steps{create}, 1+16)},
	})
}

func TestTheFirstMoveStoresWhereTheCallStands(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		reply                    reply
		sent, doubted, operation bool
	}{
		"taken":        {reply{}, true, false, true},
		"unclear":      {reply{err: fleet.Unavailable}, true, true, false},
		"rate limited": {reply{err: fleet.RateLimit}, false, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.reply)
			r.submit(r.intent(fleet.Create))
			r.move()
			if a := r.action(); a.SentAt.IsZero() == c.sent || (a.Doubt != nil) != c.doubted || (a.Operation != "") != c.operation {
				t.Errorf("stored %+v", a.Progress)
			}
		})
	}
}
