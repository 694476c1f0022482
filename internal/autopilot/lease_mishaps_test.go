package autopilot_test

import (
	"slices"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
)

// wantLastReaches checks that a webhook for one person's events gets the latest announcement of a topic.
func (r *rig) wantLastReaches(topic fleet.Topic, people ...string) {
	r.t.Helper()
	told := slices.DeleteFunc(r.announced(), func(a fleet.Announcement) bool { return a.Topic != topic })
	for _, person := range people {
		if len(told) == 0 || !(fleet.Webhook{Owners: []string{person}}).Wants(told[len(told)-1]) {
			r.t.Errorf("%s does not reach %s: %v", topic, person, told)
		}
	}
}

func TestGuarantee7ARestoredLeaseWarnsAfresh(t *testing.T) {
	for name, before := range map[string]func(*rig, *fleet.Rule){
		"warned":       func(*rig, *fleet.Rule) {},
		"delete filed": (*rig).fileDelete,
	} {
		t.Run(name, func(t *testing.T) {
			r := leaseRig(t)
			lease := r.lease(owner, leased, 5*time.Minute)
			before(r, lease)
			restore := r.backUp()
			must(t, r.pilot.ExtendLease(t.Context(), lease.ID, owner, 1))
			r.cloud.Advance(5 * time.Minute)
			restore()
			r.pass(2, 0)
			r.wantState(leased, "ACTIVE")
			r.wantEndIn(lease, time.Hour)
		})
	}
}

func TestGuarantee7AWarningFromAClockThatRanAheadIsGivenAgain(t *testing.T) {
	r := leaseRig(t)
	lease := r.lease(owner, leased, 48*time.Hour)
	r.ahead = 47 * time.Hour
	r.decide()
	r.ahead = 0
	r.pass(1, time.Minute)
	r.wantReason(lease, true, fleet.ReasonWatching)
	r.pass(1, 47*time.Hour)
	r.wantTold("lease-ending "+owner, "lease-ending "+owner)
}

func TestGuarantee7WhoeverLeasesWhatOnlyALabelOwnsIsWarned(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{})
	r.put(leased, sim.Seed{Labels: map[string]string{"owner": "vision"}})
	r.read()
	r.lease(author, leased, time.Hour)
	r.wantLastReaches(fleet.TopicLeaseEnding, author, "vision")
}

func TestARuleThatStopsForANewOwnerTellsItsAuthorToo(t *testing.T) {
	r := leaseRig(t)
	terms, err := r.pilot.DefaultTerms(t.Context(), r.entry(leased))
	must(t, err)
	_, err = r.pilot.KeepAlive(t.Context(), owner, r.entry(leased), terms)
	must(t, err)
	r.assign(leased, colleague)
	r.decide()
	r.wantLastReaches(fleet.TopicRuleStopped, owner, colleague)
}

func TestALeaseFindsWhatItsCreateMadeAfterAnAbsence(t *testing.T) {
	r := newRig(t, 1, sim.Quirks{DropLabels: true})
	r.read()
	spec, err := tpuspec.Parse([]byte(`{"spot": {}, "tpu": {"nodeSpec": [{"node": {"acceleratorType": "v6e-8", "runtimeVersion": "v2-alpha-tpuv6e"}}]}}`))
	must(t, err)
	create := fleet.Intent{Verb: fleet.Create, Target: leased, Actor: owner}
	create.Spec, _ = tpuspec.Specs{}.ForRace(tpuspec.NewRace(project, leased.ID, []string{zone}, spec, r.cloud.Now().Add(time.Hour), r.cloud.Now()), leased, r.cloud.Now())
	must(t, r.pilot.CreateLeased(t.Context(), create, r.cloud.Now().Add(8*time.Hour)))
	r.move(undisturbed)
	// It runs and is preempted unseen, so no list shows the label that says who made it.
	r.cloud.Advance(20 * time.Minute)
	must(t, r.cloud.Preempt(leased.String()))
	r.pass(6, 40*time.Minute)
	if r.entry(leased).Lease == nil {
		t.Error("it has lost its lease")
	}
}
