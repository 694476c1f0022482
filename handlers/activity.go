package handlers

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

const (
	activityPageSize = 100
	untilKey         = "until"
)

func (s *Server) activityFilter(c echo.Context) (filter store.ActivityFilter, err error) {
	filter = store.ActivityFilter{
		Reader: callerOf(c).Person, Projects: askedProjects(c), Show: text.Keyword(c.QueryParam("show")), Limit: activityPageSize,
		Who: strings.TrimSpace(c.QueryParam("who")), Text: strings.TrimSpace(c.QueryParam("q")),
	}
	if !slices.Contains([]string{"", "actions", "changes", "access", "refused"}, filter.Show) {
		return filter, fleet.Errorf(fleet.Invalid, "show is actions, changes, access or refused, not %q.", filter.Show)
	}
	if filter.Classes, err = askedClasses(c); err != nil {
		return filter, err
	}
	filter.Since, filter.Until, err = s.askedPeriod(c)
	return filter, err
}

func askedClasses(c echo.Context) (classes []fleet.EventClass, err error) {
	for typed := range strings.SplitSeq(strings.Join(c.QueryParams()["kind"], ","), ",") {
		switch class := fleet.EventClass(text.Keyword(typed)); {
		case class == "", slices.Contains(classes, class):
		case slices.Contains(fleet.EventClasses(), class):
			classes = append(classes, class)
		default:
			return nil, fleet.Errorf(fleet.Invalid, "kind is preempted, started, failed, ended, created, deleted, health or maintenance, not %q.", strings.TrimSpace(typed))
		}
	}
	return classes, nil
}

func (s *Server) activityPage(c echo.Context) (templ.Component, error) {
	if batch := c.QueryParam("batch"); batch != "" {
		return s.batchPage(c, batch)
	}
	filter, err := s.activityFilter(c)
	if err != nil {
		return nil, err
	}
	from, err := store.ParseRowCursor(c.QueryParam("cursor"))
	if err != nil {
		return nil, badCursor()
	}
	// An until such as 1h moves with the clock. A stream follows it by the minute, and not with a new search at each update.
	if shown, known := c.Get(untilKey).(time.Time); known && filter.Until.Sub(shown) < time.Minute {
		filter.Until = shown
	}
	c.Set(untilKey, filter.Until)
	rows, next, err := s.Store.ActivityRows(c.Request().Context(), filter, from)
	return views.ActivityPage(views.Activity{Rows: rows, Older: next.String()}), err
}

func (s *Server) exportActivity(c echo.Context) error {
	filter, err := s.activityFilter(c)
	if err != nil {
		return err
	}
	out := s.startCSV(c, "activity", "time", "time_is_exact", "who", "what", "resource", "reason", "outcome", "error_kind", "error")
	filter.Limit = maxLimit
	for lines, err := range s.Store.AllActivity(c.Request().Context(), filter) {
		if err != nil {
			if c.Request().Context().Err() == nil {
				s.Log.Error("an export failed", "route", c.Path(), "error", err)
			}
			panic(http.ErrAbortHandler) // abort the download, so that a partial file does not look complete
		}
		for _, line := range lines {
			out.row(activityCells(line)...)
		}
	}
	return out.finish()
}

func activityCells(line fleet.Activity) []string {
	var cells []string
	var failure *fleet.Error
	switch {
	case line.Action != nil:
		a := line.Action
		cells, failure = []string{csvTime(a.AcceptedAt), "true", a.Actor, a.Label(), a.Target.String(), a.Reason, string(a.Status)}, a.Error
	case line.AuditEntry != nil:
		d := line.AuditEntry
		cells, failure = []string{csvTime(d.Time), "true", d.Actor, d.What, d.Subject, d.Reason, map[bool]string{true: "done", false: "refused"}[d.Refusal == nil]}, d.Refusal
	default:
		e := line.Event
		cells = []string{csvTime(e.Time), strconv.FormatBool(e.Witnessed), e.Who(), e.Text(), e.Name.String(), e.Reason(), "observed"}
	}
	if failure == nil {
		return append(cells, "", "")
	}
	return append(cells, string(failure.Kind), failure.Text())
}

func (s *Server) abandon(c echo.Context) error {
	if _, err := s.abandonInPath(c); err != nil {
		return err
	}
	return c.Redirect(http.StatusSeeOther, "/activity?show=actions")
}

func (s *Server) abandonInPath(c echo.Context) (*fleet.Action, error) {
	action, err := s.findAction(c, param(c, "id"))
	if err != nil {
		return nil, err
	}
	if err := s.Actions.Abandon(c.Request().Context(), action, callerOf(c).Name); fleet.IsKind(err, fleet.Permission) {
		return nil, s.refuse(c, action.Target.String(), "Abandon an action", fleet.AsError(err))
	} else if err != nil {
		return nil, err
	}
	return s.findAction(c, action.ID)
}

func (s *Server) findAction(c echo.Context, id string) (*fleet.Action, error) {
	action, err := s.Store.Action(c.Request().Context(), id)
	if errors.Is(err, store.ErrNotFound) || err == nil && s.hides(c, action.Target) {
		return nil, fleet.Errorf(fleet.NotFound, "There is no action with that id.")
	}
	return action, err
}
