package actions

import (
	"cmp"
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// movePart drives a call that acts on a part, not on the target. A part is never read, so only its operation tells how it went.
func (j *job) movePart(ctx context.Context) error {
	if j.Operation == "" {
		return j.sendPart(ctx)
	}
	operation, err := j.driver(j.Target).Operation(ctx, j.Operation)
	switch {
	case fleet.IsGone(err):
		return j.sendPart(ctx)
	case err != nil, !operation.Done:
		return cmp.Or(err, errNotYet)
	case operation.Error != nil:
		return j.refused(ctx, operation.Error)
	}
	return j.stepDone(ctx)
}

func (j *job) sendPart(ctx context.Context) error {
	first := j.SentAt.IsZero()
	if !first && !j.repeatable() {
		return j.unknown(ctx, j.unclearReply())
	}
	if err := j.awaitChange(ctx); err != nil {
		return j.failUnlessTransient(ctx, err)
	}
	if j.opts.ReadOnly {
		return j.fail(ctx, fleet.ReadOnlyRefusal())
	}
	if !first {
		return j.call(ctx, j.repeatedPartRefused)
	}
	// A part is deleted whatever has changed since, or it would be left behind.
	if j.Step == fleet.StepCreate {
		if tooLate := j.tooLate(); tooLate != nil {
			return j.fail(ctx, tooLate)
		}
		if err := j.guard(ctx, j.Action); err != nil {
			return j.failUnlessTransient(ctx, err)
		}
	}
	return j.call(ctx, j.firstRefusal)
}

// repeatedPartRefused keeps the call in doubt after a refusal that passes, as the first sending may have worked.
func (j *job) repeatedPartRefused(ctx context.Context, refusal *fleet.Error) error {
	if passes(refusal) {
		return refusal
	}
	j.Plan[j.At].Doubted = refusal.Subkind != fleet.SomeoneElses
	return j.partRefused(ctx, refusal)
}

// failInDoubt gives up on a call that may have worked, so a part that it may have made is deleted with the others.
func (j *job) failInDoubt(ctx context.Context, failure *fleet.Error) error {
	j.Plan[j.At].Doubted = true
	return j.fail(ctx, failure)
}

// partRefused ends a call on a part, unless the refusal only says that it has already happened.
func (j *job) partRefused(ctx context.Context, refusal *fleet.Error) error {
	repeated, someoneElses := j.LastSentAt.After(j.SentAt), refusal.Subkind == fleet.SomeoneElses
	switch {
	case j.Step.Deletes() && (fleet.IsGone(refusal) || someoneElses):
		return j.stepDone(ctx)
	case j.Step == fleet.StepCreate && repeated && refusal.Kind == fleet.Exists && !someoneElses:
		return j.stepDone(ctx)
	}
	return j.fail(ctx, refusal)
}

// fail first deletes the parts that a create has made, so that nothing is left behind. A part that cannot be deleted holds up nothing else.
func (j *job) fail(ctx context.Context, failure *fleet.Error) error {
	if j.onPart() && j.Step.Deletes() {
		return j.skip(ctx, failure.Message)
	}
	if undo := j.Plan.Undo(failure); len(undo) > 0 {
		return j.advance(ctx, progressAt(j.ID, slices.Concat(j.Plan, undo), len(j.Plan)))
	}
	return j.finish(ctx, fleet.StatusFailed, failure)
}

func (j *job) onPart() bool { return j.Plan[j.At].Part != "" }
