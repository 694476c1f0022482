package handlers

import (
	"bytes"
	"cmp"
	"context"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"tpuboard/static"
	"tpuboard/views"
)

func isHTMX(c echo.Context) bool { return c.Request().Header.Get("HX-Request") != "" }

func inDialog(c echo.Context) bool {
	return strings.HasSuffix(c.Request().Header.Get("HX-Target"), "#dialog")
}

func (s *Server) simulated() bool { return s.Demo || s.Store.Feeds().Simulated() }

func (s *Server) viewContext(c echo.Context, rows *views.RowCache) context.Context {
	return views.WithFrame(c.Request().Context(), &views.Frame{
		Rows: rows, IdleAfter: s.IdleAfter, AdviseMetrics: s.AdviseMetrics, Config: s.configStatus(callerOf(c).Person),
		Now: s.Store.Now(), URL: c.Request().URL, Feeds: s.feeds(c), Person: callerOf(c).Person,
		Simulated: s.simulated(), ReadOnly: s.Actions.ReadOnly(), API: s.API, InDialog: inDialog(c), WriteFault: s.Store.WriteFault(), Guides: s.Guides,
	})
}

func (s *Server) render(c echo.Context, status int, component templ.Component) error {
	var html bytes.Buffer
	if err := component.Render(s.viewContext(c, nil), &html); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}

// renderDialog sends the content of the dialog, with a page around it for a browser that has none open.
func (s *Server) renderDialog(c echo.Context, status int, content templ.Component) error {
	if !inDialog(c) {
		content = views.Dialog(content)
	}
	return s.render(c, status, content)
}

// closeDialog closes the open dialog, or redirects to back if there is none. The stream then shows the result.
func closeDialog(c echo.Context, back string) error {
	if !inDialog(c) {
		return c.Redirect(http.StatusSeeOther, back)
	}
	c.Response().Header().Set("HX-Trigger", "accepted")
	return c.NoContent(http.StatusNoContent)
}

// goTo leaves a dialog, or a plain form, for another page.
func goTo(c echo.Context, path string) error {
	if !isHTMX(c) {
		return c.Redirect(http.StatusSeeOther, path)
	}
	c.Response().Header().Set("HX-Redirect", path)
	return c.NoContent(http.StatusNoContent)
}

// localPath returns target if it is a path on this server, and otherwise the fallback, so that no redirect leads to another site.
func localPath(target, fallback string) string {
	address, err := url.Parse(target)
	if err != nil || !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") || strings.Contains(target, `\`) {
		return fallback
	}
	return address.String()
}

func staticFile(c echo.Context) error {
	name := param(c, "*")
	content, err := static.File(name)
	if err != nil {
		return echo.ErrNotFound
	}
	if c.QueryParam("v") == static.Version() {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	return c.Blob(http.StatusOK, cmp.Or(mime.TypeByExtension(path.Ext(name)), echo.MIMETextPlainCharsetUTF8), content)
}
