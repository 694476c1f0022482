package actions

import (
	"cmp"
	"context"

	"tpuboard/internal/fleet"
)

// RequeueSpec returns the spec that a requeue would create: the given one, or else the request's own.
// With fleet.Problems it still returns the spec, for a person to mend.
func (r *Runner) RequeueSpec(ctx context.Context, request *fleet.Entry, given *fleet.Spec) (spec *fleet.Spec, err error) {
	var problems fleet.Problems
	if given != nil {
		spec, err = fleet.Resubmittable(request.Name, given, nil)
	} else if spec, err = r.store.Resubmittable(ctx, request.Resource); request.Tier == fleet.UnknownTier {
		problems.Addf(fleet.FieldTier, "Its tier is not known, so someone must choose one. %s", request.Tier.Meaning())
	}
	if err != nil {
		return nil, err
	}
	return spec, append(problems, fleet.Validate(request.Name, spec, r.API(), r.store.Now())...).Err()
}

// checkRequeue runs just before the delete, since that cannot be taken back:
// the spec must still be valid, and Google must show no node of the request.
func (j *job) checkRequeue(ctx context.Context) error {
	if problems := fleet.Validate(j.Target, j.Spec, j.API(), j.store.Now()); len(problems) > 0 {
		return problems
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
	if live == 0 {
		return nil
	}
	// If they belong to a later incarnation, the next check says so instead.
	if found, err := j.look(ctx); err != nil || j.isTarget(found) {
		return cmp.Or(err, error(fleet.StillHasNodes(live)))
	}
	return nil
}
