package fleet

import "time"

// AuditEntry is a line of the audit trail for what is not a call to Google: a change of owner, a token, a refused attempt.
type AuditEntry struct {
	Key     int64
	Time    time.Time
	Actor   string
	Subject string // a resource's full name, a Location, or empty
	What    string
	Reason  string
	Refusal *Error
	// Batch is the bulk action that it is part of. It is written, and not read back.
	Batch string
}

// MaxNote is the most characters in a note, a reason or a label.
const MaxNote = 200

// Activity is one line of the trail. Exactly one of its parts is set.
type Activity struct {
	Action     *Action
	Event      *Event
	AuditEntry *AuditEntry
}

func (a Activity) Time() time.Time {
	switch {
	case a.Action != nil:
		return a.Action.AcceptedAt
	case a.AuditEntry != nil:
		return a.AuditEntry.Time
	}
	return a.Event.Time
}

// Name is the resource of an action or an event.
func (a Activity) Name() Name {
	if a.Action != nil {
		return a.Action.Target
	}
	return a.Event.Name
}

// ActivityRow is a line as the page lists it. One with a Cycle stands for all of that cycle's lines.
type ActivityRow struct {
	Activity
	Cycle *Cycle
}

// Origin is who brought an observed change about, as far as can be told.
type Origin string

const (
	FromGoogle    Origin = "Google"
	FromDashboard Origin = "This dashboard"
	FromOutside   Origin = "Outside the dashboard"
)
