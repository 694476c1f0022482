package handlers

import (
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/store"
	"tpuboard/views"
)

const racePath = "/races/:id"

func (s *Server) racePage(c echo.Context) (templ.Component, error) {
	race, err := s.raceInPath(c)
	return views.RacePage(race), err
}

func (s *Server) raceInPath(c echo.Context) (views.Race, error) {
	snapshot, err := s.snapshot(c)
	if err != nil {
		return views.Race{}, err
	}
	race, err := s.shownRace(c, snapshot, param(c, "id"))
	if err == nil && race.Rule == nil {
		err = fleet.Errorf(fleet.NotFound, "There is no such race.")
	}
	return race, err
}

// shownRace has no rule if the caller can see no such race. Only one that has ended is read from history.
func (s *Server) shownRace(c echo.Context, snapshot *query.Snapshot, id string) (views.Race, error) {
	if race := snapshot.Race(id); race != nil {
		return raceView(c, race.Rule, snapshot), nil
	}
	rule, err := s.Store.RuleShown(c.Request().Context(), id)
	if err != nil || rule.Kind != fleet.RaceRule {
		return views.Race{}, store.IgnoreNotFound(err)
	}
	if rule = rule.Within(callerOf(c).Projects); rule == nil {
		return views.Race{}, nil
	}
	return raceView(c, rule, snapshot), nil
}

// raceView takes a race that is already cut down to the caller's projects.
func raceView(c echo.Context, rule *fleet.Rule, snapshot *query.Snapshot) views.Race {
	stoppable := rule.InForce() && (rule.Status == fleet.RuleRunning || rule.Status == fleet.RaceWon && rule.Race.Again.On())
	race := views.Race{Rule: rule, MayStop: stoppable && callerOf(c).CheckRuleAccess(rule, nil) == nil}
	for _, option := range rule.Race.Options {
		race.Options = append(race.Options, views.RaceOption{RaceOption: option, Entry: snapshot.OptionEntry(option)})
	}
	return race
}

func (s *Server) cancelRaceForm(c echo.Context) error {
	race, err := s.raceInPath(c)
	if err != nil {
		return err
	}
	return s.renderCancelRace(c, http.StatusOK, race, "")
}

func (s *Server) renderCancelRace(c echo.Context, status int, race views.Race, changed string) error {
	switch barred := callerOf(c).CheckRuleAccess(race.Rule, nil); {
	case race.MayStop:
		return s.renderDialog(c, status, views.RaceCancelForm(race, localPath(c.FormValue("back"), views.RacePath(race.ID)), changed))
	case barred != nil:
		return barred
	case race.Status == fleet.RaceWon:
		return fleet.Errorf(fleet.WrongState, "That race has been won. To give up the hardware, delete its winner.")
	}
	return fleet.Errorf(fleet.WrongState, "That race is already over.")
}

// cancelRace asks again if the race was won, or began anew, after the form was shown: the button then does something else.
func (s *Server) cancelRace(c echo.Context) error {
	race, err := s.raceInPath(c)
	if err != nil {
		return err
	}
	if seen := fleet.RuleStatus(c.FormValue("status")); race.MayStop && race.Status != seen {
		return s.renderCancelRace(c, http.StatusConflict, race, "The race has moved on since you looked, so nothing was done.")
	}
	if err := s.stopRuleInPath(c, fleet.RaceRule); err != nil {
		return err
	}
	return closeDialog(c, localPath(c.FormValue("back"), views.RacePath(race.ID)))
}

// raceOfEntry is the race that asked for a resource or took it over, as the caller may see it, or store.ErrNotFound.
func (s *Server) raceOfEntry(c echo.Context, e *fleet.Entry) (race *fleet.Rule, err error) {
	if e.Race != nil {
		race = e.Race.Rule
	} else if race, err = s.Store.RaceShown(c.Request().Context(), e.Resource); err != nil {
		return nil, err
	}
	if race = race.Within(callerOf(c).Projects); race == nil {
		return nil, store.ErrNotFound
	}
	return race, nil
}
