package apireport

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"tpuboard/client"
	"tpuboard/client/tpu"
	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

const (
	callsAtOnce = 8
	// maxGets is enough to tell whether a get says more than a list.
	maxGets = 20
)

// collector reads one project into a sample.
type collector struct {
	google  *tpu.Client
	project string

	mu sync.Mutex
	*sample
}

func collect(ctx context.Context, google *tpu.Client, project string, zones []string) *sample {
	c := &collector{google: google, project: project, sample: &sample{api: google.API()}}
	for _, collection := range []fleet.Collection{fleet.Requests, fleet.Nodes} {
		if len(zones) > 0 {
			c.listZones(ctx, collection, zones, true)
		} else {
			c.listEverywhere(ctx, collection)
		}
	}
	c.join()
	active := c.inState("ACTIVE")
	inParallel(active[:min(len(active), maxGets)], func(r *request) { c.get(ctx, r) })
	inParallel(c.occupiedZones(), func(zone string) {
		pages, err := google.RawOperations(ctx, project, zone)
		c.record(pages, err)
	})
	return c.sample
}

func inParallel[T any](items []T, do func(T)) {
	var calls errgroup.Group
	calls.SetLimit(callsAtOnce)
	for _, item := range items {
		calls.Go(func() error { do(item); return nil })
	}
	_ = calls.Wait() // none returns an error
}

func (c *collector) listEverywhere(ctx context.Context, collection fleet.Collection) {
	pages, err := c.google.RawList(ctx, c.project, fleet.AllZones, collection)
	c.record(pages, err)
	if err == nil {
		c.wildcard = append(c.wildcard, true)
		return
	}
	zones, zonesErr := c.google.Zones(ctx, c.project)
	c.record(nil, zonesErr)
	switch {
	case c.listZones(ctx, collection, zones, false) == 0:
		c.incomplete, c.unlisted = true, append(c.unlisted, fleet.AllZones)
	case !fleet.IsUnclear(err) && !fleet.IsKind(err, fleet.RateLimit):
		c.wildcard = append(c.wildcard, false)
	}
}

// listZones returns how many zones answered. One that the project may not use is no fault unless it was named.
func (c *collector) listZones(ctx context.Context, collection fleet.Collection, zones []string, named bool) (answered int) {
	inParallel(zones, func(zone string) {
		pages, err := c.google.RawList(ctx, c.project, zone, collection)
		c.record(pages, err)
		c.mu.Lock()
		defer c.mu.Unlock()
		if err == nil {
			answered++
		} else if named || fleet.AsError(err).Subkind != fleet.ZoneBarred {
			c.incomplete, c.unlisted = true, append(c.unlisted, zone)
		}
	})
	return answered
}

func (c *collector) get(ctx context.Context, r *request) {
	found, err := c.google.Get(ctx, r.name)
	if err == nil {
		r.got, err = tpuspec.Read(found.Document)
	}
	c.record(nil, err)
}

// record notes how a call ended, and adds the pages that it returned.
func (c *collector) record(pages []client.Reply, failure error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, raw := range pages {
		if err := c.addPage(raw); err != nil {
			c.incomplete, c.unlisted, failure = true, append(c.unlisted, fleet.AllZones), err
		}
	}
	c.calls = append(c.calls, fleet.AsError(failure))
}

func (c *collector) addPage(raw client.Reply) error {
	var p page
	err := json.Unmarshal(raw.Body, &p)
	c.simulated = c.simulated || raw.Simulated
	for _, document := range p.QueuedResources {
		err = errors.Join(err, c.addRequest(c.project, document))
	}
	for _, document := range p.Nodes {
		err = errors.Join(err, c.addNode(c.project, document))
	}
	for _, document := range p.Operations {
		err = errors.Join(err, c.addOperation(document))
	}
	for _, location := range p.Unreachable {
		c.unlisted = append(c.unlisted, fleet.LastSegment(location))
	}
	c.pages = append(c.pages, p)
	return err
}

func (c *collector) occupiedZones() (zones []string) {
	for _, r := range c.requests {
		zones = append(zones, r.name.Zone)
	}
	for _, n := range c.nodes {
		zones = append(zones, n.name.Zone)
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}
