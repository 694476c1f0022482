package handlers

import (
	"github.com/labstack/echo/v4"

	"tpuboard/internal/query"
)

// noteLook counts a page load, or a tab coming to the front, as looking. A page that merely stays open does not count, and nor does the wall.
func (s *Server) noteLook(c echo.Context) {
	if who := callerOf(c); (who.proof == bySession || who.proof == byProxy) && !isWall(c) {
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
