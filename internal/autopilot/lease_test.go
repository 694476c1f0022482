package autopilot_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

const owner, colleague = "owner@lab.example", "colleague@lab.example"

var leased = named(zone, "run")

// leaseRig has one running request, which belongs to owner.
func leaseRig(t *testing.T) *rig {
	r := newRig(t, 1, sim.Quirks{})
	r.put(leased, sim.Seed{Tier: "spot"})
	r.read()
	r.assign(leased, owner)
	return r
}

func (r *rig) editLineage(name fleet.Name, edit func(*fleet.Lineage)) {
	must(r.t, r.db.EditLineage(r.t.Context(), r.entry(name).Lineage.Key, func(l *fleet.Lineage) []fleet.AuditEntry { edit(l); return nil }))
}

func (r *rig) assign(name fleet.Name, person string) {
	r.editLineage(name, func(l *fleet.Lineage) { l.Owner = person })
}

func (r *rig) lease(actor string, name fleet.Name, length time.Duration) *fleet.Rule {
	r.t.Helper()
	rule, err := r.pilot.SetLease(r.t.Context(), actor, r.entry(name), r.cloud.Now().Add(length))
	must(r.t, err)
	return rule
}

func (r *rig) announced() []fleet.Announcement {
	all, err := r.db.Ungathered(r.t.Context())
	must(r.t, err)
	return all
}

// wantTold compares the announcements about leases and rules, each as "topic owner".
func (r *rig) wantTold(want ...string) {
	r.t.Helper()
	var got []string
	for _, a := range r.announced() {
		if strings.HasPrefix(string(a.Topic), "lease") || a.Topic == fleet.TopicRuleStopped {
			got = append(got, string(a.Topic)+" "+a.Owner)
		}
	}
	if !slices.Equal(got, want) {
		r.t.Fatalf("announced %q, want %q", got, want)
	}
}

func (r *rig) wantEndIn(rule *fleet.Rule, left time.Duration) {
	r.t.Helper()
	if got := r.current(rule).Lease.Until.Sub(r.cloud.Now()); got != left {
		r.t.Fatalf("the lease ends in %s, want %s", got, left)
	}
}

// fileDelete lets a lease come due, and stops short of sending its delete.
func (r *rig) fileDelete(rule *fleet.Rule) {
	r.t.Helper()
	r.cloud.Advance(r.current(rule).Lease.Until.Sub(r.cloud.Now()))
	r.read()
	r.decide()
	r.wantReason(rule, true, fleet.ReasonDeleting)
}

func TestGuarantee7ALeaseWarnsThenStopsTheKeepAliveAndDeletes(t *testing.T) {
	r := leaseRig(t)
	kept, lease := r.keep(leased, nil), r.lease(author, leased, 2*time.Hour)
	r.pass(1, 59*time.Minute)
	r.wantTold("lease-set " + owner)
	r.pass(1, time.Minute)
	r.restart()
	r.pass(1, 59*time.Minute)
	r.wantTold("lease-set "+owner, "lease-ending "+owner)
	r.wantReason(kept, true, fleet.ReasonWatching)
	r.fileDelete(lease)
	r.wantReason(kept, false, fleet.ReasonLeaseEnded)
	r.pass(4, time.Minute)
	r.wantState(leased, "")
	r.wantReason(lease, false, fleet.ReasonEndDate)
}

func TestGuarantee7OnlyAnOwnerSetsAnEndWithinTheHour(t *testing.T) {
	r := leaseRig(t)
	lease := r.lease(author, leased, time.Hour-time.Second)
	r.wantEndIn(lease, time.Hour)
	for actor, length := range map[string]time.Duration{author: 59 * time.Minute, colleague: 2 * time.Hour, owner: 0} {
		if _, err := r.pilot.SetLease(t.Context(), actor, r.entry(leased), r.cloud.Now().Add(length)); err == nil {
			t.Errorf("%s set an end in %s", actor, length)
		}
	}
	if moved := r.lease(owner, leased, 5*time.Minute); moved.ID != lease.ID {
		t.Error("moving the end made a second lease")
	}
	r.pass(8, time.Minute)
	r.wantState(leased, "")
}

