package handlers

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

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
	found, err := s.Store.SearchHistory(c.Request().Context(), text, store.Page{Projects: askedProjects(c), Before: before, Limit: historyShown + 1})
	if err != nil {
		return err
	}
	older := ""
	if len(found) > historyShown {
		found, older = found[:historyShown], strconv.FormatInt(found[historyShown-1].Key, 10)
	}
	return s.render(c, http.StatusOK, views.HistoryPage(text, found, older))
}
