package actions

import (
	"context"
	"time"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

const (
	// sendWithin keeps an intent from surprising someone long after they asked.
	sendWithin   = time.Hour
	finishWithin = 3 * time.Hour
)

// job is one move of one action. A move returns nil when it has stored progress, and an error to be tried again.
type job struct {
	*Runner
	*fleet.Action
	idle int // moves since the last progress
}

func (j *job) move(ctx context.Context) error {
	if j.SentAt.IsZero() {
		return j.begin(ctx)
	}
	var err error
	if j.Operation != "" {
		err = j.follow(ctx)
	} else {
		err = j.recover(ctx)
	}
	if err != nil && ctx.Err() == nil && j.sinceSent() > finishWithin {
		return j.unknown(ctx, "Google gave no result within three hours.")
	}
	return err
}

func (j *job) sinceSent() time.Duration { return j.store.Now().Sub(j.SentAt) }

func (j *job) follow(ctx context.Context) error {
	operation, err := j.google.Operation(ctx, j.Operation)
	switch {
	case client.IsGone(err):
		return j.judgeByResource(ctx)
	case err != nil:
		return err
	case !operation.Done:
		return errNotYet
	case operation.Error != nil:
		return j.refused(ctx, operation.Error)
	}
	return j.confirm(ctx)
}

// confirm brings the store up to date after an operation's success, so that the result and the row agree.
func (j *job) confirm(ctx context.Context) error {
	found, err := j.look(ctx)
	switch {
	case j.Step.Deletes():
		return j.confirmGone(ctx, found, err)
	case j.Step == fleet.StepCreate && found == nil && err == nil && j.Made == 0 && j.sinceSent() < settlingTime:
		return errNotYet
	}
	return j.stepDone(ctx) // a failed look is the poller's to repeat
}

func (j *job) confirmGone(ctx context.Context, found *fleet.Observation, lookErr error) error {
	switch {
	case lookErr != nil:
		return lookErr
	case !j.isTarget(found):
		return j.stepDone(ctx)
	case found.Facts.State != fleet.Suspended && found.Facts.State != fleet.Failed:
		return errNotYet
	case j.Step == fleet.StepDelete:
		return j.advance(ctx, newStep(fleet.StepSweep))
	case j.sinceSent() < settlingTime:
		return errNotYet
	}
	return j.fail(ctx, fleet.Errorf(fleet.Other, "Google reported the delete as done twice, yet still lists %s. Try again later.", j.Target.ID))
}

// look reads the target from Google and stores the answer. It returns nil, with no error, for a 404.
func (j *job) look(ctx context.Context) (*fleet.Observation, error) {
	began := j.store.Mark()
	found, err := j.google.Get(ctx, j.Target)
	switch {
	case client.IsGone(err):
		return nil, j.store.SaveAbsent(ctx, j.Target, began)
	case err != nil:
		return nil, err
	}
	return &found, j.store.SaveFound(ctx, found, began)
}

// isTarget reports whether it is the incarnation that the person saw.
func (j *job) isTarget(found *fleet.Observation) bool {
	return found != nil && found.CreateTime.Equal(j.CreateTime)
}

func (j *job) isOurs(found *fleet.Observation) bool {
	return j.Made != 0 || found != nil && found.Facts.Labels[fleet.ActionLabel] == j.ID
}

func (j *job) advance(ctx context.Context, progress fleet.Progress) error {
	if err := j.store.AdvanceAction(ctx, j.ID, progress); err != nil {
		return err
	}
	j.Progress = progress
	return nil
}

func (j *job) stepDone(ctx context.Context) error { return j.finish(ctx, fleet.StatusSucceeded, nil) }

func (j *job) fail(ctx context.Context, failure *fleet.Error) error {
	return j.finish(ctx, fleet.StatusFailed, failure)
}

func (j *job) unknown(ctx context.Context, why string) error {
	return j.finish(ctx, fleet.StatusUnknown,
		fleet.Errorf(fleet.Unavailable, "%s It may or may not have happened, and it will not be sent again. Check %s before you repeat it.", why, j.Target.ID))
}

func (j *job) finish(ctx context.Context, status fleet.Status, failure *fleet.Error) error {
	if err := j.store.FinishAction(ctx, j.ID, status, failure); err != nil {
		return err
	}
	j.opts.Log.Info("action finished", "id", j.ID, "verb", j.Verb, "target", j.Target.String(), "status", status)
	j.opts.Refresh(j.Target.Project, j.Target.Zone)
	return nil
}
