package capacity

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"tpuboard/store"
)

const (
	// fewTimings is how many take so little time that a page can estimate for itself, and so is never behind.
	fewTimings = 1000
	// restFactor times as long as an estimate took passes before the next, within these bounds.
	restFactor              = 100
	shortestRest, staleTime = 5 * time.Second, time.Minute
	longestRest             = 5 * time.Minute
)

// Advisor keeps the waits and lifetimes current, and shares them among all viewers.
type Advisor struct {
	Store *store.Store

	estimating sync.Mutex // held by a page that estimates for itself
	latest     atomic.Pointer[estimate]
}

// Run estimates in the background until ctx ends.
func (a *Advisor) Run(ctx context.Context, log *slog.Logger) {
	for {
		began := time.Now()
		if err := a.refresh(ctx); err != nil && ctx.Err() == nil {
			log.Error("cannot estimate waits and lifetimes", "error", err)
		}
		select {
		case <-time.After(min(max(restFactor*time.Since(began), shortestRest), longestRest)):
		case <-ctx.Done():
			return
		}
	}
}

func (a *Advisor) outdated(e *estimate) bool {
	if e == nil || !e.scope.Same(a.Store.Scope()) {
		return true
	}
	select {
	case <-e.changed:
		return true
	default:
		return a.Store.Now().Sub(e.time) >= staleTime
	}
}

func (a *Advisor) refresh(ctx context.Context) error {
	old := a.latest.Load()
	if !a.outdated(old) {
		return nil
	}
	fresh, err := newEstimate(ctx, a.Store)
	if err == nil {
		a.latest.Store(fresh)
	}
	return err
}

// WaitStatsByKind are drawn from the given projects alone. They are nil until the first estimate is there.
func (a *Advisor) WaitStatsByKind(ctx context.Context, projects []string) (all WaitStatsByKind, err error) {
	if latest := a.latest.Load(); latest == nil || latest.few && a.outdated(latest) {
		err = a.refreshIfFew(ctx)
	} else if !latest.scope.Same(a.Store.Scope()) { // too rare to be worth showing other zones' figures meanwhile
		err = a.refreshForPage(ctx)
	}
	return a.Latest(projects), err
}

// Latest is WaitStatsByKind as they were last estimated. It never reads history.
func (a *Advisor) Latest(projects []string) WaitStatsByKind {
	if latest := a.latest.Load(); latest != nil {
		return latest.of(projects)
	}
	return nil
}

func (a *Advisor) refreshIfFew(ctx context.Context) error {
	if few, err := a.Store.FewTimings(ctx, fewTimings); err != nil || !few {
		return err
	}
	return a.refreshForPage(ctx)
}

func (a *Advisor) refreshForPage(ctx context.Context) error {
	a.estimating.Lock()
	defer a.estimating.Unlock()
	return a.refresh(ctx)
}
