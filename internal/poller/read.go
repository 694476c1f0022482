package poller

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// ReadOnce reads every project now, with the wildcard, and waits for the result.
func (p *Poller) ReadOnce(ctx context.Context) error {
	var reads errgroup.Group
	for _, project := range p.store.Scope().Projects {
		reads.Go(func() error { return p.store.SaveReading(ctx, p.read(ctx, p.allZones(project))) })
	}
	return reads.Wait()
}

func (p *Poller) read(ctx context.Context, at fleet.Place) store.Reading {
	reading := store.Reading{Place: at, Began: p.store.Now(), FailedZones: map[string]*fleet.Error{}}
	// After the first read, each collection is stored before its members, so that they find it.
	lists := p.list(ctx, at)

	var toConfirm []fleet.Name
	for _, list := range lists {
		if list.err == nil {
			var names []fleet.Name
			names, list.err = list.Finish(ctx)
			toConfirm = append(toConfirm, names...)
		}
		list.Close()
		reading.Error = cmp.Or(reading.Error, p.safeError(ctx, list.err))
		reading.Simulated = reading.Simulated || list.simulated
		maps.Copy(reading.FailedZones, list.failed)
		for _, zone := range p.zonesNamed(at, list.unreachable) {
			reading.FailedZones[zone] = &fleet.Error{Kind: fleet.Unavailable, Subkind: fleet.ZoneUnreachable, Upstream: true,
				Message: "Google listed " + zone + " as unreachable."}
		}
	}
	maps.DeleteFunc(reading.FailedZones, func(zone string, _ *fleet.Error) bool { return !p.store.Scope().Covers(at.Project, zone) })
	toConfirm = slices.DeleteFunc(toConfirm, func(name fleet.Name) bool { return reading.FailedZones[name.Zone] != nil })
	maps.Copy(reading.FailedZones, p.confirm(ctx, toConfirm, p.callTimeout(p.store.Now().Sub(reading.Began))))
	return reading
}

// safeError returns a read's failure in a form that is safe to show. An unexpected one is logged, and replaced by a general message.
func (p *Poller) safeError(ctx context.Context, err error) *fleet.Error {
	if _, safe := errors.AsType[store.WriteError](err); safe || !fleet.IsFault(err) || ctx.Err() != nil {
		return fleet.AsError(err)
	}
	p.log.Error("cannot store what was read", "error", err)
	return fleet.Errorf(fleet.Other, "tpuboard could not store what it read. The server's log has the details.")
}

type listResult struct {
	*store.Listing
	unreachable []string
	failed      map[string]*fleet.Error
	simulated   bool
	err         error
}

func (r *listResult) add(ctx context.Context, part fleet.Listing) error {
	r.unreachable, r.simulated = append(r.unreachable, part.Unreachable...), part.Simulated
	maps.Copy(r.failed, part.Failed)
	return r.Add(ctx, part.Items)
}

// list returns the source's collections in their order.
func (p *Poller) list(ctx context.Context, at fleet.Place) (lists []*listResult) {
	of := map[fleet.Collection]*listResult{}
	for _, collection := range p.source.Collections() {
		of[collection] = &listResult{Listing: p.store.BeginListing(at, collection), failed: map[string]*fleet.Error{}}
		lists = append(lists, of[collection])
	}
	failures := p.reader.Read(ctx, fleet.Poll{
		Project: at.Project, Zone: at.Zone,
		Known:  func(collection fleet.Collection, digest uint64) bool { return of[collection].Known(digest) },
		Visit:  func(collection fleet.Collection, part fleet.Listing) error { return of[collection].add(ctx, part) },
		Stored: func() []*fleet.Resource { return p.store.Live(at) },
	})
	for collection, err := range failures {
		of[collection].err = err
	}
	return lists
}

// zonesNamed resolves unreachable locations, whose format Google does not document: a zone, or perhaps a region.
func (p *Poller) zonesNamed(at fleet.Place, locations []string) []string {
	if len(locations) > 0 && at.Zone != fleet.AllZones {
		return []string{at.Zone}
	}
	var zones []string
	for _, location := range locations {
		if fleet.ValidZone(location) {
			zones = append(zones, location)
			continue
		}
		for zone := range p.store.OccupiedZones(at) {
			if strings.HasPrefix(zone+"-", location+"-") {
				zones = append(zones, zone)
			}
		}
	}
	return zones
}

const (
	getsPerZone    = 8
	minCallTimeout = 2 * time.Second
)

// callTimeout is how long to wait for a call that holds up others, when lists take readTime.
func (p *Poller) callTimeout(readTime time.Duration) time.Duration {
	return max(p.store.Interval(), minCallTimeout) + readTime
}

// confirm gets each name that a list left in doubt, and returns the zones in which a get failed. It stops at the limit, so
// that a hanging zone cannot turn the others stale. What is left waits for the next read.
func (p *Poller) confirm(ctx context.Context, names []fleet.Name, limit time.Duration) map[string]*fleet.Error {
	byZone := map[string][]fleet.Name{}
	for _, name := range names {
		byZone[name.Zone] = append(byZone[name.Zone], name)
	}
	failed := map[string]*fleet.Error{}
	var mu sync.Mutex
	var zones sync.WaitGroup
	for zone, names := range byZone {
		zones.Go(func() {
			limited, cancel := context.WithTimeout(ctx, limit)
			defer cancel()
			var gets errgroup.Group
			gets.SetLimit(getsPerZone)
			for _, name := range names {
				gets.Go(func() error { return p.confirmOne(ctx, limited, name) })
			}
			if err := gets.Wait(); err != nil {
				mu.Lock()
				defer mu.Unlock()
				failed[zone] = p.safeError(ctx, err)
			}
		})
	}
	zones.Wait()
	return failed
}

func (p *Poller) confirmOne(ctx, limited context.Context, name fleet.Name) error {
	began := p.store.Mark()
	found, err := p.reader.Get(limited, name)
	switch {
	case err == nil:
		return p.store.SaveFound(ctx, found, began)
	case fleet.IsGone(err):
		return p.store.SaveGone(ctx, name, began, func(_ context.Context, known *fleet.Resource) (fleet.Fate, error) {
			return p.reader.Fate(limited, known)
		})
	}
	return err
}
