// Package telemetry joins Google's series and log entries to resources: their use, their creators and their startup scripts.
package telemetry

import (
	"context"
	"log/slog"
	"time"

	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// schedule reads one source in a project, and records how that goes.
type schedule struct {
	source fleet.Source
	store  *store.Store
	log    *slog.Logger
	// freshFor is how long a good read stays good.
	freshFor time.Duration
	// read returns when it is next due.
	read func(ctx context.Context, project string) (next time.Time, err error)
	// sooner, if set, can bring the next read forward, unless the last one failed.
	sooner func(ctx context.Context, project string) bool
}

const (
	firstRetry   = 30 * time.Second
	longestRetry = 5 * time.Minute
)

// run looks at the store's clock every tick, so that it follows a simulated one too.
func (s schedule) run(ctx context.Context, project string, tick time.Duration) {
	s.awaitFleet(ctx, tick)
	s.follow(ctx, project, tick)
}

// awaitFleet lets the fleet be read first after a start, but does not wait long for a project that hangs.
func (s schedule) awaitFleet(ctx context.Context, tick time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, fleet.FreshIntervals*s.store.Interval())
	defer cancel()
	for ctx.Err() == nil && s.store.Feeds().AwaitsRead(s.store.Now()) {
		select {
		case <-ctx.Done():
		case <-time.After(tick):
		}
	}
}

func (s schedule) follow(ctx context.Context, project string, tick time.Duration) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var due time.Time
	for failures, worked := 0, false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		wanted := !s.store.Now().Before(due) || worked && s.sooner != nil && s.sooner(ctx, project)
		if !wanted || !s.fleetIsRead(project) {
			continue
		}
		began := s.store.Now()
		next, err := s.read(ctx, project)
		if ctx.Err() != nil {
			return
		}
		feed := s.record(ctx, project, began, err)
		worked = err == nil
		switch {
		case err == nil:
			due, failures = next, 0
		case feed.Off():
			due = began.Add(fleet.OffRetry)
		default:
			failures++
			due = began.Add(backoff.Wait(failures, firstRetry, longestRetry))
		}
	}
}

// fleetIsRead reports that there is something to join to, and that a first read of the fleet would not be held up.
func (s schedule) fleetIsRead(project string) bool {
	feeds, read := s.store.Feeds(), false
	for _, source := range feeds.SourcesOf(project) {
		if feeds.Untried(source, project) {
			return false
		}
		read = read || feeds.EverRead(source, project)
	}
	return read
}

func (s schedule) record(ctx context.Context, project string, began time.Time, failure error) fleet.TelemetryFeed {
	feed, _ := s.store.Feeds().TelemetryOf(s.source, project)
	if failure == nil {
		feed.LastSuccess, feed.FreshUntil, feed.Error = began, began.Add(s.freshFor), nil
	} else if problem := fleet.AsError(failure); problem.ShutsOut() || !feed.Off() { // an outage is no sign that it has been switched on
		feed.Error = problem
	}
	if err := s.store.SaveTelemetryFeed(ctx, feed); err != nil && ctx.Err() == nil {
		s.log.Error("cannot record a read", "source", s.source, "project", project, "error", err)
	}
	return feed
}
