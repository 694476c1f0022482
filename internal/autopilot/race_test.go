package autopilot_test

import (
	"strings"
	"testing"
	"time"

	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

var (
	fallback = elsewhere(named("us-east1-d", "run"))
	slice    = sliceNamed(zone, "run-slice")
	vm       = elsewhere(vmNamed(zone, "run-vm"))
)

func TestADelayHoldsWhenAllElseHasFailedAndThroughAPause(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.cloud.SetQuota(project, zone, "v6e", "preemptible", 0)
	never := elsewhere(named("us-east1-d", "run-2"))
	r.read()
	rule := r.raceOf(option(run, 0), option(fallback, 30*time.Minute), option(never, 2*time.Hour))
	r.pass(4, 5*time.Minute)
	r.wantReason(rule, true, fleet.ReasonDelayed)
	r.wantOptions(rule, fleet.OptionFailed, fleet.OptionDelayed, fleet.OptionDelayed)
	r.pause(true)
	r.pass(3, 5*time.Minute)
	r.wantReason(rule, true, fleet.ReasonPaused)
	r.wantChanges(fallback, 0)
	r.pause(false)
	r.pass(4, 5*time.Minute)
	r.wantReason(rule, false, fleet.ReasonWon)
	r.wantOptions(rule, fleet.OptionFailed, fleet.OptionWon, fleet.OptionCancelled)
	r.wantState(fallback, "ACTIVE")
	r.wantChanges(never, 0)
}

func TestADelayedOptionWaitsForAReadAfterDowntimeButNotForAnothersOutage(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.soldOut(slice)
	r.read()
	rule := r.raceOf(option(slice, 0), option(fallback, 30*time.Minute))
	r.pass(5, time.Minute)
	r.cloud.Advance(time.Hour)
	r.restart()
	must(t, r.readers[0].ReadOnce(t.Context()))
	r.decide()
	r.wantReason(rule, true, fleet.ReasonStale)
	r.cloud.Compute.SetUnreachable(project, zone, true)
	r.pass(1, time.Minute)
	r.wantChanges(fallback, 1)
}

func TestTheDeadlineEndsWaitsInComputeEngine(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.soldOut(slice, vm)
	r.read()
	rule := r.start(fleet.Race{Options: []fleet.RaceOption{option(slice, 0), option(vm, 0)}, Deadline: r.now().Add(20 * time.Minute)})
	r.pass(5, 3*time.Minute)
	r.wantOptions(rule, fleet.OptionWaiting, fleet.OptionWaiting)
	r.pass(10, 3*time.Minute)
	r.wantReason(rule, false, fleet.ReasonNotGranted)
	r.wantComputeEmpty()
}

func TestAnOptionReclaimsOnlyWhatWasAgreedAndThenFits(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	agreed, replaced, kept, unlisted := named(zone, "agreed"), named(zone, "replaced"), named(zone, "kept"), named(zone, "unlisted")
	for _, name := range []fleet.Name{agreed, replaced, kept, unlisted} {
		r.put(name, sim.Seed{State: "SUSPENDED"})
	}
	r.read()
	first := option(run, 10*time.Minute)
	for _, name := range []fleet.Name{agreed, replaced, kept} {
		first.Reclaim = append(first.Reclaim, fleet.Incarnation{Name: name, CreateTime: r.entry(name).CreateTime})
	}
	if _, err := r.tryRace(colleague, fleet.Race{Options: []fleet.RaceOption{first}}); err == nil || !strings.Contains(err.Error(), "agreed cannot be reclaimed") {
		t.Fatalf("someone reclaimed what is not theirs: %v", err)
	}
	rule := r.raceOf(first)
	r.keep(kept, func(terms *fleet.KeepAlive) { terms.Grace = time.Hour })
	r.pass(1, 5*time.Minute)
	r.wantState(agreed, "SUSPENDED")
	must(t, r.cloud.Remove(replaced.String()))
	r.put(replaced, sim.Seed{State: "SUSPENDED"})
	r.pass(1, 5*time.Minute)
	r.wantOptions(rule, fleet.OptionReclaiming)
	r.wantChanges(run, 0)
	r.pass(5, 3*time.Minute)
	r.wantState(agreed, "")
	r.wantState(run, "ACTIVE")
	for _, name := range []fleet.Name{replaced, kept, unlisted} {
		r.wantChanges(name, 0)
	}
}

// wonByRun is a race that races again, and whose first option has won. Google then has no more room for that.
func wonByRun(t *testing.T) (*rig, *fleet.Rule) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.read()
	rule := r.raceAgain(option(run, 0), option(elsewhere(slice), 20*time.Minute))
	r.pass(4, 3*time.Minute)
	r.wantReason(rule, true, fleet.ReasonWatching)
	r.soldOut(run)
	return r, rule
}

