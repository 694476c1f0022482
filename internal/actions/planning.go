package actions

import (
	"context"
	"errors"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

func (r *Runner) planning(ctx context.Context, action *fleet.Action) (fleet.Planning, error) {
	planning := fleet.Planning{Action: action}
	known, err := r.store.Find(ctx, action.Target)
	if err != nil {
		return planning, store.IgnoreNotFound(err)
	}
	planning.Known = known
	if action.Verb != fleet.Create && !known.CreateTime.Equal(action.CreateTime) {
		return planning, nil // it has just been replaced, which the first call will find
	}
	// The label alone is no proof, as anyone's group has it if it uses our template.
	madeHere, err := r.store.MadeHere(ctx, known.Resource)
	if madeHere {
		planning.Maker = known.Labels[fleet.ActionLabel]
	}
	return planning, err
}

// cancelsWait reports a delete of something whose create still follows its operation, which can take hours.
func cancelsWait(e *fleet.Entry, verb fleet.Verb) bool {
	return verb == fleet.Delete && e.Action != nil && e.Action.OnlyWaits(e.Resource)
}

// endWait ends such a create, which has made what it was to make.
func (r *Runner) endWait(ctx context.Context, p fleet.Planning) error {
	if p.Known == nil || !cancelsWait(p.Known, p.Action.Verb) {
		return nil
	}
	create := p.Known.Action
	plan := slices.Clone(create.Plan)
	plan[create.At].Done = true
	err := r.store.FinishAction(ctx, create.ID, plan, fleet.StatusSucceeded, nil)
	if errors.Is(err, store.ErrFinished) {
		return nil
	}
	return err
}
