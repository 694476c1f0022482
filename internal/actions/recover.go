package actions

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// searchTries gives a lost call's operation about ten seconds to show up.
const searchTries = 5

// recover finds out what became of a call whose reply never came, or was lost in a crash.
func (j *job) recover(ctx context.Context) error {
	if j.restored() && !j.repeatable() {
		return j.unknown(ctx, j.unclearReply()) // an operation of any time since could be ours, or someone else's
	}
	if j.traced() {
		if adopted, err := j.adoptLostOperation(ctx); adopted || fleet.IsTransient(err) {
			return err
		}
	}
	if done, err := j.settledByResource(ctx); done {
		return err
	}
	// Google does not say how long it remembers a requestId, so its list of operations comes before any repeat.
	if !j.traced() {
		if adopted, err := j.adoptLostOperation(ctx); adopted || fleet.IsTransient(err) {
			return err
		}
	}
	if j.repeatable() {
		return j.resend(ctx)
	}
	if j.retrySearch() {
		return errNotYet
	}
	return j.unknown(ctx, j.unclearReply()+" No operation for it could be found.")
}

// retrySearch counts a search that found nothing, and reports whether to search again.
func (j *job) retrySearch() bool {
	j.searches++
	return j.searches < searchTries
}

// settledByResource ends or holds a create or a delete when the resource itself shows what happened.
func (j *job) settledByResource(ctx context.Context) (bool, error) {
	requeueDeleteInDoubt := j.Verb == fleet.Requeue && j.Step == fleet.StepDelete && j.Operation == ""
	switch found, err := j.readTarget(ctx); {
	case err != nil:
		return true, err
	case requeueDeleteInDoubt && !j.isTarget(found) && !j.settling():
		return true, j.proveDeleteOurs(ctx)
	case requeueDeleteInDoubt && !j.isTarget(found) && j.traced():
		return true, errNotYet // only its own operation shows that the delete was ours
	case j.Step == fleet.StepCreate && j.Made != 0 && j.traced() && found == nil:
		return true, j.unknown(ctx, "Google listed it, but no longer has it, nor the operation that would say why.")
	case j.Step == fleet.StepCreate && j.Made != 0, j.Step.Deletes() && !j.isTarget(found):
		return true, j.stepDone(ctx)
	case j.Step == fleet.StepCreate && found != nil:
		return true, j.settleLostCreate(ctx, found)
	case j.Step.Deletes() && (found.Facts.State.Stage == fleet.Deleting || j.Force && found.Facts.State.Stage == fleet.Ending):
		return true, errNotYet
	}
	return false, nil
}

// settleLostCreate also searches for the operation, which may be the only evidence that we made the resource.
func (j *job) settleLostCreate(ctx context.Context, found *fleet.Observation) error {
	maker, err := j.makerOf(ctx, found, fleet.Operation{})
	if err == nil && maker == unknownMaker && j.Operation == "" {
		if adopted, err := j.adoptLostOperation(ctx); adopted || fleet.IsTransient(err) {
			return err
		}
	}
	return j.settleCreate(ctx, found, fleet.Operation{})
}

// proveDeleteOurs lets a requeue go on only if its lost delete's operation is found. Otherwise a
// person may have deleted the target, and it must not be made again.
func (j *job) proveDeleteOurs(ctx context.Context) error {
	if adopted, err := j.adoptLostOperation(ctx); adopted || fleet.IsTransient(err) {
		return err
	}
	return j.unknown(ctx, j.unclearReply()+" It is gone, but someone else may have deleted it, so it was not made again.")
}

// judgeByResource decides a step's result from the resource, when Google no longer has the operation.
func (j *job) judgeByResource(ctx context.Context) error {
	if done, err := j.settledByResource(ctx); done {
		return err
	}
	if (j.Step == fleet.StepCreate || j.Step.Deletes()) && j.settling() {
		return errNotYet
	}
	if j.Step == fleet.StepShrink || j.Step == fleet.StepGrow {
		return j.stepDone(ctx) // Google accepted the resize, and only schedules it
	}
	return j.unknown(ctx, "Google no longer has the operation.")
}

