package fleet

import (
	"cmp"
	"time"

	"tpuboard/internal/text"
)

const (
	// LeaseWarning is how long before a lease's end its owner is warned.
	LeaseWarning = time.Hour
	// LeaseLateness is how late a lease's warning or delete may be. Any later, and the owner gets a fresh warning.
	LeaseLateness = 10 * time.Minute
	// LeaseExtension is what one click adds.
	LeaseExtension = 4 * time.Hour

	FieldLease Field = "lease"
)

// Lease is a time at which a resource is deleted. Its rule's author is whoever last set that time.
type Lease struct {
	Target Name `json:"target"`
	// Resource is the key of the incarnation that it is for. It is 0 until the action Create has made one.
	Resource int64     `json:"resource,omitempty"`
	Create   string    `json:"create,omitempty"`
	Until    time.Time `json:"until"`
	// Owner is whose the resource was when they were last told of the lease. Warned is when they were warned of this end.
	Owner  string    `json:"owner,omitempty"`
	Told   time.Time `json:"told,omitzero"`
	Warned time.Time `json:"warned,omitzero"`
	// Revision counts the times that a person has set the end, and Extended marks the last of those as one click.
	Revision int  `json:"revision"`
	Extended bool `json:"extended,omitempty"`
	// Changes are the latest, oldest first, for the timeline.
	Changes []LeaseChange `json:"changes,omitempty"`
}

type LeaseChange struct {
	Time time.Time `json:"time"`
	Text string    `json:"text"`
}

func (l Lease) EndsSoon(now time.Time) bool { return l.Until.Sub(now) <= LeaseWarning }

// Late reports an end so long past that its warning no longer counts.
func (l Lease) Late(now time.Time) bool { return now.Sub(l.Until) > LeaseLateness }

func (l Lease) UntilText() string { return text.UTCText(l.Until.Truncate(time.Second)) }

// Forbids says why the lease does not allow the resource to be deleted now.
func (l Lease) Forbids(e *Entry, now time.Time) *Error {
	switch {
	case e.Key != l.Resource:
		return Replaced(e.Name)
	case now.Before(l.Until):
		return Errorf(WrongState, "Its lease was extended before it was sent, so nothing was done.")
	case l.Warned.IsZero(), e.OwnedBy != l.Owner:
		return Errorf(WrongState, "Its owner has not been warned, so it was not sent.")
	case l.Late(now):
		return Errorf(WrongState, "It is over %s late, so its owner is warned again first.", text.ExactDuration(LeaseLateness))
	}
	return nil
}

// Warnee is who is warned of a lease's end: the owner, or for what has none, whoever set it.
func (r *Rule) Warnee() string { return cmp.Or(r.Lease.Owner, r.Author) }

// HeldBack reports a rule that would not act now, if it were due.
func (r *Rule) HeldBack() bool {
	return r.Reason == ReasonPaused || r.Reason == ReasonReadOnly || r.Reason == ReasonStale || r.Reason == ReasonProtected
}
