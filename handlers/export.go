package handlers

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
)

// export writes every row of the filtered table, in its order.
func (s *Server) export(collection fleet.Collection) echo.HandlerFunc {
	return func(c echo.Context) error {
		list, entries, err := s.table(c, collection, c.QueryParams())
		if err != nil {
			return err
		}
		now, sources := s.Store.Now(), list.Snapshot.Sources
		rows := [][]string{{
			"id", "project", "zone", "state", "in_state_since", "since_is_exact", "type", "slices", "chips", "workers", "tier", "owner",
			"health", "stale", "created", "request", "labels",
		}}
		for _, e := range entries {
			stale, health := sources.Stale(e.Name, now), e.Health(now).Text
			if stale {
				health = ""
			}
			rows = append(rows, []string{
				e.Name.ID, e.Name.Project, e.Name.Zone, string(e.State), csvTime(e.StateSince), strconv.FormatBool(e.Witnessed), e.Shape.Type,
				csvCount(e.Shape.Slices), csvCount(e.Shape.Chips), csvCount(e.Shape.Workers), string(e.EffectiveTier()), e.Owner(),
				health, strconv.FormatBool(stale), csvTime(e.CreateTime), e.Node.RequestID, labelsText(e.Labels),
			})
		}
		return s.sendCSV(c, collection.Noun()+"s", rows)
	}
}

func (s *Server) sendCSV(c echo.Context, subject string, rows [][]string) error {
	if s.simulated() {
		subject = "simulated-" + subject
	}
	c.Response().Header().Set(echo.HeaderContentType, "text/csv; charset=utf-8")
	c.Response().Header().Set(echo.HeaderContentDisposition, fmt.Sprintf(`attachment; filename="tpuboard-%s-%s.csv"`, subject, s.Store.Now().Format(time.DateOnly)))
	for _, row := range rows {
		for i, cell := range row {
			// A spreadsheet would run it as a formula.
			if cell != "" && strings.ContainsRune("=+-@\t\r", rune(cell[0])) {
				row[i] = "'" + cell
			}
		}
	}
	return csv.NewWriter(c.Response()).WriteAll(rows)
}

func csvTime(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// csvCount leaves an unknown count empty, so that a sum does not take it for zero.
func csvCount(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func labelsText(labels map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return strings.Join(pairs, " ")
}
