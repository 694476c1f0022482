package query

import "tpuboard/internal/fleet"

// raceHoldings are the options of each race that may yet request one, by its author. Delayed ones count from the start.
func (s *Snapshot) raceHoldings() map[string][]holding {
	byAuthor := map[string][]holding{}
	for _, race := range s.annotations.races {
		if !race.Undecided() && (race.Status != fleet.RaceWon || !race.Race.Again.On()) {
			continue
		}
		for _, option := range race.Race.Options {
			if option.Adopted && option.Target != race.Race.Widened() && race.Undecided() {
				continue // it counts by itself
			}
			byAuthor[race.Author] = append(byAuthor[race.Author], holding{option.Target, option.Tier, option.Shape.Chips, race.ID})
		}
	}
	return byAuthor
}

// racingIn is the id of the race that an entry counts as part of. What the race has failed to delete counts by itself.
func racingIn(e *fleet.Entry) string {
	if e.Race == nil || e.Race.Undeleted {
		return ""
	}
	race := e.Race.Rule.Race
	switch option := race.Option(e.Name); {
	case option == nil: // the winner of an earlier round
	case option.Resource == 0 && option.Status != fleet.OptionRequested:
		return "" // made by hand, under the name of an option that has not been requested
	case option.Adopted && e.Name != race.Widened() && !e.Race.Won:
		return ""
	}
	return e.Race.Rule.ID
}

// raceBehind is the id of the race that filed an action, that has adopted its target, or whose winner it brings back.
func (s *Snapshot) raceBehind(action *fleet.Action) string {
	if action.RuleKind == fleet.RaceRule {
		return action.Rule
	}
	if action.Verb != fleet.Create {
		return s.raceWonBy(action.Target)
	}
	for _, race := range s.annotations.racesByName[action.Target] {
		if race.Race.Widened() == action.Target && race.Race.Option(action.Target).Resource == action.Made {
			return race.ID
		}
	}
	return ""
}

func (s *Snapshot) raceWonBy(name fleet.Name) string {
	for _, race := range s.annotations.racesByName[name] {
		if race.Race.Winner == name {
			return race.ID
		}
	}
	return ""
}
