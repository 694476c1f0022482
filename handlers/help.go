package handlers

import (
	"cmp"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"tpuboard/docs"
	"tpuboard/views"
)

// helpPage serves a page of the manual, or a file that one links to.
func (s *Server) helpPage(c echo.Context) error {
	name := cmp.Or(param(c, "page"), docs.Contents)
	if path.Ext(name) != "" {
		content, err := docs.File(name)
		if err != nil {
			return echo.ErrNotFound
		}
		return c.Blob(http.StatusOK, http.DetectContentType(content), content)
	}
	page, err := docs.Render(name)
	if err != nil {
		return echo.ErrNotFound
	}
	return s.render(c, http.StatusOK, views.HelpPage(page.Title, page.HTML, name == docs.Contents))
}
