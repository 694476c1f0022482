// Package notify gathers announcements into messages, and delivers those to webhooks at least once.
package notify

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

type Notifier struct {
	Store  *store.Store
	Log    *slog.Logger
	Guides fleet.Guides
	// Link is the address of a resource's page, or empty where the server does not know its own.
	Link func(fleet.Name) string

	leadFailedAt map[string]time.Time // when each project was last seen to be unreadable
}

// Run works at each tick, until ctx ends.
func (n *Notifier) Run(ctx context.Context, tick time.Duration) {
	var deliveries deliveries
	defer deliveries.Wait()
	for {
		hooks := n.Store.Policy().Webhooks
		if len(hooks) > 0 {
			if err := errors.Join(n.watchConditions(ctx), n.gather(ctx, hooks)); err != nil && ctx.Err() == nil {
				n.Log.Error("cannot prepare notifications", "error", err)
			}
		}
		for _, hook := range hooks {
			deliveries.start(hook.Name, func() { n.deliver(ctx, hook) })
		}
		select {
		case <-time.After(tick):
		case <-ctx.Done():
			return
		}
	}
}

// gather turns waiting announcements into messages. It first waits for a poll that brings nothing new,
// so that a burst which spans several polls is still one message, and for the addresses of what has just started.
func (n *Notifier) gather(ctx context.Context, hooks []fleet.Webhook) error {
	waiting, err := n.Store.Ungathered(ctx)
	if err != nil || len(waiting) == 0 {
		return err
	}
	snapshot, err := n.Store.Snapshot(ctx)
	if err != nil {
		return err
	}
	now, last, quietPeriod := n.Store.Now(), waiting[len(waiting)-1], n.Store.Interval()*3/2
	unsettled := now.Sub(last.Time) < quietPeriod || awaitsAddresses(snapshot, waiting, now.Add(-addressPatience*n.Store.Interval()))
	if !slices.ContainsFunc(waiting, isTest) && unsettled && now.Sub(waiting[0].Time) < max(time.Minute, 2*quietPeriod) {
		return nil
	}
	events, err := n.describe(ctx, waiting, snapshot)
	if err != nil {
		return err
	}
	var messages []fleet.Message
	for _, hook := range hooks {
		// A test gets its own message, because it skips the queue and other announcements must not.
		for _, test := range []bool{false, true} {
			wanted := slices.DeleteFunc(slices.Clone(waiting), func(a fleet.Announcement) bool { return isTest(a) != test || !hook.Wants(a) })
			if len(wanted) == 0 {
				continue
			}
			message := fleet.Message{ID: uuid.NewString(), Webhook: hook.Name, About: summarise(wanted), Test: test}
			if message.Body, err = n.body(hook, message.ID, wanted, events); err != nil {
				return err
			}
			messages = append(messages, message)
		}
	}
	return n.Store.Gather(ctx, last.Key, messages)
}

func isTest(a fleet.Announcement) bool { return a.Topic == fleet.TopicTest }
