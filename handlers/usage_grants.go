package handlers

import (
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
)

// endingGrants are those of the caller's projects, soonest first.
func (s *Server) endingGrants(c echo.Context) []fleet.Allowance {
	return slices.DeleteFunc(fleet.EndingGrants(s.Store.Policy().Allowances, s.Store.Now()), func(grant fleet.Allowance) bool {
		return !slices.Contains(callerOf(c).Projects, grant.Project)
	})
}
