package actions

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// pace spaces one project's calls.
type pace struct{ changes, looks lane }

// newPace allows, with a pause of a second, 70 changes in any minute: under the one limit on record, of 91 creates.
func newPace(pause time.Duration) pace {
	return pace{changes: newLane(pause, 10), looks: newLane(pause/5, 20)}
}

type lane struct {
	calls *rate.Limiter
	// bulk lets one bulk action at a time queue for a call, so that a single action never waits behind hundreds.
	bulk *semaphore.Weighted
}

func newLane(spacing time.Duration, burst int) lane {
	return lane{calls: rate.NewLimiter(rate.Every(spacing), burst), bulk: semaphore.NewWeighted(1)}
}

func (l lane) await(ctx context.Context, inBulk bool) error {
	if l.calls == nil {
		return nil // the project is no longer watched, so guard will refuse it
	}
	if inBulk {
		if err := l.bulk.Acquire(ctx, 1); err != nil {
			return err
		}
		defer l.bulk.Release(1)
	}
	return l.calls.Wait(ctx)
}

func (j *job) inBulk() bool { return j.Batch != "" || j.Rule != "" }

// awaitChange lets a requeue that has deleted go ahead of its batch, so that it is not left half done for long.
func (j *job) awaitChange(ctx context.Context) error {
	return j.pace[j.Target.Project].changes.await(ctx, j.inBulk() && j.Step == j.Verb.FirstStep())
}

func (j *job) awaitLook(ctx context.Context) error {
	return j.pace[j.Target.Project].looks.await(ctx, j.inBulk())
}
