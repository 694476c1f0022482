// Package poller keeps the store equal to Google.
package poller

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"tpuboard/client"
	"tpuboard/store"
)

type Poller struct {
	google *client.Client
	store  *store.Store
	log    *slog.Logger

	mu     sync.Mutex
	wakers map[place]chan struct{}
	// lastUsed is when each zone last held something, or was acted on.
	lastUsed map[place]time.Time

	// idling lets one zone at a time decide to go idle, as each counts on others staying awake.
	idling sync.Mutex
}

// place is what one loop reads: a zone of a project, or all of them at once.
type place struct{ project, zone string }

func New(google *client.Client, db *store.Store, log *slog.Logger) *Poller {
	return &Poller{google: google, store: db, log: log, wakers: map[place]chan struct{}{}, lastUsed: map[place]time.Time{}}
}

// Run reads every project on its own, so that a slow one delays no other, until ctx ends.
func (p *Poller) Run(ctx context.Context) {
	var loops sync.WaitGroup
	for _, project := range p.store.Scope().Projects {
		loops.Go(func() { p.watchProject(ctx, project) })
		loops.Go(func() { p.watchQuota(ctx, project) })
		loops.Go(func() { p.watchCatalogues(ctx, project) })
	}
	loops.Wait()
}

// Refresh asks for an early read of whatever covers the zone. Requests that arrive during a read merge into one more.
// A zone that was read rarely, being empty, is read often from now on.
func (p *Poller) Refresh(project, zone string) {
	p.markUsed(place{project, zone})
	for _, at := range []place{{project, zone}, everywhere(project)} {
		select {
		case p.waker(at) <- struct{}{}:
		default:
		}
	}
}

func (p *Poller) waker(at place) chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.wakers[at] == nil {
		p.wakers[at] = make(chan struct{}, 1)
	}
	return p.wakers[at]
}
