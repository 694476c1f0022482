package autopilot

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// CheckRace lists what stands in the way of a race. A name in use is listed only if the race could then buy a second TPU.
func (p *Pilot) CheckRace(ctx context.Context, actor string, race fleet.Race) (fleet.Problems, error) {
	return p.prepareRace(ctx, actor, &race)
}

// RaceWarnings lists what someone should know before they start a race, and that does not stop it.
func (p *Pilot) RaceWarnings(ctx context.Context, actor string, race fleet.Race) ([]string, error) {
	_, err := p.prepareRace(ctx, actor, &race)
	return race.Warnings, err
}

// prepareRace checks a new race, and fills in what the autopilot sets.
func (p *Pilot) prepareRace(ctx context.Context, actor string, race *fleet.Race) (fleet.Problems, error) {
	if problems := race.ListProblems(); len(problems) > 0 {
		return problems, nil
	}
	now := p.store.Now()
	race.Options, race.Round, race.Warnings = slices.Clone(race.Options), fleet.Round{Number: 1, Began: now}, nil
	problems := race.Problems(now)
	if again := race.Again; again.On() {
		problems = append(problems, checkTerms(fleet.KeepAlive{Until: again.Until, Grace: again.Grace, PerHour: again.PerHour, PerDay: again.PerDay}, now)...)
	}
	byOption := make([]fleet.Problems, len(race.Options))
	for i := range race.Options {
		var err error
		if byOption[i], err = p.prepareOption(ctx, actor, race, &race.Options[i]); err != nil {
			return nil, err
		}
	}
	problems = append(problems, optionProblems(*race, byOption)...)
	clashes, warnings, err := p.raceClashes(ctx, actor, *race)
	race.Warnings = append(race.Warnings, warnings...)
	return append(problems, clashes...).Limited(), err
}

func (p *Pilot) prepareOption(ctx context.Context, actor string, race *fleet.Race, option *fleet.RaceOption) (fleet.Problems, error) {
	if option.Adopted {
		return p.adopt(ctx, actor, race, option)
	}
	if option.Spec == nil {
		return fleet.Problems{{Field: fleet.FieldOptions, Message: "An option needs a spec."}}, nil
	}
	p.describe(option)
	option.Status = fleet.OptionRequested
	if option.After > 0 {
		option.Status = fleet.OptionDelayed
	}
	problems, err := p.createProblems(ctx, actor, *race, *option)
	if err != nil {
		return nil, err
	}
	unreclaimable, err := p.reclaimProblems(ctx, actor, *option)
	return append(problems, unreclaimable...), err
}

// createProblems leaves names in use to raceClashes.
func (p *Pilot) createProblems(ctx context.Context, actor string, race fleet.Race, option fleet.RaceOption) (fleet.Problems, error) {
	spec, problems := p.actions.Specs(option.Target).ForRace(race, option.Target, race.Round.Began)
	if spec == nil {
		return problems, nil
	}
	found, err := p.actions.Check(ctx, actor, option.Target, spec, race.Widened())
	return append(problems, slices.DeleteFunc(found, func(problem fleet.Problem) bool { return problem.Kind == fleet.Exists })...), err
}

// optionProblems names the option in a problem, unless all of them have it.
func optionProblems(race fleet.Race, byOption []fleet.Problems) (problems fleet.Problems) {
	for i, option := range race.Options {
		for _, problem := range byOption[i] {
			shared := !slices.ContainsFunc(byOption, func(other fleet.Problems) bool { return !slices.Contains(other, problem) })
			switch {
			case race.ByZones && problem.Field == fleet.FieldZone:
				problem.Field = fleet.FieldRaceZones
			case !race.ByZones && !shared:
				problem.Message = option.Target.ID + " in " + option.Target.Zone + " of " + option.Target.Project + ": " + problem.Message
			}
			problems = append(problems, problem)
		}
	}
	return problems
}
