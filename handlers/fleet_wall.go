package handlers

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/store"
	"tpuboard/views"
)

const (
	wallEvents = 5
	// wallEventsSearched is how far back a filtered wall looks for them.
	wallEventsSearched = 100
)

func (s *Server) wallPage(c echo.Context) (templ.Component, error) {
	ctx, now := c.Request().Context(), s.Store.Now()
	filter, err := query.ParseFilter(c.QueryParams(), callerOf(c).Name)
	if err != nil {
		return nil, err
	}
	snapshot, err := s.snapshot(c)
	if err != nil {
		return nil, err
	}
	wall, page := views.Wall{Snapshot: snapshot, Filtered: !filter.Empty()}, store.Page{Projects: callerOf(c).Projects, Limit: wallEvents}
	if wall.Filtered {
		wall.Snapshot, page.Limit = snapshot.Only(filter, now), wallEventsSearched
	}
	wall.Totals = wall.Snapshot.Totals(now)
	wall.IdleCost = s.hourlyCost(wall.Totals.Use.IdleEntries, now)
	news, err := s.Store.News(ctx, page)
	if err != nil {
		return nil, err
	}
	for _, event := range news {
		entry, err := s.Store.FindShown(ctx, event.Name)
		if store.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil && len(filter.Select([]*fleet.Entry{entry}, snapshot.Feeds, now)) > 0 {
			wall.News = append(wall.News, event)
			if len(wall.News) == wallEvents {
				break
			}
		}
	}
	return views.WallPage(wall), nil
}
