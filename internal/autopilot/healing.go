package autopilot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// heals reports a failure of Google's that asking again may get past.
func heals(failure *fleet.Error) bool {
	if failure == nil {
		return false
	}
	switch failure.Kind {
	case fleet.Stockout:
		return failure.Subkind != fleet.DeadlinePassed
	case fleet.RateLimit, fleet.WrongState, fleet.Unavailable:
		return true
	}
	return failure.Subkind == fleet.GoogleInternal
}

// worthRetrying also admits an action that did not fail.
func worthRetrying(failure *fleet.Error) bool { return failure == nil || heals(failure) }

// worthRecreating is for a requeue that has deleted its request. Google can be slow to release that one's quota
// and node names, and giving up would leave nothing.
func worthRecreating(failure *fleet.Error) bool {
	return worthRetrying(failure) || failure.Kind == fleet.Exists || failure.Kind == fleet.Quota && failure.Subkind != fleet.ZeroQuota
}

// whyNotRequeue says why a dead request must stay dead. It is empty when a requeue is in order.
func (t *turn) whyNotRequeue(ctx context.Context, dead *fleet.Entry) (string, error) {
	request := dead.Request
	began, ran, err := t.earliestStart(ctx, dead)
	if err != nil {
		return "", err
	}
	if dead.State.HasFailed() {
		switch {
		// Google does not document how an expiry reads, so a wait that fails at or after its deadline counts as one.
		case !ran && !request.StartBy.IsZero() && !dead.StateSince.Before(request.StartBy):
			return "Its deadline ran out.", nil
		case request.Failure == nil:
			return "It failed, and Google did not say why.", nil
		case t.refusedAtCreate(dead) && worthRecreating(request.Failure):
		case !heals(request.Failure):
			return "It failed in a way that will not heal. " + t.explain(request.Failure), nil
		}
		return "", nil
	}
	switch cause := dead.State.Cause; {
	case cause == fleet.ByPerson:
		return "A person ended it.", nil
	case !cause.IsGoogles():
		return "Google did not say who ended it, so it may have been a person.", nil
	}
	if request.RunFor == 0 && request.RunUntil.IsZero() {
		return "", nil
	}
	if ends := cmp.Or(request.RunUntil, began.Add(request.RunFor)); !dead.StateSince.Before(ends.Add(-runTimeSlack)) {
		return "Its run time is up.", nil
	}
	return "", nil
}

// refusedAtCreate reports a request that is only what Google kept of one of this rule's creates, which it refused.
func (t *turn) refusedAtCreate(dead *fleet.Entry) bool {
	return slices.ContainsFunc(t.filed, func(a *fleet.Action) bool { return a.Made == dead.Key && a.LostOriginal() })
}

// runTimeSlack covers a run time that Google counts from a little before ACTIVE.
const runTimeSlack = 10 * time.Minute

// earliestStart errs early where the start was not seen, as a wrong requeue would buy a whole new run.
func (t *turn) earliestStart(ctx context.Context, dead *fleet.Entry) (began time.Time, ran bool, err error) {
	runs, err := t.store.Runs(ctx, dead.Resource)
	if len(runs) == 0 || !runs[0].BeganWitnessed {
		return dead.CreateTime, len(runs) > 0, err
	}
	return runs[0].Began.Add(-t.store.Feeds().LongestFresh()), true, err
}
