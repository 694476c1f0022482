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

// job is an action being driven. A move returns nil when it has stored progress, and an error to be tried again.
type job struct {
	*Runner
	*fleet.Action
	tries
}

// tries counts what has gone wrong since the last progress. A restart begins it anew, which only makes for more patience.
type tries struct{ refusals, searches, overdue int }

// overdueTries keeps one passing error, after a long downtime, from ending an action whose result Google has.
const overdueTries = 5

func (j *job) move(ctx context.Context) error {
	if j.SentAt.IsZero() {
		return j.begin(ctx)
	}
	err := j.awaitLook(ctx)
	if err != nil {
		return err
	}
	if j.Operation != "" {
		err = j.follow(ctx)
	} else {
		err = j.recover(ctx)
	}
	if err == nil || ctx.Err() != nil || j.sinceSent() <= j.patience() {
		return err
	}
	if j.overdue++; j.overdue < overdueTries {
		return err
	}
	return j.unknown(ctx, "Google gave no result within "+fleet.ExactDuration(j.patience())+".")
}

func (j *job) patience() time.Duration {
	if j.Verb == fleet.Maintain {
		return fleet.Day // a large slice can be away for hours
	}
	return finishWithin
}

// repeatable reports whether the step's call carries a requestId. One that does not is never sent twice.
func (j *job) repeatable() bool {
	return j.Step == fleet.StepCreate || j.Step.Deletes() && (!j.Target.IsNode() || j.API() != fleet.V2)
}

func (j *job) sinceSent() time.Duration { return j.store.Now().Sub(j.SentAt) }

// settling reports whether Google may not yet show the effect of the latest call.
func (j *job) settling() bool { return j.store.Now().Sub(j.LastSentAt) < settlingTime }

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
	case j.Step != fleet.StepCreate, j.isOurs(found):
	case found != nil:
		return j.fail(ctx, j.beaten()) // the operation was someone else's
	case j.settling():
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
	case j.settling():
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

func (j *job) beaten() *fleet.Error {
	return fleet.Errorf(fleet.Exists, "Something else created %s first. Choose another id.", j.Target.ID)
}

// markSent is stored before a call, and fails if the action has been abandoned meanwhile.
func (j *job) markSent(ctx context.Context) error {
	sent := j.Progress
	if sent.LastSentAt = j.store.Now(); sent.SentAt.IsZero() {
		sent.SentAt = sent.LastSentAt
	}
	return j.advance(ctx, sent)
}

func (j *job) advance(ctx context.Context, progress fleet.Progress) error {
	if err := j.store.AdvanceAction(ctx, j.ID, progress); err != nil {
		return err
	}
	j.Progress = progress
	return nil
}

func (j *job) stepDone(ctx context.Context) error {
	if j.Verb == fleet.Requeue && j.Step.Deletes() {
		return j.advance(ctx, newStep(fleet.StepCreate))
	}
	return j.finish(ctx, fleet.StatusSucceeded, nil)
}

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
