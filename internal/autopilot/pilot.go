// Package autopilot keeps hardware alive, runs races, ends leases and clears away dead requests. It only decides: every change is an ordinary action.
package autopilot

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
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
	// mu keeps a person's change to a rule from overlapping that rule's turn.
	mu        sync.Mutex
	deadlines map[string]knownDeadline // by the keep-alive's id
	// stepping is held for a whole Step, and is taken before mu.
	stepping sync.Mutex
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

// Step gives every rule one turn. An error in one rule does not keep the others from theirs.
func (p *Pilot) Step(ctx context.Context) error {
	p.stepping.Lock()
	defer p.stepping.Unlock()
	ids, err := p.store.RuleIDsInForce(ctx, p.store.Scope().Projects)
	for _, id := range ids {
		err = errors.Join(err, p.withRule(ctx, id, func(t *turn) error { return t.evaluate(ctx) }))
	}
	return err
}

// BetweenSteps calls change while no rule has its turn. A rule whose project left in mid-turn would take its hardware for gone.
func (p *Pilot) BetweenSteps(change func() error) error {
	p.stepping.Lock()
	defer p.stepping.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	return change()
}

// explanation is why a rule waits or ends, as a code and as a sentence. The zero value means that there is no such reason.
type explanation struct {
	reason fleet.RuleReason
	text   string
}

func (e explanation) applies() bool { return e.reason != "" }

// turn is one evaluation of a rule against the stored fleet.
type turn struct {
	*Pilot
	store.RuleChange
	now time.Time
	// filed are the rule's actions, newest first.
	filed []*fleet.Action
	fleet *query.Snapshot
	// held says why nothing may be filed now.
	held explanation
	// subject is the request that a keep-alive or a race watches, or the resource that is leased, even if it has been deleted.
	subject *fleet.Entry
	// requeue is the subject's latest requeue, by the rule or by a person. It is nil when there has been none.
	requeue *fleet.Action
	// otherChanges are to other rules, and are stored in the same transaction.
	otherChanges []store.RuleChange
}

// maxFiled is how many actions a turn reads: enough for a keep-alive's largest budget, or a race's creates and deletes.
const maxFiled = 2 * MaxPerDay

// withRule calls work on a rule, and stores any change that it makes. It does nothing if the rule has ended.
func (p *Pilot) withRule(ctx context.Context, id string, work func(*turn) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.takeTurn(ctx, id, work)
}

// takeTurn is withRule for a caller that holds the lock.
func (p *Pilot) takeTurn(ctx context.Context, id string, work func(*turn) error) error {
	rule, err := p.store.Rule(ctx, id)
	if err != nil || !rule.InForce() {
		return store.IgnoreNotFound(err)
	}
	before := *rule
	before.Race.Options = slices.Clone(rule.Race.Options)
	t, err := p.newTurn(ctx, rule)
	if err != nil {
		return err
	}
	if err := work(t); err != nil || reflect.DeepEqual(before, *rule) {
		return err
	}
	return p.store.SaveRules(ctx, append(t.otherChanges, t.RuleChange)...)
}

// automatic is the actor of what a rule does by itself.
const automatic = "autopilot"

func (p *Pilot) newTurn(ctx context.Context, rule *fleet.Rule) (t *turn, err error) {
	t = &turn{Pilot: p, RuleChange: store.RuleChange{Rule: rule, Actor: automatic}, now: p.store.Now()}
	if t.filed, err = p.store.FiledBy(ctx, rule, maxFiled); err != nil {
		return t, err
	}
	if t.fleet, err = p.store.Snapshot(ctx); err != nil {
		return t, err
	}
	t.held, err = p.whyHeld(ctx)
	return t, err
}

// Held says why no rule may act now. It is empty when they may.
func (p *Pilot) Held(ctx context.Context) (string, error) {
	held, err := p.whyHeld(ctx)
	return held.text, err
}

func (p *Pilot) whyHeld(ctx context.Context) (explanation, error) {
	if p.actions.ReadOnly() {
		return explanation{fleet.ReasonReadOnly, fleet.ReadOnlyRefusal().Message}, nil
	}
	by, err := p.store.PausedBy(ctx)
	if by != "" {
		return explanation{fleet.ReasonPaused, "The autopilot is paused, by " + by + "."}, err
	}
	return explanation{}, err
}

