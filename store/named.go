package store

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
)

// racesNamed bounds how many races of one name are looked at.
const racesNamed = 100

// RacesNaming lists the races whose name or option has a short id: those in force, then the rest, each newest first. They have no specs.
func (s *Store) RacesNaming(ctx context.Context, id string) ([]*fleet.Rule, error) {
	return keep(ctx, s, "races naming "+id, func() (answer[[]*fleet.Rule], error) {
		races, err := queryAll(ctx, s.history.lookups, scanRule, selectRules+`
			WHERE kind = 'race' AND (instr(rule, ?) OR instr(rule, ?)) ORDER BY finished_at = 0 DESC, key DESC LIMIT ?`, `"`+id+`"`, `/`+id+`"`, racesNamed)
		for _, race := range races {
			dropSpecs(race)
		}
		races = slices.DeleteFunc(races, func(r *fleet.Rule) bool {
			return r.Race.RequestID != id && !slices.ContainsFunc(r.Race.Options, func(o fleet.RaceOption) bool { return o.Target.ID == id })
		})
		return answer[[]*fleet.Rule]{races, mayTouchRaces}, err
	})
}

// mayTouchRaces goes by the subject, which for a race is a whole project.
func mayTouchRaces(t *touches) bool {
	return slices.ContainsFunc(t.rules, func(r touchedRule) bool { return fleet.LastSegment(r.subject) == fleet.AllZones })
}

// RaceByID is a race without its specs, or ErrNotFound.
func (s *Store) RaceByID(ctx context.Context, id string) (*fleet.Rule, error) {
	return KeepAbout(ctx, s, "race by id", []string{id}, func() (*fleet.Rule, error) {
		race, err := findOne(ctx, s.reader, scanRule, selectRules+`WHERE id = ? AND kind = 'race'`, id)
		if err == nil {
			dropSpecs(race)
		}
		return race, err
	})
}

func dropSpecs(rule *fleet.Rule) {
	for i := range rule.Race.Options {
		rule.Race.Options[i].Spec = nil
	}
}

// LastActionNaming is the newest accepted action on anything with a short id in these projects, or ErrNotFound. It has no spec.
func (s *Store) LastActionNaming(ctx context.Context, id string, projects []string) (*fleet.Action, error) {
	return findOne(ctx, s.history.searches, scanAction, selectActionsWithoutSpec+`
		WHERE key IN (SELECT key FROM actions WHERE substr(target, -length(?)) = ?) AND step != '' AND `+within("target")+` ORDER BY key DESC`,
		"/"+id, "/"+id, s.prefixesOf(projects))
}
