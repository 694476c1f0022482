package actions

import (
	"cmp"
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// onMember reports a call for one machine of the target. Maintenance is started that way, one VM after another.
func (j *job) onMember() bool { return j.Plan[j.At].Member != fleet.Name{} }

// needless reports whether the action can do without this call. It cannot if that would leave it having done nothing.
func (j *job) needless() bool { return j.Plan.Did(j.Step) || j.At < len(j.Plan)-1 }

func (j *job) memberAwaitsMaintenance(ctx context.Context) (bool, error) {
	member, err := j.driver(j.Target).Get(ctx, j.Plan[j.At].Member)
	if fleet.IsGone(err) {
		return false, nil
	}
	maintenance := member.Facts.Node.Maintenance
	return maintenance != nil && maintenance.CanStart, err
}

// skipMaintained passes over a VM that has nothing pending any more: Google may start a whole slice's maintenance on one call.
func (j *job) skipMaintained(ctx context.Context) (bool, error) {
	pending, err := j.memberAwaitsMaintenance(ctx)
	switch {
	case err != nil:
		return true, j.failUnlessTransient(ctx, err)
	case pending, !j.needless():
		return false, nil
	}
	return true, j.skip(ctx, "It had no maintenance left to start.")
}

// leaveMemberEarly goes on once a VM's maintenance has begun, so that a slice's VMs are away together and not in turn.
func (j *job) leaveMemberEarly(ctx context.Context, notYet error) error {
	if j.At == len(j.Plan)-1 {
		return notYet
	}
	if pending, err := j.memberAwaitsMaintenance(ctx); err != nil || pending {
		return cmp.Or(err, notYet)
	}
	return j.stepDone(ctx)
}

// checkEmptied holds back the resize that ends a requeue until the old VMs have gone. Google reports a resize as done once it is scheduled.
func (j *job) checkEmptied(ctx context.Context, found *fleet.Observation) error {
	switch state := found.Facts.State; {
	case found.Facts.Managed():
		return found.Facts.ManagedRefusal()
	case state.Stage == fleet.Deleting:
		return fleet.Errorf(fleet.NotFound, "Something else is deleting %s, so it was not resized again.", j.Target.ID)
	case state.Phase() == fleet.Waiting:
		return nil // someone has resized it already, and a repeat is harmless
	case state.Stage == fleet.Ending:
		return errNotYet
	}
	members, err := j.driver(j.Target).Members(ctx, j.Target)
	if err == nil && slices.ContainsFunc(members, func(member fleet.Observation) bool { return !member.CreateTime.After(j.AcceptedAt) }) {
		return errNotYet
	}
	return err
}
