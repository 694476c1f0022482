package actions_test

import (
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func TestABadIntentIsRefusedAndNotStored(t *testing.T) {
	r := newRig(t)
	good := r.intent(fleet.Delete)
	for name, c := range map[string]struct {
		spoil func(*fleet.Intent)
		kind  fleet.Kind
	}{
		"an unknown verb":         {func(i *fleet.Intent) { i.Verb = "explode" }, fleet.Invalid},
		"a forced reset":          {func(i *fleet.Intent) { i.Verb, i.Force = fleet.Reset, true }, fleet.Invalid},
		"a delete of some nodes":  {func(i *fleet.Intent) { i.Nodes = []string{"run-0"} }, fleet.Invalid},
		"a delete with a spec":    {func(i *fleet.Intent) { i.Spec = spotSpec }, fleet.Invalid},
		"a long reason":           {func(i *fleet.Intent) { i.Reason = strings.Repeat("x", fleet.MaxNote+1) }, fleet.Invalid},
		"a create without a spec": {func(i *fleet.Intent) { i.Verb = fleet.Create }, fleet.Invalid},
		"a bad spec":              {func(i *fleet.Intent) { i.Verb, i.Spec = fleet.Create, []byte(`{}`) }, fleet.Invalid},
		"an unseen target":        {func(i *fleet.Intent) { i.Target.ID = "other" }, fleet.NotFound},
		"another incarnation":     {func(i *fleet.Intent) { i.CreateTime = r.now }, fleet.Changed},
		"not its owner":           {func(i *fleet.Intent) { i.Actor = researcher }, fleet.Permission},
		"no role":                 {func(i *fleet.Intent) { i.Actor = "outsider@example.org" }, fleet.NotFound},
	} {
		intent := good
		c.spoil(&intent)
		if _, err := r.Submit(t.Context(), intent); !fleet.IsKind(err, c.kind) {
			t.Errorf("%s: %v, want the kind %s", name, err, c.kind)
		}
	}
	r.submit(good) // it would be busy if any had been stored
}

func TestAnIdempotencyKeyStandsForOneActionOfOnePerson(t *testing.T) {
	r := newRig(t)
	intent := r.intent(fleet.Create)
	intent.IdempotencyKey = "key"
	first := r.submit(intent)
	for _, status := range []fleet.Status{pending, succeeded} {
		if again := r.submit(intent); again.ID != first.ID || again.Status != status {
			t.Errorf("a repeat gave %s, which is %s; want %s, %s", again.ID, again.Status, first.ID, status)
		}
		r.settle()
	}
	r.expect(succeeded, "", create)

	otherVerb, otherTarget := intent, intent
	otherVerb.Verb, otherVerb.Spec, otherTarget.Target.ID = fleet.Delete, nil, "other"
	for _, reused := range []fleet.Intent{otherVerb, otherTarget} {
		if _, err := r.Submit(t.Context(), reused); !fleet.IsKind(err, fleet.Invalid) {
			t.Errorf("the key reused to %s %s: %v", reused.Verb, reused.Target.ID, err)
		}
	}
	otherTarget.Actor = researcher
	if r.submit(otherTarget).ID == first.ID {
		t.Error("two people share a key")
	}
}

func TestAbandonFreesTheTargetAndTellsWhetherAnythingWasSent(t *testing.T) {
	t.Parallel()
	for status, sent := range map[fleet.Status]steps{failed: nil, unknown: {remove}} {
		t.Run(string(status), func(t *testing.T) {
			r := newRig(t, reply{err: fleet.Unavailable})
			intent := r.intent(fleet.Delete)
			r.submit(intent)
			for range sent {
				r.move()
			}
			if _, err := r.Submit(t.Context(), intent); !fleet.IsKind(err, fleet.WrongState) {
				t.Errorf("a second action on a busy target: %v", err)
			}
			inFlight := r.action()
			if err := r.Abandon(t.Context(), inFlight, researcher); !fleet.IsKind(err, fleet.Permission) {
				t.Errorf("abandoned by a researcher: %v", err)
			}
			must(t, r.Abandon(t.Context(), inFlight, admin))
			r.pass(time.Second)
			r.Move(t.Context(), inFlight) // a move that read the action before it was abandoned
			r.expect(status, fleet.Other, sent...)
			if err := r.Abandon(t.Context(), inFlight, admin); !fleet.IsKind(err, fleet.WrongState) {
				t.Errorf("abandoned twice: %v", err)
			}
			r.submit(intent)
		})
	}
}
