package actions

import (
	"cmp"
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// promise is what must still hold of a delete's target. An unforced delete in bulk always promises that nothing runs.
func (j *job) promise() fleet.Promise {
	if j.Verb == fleet.Requeue || j.inBulk() && !j.Force && j.RuleKind != fleet.RaceRule {
		return cmp.Or(j.Promise, fleet.NothingRuns)
	}
	return j.Promise
}

// checkPromise runs just before a delete. A requeue's spec must still be valid too, since the delete cannot be taken back.
func (j *job) checkPromise(ctx context.Context, found *fleet.Observation) error {
	if j.Verb == fleet.Requeue && !j.Target.RequeuedInPlace() {
		if _, problems := j.checkSpec(j.Action); len(problems) > 0 {
			return problems
		}
	}
	ended, forced := found.Facts.State.Phase() == fleet.Dead, j.Verb == fleet.Requeue && j.Force
	switch {
	case j.Promise.OnlyEnded() && !ended:
		return fleet.Errorf(fleet.WrongState, "%s is %s, so it is left alone.", j.Target.ID, found.Facts.State.InSentence())
	case j.Verb == fleet.Requeue && j.Target.Collection == fleet.Instances:
		return j.awaitOthersDelete(ctx)
	case j.promise() == "", j.Target.Collection == fleet.Instances:
		return nil // the source's Refusal judges a VM by its own state
	case !ended && !forced && !j.Target.Source().DeletesWhatRuns():
		return nil // without force, Google refuses to delete what is running
	}
	members, err := j.driver(j.Target).Members(ctx, j.Target)
	if err != nil {
		return err
	}
	working := len(slices.DeleteFunc(members, func(member fleet.Observation) bool { return !member.Name.Collection.CanWork(member.Facts.State) }))
	switch {
	case forced && working >= found.Facts.Shape.Members():
		return fleet.Errorf(fleet.WrongState, "%s has all of its %ss again, so it is left alone.", j.Target.ID, j.Target.MachineNoun())
	case working > 0 && (!forced || j.Promise == fleet.NothingRuns):
		return fleet.StillHasNodes(j.Target, working)
	}
	return nil
}

// awaitOthersDelete keeps a requeue from joining someone else's delete, and then bringing the VM back. A VM that has ended does not show one.
func (j *job) awaitOthersDelete(ctx context.Context) error {
	operations, err := j.driver(j.Target).Operations(ctx, j.Target)
	if fleet.IsTransient(err) {
		return err
	}
	if slices.ContainsFunc(operations, func(o fleet.Operation) bool {
		return o.Step == fleet.StepDelete && !o.Done && o.RequestID != j.RequestID
	}) {
		return errNotYet
	}
	return nil
}

// checkIdentity holds back a call that could lose work when the reply has no createTime,
// since the name may now belong to another incarnation.
func (j *job) checkIdentity(found *fleet.Observation) error {
	harmless := found.Facts.State.Phase() == fleet.Dead && !j.Force && !j.Target.HasWorkers()
	label := found.Facts.Labels[fleet.ActionLabel]
	labelled := label != "" && j.targetRow != nil && label == j.targetRow.Labels[fleet.ActionLabel]
	switch {
	case !found.CreateTime.IsZero(), harmless, labelled:
		return nil
	case j.retrySearch():
		return errNotYet
	}
	return fleet.Errorf(fleet.Changed, "Google does not say when %s was created, so it may not be the one that you saw. Nothing was done. Try again later.", j.Target.ID)
}