// resend repeats a call under its first requestId.
func (j *job) resend(ctx context.Context) error {
	if err := j.awaitChange(ctx); fleet.IsFault(err) {
		return err
	}
	if j.sinceSent() > sendWithin {
		return j.unknown(ctx, "Google gave no clear reply for an hour.")
	}
	// The wait above may have been long, and the check must come just before the call.
	if done, err := j.settledByResource(ctx); done {
		return err
	}
	err := j.recheck(ctx)
	switch refusal, refused := fleet.AsRefusal(err); {
	case refused && !fleet.IsTransient(err):
		return j.unknown(ctx, j.unclearReply()+" "+refusal.Message)
	case err != nil:
		return err
	}
	return j.call(ctx, j.laterRefusal)
}

// recheck repeats, before a call is sent again, the checks that came before its first sending.
func (j *job) recheck(ctx context.Context) error {
	if j.Step.Releases() || j.Step == fleet.StepGrow {
		if err := j.recheckTarget(ctx); err != nil {
			return err
		}
	}
	return j.guard(ctx, j.Action)
}

func (j *job) recheckTarget(ctx context.Context) error {
	found, err := j.readTarget(ctx)
	switch {
	case err != nil:
		return err
	case !j.isTarget(found) && j.Step == fleet.StepDelete:
		return errNotYet
	case !j.isTarget(found):
		return fleet.Errorf(fleet.Changed, "%s has been deleted since.", j.Target.ID)
	case j.Step == fleet.StepGrow:
		return j.checkEmptied(ctx, found)
	case j.Step == fleet.StepShrink && found.Facts.State.Stage == fleet.Ending:
		return errNotYet
	}
	if err := cmp.Or(j.checkIdentity(found), j.checkPromise(ctx, found)); err != nil || !j.Target.Source().DeletesWhatRuns() {
		return err
	}
	return j.checkAllowed(found)
}

// laterRefusal handles the refusal of a repeated call. The first call may have worked and
// caused it, so the step waits for that to show before it fails.
func (j *job) laterRefusal(ctx context.Context, refusal *fleet.Error) error {
	if passes(refusal) || j.sinceSent() < settlingTime {
		return refusal
	}
	return j.refused(ctx, refusal)
}

func (j *job) adoptLostOperation(ctx context.Context) (bool, error) {
	operation, found, err := j.findOperation(ctx, j.SentAt, j.LastSentAt)
	if err != nil || !found {
		return false, err
	}
	return true, j.adopt(ctx, operation)
}

// mayHaveBeenSent searches Google's operations for a call that must never be sent twice, and that an earlier process stored as
// unsent. The database may be an older copy of the file, and nothing in it would show that.
func (j *job) mayHaveBeenSent(ctx context.Context) (bool, error) {
	_, found, err := j.findOperation(ctx, j.AcceptedAt.Add(fleet.ClockSkew), j.store.Now())
	return found, err
}

// findOperation looks for an operation on the target that began between two times, and that belongs to no stored action.
func (j *job) findOperation(ctx context.Context, from, to time.Time) (operation fleet.Operation, found bool, err error) {
	operations, err := j.driver(j.Target).Operations(ctx, cmp.Or(j.Plan[j.At].Member, j.Target))
	if err != nil {
		return operation, false, err
	}
	if j.traced() {
		i := slices.IndexFunc(operations, func(o fleet.Operation) bool { return o.RequestID == j.RequestID })
		if i < 0 {
			return operation, false, nil
		}
		return operations[i], true, nil
	}
	earlier, err := j.store.ActionsOn(ctx, j.Target, 50)
	if err != nil {
		return operation, false, err
	}
	for _, operation := range operations {
		owned := slices.ContainsFunc(earlier, func(a *fleet.Action) bool { return a.Operation == operation.Name })
		inTime := !operation.Created.Before(from.Add(-fleet.ClockSkew)) && !operation.Created.After(to.Add(settlingTime))
		if !owned && inTime && j.couldHaveStarted(operation) {
			return operation, true, nil
		}
	}
	return operation, false, nil
}

// couldHaveStarted reports whether the operation is of the current step's kind. Only creates and deletes are identified, so any
// other operation matches any other step. makerOf then tells our create from someone else's.
func (j *job) couldHaveStarted(operation fleet.Operation) bool {
	switch j.Step {
	case fleet.StepCreate, fleet.StepDelete:
		return operation.Step == j.Step
	case fleet.StepSweep:
		return false // it cannot be told from the first delete's, and repeating it is harmless
	default:
		return operation.Step == ""
	}
}
