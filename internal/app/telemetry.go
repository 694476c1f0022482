package app

import (
	"cmp"
	"context"
	"sync"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/telemetry"
)

// startTelemetry starts what reads logs and metrics, as far as the settings name them.
func (d Dashboard) startTelemetry(ctx context.Context, workers *sync.WaitGroup, tick time.Duration) {
	workers.Go(func() { d.useReader().Run(ctx, tick) })
	if d.Web.Store.Scope().Reads(fleet.LogsSource) {
		workers.Go(func() { telemetry.NewAudit(d.Web.Store, d.Google.Logs, d.Web.Log).Run(ctx, tick) })
	}
}

func (d Dashboard) useReader() *telemetry.UseReader {
	return cmp.Or(d.use, &telemetry.UseReader{Store: d.Web.Store, Log: d.Web.Log, Metrics: d.Google.Metrics, IdleAfter: d.IdleAfter})
}
