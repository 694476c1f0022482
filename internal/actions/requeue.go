package actions

import (
	"cmp"
	"context"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// Copy rebuilds the spec that would ask for a request again.
func (r *Runner) Copy(ctx context.Context, request *fleet.Resource) (fleet.Copy, error) {
	from, err := r.store.SpecSources(ctx, request)
	if err != nil {
		return fleet.Copy{}, err
	}
	return r.Specs(request.Name).Copy(request.Name, from)
}

// RequeueSpec returns what a requeue would create: the given spec, or else the request's own. If the error
// is fleet.Problems it still returns the spec, for a person to correct.
func (r *Runner) RequeueSpec(ctx context.Context, request *fleet.Entry, given fleet.RawSpec) (fleet.Copy, error) {
	race, err := r.store.RaceHolding(ctx, request.Resource)
	switch {
	case store.IgnoreNotFound(err) != nil:
		return fleet.Copy{}, err
	case err == nil && race.Race.Winner != request.Name:
		return fleet.Copy{}, fleet.Errorf(fleet.WrongState, "It is an option of a race, which would lose track of it.")
	case request.Name.RequeuedInPlace():
		return fleet.Copy{}, takesNoSpec(given)
	}
	own, err := r.Copy(ctx, request.Resource)
	if err != nil {
		return own, err
	}
	_, err = r.store.RaceOf(ctx, request.Resource)
	raced := err == nil
	if err = store.IgnoreNotFound(err); err != nil {
		return own, err
	}
	var problems fleet.Problems
	specs, now := r.Specs(request.Name), r.store.Now()
	switch {
	case given != nil:
		var cleaned fleet.Copy
		cleaned, err = specs.Copy(request.Name, fleet.SpecSources{Origin: fleet.SpecGiven, Spec: given})
		own.Spec = cleaned.Spec
	case raced:
		own.Spec, err = specs.WithoutDeadline(own.Spec, now) // the deadline was the race's
	case request.Tier == fleet.UnknownTier && !own.Sent:
		problems.Addf(fleet.FieldTier, "Its tier is not known, so someone must choose one. %s", request.Tier.Meaning())
	}
	if err != nil {
		return own, err
	}
	_, invalid := specs.Check(request.Name, own.Spec, now)
	return own, append(problems, invalid...).Err()
}

func takesNoSpec(given fleet.RawSpec) error {
	if given != nil {
		return fleet.Errorf(fleet.Invalid, "A slice is requeued as it is, by resizing it, so its requeue takes no spec. Clone it to change it.")
	}
	return nil
}

func (r *Runner) prepareRequeue(ctx context.Context, request *fleet.Entry, action *fleet.Action) error {
	own, err := r.RequeueSpec(ctx, request, action.Spec)
	if err != nil {
		return err
	}
	action.Spec, action.Warnings = own.Spec, own.Gaps
	action.Force = action.Force && request.LacksNodes()
	if len(request.WorkingNodes()) == 0 {
		action.Promise = fleet.NothingRuns
	}
	if request.Name.RequeuedInPlace() {
		return nil
	}
	return r.guardChangedNodes(ctx, request, action)
}

// Recreate retries the create of a requeue whose delete worked and whose create did not. The intent carries that requeue's spec.
func (r *Runner) Recreate(ctx context.Context, intent fleet.Intent) (*fleet.Action, error) {
	return r.accept(ctx, intent, fleet.StepCreate, func(ctx context.Context, action *fleet.Action) error {
		_, problems := r.checkSpec(action)
		return cmp.Or(r.guard(ctx, action), problems.Err(), r.guardLimit(ctx, action, fleet.Facts{}))
	})
}
