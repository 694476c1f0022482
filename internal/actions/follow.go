package actions

import (
	"cmp"
	"context"
	"time"

	"tpuboard/internal/fleet"
)

func (j *job) follow(ctx context.Context) error {
	operation, err := j.driver(j.Target).Operation(ctx, j.Operation)
	j.pacing().reads.note(err)
	switch {
	case fleet.IsGone(err):
		return j.judgeByResource(ctx)
	case err != nil, !operation.Done:
		return j.finishEarly(ctx, operation, cmp.Or(err, errNotYet))
	case operation.Error != nil:
		j.lane().note(operation.Error)
		return j.refused(ctx, operation.Error)
	case j.Step == fleet.StepCreate:
		return j.confirmCreated(ctx, operation)
	}
	found, err := j.readTarget(ctx) // so that the stored row is current when the action ends
	if j.Step.Deletes() {
		return j.confirmGone(ctx, found, err)
	}
	return j.stepDone(ctx) // if the read failed, the poller will bring the row up to date
}

// unlistedFor is how long a create's operation may be pending, with no resource to be found, before its result counts as unknown.
const unlistedFor = 10 * time.Minute

// finishEarly ends a step when the resource already shows its result, although the operation
// is pending or cannot be read. Otherwise it returns notYet.
func (j *job) finishEarly(ctx context.Context, operation fleet.Operation, notYet error) error {
	if j.onMember() {
		return j.leaveMemberEarly(ctx, notYet)
	}
	if j.Step != fleet.StepCreate && (!j.Step.Deletes() || j.settling()) {
		return notYet
	}
	found, err := j.readTarget(ctx)
	switch {
	case err != nil:
		return err
	case j.Step.Deletes() && j.isTarget(found):
		return notYet
	case j.Step.Deletes():
		return j.stepDone(ctx)
	case j.traced():
		return notYet // what is listed now may yet fail for lack of capacity, and vanish
	case found == nil && j.sinceSent() > unlistedFor:
		return j.unknown(ctx, "Google accepted the create, but has not finished it and does not list the request.")
	case found == nil, found.Facts.State.Stage == fleet.Admitting:
		return notYet
	case found.Facts.State.HasFailed() && j.settling():
		return notYet // the operation may be about to say why
	}
	return j.settleCreate(ctx, found, operation)
}

func (j *job) confirmCreated(ctx context.Context, operation fleet.Operation) error {
	found, err := j.readTarget(ctx)
	switch {
	case j.Made != 0:
		return j.stepDone(ctx)
	case err != nil && (fleet.IsTransient(err) || j.settling()):
		return err
	case found == nil && j.settling():
		return errNotYet
	case found == nil:
		return j.stepDone(ctx) // the poller knows it by its label, if it appears after all
	}
	return j.settleCreate(ctx, found, operation)
}

func (j *job) confirmGone(ctx context.Context, found *fleet.Observation, readErr error) error {
	switch {
	case readErr != nil:
		return readErr
	case !j.isTarget(found):
		return j.stepDone(ctx)
	case found.Facts.State.Stage != fleet.Ended, j.Target.HasWorkers():
		return errNotYet
	case j.Plan.Index(fleet.StepSweep) == j.At+1:
		j.Plan[j.At].Done = true
		return j.advance(ctx, progressAt(j.ID, j.Plan, j.At+1))
	case j.settling():
		return errNotYet
	}
	return j.fail(ctx, fleet.Errorf(fleet.Other, "Google reported the delete as done twice, yet still lists %s. Try again later.", j.Target.ID))
}
