package actions

import (
	"cmp"
	"context"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	settlingTime = store.SettlingTime
	// refusalTries covers about a quarter of an hour of backing off.
	refusalTries = 16
)

// begin sends a step for the first time.
func (j *job) begin(ctx context.Context) error {
	err := j.awaitChange(ctx)
	if fleet.IsFault(err) {
		return err
	}
	if err != nil {
		return j.fail(ctx, fleet.AsError(err))
	}
	if j.inherited && !j.repeatable() {
		switch sent, err := j.mayHaveBeenSent(ctx); {
		case sent:
			return j.unknown(ctx, "Google shows a change to it since this was asked for, which may be this one, sent before a restore.")
		case fleet.IsTransient(err) && j.tooLate() == nil:
			return err
		}
	}
	if tooLate := j.tooLate(); tooLate != nil {
		return j.fail(ctx, j.withGoogleMessage(tooLate))
	}
	// A create reads its target too, so that an outage is found while it is still certain that nothing was sent.
	found, err := j.readTarget(ctx)
	if err == nil && j.isTarget(found) && j.Step.Releases() && j.promise() != "" {
		// checkPromise takes time, so the target is read again after it.
		err = j.checkPromise(ctx, found)
		if err == nil {
			found, err = j.readTarget(ctx)
		}
	}
	if err != nil {
		return j.failUnlessTransient(ctx, err)
	}
	if ended, err := j.endedBeforeSending(ctx, found); ended {
		return err
	}
	// Rights and protection come last, as they may have changed during any of the waits above.
	switch err := j.guard(ctx, j.Action); {
	case fleet.IsFault(err):
		return err
	case err != nil:
		return j.fail(ctx, fleet.AsError(err))
	}
	return j.call(ctx, j.firstRefusal)
}

func (j *job) tooLate() *fleet.Error {
	switch age := j.store.Now().Sub(j.AcceptedAt); {
	case j.At == 0 && age > sendWithin:
		return fleet.Errorf(fleet.Unavailable, "It could not be sent to Google within an hour, so nothing was done. Repeat it if you still want it.")
	case age > finishWithin:
		return fleet.Errorf(fleet.Unavailable, "It began, but its last step could not be sent to Google within three hours. Repeat it if you still want it.")
	}
	return nil
}

func (j *job) failUnlessTransient(ctx context.Context, err error) error {
	if fleet.IsTransient(err) || fleet.IsFault(err) {
		return err
	}
	return j.fail(ctx, fleet.AsError(err))
}

// endedBeforeSending compares the fresh read with what the person saw. It reports true if the call must not be sent now.
func (j *job) endedBeforeSending(ctx context.Context, found *fleet.Observation) (bool, error) {
	if j.Step == fleet.StepCreate {
		return false, nil
	}
	if found == nil {
		return true, j.missingBeforeSending(ctx)
	}
	switch stage := found.Facts.State.Stage; {
	case !j.isTarget(found):
		return true, j.replacedBeforeSending(ctx, found)
	case j.Step == fleet.StepGrow:
		if err := j.checkEmptied(ctx, found); err != nil {
			return true, j.failUnlessTransient(ctx, err)
		}
		return false, nil
	case j.Step.Deletes() && stage == fleet.Deleting, j.Verb == fleet.Requeue && stage == fleet.Ending:
		return true, errNotYet
	}
	if err := j.chooseForce(ctx, found); err != nil {
		return true, err
	}
	if err := j.checkIdentity(found); err != nil {
		return true, j.failUnlessTransient(ctx, err)
	}
	if err := j.checkAllowed(found); err != nil {
		return true, j.fail(ctx, fleet.AsError(err))
	}
	if j.Step == fleet.StepShrink && j.Rule != "" && found.Facts.Emptied && !j.restored() {
		return true, j.fail(ctx, fleet.Errorf(fleet.Changed, "Someone resized %s to 0 first, so it is left alone.", j.Target.ID))
	}
	if j.onMember() {
		return j.skipMaintained(ctx)
	}
	return false, nil
}

// checkAllowed asks the source about the target as it has just been read.
func (j *job) checkAllowed(found *fleet.Observation) error {
	if refusal := j.driver(j.Target).Refusal(j.Target, found.Facts, j.Verb, j.Force); refusal != nil {
		return fleet.Errorf(refusal.Kind, "%s is now %s. %s", j.Target.ID, found.Facts.State.InSentence(), refusal.Message)
	}
	return nil
}

func (j *job) replacedBeforeSending(ctx context.Context, found *fleet.Observation) error {
	if j.Verb == fleet.Requeue && j.inherited && !j.Target.RequeuedInPlace() {
		switch maker, err := j.makerOf(ctx, found, fleet.Operation{}); {
		case err != nil:
			return j.failUnlessTransient(ctx, err)
		case maker == us:
			return j.finish(ctx, fleet.StatusSucceeded, nil) // the requeue finished after the backup that this database was restored from
		}
	}
	if j.Step == fleet.StepSweep {
		return j.stepDone(ctx)
	}
	return j.fail(ctx, fleet.Replaced(j.Target))
}

