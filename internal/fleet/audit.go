package fleet

import "time"

// Deed is a line of the audit trail for what is not a call to Google: a change of owner, a token, a refused attempt.
type Deed struct {
	Key     int64
	Time    time.Time
	Actor   string
	Subject string // a resource's full name, a Location, or empty
	What    string
	Reason  string
	Refusal *Error
}

// MaxNote is the most characters in a note, a reason or a label.
const MaxNote = 200

// Activity is one line of the trail. Exactly one of its parts is set.
type Activity struct {
	Action *Action
	Event  *Event
	Deed   *Deed
}

// Origin is who brought an observed change about, as far as can be told.
type Origin string

const (
	FromGoogle    Origin = "Google"
	FromDashboard Origin = "This dashboard"
	FromOutside   Origin = "Outside the dashboard"
)

// Token is a personal API token, or the secret of a display link. Only its hash is kept.
type Token struct {
	Key     int64
	Display bool
	Owner   string
	Label   string
	// Projects are those that a display link shows. Nil means all.
	Projects          []string
	Created, LastUsed time.Time
}

func (t *Token) Noun() string {
	if t.Display {
		return "display link"
	}
	return "API token"
}
