package autopilot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// isTransient reports whether another try may succeed after this failure.
func isTransient(failure *fleet.Error) bool {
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

// worthRetrying is true for no failure, or a transient one.
func worthRetrying(failure *fleet.Error) bool { return failure == nil || isTransient(failure) }

// worthRecreating is for a requeue that has already deleted its request, where giving up would leave nothing.
// It also retries on quota and on names in use, as Google can be slow to release those of the deleted request.
func worthRecreating(failure *fleet.Error) bool {
	return worthRetrying(failure) || failure.Kind == fleet.Exists || failure.Kind == fleet.Quota && failure.Subkind != fleet.ZeroQuota
}

// whyNotRequeue says why a dead request must not be requeued. It is zero when it may be.
func (t *turn) whyNotRequeue(ctx context.Context, dead *fleet.Entry) (explanation, error) {
	request := dead.Request
	began, ran, err := t.earliestStart(ctx, dead)
	if err != nil {
		return explanation{}, err
	}
	if dead.State.HasFailed() {
		switch {
		// Google does not document how an expiry reads, so a wait that fails at or after its deadline counts as one.
		case !ran && !request.StartBy.IsZero() && !dead.StateSince.Before(request.StartBy):
			return explanation{fleet.ReasonExpired, "Its deadline ran out."}, nil
		case dead.State.Cause == fleet.Expired && dead.Name.Source() == fleet.ComputeSource:
			return explanation{fleet.ReasonExpired, "Its wait for capacity ran out."}, nil
		case request.Failure == nil:
			return explanation{fleet.ReasonUnknownFailure, "It failed, and Google did not say why."}, nil
		case t.refusedAtCreate(dead) && worthRecreating(request.Failure):
			return explanation{}, nil
		case !isTransient(request.Failure):
			return explanation{fleet.ReasonPermanentFailure, "It failed in a way that will not heal. " + t.explain(request.Failure)}, nil
		}
		return explanation{}, nil
	}
	switch cause := dead.State.Cause; {
	case cause == fleet.ByPerson:
		return explanation{fleet.ReasonEndedByPerson, "A person ended it."}, nil
	case !cause.IsGoogles():
		return explanation{fleet.ReasonEndedByUnknown, "Google did not say who ended it, so it may have been a person."}, nil
	}
	if request.RunFor == 0 && request.RunUntil.IsZero() {
		return explanation{}, nil
	}
	ends := cmp.Or(request.RunUntil, began.Add(request.RunFor))
	if !dead.StateSince.Before(ends.Add(-fleet.RunTimeSlack)) {
		return explanation{fleet.ReasonRunTimeUp, "Its run time is up."}, nil
	}
	return explanation{}, nil
}

// refusedAtCreate reports whether Google refused one of this rule's creates, and kept this failed request as its record.
func (t *turn) refusedAtCreate(dead *fleet.Entry) bool {
	return slices.ContainsFunc(t.filed, func(a *fleet.Action) bool { return a.Made == dead.Key && a.LostOriginal() })
}

// earliestStart is the earliest that the last run can have begun. Too late a guess would make a run whose time
// was up look preempted, and its requeue would pay for a whole new run.
func (t *turn) earliestStart(ctx context.Context, dead *fleet.Entry) (began time.Time, ran bool, err error) {
	runs, err := t.store.Runs(ctx, dead.Resource)
	if len(runs) == 0 || !runs[0].BeganWitnessed {
		return dead.CreateTime, len(runs) > 0, err
	}
	return runs[0].Began.Add(-t.store.Feeds().LongestFresh()), true, err
}

// mayLearnCause reports an end that is so recent that the operation which explains it may yet be listed.
func (t *turn) mayLearnCause(dead *fleet.Entry) bool {
	lastRead := t.fleet.Feeds.Of(dead.Name.Place()).LastSuccess
	return dead.Name.Source().TellsCausesApart() && lastRead.Before(dead.StateSince.Add(t.fleet.Feeds.LongestFresh()))
}
