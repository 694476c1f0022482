package actions

import (
	"context"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
)

// SubmitBatch submits each intent on its own, and records those that are refused, so that every resource gets a result.
// Sending a batch again, after a crash or a second press of the button, adds only what is missing from it.
func (r *Runner) SubmitBatch(ctx context.Context, batch string, intents []fleet.Intent) error {
	if len(intents) > fleet.MaxBulk {
		return fleet.TooManyForBulk(len(intents))
	}
	// A browser that leaves must not cut the batch short.
	ctx = context.WithoutCancel(ctx)
	for _, intent := range intents {
		intent.Batch, intent.IdempotencyKey = batch, batch+" "+intent.Target.String()
		if err := r.SubmitOrRecord(ctx, intent); err != nil {
			return err
		}
	}
	return nil
}

// SubmitOrRecord stores a refusal as a failed action, for a caller who will look for the result later.
func (r *Runner) SubmitOrRecord(ctx context.Context, intent fleet.Intent) error {
	_, err := r.Submit(ctx, intent)
	if refusal, refused := fleet.AsRefusal(err); refused {
		return r.store.AddRefusal(ctx, &fleet.Action{Intent: intent, ID: uuid.NewString()}, refusal)
	}
	return err
}

// Preview says whether an intent would be accepted now, on what, and with which warnings. It stores nothing.
func (r *Runner) Preview(ctx context.Context, intent fleet.Intent) (*fleet.Entry, []string, error) {
	action := &fleet.Action{Intent: intent}
	if err := r.prepare(ctx, action); err != nil {
		return nil, nil, err
	}
	entry, err := r.store.Find(ctx, intent.Target)
	return entry, action.Warnings, err
}
