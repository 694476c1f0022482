// Package poller keeps the store equal to Google. Each source has a Poller of its own.
package poller

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

type Poller struct {
	source fleet.Source
	reader Reader
	store  *store.Store
	log    *slog.Logger

	mu     sync.Mutex
	wakers map[fleet.Place]chan struct{}
	// lastUsed is when each zone last held something, or was acted on.
	lastUsed map[fleet.Place]time.Time

	// idling lets one zone at a time decide to go idle, since each checks that enough others are still read at every poll.
	idling sync.Mutex
}

func New(source fleet.Source, reader Reader, db *store.Store, log *slog.Logger) *Poller {
	return &Poller{source: source, reader: reader, store: db, log: log, wakers: map[fleet.Place]chan struct{}{}, lastUsed: map[fleet.Place]time.Time{}}
}

// Run reads every project on its own, so that a slow one delays no other, until ctx ends.
func (p *Poller) Run(ctx context.Context) {
	p.store.EachProject(ctx, func(ctx context.Context, project string) {
		var loops sync.WaitGroup
		loops.Go(func() { p.watchProject(ctx, project) })
		loops.Go(func() { p.watchQuota(ctx, project) })
		loops.Go(func() { p.watchCatalogues(ctx, project) })
		loops.Wait()
	})
}

// Refresh asks for an early read of whatever covers the zone. Requests that arrive during a read merge into one more.
// A zone that was read rarely, being empty, is read often from now on.
func (p *Poller) Refresh(project, zone string) {
	p.markUsed(p.allZones(project).In(zone))
	for _, at := range []fleet.Place{p.allZones(project).In(zone), p.allZones(project)} {
		select {
		case p.waker(at) <- struct{}{}:
		default:
		}
	}
}

func (p *Poller) waker(at fleet.Place) chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wakers[at] == nil {
		p.wakers[at] = make(chan struct{}, 1)
	}
	return p.wakers[at]
}
