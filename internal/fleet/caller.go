package fleet

import (
	"cmp"
	"time"
)

// Caller is who made, deleted or reset something.
type Caller struct {
	// Name is an address in lower case, or the subject of a federated identity. It is empty where the audit log withholds it.
	Name string
	// Via is the service account that they acted as, if any.
	Via string
	// Tool is the caller's own claim, such as gcloud. It is empty if unknown.
	Tool string
	// Here is set if they asked tpuboard. Otherwise the audit log names them.
	Here bool
}

// Outside reports a caller that the audit log names. It is false for nil.
func (c *Caller) Outside() bool { return c != nil && !c.Here }

// Address is empty for nil.
func (c *Caller) Address() string {
	if c == nil {
		return ""
	}
	return c.Name
}

// Who is the name to show.
func (c *Caller) Who() string { return cmp.Or(c.Name, "someone whom the audit log does not name") }

// How reads "as ci@example.org with gcloud". It may be empty.
func (c *Caller) How() string {
	switch {
	case c.Here:
		return "in tpuboard"
	case c.Via != "" && c.Tool != "":
		return "as " + c.Via + " with " + c.Tool
	case c.Via != "":
		return "as " + c.Via
	case c.Tool != "":
		return "with " + c.Tool
	}
	return ""
}

func (c *Caller) String() string {
	if how := c.How(); how != "" {
		return c.Who() + " " + how
	}
	return c.Who()
}

// CreatedBy is nil while unknown. A member counts as made by whoever made its parent.
func (e *Entry) CreatedBy() *Caller {
	if e.Parent != nil {
		return e.Parent.Creator
	}
	return e.Creator
}

// Reason is Google's own reason for an ending, from the audit log. It is empty for any other event.
func (e Event) Reason() string {
	if e.Kind != StateChanged {
		return ""
	}
	return e.Report.Text
}

// UnknownReason is what Google most often gives for a node.
const UnknownReason = "unknown"

// LoggedVerb is what an entry of the audit log says was done.
type LoggedVerb int

const (
	LoggedCreate LoggedVerb = iota + 1
	LoggedDelete
	LoggedReset
	LoggedEnd // by Google
)

// LogSkew is how far the time of a log entry may be from the times that other clocks give the same thing.
const LogSkew = 10 * time.Second

// Credit is an entry of the audit log, tied to one incarnation.
type Credit struct {
	Resource *Resource
	Verb     LoggedVerb
	Time     time.Time
	By       Caller
	Reason   string // of a LoggedEnd
	// Inherited marks a creator that tpuboard's own actions lead to, and no entry.
	Inherited bool
}

// AnnounceOutside tells an owner that someone else has deleted or reset their resource. It is nil if there is nobody to tell.
func AnnounceOutside(topic Topic, e *Entry, by *Caller) *Announcement {
	if e.Owner() == "" || e.Managed() || by.Name != "" && by.Name == e.OwnedBy {
		return nil
	}
	return Announce(topic, e, OutsideText(topic, by))
}

// OutsideText is the rest of a sentence that starts with a resource's name. by may be nil.
func OutsideText(topic Topic, by *Caller) string {
	text := "was " + string(topic) + " outside tpuboard"
	if by != nil {
		text += " by " + by.String()
	}
	return text
}

// ResetEvent keeps the caller in the event's words.
func ResetEvent(moment time.Time, by Caller) Event {
	return Event{Kind: ResetOutside, Time: moment, LastRead: moment, Witnessed: true, Detail: by.Name, From: by.Via, To: by.Tool}
}

// NameCaller sets By. Call it after Attribute, with the resource's creator or deleter if the event has one.
func (e *Event) NameCaller(c *Caller) {
	switch {
	case e.Kind == ResetOutside:
		e.By = &Caller{Name: e.Detail, Via: e.From, Tool: e.To}
	case c.Outside() && e.Origin == FromOutside:
		e.By = c
	}
}

// Who is the caller's name, or else the origin.
func (e Event) Who() string { return cmp.Or(e.By.Address(), string(e.Origin)) }
