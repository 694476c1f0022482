package store

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// RaceOf is the race that made a request, or ErrNotFound.
func (s *Store) RaceOf(ctx context.Context, r *fleet.Resource) (*fleet.Rule, error) {
	return findOne(ctx, s.reader, scanRule, selectRules+`
		WHERE kind = 'race' AND id IN (SELECT a.rule FROM actions a WHERE a.target = ? AND a.made = ?)`, r.Name.String(), r.Key)
}

// RaceControlling is the newest race that may yet cancel or replace what has this name, or ErrNotFound.
func (s *Store) RaceControlling(ctx context.Context, name fleet.Name) (*fleet.Rule, error) {
	races, err := queryAll(ctx, s.reader, scanRule, selectRules+`WHERE finished_at = 0 AND kind = 'race' AND instr(rule, ?) ORDER BY key DESC`, name.ID+`"`)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(races, func(race *fleet.Rule) bool { return race.Controls(name) }); i >= 0 {
		return races[i], nil
	}
	return nil, ErrNotFound
}

// RaceHolding is RaceControlling for one resource. It passes over one that only has the name of an option.
func (s *Store) RaceHolding(ctx context.Context, r *fleet.Resource) (*fleet.Rule, error) {
	race, err := s.RaceControlling(ctx, r.Name)
	if err != nil || race.Race.Winner == r.Name || race.Member(r) != nil {
		return race, err
	}
	if maker, err := s.RaceOf(ctx, r); err != nil || maker.ID == race.ID {
		return maker, err
	}
	return nil, ErrNotFound
}

// FiledInRound lists a race's actions on one name in its current round, newest first. They have no specs.
func (s *Store) FiledInRound(ctx context.Context, race *fleet.Rule, target fleet.Name) ([]*fleet.Action, error) {
	return queryAll(ctx, s.reader, scanAction, selectActionsWithoutSpec+`WHERE target = +? AND key > +? AND rule = +? ORDER BY key DESC`,
		target.String(), race.Race.Round.AfterAction, race.ID)
}

// storedRule also reads a race as earlier releases stored it: one spec, in several zones of one project.
type storedRule struct {
	fleet.Rule
	Race struct {
		fleet.Race
		Zones      []string                `json:"zones"`
		Spec       fleet.RawSpec           `json:"spec"`
		Shape      fleet.Shape             `json:"shape"`
		WinnerZone string                  `json:"winner"`
		Spared     []string                `json:"spared"`
		Refusals   map[string]*fleet.Error `json:"refusals"`
	} `json:"race"`
}

func (s *storedRule) current() *fleet.Rule {
	rule, old := &s.Rule, &s.Race
	rule.Race = old.Race
	if len(old.Zones) == 0 {
		return rule
	}
	if string(old.Spec) == "null" {
		old.Spec = nil
	}
	rule.Race.Round = fleet.Round{Number: 1, Began: rule.Made}
	for _, zone := range old.Zones {
		option := fleet.RaceOption{
			Target: fleet.Name{Project: rule.Project, Zone: zone, Collection: fleet.Requests, ID: old.RequestID},
			Spec:   old.Spec, Shape: old.Shape, Refusal: old.Refusals[zone], Spared: slices.Contains(old.Spared, zone), Status: fleet.OptionCancelled,
		}
		switch {
		case zone == old.WinnerZone:
			option.Status, rule.Race.Winner = fleet.OptionWon, option.Target
		case option.Spared:
			option.Status = fleet.OptionLeft
		case option.Refusal != nil:
			option.Status = fleet.OptionFailed
		case rule.Status == fleet.RuleRunning:
			option.Status = fleet.OptionRequested
		}
		rule.Race.Options = append(rule.Race.Options, option)
	}
	return rule
}
