// Package app holds the commands: how the parts are wired, and the order in which they start and stop.
package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"tpuboard/client/logging"
	"tpuboard/client/monitoring"
	"tpuboard/handlers"
	"tpuboard/internal/actions"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/notify"
	"tpuboard/internal/telemetry"
	"tpuboard/store"
	"tpuboard/views"
)

// Dashboard is the whole product on an open store.
type Dashboard struct {
	Google  Google
	Actions actions.Options
	Web     handlers.Options // with the store and the log
	// KeepHistory is how long history is kept. Zero means for ever.
	KeepHistory time.Duration
	// IdleAfter is fleet.DefaultIdleAfter if it is zero.
	IdleAfter time.Duration

	// use is set by the demo, which has read the last day before it serves.
	use *telemetry.UseReader
}

// Run serves until ctx ends. It returns once nothing uses the store any more.
func (d Dashboard) Run(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()

	d.auditStart(ctx)
	rollUp(ctx, d.Web.Store, d.Web.Log) // so that no report goes by the owner rules of the last run
	sources := sourcesOf(d.Google)
	pollers := sources.pollers(d.Web.Store, d.Web.Log)
	d.Actions.Log, d.Actions.Guides = d.Web.Log, sources.guides()
	d.Actions.Refresh = func(place fleet.Place) {
		if reader := pollers[place.Source]; reader != nil {
			reader.Refresh(place.Project, place.Zone)
		}
	}
	d.Web.API, d.Web.Guides = d.Google.TPU.API(), sources.guides()
	d.Web.IdleAfter, d.Web.AdviseMetrics, d.Web.AdviseLogs = d.IdleAfter, monitoring.Advise, logging.Advise
	d.Web.Actions = actions.New(sources.actors(), d.Web.Store, d.Actions)
	d.Web.Scripts = d.scripts()
	d.Web.Pilot = autopilot.New(d.Web.Store, d.Web.Actions, d.Web.Guides)
	if d.Web.Demo {
		if err := startDemoRace(ctx, d.Web.Pilot, d.Web.Store.Now()); err != nil {
			return err
		}
	}
	notifier := &notify.Notifier{Store: d.Web.Store, Log: d.Web.Log, Guides: d.Web.Guides, Link: d.link}
	tick := min(d.Web.Store.Interval()/4, time.Second)
	// The pollers come first, so that Google is already answering while the rest starts.
	for _, reader := range pollers {
		workers.Go(func() { reader.Run(ctx) })
	}
	web, err := handlers.New(ctx, d.Web)
	if err != nil {
		return err
	}
	workers.Go(func() { d.Web.Actions.Run(ctx) })
	workers.Go(func() { d.Web.Pilot.Run(ctx, tick, d.Web.Log) })
	workers.Go(func() { notifier.Run(ctx, tick) })
	workers.Go(func() { d.findHosts(ctx, tick) })
	workers.Go(func() { web.Estimate(ctx) })
	d.startTelemetry(ctx, &workers, tick)
	workers.Go(func() { keepRollingUp(ctx, d.Web.Store, d.Web.Log) })
	if d.KeepHistory > 0 {
		workers.Go(func() { pruneHourly(ctx, d.Web.Store, d.KeepHistory, d.Web.Log) })
	}
	if d.Web.Config != nil && d.Web.Config.Status().Path != "" {
		workers.Go(func() { d.followConfig(ctx) })
	}
	return serveHTTP(ctx, listener, web, d.Web.Log)
}

func (d Dashboard) link(name fleet.Name) string {
	if d.Web.PublicURL == "" {
		return ""
	}
	return d.Web.PublicURL + views.Path(name)
}

// idleTimeout outlasts the 600 seconds for which Google's load balancer reuses a connection. Closing first would race with its next request.
const idleTimeout = 620 * time.Second

const shutdownGrace = 3 * time.Second

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

func listen(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, errors.New(err.Error() + "; choose another address with --listen")
	}
	return listener, nil
}

// baseURL is where a browser on this machine reaches the listener.
func baseURL(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

func withStore(ctx context.Context, opts store.Options, use func(*store.Store) error) error {
	db, err := store.Open(ctx, opts)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}
