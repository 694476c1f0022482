// Package autopilot keeps hardware alive, races zones and clears away dead requests. It only decides: every change is an ordinary action.
package autopilot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"time"

	"tpuboard/internal/actions"
	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/store"
)

type Pilot struct {
	store   *store.Store
	actions *actions.Runner
	guides  fleet.Guides
	// mu makes a rule's turn and a person's change to that rule take place one after the other.
	mu        sync.Mutex
	deadlines map[string]knownDeadline // by keep-alive
}

func New(db *store.Store, runner *actions.Runner, guides fleet.Guides) *Pilot {
	return &Pilot{store: db, actions: runner, guides: guides, deadlines: map[string]knownDeadline{}}
}

// Run gives every rule a turn at each tick, until ctx ends.
func (p *Pilot) Run(ctx context.Context, tick time.Duration, log *slog.Logger) {
	for {
		if err := p.Step(ctx); err != nil && ctx.Err() == nil {
			log.Error("the autopilot is held up", "error", err)
		}
		select {
		case <-time.After(tick):
		case <-ctx.Done():
			return
		}
	}
}

// Step gives every rule one turn. One that fails holds up no other.
func (p *Pilot) Step(ctx context.Context) error {
	rules, err := p.store.RulesInForce(ctx, p.store.Scope().Projects)
	for _, rule := range rules {
		err = errors.Join(err, p.withRule(ctx, rule.ID, func(t *turn) error { return t.play(ctx) }))
	}
	return err
}

// turn is one look at a rule, and at the fleet as it is stored.
type turn struct {
	*Pilot
	store.RuleChange
	now time.Time
	// filed are the rule's actions, newest first.
	filed []*fleet.Action
	fleet *query.Snapshot
	// held says why nothing may be filed now.
	held string
	// subject is what a keep-alive watches, live or not.
	subject *fleet.Entry
	// requeue is the latest of that subject, by the rule or by a person. It is nil when there has been none.
	requeue *fleet.Action
	also    []store.RuleChange
}

// maxFiled covers a keep-alive's largest budget, and a race's entrants with their deletes.
const maxFiled = 2 * MaxPerDay

// withRule stores whatever work changes in a rule that is in force.
func (p *Pilot) withRule(ctx context.Context, id string, work func(*turn) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	rule, err := p.store.Rule(ctx, id)
	if err != nil || !rule.InForce() {
		return store.IgnoreNotFound(err)
	}
	t, before := &turn{Pilot: p, RuleChange: store.RuleChange{Rule: rule, Actor: "autopilot"}, now: p.store.Now()}, *rule
	if t.filed, err = p.store.FiledBy(ctx, rule, maxFiled); err != nil {
		return err
	}
	if t.fleet, err = p.store.Snapshot(ctx); err != nil {
		return err
	}
	if t.held, err = p.Held(ctx); err != nil {
		return err
	}
	if err := work(t); err != nil || reflect.DeepEqual(before, *rule) {
		return err
	}
	return p.store.SaveRules(ctx, append(t.also, t.RuleChange)...)
}

// Held says why no rule may act now. It is empty when they may.
func (p *Pilot) Held(ctx context.Context) (string, error) {
	if p.actions.ReadOnly() {
		return fleet.ReadOnlyRefusal().Message, nil
	}
	by, err := p.store.PausedBy(ctx)
	if by != "" {
		return "The autopilot is paused, by " + by + ".", err
	}
	return "", err
}

func (t *turn) play(ctx context.Context) error {
	switch t.Rule.Kind {
	case fleet.KeepAliveRule:
		return t.keepAlive(ctx)
	case fleet.RaceRule:
		return t.race(ctx)
	case fleet.JanitorRule:
		return t.sweep(ctx)
	}
	return nil
}

func (t *turn) wait(next string) error { return t.waitUntil(next, time.Time{}) }

func (t *turn) waitUntil(next string, at time.Time) error {
	t.Rule.Next, t.Rule.NextAt = next, at
	return nil
}

func (t *turn) finish(why string) error {
	delete(t.deadlines, t.Rule.ID)
	t.Rule.Finished, t.What = t.now, t.Rule.Kind.Label()+" for "+t.Rule.Title()+" ended. "+why
	return t.wait(why)
}

// stop ends a rule that cannot go on, and tells its author.
func (t *turn) stop(why string) error {
	if t.Rule.Status == fleet.RuleRunning {
		t.Rule.Status = fleet.RuleStopped
	}
	t.Rule.GaveUp = true
	text := "The " + strings.ToLower(t.Rule.Kind.Label()) + " for " + t.Rule.Title() + " has stopped. " + why
	t.Announcement = &fleet.Announcement{Topic: fleet.TopicRuleStopped, Project: t.Rule.Project, Owner: t.Rule.Author, Text: text}
	if t.subject != nil {
		t.Announcement = fleet.Announce(fleet.TopicRuleStopped, t.subject, "is no longer kept alive. "+why)
		t.Announcement.Owner = cmp.Or(t.subject.OwnedBy, t.Rule.Author)
	}
	return t.finish(why)
}

// Stop ends a keep-alive or a janitor, or cancels a race. An action that has already been sent runs on.
func (p *Pilot) Stop(ctx context.Context, id, actor string) error {
	return p.withRule(ctx, id, func(t *turn) error {
		kept, err := t.store.Find(ctx, t.Rule.KeepAlive.Target)
		if store.IgnoreNotFound(err) != nil {
			return err
		}
		if barred := t.store.Person(actor).BarredFromRule(t.Rule, kept); barred != nil {
			return barred
		}
		t.Actor = actor
		if t.Rule.Kind == fleet.RaceRule {
			return t.cancel(ctx)
		}
		t.Rule.Status = fleet.RuleStopped
		return t.finish(actor + " stopped it.")
	})
}

// intent needs no idempotency key: what a rule has filed is read back from the store before it files again.
func (t *turn) intent(verb fleet.Verb, target fleet.Name, created time.Time, reason string) fleet.Intent {
	return fleet.Intent{Verb: verb, Target: target, CreateTime: created, Reason: reason, Actor: t.Rule.Author, Rule: t.Rule.ID, RuleKind: t.Rule.Kind}
}

func (t *turn) stale(name fleet.Name) bool { return t.fleet.Feeds.Stale(name, t.now) }

// mayYetAppear reports a create that was sent, has shown no request so far, and has not been followed by a read that would have shown one.
func (t *turn) mayYetAppear(action *fleet.Action) bool {
	lastRead := t.fleet.Feeds.Of(action.Target.Place()).LastSuccess
	return action.Made == 0 && action.Step == fleet.StepCreate && !action.SentAt.IsZero() && lastRead.Before(action.FinishedAt.Add(store.SettlingTime))
}

func retryWait(attempts int) time.Duration {
	return backoff.Wait(attempts, 30*time.Second, 30*time.Minute)
}
