package actions

import (
	"context"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// Exclusively runs f while no action is being accepted, so that what it checks against a limit still holds when it stores a race.
// f must not submit anything.
func (r *Runner) Exclusively(f func() error) error {
	r.submitting.Lock()
	defer r.submitting.Unlock()
	return f()
}

// limitProblems goes by the limit of whoever asks. So an admin can take someone over theirs, which is then shown.
func (r *Runner) limitProblems(ctx context.Context, actor, project string, asked fleet.SpecSummary, replaced query.Replaced) (fleet.Problems, error) {
	person := r.store.Person(actor)
	if !person.Limit.AppliesIn(project) {
		return nil, nil
	}
	snapshot, err := r.store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	return snapshot.LimitUseWithout(person, replaced).Problems(project, asked.Shape, asked.Tier), nil
}

// guardLimit is for a requeue or a start. It is checked only on acceptance, so a requeue that has deleted its request always goes on.
// known is what the target asks for, where the action has no spec.
func (r *Runner) guardLimit(ctx context.Context, action *fleet.Action, known fleet.Facts) error {
	asked := fleet.SpecSummary{Shape: known.Shape, Tier: known.Tier}
	if action.Spec != nil {
		asked, _ = r.checkSpec(action)
	}
	problems, err := r.limitProblems(ctx, action.Actor, action.Target.Project, asked, query.Replaced{Names: []fleet.Name{action.Target}})
	if err != nil || len(problems) == 0 {
		return err
	}
	return fleet.AsError(problems)
}