func TestGuarantee7WhatHoldsALeaseBackEndsInAFreshWarning(t *testing.T) {
	for reason, hold := range map[fleet.RuleReason]func(*rig, bool){
		fleet.ReasonProtected: func(r *rig, on bool) { r.editLineage(leased, func(l *fleet.Lineage) { l.Protected = on }) },
		fleet.ReasonPaused:    func(r *rig, on bool) { must(r.t, r.db.Pause(r.t.Context(), author, on)) },
		fleet.ReasonStale:     func(r *rig, on bool) { r.cloud.SetUnreachable(project, zone, on) },
	} {
		t.Run(string(reason), func(t *testing.T) {
			r := leaseRig(t)
			kept, lease := r.keep(leased, nil), r.lease(owner, leased, 30*time.Minute)
			hold(r, true)
			r.pass(3, 30*time.Minute)
			r.wantReason(lease, true, reason)
			hold(r, false)
			r.pass(1, time.Minute)
			r.wantEndIn(lease, time.Hour)
			r.wantTold("lease-ending "+owner, "lease-ending "+owner)
			r.pass(1, 59*time.Minute)
			r.wantReason(kept, true, fleet.ReasonWatching)
			r.pass(3, time.Minute)
			r.wantState(leased, "")
		})
	}
}

func TestGuarantee7AServerThatWasDownGivesAFreshWarning(t *testing.T) {
	for name, down := range map[string]func(*rig, *fleet.Rule){
		"for the warning": func(r *rig, _ *fleet.Rule) { r.cloud.Advance(115 * time.Minute) },
		"for the end":     func(r *rig, _ *fleet.Rule) { r.pass(1, time.Hour); r.cloud.Advance(71 * time.Minute) },
		"for the call": func(r *rig, lease *fleet.Rule) {
			r.pass(1, time.Hour)
			r.fileDelete(lease)
			r.cloud.Advance(11 * time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := leaseRig(t)
			lease := r.lease(owner, leased, 2*time.Hour)
			down(r, lease)
			r.restart()
			r.pass(2, 0)
			r.wantState(leased, "ACTIVE")
			r.wantEndIn(lease, time.Hour)
		})
	}
}

func TestGuarantee7AChangeWinsUntilTheDeleteIsSent(t *testing.T) {
	for name, change := range map[string]func(*rig, *fleet.Rule) error{
		"extended": func(r *rig, lease *fleet.Rule) error {
			return r.pilot.ExtendLease(r.t.Context(), lease.ID, owner, r.current(lease).Lease.Revision)
		},
		"removed": func(r *rig, lease *fleet.Rule) error { return r.pilot.Stop(r.t.Context(), lease.ID, owner) },
	} {
		t.Run(name, func(t *testing.T) {
			r := leaseRig(t)
			lease := r.lease(owner, leased, time.Minute)
			r.fileDelete(lease)
			filed := r.entry(leased).Action
			must(t, change(r, lease))
			r.runner.Move(t.Context(), filed) // a job that had already read its action
			r.pass(2, time.Minute)
			r.wantState(leased, "ACTIVE")

			lease = r.lease(owner, leased, time.Minute)
			r.fileDelete(lease)
			r.move(undisturbed)
			if err := change(r, lease); !fleet.IsKind(err, fleet.WrongState) {
				t.Errorf("a change after the call: %v", err)
			}
		})
	}
}

func TestOneClickExtendsALeaseOnce(t *testing.T) {
	r := leaseRig(t)
	lease := r.lease(owner, leased, 30*time.Minute)
	for range 2 {
		must(t, r.pilot.ExtendLease(t.Context(), lease.ID, owner, 1))
	}
	r.wantEndIn(lease, 270*time.Minute)
	r.pass(1, 210*time.Minute)
	if err := r.pilot.ExtendLease(t.Context(), lease.ID, owner, 1); !fleet.IsKind(err, fleet.Changed) {
		t.Errorf("a click on an old page: %v", err)
	}
	r.wantEndIn(lease, time.Hour)
	r.wantTold("lease-ending "+owner, "lease-ending "+owner)
}

