package handlers

import (
	"github.com/labstack/echo/v4"

	"tpuboard/internal/query"
)

// recordVisit records a page load, or a tab coming to the front, for the recap. The wall does not count, and nor does a page that just stays open.
func (s *Server) recordVisit(c echo.Context) {
	if who := callerOf(c); (who.via == bySession || who.via == byProxy) && !isWall(c) {
		if err := s.Store.NoteLook(c.Request().Context(), who.Name); err != nil {
			s.Log.Warn("cannot record a visit", "error", err)
		}
	}
}

func (s *Server) recap(c echo.Context, snapshot *query.Snapshot) (query.Recap, error) {
	ctx, who := c.Request().Context(), callerOf(c)
	since, err := s.Store.RecapSince(ctx, who.Name)
	if err != nil || since.IsZero() {
		return query.Recap{}, err
	}
	endings, err := s.Store.Endings(ctx, since, who.Projects)
	return snapshot.Recap(since, endings), err
}

func (s *Server) dismissRecap(c echo.Context) error {
	if err := s.Store.DismissRecap(c.Request().Context(), callerOf(c).Name); err != nil {
		return err
	}
	return closeDialog(c, "/")
}
