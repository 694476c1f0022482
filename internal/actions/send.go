package actions

import (
	"cmp"
	"context"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	settlingTime = store.SettlingTime
	// rateLimitTries covers a little over a minute, the period of Google's limits.
	rateLimitTries = 16
)

// begin sends a step for the first time.
func (j *job) begin(ctx context.Context) error {
	if refusal := j.guard(j.Intent); refusal != nil {
		return j.fail(ctx, refusal)
	}
	if err := j.pace[j.Target.Project].Wait(ctx); err != nil {
		return err
	}
	if tooLate := j.tooLate(); tooLate != nil {
		return j.fail(ctx, tooLate)
	}
	// A create looks too: if Google cannot be reached, that is found out while it is still certain that nothing was sent.
	found, err := j.look(ctx)
	if err != nil {
		return j.cannotLook(ctx, err)
	}
	if ended, err := j.endedBeforeSending(ctx, found); ended {
		return err
	}
	sent := j.Progress
	sent.SentAt = j.store.Now()
	if err := j.advance(ctx, sent); err != nil {
		return err
	}
	return j.call(ctx, j.firstRefusal)
}

func (j *job) tooLate() *fleet.Error {
	switch age := j.store.Now().Sub(j.AcceptedAt); {
	case j.Step == j.Verb.FirstStep() && age > sendWithin:
		return fleet.Errorf(fleet.Unavailable, "It could not be sent to Google within an hour, so nothing was done. Repeat it if you still want it.")
	case age > finishWithin:
		return fleet.Errorf(fleet.Unavailable, "It began, but its last step could not be sent to Google within three hours. Repeat it if you still want it.")
	}
	return nil
}

func (j *job) cannotLook(ctx context.Context, err error) error {
	if client.IsUnclear(err) || fleet.IsKind(err, fleet.RateLimit) {
		return err
	}
	return j.fail(ctx, fleet.AsError(err))
}

// endedBeforeSending holds the fresh read against what the person saw.
func (j *job) endedBeforeSending(ctx context.Context, found *fleet.Observation) (bool, error) {
	if j.Step == fleet.StepCreate {
		return false, nil
	}
	if found == nil {
		return true, j.missingBeforeSending(ctx)
	}
	if !j.isTarget(found) {
		if j.Step == fleet.StepSweep {
			return true, j.stepDone(ctx)
		}
		return true, j.fail(ctx, fleet.Replaced(j.Target))
	}
	if j.Step.Deletes() && found.Facts.State == fleet.Deleting {
		return true, errNotYet
	}
	if refusal := found.Facts.StateRefusal(j.Verb, j.Force); refusal != nil {
		return true, j.fail(ctx, fleet.Errorf(refusal.Kind, "%s is now %s. %s", j.Target.ID, found.Facts.State.Word(), refusal.Message))
	}
	return false, nil
}

func (j *job) missingBeforeSending(ctx context.Context) error {
	settling, err := j.store.JustCreated(ctx, j.Target)
	switch {
	case err != nil:
		return err
	case settling:
		return errNotYet
	case j.Step.Deletes():
		return j.stepDone(ctx)
	}
	return j.fail(ctx, fleet.Errorf(fleet.NotFound, "%s no longer exists, so nothing was done.", j.Target.ID))
}

// call makes the step's call and stores its operation. After an unclear reply it leaves the step to recover.
func (j *job) call(ctx context.Context, onRefusal func(context.Context, *fleet.Error) error) error {
	operation, err := j.callGoogle(ctx)
	switch {
	case client.IsUnclear(err):
		return err
	case err != nil:
		return onRefusal(ctx, fleet.AsError(err))
	}
	j.opts.Refresh(j.Target.Project, j.Target.Zone)
	return j.adopt(ctx, operation)
}

func (j *job) callGoogle(ctx context.Context) (client.Operation, error) {
	switch j.Step {
	case fleet.StepCreate:
		spec, err := fleet.Addressed(j.Spec, j.Target, j.ID)
		if err != nil {
			return client.Operation{}, err
		}
		return j.google.Create(ctx, j.Target, spec, j.RequestID)
	case fleet.StepDelete, fleet.StepSweep:
		return j.google.Delete(ctx, j.Target, j.Force && j.Step == fleet.StepDelete, j.RequestID)
	case fleet.StepReset:
		return j.google.Reset(ctx, j.Target)
	}
	return client.Operation{}, fleet.Errorf(fleet.Invalid, "This version of tpuboard does not know the step %q.", j.Step)
}

// adopt stores an operation even during shutdown, as losing it would turn a clear result into an unknown one.
func (j *job) adopt(ctx context.Context, operation client.Operation) error {
	following := j.Progress
	following.Operation = operation.Name
	if err := j.advance(context.WithoutCancel(ctx), following); err != nil || operation.Error == nil {
		return err
	}
	return j.refused(ctx, operation.Error)
}

func (j *job) firstRefusal(ctx context.Context, refusal *fleet.Error) error {
	switch {
	case refusal.Kind == fleet.RateLimit && j.Repeatable() && j.idle < rateLimitTries:
		// A refusal is proof that nothing happened, so the step is unsent again.
		return cmp.Or(j.advance(ctx, fleet.Progress{Step: j.Step, RequestID: j.RequestID}), error(refusal))
	case refusal.Kind == fleet.Exists:
		// Google has been seen to answer 409 for the very request that it just made.
		if found, _ := j.look(ctx); j.isOurs(found) {
			return j.stepDone(ctx)
		}
	}
	return j.refused(ctx, refusal)
}

func (j *job) refused(ctx context.Context, refusal *fleet.Error) error {
	if j.Step.Deletes() && client.IsGone(refusal) {
		if found, err := j.look(ctx); err == nil && !j.isTarget(found) {
			return j.stepDone(ctx)
		}
	}
	return j.fail(ctx, refusal)
}
