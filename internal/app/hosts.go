package app

import (
	"context"
	"time"

	"tpuboard/internal/telemetry"
)

func (d Dashboard) findHosts(ctx context.Context, tick time.Duration) { d.hostFinder().Run(ctx, tick) }

func (d Dashboard) hostFinder() *telemetry.HostFinder {
	return &telemetry.HostFinder{Store: d.Web.Store, Log: d.Web.Log, Names: d.Google.TPU, Logs: d.Google.Logs, Series: d.Google.Metrics}
}

func (d Dashboard) scripts() *telemetry.Scripts {
	return &telemetry.Scripts{Store: d.Web.Store, Logs: d.Google.Logs}
}
