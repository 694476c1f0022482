package query

import (
	"slices"

	"tpuboard/internal/fleet"
)

// Race is a race in force, as the snapshot shows it: without specs, and with only the options in the snapshot's projects. It is never changed.
type Race struct {
	*fleet.Rule
	// Row stands in for the race in the fleet table, with the size and place of its largest option.
	Row *fleet.Entry
	// standIns has a waiting entry for each option, so that a filter also finds those that do not exist yet.
	standIns []*fleet.Entry
}

// NewRace keeps its own copy of the rule.
func NewRace(rule fleet.Rule) *Race {
	rule.Race.Options = slices.Clone(rule.Race.Options)
	race := &Race{Rule: &rule}
	for i, option := range rule.Race.Options {
		rule.Race.Options[i].Spec = nil
		race.standIns = append(race.standIns, standInFor(&rule, option))
	}
	race.Row = largest(race.standIns)
	return race
}

// largest is the first of those with the most chips.
func largest(entries []*fleet.Entry) (found *fleet.Entry) {
	for _, e := range entries {
		if found == nil || e.Shape.Chips > found.Shape.Chips {
			found = e
		}
	}
	return found
}

// standInFor has the race's name as its id, and the option's own in the note, where a search finds it.
func standInFor(rule *fleet.Rule, option fleet.RaceOption) *fleet.Entry {
	r := &fleet.Resource{
		Name:   option.Target.Sibling(option.Target.Collection, rule.Title()),
		Facts:  fleet.Facts{State: fleet.State{Word: "WAITING_FOR_RESOURCES", Stage: fleet.Queued}, Shape: option.Shape, Tier: option.Tier},
		Record: fleet.Record{StateSince: rule.Race.Round.Began, Witnessed: true, Lineage: fleet.Lineage{Note: "race " + option.Target.ID}},
	}
	r.Seal()
	return &fleet.Entry{Resource: r, OwnedBy: rule.Author, Race: &fleet.RaceMember{Rule: rule, StandIn: true}, Calm: true}
}

// Undecided reports a race that waits for one of its options to start.
func (r *Race) Undecided() bool { return r.Status == fleet.RuleRunning }

// hasRow is false once it is won, as the winner's own row then takes its place.
func (r *Race) hasRow() bool { return r.Status != fleet.RaceWon }

// Races lists those in force that have an option in the snapshot's projects, oldest first. The list must not be changed.
func (s *Snapshot) Races() []*Race { return s.races }

// Race returns nil for one that is not in force, or not in the snapshot's projects.
func (s *Snapshot) Race(id string) *Race {
	if i := slices.IndexFunc(s.races, func(r *Race) bool { return r.ID == id }); i >= 0 {
		return s.races[i]
	}
	return nil
}

// OptionEntry is the resource of one option of a race, in force or not. It is nil while that does not exist.
func (s *Snapshot) OptionEntry(option fleet.RaceOption) *fleet.Entry {
	e := s.Find(option.Target)
	if e == nil || e.Key != option.Resource {
		return nil
	}
	return e
}

func racesWithin(races []*Race, projects []string) (within []*Race) {
	for _, race := range races {
		switch part := race.Within(projects); part {
		case nil:
		case race.Rule:
			within = append(within, race)
		default:
			within = append(within, NewRace(*part))
		}
	}
	return within
}

// Races must not be changed.
func (a Annotations) Races() []*Race { return a.races }

// SetRaces takes those in force, oldest first.
func (a *Annotations) SetRaces(races []*Race) {
	a.races, a.racesByName = races, map[fleet.Name][]*Race{}
	for _, race := range races {
		for _, option := range race.Race.Options {
			a.racesByName[option.Target] = append(a.racesByName[option.Target], race)
		}
	}
}

// raceOf asks the newest first, as a race may take over what an earlier one has left.
func (a Annotations) raceOf(r *fleet.Resource) *fleet.RaceMember {
	for _, race := range slices.Backward(a.racesByName[r.Name]) {
		if member := race.Member(r); member != nil {
			return member
		}
	}
	return nil
}
