package handlers

import (
	"cmp"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/views"
)

// capacityPage is the grid of free chips.
func (s *Server) capacityPage(c echo.Context) (_ templ.Component, err error) {
	page := views.Capacity{Projects: askedProjects(c), MayReclaim: func(line capacity.Line) bool { return s.mayReclaim(c, line) }}
	page.OpenPlace, page.OpenColumn = openCell(c.QueryParam("open"))
	var quotas []capacity.Quota
	for _, source := range fleet.Sources() {
		ledger, err := s.ledgerOf(c, source, page.Projects...)
		if err != nil {
			return nil, err
		}
		reservations, err := capacity.LoadReservations(c.Request().Context(), s.Store, source, page.Projects)
		if err != nil {
			return nil, err
		}
		quotas = append(quotas, ledger.Quotas(reservations)...)
		page.Limits, page.Reservations = append(page.Limits, ledger.Limits), append(page.Reservations, reservations...)
		if source == fleet.TPUSource {
			page.Ended = s.endedRequests(c, ledger)
		}
	}
	page.Grid = capacity.NewGrid(quotas)
	page.Refused, err = s.refusedReclaims(c)
	return views.CapacityPage(page), err
}

// openCell reads "zone/column", or an account's "project/zone/family/pool".
func openCell(value string) (place, column string) {
	switch parts := strings.Split(strings.ToLower(strings.TrimSpace(value)), "/"); len(parts) {
	case 2:
		return parts[0], capacity.ColumnOf(parts[1])
	case 4:
		return parts[1], capacity.ColumnOf(parts[2])
	}
	return "", ""
}

func (s *Server) endedRequests(c echo.Context, ledger capacity.Ledger) (ended views.EndedRequests) {
	for _, line := range ledger.Lines {
		for _, e := range line.Dead.Entries {
			ended.Count, ended.Chips, ended.Unsized = ended.Count+1, ended.Chips+e.Shape.Chips, ended.Unsized || line.Unsized
			if ended.Oldest == nil || e.StateSince.Before(ended.Oldest.StateSince) {
				ended.Oldest = e
			}
		}
		ended.Reclaimable = ended.Reclaimable || s.mayReclaim(c, line)
	}
	return ended
}

func (s *Server) mayReclaim(c echo.Context, line capacity.Line) bool {
	who := callerOf(c)
	if line.Source != fleet.TPUSource || !who.Is(access.Researcher) {
		return false
	}
	return slices.ContainsFunc(line.Dead.Entries, func(e *fleet.Entry) bool { return line.Keeps(e) == "" && s.mayDeleteUnforced(who, e) })
}

func (s *Server) mayDeleteUnforced(who caller, e *fleet.Entry) bool {
	return who.Forbids(fleet.Delete, e) == nil && s.Actions.Refusal(e, fleet.Delete, false) == nil
}

func (s *Server) waitsPage(c echo.Context) (templ.Component, error) {
	experiences, err := s.advisor.WaitStatsByKind(c.Request().Context(), askedProjects(c))
	if err != nil {
		return nil, err
	}
	page := views.Waits{Estimating: experiences == nil, All: experiences.Sorted(), Sort: cmp.Or(text.Keyword(c.QueryParam("sort")), "type")}
	if strings.HasPrefix(strings.TrimSpace(c.QueryParam("sort")), "-") {
		page.Sort = "-" + strings.TrimPrefix(page.Sort, "-")
	}
	for _, e := range page.All {
		ofType := slices.ContainsFunc(e.TypeNames(), func(name string) bool { return queryAllows(c, "type", name) })
		if ofType && queryAllows(c, "tier", string(e.Tier)) && queryAllows(c, "zone", e.Zone) {
			page.Rows = append(page.Rows, e)
		}
	}
	if err := capacity.SortWaits(page.Rows, page.Sort); err != nil {
		return nil, err
	}
	return views.WaitsPage(page), nil
}
