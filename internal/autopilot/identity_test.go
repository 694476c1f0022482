package autopilot_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
)

func (r *rig) submit(intent fleet.Intent) {
	intent.Actor = author
	_, err := r.runner.Submit(r.t.Context(), intent)
	must(r.t, err)
}

// backUp returns the function that restores the backup.
func (r *rig) backUp() (restore func()) {
	path := filepath.Join(r.t.TempDir(), "backup.db")
	must(r.t, store.Backup(r.t.Context(), r.path, path))
	return func() {
		r.path = path
		r.restart()
	}
}

func TestGuarantee6ADeleteOfWhatHadNoCreateTimeSparesItsSuccessor(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{OmitCreateTime: 1})
	r.put(run, sim.Seed{})
	r.read()
	r.submit(fleet.Intent{Verb: fleet.Delete, Target: run, Force: true})
	r.cloud.SetQuirks(sim.Quirks{})
	r.cloud.Advance(10 * time.Minute)
	r.put(run, sim.Seed{})
	r.pass(2, time.Minute)
	r.wantState(run, "ACTIVE")
}

func TestAKeepAliveFollowsARequestThatGetsItsCreateTimeLate(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{OmitCreateTime: 1})
	r.put(run, sim.Seed{State: "SUSPENDED", Age: time.Hour})
	r.read()
	rule := r.keep(run, func(terms *fleet.KeepAlive) { terms.Grace = 0 })
	r.decide()
	r.cloud.SetQuirks(sim.Quirks{})
	r.move(undisturbed)
	r.pass(10, time.Minute)
	r.wantState(run, "ACTIVE")
	r.wantReason(rule, true, fleet.ReasonWatching)
}

func TestGuarantee2WhatReturnsWithoutACreateTimeIsKnownAgainOnceItHasOne(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{Age: time.Hour})
	r.read()
	key := r.entry(run).Key
	must(t, r.db.SaveAbsent(t.Context(), run, r.db.Mark()))
	r.cloud.SetQuirks(sim.Quirks{OmitCreateTime: 1})
	r.read()
	r.cloud.SetQuirks(sim.Quirks{})
	r.pass(2, time.Minute)
	if again := r.entry(run); again.Key != key || again.Deleted() {
		t.Errorf("it is row %d, deleted %v; want row %d", again.Key, again.Deleted(), key)
	}
}

func TestGuarantee9ARestoredCreateDoesNotClaimSomeoneElsesRequest(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{DropLabels: true})
	spec, err := tpuspec.Parse([]byte(`{"spot": {}, "tpu": {"nodeSpec": [{"parent": "` + run.Location() + `", "nodeId": "run",
		"node": {"acceleratorType": "v6e-8", "runtimeVersion": "r"}}]}}`))
	must(t, err)
	r.read()
	r.submit(fleet.Intent{Verb: fleet.Create, Target: run, Spec: tpuspec.Raw(spec)})
	restore := r.backUp()
	r.cloud.Advance(20 * time.Minute)
	_, err = r.google.Send(t.Context(), &fleet.Action{
		Intent: fleet.Intent{Target: run, Spec: tpuspec.Raw(spec)}, ID: "not-ours", Progress: fleet.Progress{Step: fleet.StepCreate, RequestID: uuid.NewString()},
	})
	must(t, err)
	r.cloud.Advance(10 * time.Minute)
	must(t, r.cloud.Preempt(run.String()))
	r.cloud.Advance(10 * time.Minute)
	restore()
	r.pass(3, time.Minute)
	if owner := r.entry(run).OwnedBy; owner != "" {
		t.Errorf("it belongs to %s", owner)
	}
}

func TestGuarantee5ARestoreFinishesARequeueThatHadDeleted(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(run, sim.Seed{State: "SUSPENDED", Age: time.Hour})
	r.read()
	rule := r.keep(run, func(terms *fleet.KeepAlive) { terms.Grace = 0 })
	r.decide()
	restore := r.backUp()
	r.move(undisturbed)
	r.cloud.Advance(5 * time.Minute)
	restore()
	r.pass(10, time.Minute)
	r.wantState(run, "ACTIVE")
	r.wantReason(rule, true, fleet.ReasonWatching)
}
