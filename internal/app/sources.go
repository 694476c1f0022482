package app

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"tpuboard/client"
	"tpuboard/client/compute"
	"tpuboard/client/logging"
	"tpuboard/client/monitoring"
	"tpuboard/client/tpu"
	"tpuboard/internal/actions"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
)

// Google has a client for each source.
type Google struct {
	TPU     *tpu.Client
	Compute *compute.Client
	Logs    *logging.Client
	Metrics *monitoring.Client
}

// Connect makes clients that share one set of credentials.
func Connect(ctx context.Context, api tpuspec.API, opts client.Options) (Google, error) {
	opts = opts.Shared()
	tpuClient, errTPU := tpu.New(ctx, api, opts)
	computeClient, errCompute := compute.New(ctx, opts)
	if opts.Now == nil {
		opts.Now = time.Now
	}
	logs, errLogs := logging.New(ctx, opts, opts.Now)
	metrics, errMetrics := monitoring.New(ctx, opts)
	return Google{tpuClient, computeClient, logs, metrics}, errors.Join(errTPU, errCompute, errLogs, errMetrics)
}

// source is one of Google's APIs, with every part that the rest of tpuboard needs of it.
type source struct {
	reader poller.Reader
	actor  actions.Source
	guide  fleet.Guide
	// rolesToAct are those that check names, as it cannot test them.
	rolesToAct string
}

type sources map[fleet.Source]source

// sourcesOf lists every source. A new source is wired in here and nowhere else.
func sourcesOf(google Google) sources {
	return sources{
		fleet.TPUSource: {google.TPU, actions.Source{Driver: google.TPU, Specs: tpuspec.Specs{API: google.TPU.API()}}, tpu.Guide{}, "roles/tpu.admin"},
		fleet.ComputeSource: {
			google.Compute, actions.Source{Driver: google.Compute, Specs: computespec.Specs{}}, compute.Guide{},
			"roles/compute.instanceAdmin.v1 and roles/iam.serviceAccountUser",
		},
	}
}

// pollers has none for a source that the settings leave out.
func (all sources) pollers(db *store.Store, log *slog.Logger) map[fleet.Source]*poller.Poller {
	pollers := map[fleet.Source]*poller.Poller{}
	for name, source := range all {
		if db.Scope().Reads(name) {
			pollers[name] = poller.New(name, source.reader, db, log)
		}
	}
	return pollers
}

func (all sources) actors() map[fleet.Source]actions.Source {
	actors := map[fleet.Source]actions.Source{}
	for name, source := range all {
		actors[name] = source.actor
	}
	return actors
}

func (all sources) guides() fleet.Guides {
	guides := fleet.Guides{}
	for name, source := range all {
		guides[name] = source.guide
	}
	return guides
}
