package autopilot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

const watching = "Requeue it if it is preempted."

func (t *turn) keepAlive(ctx context.Context) error {
	terms := &t.Rule.KeepAlive
	if terms.Create != "" {
		return t.followCreate(ctx)
	}
	if err := t.followRequeues(ctx); err != nil {
		return err
	}
	requeue := t.requeue
	live := t.fleet.Find(terms.Target)
	subject, err := t.store.Incarnation(ctx, terms.Target, terms.Watching)
	if store.IgnoreNotFound(err) != nil {
		return err
	}
	t.subject = subject
	if t.subject == nil && terms.Watching.IsZero() {
		return t.learnCreateTime(ctx, live)
	}
	// The database shows a change a moment before the snapshot does. Skip this turn while they disagree.
	if t.subject != nil && !t.subject.Deleted() && (live == nil || live.Key != t.subject.Key) {
		return nil
	}
	switch lack := t.store.Person(t.Rule.Author).CheckRole(access.Researcher, t.Rule.Project); {
	case lack != nil:
		return t.stop(fleet.ReasonNoRights, lack.Message)
	case !t.now.Before(terms.Until) && live == nil && requeue != nil && requeue.LostOriginal():
		return t.stop(fleet.ReasonEndDate, "It reached its end date before it could be made again. "+fleet.OriginalGone)
	case !t.now.Before(terms.Until):
		return t.stop(fleet.ReasonEndDate, "It reached its end date. Whatever is running stays up.")
	case requeue != nil && !requeue.Status.Finished(), len(t.filed) > 0 && !t.filed[0].Status.Finished():
		return t.wait(fleet.ReasonRequeuing, "A requeue is under way.")
	case t.stale(terms.Target):
		return t.wait(fleet.ReasonStale, "Wait until its zone can be read again.")
	case live == nil:
		return t.bringBack(ctx)
	case !live.CreateTime.Equal(terms.Watching):
		return t.stop(fleet.ReasonReplaced, "Something else deleted it and made it again.")
	}
	if t.store.Person(t.Rule.Author).CheckAccess(live) != nil {
		owner := cmp.Or(live.OwnedBy, "nobody")
		return t.stop(fleet.ReasonOwnerChanged, "It now belongs to "+owner+", so "+t.Rule.Author+" can no longer requeue it. Its owner or an admin can turn auto-requeue on again.")
	}
	if live.State.Stage == fleet.Ended && live.Name.RequeuedInPlace() && t.awaitsResize(live) {
		return t.wait(fleet.ReasonNotListed, "Wait until Google shows it at its size again.")
	}
	if live.State.Stage == fleet.Ended {
		return t.requeueEnded(ctx, live)
	}
	return t.watch(ctx, live)
}

// learnCreateTime handles a request that Google first listed without a createTime, and that got one during this turn.
// The store copies the time into the stored rule. If an earlier turn overwrote that, it is taken from the request.
func (t *turn) learnCreateTime(ctx context.Context, live *fleet.Entry) error {
	stored, err := t.store.Rule(ctx, t.Rule.ID)
	switch {
	case err != nil:
		return err
	case !stored.KeepAlive.Watching.IsZero():
		t.Rule.KeepAlive.Watching = stored.KeepAlive.Watching
	case live != nil:
		t.Rule.KeepAlive.Watching = live.CreateTime
	default:
		return t.stop(fleet.ReasonDeleted, "It was deleted.")
	}
	return nil
}

// followRequeues points the rule at the request that each requeue made, whether the rule or a person asked for it. It sets t.requeue.
// It reads the fleet again after the actions, so that a requeue that finishes in between is not missed.
func (t *turn) followRequeues(ctx context.Context) error {
	terms := &t.Rule.KeepAlive
	all, err := t.store.ActionsOn(ctx, terms.Target, maxFiled)
	if err != nil {
		return err
	}
	for _, action := range slices.Backward(all) {
		if action.Verb != fleet.Requeue || !action.Accepted() || !action.CreateTime.Equal(terms.Watching) {
			continue
		}
		made, err := t.store.MadeBy(ctx, action)
		if store.IgnoreNotFound(err) != nil {
			return err
		}
		t.requeue = action
		if err == nil {
			t.requeue, terms.Watching = nil, made.CreateTime
		}
	}
	if t.fleet, err = t.store.Snapshot(ctx); err != nil {
		return err
	}
	// A poll may have found the new request since the actions were read.
	if live := t.fleet.Find(terms.Target); live != nil && !live.CreateTime.Equal(terms.Watching) {
		creator, err := t.store.Creator(ctx, live.Resource)
		if err == nil && creator.Verb == fleet.Requeue && creator.CreateTime.Equal(terms.Watching) {
			t.requeue, terms.Watching = nil, live.CreateTime
		}
		return store.IgnoreNotFound(err)
	}
	return nil
}

