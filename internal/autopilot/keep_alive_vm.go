package autopilot

import (
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// shortestWait is the least time that Google lets a flex-start VM wait. One that fails sooner was refused, and did not run out of time.
const shortestWait = 90 * time.Second

// bringBack is for something that is gone. Unlike a request, a VM can go without anyone deleting it: when Google ends it, or finds no capacity for it.
func (t *turn) bringBack(ctx context.Context) error {
	vm := t.subject
	switch {
	case t.Rule.KeepAlive.Target.RequeuedInPlace():
		return t.stop(fleet.ReasonDeleted, "It was deleted.")
	case vm == nil, vm.Name.Collection != fleet.Instances:
		return t.recreate(ctx, t.requeue)
	}
	actions, err := t.store.ActionsOn(ctx, vm.Name, maxFiled)
	if err != nil {
		return err
	}
	deleted := slices.ContainsFunc(actions, func(a *fleet.Action) bool {
		return a.Verb == fleet.Delete && a.Accepted() && a.Status != fleet.StatusFailed && a.CreateTime.Equal(vm.CreateTime)
	})
	creator, err := t.store.Creator(ctx, vm.Resource)
	switch {
	case store.IgnoreNotFound(err) != nil:
		return err
	case deleted:
		return t.stop(fleet.ReasonDeleted, "It was deleted.")
	case t.requeue != nil && (t.requeue.Step == fleet.StepCreate || !vm.Vanished()):
		return t.recreate(ctx, t.requeue)
	case vm.State.Cause == fleet.ByPerson:
		return t.stop(fleet.ReasonDeleted, "It was deleted.")
	case err == nil && !creator.Status.Finished():
		return t.wait(fleet.ReasonBusy, "Wait for Google to say how its create went.")
	case err == nil && creator.Status == fleet.StatusFailed && vm.Vanished(): // a person's delete also fails the create
		return t.retryCreate(ctx, vm, *creator)
	case vm.Vanished():
		return t.requeueEnded(ctx, vm)
	}
	return t.stop(fleet.ReasonDeleted, "It was deleted.")
}

// vanishedFirst reports a requeue that failed only because Google deleted the VM before it could.
func vanishedFirst(vm *fleet.Entry, requeue *fleet.Action) bool {
	return vm.Vanished() && requeue.Step.Deletes() && requeue.Error.Kind == fleet.NotFound
}

// retryCreate is for a VM that was listed for a while, and then failed to start.
func (t *turn) retryCreate(ctx context.Context, vm *fleet.Entry, failed fleet.Action) error {
	// Google documents no error for a wait that has run out.
	waited := vm.Tier == fleet.FlexStart && failed.FinishedAt.Sub(failed.SentAt) >= shortestWait
	if waited && failed.Error.Subkind != fleet.GoogleInternal {
		return t.stop(fleet.ReasonExpired, "Its wait for capacity ran out.")
	}
	failed.CreateTime = vm.CreateTime
	return t.recreate(ctx, &failed)
}
