// Package handlers serves the pages, the live stream and the JSON API. It reads the store, and Google only through a ScriptReader.
package handlers

import (
	"cmp"
	"context"
	"hash/maphash"
	"log/slog"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"tpuboard/internal/actions"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/capacity"
	"tpuboard/internal/config"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
	"tpuboard/views"
)

type Options struct {
	Store   *store.Store
	Actions *actions.Runner
	Pilot   *autopilot.Pilot
	Log     *slog.Logger
	Guides  fleet.Guides
	// Scripts may be nil, if logs are not read.
	Scripts ScriptReader
	// API is the version of the Cloud TPU API in use, which limits what the create form offers.
	API tpuspec.API
	// IdleAfter is --idle-after, and AdviseMetrics says what to do when Cloud Monitoring cannot be read.
	IdleAfter     time.Duration
	AdviseMetrics func(failure *fleet.Error, project string) fleet.Advice
	AdviseLogs    func(failure *fleet.Error, project string) fleet.Advice
	// Config may be nil, and /settings then lists no flags.
	Config *config.Follower
	AuthConfig
	// Demo lets everyone in, and marks every page as simulated.
	Demo bool
	// BodyTimeout is how long the body of a request may take to arrive. The default is 30 seconds.
	BodyTimeout time.Duration
}

type Server struct {
	Options
	echo     *echo.Echo
	cookies  *sessions.CookieStore
	advisor  *capacity.Advisor
	books    capacity.Bookkeeper
	throttle throttle
	streams  streamLimiter
	viewers  atomic.Int64
	rows     views.RowCache
	specs    specCache
	// rendering limits how many streams render at once, so that a change does not hold a page in memory for every viewer.
	rendering chan struct{}
	seed      maphash.Seed
	// stopping ends the streams, which would otherwise hold up a shutdown for ever.
	stopping <-chan struct{}
	started  time.Time

	auditedLately hourly
	// changing lets one bulk change run at a time, so that a form sent twice at once is carried out once.
	changing sync.Mutex
	// heldForms counts the large forms that are being read from callers who are not signed in.
	heldForms atomic.Int64
}

// New returns a handler whose streams end with ctx.
func New(ctx context.Context, opts Options) (*Server, error) {
	s := &Server{Options: opts, echo: echo.New(), advisor: &capacity.Advisor{Store: opts.Store}, stopping: ctx.Done(), seed: maphash.MakeSeed()}
	s.started = s.Store.Now()
	s.rendering = make(chan struct{}, runtime.GOMAXPROCS(0))
	if err := s.openCookies(ctx); err != nil {
		return nil, err
	}
	if s.AdminToken != "" {
		if err := s.Store.NoteAdminToken(ctx, s.AdminToken); err != nil {
			return nil, err
		}
	}
	s.BodyTimeout = cmp.Or(s.BodyTimeout, 30*time.Second)
	s.IdleAfter = cmp.Or(s.IdleAfter, fleet.DefaultIdleAfter)
	s.SessionLifetime = cmp.Or(s.SessionLifetime, 30*text.Day)
	protection := http.NewCrossOriginProtection()
	if s.PublicURL != "" {
		// A proxy may rewrite Host, and then only this tells our own pages from another site's.
		if err := protection.AddTrustedOrigin(s.PublicURL); err != nil {
			return nil, err
		}
	}
	s.echo.HTTPErrorHandler = s.handleError
	s.echo.Pre(markReply, keepEscapes)
	s.echo.Use(s.recoverPanics(), securityHeaders, s.limitBody, refuseCrossOrigin(protection), compress())
	s.echo.Use(s.leaveFormAddress)
	s.routes()
	return s, nil
}

// Estimate keeps the waits and lifetimes current until ctx ends.
func (s *Server) Estimate(ctx context.Context) { s.advisor.Run(ctx, s.Log) }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }

func health(c echo.Context) error { return c.String(http.StatusOK, "ok\n") }

// ready ignores Google on purpose: a server that cannot read the fleet must stay reachable, to show why.
func (s *Server) ready(c echo.Context) error {
	if _, err := s.Store.UnfinishedActions(c.Request().Context()); err != nil || s.Store.WriteFault() != nil {
		return c.String(http.StatusServiceUnavailable, "the database cannot be used\n")
	}
	return health(c)
}
