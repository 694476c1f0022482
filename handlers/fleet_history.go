package handlers

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"tpuboard/store"
	"tpuboard/views"
)

const historyShown = 200

func (s *Server) historyPage(c echo.Context) error {
	text := strings.TrimSpace(c.QueryParam("q"))
	found, err := s.Store.SearchHistory(c.Request().Context(), text, store.Page{Projects: askedProjects(c), Limit: historyShown + 1})
	if err != nil {
		return err
	}
	return s.render(c, http.StatusOK, views.HistoryPage(text, found[:min(len(found), historyShown)], len(found) > historyShown))
}
