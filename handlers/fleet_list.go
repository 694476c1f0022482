package handlers

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/views"
)

// failureShownFor is how long a failed action stays in the list of things that need attention.
const failureShownFor = time.Hour

// lister is Snapshot.Rows, which folds each race into one row, or Snapshot.Table, which has every resource.
type lister func(*query.Snapshot, fleet.Collection, query.Filter, query.Order, time.Time) []*fleet.Entry

// table filters and sorts as a list's query says. The page and "select all" share it, so that they agree.
func (s *Server) table(c echo.Context, collection fleet.Collection, params url.Values) (views.List, []*fleet.Entry, error) {
	rows := func(snapshot *query.Snapshot, collection fleet.Collection, f query.Filter, order query.Order, now time.Time) []*fleet.Entry {
		return snapshot.Rows(collection, f, order, callerOf(c).Name, now)
	}
	return s.listWith(rows, c, collection, params)
}

func (s *Server) listWith(entries lister, c echo.Context, collection fleet.Collection, params url.Values) (views.List, []*fleet.Entry, error) {
	snapshot, err := s.snapshot(c)
	if err != nil {
		return views.List{}, nil, err
	}
	filter, err := snapshot.ParseFilter(collection, params, callerOf(c).Name, s.Store.Now())
	if err != nil {
		return views.List{}, nil, err
	}
	list := views.List{Collection: collection, Snapshot: snapshot, Filter: filter, Filtered: !filter.Empty(), Mine: filter.Mine != nil, Order: query.Order(params.Get("sort"))}
	return list, entries(snapshot, collection, filter, list.Order, s.Store.Now()), nil
}

func (s *Server) listPage(collection fleet.Collection) builder {
	return func(c echo.Context) (templ.Component, error) {
		ctx, now := c.Request().Context(), s.Store.Now()
		cutSearch(c)
		list, matching, err := s.table(c, collection, c.QueryParams())
		if err != nil {
			return nil, err
		}
		list.Pending, list.Counts = list.Snapshot.Pending(collection, list.Filter, now), list.Snapshot.Counts(collection, list.Filter, callerOf(c).Name, now)
		list.Totals = list.Snapshot.Totals(now)
		list.IdleCost, list.UseOffer = s.hourlyCost(list.Totals.Use.IdleEntries, now), s.useOffer(c, list.Snapshot)
		if err = s.showPage(c, &list, matching); err != nil {
			return nil, err
		}

		if list.FailedActions, err = s.Store.FailedActions(ctx, now.Add(-failureShownFor), callerOf(c).Projects); err != nil {
			return nil, err
		}
		if list.GivenUp, err = s.givenUp(c, list.Snapshot); err != nil {
			return nil, err
		}
		if list.FailedRaces, err = s.racesGivenUp(c, list.Snapshot); err != nil {
			return nil, err
		}
		if list.Recap, err = s.recap(c, list.Snapshot); err != nil {
			return nil, err
		}
		list.Overruns = list.Snapshot.Overruns(callerOf(c).Person, s.Store.Person)
		list.EndingGrants = s.endingGrants(c)
		list.Asks = s.askLists(c, list.Snapshot)
		err = s.openPane(c, &list)
		return views.ListPage(list), err
	}
}

// cutSearch shortens a long paste in the request itself, from which the page's address, links and stream are all made.
func cutSearch(c echo.Context) {
	if params := c.QueryParams(); len(params.Get("q")) > query.MaxSearch {
		params.Set("q", query.CutSearch(params.Get("q")))
		c.Request().URL.RawQuery = params.Encode()
	}
}

// showPage picks the rows of the page that is asked for, in groups if those are.
func (s *Server) showPage(c echo.Context, list *views.List, matching []*fleet.Entry) (err error) {
	if list.Grouping, err = query.ParseGrouping(c.QueryParam("group")); err != nil {
		return err
	}
	if list.Grouping != "" && len(list.Pending) > 0 {
		// A request stays in its group while it is requeued.
		matching, list.Pending = slices.Concat(list.Pending, matching), nil
	}
	// A page past the end shows the last, as the fleet may shrink under a viewer.
	asked, _ := strconv.Atoi(c.QueryParam("page"))
	list.Matching, list.Page = len(matching), max(1, min(asked, (len(matching)+views.PageSize-1)/views.PageSize))
	list.Waits = s.advisor.Latest(callerOf(c).Projects)
	first, end := (list.Page-1)*views.PageSize, min(list.Page*views.PageSize, len(matching))
	if list.Grouping == "" {
		list.Rows = matching[first:end]
		return nil
	}
	list.Groups = list.Grouping.Page(matching, callerOf(c).Name, first, end, s.Store.Now())
	for _, group := range list.Groups {
		list.Rows = append(list.Rows, group.Rows...)
	}
	return nil
}

func (s *Server) openPane(c echo.Context, list *views.List) error {
	if id, open := views.RaceInPane(c.QueryParam("open")); open && !strings.Contains(id, "/") { // a project may be named races
		race, err := s.shownRace(c, list.Snapshot, id)
		list.OpenRace = &race
		return err
	}
	resource, worker := views.CutWorker(c.QueryParam("open"))
	name, open := paneName(views.PaneCollection(list.Collection), resource)
	if !open {
		return nil
	}
	detail, err := s.detail(c, name)
	detail.Worker = worker
	list.Open = &detail
	return err
}
