package handlers

import (
	"net/http"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/store"
	"tpuboard/views"
)

// askedMonth is the start of the month that was typed, or of the present one.
func askedMonth(typed string, now time.Time) (time.Time, *fleet.Error) {
	present := capacity.MonthOf(now)
	if typed = strings.Join(strings.Fields(typed), " "); typed == "" {
		return present, nil
	}
	for _, layout := range []string{"2006-1", "2006/1", "1/2006", "2006-1-2", "January 2006", "Jan 2006"} {
		switch moment, err := time.Parse(layout, typed); {
		case err != nil || moment.Year() < 1971:
		case capacity.MonthOf(moment).After(now):
			return present, fleet.Errorf(fleet.Invalid, "%s has not begun.", moment.Format("January 2006"))
		default:
			return capacity.MonthOf(moment), nil
		}
	}
	return present, fleet.Errorf(fleet.Invalid, "%q is not a month, such as %s.", typed, present.Format("2006-01"))
}

func (s *Server) monthPage(c echo.Context) error {
	ctx, page := c.Request().Context(), views.Month{Projects: askedProjects(c)}
	if page.Start, page.Problem = askedMonth(c.QueryParam("month"), s.Store.Now()); page.Problem != nil {
		return s.render(c, statusOf(page.Problem.Kind), views.MonthPage(page))
	}
	err := s.Store.ReadReport(ctx, page.Projects, func(report *store.Report) (err error) {
		page.MonthReport, err = capacity.LoadMonth(ctx, report, page.Start, capacity.NewPrices(s.Store.Policy()))
		return err
	})
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.MonthPage(page))
}
