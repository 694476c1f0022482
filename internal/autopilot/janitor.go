package autopilot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/store"
)

const (
	// MinDeadFor leaves people, and their scripts, time to see why a request died.
	MinDeadFor = 10 * time.Minute
	// sweepBatch keeps a first sweep from queueing more deletes than can be sent before they expire.
	sweepBatch = 20
	sweepRetry = 6 * time.Hour
)

// ErrDeletesMore refuses a shorter time for an armed janitor, which would delete what no admin has been shown.
var ErrDeletesMore = errors.New("the janitor would delete more than it was armed to")

// SetJanitor sets or changes a project's janitor. A new one only shows what it would delete, and an armed one stays armed.
func (p *Pilot) SetJanitor(ctx context.Context, actor, project string, after time.Duration) error {
	return p.setJanitor(ctx, actor, project, after, false)
}

// ShortenJanitor is SetJanitor for an admin who has seen what the shorter time would delete.
func (p *Pilot) ShortenJanitor(ctx context.Context, actor, project string, after time.Duration) error {
	return p.setJanitor(ctx, actor, project, after, true)
}

// Janitor returns a project's janitor, or store.ErrNotFound.
func (p *Pilot) Janitor(ctx context.Context, project string) (*fleet.Rule, error) {
	return p.store.RuleInForce(ctx, fleet.JanitorRule, fleet.Location(project, fleet.AllZones))
}

func (p *Pilot) setJanitor(ctx context.Context, actor, project string, after time.Duration, mayDeleteMore bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	earlier, err := p.Janitor(ctx, project)
	switch lack := p.store.Person(actor).CheckRole(access.Admin, project); {
	case store.IgnoreNotFound(err) != nil:
		return err
	case lack != nil:
		return lack
	case after < MinDeadFor:
		return fleet.Errorf(fleet.Invalid, "Give at least %s, so that people can see why a request died.", text.ExactDuration(MinDeadFor))
	case err != nil:
		return p.store.SaveRules(ctx, newJanitor(actor, project, fleet.Janitor{After: after}, p.store.Now()))
	case after == earlier.Janitor.After:
		return nil
	case after < earlier.Janitor.After && earlier.Janitor.Armed && !mayDeleteMore:
		return ErrDeletesMore
	}
	// Ending the earlier rule drops its unsent deletes, which a longer time may no longer want.
	now := p.store.Now()
	earlier.Status, earlier.Finished = fleet.RuleStopped, now
	earlier.Reason, earlier.Next = fleet.ReasonReplaced, actor+" replaced it."
	return p.store.SaveRules(ctx, store.RuleChange{Rule: earlier}, newJanitor(actor, project, fleet.Janitor{After: after, Armed: earlier.Janitor.Armed}, now))
}

func newJanitor(author, project string, terms fleet.Janitor, now time.Time) store.RuleChange {
	rule := &fleet.Rule{
		ID: uuid.NewString(), Kind: fleet.JanitorRule, Author: author, Project: project, Made: now, Status: fleet.RuleRunning,
		Reason: fleet.ReasonPreviewing, Next: previewing, Janitor: terms,
	}
	what := "Set a janitor for requests that ended over " + text.ExactDuration(terms.After) + " ago"
	if terms.Armed {
		rule.Reason, rule.Next = fleet.ReasonSweeping, sweeping(terms)
		what += ", and let it go on deleting"
	}
	return store.RuleChange{Rule: rule, Actor: author, What: what}
}

func sweeping(terms fleet.Janitor) string {
	return "Delete whatever ended over " + text.ExactDuration(terms.After) + " ago."
}

const previewing = "None: it only shows what it would delete."

// Arm lets a janitor delete, from now on with the rights of whoever did this.
func (p *Pilot) Arm(ctx context.Context, id, actor string) error {
	return p.withRule(ctx, id, func(t *turn) error {
		if lack := p.store.Person(actor).CheckRole(access.Admin, t.Rule.Project); lack != nil {
			return lack
		}
		if t.Rule.Kind != fleet.JanitorRule {
			return fleet.Errorf(fleet.Invalid, "That rule is not a janitor.")
		}
		t.Rule.Janitor.Armed, t.Rule.Author = true, actor
		t.Actor, t.What = actor, "Let the janitor delete"
		return nil
	})
}

// Candidates lists what a janitor would delete now. Time dead counts from when we saw it dead, so it is never overstated.
func (p *Pilot) Candidates(janitor *fleet.Rule, snapshot *query.Snapshot) []*fleet.Entry {
	now := p.store.Now()
	var candidates []*fleet.Entry
	for _, e := range snapshot.Of(fleet.Requests) {
		dead := e.Name.Project == janitor.Project && e.State.Stage == fleet.Ended && now.Sub(e.StateSince) > janitor.Janitor.After
		if dead && !e.HoldsHardware() && e.Action == nil && !e.Lineage.Protected && !e.KeptAlive && !snapshot.Feeds.Stale(e.Name, now) {
			candidates = append(candidates, e)
		}
	}
	return candidates
}

func (t *turn) sweep(ctx context.Context) error {
	switch lack := t.store.Person(t.Rule.Author).CheckRole(access.Admin, t.Rule.Project); {
	case lack != nil:
		return t.stop(fleet.ReasonNoRights, lack.Message)
	case !t.Rule.Janitor.Armed:
		return t.wait(fleet.ReasonPreviewing, previewing)
	case t.held.applies():
		return t.wait(t.held.reason, t.held.text)
	}
	deadFor := text.ExactDuration(t.Rule.Janitor.After)
	room := sweepBatch - len(slices.DeleteFunc(slices.Clone(t.filed), func(a *fleet.Action) bool { return a.Status.Finished() }))
	for _, e := range t.Candidates(t.Rule, t.fleet) {
		if room <= 0 {
			break
		}
		tried, err := t.store.FiledOn(ctx, t.Rule, e.Name)
		if err != nil {
			return err
		}
		if len(tried) > 0 && tried[0].CreateTime.Equal(e.CreateTime) && t.now.Sub(tried[0].AcceptedAt) < retryAfter(tried[0]) {
			continue
		}
		if err := t.actions.SubmitOrRecord(ctx, t.intent(fleet.Delete, e.Name, e.CreateTime, "It ended over "+deadFor+" ago")); err != nil {
			return err
		}
		room--
	}
	return t.wait(fleet.ReasonSweeping, sweeping(t.Rule.Janitor))
}

// retryAfter is how long to wait before deleting again. It is short if the last delete was never sent, as during a pause.
func retryAfter(tried *fleet.Action) time.Duration {
	if tried.SentAt.IsZero() {
		return MinDeadFor
	}
	return sweepRetry
}
