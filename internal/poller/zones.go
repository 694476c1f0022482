package poller

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	// idleIntervals is the longest that an empty zone goes unread, in poll intervals.
	idleIntervals = 30
	// idleAfter is how long a zone must have been empty and unused, since what was deleted is often created again.
	idleAfter = 10 * time.Minute
	// minActiveZones zones are read at every poll even if they are empty, which tells an outage from one bad zone.
	minActiveZones = 2
)

// watchZones runs a loop for each zone until wait returns.
func (p *Poller) watchZones(ctx context.Context, project string, zones []string, wait func()) {
	if err := p.store.SplitFeeds(ctx, p.allZones(project), zones); err != nil && ctx.Err() == nil {
		p.log.Error("cannot write to the database", "error", err)
	}
	ctx, stop := context.WithCancel(ctx)
	var loops sync.WaitGroup
	for _, zone := range zones {
		loops.Go(func() { p.watchZone(ctx, p.allZones(project).In(zone)) })
	}
	wait()
	stop()
	loops.Wait()
}

func (p *Poller) watchZone(ctx context.Context, at fleet.Place) {
	for schedule := p.scheduleOf(at); ctx.Err() == nil; {
		reading, pause := p.read(ctx, at), p.idlePause()
		switch {
		case p.dropIfBarred(ctx, reading):
			schedule.idle(ctx, pause)
		case p.saveZoneReading(ctx, reading, schedule.failures, pause):
			schedule.idle(ctx, pause)
			if err := p.store.EndIdle(ctx, at); err != nil && ctx.Err() == nil {
				p.log.Error("cannot write to the database", "error", err)
			}
		case p.restIfOff(ctx, schedule, reading):
		default:
			schedule.waitForNext(ctx, reading.Error)
		}
	}
}

// idlePause varies by a quarter, so that the empty zones drift apart.
func (p *Poller) idlePause() time.Duration {
	longest := idleIntervals * p.store.Interval()
	return longest - rand.N(longest/4+1)
}

// saveZoneReading stores how a read ended, and reports whether the zone is to go unread for the pause.
func (p *Poller) saveZoneReading(ctx context.Context, reading store.Reading, earlierFailures int, pause time.Duration) (idle bool) {
	p.idling.Lock()
	defer p.idling.Unlock()
	at := reading.Place
	if p.unused(at) && reading.Error == nil && len(reading.FailedZones) == 0 && p.otherActiveZones(at) >= minActiveZones {
		reading.IdleUntil = p.store.Now().Add(pause)
	}
	p.saveReading(ctx, reading, earlierFailures)
	return !reading.IdleUntil.IsZero()
}

// unused reports a zone that nobody named in the settings, and that has been empty and left alone for a while.
func (p *Poller) unused(at fleet.Place) bool {
	if len(p.store.Scope().Zones) > 0 {
		return false
	}
	if p.store.OccupiedZones(at)[at.Zone] {
		p.markUsed(at)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.store.Now().Sub(p.lastUsed[at]) > idleAfter
}

func (p *Poller) markUsed(at fleet.Place) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastUsed[at] = p.store.Now()
}

// otherActiveZones counts the project's other zones that are read at every poll, and answer.
func (p *Poller) otherActiveZones(at fleet.Place) (active int) {
	feeds := p.store.Feeds().Only(p.source)
	for _, feed := range feeds.ByProject[at.Project] {
		if feed.Zone != at.Zone && !feed.Idle() && !feeds.IsStale(feed, p.store.Now()) {
			active++
		}
	}
	return active
}

// dropIfBarred forgets a zone that the project may not use, if it is empty and not named in the settings, so that it shows no error.
func (p *Poller) dropIfBarred(ctx context.Context, reading store.Reading) bool {
	if reading.Error == nil || reading.Error.Subkind != fleet.ZoneBarred ||
		len(p.store.Scope().Zones) > 0 || p.store.OccupiedZones(reading.Place)[reading.Zone] {
		return false
	}
	others := slices.ContainsFunc(p.store.Feeds().Only(p.source).ByProject[reading.Project], func(feed fleet.Feed) bool { return feed.Zone != reading.Zone })
	return others && p.store.ForgetFeed(ctx, reading.Place) == nil
}
