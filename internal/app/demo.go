package app

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"tpuboard/client"
	"tpuboard/handlers"
	"tpuboard/internal/config"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/sim"
	"tpuboard/internal/telemetry"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
)

type Demo struct {
	Listen string `help:"The address to listen on." default:"127.0.0.1:8080"`
}

const (
	demoPoll = 2 * time.Second
	// The demo builds its history by starting the simulator demoPast ago, and polling it while advancing its clock.
	demoPast     = 8 * text.Day
	demoPastStep = time.Hour
)

func (d *Demo) Run(ctx context.Context, out io.Writer, log *slog.Logger) error {
	tuneCollector()
	listener, err := listen(d.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	folder, err := os.MkdirTemp("", "tpuboard-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	simListener, err := listen("127.0.0.1:0")
	if err != nil {
		return err
	}
	cloud := sim.New(sim.Options{Seed: 1, Start: time.Now().Add(-demoPast), DemoPast: demoPast})
	cloud.PopulateDemo()
	google, err := Connect(ctx, tpuspec.V2Alpha1, client.Options{Endpoint: baseURL(simListener), NoCredentials: true, Now: cloud.Now})
	if err != nil {
		return err
	}
	asked := ctx
	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return serveHTTP(ctx, simListener, cloud, log) })
	parts.Go(func() error {
		opts := store.Options{Path: filepath.Join(folder, "demo.db"), Scope: fleet.Scope{Projects: cloud.Projects(), Sources: fleet.Sources()}, Interval: demoPastStep, Now: cloud.Now, Disposable: true}
		if err := withStore(ctx, opts, func(db *store.Store) error {
			return recordPast(ctx, cloud, sourcesOf(google).pollers(db, log))
		}); err != nil {
			return err
		}
		opts.Interval, opts.Scope.Telemetry = demoPoll, fleet.TelemetrySources()
		return withStore(ctx, opts, func(db *store.Store) error {
			db.SetPolicy(demoPolicy())
			dashboard := Dashboard{Google: google, Web: handlers.Options{Store: db, Log: log, Demo: true}}
			dashboard.Web.Config, err = config.FromFlags("--project", strings.Join(cloud.Projects(), ","), "--source", "tpu,compute,logs,metrics",
				"--endpoint", baseURL(simListener), "--no-credentials", "--listen", d.Listen, "--db", opts.Path, "--poll", demoPoll.String())
			if err != nil {
				return err
			}
			dashboard.use = dashboard.useReader()
			if err := telemetry.CatchUp(ctx, dashboard.hostFinder(), dashboard.use); err != nil {
				return err
			}
			fmt.Fprintf(out, "The demo is running, on a simulated fleet:\n\n  %s\n\n", baseURL(listener))
			return dashboard.Run(ctx, listener)
		})
	})
	if err := parts.Wait(); asked.Err() == nil { // stopping while the past is being built is no failure
		return err
	}
	return nil
}

func recordPast(ctx context.Context, cloud *sim.Sim, pollers map[fleet.Source]*poller.Poller) error {
	for step := 0; ; step++ {
		behind := time.Since(cloud.Now())
		present := behind < time.Second
		if present {
			cloud.Liven()
		}
		var reads errgroup.Group
		for source, reader := range pollers {
			// Two steps still count as watched, and Compute Engine's few resources seldom change.
			if source == fleet.TPUSource || step%2 == 0 || present {
				reads.Go(func() error { return reader.ReadOnce(ctx) })
			}
			if step == 0 {
				_ = reader.ReadCataloguesOnce(ctx) // only so that reservations have a past, which a project that refuses can do without
			}
		}
		if err := reads.Wait(); err != nil || present {
			return err
		}
		cloud.Advance(min(behind/5+time.Second/2, demoPastStep)) // finer towards the present
	}
}
