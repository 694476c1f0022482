// Package actions carries out every change to a resource. It stores an intent, calls Google, and
// follows the operation, in steps that can each be resumed after a crash.
package actions

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

type Options struct {
	ReadOnly bool
	// Refresh asks for an early read of a zone.
	Refresh func(fleet.Place)
	// Pause is the first wait between two looks at an action, and the spacing of a long run of calls. Default 1s.
	Pause time.Duration
	Log   *slog.Logger
	// Guides give the fix when a source is off.
	Guides fleet.Guides
}

type Runner struct {
	sources map[fleet.Source]Source
	store   *store.Store
	opts    Options

	submitting sync.Mutex
	submitted  chan struct{}
	paceMu     sync.Mutex
	pace       map[fleet.Place]pace // for each source and project
	turns      turns
}

func New(sources map[fleet.Source]Source, db *store.Store, opts Options) *Runner {
	opts.Pause = cmp.Or(opts.Pause, time.Second)
	r := &Runner{sources: sources, store: db, opts: opts, submitted: make(chan struct{}, 1), pace: map[fleet.Place]pace{}}
	r.turns.holders = map[string]*turn{}
	return r
}

func (r *Runner) ReadOnly() bool { return r.opts.ReadOnly }

// Run drives every unfinished action, those from before a restart included, until ctx ends.
func (r *Runner) Run(ctx context.Context) {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	var newestStarted int64
	for inherited := true; ; {
		var retry <-chan time.Time
		unfinished, err := r.store.UnfinishedActions(ctx)
		if err != nil && ctx.Err() == nil {
			r.opts.Log.Error("cannot read the unfinished actions", "error", err)
			retry = time.After(r.opts.Pause)
		}
		for _, action := range unfinished {
			if action.Key > newestStarted {
				newestStarted = action.Key
				j := &job{Runner: r, inherited: inherited}
				jobs.Go(func() { j.drive(ctx, action.ID) })
			}
		}
		inherited = inherited && err != nil
		select {
		case <-r.submitted:
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}

// Move makes one move of an action, as if the server had just restarted. Tests call it in place of Run, to control the timing.
func (r *Runner) Move(ctx context.Context, action *fleet.Action) (progressed bool) {
	return (&job{Runner: r, Action: action, inherited: true}).move(ctx) == nil
}

// errNotYet means that there is nothing to do but look again later.
var errNotYet = errors.New("not yet")

// drive reads the action afresh for every move, so a restart is no different from the next turn of this loop.
func (j *job) drive(ctx context.Context, id string) {
	for idle := 0; ctx.Err() == nil; {
		action, err := j.store.Action(ctx, id)
		if errors.Is(err, store.ErrNotFound) || err == nil && action.Status.Finished() {
			return
		}
		if err == nil {
			j.Action = action
			err = j.move(ctx)
		}
		if err == nil {
			idle, j.tries = 0, tries{}
			continue
		}
		if !errors.Is(err, errNotYet) && !errors.Is(err, store.ErrFinished) && ctx.Err() == nil {
			j.opts.Log.Warn("action held up", "id", id, "error", err)
			j.lastError = err
		}
		idle++
		select {
		case <-time.After(backoff.Wait(1+idle/4, j.opts.Pause, 10*j.opts.Pause)):
		case <-ctx.Done():
		}
	}
}
