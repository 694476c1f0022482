package autopilot

import (
	"cmp"
	"context"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// CanWiden says why a person cannot make a waiting request an option of a new race.
func (p *Pilot) CanWiden(ctx context.Context, actor string, e *fleet.Entry) error {
	if refusal := cmp.Or(e.ManagedRefusal(), p.store.Person(actor).Forbids(fleet.Delete, e)); refusal != nil {
		return refusal
	}
	race, err := p.store.RaceControlling(ctx, e.Name)
	switch {
	case store.IgnoreNotFound(err) != nil:
		return err
	case err == nil:
		return fleet.Errorf(fleet.Exists, "%s is already an option of the race for %s.", e.Name.ID, race.Title())
	case !e.Standalone(), e.Pool, e.Name.Collection == fleet.Nodes:
		return fleet.Errorf(fleet.Invalid, "Only a queued resource, a single VM or a slice can be an option of a race.")
	case e.Deleted():
		return fleet.Errorf(fleet.NotFound, "%s has been deleted.", e.Name.ID)
	case e.State.Phase() == fleet.Running:
		return fleet.Errorf(fleet.WrongState, "%s has started, so there is nothing to race for.", e.Name.ID)
	case e.State.Phase() != fleet.Waiting:
		return fleet.Errorf(fleet.WrongState, "%s is %s, and only a waiting request can join a race.", e.Name.ID, e.State.InSentence())
	case e.Action != nil && e.Action.Verb != fleet.Create && !e.Action.OnlyWaits(e.Resource):
		return e.Action.Busy()
	case p.store.Feeds().Stale(e.Name, p.store.Now()):
		return fleet.Errorf(fleet.WrongState, "The zone of %s is stale, so it may have started. Try again when it can be read.", e.Name.ID)
	}
	return nil
}

// adopt fills in an option from the waiting request that it stands for.
func (p *Pilot) adopt(ctx context.Context, actor string, race *fleet.Race, option *fleet.RaceOption) (fleet.Problems, error) {
	e, err := p.store.Find(ctx, option.Target)
	switch {
	case store.IgnoreNotFound(err) != nil:
		return nil, err
	case err != nil, !p.store.Person(actor).Sees(option.Target.Project):
		return refusedOption(fleet.Errorf(fleet.NotFound, "%s is not waiting, so its option needs a spec.", option.Target.ID))
	case !option.CreateTime.IsZero() && !option.CreateTime.Equal(e.CreateTime):
		return refusedOption(fleet.Replaced(option.Target))
	}
	if err := p.CanWiden(ctx, actor, e); err != nil {
		return refusedOption(err)
	}
	if e.Lease != nil && !race.LeaseUntil.IsZero() {
		return refusedOption(fleet.Errorf(fleet.Invalid, "%s already has a lease, which passes to the winner. Leave Lease empty, or remove that one first.", e.Name.ID))
	}
	*option = fleet.RaceOption{Target: e.Name, Shape: e.Shape, Tier: e.Tier, Adopted: true, CreateTime: e.CreateTime, Status: fleet.OptionWaiting, Resource: e.Key}
	if e.OwnedBy != "" && e.OwnedBy != actor {
		race.Warnings = append(race.Warnings, e.Name.ID+" belongs to "+e.OwnedBy+". If another option starts first, it is cancelled, and the winner belongs to "+actor+".")
	}
	if !race.Again.On() {
		return nil, nil
	}
	if err := p.copyForLaterRounds(ctx, actor, race, option, e); err != nil {
		return refusedOption(err)
	}
	return p.createProblems(ctx, actor, *race, *option)
}

func (p *Pilot) copyForLaterRounds(ctx context.Context, actor string, race *fleet.Race, option *fleet.RaceOption, e *fleet.Entry) error {
	// A later round's request is the author's own, and so shows them its metadata.
	proven, err := p.store.ProvenOwner(ctx, e.Resource)
	if err != nil {
		return err
	}
	if proven != actor && p.store.Person(actor).CheckRole(access.Admin, e.Name.Project) != nil {
		return fleet.Errorf(fleet.Permission, "%s is yours only by its name, so its spec cannot be copied to race again. Ask an admin to assign it to you.", e.Name.ID)
	}
	own, err := p.actions.Copy(ctx, e.Resource)
	if err != nil {
		return err
	}
	if e.Tier == fleet.UnknownTier && !own.Sent {
		return fleet.Errorf(fleet.WrongState, "The tier of %s is not known, so it could not be requested again.", e.Name.ID)
	}
	race.Warnings = append(race.Warnings, own.Gaps...)
	option.Spec, err = p.actions.Specs(e.Name).WithoutDeadline(own.Spec, p.store.Now())
	return err
}

// refusedOption turns a refusal into a problem, and passes on any other error.
func refusedOption(err error) (fleet.Problems, error) {
	refusal, refused := fleet.AsRefusal(err)
	if !refused {
		return nil, err
	}
	return fleet.Problems{{Field: fleet.FieldOptions, Kind: refusal.Kind, Message: refusal.Message}}, nil
}
