package actions

import (
	"cmp"
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
)

// pace spaces one project's calls. Google limits each method by itself, so each kind of call has its own lane.
type pace struct {
	creates, deletes, others, reads *lane
	// requeues starts requeues no faster than creates can be sent, so that few are ever deleted and not yet made again.
	requeues *lane
}

// newPace sets the rates. With a pause of one second it allows 85 creates in any
// minute, under the 91 that Google has been seen to allow.
func newPace(pause time.Duration) pace {
	return pace{
		creates: newLane(pause, pause*4/5, 10), requeues: newLane(pause, pause*4/5, 10), deletes: newLane(pause, pause/3, 20),
		others: newLane(pause, pause, 10), reads: newLane(pause, pause/10, 20),
	}
}

type lane struct {
	calls *rate.Limiter
	pause time.Duration
	// bulk lets one bulk action at a time queue for a call, so that a single action never waits behind hundreds.
	bulk *semaphore.Weighted

	mu       sync.Mutex
	closed   time.Time // until when
	refusals int       // since the last call that Google took
}

func newLane(pause, spacing time.Duration, burst int) *lane {
	return &lane{calls: rate.NewLimiter(rate.Every(spacing), burst), pause: pause, bulk: semaphore.NewWeighted(1)}
}

// await returns when a call may be made. It gives up, without using the turn, if wanted then reports an error.
func (l *lane) await(ctx context.Context, inBulk bool, wanted func() error) error {
	if inBulk {
		if err := l.bulk.Acquire(ctx, 1); err != nil {
			return err
		}
		defer l.bulk.Release(1)
	}
	if err := wanted(); err != nil {
		return err
	}
	for {
		if err := l.awaitOpen(ctx); err != nil {
			return err
		}
		// The lane may have closed again during this wait.
		if err := l.calls.Wait(ctx); err != nil || l.closedFor() <= 0 {
			return err
		}
	}
}

func alwaysWanted() error { return nil }

func (l *lane) awaitOpen(ctx context.Context) error {
	select {
	case <-time.After(l.closedFor()):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (l *lane) closedFor() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.closed)
}

// note takes a call's result. After a rate limit it closes the lane for up to a minute, the period of Google's limits.
func (l *lane) note(result error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case result == nil:
		l.refusals = 0
	case fleet.IsKind(result, fleet.RateLimit) && time.Now().After(l.closed): // calls that were in flight together count once
		l.refusals++
		l.closed = time.Now().Add(backoff.Wait(l.refusals, 4*l.pause, 60*l.pause))
	}
}

// turns lets each bulk action or rule have one call in a lane's queue. Twenty races then advance side by side,
// and one that is decided early has sent few creates.
type turns struct {
	mu      sync.Mutex
	holders map[string]*turn
}

type turn struct {
	*semaphore.Weighted
	waiting int
}

func (t *turns) take(ctx context.Context, group string, use func() error) error {
	t.mu.Lock()
	own := cmp.Or(t.holders[group], &turn{Weighted: semaphore.NewWeighted(1)})
	t.holders[group] = own
	own.waiting++
	t.mu.Unlock()
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		own.waiting--
		if own.waiting == 0 {
			delete(t.holders, group)
		}
	}()
	if err := own.Acquire(ctx, 1); err != nil {
		return err
	}
	defer own.Release(1)
	return use()
}

func (r *Runner) paceOf(project fleet.Place) pace {
	r.paceMu.Lock()
	defer r.paceMu.Unlock()
	if _, known := r.pace[project]; !known {
		r.pace[project] = newPace(r.opts.Pause)
	}
	return r.pace[project]
}

func (j *job) pacing() pace { return j.paceOf(j.Target.Place().In("")) }

func (j *job) inBulk() bool { return j.Batch != "" || j.Rule != "" }

func (j *job) lane() *lane {
	switch pace := j.pacing(); {
	case j.Step == fleet.StepCreate:
		return pace.creates
	case j.Step.Deletes():
		return pace.deletes
	default:
		return pace.others
	}
}

// awaitChange waits for the step's turn. Two kinds go ahead of any bulk work: the later steps of an action,
// so that it is not left half done for long, and the delete of hardware that may be billed.
func (j *job) awaitChange(ctx context.Context) error {
	return cmp.Or(j.awaitLane(ctx), j.stillWatched())
}

func (j *job) awaitLane(ctx context.Context) error {
	stopsBill := j.Verb == fleet.Delete && (j.Force || j.RuleKind == fleet.RaceRule)
	if !j.inBulk() || j.At > 0 {
		return j.lane().await(ctx, false, alwaysWanted)
	}
	// The step is part of the group, so that a race's deletes do not wait behind its creates.
	return j.turns.take(ctx, j.Batch+j.Rule+string(j.Step), func() error {
		if pace := j.pacing(); j.Verb == fleet.Requeue {
			if err := cmp.Or(pace.requeues.await(ctx, true, alwaysWanted), pace.creates.awaitOpen(ctx)); err != nil {
				return err
			}
		}
		return j.lane().await(ctx, !stopsBill, func() error { return j.guardRule(ctx, j.Action) })
	})
}

func (j *job) awaitRead(ctx context.Context) error {
	return cmp.Or(j.pacing().reads.await(ctx, j.inBulk(), alwaysWanted), j.stillWatched())
}