func TestGuarantee7ANewOwnerGetsAFullHour(t *testing.T) {
	r := leaseRig(t)
	lease := r.lease(author, leased, time.Hour)
	r.fileDelete(lease)
	r.assign(leased, colleague)
	r.pass(2, 0)
	r.wantState(leased, "ACTIVE")
	r.wantEndIn(lease, time.Hour)
	r.wantTold("lease-ending "+owner, "lease-ending "+colleague)
}

func TestGuarantee7ALeaseStopsWithItsAuthorsRights(t *testing.T) {
	r := leaseRig(t)
	lease := r.lease(owner, leased, 2*time.Hour)
	r.assign(leased, colleague)
	r.decide()
	r.wantReason(lease, false, fleet.ReasonOwnerChanged)

	lease = r.lease(colleague, leased, 2*time.Hour)
	r.db.SetPolicy(&access.Policy{Webhooks: r.db.Policy().Webhooks})
	r.decide()
	r.wantReason(lease, false, fleet.ReasonNoRights)
	r.wantTold("rule-stopped "+colleague, "rule-stopped "+colleague)
}

func TestGuarantee7ALeaseFollowsOnlyOurOwnRequeues(t *testing.T) {
	r := leaseRig(t)
	lease := r.lease(owner, leased, 5*time.Hour)
	wantLeased := func() {
		t.Helper()
		r.pass(6, 2*time.Minute)
		r.wantState(leased, "ACTIVE")
		if got := r.entry(leased).Lease; got == nil || got.ID != lease.ID {
			t.Fatalf("the lease was left behind: %s", r.current(lease).Next)
		}
	}
	must(t, r.cloud.Preempt(leased.String()))
	r.pass(2, time.Minute)
	_, err := r.runner.Submit(t.Context(), fleet.Intent{Verb: fleet.Requeue, Target: leased, Actor: owner})
	must(t, err)
	wantLeased()

	r.keep(leased, nil)
	heal := r.cloud.Inject(sim.Fault{Method: "queuedResources.create", Error: sim.Stockout(zone)})
	must(t, r.cloud.Preempt(leased.String()))
	r.pass(4, time.Minute)
	r.wantState(leased, "")
	heal()
	wantLeased()

	must(t, r.cloud.Remove(leased.String()))
	r.put(leased, sim.Seed{})
	r.pass(7, time.Hour)
	r.wantReason(lease, false, fleet.ReasonReplaced)
	r.wantState(leased, "ACTIVE")
}

func TestALeaseThatEndsWhileItsRequestIsAbsentStopsTheKeepAlive(t *testing.T) {
	r := leaseRig(t)
	kept, lease := r.keep(leased, nil), r.lease(owner, leased, 8*time.Minute)
	r.cloud.Inject(sim.Fault{Method: "queuedResources.create", Error: sim.Stockout(zone)})
	must(t, r.cloud.Preempt(leased.String()))
	r.pass(11, time.Minute)
	r.wantReason(kept, false, fleet.ReasonLeaseEnded)
	r.wantReason(lease, false, fleet.ReasonEndDate)
}

func TestALeaseRetriesAFailedDeleteAndReportsOneThatKeepsFailing(t *testing.T) {
	r := leaseRig(t)
	lease := r.lease(owner, leased, time.Minute)
	heal := r.cloud.Inject(sim.Fault{Method: "queuedResources.delete", Error: sim.Internal(), InOperation: true})
	r.pass(12, time.Minute)
	r.wantEndIn(lease, time.Hour)
	if told := r.announced(); !strings.Contains(told[len(told)-1].Text, "delete failed") {
		t.Errorf("the fresh warning does not say why: %s", told[len(told)-1].Text)
	}
	heal()
	r.cloud.Inject(sim.Fault{Method: "queuedResources.delete", Error: sim.ComputeQuota("FIREWALLS")})
	r.pass(1, time.Hour)
	r.pass(6, time.Minute)
	r.wantReason(lease, false, fleet.ReasonDeleteFailed)
	r.wantTold("lease-ending "+owner, "lease-ending "+owner, "rule-stopped "+owner)
}
