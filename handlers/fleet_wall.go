package handlers

import (
	"time"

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
	wall, page := views.Wall{Snapshot: snapshot, Filter: filter}, store.Page{Projects: callerOf(c).Projects, Limit: wallEvents}
	if !filter.Empty() {
		wall.Snapshot, page.Limit = snapshot.Only(filter, now), wallEventsSearched
	}
	wall.Totals = wall.Snapshot.Totals(now)
	wall.IdleCost = s.hourlyCost(wall.Totals.Use.IdleEntries, now)
	preemptions, err := s.recentPreemptions(c, filter, snapshot.Feeds)
	if err != nil {
		return nil, err
	}
	wall.Wave = query.LatestLargeWave(preemptions, wall.Totals.Running.Chips)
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

// recentPreemptions are those that match the filter and are still news, oldest first.
func (s *Server) recentPreemptions(c echo.Context, filter query.Filter, feeds fleet.Feeds) ([]query.Preemption, error) {
	ctx, now := c.Request().Context(), s.Store.Now()
	// The period moves only once an hour, so that the store can keep its answer.
	hour := now.Truncate(time.Hour)
	endings, err := s.Store.Endings(ctx, []query.Absence{{Began: hour.Add(-query.WaveShownFor), Ended: hour.Add(time.Hour)}}, callerOf(c).Projects)
	if err != nil {
		return nil, err
	}
	var found []query.Preemption
	for _, ending := range endings {
		if !ending.Preempted() || now.Sub(ending.Time) > query.WaveShownFor {
			continue
		}
		entry, err := s.Store.FindShown(ctx, ending.Name)
		if store.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if err == nil && (filter.Empty() || len(filter.Select([]*fleet.Entry{entry}, feeds, now)) > 0) {
			found = append(found, query.Preemption{Event: ending.Event, Entry: entry})
		}
	}
	return found, nil
}
