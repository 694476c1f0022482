package autopilot

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// CanLease says why a person cannot set a lease on a resource, with any end.
func (p *Pilot) CanLease(actor string, e *fleet.Entry) error {
	switch barred := p.store.Person(actor).CheckAccess(e); {
	case e.Managed():
		return e.ManagedRefusal()
	case barred != nil:
		return barred
	case p.actions.ReadOnly():
		return fleet.ReadOnlyRefusal()
	case !e.Standalone():
		return fleet.Errorf(fleet.Invalid, "%s is part of the %s %s. Set the lease on that.", e.Name.ID, e.PartOf.Collection.Noun(), e.PartOf.ID)
	}
	return nil
}

// CheckLeaseEnd lists what is wrong with an end. own is true if the hardware belongs to whoever sets it.
func CheckLeaseEnd(until, now time.Time, own bool) (p fleet.Problems) {
	switch {
	case !until.After(now):
		p.Addf(fleet.FieldLease, "The end, %s, has passed.", text.UTCText(until.Truncate(time.Second)))
	case !own && until.Sub(now) < fleet.LeaseWarning-typingSlack:
		p.Addf(fleet.FieldLease, "On hardware that is not your own, the end is at least an hour away.")
	}
	return p
}

// typingSlack lets "1h" count as an hour, although it was read a moment ago. The end is then rounded up.
const typingSlack = 10 * time.Second

// SetLease sets the time at which a resource is deleted, or moves it. A fault in the time comes back as fleet.Problems about fleet.FieldLease.
func (p *Pilot) SetLease(ctx context.Context, actor string, e *fleet.Entry, until time.Time) (*fleet.Rule, error) {
	return p.SetLeaseInBatch(ctx, "", actor, e, until)
}

// SetLeaseInBatch is SetLease as part of a bulk action, which the audit trail then records.
func (p *Pilot) SetLeaseInBatch(ctx context.Context, batch, actor string, e *fleet.Entry, until time.Time) (*fleet.Rule, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now, own := p.store.Now(), e.OwnedBy == actor
	if err := cmp.Or(p.CanLease(actor, e), CheckLeaseEnd(until, now, own).Err()); err != nil {
		return nil, err
	}
	if earliest := now.Add(fleet.LeaseWarning); !own && until.Before(earliest) {
		until = earliest
	}
	var moved *fleet.Rule
	err := p.withLease(ctx, e.Name, func(t *turn) error {
		switch err := t.followLease(ctx); {
		case err != nil:
			return err
		case t.Rule.Lease.Resource == e.Key:
			moved, t.Batch = t.Rule, batch
			if until.Equal(t.Rule.Lease.Until) && actor == t.Rule.Author {
				return nil
			}
			return t.moveEnd(ctx, actor, "Moved the lease's end to", until)
		case e.Deleted():
			return nil
		case t.Rule.Lease.Resource > e.Key:
			return fleet.Replaced(e.Name)
		}
		t.Rule.Status = fleet.RuleStopped
		return t.finish(fleet.ReasonReplaced, "Something else has its name now.")
	})
	switch {
	case err != nil, moved != nil:
		return moved, err
	case e.Deleted():
		return nil, fleet.Errorf(fleet.NotFound, "%s has been deleted.", e.Name.ID)
	}
	t, err := p.newLease(ctx, uuid.NewString(), e)
	if err != nil {
		return nil, err
	}
	t.Batch = batch
	t.setEnd(actor, "Set a lease until", until)
	return t.Rule, p.store.SaveRules(ctx, t.RuleChange)
}

// withLease is takeTurn for the lease in force on a name, if there is one.
func (p *Pilot) withLease(ctx context.Context, name fleet.Name, work func(*turn) error) error {
	rule, err := p.store.RuleInForce(ctx, fleet.LeaseRule, name.String())
	if err != nil {
		return store.IgnoreNotFound(err)
	}
	return p.takeTurn(ctx, rule.ID, work)
}

// newLease is the first turn of a lease, which still lacks its end.
func (p *Pilot) newLease(ctx context.Context, id string, e *fleet.Entry) (*turn, error) {
	t, err := p.newTurn(ctx, &fleet.Rule{
		ID: id, Kind: fleet.LeaseRule, Project: e.Name.Project, Made: p.store.Now(), Status: fleet.RuleRunning, Lease: fleet.Lease{Target: e.Name, Resource: e.Key},
	})
	t.subject = e
	return t, err
}

func (t *turn) moveEnd(ctx context.Context, actor, did string, until time.Time) error {
	if err := t.callOffDelete(ctx, actor); err != nil {
		return err
	}
	t.setEnd(actor, did, until)
	return nil
}

