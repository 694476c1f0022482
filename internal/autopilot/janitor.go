package autopilot

import (
	"context"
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

// SetJanitor replaces a project's janitor with one that only shows what it would delete.
func (p *Pilot) SetJanitor(ctx context.Context, actor, project string, after time.Duration) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	earlier, err := p.store.RuleInForce(ctx, fleet.JanitorRule, fleet.Location(project, fleet.AllZones))
	switch lack := p.store.Person(actor).Lacks(access.Admin, project); {
	case store.IgnoreNotFound(err) != nil:
		return err
	case lack != nil:
		return lack
	case after < MinDeadFor:
		return fleet.Errorf(fleet.Invalid, "Give at least %s, so that people can see why a request died.", text.ExactDuration(MinDeadFor))
	}
	now := p.store.Now()
	var changes []store.RuleChange
	if err == nil {
		earlier.Status, earlier.Finished = fleet.RuleStopped, now
		earlier.Reason, earlier.Next = fleet.ReasonReplaced, actor+" replaced it."
		changes = append(changes, store.RuleChange{Rule: earlier})
	}
	rule := &fleet.Rule{
		ID: uuid.NewString(), Kind: fleet.JanitorRule, Author: actor, Project: project, Made: now, Status: fleet.RuleRunning,
		Reason: fleet.ReasonPreviewing, Next: previewing,
	}
	rule.Janitor.After = after
	return p.store.SaveRules(ctx, append(changes, store.RuleChange{Rule: rule, Actor: actor, What: "Set a janitor for requests dead for " + text.ExactDuration(after)})...)
}

const previewing = "None: it only shows what it would delete."

// Arm lets a janitor delete, from now on with the rights of whoever did this.
func (p *Pilot) Arm(ctx context.Context, id, actor string) error {
	return p.withRule(ctx, id, func(t *turn) error {
		if lack := p.store.Person(actor).Lacks(access.Admin, t.Rule.Project); lack != nil {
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
	switch lack := t.store.Person(t.Rule.Author).Lacks(access.Admin, t.Rule.Project); {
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
		if err := t.actions.SubmitOrRecord(ctx, t.intent(fleet.Delete, e.Name, e.CreateTime, "Dead for more than "+deadFor)); err != nil {
			return err
		}
		room--
	}
	return t.wait(fleet.ReasonSweeping, "Delete whatever has been dead for "+deadFor+".")
}

// retryAfter is how long to wait before deleting again. It is short if the last delete was never sent, as during a pause.
func retryAfter(tried *fleet.Action) time.Duration {
	if tried.SentAt.IsZero() {
		return MinDeadFor
	}
	return sweepRetry
}
