package autopilot

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/fleet"
)

// maxLeaseChanges bounds what a lease keeps for the timeline. The activity has them all.
const maxLeaseChanges = 30

// warnInTime tells a new owner of the lease, and gives the warning once that is due. It reports whether it did either.
func (t *turn) warnInTime() bool {
	terms := &t.Rule.Lease
	switch owner := t.subject.OwnedBy; {
	case owner != terms.Owner && terms.EndsSoon(t.now):
		t.warnAfresh("It now belongs to " + cmp.Or(owner, "nobody") + ".")
	case owner != terms.Owner:
		terms.Owner = owner
		t.tellOwner()
	case terms.Until.Sub(t.now) > fleet.LeaseWarning+fleet.LeaseLateness:
		terms.Warned = time.Time{} // one given while the clock ran ahead would be forgotten by the end
		return false
	case !terms.Warned.IsZero(), !terms.EndsSoon(t.now):
		return false
	case terms.Until.Sub(t.now) < fleet.LeaseWarning-fleet.LeaseLateness:
		t.warnAfresh("Its owner could not be warned in time.")
	default:
		t.warn("")
		t.noteChange("Warned " + t.Rule.Warnee() + " that the lease ends at " + terms.UntilText())
	}
	return true
}

// warnAfresh moves the end to a full hour from now.
func (t *turn) warnAfresh(why string) {
	terms := &t.Rule.Lease
	terms.Until, terms.Owner = t.now.Add(fleet.LeaseWarning), t.subject.OwnedBy
	t.warn(why)
	t.noteChange("Moved the lease's end to " + terms.UntilText() + ", and warned " + t.Rule.Warnee() + ". " + why)
}

func (t *turn) warn(why string) {
	terms := &t.Rule.Lease
	terms.Warned = t.now
	sentences := []string{"will be deleted at " + terms.UntilText() + ", when the lease set by " + t.Rule.Author + " ends. Extend the lease to keep it.", why, t.leaseHeld().text}
	t.announceLease(fleet.TopicLeaseEnding, strings.Join(strings.Fields(strings.Join(sentences, " ")), " "))
}

// tellOwner is for an end that is over an hour away, and that the owner did not choose.
func (t *turn) tellOwner() {
	if terms := &t.Rule.Lease; terms.Owner != t.Rule.Author && t.subject.Owner() != "" {
		terms.Told = t.now
		t.announceLease(fleet.TopicLeaseSet, "has a lease, set by "+t.Rule.Author+". It will be deleted at "+terms.UntilText()+", after an hour's warning.")
	}
}

func (t *turn) announceLease(topic fleet.Topic, what string) {
	t.Announcement = fleet.Announce(topic, t.subject, what)
	t.Announcement.Owner = cmp.Or(t.Announcement.Owner, t.Rule.Author)
	t.Announcement.Tell(t.Rule.Warnee()) // the owner may be only a label
}

// noteChange puts a line in the activity and in the timeline.
func (t *turn) noteChange(what string) {
	t.What = what
	if t.Actor != automatic {
		what += ", by " + t.Actor
	}
	t.addToTimeline(what)
}

func (t *turn) addToTimeline(line string) {
	earlier := t.Rule.Lease.Changes
	t.Rule.Lease.Changes = slices.Concat(earlier[max(len(earlier)+1-maxLeaseChanges, 0):], []fleet.LeaseChange{{Time: t.now, Text: line}})
}

// setEnd is a person's change. An end within the hour is warned of at once.
func (t *turn) setEnd(actor, did string, until time.Time) {
	terms := &t.Rule.Lease
	t.Actor, t.Rule.Author = actor, actor
	terms.Until, terms.Owner, terms.Extended = until.UTC(), t.subject.OwnedBy, false
	terms.Told, terms.Warned = time.Time{}, time.Time{}
	terms.Revision++
	t.noteChange(did + " " + terms.UntilText())
	if terms.EndsSoon(t.now) {
		t.warn("")
	} else {
		t.tellOwner()
	}
	t.awaitEnd()
}