// watch says what the rule would do for a request that has not ended, and stops it once it could do nothing.
func (t *turn) watch(ctx context.Context, live *fleet.Entry) error {
	deadline, err := t.fixedDeadline(ctx, live)
	switch {
	case err != nil:
		return err
	case !deadline.IsZero() && !t.now.Before(deadline) && live.State.Stage == fleet.Up:
		return t.stop(fleet.ReasonDeadlinePassed, deadlinePassed(deadline))
	case t.held.applies():
		return t.wait(t.held.reason, t.held.text)
	case live.LacksNodes():
		return t.wait(fleet.ReasonAwaitingSuspension, "Wait for Google to suspend it. It is still listed as active, although "+live.ShortfallText()+". "+live.RequeueHint())
	case !deadline.IsZero():
		return t.wait(fleet.ReasonWatchingUntilDeadline, "Requeue it if it is preempted before its deadline, "+text.UTCText(deadline.Truncate(time.Second))+".")
	}
	return t.wait(fleet.ReasonWatching, watching)
}

func deadlinePassed(deadline time.Time) string {
	return "Its deadline, " + text.UTCText(deadline.Truncate(time.Second)) + ", has passed, so Google would refuse the same spec. Turn auto-requeue on again, without the deadline."
}

// fixedDeadline is the time after which the rule's requeue would be refused. It is zero when there is none.
func (t *turn) fixedDeadline(ctx context.Context, live *fleet.Entry) (time.Time, error) {
	if live.Request.StartBy.IsZero() || t.Rule.KeepAlive.DropDeadline {
		return time.Time{}, nil
	}
	// Only the spec says whether the deadline is a fixed time or a duration. It is large, so the answer is cached.
	if known := t.deadlines[t.Rule.ID]; known.resource == live.Key {
		return known.time, nil
	}
	outlook, err := t.outlook(ctx, live)
	if fleet.IsFault(err) {
		return time.Time{}, err
	}
	t.deadlines[t.Rule.ID] = knownDeadline{live.Key, outlook.Deadline}
	return outlook.Deadline, nil
}

type knownDeadline struct {
	resource int64
	time     time.Time
}

// requeueEnded requeues a request that Google has ended.
func (t *turn) requeueEnded(ctx context.Context, live *fleet.Entry) error {
	if waits, err := t.awaitsRace(ctx); waits || err != nil {
		return err
	}
	why, err := t.whyNotRequeue(ctx, live)
	if err != nil {
		return err
	}
	if live.Name.RequeuedInPlace() {
		why = t.whyNotRequeueSlice(live, why)
	}
	if why.reason == fleet.ReasonEndedByUnknown && t.mayLearnCause(live) {
		return t.wait(fleet.ReasonAwaitingCause, "Wait for Google to say why it ended.")
	}
	if why.applies() {
		return t.stop(why.reason, why.text)
	}
	if refusal := t.actions.Refusal(live, fleet.Requeue, false); refusal != nil {
		if live.Action == nil && live.HoldsHardware() {
			return t.wait(fleet.ReasonNodesRemain, refusal.Message)
		}
		return t.wait(fleet.ReasonBusy, refusal.Message)
	}
	lastTry := slices.IndexFunc(t.filed, func(a *fleet.Action) bool { return a.CreateTime.Equal(live.CreateTime) })
	if lastTry >= 0 && !live.Name.RequeuedInPlace() && !worthRetrying(t.filed[lastTry].Error) && !vanishedFirst(live, t.filed[lastTry]) {
		return t.stop(fleet.ReasonRequeueFailed, "Its requeue failed. "+t.explain(t.filed[lastTry].Error))
	}
	deadline, err := t.fixedDeadline(ctx, live)
	switch {
	case err != nil:
		return err
	case !deadline.IsZero() && !t.now.Before(deadline):
		return t.stop(fleet.ReasonDeadlinePassed, deadlinePassed(deadline))
	case !t.due(live.StateSince.Add(t.Rule.KeepAlive.Grace)):
		return nil
	}
	intent := t.intent(fleet.Requeue, live.Name, live.CreateTime, "It was "+live.State.InSentence())
	if t.Rule.KeepAlive.DropDeadline {
		outlook, err := t.outlook(ctx, live)
		if err != nil {
			return t.afterSubmit(nil, err)
		}
		intent.Spec = outlook.spec
	}
	return t.afterSubmit(t.actions.Submit(ctx, intent))
}

