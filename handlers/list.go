package handlers

import (
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/views"
)

// mishapLifetime is how long an action that ended badly asks for attention.
const mishapLifetime = time.Hour

func (s *Server) listPage(collection fleet.Collection) builder {
	return func(c echo.Context) (templ.Component, error) {
		ctx, now := c.Request().Context(), s.Store.Now()
		filter, err := fleet.ParseFilter(c.QueryParams())
		if err != nil {
			return nil, err
		}
		snapshot, err := s.Store.Snapshot(ctx)
		if err != nil {
			return nil, err
		}
		list := views.List{
			Collection: collection, Snapshot: snapshot, Totals: snapshot.Totals(now),
			Filtered: !filter.Empty(), Order: fleet.Order(c.QueryParam("sort")),
		}
		matching := filter.Select(snapshot.Of(collection), snapshot.Sources, now)
		list.Order.Sort(matching, now)
		// A page past the end shows the last, as the fleet may shrink under a viewer.
		asked, _ := strconv.Atoi(c.QueryParam("page"))
		list.Matching, list.Page = len(matching), max(1, min(asked, (len(matching)+views.PageSize-1)/views.PageSize))
		list.Rows = matching[(list.Page-1)*views.PageSize : min(list.Page*views.PageSize, len(matching))]

		if list.Mishaps, err = s.Store.Mishaps(ctx, now.Add(-mishapLifetime)); err != nil {
			return nil, err
		}
		if name, open := views.PaneName(collection, c.QueryParam("open")); open {
			detail, err := s.detail(c, name)
			if err != nil {
				return nil, err
			}
			list.Open = &detail
		}
		return views.ListPage(list), nil
	}
}
