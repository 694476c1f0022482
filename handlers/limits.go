package handlers

import (
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/store"
	"tpuboard/views"
)

// limitUse is zero for a caller who has no limit.
func (s *Server) limitUse(c echo.Context) (access.LimitUse, error) {
	who := callerOf(c)
	if !who.Limit.Any() {
		return access.LimitUse{}, nil
	}
	snapshot, err := s.snapshot(c)
	if err != nil {
		return access.LimitUse{}, err
	}
	return snapshot.LimitUse(who.Person), nil
}

// addLimits gives the account page the caller's own limit, and an admin everyone who is over theirs.
func (s *Server) addLimits(c echo.Context, page *views.Account) error {
	if len(s.Store.Policy().PersonLimits) == 0 {
		return nil
	}
	snapshot, err := s.snapshot(c)
	if err != nil {
		return err
	}
	who := callerOf(c).Person
	page.Limit = snapshot.LimitUse(who)
	if who.Is(access.Admin) {
		page.Overruns = snapshot.Overruns(who, s.Store.Person)
	}
	return nil
}

// whyNotProtect keeps someone with a cap from holding on to every option of a race, which was allowed as only its largest.
func (s *Server) whyNotProtect(c echo.Context, e *fleet.Entry) (string, error) {
	if limit := callerOf(c).Limit; !limit.Capped || !limit.AppliesIn(e.Name.Project) {
		return "", nil
	}
	race, err := s.Store.RaceControlling(c.Request().Context(), e.Root())
	if err != nil || race.Race.Winner == e.Root() {
		return "", store.IgnoreNotFound(err)
	}
	return "Your limit counts its race once, so the race must be able to cancel it. Protect it once it has won.", nil
}

// limitRefusal lets a dialog say before the click that the caller's limit rules out a requeue or a start.
func (s *Server) limitRefusal(c echo.Context, e *fleet.Entry, verb fleet.Verb) *fleet.Error {
	who := callerOf(c)
	if !verb.BringsChips() || !who.Limit.Any() {
		return nil
	}
	_, _, err := s.Actions.Preview(c.Request().Context(), fleet.Intent{Verb: verb, Target: e.Name, Force: verb == fleet.Requeue && e.LacksNodes(), Actor: who.Name})
	if !fleet.IsKind(err, fleet.OverLimit) {
		return nil // anything else is for the dialog's answers to settle
	}
	return fleet.AsError(err)
}
