package autopilot

import (
	"cmp"
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// request files the create of an option that is due, or returns what that waits for.
func (t *turn) request(ctx context.Context, e entrant, entrants []entrant) (explanation, error) {
	race := t.Rule.Race
	if held := t.whyNotRequest(e, entrants); held.applies() && !race.AskedNow(e.Name) {
		e.Option.Status = fleet.OptionDelayed
		return held, nil
	}
	reclaiming := false
	for _, seen := range e.Option.Reclaim {
		underWay, err := t.reclaim(ctx, seen)
		if err != nil {
			return explanation{}, err
		}
		reclaiming = reclaiming || underWay
	}
	if reclaiming {
		e.Option.Status = fleet.OptionReclaiming
		return explanation{}, nil
	}
	intent := t.intent(fleet.Create, e.Name, time.Time{}, "")
	intent.Spec, _ = t.actions.Specs(e.Name).ForRace(race, e.Name, race.DueAt(*e.Option)) // a race with problems never starts
	e.Option.Status = fleet.OptionRequested
	return explanation{}, t.actions.SubmitOrRecord(ctx, intent)
}

func (t *turn) whyNotRequest(e entrant, entrants []entrant) explanation {
	// After a restart another option may have started unseen. A zone that cannot be read holds up only its own options.
	unread := func(other entrant) bool {
		return other.requested() && t.stale(other.Name) && t.canStillWin(other) && t.fleet.Feeds.Of(other.Name.Place()).Error == nil
	}
	switch {
	case t.held.applies():
		return t.held
	case t.stale(e.Name), slices.ContainsFunc(entrants, unread):
		return explanation{fleet.ReasonStale, "Wait for a fresh read before requesting the option in " + e.Name.Zone + "."}
	}
	return explanation{}
}

// reclaim deletes an ended request, once, and reports whether that is still under way. If the delete is refused or fails,
// the option is requested all the same, and Google says whether it fits.
func (t *turn) reclaim(ctx context.Context, seen fleet.Incarnation) (underWay bool, err error) {
	filed, err := t.store.FiledInRound(ctx, t.Rule, seen.Name)
	if err != nil {
		return false, err
	}
	if i := slices.IndexFunc(filed, func(a *fleet.Action) bool { return a.Promise == fleet.Unwanted }); i >= 0 {
		return !filed[i].Status.Finished(), nil
	}
	switch live := t.fleet.Find(seen.Name); {
	case live == nil, !live.CreateTime.Equal(seen.CreateTime):
		return false, nil
	case live.State.Stage == fleet.Deleting, live.Action != nil && live.Action.Verb == fleet.Delete, t.stale(seen.Name):
		return true, nil
	case live.State.Phase() != fleet.Dead, live.HoldsHardware():
		return false, nil
	}
	intent := t.intent(fleet.Delete, seen.Name, seen.CreateTime, "Reclaimed for "+t.Rule.Title())
	intent.Promise = fleet.Unwanted
	return true, t.actions.SubmitOrRecord(ctx, intent)
}

// reclaimProblems lists what the person may not agree to delete. What has gone or been replaced since they saw it is passed over later.
func (p *Pilot) reclaimProblems(ctx context.Context, actor string, option fleet.RaceOption) (problems fleet.Problems, err error) {
	snapshot, err := p.store.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	person := p.store.Person(actor)
	for _, seen := range option.Reclaim {
		var refusal *fleet.Error
		switch live := snapshot.Find(seen.Name); {
		case !seen.Name.IsRequest() || seen.Name.Project != option.Target.Project:
			refusal = fleet.Errorf(fleet.Invalid, "An option reclaims only queued resources of its own project.")
		case live == nil, !person.Sees(seen.Name.Project), !live.CreateTime.Equal(seen.CreateTime):
		case live.State.Phase() != fleet.Dead:
			refusal = fleet.Errorf(fleet.WrongState, "It is %s.", live.State.InSentence())
		default:
			refusal = cmp.Or(live.ManagedRefusal(), person.Forbids(fleet.Delete, live))
		}
		if refusal != nil {
			problems = append(problems, fleet.Problem{Field: fleet.FieldOptions, Kind: refusal.Kind, Message: seen.Name.ID + " cannot be reclaimed. " + refusal.Message})
		}
	}
	return problems, nil
}
