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
	// wallEventsSearched is how far back a wall looks for them, when it leaves some out.
	wallEventsSearched = 100
)

func (s *Server) wallPage(c echo.Context) (templ.Component, error) {
	now := s.Store.Now()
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
	wall.News, err = s.wallNews(c, filter, snapshot.Feeds, page)
	return views.WallPage(wall), err
}

// wallNews looks further back if the options of races have crowded out the rest.
func (s *Server) wallNews(c echo.Context, filter query.Filter, feeds fleet.Feeds, page store.Page) (shown []fleet.Event, err error) {
	ctx := c.Request().Context()
	news, err := s.Store.News(ctx, page)
	if err != nil {
		return nil, err
	}
	for _, event := range news {
		entry, err := s.Store.FindShown(ctx, event.Name)
		if store.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err != nil || len(filter.Select([]*fleet.Entry{entry}, feeds, s.Store.Now())) == 0 {
			continue
		}
		routine, err := s.routineInRace(c, entry, event)
		if err != nil {
			return nil, err
		}
		if !routine {
			shown = append(shown, event)
		}
		if len(shown) == wallEvents {
			return shown, nil
		}
	}
	if len(news) == page.Limit && page.Limit < wallEventsSearched {
		page.Limit = wallEventsSearched
		return s.wallNews(c, filter, feeds, page)
	}
	return shown, nil
}
