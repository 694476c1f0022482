package handlers

import (
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// racesGivenUp lists the races that gave up in the last day, and whose result nobody has dealt with.
func (s *Server) racesGivenUp(c echo.Context, snapshot *query.Snapshot) (races []*fleet.Rule, err error) {
	ended, err := s.Store.EndedRules(c.Request().Context(), s.Store.Now().Add(-text.Day), store.Page{Projects: callerOf(c).Projects, Limit: endedShown})
	var later []*fleet.Rule
	for _, race := range snapshot.Races() {
		later = append(later, race.Rule)
	}
	for _, rule := range ended {
		if rule.Kind != fleet.RaceRule {
			continue
		}
		racedSince := slices.ContainsFunc(later, func(r *fleet.Rule) bool { return r.Title() == rule.Title() && r.Author == rule.Author })
		if rule.Status == fleet.RaceFailed && !racedSince || rule.GaveUp && leftSomething(rule.Race, snapshot) {
			races = append(races, rule)
		}
		later = append(later, rule)
	}
	return races, err
}

// leftSomething reports an option that could not be cancelled, or a winner that nothing will now bring back.
func leftSomething(race fleet.Race, snapshot *query.Snapshot) bool {
	return slices.ContainsFunc(race.Options, func(option fleet.RaceOption) bool {
		e := snapshot.OptionEntry(option)
		return e != nil && (option.Spared || option.Target == race.Winner && race.Again.On() && !e.KeptAlive)
	})
}

// routineInRace reports an event of an option that has not won. A wall leaves those out, as one race would fill its news.
func (s *Server) routineInRace(c echo.Context, e *fleet.Entry, event fleet.Event) (bool, error) {
	if e.Race == nil && e.Labels[fleet.ActionLabel] == "" || event.Cause.IsGoogles() {
		return false, nil
	}
	race, err := s.raceOfEntry(c, e)
	if err != nil {
		return false, store.IgnoreNotFound(err)
	}
	option := race.Race.Option(e.Name)
	return option != nil && option.Status != fleet.OptionWon && option.Status != fleet.OptionLeft, nil
}
