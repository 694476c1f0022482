package handlers

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/internal/fleet"
	"tpuboard/store"
	"tpuboard/views"
)

const historyShown = 200

func (s *Server) historyPage(c echo.Context) error {
	text := strings.TrimSpace(c.QueryParam("q"))
	before, err := strconv.ParseInt(cmp.Or(c.QueryParam("cursor"), "0"), 10, 64)
	if err != nil {
		return badCursor()
	}
	sought := text
	if name, err := fleet.ParseName(text); err == nil { // as copied from a webhook or an export
		sought = name.ID
	}
	found, err := s.Store.SearchHistory(c.Request().Context(), sought, store.Page{Projects: askedProjects(c), Before: before, Limit: historyShown + 1})
	if err != nil {
		return err
	}
	older := ""
	if len(found) > historyShown {
		found, older = found[:historyShown], strconv.FormatInt(found[historyShown-1].Key, 10)
	}
	reasons, err := s.Store.EndReasons(c.Request().Context(), found)
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.HistoryPage(text, found, reasons, older))
}
