package handlers

import (
	"slices"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/views"
)

// ledger is the Cloud TPU API's.
func (s *Server) ledger(c echo.Context, projects ...string) (capacity.Ledger, error) {
	return s.ledgerOf(c, fleet.TPUSource, projects...)
}

// ledgerOf builds a source's quota ledger of the given projects, which must be among the caller's.
func (s *Server) ledgerOf(c echo.Context, source fleet.Source, projects ...string) (capacity.Ledger, error) {
	snapshot, err := s.Store.Snapshot(c.Request().Context())
	if err != nil {
		return capacity.Ledger{}, err
	}
	limits, err := capacity.LoadLimits(c.Request().Context(), s.Store, source, projects)
	feeds := s.feeds(c)
	feeds.Projects = slices.DeleteFunc(slices.Clone(feeds.Projects), func(project string) bool { return !slices.Contains(projects, project) })
	return capacity.NewLedger(s.books.Holdings(snapshot, source), feeds, limits, s.Store.Scope(), s.Store.Now()), err
}

// queryAllows reports whether a query parameter is empty or lists the value.
func queryAllows(c echo.Context, key, value string) bool {
	asked := query.Values(c.QueryParams(), key, text.Keyword)
	return len(asked) == 0 || slices.Contains(asked, text.Keyword(value))
}

func askedProjects(c echo.Context) []string {
	return slices.DeleteFunc(slices.Clone(callerOf(c).Projects), func(project string) bool { return !queryAllows(c, "project", project) })
}

func (s *Server) queueOutlook(c echo.Context, e *fleet.Entry) (*views.Queueing, error) {
	experiences, err := s.advisor.WaitStatsByKind(c.Request().Context(), callerOf(c).Projects)
	outlook := &views.Queueing{
		Estimating: experiences == nil,
		Waited:     max(s.Store.Now().Sub(fleet.Later(e.WaitBegan(), e.WaitingSince())), 0),
		Curve:      experiences[capacity.KindOf(e.Name.Source(), e.Name.Zone, e.Shape, e.Tier)].Wait,
	}
	if err != nil || e.InCompute() { // Compute Engine says itself when quota is the reason
		return outlook, err
	}
	ledger, err := s.ledgerOf(c, e.Name.Source(), e.Name.Project)
	outlook.Line = ledger.Line(ledger.Charged(e.Name, e.Shape, e.Tier, e.Calendar))
	return outlook, err
}
