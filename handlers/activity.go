package handlers

import (
	"fmt"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/store"
	"tpuboard/views"
)

const activityPageSize = 100

// activityPage merges two lists by time. Its cursor holds a place in each.
func (s *Server) activityPage(c echo.Context) (templ.Component, error) {
	ctx, page := c.Request().Context(), views.Activity{Show: fleet.Keyword(c.QueryParam("show"))}
	if batch := c.QueryParam("batch"); batch != "" {
		return s.batchPage(c, batch)
	}
	actionsAt, eventsAt := store.Page{Limit: activityPageSize + 1}, store.Page{Limit: activityPageSize + 1}
	if cursor := c.QueryParam("cursor"); cursor != "" {
		if _, err := fmt.Sscanf(cursor, "%d.%d", &actionsAt.Before, &eventsAt.Before); err != nil {
			return nil, badCursor()
		}
	}
	var (
		taken []*fleet.Action
		seen  []fleet.Event
		err   error
	)
	if page.Show != "changes" {
		if taken, err = s.Store.Actions(ctx, actionsAt); err != nil {
			return nil, err
		}
	}
	if page.Show != "actions" {
		if seen, err = s.Store.News(ctx, eventsAt); err != nil {
			return nil, err
		}
	}
	for len(page.Items) < activityPageSize && len(taken)+len(seen) > 0 {
		if len(seen) == 0 || len(taken) > 0 && taken[0].AcceptedAt.After(seen[0].Time) {
			page.Items, actionsAt.Before, taken = append(page.Items, views.ActivityItem{Action: taken[0]}), taken[0].Key, taken[1:]
		} else {
			page.Items, eventsAt.Before, seen = append(page.Items, views.ActivityItem{Event: &seen[0]}), seen[0].Key, seen[1:]
		}
	}
	if len(taken)+len(seen) > 0 {
		page.Older = fmt.Sprintf("%d.%d", actionsAt.Before, eventsAt.Before)
	}
	return views.ActivityPage(page), nil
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
	if err := s.Actions.Abandon(c.Request().Context(), action.ID, viewerOf(c).name); err != nil {
		return nil, err
	}
	return s.findAction(c, action.ID)
}

func (s *Server) findAction(c echo.Context, id string) (*fleet.Action, error) {
	action, err := s.Store.Action(c.Request().Context(), id)
	if err == nil && action == nil {
		err = fleet.Errorf(fleet.NotFound, "There is no action with that id.")
	}
	return action, err
}
