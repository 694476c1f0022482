// Package poller keeps the store equal to Google.
package poller

import (
	"context"
	"log/slog"
	"math/rand/v2"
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
}

// place is what one loop reads: a zone of a project, or all of them at once.
type place struct{ project, zone string }

func New(google *client.Client, db *store.Store, log *slog.Logger) *Poller {
	return &Poller{google: google, store: db, log: log, wakers: map[place]chan struct{}{}}
}

// Run reads every project on its own, so that a slow one delays no other, until ctx ends.
func (p *Poller) Run(ctx context.Context) {
	var loops sync.WaitGroup
	for _, project := range p.store.Scope().Projects {
		loops.Go(func() { p.watchProject(ctx, project) })
		loops.Go(func() { p.watchCatalogues(ctx, project) })
	}
	loops.Wait()
}

// Refresh asks for an early read of whatever covers the zone. Requests that arrive during a read merge into one more.
func (p *Poller) Refresh(project, zone string) {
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

// rest waits for a place's next turn, and reports false when ctx has ended.
func (p *Poller) rest(ctx context.Context, at place, began time.Time, failures int) bool {
	interval := p.store.Interval()
	// The floor keeps a burst of actions, or a list slower than the interval, from reading without pause.
	if !sleep(ctx, interval/10, nil) {
		return false
	}
	if failures == 0 {
		return sleep(ctx, interval-time.Since(began), p.waker(at))
	}
	return sleep(ctx, backoff(interval, failures)-interval/10, p.waker(at))
}

const maxBackoffIntervals = 6

// backoff doubles from one interval to at most six, less up to a quarter so that failed loops drift apart.
func backoff(interval time.Duration, failures int) time.Duration {
	longest := interval * time.Duration(min(1<<min(failures-1, 3), maxBackoffIntervals))
	return longest - rand.N(longest/4+1)
}

func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
