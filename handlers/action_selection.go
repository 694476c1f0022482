package handlers

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/views"
)

// selectionJSON tells static/selection.js what one page of the table cannot.
type selectionJSON struct {
	// Gone are the posted picks that have been deleted, replaced or folded into a race, or that the caller may no longer act on.
	Gone []string `json:"gone"`
	// Matching is everything under the table's filter that the caller may act on, if "all" was posted.
	Matching []string `json:"matching"`
	// Refusal says why Matching is left empty.
	Refusal string `json:"refusal"`
}

func (s *Server) checkSelection(c echo.Context) error {
	values, err := postedForm(c)
	if err != nil {
		return err
	}
	address, _ := url.Parse(localPath(values.Get("back"), "/")) // localPath has parsed it once
	list, matching, err := s.table(c, query.Fleet, address.Query())
	if err != nil {
		return err
	}
	who, answer := callerOf(c), selectionJSON{Gone: []string{}, Matching: []string{}}
	for _, pick := range values["pick"] {
		name, seen, err := parsePick(pick)
		entry := list.Snapshot.Find(name)
		if err != nil || entry == nil || entry.FoldedIntoRace() || !entry.CreateTime.Equal(seen) || who.CheckAccess(entry) != nil {
			answer.Gone = append(answer.Gone, pick)
		}
	}
	if values.Get("all") == "" {
		return c.JSON(http.StatusOK, answer)
	}
	for _, entry := range matching {
		if !entry.IsRaceRow() && who.CheckAccess(entry) == nil {
			answer.Matching = append(answer.Matching, views.Pick(entry))
		}
	}
	if count := len(answer.Matching); count > fleet.MaxBulk {
		answer.Matching, answer.Refusal = []string{}, fleet.TooManyForBulk(count).Error()
	}
	return c.JSON(http.StatusOK, answer)
}
