// Package handlers serves the pages, the live stream and the JSON API. It reads the store and never Google.
package handlers

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/actions"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

type Options struct {
	Store   *store.Store
	Actions *actions.Runner
	Log     *slog.Logger
	// AdminToken is required, unless Demo is set.
	AdminToken string
	// Demo lets everyone in, and marks every page as simulated.
	Demo bool
}

type Server struct {
	Options
	echo    *echo.Echo
	cookies *sessions.CookieStore
	// stopping ends the streams, which would otherwise hold up a shutdown for ever.
	stopping <-chan struct{}
}

// New returns a handler whose streams end with ctx.
func New(ctx context.Context, opts Options) (*Server, error) {
	s := &Server{Options: opts, echo: echo.New(), stopping: ctx.Done()}
	if err := s.openCookies(ctx); err != nil {
		return nil, err
	}
	s.echo.HTTPErrorHandler = s.handleError
	s.echo.Pre(keepEscapes)
	s.echo.Use(s.recoverPanics(), securityHeaders, limitBody, refuseCrossOrigin(), compress())
	s.routes()
	return s, nil
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

const (
	requestPath = "/queued-resources/:project/:zone/:id"
	nodePath    = "/nodes/:project/:zone/:id"
)

func (s *Server) routes() {
	e := s.echo
	e.GET("/healthz", health)
	e.GET("/readyz", s.ready)
	e.GET("/static/*", staticFile)
	e.GET("/login", s.signInPage)
	e.POST("/login", s.signIn)
	e.POST("/logout", s.signOut)

	in := s.requireViewer
	for path, build := range s.livePages() {
		e.GET(path, s.page(build), in)
	}
	e.GET("/events", s.stream, in)
	e.GET("/new", s.createForm, in)
	e.POST("/new", s.create, in)
	e.POST("/new/preview", s.previewCreate, in)
	e.POST("/new/paste", s.paste, in)
	e.GET("/templates", s.templatesPage, in)
	e.POST("/templates/new", s.nameTemplate, in)
	e.POST("/templates", s.saveTemplate, in)
	e.POST("/templates/:key/delete", s.deleteTemplate, in)
	e.POST("/bulk", s.previewBulk, in)
	e.POST("/bulk/run", s.runBulk, in)
	e.GET("/queued-resources.csv", s.export(fleet.Requests), in)
	e.GET("/nodes.csv", s.export(fleet.Nodes), in)
	for _, path := range []string{requestPath, nodePath} {
		e.GET(path+"/:verb", s.confirmForm, in)
		e.POST(path+"/:verb", s.confirm, in)
	}
	e.POST("/activity/:id/abandon", s.abandon, in)

	e.GET("/api/v1/queued-resources", s.apiRequests, in)
	e.GET("/api/v1/nodes", s.apiNodes, in)
	e.GET("/api/v1/sources", s.apiSources, in)
	e.POST("/api/v1/import", s.apiImport, in)
	e.GET("/api/v1/actions", s.apiActions, in)
	e.POST("/api/v1/actions", s.apiSubmit, in)
	e.GET("/api/v1/actions/:id", s.apiAction, in)
	e.POST("/api/v1/actions/:id/abandon", s.apiAbandon, in)
}

func health(c echo.Context) error { return c.String(http.StatusOK, "ok\n") }

// ready does not depend on Google: a server that cannot read the fleet is the one that can say why.
func (s *Server) ready(c echo.Context) error {
	if _, err := s.Store.UnfinishedActions(c.Request().Context()); err != nil {
		return c.String(http.StatusServiceUnavailable, "the database cannot be read\n")
	}
	return health(c)
}
