package poller

import (
	"context"
	"maps"
	"slices"
	"sync"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// splitIntervals is how many poll intervals pass, zone by zone, before the wildcard is tried again.
const splitIntervals = 60

func everywhere(project string) place { return place{project, fleet.AllZones} }

func (p *Poller) watchProject(ctx context.Context, project string) {
	if zones := p.store.Scope().Zones; len(zones) > 0 {
		p.watchZones(ctx, project, zones, nil)
		return
	}
	for beat := p.rhythmOf(everywhere(project)); ; {
		reading := p.read(ctx, everywhere(project))
		if zones := p.zonesInstead(ctx, reading, beat.failures); len(zones) > 0 {
			p.log.Info("reading zone by zone", "project", project, "because", reading.Error.Message)
			p.watchZones(ctx, project, zones, p.untilWildcardWorks(project, zones))
			reading.Error = nil
		} else {
			p.report(ctx, reading, beat.failures)
		}
		if !beat.rest(ctx, reading.Error) {
			return
		}
	}
}

// zonesInstead returns the zones to read one by one when that might do better than the wildcard
// just did: Google refused it, or it timed out or keeps failing, as one bad zone can make it.
func (p *Poller) zonesInstead(ctx context.Context, reading store.Reading, earlierFailures int) []string {
	keepsFailing := earlierFailures >= 2 && reading.Error != nil && reading.Error.Kind == fleet.Unavailable
	if !MayBeWildcard(reading.Error) && !keepsFailing {
		return nil
	}
	zones, err := p.google.Zones(ctx, reading.Project)
	if err != nil {
		return nil
	}
	zones = slices.AppendSeq(zones, maps.Keys(p.store.OccupiedZones(reading.Project)))
	slices.Sort(zones)
	return slices.Compact(zones)
}

// MayBeWildcard reports a failure of a locations/- list that a list of one zone might not share.
func MayBeWildcard(failure *fleet.Error) bool {
	if failure == nil || !failure.Upstream {
		return false
	}
	if failure.Cause != "" {
		return failure.Cause == fleet.ZoneBarred || failure.Cause == fleet.TimedOut
	}
	return slices.Contains([]fleet.Kind{fleet.Invalid, fleet.NotFound, fleet.WrongState, fleet.Permission}, failure.Kind)
}

// untilWildcardWorks blocks while the zones are read one by one. It also returns when Google has a new zone.
func (p *Poller) untilWildcardWorks(project string, zones []string) func(context.Context) {
	return func(ctx context.Context) {
		for sleep(ctx, splitIntervals*p.store.Interval(), nil) {
			works := func(collection fleet.Collection) bool {
				return p.google.Stream(ctx, project, fleet.AllZones, collection, func([]byte) bool { return true }, func(client.Listing) error { return nil }) == nil
			}
			if works(fleet.Requests) && works(fleet.Nodes) {
				return
			}
			latest, err := p.google.Zones(ctx, project)
			if err == nil && slices.ContainsFunc(latest, func(zone string) bool { return !slices.Contains(zones, zone) }) {
				return
			}
		}
	}
}

// watchZones runs a loop for each zone until ctx ends or, if it is given, until returns.
func (p *Poller) watchZones(ctx context.Context, project string, zones []string, until func(context.Context)) {
	if err := p.store.SplitSources(ctx, project, zones); err != nil && ctx.Err() == nil {
		p.log.Error("cannot write to the database", "error", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var loops sync.WaitGroup
	for _, zone := range zones {
		loops.Go(func() { p.watchZone(ctx, place{project, zone}) })
	}
	if until != nil {
		until(ctx)
		stop()
	}
	loops.Wait()
}

func (p *Poller) watchZone(ctx context.Context, at place) {
	for beat := p.rhythmOf(at); ; {
		reading := p.read(ctx, at)
		if !p.dropIfBarred(ctx, reading) {
			p.report(ctx, reading, beat.failures)
		}
		if !beat.rest(ctx, reading.Error) {
			return
		}
	}
}

// dropIfBarred keeps quiet about a zone that nobody named, that holds nothing, and that the project may not use.
func (p *Poller) dropIfBarred(ctx context.Context, reading store.Reading) bool {
	if reading.Error == nil || reading.Error.Cause != fleet.ZoneBarred ||
		len(p.store.Scope().Zones) > 0 || p.store.OccupiedZones(reading.Project)[reading.Zone] {
		return false
	}
	others := slices.ContainsFunc(p.store.Sources().ByProject[reading.Project], func(s fleet.Source) bool { return s.Zone != reading.Zone })
	return others && p.store.ForgetSource(ctx, reading.Project, reading.Zone) == nil
}

// report stores how a read ended, and logs only its turns for the worse and the better.
func (p *Poller) report(ctx context.Context, reading store.Reading, earlierFailures int) {
	if ctx.Err() != nil {
		return
	}
	switch {
	case reading.Error != nil && earlierFailures == 0:
		p.log.Warn("cannot read", "project", reading.Project, "zone", reading.Zone, "kind", reading.Error.Kind, "error", reading.Error.Message)
	case reading.Error == nil && earlierFailures > 0:
		p.log.Info("reading again", "project", reading.Project, "zone", reading.Zone)
	}
	if err := p.store.SaveReading(ctx, reading); err != nil && ctx.Err() == nil {
		p.log.Error("cannot write to the database", "error", err)
	}
}
