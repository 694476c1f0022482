package app

import (
	"context"
	"sync"
	"time"

	"tpuboard/internal/telemetry"
)

// startTelemetry starts what reads logs and metrics, as far as the settings name them.
func (d Dashboard) startTelemetry(ctx context.Context, workers *sync.WaitGroup, tick time.Duration) {
	use := &telemetry.UseReader{Store: d.Web.Store, Log: d.Web.Log, Metrics: d.Google.Metrics, IdleAfter: d.IdleAfter}
	workers.Go(func() { use.Run(ctx, tick) })
}
