package actions

import (
	"context"
	"maps"
	"slices"

	"tpuboard/internal/fleet"
)

// maker is who made the resource that a create finds under its name.
type maker int

const (
	unknownMaker maker = iota
	us
	someoneElse
)

// makerOf decides by fleet.ActionLabel. Google can stop returning labels once a resource has started, so its members' labels are
// tried next. If it has no members, it is ours when it was created at the same time as our operation.
func (j *job) makerOf(ctx context.Context, found *fleet.Observation, operation fleet.Operation) (maker, error) {
	labels := found.Facts.Labels
	switch {
	case j.Made != 0, labels[fleet.ActionLabel] == j.ID:
		return us, nil
	case len(labels) > 0, found.Facts.SpecOrigin() == fleet.SpecEarly:
		return someoneElse, nil
	case found.CreateTime.IsZero():
	case found.CreateTime.Before(j.AcceptedAt.Add(-settlingTime)), !j.LastSentAt.IsZero() && found.CreateTime.After(j.LastSentAt.Add(settlingTime)):
		return someoneElse, nil
	}
	began := j.store.Mark()
	members, err := j.driver(j.Target).Members(ctx, j.Target)
	members = slices.DeleteFunc(members, func(member fleet.Observation) bool {
		return !member.CreateTime.IsZero() && member.CreateTime.Before(found.CreateTime)
	})
	// An operation that was searched for counts only if it began with our latest call.
	ownOperation := !j.restored() && !operation.Created.Before(j.LastSentAt.Add(-fleet.ClockSkew))
	switch {
	case err != nil:
		return unknownMaker, err
	case len(members) > 0:
		labels = members[0].Facts.Labels
	case found.CreateTime.IsZero() && j.retrySearch():
		return unknownMaker, errNotYet
	case !ownOperation || found.CreateTime.Sub(operation.Created).Abs() > fleet.ClockSkew:
		return unknownMaker, nil
	default:
		sent, _ := j.checkSpec(j.Action)
		labels = map[string]string{fleet.ActionLabel: j.ID}
		maps.Copy(labels, sent.Labels)
	}
	if labels[fleet.ActionLabel] != j.ID {
		return someoneElse, nil
	}
	labelled := *found
	labelled.Facts.Labels = labels
	return us, j.store.SaveFound(ctx, labelled, began)
}

// settleCreate ends a create according to who made the resource that now has its name.
func (j *job) settleCreate(ctx context.Context, found *fleet.Observation, operation fleet.Operation) error {
	switch maker, err := j.makerOf(ctx, found, operation); {
	case err != nil:
		return err
	case maker == us:
		return j.stepDone(ctx)
	case maker == someoneElse:
		return j.fail(ctx, j.nameTaken())
	}
	return j.unknown(ctx, "A request of that name exists, but Google no longer shows who made it.")
}

// settleTaken ends a create that Google refused because the name is taken.
func (j *job) settleTaken(ctx context.Context, found *fleet.Observation, refusal *fleet.Error) error {
	switch maker, err := j.makerOf(ctx, found, fleet.Operation{}); {
	case err != nil:
		return j.failUnlessTransient(ctx, err)
	case maker == us:
		return j.stepDone(ctx)
	}
	return j.fail(ctx, refusal)
}

func (j *job) nameTaken() *fleet.Error {
	return fleet.Errorf(fleet.Exists, "Something else created %s first. Choose another id.", j.Target.ID)
}
