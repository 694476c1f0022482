package autopilot_test

import (
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
)

var run = named(zone, "run")

func TestAKeepAliveStopsSayingWhy(t *testing.T) {
	for why, c := range map[fleet.RuleReason]struct {
		seed   sim.Seed
		happen func(r *rig)
	}{
		fleet.ReasonEndedByPerson:    {happen: func(r *rig) { must(r.t, r.cloud.Remove(run.Sibling(fleet.Nodes, "run").String())) }},
		fleet.ReasonDeleted:          {happen: func(r *rig) { must(r.t, r.cloud.Remove(run.String())) }},
		fleet.ReasonReplaced:         {happen: func(r *rig) { r.cloud.Advance(time.Second); r.put(run, sim.Seed{State: "SUSPENDED"}) }},
		fleet.ReasonPermanentFailure: {happen: func(r *rig) { must(r.t, r.cloud.Fail(run.String(), 3, "bad label", false)) }},
		fleet.ReasonEndDate:          {happen: func(r *rig) { r.cloud.Advance(7 * text.Day); must(r.t, r.cloud.Preempt(run.String())) }},
		fleet.ReasonRunTimeUp:        {sim.Seed{Tier: "flex-start", RunFor: time.Hour}, func(r *rig) { r.cloud.Advance(time.Hour) }},
		fleet.ReasonExpired:          {sim.Seed{State: "WAITING_FOR_RESOURCES", ValidFor: time.Hour}, func(r *rig) { r.cloud.Advance(time.Hour) }},
		fleet.ReasonNoRights:         {happen: func(r *rig) { r.db.SetPolicy(&access.Policy{}); must(r.t, r.cloud.Preempt(run.String())) }},
	} {
		t.Run(string(why), func(t *testing.T) {
			r := newRig(t, 1, sim.Quirks{})
			r.cloud.SetCapacity(zone, "v6e", 0)
			r.put(run, c.seed)
			r.read()
			rule := r.keep(run, nil)
			c.happen(r)
			r.pass(5, time.Minute)
			r.wantReason(rule, false, why)
			if len(r.changes) > 0 {
				t.Errorf("it changed something: %+v", r.changes)
			}
		})
	}
}

func TestAKeepAliveWaitsItsGraceRetriesAStockoutAndStopsAtQuota(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{Tier: "flex-start", NodeID: "worker", Slices: 2})
	r.read()
	rule := r.keep(run, nil)
	r.cloud.Inject(sim.Fault{Method: "queuedResources.create", Times: 2, InOperation: true, Error: sim.Stockout(zone)})
	must(t, r.cloud.Preempt(run.String()))
	r.pass(2, time.Minute)
	r.wantReason(rule, true, fleet.ReasonGrace)
	r.pass(15, time.Minute)
	r.wantState(run, "ACTIVE")
	r.wantState(run.Sibling(fleet.Nodes, "worker-1"), "READY")

	r.cloud.SetQuota(project, zone, "v6e", "preemptible", 0)
	must(t, r.cloud.Preempt(run.String()))
	r.pass(8, time.Minute)
	r.wantReason(rule, false, fleet.ReasonRecreateFailed)
	r.wantMention(rule, "No quota")
}

func TestAKeepAliveFollowsARequeueByHand(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{State: "SUSPENDED"})
	r.read()
	rule := r.keep(run, nil)
	_, err := r.runner.Submit(t.Context(), fleet.Intent{Verb: fleet.Requeue, Target: run, Actor: author})
	must(t, err)
	r.pass(8, time.Minute)
	r.wantState(run, "ACTIVE")
	r.wantReason(rule, true, fleet.ReasonWatching)
}

func TestGuarantee7APauseOrAStaleZoneHoldsARuleButNotItsHalfDoneRequeue(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{State: "SUSPENDED"})
	r.read()
	rule := r.keep(run, nil)
	r.cloud.SetUnreachable(project, zone, true)
	r.pass(4, time.Minute)
	r.wantReason(rule, true, fleet.ReasonStale)

	r.cloud.SetUnreachable(project, zone, false)
	r.read()
	r.decide() // files a requeue, which the pause overtakes
	must(t, r.db.Pause(t.Context(), author, true))
	r.pass(4, time.Minute)
	r.wantReason(rule, true, fleet.ReasonPaused)
	r.wantState(run, "SUSPENDED")

	must(t, r.db.Pause(t.Context(), author, false))
	r.pass(1, time.Minute)
	must(t, r.db.Pause(t.Context(), author, true))
	r.pass(8, time.Minute)
	r.wantState(run, "ACTIVE")
}

func TestARaceLeavesOneOfTwoThatComeUpTogetherAndKeepsItAlivePastTheDeadline(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	twin, late, full := named("us-east1-d", "run"), named("us-east5-b", "run"), named("europe-west4-a", "run")
	for _, name := range []fleet.Name{run, twin, full} {
		r.cloud.SetCapacity(name.Zone, "v6e", 8)
	}
	r.cloud.SetCapacity(late.Zone, "v6e", 0)
	r.cloud.SetQuota(project, full.Zone, "v6e", "preemptible", 0)
	rule := r.race("run", 20*time.Minute, true, full.Zone, zone, twin.Zone, late.Zone)
	r.pass(4, time.Minute)
	r.cloud.SetCapacity(late.Zone, "v6e", 8)
	r.pass(2, time.Minute)
	r.wantState(late, "PROVISIONING")
	r.pass(20, time.Minute)
	r.wantReason(rule, false, fleet.ReasonWon)
	r.wantMention(rule, zone)
	for _, loser := range []fleet.Name{twin, late, full} {
		r.wantState(loser, "")
	}
	must(t, r.cloud.Preempt(run.String()))
	r.pass(8, time.Minute)
	r.wantState(run, "ACTIVE")
}

