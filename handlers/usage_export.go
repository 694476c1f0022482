package handlers

import (
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
)

// exportUsage has a row for each value of the facet that group names. Without one it has the released rows and columns.
func (s *Server) exportUsage(c echo.Context) error {
	q, _, err := s.askedUsage(c)
	if err != nil {
		return err
	}
	grouped := strings.TrimSpace(c.QueryParam("group")) != ""
	q.By = []capacity.Facet{capacity.ByOwner, capacity.ByProject, capacity.ByFamily, capacity.ByTier}
	if grouped {
		facet, err := askedFacet(c.QueryParam("group"))
		if err != nil {
			return err
		}
		q.By = []capacity.Facet{facet}
	}
	usage, err := s.loadUsage(c, q)
	if err != nil {
		return err
	}
	headings := []string{"since", "until"}
	for _, facet := range q.By {
		headings = append(headings, string(facet))
	}
	headings = append(headings, "chip_hours", "estimated_usd", "unpriced_chip_hours", "hours_of_unknown_size", "unwatched_hours", "granted_chip_hours",
		"measured_chip_hours", "idle_chip_hours", "idle_estimated_usd", "idle_unpriced_chip_hours")
	subject := "chip-hours"
	if grouped {
		headings = append(headings, "preemptions", "lost_chip_hours", "waiting_chip_hours", "ended_chip_hours", "paid_chip_hours", "in_use_chip_hours")
		subject += "-by-" + string(q.By[0])
		q.Period.End = fleet.Earlier(q.Period.End, usage.Period.End) // or a month under way would pass for a whole one
	}
	out := s.startCSV(c, subject, headings...)
	for _, row := range usage.Rows {
		cells := []string{csvTime(q.Period.Start), csvTime(q.Period.End)}
		for _, facet := range q.By {
			cells = append(cells, row.Value(facet))
		}
		cells = append(cells, usageCells(row.Use, usage.Unwatched)...)
		switch {
		case grouped:
			out.row(append(cells, strconv.Itoa(row.Preemptions), figure(row.Lost), figure(row.Waiting), figure(row.Ended), figure(row.Paid()), inUseCell(row.Use))...)
		case row.Ran():
			out.row(cells...)
		}
	}
	return out.finish()
}

func usageCells(use capacity.Use, unwatched time.Duration) []string {
	cost := ""
	if use.Unpriced < use.ChipHours || !use.Ran() {
		cost = figure(use.USD)
	}
	idle, idleCost, idleUnpriced := idleCells(use)
	return []string{
		figure(use.ChipHours), cost, figure(use.Unpriced), figure(use.UnsizedHours), figure(unwatched.Hours()), figure(use.Granted),
		figure(use.Measured), idle, idleCost, idleUnpriced,
	}
}

func figure(value float64) string { return strconv.FormatFloat(value, 'f', 2, 64) }

func inUseCell(use capacity.Use) string {
	if use.Measured == 0 {
		return ""
	}
	return figure(use.InUse)
}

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
