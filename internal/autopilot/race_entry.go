package autopilot

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// CheckRace lists what stands in the way of a race. A name in use is listed only if the race could then buy a second TPU.
func (p *Pilot) CheckRace(ctx context.Context, actor, project string, race fleet.Race) (fleet.Problems, error) {
	problems := race.Problems(p.store.Now())
	if problems.Of(fleet.FieldRaceZones) != "" {
		return problems, nil
	}
	for _, zone := range race.Zones {
		entrant := (&fleet.Rule{Project: project, Race: race}).Entrant(zone)
		spec, specProblems := p.actions.Specs(entrant).ForRace(race, entrant, p.store.Now())
		found, err := p.actions.Check(ctx, actor, entrant, spec)
		if err != nil {
			return nil, err
		}
		for _, problem := range append(specProblems, found...) {
			if problem.Field == fleet.FieldZone {
				problem.Field = fleet.FieldRaceZones
			}
			if problem.Kind != fleet.Exists && !slices.Contains(problems, problem) {
				problems = append(problems, problem)
			}
		}
	}
	clashes, _, err := p.RaceClashes(ctx, actor, project, race)
	return append(problems, clashes...), err
}

// StartRace stores a race, whose next turn files its entrants. The same idempotency key gives the same race.
func (p *Pilot) StartRace(ctx context.Context, actor, project string, race fleet.Race, idempotencyKey string) (*fleet.Rule, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	id := uuid.NewSHA1(uuid.Nil, []byte(actor+"\n"+cmp.Or(idempotencyKey, uuid.NewString()))).String()
	switch earlier, err := p.store.Rule(ctx, id); {
	case err == nil && (earlier.Project != project || earlier.Race.RequestID != race.RequestID):
		return nil, fleet.Errorf(fleet.Invalid, "That idempotency key was already used, to race %s.", earlier.Title())
	case !errors.Is(err, store.ErrNotFound):
		return earlier, err
	}
	problems, err := p.CheckRace(ctx, actor, project, race)
	held, errHeld := p.Held(ctx)
	switch err := cmp.Or(err, errHeld, problems.Err()); {
	case err != nil:
		return nil, err
	case p.actions.ReadOnly():
		return nil, fleet.ReadOnlyRefusal()
	case held != "":
		return nil, fleet.Errorf(fleet.WrongState, "%s No race starts meanwhile, as its losers would not be deleted.", held)
	}
	if _, race.Warnings, err = p.RaceClashes(ctx, actor, project, race); err != nil {
		return nil, err
	}
	rule := &fleet.Rule{
		ID: id, Kind: fleet.RaceRule, Author: actor, Project: project, Made: p.store.Now(), Status: fleet.RuleRunning,
		Reason: fleet.ReasonRacing, Next: racing, Race: race,
	}
	return rule, p.store.SaveRules(ctx, store.RuleChange{Rule: rule, Actor: actor, What: "Started a zone race for " + race.RequestID + " in " + text.Listed(race.Zones)})
}

// Entrant is a race's request in one zone.
type Entrant struct {
	Name fleet.Name
	// Create is nil until it has been filed, and Request until it has been seen. Request may have been deleted since.
	Create  *fleet.Action
	Request *fleet.Entry
	// Deletes are newest first.
	Deletes []*fleet.Action
}

func (e Entrant) exists() bool { return e.Request != nil && !e.Request.Deleted() }

// Entrants finds each request through the action that created it, so that another of the same name is never mistaken for it.
func (p *Pilot) Entrants(ctx context.Context, rule *fleet.Rule) ([]Entrant, error) {
	var entrants []Entrant
	for _, zone := range rule.Race.Zones {
		e := Entrant{Name: rule.Entrant(zone)}
		filed, err := p.store.FiledOn(ctx, rule, e.Name)
		if err != nil {
			return nil, err
		}
		if len(filed) > 0 {
			e.Create, e.Deletes = filed[len(filed)-1], filed[:len(filed)-1]
			e.Request, err = p.store.MadeBy(ctx, e.Create)
			if store.IgnoreNotFound(err) != nil {
				return nil, err
			}
		}
		entrants = append(entrants, e)
	}
	return entrants, nil
}