// recreate is for a request that is gone. Only one that a requeue took away is brought back.
func (t *turn) recreate(ctx context.Context, requeue *fleet.Action) error {
	if waits, err := t.awaitsRace(ctx); waits || err != nil {
		return err
	}
	switch {
	case requeue == nil, requeue.Step.Deletes() && requeue.Status == fleet.StatusFailed:
		return t.stop(fleet.ReasonDeleted, "It was deleted.")
	case requeue.Step.Deletes() && requeue.Operation != "" && worthRetrying(requeue.Error):
		// Google accepted our delete, but the action timed out waiting for it. The request is gone now, so create it.
	// After anything but a clear refusal, the create may have worked.
	case requeue.Status != fleet.StatusFailed && t.mayYetAppear(requeue):
		return t.wait(fleet.ReasonNotListed, "Wait until Google lists it.")
	case requeue.Status == fleet.StatusSucceeded:
		return t.stop(fleet.ReasonDeleted, "It was deleted.")
	case requeue.Status == fleet.StatusUnknown:
		return t.stop(fleet.ReasonRequeueUnclear, "Its requeue ended unclearly, and it is not there. "+fleet.OriginalGone)
	case !worthRecreating(requeue.Error):
		return t.stop(fleet.ReasonRecreateFailed, "It could not be made again. "+t.explain(requeue.Error)+" "+fleet.OriginalGone)
	}
	if !t.due(time.Time{}) {
		t.Rule.Next = "The original is deleted, and the last try failed. " + t.explain(requeue.Error) + " " + t.Rule.Next
		return nil
	}
	intent := t.intent(fleet.Requeue, requeue.Target, requeue.CreateTime, "The last try failed: "+requeue.Error.Brief())
	intent.Spec = requeue.Spec
	return t.afterSubmit(t.actions.Recreate(ctx, intent))
}

// due reports whether a requeue may be filed now. If not, it has noted what the rule waits for.
func (t *turn) due(graceEnds time.Time) bool {
	var tries []time.Time
	for _, requeue := range t.filed {
		tries = append(tries, requeue.FinishedAt)
	}
	return t.dueAfter("Requeue it", tries, t.Rule.KeepAlive.PerHour, t.Rule.KeepAlive.PerDay, graceEnds)
}

// dueAfter is due for any step that has a budget. The earlier tries come newest first.
func (t *turn) dueAfter(step string, tries []time.Time, perHour, perDay int, graceEnds time.Time) bool {
	next, at := explanation{fleet.ReasonGrace, step + " after the grace period."}, graceEnds
	notBefore := func(reason fleet.RuleReason, when string, moment time.Time) {
		if moment.After(at) {
			next, at = explanation{reason, step + when}, moment
		}
	}
	today := slices.DeleteFunc(slices.Clone(tries), func(try time.Time) bool { return t.now.Sub(try) >= text.Day })
	if len(today) > 0 {
		notBefore(fleet.ReasonBackoff, " after backing off.", tries[0].Add(retryWait(len(today))))
	}
	if len(tries) >= perHour {
		notBefore(fleet.ReasonHourBudget, " when the hour's budget allows.", tries[perHour-1].Add(time.Hour))
	}
	if len(tries) >= perDay {
		notBefore(fleet.ReasonDayBudget, " when the day's budget allows.", tries[perDay-1].Add(text.Day))
	}
	if !at.After(t.now) {
		next, at = t.held, time.Time{}
	}
	t.Rule.Reason, t.Rule.Next, t.Rule.NextAt = next.reason, next.text, at
	return !next.applies()
}

// afterSubmit records the result of submitting a requeue.
func (t *turn) afterSubmit(_ *fleet.Action, err error) error {
	switch refusal, refused := fleet.AsRefusal(err); {
	case err == nil:
		return t.wait(fleet.ReasonRequeuing, "A requeue is under way.")
	case !refused:
		return err
	case refusal.Kind == fleet.Permission:
		return t.stop(fleet.ReasonNoRights, refusal.Message)
	case refusal.Kind == fleet.OverLimit:
		return t.wait(fleet.ReasonOverLimit, "Wait until the limit allows it. "+refusal.Message)
	case refusal.Kind == fleet.Invalid:
		return t.stop(fleet.ReasonRequeueRefused, refusal.Message)
	default:
		return t.wait(fleet.ReasonBusy, refusal.Message) // the request has just changed, so the next turn decides again
	}
}

// explain describes a failure without Google's own text, as the result may be sent to a chat.
func (t *turn) explain(failure *fleet.Error) string {
	if failure.Upstream {
		return t.guides.Advise(failure, t.Rule.Kept()).Title + "."
	}
	return failure.Message
}
