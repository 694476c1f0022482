package handlers

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
	"tpuboard/views"
)

type bulkKeepAlive struct {
	*Server
	actor string
	typed form.Draft
}

func (*bulkKeepAlive) defaults() form.Draft {
	return form.Draft{
		autopilot.FieldUntil: text.ExactDuration(autopilot.DefaultLife), autopilot.FieldDropDeadline: "on",
		autopilot.FieldPerHour: strconv.Itoa(autopilot.DefaultPerHour), autopilot.FieldPerDay: strconv.Itoa(autopilot.DefaultPerDay),
	}
}

func (k *bulkKeepAlive) admit(ctx context.Context, b *views.BulkChange, e *fleet.Entry) error {
	outlook, err := k.Pilot.CanKeep(ctx, k.actor, e)
	if err != nil {
		return err
	}
	var warnings []string
	if outlook.Hopeless != "" {
		warnings = append(warnings, "Auto-requeue would stop at once. "+outlook.Hopeless)
	}
	if !outlook.Deadline.IsZero() {
		b.HasDeadline, warnings = true, append(warnings, "Its deadline is "+text.UTCText(outlook.Deadline.Truncate(time.Second))+".")
	}
	b.Warnings[e.Name] = append(warnings, outlook.Gaps...)
	return nil
}

func (k *bulkKeepAlive) read(b *views.BulkChange) fleet.Problems {
	k.typed = b.Typed
	return k.readTerms(b.Typed, &fleet.KeepAlive{})
}

func (k *bulkKeepAlive) apply(ctx context.Context, batch string, e *fleet.Entry) error {
	terms, err := k.Pilot.DefaultTerms(ctx, e)
	if err := cmp.Or(err, k.readTerms(k.typed, &terms).Err()); err != nil {
		return err
	}
	terms.DropDeadline = k.typed.Ticked(autopilot.FieldDropDeadline)
	_, err = k.Pilot.KeepAliveInBatch(ctx, batch, k.actor, e, terms)
	return err
}

type bulkLease struct {
	*Server
	actor string
	until time.Time
}

func (*bulkLease) defaults() form.Draft { return nil }

func (l *bulkLease) admit(_ context.Context, _ *views.BulkChange, e *fleet.Entry) error {
	return l.Pilot.CanLease(l.actor, e)
}

func (l *bulkLease) read(b *views.BulkChange) (problems fleet.Problems) {
	clock := l.clockOf(b.Typed)
	if l.until, problems = requiredLeaseEnd(b.Typed, clock, form.ShortestLease); len(problems) > 0 {
		return problems
	}
	return autopilot.CheckLeaseEnd(l.until, clock.Now, !b.HasOthers(l.actor))
}

func (l *bulkLease) apply(ctx context.Context, batch string, e *fleet.Entry) error {
	until := l.until
	if e.OwnedBy != l.actor { // the last owner of a long batch gets a full hour too
		until = fleet.Later(until, l.Store.Now().Add(fleet.LeaseWarning))
	}
	_, err := l.Pilot.SetLeaseInBatch(ctx, batch, l.actor, e, until)
	return err
}

type bulkAssign struct {
	*Server
	who   access.Person
	owner string
}

func (*bulkAssign) defaults() form.Draft { return nil }

func (a *bulkAssign) admit(_ context.Context, _ *views.BulkChange, e *fleet.Entry) error {
	if lack := a.who.CheckRole(access.Admin, e.Name.Project); lack != nil {
		return lack
	}
	if !e.Standalone() { // a part has the owner of the whole, which the preview would not show
		return fleet.Errorf(fleet.Invalid, "%s is part of the %s %s. Assign that.", e.Name.ID, e.PartOf.Collection.Noun(), e.PartOf.ID)
	}
	return nil
}

func (a *bulkAssign) read(b *views.BulkChange) (problems fleet.Problems) {
	a.owner = access.FoldAddress(b.Typed.Text(views.OwnerField))
	roles := a.Store.Person(a.owner).Roles
	for _, e := range b.Entries {
		if fault := access.AssigneeFault(a.owner, roles[e.Name.Project], e.Name.Project); fault != "" {
			problems.Addf(views.OwnerField, "%s", fault)
			break
		}
	}
	return problems
}

func (a *bulkAssign) apply(ctx context.Context, batch string, e *fleet.Entry) error {
	if e.Lineage.Owner == a.owner {
		return fleet.Errorf(fleet.Exists, "It is already assigned to %s.", a.owner)
	}
	return a.Store.EditLineage(ctx, e.Lineage.Key, func(lineage *fleet.Lineage) []fleet.AuditEntry {
		lineage.Owner = a.owner
		return []fleet.AuditEntry{{Actor: a.who.Name, Subject: e.Root().String(), What: ownerChange(e, a.owner), Batch: batch}}
	})
}