func TestARaceLeavesALoserThatItMustNotOrCannotDeleteAndSaysSo(t *testing.T) {
	loser := named("us-east1-d", "run")
	for why, happen := range map[string]func(r *rig){
		"protected": func(r *rig) { r.protect(loser) },
		"denied": func(r *rig) {
			r.cloud.Inject(sim.Fault{Method: "queuedResources.delete", Error: sim.PermissionDenied("tpu.nodes.delete")})
		},
		"long in use": func(r *rig) {
			must(r.t, r.db.Pause(r.t.Context(), author, true))
			r.pass(9, 10*time.Minute)
			must(r.t, r.db.Pause(r.t.Context(), author, false))
		},
	} {
		t.Run(why, func(t *testing.T) {
			r := newRig(t, 1, sim.Quirks{})
			r.cloud.SetCapacity(zone, "v6e", 8)
			r.cloud.SetCapacity(loser.Zone, "v6e", 8)
			rule := r.race("run", time.Hour, false, zone, loser.Zone)
			r.pass(2, time.Minute)
			if _, err := r.pilot.CanKeep(t.Context(), author, r.entry(loser)); !fleet.IsKind(err, fleet.WrongState) {
				t.Errorf("an entrant could be kept alive: %v", err)
			}
			happen(r)
			r.pass(12, time.Minute)
			r.wantReason(rule, false, fleet.ReasonLoserLeft)
			r.wantMention(rule, "us-east1-d")
			r.wantState(loser, "ACTIVE")
		})
	}
}

// interrupted is a keep-alive whose requeue has just met a fault in its delete.
func interrupted(t *testing.T, fault sim.Fault) (*rig, *fleet.Rule) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{State: "SUSPENDED"})
	r.read()
	rule := r.keep(run, func(terms *fleet.KeepAlive) { terms.Grace = 0 })
	r.decide()
	fault.Method = "queuedResources.delete"
	r.move(func(*fleet.Action) func() { return r.cloud.Inject(fault) })
	return r, rule
}

func TestGuarantee7ADeleteThatWasNotOursBringsNothingBack(t *testing.T) {
	for name, failure := range map[string]*sim.Status{"404": sim.NotFound(run.String()), "503": sim.Unavailable()} {
		t.Run(name, func(t *testing.T) {
			r, rule := interrupted(t, sim.Fault{Error: failure})
			must(t, r.cloud.Remove(run.String()))
			r.pass(5, 5*time.Minute)
			if ended := r.current(rule); ended.InForce() {
				t.Fatalf("it is still in force: %s", ended.Reason)
			}
			r.wantState(run, "")
		})
	}
}

func TestAStopHoldsARequeueThatWasOnlyThrottled(t *testing.T) {
	r, rule := interrupted(t, sim.Fault{Error: sim.RateLimited()})
	must(t, r.pilot.Stop(t.Context(), rule.ID, author))
	r.pass(5, time.Minute)
	r.wantState(run, "SUSPENDED")
}

func TestAKeepAliveFinishesItsRequeueAfterALongOutage(t *testing.T) {
	r, _ := interrupted(t, sim.Fault{})
	r.cloud.Advance(4 * time.Hour)
	r.pass(8, time.Minute)
	r.wantState(run, "ACTIVE")
}

func TestAFailureLongAfterADeadlineWasMetIsNoExpiry(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{ValidFor: time.Hour})
	r.read()
	rule := r.keep(run, nil)
	r.cloud.Advance(4 * time.Hour)
	must(t, r.cloud.Fail(run.String(), 13, "internal", false))
	r.pass(10, time.Minute)
	r.wantReason(rule, true, fleet.ReasonWatching)
	r.wantState(run, "ACTIVE")
}

func (r *rig) protect(name fleet.Name) {
	must(r.t, r.db.EditLineage(r.t.Context(), r.entry(name).Lineage.Key, func(l *fleet.Lineage) []fleet.AuditEntry {
		l.Protected = true
		return nil
	}))
}

func TestGuarantee7TheJanitorShowsFirstAndSparesAllThatItShould(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	old, protected, kept, unseen := named(zone, "old"), named(zone, "protected"), named(zone, "kept"), named("us-east1-d", "unseen")
	for _, name := range []fleet.Name{old, protected, kept, unseen} {
		r.put(name, sim.Seed{State: "SUSPENDED"})
	}
	halfAlive := named(zone, "half-alive")
	r.put(halfAlive, sim.Seed{Slices: 2})
	must(t, r.cloud.Fail(halfAlive.String(), 13, "internal", true))
	r.put(run, sim.Seed{})
	r.read()
	r.protect(protected)
	r.keep(kept, func(terms *fleet.KeepAlive) { terms.Grace = text.Day })
	r.cloud.SetUnreachable(project, unseen.Zone, true)
	must(t, r.pilot.SetJanitor(t.Context(), author, project, time.Hour))
	r.pass(8, 10*time.Minute)
	r.wantState(old, "SUSPENDED")

	must(t, r.cloud.Preempt(run.String())) // not dead for long enough
	janitor, err := r.db.LatestRule(t.Context(), fleet.JanitorRule, fleet.Location(project, fleet.AllZones))
	must(t, err)
	must(t, r.pilot.Arm(t.Context(), janitor.ID, author))
	r.pass(4, 10*time.Minute)
	if len(r.changes) != 1 || r.changes[0].name != old.String() || r.changes[0].force {
		t.Errorf("it changed %+v", r.changes)
	}
}
