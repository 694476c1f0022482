package store

import (
	"context"
	"fmt"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

func racesInForce(ctx context.Context, q querier) (races []*query.Race, err error) {
	rules, err := queryAll(ctx, q, scanRule, selectRules+`WHERE finished_at = 0 AND kind = ? ORDER BY key`, fleet.RaceRule)
	for _, rule := range rules {
		races = append(races, query.NewRace(*rule))
	}
	return races, err
}

func (t *tx) applyEditedRaces() {
	if len(t.edited.races) == 0 {
		return
	}
	races := slices.Clone(t.annotations.Races())
	for _, rule := range t.edited.races {
		if i := slices.IndexFunc(races, func(race *query.Race) bool { return race.ID == rule.ID }); i >= 0 {
			races[i] = query.NewRace(rule)
		} else {
			races = append(races, query.NewRace(rule))
		}
	}
	t.annotations.SetRaces(slices.DeleteFunc(races, func(race *query.Race) bool { return !race.InForce() }))
}

// RuleShown is Rule for a page.
func (s *Store) RuleShown(ctx context.Context, id string) (*fleet.Rule, error) {
	return KeepAbout(ctx, s, "rule by id", []string{id}, func() (*fleet.Rule, error) { return s.Rule(ctx, id) })
}

// RaceShown is RaceOf for a page.
func (s *Store) RaceShown(ctx context.Context, r *fleet.Resource) (*fleet.Rule, error) {
	subjects := []string{r.Name.String(), fleet.Location(r.Name.Project, fleet.AllZones)}
	return KeepAbout(ctx, s, fmt.Sprint("race of ", r.Key), subjects, func() (*fleet.Rule, error) { return s.RaceOf(ctx, r) })
}