func (t *turn) evaluate(ctx context.Context) error {
	switch t.Rule.Kind {
	case fleet.KeepAliveRule:
		return t.keepAlive(ctx)
	case fleet.RaceRule:
		return t.race(ctx)
	case fleet.JanitorRule:
		return t.sweep(ctx)
	case fleet.LeaseRule:
		return t.lease(ctx)
	}
	return nil
}

// wait records the rule's next step, which ends this turn.
func (t *turn) wait(reason fleet.RuleReason, next string) error {
	t.Rule.Reason, t.Rule.Next, t.Rule.NextAt = reason, next, time.Time{}
	return nil
}

func (t *turn) finish(reason fleet.RuleReason, why string) error {
	delete(t.deadlines, t.Rule.ID)
	t.Rule.Finished, t.What = t.now, t.Rule.Kind.Label()+" for "+t.Rule.Title()+" ended. "+t.forFirstProject(reason, why)
	if t.Rule.Kind == fleet.LeaseRule {
		t.addToTimeline("The lease ended. " + why)
	}
	for i := range t.Rule.Race.Options {
		t.Rule.Race.Options[i].Spec = nil
	}
	return t.wait(reason, why)
}

// stop ends a rule that cannot go on, and tells its author.
func (t *turn) stop(reason fleet.RuleReason, why string) error {
	if t.Rule.Status == fleet.RuleRunning {
		t.Rule.Status = fleet.RuleStopped
	}
	t.Rule.GaveUp = true
	text := "The " + strings.ToLower(t.Rule.Kind.Label()) + " for " + t.Rule.Title() + " has stopped. " + t.forFirstProject(reason, why)
	t.Announcement = &fleet.Announcement{Topic: fleet.TopicRuleStopped, Project: t.Rule.Project, Owner: t.Rule.Author, Text: text}
	if t.subject != nil {
		t.Announcement = fleet.Announce(fleet.TopicRuleStopped, t.subject, t.Rule.Kind.Lapsed()+". "+why)
		t.Announcement.Owner = cmp.Or(t.subject.OwnedBy, t.Rule.Author)
	}
	if reason == fleet.ReasonOwnerChanged {
		t.Announcement.Tell(t.Rule.Author)
	}
	return t.finish(reason, why)
}

// Stop ends a keep-alive, a lease or a janitor, or cancels a race or keeps it from racing again. An action that has already been sent is not undone.
func (p *Pilot) Stop(ctx context.Context, id, actor string) error {
	return p.withRule(ctx, id, func(t *turn) error {
		kept, err := t.store.Find(ctx, t.Rule.Kept())
		if store.IgnoreNotFound(err) != nil {
			return err
		}
		if barred := t.store.Person(actor).CheckRuleAccess(t.Rule, kept); barred != nil {
			return barred
		}
		t.Actor = actor
		switch t.Rule.Kind {
		case fleet.RaceRule:
			return t.stopRace(ctx)
		case fleet.LeaseRule:
			return t.removeLease(ctx)
		}
		t.Rule.Status = fleet.RuleStopped
		return t.finish(fleet.ReasonStopped, actor+" stopped it.")
	})
}

// intent needs no idempotency key: what a rule has filed is read back from the store before it files again.
func (t *turn) intent(verb fleet.Verb, target fleet.Name, created time.Time, reason string) fleet.Intent {
	return fleet.Intent{Verb: verb, Target: target, CreateTime: created, Reason: reason, Actor: t.Rule.Author, Rule: t.Rule.ID, RuleKind: t.Rule.Kind}
}

func (t *turn) watched(name fleet.Name) bool { return t.store.Scope().Watches(name.Place()) }

func (t *turn) stale(name fleet.Name) bool {
	return !t.watched(name) || t.fleet.Feeds.Stale(name, t.now)
}

// mayYetAppear reports whether a create that was sent may still produce a request: none has been seen,
// but the zone has not been read late enough to be sure.
func (t *turn) mayYetAppear(action *fleet.Action) bool {
	lastRead := t.fleet.Feeds.Of(action.Target.Place()).LastSuccess
	return action.Made == 0 && action.Step == fleet.StepCreate && !action.SentAt.IsZero() && lastRead.Before(action.FinishedAt.Add(store.SettlingTime))
}

func retryWait(attempts int) time.Duration {
	return backoff.Wait(attempts, 30*time.Second, 30*time.Minute)
}
