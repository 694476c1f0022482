package autopilot

import (
	"cmp"
	"context"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

const warnThenDelete = "Warn its owner an hour before the end, and then delete it."

// lease stores a warning in one turn and deletes in a later one, so that no crash can leave out the warning.
func (t *turn) lease(ctx context.Context) error {
	terms := &t.Rule.Lease
	if err := t.followLease(ctx); err != nil {
		return err
	}
	if len(t.filed) > 0 && !t.filed[0].Status.Finished() {
		return t.wait(fleet.ReasonDeleting, "Its delete is under way.")
	}
	live := t.fleet.Find(terms.Target)
	switch {
	case t.subject == nil:
		return t.awaitCreate()
	case t.subject.Deleted():
		if waits, err := t.mayComeBack(ctx, live); err != nil || !waits {
			return err
		}
	case live == nil || live.Key != t.subject.Key:
		return nil // the database shows a change a moment before the snapshot does
	}
	if barred := t.store.Person(t.Rule.Author).CheckAccess(t.subject); barred != nil {
		if t.subject.OwnedBy != terms.Owner {
			return t.stop(fleet.ReasonOwnerChanged, "It now belongs to "+cmp.Or(t.subject.OwnedBy, "nobody")+", so "+t.Rule.Author+" can no longer delete it.")
		}
		return t.stop(fleet.ReasonNoRights, barred.Message)
	}
	if refusal := t.subject.ManagedRefusal(); refusal != nil {
		return t.stop(fleet.ReasonDeleteFailed, refusal.Message)
	}
	if t.warnInTime() || t.now.Before(terms.Until) || t.leaseHeld().applies() {
		t.awaitEnd()
		return nil
	}
	return t.endLease(ctx)
}

// followLease points the lease at what its create, and then each requeue from here, has made. It sets t.subject, and
// t.requeue to a create or a requeue that has made nothing yet.
func (t *turn) followLease(ctx context.Context) (err error) {
	terms := &t.Rule.Lease
	if terms.Resource == 0 {
		if t.requeue, err = t.store.Action(ctx, terms.Create); err != nil || t.requeue.Made == 0 {
			return store.IgnoreNotFound(err)
		}
		terms.Resource, t.requeue = t.requeue.Made, nil
	}
	terms.Resource, err = t.followResource(ctx, terms.Target, terms.Resource)
	return err
}

// followResource returns the key of what requeues from here have made of a resource. It sets t.subject and t.requeue, as followLease does.
func (t *turn) followResource(ctx context.Context, name fleet.Name, key int64) (_ int64, err error) {
	if live := t.fleet.Find(name); live != nil && live.Key == key {
		t.subject = live
		return key, nil
	}
	for {
		// The resource is read first, so that a requeue which has deleted it is among the actions.
		if t.subject, err = t.store.EntryByKey(ctx, key); err != nil {
			return key, store.IgnoreNotFound(err)
		}
		all, err := t.store.ActionsOn(ctx, name, maxFiled)
		if err != nil {
			return key, err
		}
		requeues := slices.DeleteFunc(all, func(a *fleet.Action) bool {
			return a.Verb != fleet.Requeue || !a.Accepted() || !a.CreateTime.Equal(t.subject.CreateTime)
		})
		if i := slices.IndexFunc(requeues, func(a *fleet.Action) bool { return a.Made > key }); i >= 0 {
			key = requeues[i].Made
			continue
		}
		if len(requeues) > 0 {
			t.requeue = requeues[0]
		}
		return key, nil
	}
}

// mayYetMake reports whether the create or the requeue that the lease follows may still make something.
func (t *turn) mayYetMake() bool {
	return t.requeue != nil && (!t.requeue.Status.Finished() || t.requeue.Status != fleet.StatusFailed && t.mayYetAppear(t.requeue))
}

func (t *turn) awaitCreate() error {
	if t.mayYetMake() {
		return t.wait(fleet.ReasonNotListed, "Wait until Google lists it.")
	}
	t.Rule.Status = fleet.RuleStopped
	return t.finish(fleet.ReasonDeleted, "It was not created.")
}

// mayComeBack is for a resource that is gone. It ends the lease, unless a requeue from here or a race may yet make the resource again.
func (t *turn) mayComeBack(ctx context.Context, live *fleet.Entry) (bool, error) {
	terms := t.Rule.Lease
	_, err := t.store.RuleInForce(ctx, fleet.KeepAliveRule, terms.Target.String())
	_, errRace := t.raceToReplace(ctx, terms.Target)
	keptAlive, raced := err == nil, errRace == nil
	switch err := cmp.Or(store.IgnoreNotFound(err), store.IgnoreNotFound(errRace)); {
	case err != nil:
		return false, err
	case t.deletedByLease():
		t.Rule.Status = fleet.LeaseEnded
		return false, t.finish(fleet.ReasonEndDate, "Its time was up, and it was deleted.")
	case t.mayYetMake(), raced:
		return true, nil
	case live != nil && live.Key != t.subject.Key:
		return false, t.stop(fleet.ReasonReplaced, "Something else deleted it and made it again.")
	case keptAlive, t.subject.Vanished() && t.now.Before(terms.Until): // a VM that Google has deleted can still be requeued
		return true, nil
	case !t.now.Before(terms.Until):
		t.Rule.Status = fleet.LeaseEnded
		return false, t.finish(fleet.ReasonEndDate, "Its time was up, and it was already gone.")
	}
	t.Rule.Status = fleet.RuleStopped
	return false, t.finish(fleet.ReasonDeleted, "It was deleted.")
}

func (t *turn) deletedByLease() bool {
	if len(t.filed) == 0 || t.filed[0].AcceptedAt.Before(t.Rule.Lease.Until) {
		return false
	}
	return t.filed[0].Status != fleet.StatusFailed && t.filed[0].CreateTime.Equal(t.subject.CreateTime)
}

// leaseHeld says why the resource would not be deleted now.
func (t *turn) leaseHeld() explanation {
	switch {
	case t.held.applies():
		return explanation{t.held.reason, "Held back. " + t.held.text}
	case t.subject.Lineage.Protected:
		return explanation{fleet.ReasonProtected, "Held back, as it is protected."}
	case t.stale(t.subject.Name):
		return explanation{fleet.ReasonStale, "Held back until its zone can be read again."}
	}
	return explanation{}
}

// awaitEnd records what a lease that is not acting waits for.
func (t *turn) awaitEnd() {
	next := explanation{fleet.ReasonWarned, "Delete it at the end, running or not."}
	if t.Rule.Lease.Warned.IsZero() {
		next = explanation{fleet.ReasonWatching, warnThenDelete}
	}
	next = cmp.Or(t.leaseHeld(), next)
	_ = t.wait(next.reason, next.text)
}

// endLease is for a lease that is due, and that nothing holds back.
func (t *turn) endLease(ctx context.Context) error {
	terms, e := t.Rule.Lease, t.subject
	tries := slices.DeleteFunc(slices.Clone(t.filed), func(a *fleet.Action) bool { return a.AcceptedAt.Before(terms.Until) })
	switch {
	case e.State.Stage == fleet.Deleting && !e.Deleted():
		return t.wait(fleet.ReasonDeleting, "Google is deleting it.")
	case len(tries) >= deleteTries && !worthRetrying(tries[0].Error):
		return t.stop(fleet.ReasonDeleteFailed, "It could not be deleted, and may still be billed. "+t.explain(tries[0].Error))
	case terms.Late(t.now):
		why := "Its end, " + terms.UntilText() + ", passed over " + text.ExactDuration(fleet.LeaseLateness) + " ago."
		if len(tries) > 0 && tries[0].Error != nil && !tries[0].SentAt.IsZero() {
			why = "Its delete failed. " + t.explain(tries[0].Error)
		}
		t.warnAfresh(why)
		t.awaitEnd()
		return nil
	}
	if err := cmp.Or(t.stopKeepAlive(ctx), t.stopRaceOfLease(ctx)); err != nil {
		return err
	}
	if e.Deleted() {
		return t.wait(fleet.ReasonNotListed, "Delete it, if a requeue that has begun makes it again.")
	}
	if refusal := t.actions.Refusal(e, fleet.Delete, true); refusal != nil {
		return t.wait(fleet.ReasonBusy, "Delete it as soon as that is possible. "+refusal.Message)
	}
	if len(tries) > 0 && t.now.Sub(tries[0].FinishedAt) < retryWait(len(tries)) {
		return t.wait(fleet.ReasonBackoff, "Its delete did not work. Try again after backing off.")
	}
	intent := t.intent(fleet.Delete, e.Name, e.CreateTime, "Its lease ended")
	intent.Force = e.HoldsHardware() || !e.Name.IsRequest()
	if err := t.actions.SubmitOrRecord(ctx, intent); err != nil {
		return err
	}
	return t.wait(fleet.ReasonDeleting, "Its delete is under way.")
}

// stopKeepAlive is stored at once, so that it comes before the delete.
func (t *turn) stopKeepAlive(ctx context.Context) error {
	rule, err := t.store.RuleInForce(ctx, fleet.KeepAliveRule, t.Rule.Subject())
	if err != nil {
		return store.IgnoreNotFound(err)
	}
	return t.store.SaveRules(ctx, t.endKeepAlive(rule, fleet.ReasonLeaseEnded, "Its lease ended."))
}

// endKeepAlive is for another rule that takes its resource away. The caller stores the change.
func (t *turn) endKeepAlive(rule *fleet.Rule, reason fleet.RuleReason, why string) store.RuleChange {
	kept := &turn{Pilot: t.Pilot, RuleChange: store.RuleChange{Rule: rule, Actor: t.Actor}, now: t.now}
	rule.Status = fleet.RuleStopped
	_ = kept.finish(reason, why)
	return kept.RuleChange
}
