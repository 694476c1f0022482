package handlers

import (
	"errors"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

// janitorDialog starts from the project's janitor, if it has one and the caller may change it.
func (s *Server) janitorDialog(c echo.Context) (views.JanitorDialog, error) {
	dialog := views.JanitorDialog{Project: c.FormValue("project"), Typed: "1d"}
	if callerOf(c).CheckRole(access.Admin, dialog.Project) != nil {
		return dialog, nil
	}
	rule, err := s.Pilot.Janitor(c.Request().Context(), dialog.Project)
	if err == nil {
		dialog.Current, dialog.Typed = rule.Janitor, text.ExactDuration(rule.Janitor.After)
	}
	return dialog, store.IgnoreNotFound(err)
}

func (s *Server) janitorForm(c echo.Context) error {
	dialog, err := s.janitorDialog(c)
	if err != nil {
		return err
	}
	return s.renderDialog(c, http.StatusOK, views.JanitorForm(dialog))
}

func (s *Server) setJanitor(c echo.Context) error {
	dialog, err := s.janitorDialog(c)
	if err != nil {
		return err
	}
	dialog.Typed = c.FormValue("after")
	after, err := text.ParseDuration(dialog.Typed)
	if err == nil {
		set := s.Pilot.SetJanitor
		if c.FormValue("previewed") == text.ExactDuration(after) {
			set = s.Pilot.ShortenJanitor
		}
		err = set(c.Request().Context(), callerOf(c).Name, dialog.Project, after)
	}
	switch {
	case errors.Is(err, autopilot.ErrDeletesMore):
		return s.previewShorterJanitor(c, dialog, after)
	case fleet.IsKind(err, fleet.Invalid):
		dialog.Problem = err.Error()
		return s.renderDialog(c, http.StatusUnprocessableEntity, views.JanitorForm(dialog))
	case err != nil:
		return s.refusedByRule(c, s.watchedSubject(fleet.Name{Project: dialog.Project}), "Set a janitor", err)
	}
	return closeDialog(c, autopilotPath)
}

func (s *Server) previewShorterJanitor(c echo.Context, dialog views.JanitorDialog, after time.Duration) error {
	snapshot, err := s.snapshot(c)
	if err != nil {
		return err
	}
	dialog.Shorter = after
	dialog.Candidates = s.Pilot.Candidates(&fleet.Rule{Project: dialog.Project, Janitor: fleet.Janitor{After: after}}, snapshot)
	return s.renderDialog(c, http.StatusUnprocessableEntity, views.JanitorForm(dialog))
}
