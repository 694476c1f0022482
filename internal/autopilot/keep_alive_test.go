package autopilot_test

import (
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
)

func TestAKeepAliveTriesAgainAfterWhatPasses(t *testing.T) {
	const create, remove = "queuedResources.create", "queuedResources.delete"
	quota := sim.ComputeQuota("FIREWALLS")
	for name, c := range map[string]struct {
		quirks sim.Quirks
		fault  sim.Fault
	}{
		"a quota":                   {fault: sim.Fault{Method: create, Error: quota}},
		"a quota, kept as FAILED":   {sim.Quirks{KeepRefusedCreate: true}, sim.Fault{Method: create, InOperation: true, Error: quota}},
		"a rate limit, kept":        {sim.Quirks{KeepRefusedCreate: true}, sim.Fault{Method: create, InOperation: true, Error: sim.RateLimited()}},
		"a preempted node, kept":    {sim.Quirks{KeepRefusedCreate: true}, sim.Fault{Method: create, InOperation: true, Error: sim.UpdateWhilePreempted()}},
		"a preempted node's delete": {fault: sim.Fault{Method: remove, InOperation: true, Error: sim.UpdateWhilePreempted()}},
		"a conflict":                {fault: sim.Fault{Method: remove, Error: sim.Aborted()}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, c.quirks)
			r.put(run, sim.Seed{State: "SUSPENDED"})
			r.read()
			rule := r.keep(run, nil)
			c.fault.Times = 2
			r.cloud.Inject(c.fault)
			r.pass(25, time.Minute)
			r.wantState(run, "ACTIVE")
			r.wantReason(rule, true, fleet.ReasonWatching)
		})
	}
}

func TestAKeepAliveDoesNotRequeueWhatFailedOnAComputeQuota(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{State: "FAILED", Error: sim.ComputeQuota("FIREWALLS")})
	r.read()
	rule := r.keep(run, nil)
	r.pass(5, time.Minute)
	r.wantReason(rule, false, fleet.ReasonPermanentFailure)
	r.wantMention(rule, "Compute Engine quota")
	r.wantState(run, "FAILED")
}

func TestAKeepAliveStopsAsSoonAsItsRequestIsSomeoneElses(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{})
	r.read()
	rule := r.keep(run, nil)
	r.db.SetPolicy(&access.Policy{
		Grants: []access.Grant{{Role: access.Researcher, Who: []string{"@lab.example"}}}, Owners: []access.OwnerRule{{Person: "next@lab.example", Pattern: "*"}},
	})
	r.decide()
	r.wantReason(rule, false, fleet.ReasonOwnerChanged)
	r.wantMention(rule, "next@lab.example")
	_, err := r.pilot.CanKeep(t.Context(), "next@lab.example", r.entry(run))
	must(t, err)
}

func TestAKeepAliveStopsAtAFixedDeadlineAndCanGoOnWithoutIt(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.read()
	r.submit(fleet.Intent{Verb: fleet.Create, Target: run, Spec: []byte(`{"spot": {}, "queueingPolicy": {"validUntilTime": "` + text.GoogleTime(r.cloud.Now().Add(time.Hour)) + `"},
		"tpu": {"nodeSpec": [{"node": {"acceleratorType": "v6e-8", "runtimeVersion": "r"}}]}}`)})
	r.pass(6, time.Minute)
	rule := r.keep(run, nil)
	r.decide()
	r.wantReason(rule, true, fleet.ReasonWatchingUntilDeadline)
	r.pass(1, time.Hour)
	r.wantReason(rule, false, fleet.ReasonDeadlinePassed)
	r.wantMention(rule, "without the deadline")

	rule = r.keep(run, func(terms *fleet.KeepAlive) { terms.DropDeadline = true })
	must(t, r.cloud.Preempt(run.String()))
	r.pass(10, time.Minute)
	r.wantState(run, "ACTIVE")
	r.wantReason(rule, true, fleet.ReasonWatching)
}

func TestTheJanitorTakesARequestWhoseNodeCannotWork(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{NodesLinger: text.Day})
	r.put(run, sim.Seed{Tier: "spot"})
	must(t, r.cloud.Preempt(run.String()))
	must(t, r.pilot.SetJanitor(t.Context(), author, project, time.Hour))
	janitor, err := r.db.LatestRule(t.Context(), fleet.JanitorRule, fleet.Location(project, fleet.AllZones))
	must(t, err)
	must(t, r.pilot.Arm(t.Context(), janitor.ID, author))
	r.pass(10, 10*time.Minute)
	r.wantState(run, "")
}

func TestARaceDecidesOnForceWhenItsDeleteIsSentAndSendsNoCreateOnceWon(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	slow, unsent := named("us-east1-d", "run"), named("us-east5-b", "run")
	r.cloud.SetCapacity(zone, "v6e", 8)
	r.cloud.SetCapacity(slow.Zone, "v6e", 0)
	r.race("run", time.Hour, false, zone, slow.Zone, unsent.Zone)
	outage := r.cloud.Inject(sim.Fault{Method: "queuedResources.get", Zone: unsent.Zone, Error: sim.Unavailable()})
	r.pass(5, time.Minute)
	r.cloud.Advance(time.Minute)
	r.read()
	r.decide()
	r.decide() // files the delete of a loser that is still waiting
	r.cloud.SetCapacity(slow.Zone, "v6e", 8)
	r.cloud.Advance(5 * time.Minute)
	outage()
	r.move(undisturbed)
	if changes := r.changesTo(slow); len(changes) != 2 || !changes[1].force || changes[1].before != "ACTIVE" {
		t.Errorf("the loser met %+v", changes)
	}
	r.pass(3, time.Minute)
	if changes := r.changesTo(unsent); len(changes) > 0 {
		t.Errorf("a decided race sent %+v", changes)
	}
}
