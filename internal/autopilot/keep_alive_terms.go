package autopilot

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const (
	DefaultLife = 7 * fleet.Day
	MaxLife     = 90 * fleet.Day

	DefaultPerHour, DefaultPerDay = 4, 12
	MaxPerDay                     = 100

	// outsideGrace lets the script that made a request requeue it first.
	outsideGrace = 2 * time.Minute
)

// The fields that a keep-alive's faults are about.
const (
	FieldGrace   fleet.Field = "grace"
	FieldUntil   fleet.Field = "until"
	FieldPerHour fleet.Field = "per_hour"
	FieldPerDay  fleet.Field = "per_day"
)

// DefaultTerms are what a keep-alive has unless someone says otherwise.
func (p *Pilot) DefaultTerms(ctx context.Context, request *fleet.Entry) (fleet.KeepAlive, error) {
	terms := fleet.KeepAlive{
		Target: request.Name, Watching: request.CreateTime, Until: p.store.Now().Add(DefaultLife), PerHour: DefaultPerHour, PerDay: DefaultPerDay,
	}
	creator, err := p.store.Creator(ctx, request.Resource)
	if creator == nil {
		terms.Grace = outsideGrace
	}
	return terms, err
}

// CanKeep says why a person cannot have a request kept alive, on any terms.
func (p *Pilot) CanKeep(ctx context.Context, actor string, request *fleet.Entry) error {
	existing, err := p.store.LatestRule(ctx, fleet.KeepAliveRule, request.Name.String())
	switch barred := p.store.Person(actor).Barred(request); {
	case err != nil:
		return err
	case barred != nil:
		return barred
	case p.actions.ReadOnly():
		return fleet.ReadOnlyRefusal()
	case request.Name.IsNode():
		return fleet.Errorf(fleet.Invalid, "Only a queued resource can be kept alive, not a node.")
	case request.Deleted():
		return fleet.Errorf(fleet.NotFound, "%s has been deleted.", request.Name.ID)
	case existing != nil && existing.InForce():
		return fleet.Errorf(fleet.Exists, "%s is already kept alive, by %s (rule %s).", request.Name.ID, existing.Author, existing.ID)
	}
	_, err = p.actions.RequeueSpec(ctx, request, nil)
	if refusal, refused := fleet.AsRefusal(err); refused {
		return fleet.Errorf(fleet.WrongState, "It could not be requeued as it is. %s", refusal.Message)
	}
	return err
}

// KeepAlive starts a rule. Faults in its terms come back as fleet.Problems.
func (p *Pilot) KeepAlive(ctx context.Context, actor string, request *fleet.Entry, terms fleet.KeepAlive) (*fleet.Rule, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !terms.Watching.Equal(request.CreateTime) {
		return nil, fleet.Replaced(request.Name)
	}
	if err := cmp.Or(p.CanKeep(ctx, actor, request), checkTerms(terms, p.store.Now())); err != nil {
		return nil, err
	}
	change := newKeepAlive(actor, terms, p.store.Now())
	return change.Rule, p.store.SaveRules(ctx, change)
}

func checkTerms(terms fleet.KeepAlive, now time.Time) error {
	var p fleet.Problems
	if !terms.Until.After(now) || terms.Until.Sub(now) > MaxLife {
		p.Addf(FieldUntil, "A keep-alive ends within the next %s.", fleet.ExactDuration(MaxLife))
	}
	if terms.Grace > fleet.Day {
		p.Addf(FieldGrace, "The grace period is at most a day.")
	}
	if terms.PerHour < 1 || terms.PerHour > MaxPerDay {
		p.Addf(FieldPerHour, "The budget for an hour is from 1 to %d requeues.", MaxPerDay)
	}
	if terms.PerDay < 1 || terms.PerDay > MaxPerDay {
		p.Addf(FieldPerDay, "The budget for a day is from 1 to %d requeues.", MaxPerDay)
	}
	return p.Err()
}

func newKeepAlive(author string, terms fleet.KeepAlive, now time.Time) store.RuleChange {
	rule := &fleet.Rule{
		ID: uuid.NewString(), Kind: fleet.KeepAliveRule, Author: author, Project: terms.Target.Project, Made: now, Status: fleet.RuleRunning,
		Next: watching, KeepAlive: terms,
	}
	return store.RuleChange{Rule: rule, Actor: author, What: "Set a keep-alive until " + fleet.UTCText(terms.Until.Truncate(time.Minute))}
}
