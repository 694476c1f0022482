package poller

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	// zonesSampled is two, so that one bad zone is not taken for an outage.
	zonesSampled = 2
	// quickRetries is how many times a failing wildcard is tried at every poll, before it backs off.
	quickRetries = 12
	// rareIntervals is the longest wait for another try of a refused wildcard, and for a look at the list of zones.
	rareIntervals = 60
)

// MayBeWildcard reports a failure of a locations/- list that a list of one zone might not share.
func MayBeWildcard(failure *fleet.Error) bool {
	if failure == nil || !failure.Upstream {
		return false
	}
	if failure.Subkind != "" {
		return failure.Subkind == fleet.ZoneBarred || failure.Subkind == fleet.TimedOut
	}
	return slices.Contains([]fleet.Kind{fleet.Invalid, fleet.NotFound, fleet.WrongState, fleet.Permission}, failure.Kind)
}

// isRefusal reports that Google refused the wildcard list (locations/-), and may always do so.
func isRefusal(failure *fleet.Error) bool {
	return MayBeWildcard(failure) && failure.Kind != fleet.Unavailable
}

// worthTryingZones reports that the wildcard was refused, timed out or keeps failing, as one bad zone can make it.
func worthTryingZones(failure *fleet.Error, earlierFailures int) bool {
	return MayBeWildcard(failure) || earlierFailures >= 2 && failure != nil && failure.Kind == fleet.Unavailable
}

// fallBack reads a project zone by zone for as long as that works better than the wildcard, and returns the
// wildcard's next good read. It reports false if single zones fail too: in an outage they would only multiply the calls.
func (p *Poller) fallBack(ctx context.Context, project string, failure *fleet.Error) (store.Reading, bool) {
	zones, err := p.zonesOf(ctx, project)
	if err != nil || !p.someZoneAnswers(ctx, project, zones) {
		return store.Reading{}, false
	}
	// The zone may have answered only because an outage has just ended.
	limited, cancel := context.WithTimeout(ctx, p.callTimeout(p.store.Feeds().Of(p.allZones(project)).ReadTime))
	reading := p.read(limited, p.allZones(project))
	cancel()
	for reading.Error != nil && ctx.Err() == nil {
		p.log.Info("reading zone by zone", "project", project, "because", failure.Message)
		p.watchZones(ctx, project, zones, func() { reading, zones = p.awaitWildcard(ctx, reading, zones) })
	}
	return reading, reading.Error == nil
}

func (p *Poller) zonesOf(ctx context.Context, project string) ([]string, error) {
	zones, err := p.reader.Zones(ctx, project)
	zones = slices.AppendSeq(zones, maps.Keys(p.store.OccupiedZones(p.allZones(project))))
	slices.Sort(zones)
	return slices.Compact(zones), err
}

// someZoneAnswers lists a few zones, picked at random among those that the project may use, and stops at the first success.
func (p *Poller) someZoneAnswers(ctx context.Context, project string, zones []string) bool {
	untried := make(chan string, len(zones))
	for _, i := range rand.Perm(len(zones)) {
		untried <- zones[i]
	}
	close(untried)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var answered atomic.Bool
	var tries sync.WaitGroup
	for range zonesSampled {
		tries.Go(func() {
			for zone := range untried {
				failure := p.tryZone(ctx, p.allZones(project).In(zone))
				if failure == nil {
					answered.Store(true)
					stop()
				}
				if failure == nil || failure.Subkind != fleet.ZoneBarred {
					return
				}
			}
		})
	}
	tries.Wait()
	return answered.Load()
}

// tryZone lists a zone and keeps nothing.
func (p *Poller) tryZone(ctx context.Context, at fleet.Place) *fleet.Error {
	failures := p.reader.Read(ctx, fleet.Poll{
		Project: at.Project, Zone: at.Zone,
		Known:  func(fleet.Collection, uint64) bool { return true },
		Visit:  func(fleet.Collection, fleet.Listing) error { return nil },
		Stored: func() []*fleet.Resource { return nil },
	})
	for _, collection := range p.source.Collections() {
		if err := failures[collection]; err != nil {
			return fleet.AsError(err)
		}
	}
	return nil
}

// awaitWildcard tries the wildcard until it works or Google has a new zone. It returns the last try, and the zones to read.
func (p *Poller) awaitWildcard(ctx context.Context, last store.Reading, zones []string) (store.Reading, []string) {
	interval, zonesListed := p.store.Interval(), time.Now()
	for tries := 0; sleep(ctx, wildcardRetry(interval, last.Error, tries), nil); tries++ {
		last = p.read(ctx, p.allZones(last.Project))
		if last.Error == nil {
			break
		}
		if time.Since(zonesListed) < rareIntervals*interval {
			continue
		}
		zonesListed = time.Now()
		latest, err := p.zonesOf(ctx, last.Project)
		if err == nil && slices.ContainsFunc(latest, func(zone string) bool { return !slices.Contains(zones, zone) }) {
			return last, latest
		}
	}
	return last, zones
}

// wildcardRetry is short while the failure may be a passing one, as a try costs far less than another poll of the zones.
func wildcardRetry(interval time.Duration, failure *fleet.Error, earlierTries int) time.Duration {
	switch {
	case isRefusal(failure):
		return backoff.Wait(earlierTries+1, interval, rareIntervals*interval)
	case earlierTries < quickRetries && failure.Kind != fleet.RateLimit:
		return interval
	}
	return maxBackoffIntervals * interval
}
