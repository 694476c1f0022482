package actions

import (
	"cmp"
	"context"
	"errors"

	"tpuboard/internal/fleet"
)

// RequeueSpec returns the spec that a requeue would create: the given one, or else the request's own.
// With fleet.Problems it still returns the spec, for a person to mend.
func (r *Runner) RequeueSpec(ctx context.Context, request *fleet.Entry, given *fleet.Spec) (spec *fleet.Spec, err error) {
	var problems fleet.Problems
	if given != nil {
		spec, err = fleet.Resubmittable(request.Name, given, nil)
	} else {
		spec, err = r.store.Resubmittable(ctx, request.Resource)
	}
	creator, errCreator := r.store.Creator(ctx, request.Resource)
	if err := errors.Join(err, errCreator); err != nil {
		return nil, err
	}
	if creator != nil && creator.RuleKind == fleet.RaceRule {
		race, err := r.store.Rule(ctx, creator.Rule)
		if err != nil {
			return nil, err
		}
		if race != nil && race.InForce() && race.Race.Winner != request.Name.Zone {
			return nil, fleet.Errorf(fleet.WrongState, "It is an entrant of a zone race, which would lose track of it.")
		}
		if given == nil {
			spec.QueueingPolicy = nil // the deadline was the race's
		}
	}
	// What v2 cannot show, we know if we asked for it ourselves.
	if given == nil && request.Tier == fleet.UnknownTier && (creator == nil || fleet.TierOf(creator.Spec, fleet.V2Alpha1) != fleet.OnDemand) {
		problems.Addf(fleet.FieldTier, "Its tier is not known, so someone must choose one. %s", request.Tier.Meaning())
	}
	return spec, append(problems, fleet.Validate(request.Name, spec, r.API(), r.store.Now())...).Err()
}

// Recreate takes up a requeue whose delete worked and whose create did not. The intent carries that requeue's spec.
func (r *Runner) Recreate(ctx context.Context, intent fleet.Intent) (*fleet.Action, error) {
	return r.accept(ctx, intent, fleet.StepCreate, func(ctx context.Context, action *fleet.Action) error {
		return cmp.Or(r.guard(ctx, action), fleet.Validate(action.Target, action.Spec, r.API(), r.store.Now()).Err())
	})
}

// checkDead runs just before the unforced delete of a requeue, a bulk action or a rule, which all promise to end nothing that runs.
// A requeue's spec must still be valid too, since the delete cannot be taken back.
func (j *job) checkDead(ctx context.Context, found *fleet.Observation) error {
	if j.Verb == fleet.Requeue {
		if problems := fleet.Validate(j.Target, j.Spec, j.API(), j.store.Now()); len(problems) > 0 {
			return problems
		}
	}
	if found.Facts.State.Phase() != fleet.Dead {
		return nil
	}
	nodes, err := j.google.List(ctx, j.Target.Project, j.Target.Zone, fleet.Nodes)
	if err != nil {
		return err
	}
	if len(nodes.Unreachable) > 0 {
		return fleet.Errorf(fleet.Unavailable, "Google cannot reach %s.", j.Target.Zone)
	}
	live := 0
	for _, node := range nodes.Items {
		if node.Facts.Node.RequestID == j.Target.ID {
			live++
		}
	}
	if live > 0 {
		return fleet.StillHasNodes(live)
	}
	return nil
}