// callOffDelete withdraws a delete that is filed and not yet sent, and refuses once it has been sent.
func (t *turn) callOffDelete(ctx context.Context, actor string) error {
	if len(t.filed) == 0 || t.filed[0].Status.Finished() && t.filed[0].Status != fleet.StatusSucceeded {
		return nil
	}
	err := t.store.CallOff(ctx, t.filed[0].ID, fleet.Errorf(fleet.WrongState, "%s changed the lease before it was sent, so nothing was done.", actor))
	if errors.Is(err, store.ErrSent) {
		return fleet.Errorf(fleet.WrongState, "It is too late: the lease of %s has ended, and its delete has been sent to Google.", t.Rule.Title())
	}
	return err
}

// ExtendLease adds fleet.LeaseExtension to the revision of a lease that a person saw. The same click again adds nothing.
func (p *Pilot) ExtendLease(ctx context.Context, id, actor string, revision int) error {
	inForce := false
	err := p.withRule(ctx, id, func(t *turn) error {
		inForce = true
		terms := &t.Rule.Lease
		if err := t.followLease(ctx); err != nil {
			return err
		}
		if t.subject == nil {
			t.subject = unlisted(terms.Target, terms.Owner, fleet.Shape{})
		}
		switch err := p.CanLease(actor, t.subject); {
		case err != nil:
			return err
		case revision == terms.Revision-1 && terms.Extended && !terms.EndsSoon(t.now):
			return nil
		case revision != terms.Revision:
			return fleet.Errorf(fleet.Changed, "The lease has changed since you saw it, so it was not extended. It now ends at %s.", terms.UntilText())
		}
		from := t.now
		if terms.Until.After(from) {
			from = terms.Until
		}
		err := t.moveEnd(ctx, actor, "Extended the lease until", from.Add(fleet.LeaseExtension))
		terms.Extended = true
		return err
	})
	if err == nil && !inForce {
		return fleet.Errorf(fleet.WrongState, "That lease is no longer in force, so it was not extended.")
	}
	return err
}

func (t *turn) removeLease(ctx context.Context) error {
	if t.actions.ReadOnly() {
		return fleet.ReadOnlyRefusal()
	}
	if err := t.callOffDelete(ctx, t.Actor); err != nil {
		return err
	}
	t.Rule.Status = fleet.RuleStopped
	return t.finish(fleet.ReasonStopped, t.Actor+" removed it.")
}

// unlisted stands in for what a create has not made yet.
func unlisted(name fleet.Name, owner string, shape fleet.Shape) *fleet.Entry {
	return &fleet.Entry{Resource: &fleet.Resource{Name: name, Facts: fleet.Facts{Shape: shape}}, OwnedBy: owner}
}

// CreateLeased submits a create, and sets a lease on whatever that makes. The same idempotency key gives the same action and lease.
func (p *Pilot) CreateLeased(ctx context.Context, create fleet.Intent, until time.Time) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	ctx = context.WithoutCancel(ctx) // a browser that leaves must not get the hardware without the lease
	action, err := p.store.ActionByIdempotencyKey(ctx, create.Actor, create.IdempotencyKey)
	if errors.Is(err, store.ErrNotFound) {
		action, err = p.submitLeased(ctx, create, until)
	}
	if err != nil {
		return err
	}
	id := uuid.NewSHA1(uuid.Nil, []byte("lease\n"+action.ID)).String()
	if _, err := p.store.Rule(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	t, err := p.newLease(ctx, id, unlisted(action.Target, action.Actor, action.Shape))
	if err != nil {
		return err
	}
	t.Rule.Lease.Create = action.ID
	t.setEnd(action.Actor, "Set a lease until", until)
	return p.store.SaveRules(ctx, t.RuleChange)
}

func (p *Pilot) submitLeased(ctx context.Context, create fleet.Intent, until time.Time) (*fleet.Action, error) {
	problems, err := p.actions.Check(ctx, create.Actor, create.Target, create.Spec)
	if err != nil {
		return nil, err
	}
	if len(problems) > 0 {
		return p.actions.Submit(ctx, create) // which refuses it, and records that
	}
	problems = CheckLeaseEnd(until, p.store.Now(), true)
	// A lease on an earlier use of the name gets the turn in which it ends.
	err = p.withLease(ctx, create.Target, func(t *turn) error {
		err := t.lease(ctx)
		if t.Rule.InForce() {
			problems.Addf(fleet.FieldID, "%s still has a lease, set by %s. Choose another id, or remove that lease first.", create.Target.ID, t.Rule.Author)
		}
		return err
	})
	if err := cmp.Or(err, problems.Err()); err != nil {
		return nil, err
	}
	return p.actions.Submit(ctx, create)
}
