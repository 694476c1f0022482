package logging

import (
	"context"
	"slices"
	"sync"
	"time"

	"tpuboard/internal/fleet"
)

// Google allows a project 60 calls a minute, for all of its readers together.
const (
	CallsPerMinute = 19
	keptForPeople  = 5
	// The clock may be a simulated one, so a waiting call looks at it often and sets no timer.
	lookEvery = 25 * time.Millisecond
)

// budget counts each project's calls over the last minute.
type budget struct {
	now func() time.Time

	mu       sync.Mutex
	projects map[string]*account
}

type account struct {
	calls       []time.Time
	pausedUntil time.Time
	// turn is held by the first of the calls that wait, so that readers take turns.
	turn chan struct{}
}

func newBudget(now func() time.Time) *budget {
	return &budget{now: now, projects: map[string]*account{}}
}

// account needs the lock.
func (b *budget) account(project string) *account {
	if b.projects[project] == nil {
		b.projects[project] = &account{turn: make(chan struct{}, 1)}
	}
	return b.projects[project]
}

func (a *account) left(now time.Time, urgent bool) int {
	a.calls = slices.DeleteFunc(a.calls, func(at time.Time) bool { return now.Sub(at) >= time.Minute })
	switch {
	case now.Before(a.pausedUntil):
		return 0
	case urgent:
		return CallsPerMinute - len(a.calls)
	}
	return max(0, CallsPerMinute-keptForPeople-len(a.calls))
}

func (b *budget) spare(project string) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.account(project).left(b.now(), false)
}

func (b *budget) tryTake(project string, urgent bool) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	a, now := b.account(project), b.now()
	if a.left(now, urgent) <= 0 {
		return false
	}
	a.calls = append(a.calls, now)
	return true
}

func (b *budget) take(ctx context.Context, project string, urgent bool) error {
	if !urgent {
		return b.wait(ctx, project)
	}
	if !b.tryTake(project, true) {
		return fleet.Errorf(fleet.RateLimit, "The logs of %s have been read too often in the last minute. Try again in a minute.", project)
	}
	return nil
}

func (b *budget) wait(ctx context.Context, project string) error {
	b.mu.Lock()
	turn := b.account(project).turn
	b.mu.Unlock()
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	for !b.tryTake(project, false) {
		select {
		case <-time.After(lookEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// pause stops all calls for a minute, since other readers have used up the project's limit.
func (b *budget) pause(project string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.account(project).pausedUntil = b.now().Add(time.Minute)
}
