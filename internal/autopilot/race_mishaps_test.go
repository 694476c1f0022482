package autopilot_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

func (r *rig) byHand(actor string, verb fleet.Verb, name fleet.Name) error {
	_, err := r.runner.Submit(r.t.Context(), fleet.Intent{Verb: verb, Target: name, Actor: actor})
	return err
}

// decideUntilFiled stops once the autopilot has filed an action, which is not sent yet.
func (r *rig) decideUntilFiled() {
	r.t.Helper()
	for range 20 {
		r.cloud.Advance(time.Minute)
		r.read()
		r.decide()
		unfinished, err := r.db.UnfinishedActions(r.t.Context())
		must(r.t, err)
		if len(unfinished) > 0 {
			return
		}
	}
	r.t.Fatal("nothing was filed")
}

func (r *rig) resizeOutside(group fleet.Name, size int) {
	r.t.Helper()
	path := fmt.Sprintf("/compute/v1/projects/%s/zones/%s/instanceGroupManagers/%s/resize?size=%d", group.Project, group.Zone, group.ID, size)
	reply := httptest.NewRecorder()
	r.cloud.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, path, nil))
	if reply.Code != http.StatusOK {
		r.t.Fatal(reply.Body)
	}
	r.cloud.Advance(3 * time.Minute)
}

func TestGuarantee7APauseHoldsADelayedOptionThatIsAlreadyFiled(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.read()
	rule := r.raceOf(option(fallback, 5*time.Minute))
	r.decideUntilFiled()
	r.pause(true)
	r.pass(3, time.Minute)
	r.wantChanges(fallback, 0)
	r.pause(false)
	r.pass(4, 3*time.Minute)
	r.wantReason(rule, false, fleet.ReasonWon)
}

func TestADelayedOptionWaitsForAReadOfACreateThatWasSentBeforeDowntime(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.read()
	rule := r.raceOf(option(vm, 0), option(fallback, 30*time.Minute))
	r.decide()
	r.move(undisturbed)
	r.wantChanges(vm, 1)
	r.cloud.Advance(time.Hour)
	r.restart()
	must(t, r.readers[0].ReadOnce(t.Context()))
	r.decide()
	r.wantReason(rule, true, fleet.ReasonStale)
	r.pass(3, time.Minute)
	r.wantChanges(fallback, 0)
}

func TestGuarantee7AWinnerThatSomeoneResizesBackIsKeptAndEndsTheRace(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.read()
	rule := r.raceAgain(option(slice, 0), option(fallback, 20*time.Minute))
	r.pass(8, 2*time.Minute)
	r.wantReason(rule, true, fleet.ReasonWatching)
	r.soldOut(slice)
	must(t, r.cloud.Preempt(slice.String()))
	r.decideUntilFiled()
	r.resizeOutside(slice, 0)
	r.resizeOutside(slice, 4)
	r.move(undisturbed)
	r.stock(slice, true)
	r.pass(10, 4*time.Minute)
	r.wantChanges(slice, 1)
	r.wantChanges(fallback, 0)
	r.wantReason(rule, false, fleet.ReasonLoserLeft)
}

func TestARaceGoesOnAfterARequeueByHandLosesItsWinner(t *testing.T) {
	r, rule := wonByRun(t)
	r.pause(true)
	must(t, r.cloud.Preempt(run.String()))
	r.pass(2, 3*time.Minute)
	r.cloud.SetQuota(project, zone, "v6e", "preemptible", 1)
	must(t, r.byHand(author, fleet.Requeue, run))
	r.pass(3, time.Minute)
	r.wantState(run, "")
	r.pause(false)
	r.pass(10, 4*time.Minute)
	r.wantOptions(rule, fleet.OptionFailed, fleet.OptionWon)
}

func TestARoundThatIsOverTheLimitIsTriedAgain(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.read()
	rule, err := r.tryRace(owner, fleet.Race{Options: []fleet.RaceOption{option(run, 0)}, Again: fleet.Again{Until: r.now().Add(9 * time.Hour), PerHour: 4, PerDay: 12}})
	must(t, err)
	r.pass(4, 3*time.Minute)
	unlimited := r.db.Policy()
	r.db.SetPolicy(&access.Policy{Grants: unlimited.Grants, PersonLimits: []access.LimitEntry{{Who: []string{owner}, Limit: access.Limit{Capped: true, Chips: 4}}}})
	must(t, r.cloud.Preempt(run.String()))
	r.pass(8, 2*time.Minute)
	r.wantState(run, "")
	r.db.SetPolicy(unlimited)
	r.pass(8, 5*time.Minute)
	r.wantReason(rule, true, fleet.ReasonWatching)
}

func TestARaceHasNoHoldOnWhatOnlyHasTheNameOfAnOption(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.put(fallback, sim.Seed{State: "SUSPENDED", Tier: "spot"})
	r.read()
	r.assign(fallback, colleague)
	rule := r.raceAgain(option(run, 0), option(fallback, time.Hour))
	r.pass(4, 3*time.Minute)
	r.wantReason(rule, true, fleet.ReasonWatching)
	must(t, r.byHand(colleague, fleet.Requeue, fallback))
	r.pass(4, 3*time.Minute)
	r.keep(fallback, nil)
	must(t, r.cloud.Preempt(fallback.String()))
	r.pass(6, 3*time.Minute)
	r.wantState(fallback, "ACTIVE")
}

func TestTheActivityOfOneProjectSaysNothingOfOptionsInAnother(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.soldOut(run)
	r.read()
	rule := r.raceOf(option(run, 0), option(fallback, 0))
	r.pass(6, 3*time.Minute)
	r.wantMention(rule, fallback.Zone)
	lines, _, err := r.db.ActivityRows(t.Context(), store.ActivityFilter{Reader: r.db.Person(owner), Projects: []string{project}, Limit: 50}, store.RowCursor{})
	must(t, err)
	told := ""
	for _, line := range lines {
		if line.AuditEntry != nil {
			told += line.AuditEntry.What + "\n"
		}
	}
	if !strings.Contains(told, "ended") || strings.Contains(told, fallback.Zone) {
		t.Errorf("the activity has %q", told)
	}
}

func TestAMessageAboutOneProjectSaysNothingOfOptionsInAnother(t *testing.T) {
	r := newMixedRig(t, 1, sim.Quirks{})
	r.soldOut(run, fallback)
	r.read()
	rule := r.raceOf(option(run, 0), option(fallback, 0))
	r.pass(3, time.Minute)
	r.protect(fallback)
	r.stock(run, true)
	r.pass(5, 3*time.Minute)
	r.wantMention(rule, fallback.Zone)
	told := ""
	for _, a := range r.announced() {
		if a.Project == project {
			told += a.Text + "\n"
		}
	}
	if !strings.Contains(told, "may be billed") || strings.Contains(told, fallback.Zone) {
		t.Errorf("the messages are %q", told)
	}
}

func TestAWidenedRequestThatHasALeaseTakesNoSecond(t *testing.T) {
	r := waitingRig(t)
	r.lease(owner, run, 9*time.Hour)
	_, err := r.tryRace(owner, fleet.Race{Options: []fleet.RaceOption{adopted(run), option(fallback, 0)}, LeaseUntil: r.now().Add(2 * time.Hour)})
	if err == nil || !strings.Contains(err.Error(), "already has a lease") {
		t.Errorf("a lease that would be dropped was accepted: %v", err)
	}
}
