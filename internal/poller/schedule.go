package poller

import (
	"context"
	"math/rand/v2"
	"time"

	"golang.org/x/time/rate"

	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
)

// schedule decides when one place is read next.
type schedule struct {
	interval time.Duration
	wake     <-chan struct{}
	// early lets a few refreshes through at once, and then one an interval, so that a bulk action at most doubles the reading.
	early    *rate.Limiter
	began    time.Time
	failures int  // in a row
	warned   bool // of a refusal by a source that has never been read
}

func (p *Poller) scheduleOf(at fleet.Place) *schedule {
	interval := p.store.Interval()
	return &schedule{interval: interval, wake: p.waker(at), early: rate.NewLimiter(rate.Every(interval), 5), began: time.Now()}
}

// waitForNext waits for the next turn after a read that ended with the given failure, or none. It reports false when ctx has ended.
func (s *schedule) waitForNext(ctx context.Context, failure *fleet.Error) bool {
	next, wake := s.began.Add(s.interval), s.wake
	if failure == nil {
		s.failures = 0
	} else {
		s.failures++
		next = time.Now().Add(retryWait(s.interval, s.failures))
	}
	if s.early.Tokens() < 1 || failure != nil && failure.Kind == fleet.RateLimit {
		wake = nil
	}
	// The first pause keeps a list that is slower than the interval from being read without a break.
	alive := sleep(ctx, min(s.interval/10, 250*time.Millisecond), nil) && sleep(ctx, time.Until(next), wake)
	s.began = time.Now()
	if s.began.Before(next) {
		s.early.Allow()
	}
	return alive
}

// idle waits for a long time, unless a refresh is asked for.
func (s *schedule) idle(ctx context.Context, d time.Duration) {
	sleep(ctx, d, s.wake)
	s.began, s.failures = time.Now(), 0
}

const maxBackoffIntervals = 6

// retryWait doubles from one interval to at most six, less up to a quarter so that failed loops drift apart.
func retryWait(interval time.Duration, failures int) time.Duration {
	longest := backoff.Wait(failures, interval, maxBackoffIntervals*interval)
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
