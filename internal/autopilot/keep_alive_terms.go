package autopilot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

const (
	DefaultLife = 7 * text.Day
	MaxLife     = 90 * text.Day

	DefaultPerHour, DefaultPerDay = 4, 12
	MaxPerDay                     = 100

	// outsideGrace is for a request made outside tpuboard. It lets the script that made it requeue it first.
	outsideGrace = 2 * time.Minute
)

// The fields that a keep-alive's faults are about.
const (
	FieldGrace        fleet.Field = "grace"
	FieldUntil        fleet.Field = "until"
	FieldPerHour      fleet.Field = "per_hour"
	FieldPerDay       fleet.Field = "per_day"
	FieldDropDeadline fleet.Field = "drop_deadline"
)

// DefaultTerms are what a keep-alive has unless someone says otherwise.
func (p *Pilot) DefaultTerms(ctx context.Context, request *fleet.Entry) (fleet.KeepAlive, error) {
	terms := fleet.KeepAlive{
		Target: request.Name, Watching: request.CreateTime, Until: p.store.Now().Add(DefaultLife), PerHour: DefaultPerHour, PerDay: DefaultPerDay,
	}
	_, err := p.store.Creator(ctx, request.Resource)
	if errors.Is(err, store.ErrNotFound) {
		terms.Grace = outsideGrace
	}
	return terms, store.IgnoreNotFound(err)
}

// Outlook is what someone should know before they have a request kept alive.
type Outlook struct {
	// Gaps are what a requeue may lack, and Deadline the fixed time after which Google refuses the spec as it is.
	Gaps     []string
	Deadline time.Time
	// Hopeless says why the rule would stop at once. It is empty when it would not.
	Hopeless string
	spec     fleet.RawSpec // without that deadline
}

func (p *Pilot) outlook(ctx context.Context, request *fleet.Entry) (Outlook, error) {
	if request.Name.RequeuedInPlace() {
		return Outlook{}, nil
	}
	own, err := p.actions.RequeueSpec(ctx, request, nil)
	problems, isProblems := errors.AsType[fleet.Problems](err)
	if err != nil && !isProblems {
		return Outlook{}, err
	}
	specs, now := p.actions.Specs(request.Name), p.store.Now()
	summary, _ := specs.Check(request.Name, own.Spec, now)
	outlook := Outlook{Gaps: own.Gaps, Deadline: summary.FixedDeadline}
	outlook.spec, err = specs.WithoutDeadline(own.Spec, now)
	problems = slices.DeleteFunc(problems, func(p fleet.Problem) bool { return p.Field == fleet.FieldDeadline && !outlook.Deadline.IsZero() })
	return outlook, cmp.Or(err, problems.Err())
}

// CanKeep says why a person cannot have a request kept alive, on any terms.
func (p *Pilot) CanKeep(ctx context.Context, actor string, request *fleet.Entry) (Outlook, error) {
	existing, err := p.store.RuleInForce(ctx, fleet.KeepAliveRule, request.Name.String())
	switch barred := p.store.Person(actor).CheckAccess(request); {
	case store.IgnoreNotFound(err) != nil:
		return Outlook{}, err
	case request.Managed():
		return Outlook{}, request.ManagedRefusal()
	case barred != nil:
		return Outlook{}, barred
	case p.actions.ReadOnly():
		return Outlook{}, fleet.ReadOnlyRefusal()
	case request.Name.Collection == fleet.Nodes:
		return Outlook{}, fleet.Errorf(fleet.Invalid, "A node cannot have auto-requeue. Only a request can.")
	case p.actions.NeverRequeued(request) != nil:
		return Outlook{}, p.actions.NeverRequeued(request)
	case request.Deleted():
		return Outlook{}, fleet.Errorf(fleet.NotFound, "%s has been deleted.", request.Name.ID)
	case err == nil:
		return Outlook{}, fleet.Errorf(fleet.Exists, "%s already has auto-requeue, set by %s (rule %s).", request.Name.ID, existing.Author, existing.ID)
	}
	if race, err := p.store.RaceHolding(ctx, request.Resource); !errors.Is(err, store.ErrNotFound) {
		if err != nil {
			return Outlook{}, err
		}
		return Outlook{}, fleet.Errorf(fleet.WrongState, "The race for %s may yet cancel or replace it. Stop that race first, or wait for its end.", race.Title())
	}
	outlook, err := p.outlook(ctx, request)
	if refusal, refused := fleet.AsRefusal(err); refused {
		return outlook, fleet.Errorf(fleet.WrongState, "It could not be requeued as it is. %s", refusal.Message)
	}
	if err == nil && request.State.Stage == fleet.Ended {
		trial := &turn{Pilot: p, RuleChange: store.RuleChange{Rule: &fleet.Rule{KeepAlive: fleet.KeepAlive{Target: request.Name}}}}
		why, err := trial.whyNotRequeue(ctx, request)
		outlook.Hopeless = why.text
		return outlook, err
	}
	return outlook, err
}

