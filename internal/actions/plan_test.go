package actions_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func stepsDone(plan fleet.Plan) (done []bool) {
	for _, call := range plan {
		done = append(done, call.Done)
	}
	return done
}

func TestACreateWithPartsMakesEverythingOrLeavesNothing(t *testing.T) {
	t.Parallel()
	names := []fleet.Name{target.Sibling(fleet.Nodes, "template"), target.Sibling(fleet.Nodes, "policy"), target}
	for name, c := range map[string]struct {
		replies []reply
		status  fleet.Status
		kind    fleet.Kind
		sent    steps
		left    int
	}{
		"all are made":               {nil, succeeded, "", steps{create, create, create}, 3},
		"a part is rate limited":     {[]reply{{}, {err: fleet.RateLimit}}, succeeded, "", steps{create, create, create, create}, 3},
		"a part's call is lost":      {[]reply{{}, {err: fleet.Unavailable}}, succeeded, "", steps{create, create, create, create}, 3},
		"a part's reply is lost":     {[]reply{{}, {lost: true}}, succeeded, "", steps{create, create, create, create}, 3},
		"a part fails later":         {[]reply{{}, {failure: fleet.Stockout}}, failed, fleet.Stockout, steps{create, create, remove}, 0},
		"the target is refused":      {[]reply{{}, {}, {err: fleet.Quota}}, failed, fleet.Quota, steps{create, create, create, remove, remove}, 0},
		"the undoing is refused too": {[]reply{{}, {err: fleet.Quota}, {err: fleet.Permission}}, failed, fleet.Quota, steps{create, create, remove}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.replies...)
			for _, name := range names {
				r.google.plan = append(r.google.plan, fleet.Call{Step: create, Repeatable: true, Makes: name.String(), Part: name.String()})
			}
			r.google.plan[2].Part = ""
			r.submit(r.intent(fleet.Create))
			r.google.plan = nil // from here on, only the stored plan has three calls
			for range 12 {
				if !r.action().Status.Finished() {
					r.move()
					r.pass(time.Second)
				}
			}
			r.expect(c.status, c.kind, c.sent...)
			if len(r.google.resources) != c.left {
				t.Errorf("%d things exist, want %d", len(r.google.resources), c.left)
			}
			if failure := r.action().Error; c.left == 1 && !strings.Contains(failure.Text(), "template") {
				t.Errorf("what was left behind is not named: %+v", failure)
			}
		})
	}
}

func TestADeleteGoesOnToItsPartsOnceTheTargetIsGone(t *testing.T) {
	r := newRig(t)
	part := target.Sibling(fleet.Nodes, "template")
	r.google.put(part, up, "earlier")
	r.google.plan = fleet.Plan{{Step: remove, Repeatable: true}, {Step: remove, Repeatable: true, Part: part.String()}}
	r.submit(r.intent(fleet.Delete))
	r.settle()
	r.expect(succeeded, "", remove, remove)
	if len(r.google.resources) > 0 {
		t.Errorf("left behind: %v", r.google.resources)
	}
}

func TestARequeueWhoseCreateFailsRecordsItsDelete(t *testing.T) {
	r := newRig(t, reply{}, reply{err: fleet.Quota})
	r.submit(r.intent(fleet.Requeue))
	r.settle()
	r.expect(failed, fleet.Quota, remove, create)
	if a := r.action(); !a.LostOriginal() || !slices.Equal(stepsDone(a.Plan), []bool{true, false, false}) || !slices.Equal(a.Spec, spotSpec) {
		t.Errorf("plan %+v, spec %s", a.Plan, a.Spec)
	}
}

func TestAnActionStoredWithoutAPlanGoesOnFromItsStep(t *testing.T) {
	t.Parallel()
	for step, c := range map[fleet.Step]struct {
		sent steps
		done []bool
	}{
		remove: {steps{remove, create}, []bool{true, false, true}},
		sweep:  {steps{sweep, create}, []bool{true, true, true}},
		create: {steps{create}, []bool{true, false, true}},
	} {
		t.Run(string(step), func(t *testing.T) {
			r := newRig(t)
			old := &fleet.Action{ID: "old", Intent: r.intent(fleet.Requeue), Progress: fleet.Progress{Step: step, RequestID: "kept"}}
			old.CreateTime, r.id = r.google.resources[target].CreateTime, old.ID
			must(t, r.db.AddAction(t.Context(), old))
			if step == create {
				vanishes(r)
			}
			r.settle()
			r.expect(succeeded, "", c.sent...)
			if a := r.action(); !slices.Equal(stepsDone(a.Plan), c.done) || a.Tier != fleet.Spot || a.Shape.Type != "v6e-8" {
				t.Errorf("plan %+v, tier %q, shape %+v", a.Plan, a.Tier, a.Shape)
			}
			if id := r.google.sent[0].RequestID; id != "kept" {
				t.Errorf("the request id became %q", id)
			}
		})
	}
}