func TestRacingAgainCountsDelaysAnewAndTheLeaseFollowsAndEndsIt(t *testing.T) {
	r, rule := wonByRun(t)
	second := elsewhere(slice)
	if _, err := r.pilot.CanKeep(t.Context(), author, r.entry(run)); !fleet.IsKind(err, fleet.WrongState) || !r.entry(run).KeptAlive {
		t.Errorf("the winner could be kept alive too, or is open to a janitor: %v", err)
	}
	lease := r.lease(author, run, 3*time.Hour)
	r.pass(2, 10*time.Minute)
	must(t, r.cloud.Preempt(run.String()))
	r.pass(5, 3*time.Minute)
	r.wantOptions(rule, fleet.OptionWaiting, fleet.OptionDelayed)
	r.restart()
	r.pass(8, 4*time.Minute)
	r.wantOptions(rule, fleet.OptionCancelled, fleet.OptionWon)
	r.wantState(run, "")
	if on := r.entry(second).Lease; on == nil || on.ID != lease.ID || !on.Lease.Until.Equal(lease.Lease.Until) {
		t.Fatalf("the new winner has the lease %+v", on)
	}
	r.pass(22, 8*time.Minute)
	r.wantReason(rule, false, fleet.ReasonLeaseEnded)
	r.wantReason(lease, false, fleet.ReasonEndDate)
	r.wantComputeEmpty()
}

func TestWhatEndsRacingAgain(t *testing.T) {
	for reason, test := range map[fleet.RuleReason]struct {
		happen func(*rig, *fleet.Rule)
		state  string
	}{
		fleet.ReasonStopped: {func(r *rig, rule *fleet.Rule) { must(r.t, r.pilot.Stop(r.t.Context(), rule.ID, author)) }, "ACTIVE"},
		fleet.ReasonEndDate: {func(r *rig, _ *fleet.Rule) { r.cloud.Advance(autopilot.DefaultLife) }, "ACTIVE"},
		fleet.ReasonDeleted: {func(r *rig, _ *fleet.Rule) { must(r.t, r.cloud.Remove(run.String())) }, ""},
		fleet.ReasonProtected: {func(r *rig, _ *fleet.Rule) {
			r.protect(run)
			must(r.t, r.cloud.Preempt(run.String()))
		}, "WAITING_FOR_RESOURCES"},
	} {
		t.Run(string(reason), func(t *testing.T) {
			r, rule := wonByRun(t)
			test.happen(r, rule)
			r.pass(6, 5*time.Minute)
			r.wantReason(rule, false, reason)
			r.wantState(run, test.state)
			r.wantComputeEmpty()
		})
	}
}

func TestALaterRoundThatFindsNoCapacityIsTriedAgainWithinTheBudget(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.read()
	spot, again := fleet.RaceOption{Target: vm, Spec: fleet.RawSpec(`{"acceleratorType": "v6e-4", "tier": "spot"}`)}, autopilot.DefaultAgain(r.now())
	again.PerHour = 2
	rule := r.start(fleet.Race{Options: []fleet.RaceOption{spot}, Again: again})
	r.pass(4, 3*time.Minute)
	r.soldOut(vm)
	must(t, r.cloud.Preempt(vm.String()))
	r.pass(16, 3*time.Minute)
	r.wantReason(rule, true, fleet.ReasonHourBudget)
	r.stock(vm, true)
	r.pass(8, 5*time.Minute)
	r.wantState(vm, "RUNNING")
	if round := r.current(rule).Race.Round.Number; round != 4 {
		t.Errorf("it took %d rounds", round)
	}
}
