package capacity

import (
	"context"
	"strings"
	"sync"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// Advisor shares recent history among all viewers, since reading it is the costly part of any advice.
type Advisor struct {
	Store *store.Store

	mu             sync.Mutex
	history        History
	latestEvent    int64
	policy         *access.Policy
	noRefreshUntil time.Time
	experiences    map[string]Experiences // by the projects that they draw on
}

// refresh reads history again after an event or a minute, but spends at most a twentieth of the time doing so.
func (a *Advisor) refresh(ctx context.Context) error {
	latest, err := a.Store.LatestEvent(ctx)
	now := a.Store.Now()
	current := latest == a.latestEvent && a.policy == a.Store.Policy() && now.Sub(a.history.End) < time.Minute
	if err != nil || current || time.Now().Before(a.noRefreshUntil) {
		return err
	}
	began, policy := time.Now(), a.Store.Policy()
	history, err := LoadHistory(ctx, a.Store, now.Add(-Recent-text.Day))
	if err == nil {
		a.history, a.latestEvent, a.policy, a.experiences = history, latest, policy, map[string]Experiences{}
		a.noRefreshUntil = time.Now().Add(20 * time.Since(began))
	}
	return err
}

// Since returns a history that reaches back at least to a time.
func (a *Advisor) Since(ctx context.Context, since time.Time, projects []string) (History, error) {
	if a.Store.Now().Sub(since) > Recent+text.Day/2 {
		history, err := LoadHistory(ctx, a.Store, since)
		return history.Of(projects), err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	err := a.refresh(ctx)
	return a.history.Of(projects), err
}

func (a *Advisor) Experiences(ctx context.Context, projects []string) (Experiences, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if err := a.refresh(ctx); err != nil {
		return nil, err
	}
	key := strings.Join(projects, " ")
	if a.experiences[key] == nil {
		a.experiences[key] = a.history.Of(projects).Experiences()
	}
	return a.experiences[key], nil
}