// chooseForce updates the force flag when deleting a race's option or a leased request, which may have started or ended since the delete was filed.
func (j *job) chooseForce(ctx context.Context, found *fleet.Observation) error {
	force := found.Facts.State.Stage == fleet.Up || j.Force && !found.Facts.State.InQueue()
	whateverItsState := j.RuleKind == fleet.RaceRule || j.RuleKind == fleet.LeaseRule && j.Target.IsRequest()
	if !whateverItsState || j.Promise.OnlyEnded() || j.Step != fleet.StepDelete || force == j.Force {
		return nil
	}
	j.Force = force
	return j.store.SetForce(ctx, j.ID, force)
}

func (j *job) missingBeforeSending(ctx context.Context) error {
	hidden, err := j.mayBeHidden(ctx)
	switch {
	case err != nil:
		return err
	case hidden:
		return errNotYet
	case j.Verb == fleet.Delete, j.Step == fleet.StepSweep:
		return j.stepDone(ctx) // a requeue's first delete is left out: it must not bring back what someone else deleted
	case j.Verb == fleet.Requeue && j.Step == fleet.StepDelete && j.restored():
		j.SentAt, j.LastSentAt = j.AcceptedAt, j.AcceptedAt
		return j.proveDeleteOurs(ctx)
	}
	return j.fail(ctx, fleet.Errorf(fleet.NotFound, "%s no longer exists, so nothing was done.", j.Target.ID))
}

// mayBeHidden reports whether a 404 may be wrong because the resource is very new. If we did not create it, the zone's list decides.
func (j *job) mayBeHidden(ctx context.Context) (bool, error) {
	if ours, err := j.store.JustCreated(ctx, j.Target); ours || err != nil || j.store.Now().Sub(j.CreateTime) >= settlingTime {
		return ours, err
	}
	return j.driver(j.Target).Listed(ctx, j.Target)
}

// call makes the step's call and stores its operation. After an unclear reply it leaves the step to recover.
func (j *job) call(ctx context.Context, onRefusal func(context.Context, *fleet.Error) error) error {
	if err := j.markSent(ctx); err != nil {
		return err
	}
	operation, err := j.driver(j.Target).Send(ctx, j.Action)
	j.lane().note(err)
	switch {
	case fleet.IsUnclear(err):
		doubted := j.Progress
		doubted.Doubt = fleet.AsError(err)
		return cmp.Or(j.advance(ctx, doubted), err)
	case err != nil:
		return onRefusal(ctx, fleet.AsError(err))
	case operation.Done && operation.Name == "":
		return j.stepDone(ctx)
	}
	j.opts.Refresh(j.Target.Place())
	return j.adopt(ctx, operation)
}

// adopt stores an operation even during shutdown, as losing it would turn a clear result into an unknown one.
func (j *job) adopt(ctx context.Context, operation fleet.Operation) error {
	following := j.Progress
	following.Operation = operation.Name
	if err := j.advance(context.WithoutCancel(ctx), following); err != nil || operation.Error == nil {
		return err
	}
	return j.refused(ctx, operation.Error)
}

func (j *job) firstRefusal(ctx context.Context, refusal *fleet.Error) error {
	j.refusals++
	if passes(refusal) && j.repeatable() && j.refusals < refusalTries {
		return j.tryAgain(ctx, refusal)
	}
	return j.refused(ctx, refusal)
}

// passes reports a refusal that goes away by itself.
func passes(refusal *fleet.Error) bool {
	return refusal.Kind == fleet.RateLimit || refusal.Subkind == fleet.NotReady
}

// tryAgain makes the step unsent again, since a refusal is proof that nothing happened.
func (j *job) tryAgain(ctx context.Context, refusal error) error {
	return cmp.Or(j.advance(ctx, fleet.Progress{Plan: j.Plan, At: j.At, Step: j.Step, RequestID: j.RequestID}), refusal)
}

// refused ends a step that Google has turned down, unless the refusal only says that it has already happened.
func (j *job) refused(ctx context.Context, refusal *fleet.Error) error {
	switch {
	case j.onPart():
		return j.partRefused(ctx, refusal)
	case j.onMember():
		if skipped, err := j.skipMaintained(ctx); skipped {
			return err
		}
	case j.Verb == fleet.Requeue && j.Step == fleet.StepDelete && fleet.IsGone(refusal) && j.SentAt.Equal(j.LastSentAt):
		return j.fail(ctx, fleet.Errorf(fleet.NotFound, "Something else deleted %s first, so it was not made again.", j.Target.ID))
	case j.Step.Deletes() && fleet.IsGone(refusal):
		if found, err := j.readTarget(ctx); err == nil && !j.isTarget(found) {
			return j.stepDone(ctx)
		}
	case j.Step == fleet.StepCreate && refusal.Kind == fleet.Exists:
		// Google has been seen to answer 409 for the very request that it just made, and to hide a new one from get.
		found, _ := j.readTarget(ctx)
		if found == nil && j.Made == 0 && j.sinceSent() < settlingTime {
			return refusal
		}
		if j.Made != 0 {
			return j.stepDone(ctx)
		}
		if found != nil {
			return j.settleTaken(ctx, found, refusal)
		}
	}
	return j.fail(ctx, refusal)
}
