package handlers

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

// askedUsage reads the filters, and the period from since and until. Without since, the period is as long as the range.
func (s *Server) askedUsage(c echo.Context) (q capacity.UsageQuery, length views.Range, err error) {
	ranges, asked := views.Ranges(), cmp.Or(text.Keyword(c.QueryParam("range")), "week")
	i := slices.IndexFunc(ranges, func(r views.Range) bool { return r.Name == asked })
	if i < 0 {
		return q, length, fleet.Errorf(fleet.Invalid, "The range is day, week, month, quarter or year, not %q.", asked)
	}
	params := c.QueryParams()
	q.Filter = map[capacity.Facet][]string{
		capacity.ByOwner: query.Values(params, "owner", strings.ToLower), capacity.ByZone: query.Values(params, "zone", strings.ToLower),
		capacity.ByFamily: query.Values(params, "family", familyName), capacity.ByTier: query.Values(params, "tier", text.Keyword),
	}
	if q.Period.Start, q.Period.End, err = s.askedPeriod(c); err != nil {
		return q, length, s.unreadablePeriod(c)
	}
	if q.Period.Start.IsZero() {
		length = ranges[i]
	}
	q.Period.End = cmp.Or(q.Period.End, s.Store.Now())
	q.Period.Start = cmp.Or(q.Period.Start, q.Period.End.Add(-length.Length))
	if q.Period.Start.After(s.Store.Now()) && q.Period.Empty() {
		return q, length, fleet.Errorf(fleet.Invalid, "The period begins in the future.")
	}
	if q.Period.Empty() {
		return q, length, fleet.Errorf(fleet.Invalid, "The period must begin before it ends.")
	}
	return q, length, nil
}

// unreadablePeriod names every form that the dates take, as the parser's error knows only the one that it tried.
func (s *Server) unreadablePeriod(c echo.Context) error {
	typed := c.QueryParam("since")
	if _, err := s.pastMoment(typed); err == nil {
		typed = c.QueryParam("until")
	}
	return fleet.Errorf(fleet.Invalid, "%q is not a date. Write %s, %[2]s 14:00, or how long ago, such as 3d.", typed, s.Store.Now().UTC().Format(time.DateOnly))
}

func familyName(typed string) string {
	family, _ := fleet.FindAnyFamily(typed)
	return cmp.Or(family.Name, typed)
}

func askedFacet(typed string) (capacity.Facet, error) {
	facet := capacity.Facet(cmp.Or(text.Keyword(typed), string(capacity.ByOwner)))
	if facet == "generation" { // as the page calls it
		return capacity.ByFamily, nil
	}
	if !slices.Contains(capacity.Facets(), facet) {
		return capacity.ByOwner, fleet.Errorf(fleet.Invalid, "Usage is grouped by owner, project, zone, family or tier, not by %q.", typed)
	}
	return facet, nil
}

func (s *Server) loadUsage(c echo.Context, q capacity.UsageQuery) (usage capacity.Usage, err error) {
	ctx := c.Request().Context()
	err = s.Store.ReadReport(ctx, askedProjects(c), func(report *store.Report) (err error) {
		if strings.TrimSpace(c.QueryParam("until")) == "" {
			q.Period.End = report.Now // a period that is open to the present is the cheapest to sum
		}
		usage, err = capacity.LoadUsage(ctx, report, q, capacity.NewPrices(s.Store.Policy()))
		return err
	})
	return usage, err
}

func (s *Server) usagePage(c echo.Context) error {
	q, length, errQuery := s.askedUsage(c)
	by, errBy := askedFacet(c.QueryParam("by"))
	page, err := views.Usage{Range: length, By: by, EndingGrants: s.endingGrants(c)}, cmp.Or(errQuery, errBy)
	if err == nil {
		q.By, q.Charted = []capacity.Facet{by}, true
		page.Usage, err = s.loadUsage(c, q)
	}
	status := http.StatusOK
	if refusal, refused := fleet.AsRefusal(err); refused {
		status, page.Problem = statusOf(refusal.Kind), refusal
	} else if err != nil {
		return err
	}
	return s.render(c, status, views.UsagePage(page))
}
