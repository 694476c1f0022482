package actions_test

import (
	"slices"
	"testing"

	"tpuboard/internal/fleet"
)

func stepsDone(plan fleet.Plan) (done []bool) {
	for _, call := range plan {
		done = append(done, call.Done)
	}
	return done
}

func TestAPlanOfSeveralCreatesRecordsWhatItHasMade(t *testing.T) {
	t.Parallel()
	names := []fleet.Name{target, target.Sibling(fleet.Nodes, "second"), target.Sibling(fleet.Nodes, "third")}
	for name, c := range map[string]struct {
		replies     []reply
		status      fleet.Status
		kind        fleet.Kind
		calls, made int
	}{
		"all are made":               {nil, succeeded, "", 3, 3},
		"the second is rate limited": {[]reply{{}, {err: fleet.RateLimit}}, succeeded, "", 4, 3},
		"the second fails later":     {[]reply{{}, {failure: fleet.Stockout}}, failed, fleet.Stockout, 2, 1},
		"the third is refused":       {[]reply{{}, {}, {err: fleet.Quota}}, failed, fleet.Quota, 3, 2},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.replies...)
			for _, name := range names {
				r.google.plan = append(r.google.plan, fleet.Call{Step: create, Repeatable: true, Makes: name.String()})
			}
			r.submit(r.intent(fleet.Create))
			r.google.plan = nil // from here on, only the stored plan has three calls
			r.settle()
			r.expect(c.status, c.kind, slices.Repeat(steps{create}, c.calls)...)
			plan := r.action().Plan
			for i, name := range names {
				if _, exists := r.google.resources[name]; plan[i].Makes != name.String() || plan[i].Done != exists || exists != (i < c.made) {
					t.Errorf("%s exists: %t, and is recorded as %+v", name.ID, exists, plan[i])
				}
			}
		})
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
