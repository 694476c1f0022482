package poller

import (
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// refused reports a reading that shuts tpuboard out of a source which it has never read in the project.
func (p *Poller) refused(reading store.Reading) bool {
	return reading.Error.ShutsOut() && !p.store.Feeds().EverRead(p.source, reading.Project)
}

// restIfOff follows a stored reading. If the source is off it waits for the next try, and reports true.
func (p *Poller) restIfOff(ctx context.Context, schedule *schedule, reading store.Reading) bool {
	project, tried := reading.Project, p.store.Now()
	if p.refused(reading) {
		// Whether a refusal is worth a warning depends on how the project's other sources fare.
		p.await(ctx, maxBackoffIntervals*p.store.Interval()+minCallTimeout, func(feeds fleet.Feeds) bool {
			return !slices.ContainsFunc(feeds.SourcesOf(project), func(s fleet.Source) bool { return s != p.source && feeds.Untried(s, project) })
		})
		if !schedule.warned && !p.store.Feeds().Off(p.source, project) && ctx.Err() == nil {
			p.warn(reading)
			schedule.warned = true
		}
	}
	if !p.store.Feeds().Resting(p.source, project) {
		return false
	}
	// It looks again every interval, since a good read of another zone ends the rest.
	for ctx.Err() == nil && p.store.Feeds().Resting(p.source, project) && p.store.Now().Sub(tried) < fleet.OffRetry {
		schedule.idle(ctx, p.store.Interval())
	}
	return true
}

// await waits until the feeds meet a condition, or for the limit.
func (p *Poller) await(ctx context.Context, limit time.Duration, met func(fleet.Feeds) bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for changed := p.store.Changed(); !met(p.store.Feeds()) && sleep(ctx, limit, changed); {
		changed = p.store.Changed()
	}
}

func (p *Poller) warn(reading store.Reading) {
	p.log.Warn("cannot read", "source", p.source, "project", reading.Project, "zone", reading.Zone, "kind", reading.Error.Kind, "error", reading.Error.Message)
}
