package handlers

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/views"
)

// builder makes a live page from the store. The page and its stream share it, so they cannot drift apart.
type builder func(echo.Context) (templ.Component, error)

func (s *Server) livePages() map[string]builder {
	pages := map[string]builder{
		"/":           s.listPage(query.Fleet),
		"/nodes":      s.listPage(fleet.Nodes),
		"/asks":       s.asksPage,
		"/activity":   s.activityPage,
		wallPath:      s.wallPage,
		autopilotPath: s.autopilotPage,
		settingsPath:  s.settingsPage,
		racePath:      s.racePage,

		"/capacity":       s.capacityPage,
		"/capacity/waits": s.waitsPage,
	}
	for _, path := range resourcePaths() {
		pages[path], pages[path+"/problems"] = s.detailPage, s.problemsPage
	}
	return pages
}

func (s *Server) page(build builder) echo.HandlerFunc {
	return func(c echo.Context) error {
		s.recordVisit(c)
		component, err := build(c)
		if err != nil {
			return err
		}
		if isHTMX(c) {
			c.Response().Header().Set(historyHeader(c), views.WithParams(c.Request().URL))
		}
		return s.render(c, http.StatusOK, component)
	}
}

// historyHeader makes a search one step of the browser's history, and not one for each letter. Choosing a worker is no step.
func historyHeader(c echo.Context) string {
	if strings.Contains(c.Request().Header.Get("HX-Source"), "#pick-worker") {
		return "HX-Replace-Url"
	}
	if current, err := url.Parse(c.Request().Header.Get("HX-Current-URL")); err == nil {
		if before := current.Query().Get("q"); before != "" && before != c.QueryParam("q") {
			return "HX-Replace-Url"
		}
	}
	return "HX-Push-Url"
}