// KeepAlive starts a rule. Faults in its terms come back as fleet.Problems.
func (p *Pilot) KeepAlive(ctx context.Context, actor string, request *fleet.Entry, terms fleet.KeepAlive) (*fleet.Rule, error) {
	return p.KeepAliveInBatch(ctx, "", actor, request, terms)
}

// KeepAliveInBatch is KeepAlive as part of a bulk action, which the audit trail then records.
func (p *Pilot) KeepAliveInBatch(ctx context.Context, batch, actor string, request *fleet.Entry, terms fleet.KeepAlive) (*fleet.Rule, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !terms.Watching.Equal(request.CreateTime) {
		return nil, fleet.Replaced(request.Name)
	}
	outlook, err := p.CanKeep(ctx, actor, request)
	if err := cmp.Or(err, checkTerms(terms, p.store.Now()).Err()); err != nil {
		return nil, err
	}
	if !outlook.Deadline.IsZero() && !p.store.Now().Before(outlook.Deadline) && !terms.DropDeadline {
		return nil, fleet.Errorf(fleet.WrongState, "Its deadline, %s, has passed, so it can only be requeued without it (dropDeadline).", text.UTCText(outlook.Deadline))
	}
	terms.Warnings = outlook.Gaps
	change := newKeepAlive(actor, terms, p.store.Now())
	change.Batch = batch
	return change.Rule, p.store.SaveRules(ctx, change)
}

func checkTerms(terms fleet.KeepAlive, now time.Time) (p fleet.Problems) {
	if !terms.Until.After(now) || terms.Until.Sub(now) > MaxLife {
		p.Addf(FieldUntil, "The end is within the next %s.", text.ExactDuration(MaxLife))
	}
	if terms.Grace > text.Day {
		p.Addf(FieldGrace, "The grace period is at most a day.")
	}
	if terms.PerHour < 1 || terms.PerHour > MaxPerDay {
		p.Addf(FieldPerHour, "The budget for an hour is from 1 to %d requeues.", MaxPerDay)
	}
	if terms.PerDay < 1 || terms.PerDay > MaxPerDay {
		p.Addf(FieldPerDay, "The budget for a day is from 1 to %d requeues.", MaxPerDay)
	}
	return p
}

func newKeepAlive(author string, terms fleet.KeepAlive, now time.Time) store.RuleChange {
	rule := &fleet.Rule{
		ID: uuid.NewString(), Kind: fleet.KeepAliveRule, Author: author, Project: terms.Target.Project, Made: now, Status: fleet.RuleRunning,
		Reason: fleet.ReasonWatching, Next: watching, KeepAlive: terms,
	}
	return store.RuleChange{Rule: rule, Actor: author, What: "Turned on auto-requeue until " + text.UTCText(terms.Until.Truncate(time.Minute))}
}
