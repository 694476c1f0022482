package actions

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

const (
	// sendWithin is how long an action may stay unsent. After that it fails, since a late change would surprise whoever asked.
	sendWithin   = time.Hour
	finishWithin = 3 * time.Hour
)

// job carries out one action, a move at a time. A move returns nil when it has stored
// progress, and an error when it should be tried again.
type job struct {
	*Runner
	*fleet.Action
	tries
	// targetRow is the stored row of the incarnation that the person saw. It is loaded for a reply that has no createTime.
	targetRow *fleet.Resource
	// inherited marks an action that was accepted before this process started.
	inherited bool
}

// tries counts what has gone wrong since the last progress. It is not stored, so a restart only allows more tries.
type tries struct {
	refusals, searches, overdue int
	lastError                   error // the latest
}

// overdueTries is how many moves must fail after resultTimeout before the result is unknown. It is more than one, so that a
// single error after a long downtime does not end an action whose result Google still has.
const overdueTries = 5

func (j *job) move(ctx context.Context) error {
	if len(j.Plan) == 0 {
		if err := j.addPlan(ctx); err != nil {
			return err
		}
	}
	if j.stillWatched() != nil {
		return j.moveUnwatched(ctx)
	}
	if j.SentAt.IsZero() && j.onPart() {
		return j.sendPart(ctx)
	}
	if j.SentAt.IsZero() {
		return j.begin(ctx)
	}
	err := j.awaitRead(ctx)
	if err != nil {
		return err
	}
	switch {
	case j.onPart():
		err = j.movePart(ctx)
	case j.Operation != "":
		err = j.follow(ctx)
	default:
		err = j.recover(ctx)
	}
	if err == nil || ctx.Err() != nil || j.sinceSent() <= j.resultTimeout() {
		return err
	}
	j.overdue++
	if j.overdue < overdueTries {
		return err
	}
	if j.onPart() {
		return j.failInDoubt(ctx, fleet.Errorf(fleet.Unavailable, "Google gave no result for %s within %s.", j.Plan[j.At].Part, text.ExactDuration(j.resultTimeout())))
	}
	return j.unknown(ctx, "Google gave no result within "+text.ExactDuration(j.resultTimeout())+".")
}

func (j *job) resultTimeout() time.Duration {
	if j.Verb == fleet.Maintain {
		return text.Day // a large slice can be away for hours
	}
	return finishWithin
}

func (j *job) repeatable() bool { return j.Plan[j.At].Repeatable }

func (j *job) traced() bool { return j.Plan[j.At].Traced }

func (j *job) sinceSent() time.Duration { return j.store.Now().Sub(j.SentAt) }

// settling reports whether Google may not yet show the effect of the latest call.
func (j *job) settling() bool { return j.store.Now().Sub(j.LastSentAt) < settlingTime }

// readTarget reads the target from Google and stores the answer. It returns nil, with no error, for a 404.
func (j *job) readTarget(ctx context.Context) (*fleet.Observation, error) {
	began := j.store.Mark()
	found, err := j.driver(j.Target).Get(ctx, j.Target)
	j.pacing().reads.note(err)
	switch {
	case fleet.IsGone(err):
		return nil, j.store.SaveGone(ctx, j.Target, began, j.driver(j.Target).Fate)
	case err != nil:
		return nil, err
	case j.Verb != fleet.Create && (found.CreateTime.IsZero() || j.CreateTime.IsZero()):
		return &found, j.saveUndated(ctx, found, began)
	}
	return &found, j.store.SaveFound(ctx, found, began)
}

// saveUndated stores a reply when it, or the target's row, has no createTime. The store may then fill in
// the createTime of the row and of the action, so both are reloaded.
func (j *job) saveUndated(ctx context.Context, found fleet.Observation, began store.Mark) error {
	if err := j.store.SaveFound(ctx, found, began); err != nil {
		return err
	}
	stored, err := j.store.Action(ctx, j.ID)
	if err != nil {
		return err
	}
	j.CreateTime = stored.CreateTime
	entry, err := j.store.Incarnation(ctx, j.Target, j.CreateTime)
	if err != nil {
		return store.IgnoreNotFound(err)
	}
	j.targetRow = entry.Resource
	return nil
}

