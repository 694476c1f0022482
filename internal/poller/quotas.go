package poller

import (
	"context"
	"time"

	"tpuboard/internal/fleet"
)

const (
	quotaLifetime = 6 * time.Hour
	quotaRetry    = 30 * time.Minute
)

// watchQuota reads a project's limits. They come from another API, so a failure here is kept apart and marks nothing stale.
func (p *Poller) watchQuota(ctx context.Context, project string) {
	for failures := 0; p.awaitFleet(ctx, project); {
		next := quotaLifetime
		limits, failure := p.reader.Limits(ctx, project)
		if failure == nil {
			failures = 0
		} else {
			failures++
			next = p.retryAfter(failure, failures, quotaRetry)
		}
		if err := p.store.SaveQuota(ctx, p.source, project, limits, fleet.AsError(failure)); err != nil && ctx.Err() == nil {
			p.log.Error("cannot write to the database", "error", err)
		}
		sleep(ctx, next, nil)
	}
}
