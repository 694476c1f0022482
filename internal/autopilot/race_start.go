package autopilot

import (
	"cmp"
	"context"
	"errors"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// StartRace stores a race, whose next turn requests its options. The same idempotency key gives the same race.
// Its faults come back as fleet.Problems.
func (p *Pilot) StartRace(ctx context.Context, actor string, race fleet.Race, idempotencyKey string) (rule *fleet.Rule, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	err = p.actions.Exclusively(func() error {
		rule, err = p.startRace(ctx, actor, race, idempotencyKey)
		return err
	})
	return rule, err
}

func (p *Pilot) startRace(ctx context.Context, actor string, race fleet.Race, idempotencyKey string) (*fleet.Rule, error) {
	if err := race.ListProblems().Err(); err != nil {
		return nil, err
	}
	project := race.Options[0].Target.Project
	id := raceID(actor, cmp.Or(idempotencyKey, uuid.NewString()))
	switch earlier, err := p.store.Rule(ctx, id); {
	case err == nil && (earlier.Project != project || earlier.Race.RequestID != race.RequestID):
		return nil, fleet.Errorf(fleet.Invalid, "That idempotency key was already used, to race %s.", earlier.Title())
	case !errors.Is(err, store.ErrNotFound):
		return earlier, err
	}
	problems, err := p.prepareRace(ctx, actor, &race)
	held, errHeld := p.Held(ctx)
	switch err := cmp.Or(err, errHeld, problems.Err()); {
	case err != nil:
		return nil, err
	case p.actions.ReadOnly():
		return nil, fleet.ReadOnlyRefusal()
	case held != "":
		return nil, fleet.Errorf(fleet.WrongState, "%s No race starts meanwhile, as its other options would not be cancelled.", held)
	}
	rule := &fleet.Rule{
		ID: id, Kind: fleet.RaceRule, Author: actor, Project: project, Made: race.Round.Began, Status: fleet.RuleRunning,
		Reason: fleet.ReasonRacing, Next: racing, Race: race,
	}
	what := "Started a race for " + race.RequestID + " in " + text.Listed(rule.Within([]string{project}).Race.Zones())
	if len(race.Projects()) > 1 {
		what += ", and in other projects" // which not everyone who reads this may see
	}
	return rule, p.store.SaveRules(ctx, store.RuleChange{Rule: rule, Actor: actor, What: what})
}

// RaceByKey is the race that someone started with an idempotency key, or store.ErrNotFound.
func (p *Pilot) RaceByKey(ctx context.Context, actor, idempotencyKey string) (*fleet.Rule, error) {
	return p.store.Rule(ctx, raceID(actor, idempotencyKey))
}

func raceID(actor, idempotencyKey string) string {
	return uuid.NewSHA1(uuid.Nil, []byte(actor+"\n"+idempotencyKey)).String()
}
