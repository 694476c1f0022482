package autopilot_test

import (
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// waitingRig has one waiting request, which belongs to owner.
func waitingRig(t *testing.T) *rig {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.soldOut(run, fallback)
	r.put(run, sim.Seed{State: "WAITING_FOR_RESOURCES", Tier: "spot"})
	r.read()
	r.assign(run, owner)
	return r
}

func TestAWidenedRequestHandsItsKeepAliveAndLeaseToTheWinner(t *testing.T) {
	r := waitingRig(t)
	kept, lease := r.keep(run, func(terms *fleet.KeepAlive) { terms.PerDay = 3 }), r.lease(owner, run, 9*time.Hour)
	rule := r.raceOf(adopted(run), option(fallback, 0))
	if warnings := strings.Join(rule.Race.Warnings, " "); !strings.Contains(warnings, owner) {
		t.Errorf("an admin is not told whose it is: %q", warnings)
	}
	must(t, r.cloud.Fail(run.String(), 8, "There is no more capacity in the zone", false))
	r.pass(3, 3*time.Minute)
	r.wantReason(kept, true, fleet.ReasonBusy)
	r.wantChanges(run, 0)
	r.stock(fallback, true)
	r.pass(5, 3*time.Minute)
	r.wantState(run, "")
	r.wantReason(kept, false, fleet.ReasonReplaced)
	next, err := r.db.RuleInForce(t.Context(), fleet.KeepAliveRule, fallback.String())
	must(t, err)
	if on := r.entry(fallback).Lease; on == nil || on.ID != lease.ID || next.KeepAlive.PerDay != 3 {
		t.Errorf("the winner has the lease %+v and the keep-alive %+v", on, next.KeepAlive)
	}
}

func TestAWidenedRequestKeepsItsPlaceUnlessAnotherOptionWins(t *testing.T) {
	for reason, end := range map[fleet.RuleReason]func(*rig, *fleet.Rule){
		fleet.ReasonCancelled:  func(r *rig, rule *fleet.Rule) { must(r.t, r.pilot.Stop(r.t.Context(), rule.ID, author)) },
		fleet.ReasonNotGranted: func(r *rig, _ *fleet.Rule) { r.cloud.Advance(4 * time.Hour) },
	} {
		t.Run(string(reason), func(t *testing.T) {
			r := waitingRig(t)
			rule := r.raceOf(adopted(run), option(fallback, 0))
			r.pass(2, time.Minute)
			end(r, rule)
			r.pass(4, 3*time.Minute)
			r.wantReason(rule, false, reason)
			r.wantState(run, "WAITING_FOR_RESOURCES")
			r.wantState(fallback, "")
			r.wantChanges(run, 0)
		})
	}
}

func TestWhatCannotBeWidened(t *testing.T) {
	r := waitingRig(t)
	refused := func(actor string, first fleet.RaceOption, why string) {
		t.Helper()
		if _, err := r.tryRace(actor, fleet.Race{Options: []fleet.RaceOption{first, option(fallback, 0)}}); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
	refused(colleague, adopted(run), "belongs to "+owner)
	refused(owner, adopted(named(zone, "absent")), "needs a spec")
	refused(owner, fleet.RaceOption{Target: run, Adopted: true, After: time.Minute}, "takes no delay")
	refused(owner, fleet.RaceOption{Target: run, Adopted: true, CreateTime: r.now().Add(-time.Hour)}, "made again")
	rule := r.raceOf(adopted(run))
	refused(owner, adopted(run), "already an option")
	r.stock(run, true)
	r.pass(3, 3*time.Minute)
	r.wantReason(rule, false, fleet.ReasonWon)
	refused(owner, adopted(run), "has started")
}