// isTarget reports whether it is the incarnation that the person saw, as far as the reply can tell.
func (j *job) isTarget(found *fleet.Observation) bool {
	if found == nil || j.targetRow != nil && j.targetRow.Deleted() && found.CreateTime.IsZero() {
		return false
	}
	return found.Describes(cmp.Or(j.targetRow, &fleet.Resource{CreateTime: j.CreateTime}))
}

// markSent records that the call is about to be sent. It fails if the action has been abandoned meanwhile.
func (j *job) markSent(ctx context.Context) error {
	sent := j.Progress
	sent.LastSentAt = j.store.Now()
	if sent.SentAt.IsZero() {
		sent.SentAt, sent.Doubt = sent.LastSentAt, nil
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

// addPlan gives a plan to an action that an earlier release stored without one.
func (j *job) addPlan(ctx context.Context) error {
	j.Plan = j.driver(j.Target).Plan(fleet.Planning{Action: j.Action})
	j.At = max(j.Plan.Index(j.Step), 0)
	for i := range j.At {
		j.Plan[i].Done = j.Plan[i].Step != fleet.StepSweep
	}
	if j.Spec != nil {
		summary, _ := j.checkSpec(j.Action)
		j.Shape, j.Tier = summary.Shape, summary.Tier
	}
	return j.store.SetPlan(ctx, j.Action)
}

// progressAt returns the progress of an action whose next call, still unsent, is plan[at].
// Its request id follows from the action's, so that a database restored from a backup gives the call the same one.
func progressAt(actionID string, plan fleet.Plan, at int) fleet.Progress {
	requestID := uuid.NewHash(sha256.New(), uuid.Nil, fmt.Append(nil, actionID, " ", at), 4) // Google documents only version 4
	return fleet.Progress{Plan: plan, At: at, Step: plan[at].Step, RequestID: requestID.String()}
}

// stepDone goes on to the plan's next call, or ends the action. It passes over a sweep, as there is nothing left to delete.
func (j *job) stepDone(ctx context.Context) error {
	j.Plan[j.At].Done = true
	return j.nextCall(ctx)
}

// skip goes on without the current call's effect.
func (j *job) skip(ctx context.Context, why string) error {
	j.Plan[j.At].Skipped = why
	return j.nextCall(ctx)
}

func (j *job) nextCall(ctx context.Context) error {
	at := j.At + 1
	if at < len(j.Plan) && j.Plan[at].Step == fleet.StepSweep {
		at++
	}
	if failure := j.Plan[j.At].Undoes; failure != nil && at == len(j.Plan) {
		return j.finish(ctx, fleet.StatusFailed, failure)
	}
	if at == len(j.Plan) {
		return j.finish(ctx, fleet.StatusSucceeded, nil)
	}
	next := progressAt(j.ID, j.Plan, at)
	if j.restored() {
		next.SentAt, next.LastSentAt, next.Doubt = j.SentAt, j.store.Now(), j.Doubt // the next call may also have been sent after the backup was made
	}
	return j.advance(ctx, next)
}

func (j *job) restored() bool { return j.Doubt != nil && j.Doubt.Subkind == fleet.Restored }

func (j *job) unknown(ctx context.Context, why string) error {
	failure := fleet.Errorf(fleet.Unavailable, "%s It may or may not have happened, and it will not be sent again. Check %s before you repeat it.", why, j.Target.ID)
	return j.finish(ctx, fleet.StatusUnknown, j.withGoogleMessage(failure))
}

// withGoogleMessage quotes what Google last said to the call, or else to the reads around it.
func (j *job) withGoogleMessage(failure *fleet.Error) *fleet.Error {
	if said := cmp.Or(j.Doubt, fleet.AsError(j.lastError)); said != nil && said.Upstream {
		failure.Details = append([]string{said.Message}, said.Details...)
	}
	return failure
}

// unclearReply says why it is not known whether the call took effect.
func (j *job) unclearReply() string {
	switch {
	case j.restored():
		return j.Doubt.Message
	case j.Doubt != nil:
		return "The call ended in an error that does not say whether Google acted on it."
	}
	return "Google's reply was lost."
}

func (j *job) finish(ctx context.Context, status fleet.Status, failure *fleet.Error) error {
	if err := j.store.FinishAction(ctx, j.ID, j.Plan, status, failure); err != nil {
		return err
	}
	j.opts.Log.Info("action finished", "id", j.ID, "verb", j.Verb, "target", j.Target.String(), "status", status)
	j.opts.Refresh(j.Target.Place())
	return nil
}
