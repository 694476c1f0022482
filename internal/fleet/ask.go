package fleet

import (
	"slices"
	"time"

	"tpuboard/internal/text"
)

type AskStatus string

const (
	AskOpen      AskStatus = "open"
	AskReleasing AskStatus = "releasing" // a person's delete is under way
	AskReleased  AskStatus = "released"
	AskKept      AskStatus = "kept"
	AskLeased    AskStatus = "leased"
	AskWithdrawn AskStatus = "withdrawn"
	AskEnded     AskStatus = "ended" // the hardware went without an answer
)

// AskShownFor is how long a closed ask stays on the pages. No limit on asking looks further back.
const AskShownFor = text.Day

// Ask is a request to give one incarnation back. It is stored as JSON. Once the store has handed it out it is shared, and never changed.
type Ask struct {
	ID       string    `json:"id"`
	Target   Name      `json:"target"`
	Resource int64     `json:"resource"` // the incarnation's key
	Shape    Shape     `json:"shape"`
	Status   AskStatus `json:"status"`
	// Askers are in the order in which they asked, and include those who have withdrawn.
	Askers []Asker `json:"askers"`
	// Owner is who was asked. It is empty for the admins.
	Owner string `json:"owner,omitempty"`
	// Notified is false when there is no webhook for it, or Owner has had too many notifications.
	Notified bool      `json:"notified,omitempty"`
	Answer   Answer    `json:"answer,omitzero"`
	Closed   time.Time `json:"closed,omitzero"`
	// Steps are its history, oldest first.
	Steps []AskStep `json:"steps"`
}

type Asker struct {
	Name      string    `json:"name"`
	Message   string    `json:"message"`
	Time      time.Time `json:"time"`
	Key       string    `json:"key,omitempty"` // makes a second post of the same form harmless
	Withdrawn time.Time `json:"withdrawn,omitzero"`
	Dismissed bool      `json:"dismissed,omitempty"`
}

type Answer struct {
	By     string    `json:"by"`
	Reason string    `json:"reason,omitempty"`
	Action string    `json:"action,omitempty"` // the id of a release's delete
	Until  time.Time `json:"until,omitzero"`   // the end of a lease
}

// AskStep is one line of an ask's history, with the status that it led to. By is empty for what no person did.
type AskStep struct {
	Time   time.Time `json:"time"`
	Status AskStatus `json:"status"`
	By     string    `json:"by,omitempty"`
	What   string    `json:"what"`
	Said   string    `json:"said,omitempty"`
}

// IsOpen reports an ask that waits for an answer. It works on a nil Ask, as does Shown.
func (a *Ask) IsOpen() bool { return a != nil && a.Status == AskOpen }

func (a *Ask) Shown(now time.Time) bool {
	return a != nil && (a.Closed.IsZero() || now.Sub(a.Closed) < AskShownFor)
}

func (a *Ask) Time() time.Time { return a.Askers[0].Time }

// Standing are the askers who have not withdrawn.
func (a *Ask) Standing() []Asker {
	return slices.DeleteFunc(slices.Clone(a.Askers), func(asker Asker) bool { return !asker.Withdrawn.IsZero() })
}

// IndexOf finds a person among the askers who have not withdrawn, or returns -1.
func (a *Ask) IndexOf(person string) int {
	return slices.IndexFunc(a.Askers, func(asker Asker) bool { return asker.Name == person && asker.Withdrawn.IsZero() })
}

// Follows reports whether the person has asked, and has neither withdrawn nor dismissed the answer.
func (a *Ask) Follows(person string) bool {
	i := a.IndexOf(person)
	return i >= 0 && !a.Askers[i].Dismissed
}

func (a *Ask) Clone() *Ask {
	clone := *a
	clone.Askers, clone.Steps = slices.Clone(a.Askers), slices.Clone(a.Steps)
	return &clone
}

// NotOpen refuses an answer or a withdrawal that comes too late. It is nil for an open ask.
func (a *Ask) NotOpen() *Error {
	switch a.Status {
	case AskOpen:
		return nil
	case AskReleasing:
		return Errorf(WrongState, "%s is already releasing %s.", a.Answer.By, a.Target.ID)
	case AskWithdrawn:
		return Errorf(WrongState, "The ask for %s has been withdrawn.", a.Target.ID)
	case AskEnded:
		return Errorf(WrongState, "%s has ended, so the ask for it is closed.", a.Target.ID)
	}
	return Errorf(WrongState, "%s has already answered: %s was %s.", a.Answer.By, a.Target.ID, a.Status)
}

// GaveUpHardware reports a resource that there is no more point in asking for. A state that is new to us is no proof of
// that, and neither is a delete under way, which can fail.
func (r *Resource) GaveUpHardware() bool {
	stage := r.State.Stage
	return stage == Ending || stage == Ended || stage == Stopped || stage.Phase() == Waiting || r.Shortfall == NodesPreempted
}

// CanBeAskedFor reports running hardware that is a member of nothing.
func (r *Resource) CanBeAskedFor() bool {
	return r.Standalone() && !r.Deleted() && r.State.Phase() == Running && !r.GaveUpHardware()
}
