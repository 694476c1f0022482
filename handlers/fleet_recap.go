package handlers

import (
	"cmp"
	"net/http"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/views"
)

// recordVisit records, for the recap, that a person is looking. The wall does not count, and nor does a page that reloads itself.
func (s *Server) recordVisit(c echo.Context) {
	who, header := callerOf(c), c.Request().Header
	byItself := header.Get("Sec-Fetch-Mode") == "navigate" && header.Get("Sec-Fetch-User") == ""
	if (who.via == bySession || who.via == byProxy) && !isWall(c) && !byItself {
		if err := s.Store.NoteLook(c.Request().Context(), who.Name); err != nil {
			s.Log.Warn("cannot record a visit", "error", err)
		}
	}
}

// look is posted by a page that someone is using. An open stream says nothing about that.
func (s *Server) look(c echo.Context) error {
	s.recordVisit(c)
	return c.NoContent(http.StatusNoContent)
}

func (s *Server) recap(c echo.Context, snapshot *query.Snapshot) (views.Recap, error) {
	ctx, who := c.Request().Context(), callerOf(c)
	absences, err := s.Store.Absences(ctx, who.Name)
	if err != nil || len(absences) == 0 {
		return views.Recap{}, err
	}
	endings, err := s.Store.EndingsFor(ctx, who.Name, absences, who.Projects)
	if err != nil {
		return views.Recap{}, err
	}
	recap := views.Recap{Recap: snapshot.Recap(who.Name, absences, endings)}
	for _, loss := range recap.Down {
		if e := loss.Now; e != nil && e.Action == nil && len(recap.Requeueable) < fleet.MaxBulk && s.refusal(c, e, fleet.Requeue) == nil {
			recap.Requeueable = append(recap.Requeueable, e)
		}
	}
	// Nobody can dismiss an absence in which nothing happened. It is dropped once late reads have had time to add to it.
	if settled := s.Store.Now().Add(-query.AwayAfter); recap.Empty() && absences[0].Ended.Before(settled) {
		if err := s.Store.DismissRecap(ctx, who.Name, settled); err != nil {
			s.Log.Warn("cannot drop an empty recap", "error", err)
		}
	}
	return recap, nil
}

// dismissRecap dismisses only what the page showed, as a tab that was not live may lack a later absence.
func (s *Server) dismissRecap(c echo.Context) error {
	through := cmp.Or(text.ReadTime(c.FormValue("through")), s.Store.Now())
	if err := s.Store.DismissRecap(c.Request().Context(), callerOf(c).Name, through); err != nil {
		return err
	}
	return closeDialog(c, "/")
}
