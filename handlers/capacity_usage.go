package handlers

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
	"tpuboard/views"
)

// askedUsage reads the period from since and until, or else takes the charts' range.
func (s *Server) askedUsage(c echo.Context, now time.Time) (page views.Usage, err error) {
	ranges, asked := views.Ranges(), cmp.Or(text.Keyword(c.QueryParam("range")), "week")
	i := slices.IndexFunc(ranges, func(r views.Range) bool { return r.Name == asked })
	if i < 0 {
		return page, fleet.Errorf(fleet.Invalid, "The range is day, week or month, not %q.", asked)
	}
	page.Range = ranges[i]
	if page.Period.Start, page.Period.End, err = s.askedPeriod(c); err != nil {
		return page, err
	}
	page.Period.End = cmp.Or(page.Period.End, now)
	page.Period.Start = cmp.Or(page.Period.Start, page.Period.End.Add(-page.Range.Length()))
	if page.Period.Length() == 0 {
		return page, fleet.Errorf(fleet.Invalid, "The period must begin before it ends.")
	}
	return page, nil
}

// usage has charts only if they are wanted.
func (s *Server) usage(c echo.Context, charts bool, group func(capacity.Holder) capacity.Holder) (views.Usage, error) {
	now := s.Store.Now()
	page, err := s.askedUsage(c, now)
	if err != nil {
		return page, err
	}
	ctx := c.Request().Context()
	err = s.Store.ReadReport(ctx, askedProjects(c), func(report *store.Report) (err error) {
		period := page.Period
		if period.End.Equal(now) {
			period.End = report.Now // a period that is open to the present is the cheapest to sum
		}
		page.Usage, err = capacity.LoadUsage(ctx, report, period, capacity.NewPrices(s.Store.Policy()), group)
		if err == nil && charts {
			page.Buckets, err = capacity.Series(ctx, report, page.Range.Columns)
		}
		return err
	})
	return page, err
}

func (s *Server) usagePage(c echo.Context) error {
	by := cmp.Or(text.Keyword(c.QueryParam("by")), "owner")
	page, err := s.usage(c, true, func(h capacity.Holder) capacity.Holder {
		switch by {
		case "owner":
			return capacity.Holder{Owner: h.Owner}
		case "project":
			return capacity.Holder{Project: h.Project}
		case "family":
			return capacity.Holder{Family: h.Family}
		case "tier":
			return capacity.Holder{Tier: h.Tier}
		}
		return capacity.Holder{}
	})
	status := http.StatusOK
	if refusal, refused := fleet.AsRefusal(err); refused {
		status, page.Problem = statusOf(refusal.Kind), refusal
	} else if err != nil {
		return err
	}
	page.By = by
	return s.render(c, status, views.UsagePage(page))
}

func (s *Server) exportUsage(c echo.Context) error {
	page, err := s.usage(c, false, func(h capacity.Holder) capacity.Holder { return h })
	if err != nil {
		return err
	}
	out := s.startCSV(c, "chip-hours", "since", "until", "owner", "project", "family", "tier", "chip_hours", "estimated_usd", "unpriced_chip_hours", "hours_of_unknown_size", "unwatched_hours", "granted_chip_hours",
		"measured_chip_hours", "idle_chip_hours", "idle_estimated_usd", "idle_unpriced_chip_hours")
	for _, use := range page.Rows {
		cost := ""
		if use.Unpriced < use.ChipHours {
			cost = figure(use.USD)
		}
		idle, idleCost, idleUnpriced := idleCells(use)
		out.row(csvTime(page.Period.Start), csvTime(page.Period.End), use.Owner, use.Project, use.Family, string(use.Tier),
			figure(use.ChipHours), cost, figure(use.Unpriced), figure(use.UnsizedHours), figure(page.Unwatched.Hours()), figure(use.Granted),
			figure(use.Measured), idle, idleCost, idleUnpriced)
	}
	return out.finish()
}

func figure(value float64) string { return strconv.FormatFloat(value, 'f', 2, 64) }

// idleCells leaves empty what is not known, as a zero would say that nothing was idle.
func idleCells(use capacity.Use) (hours, cost, unpriced string) {
	if use.Measured == 0 {
		return "", "", ""
	}
	if use.Idle == 0 || use.IdleUnpriced < use.Idle {
		cost = figure(use.IdleUSD)
	}
	return figure(use.Idle), cost, figure(use.IdleUnpriced)
}
