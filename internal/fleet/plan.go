package fleet

import (
	"slices"
	"time"
)

// Step is a kind of call to Google.
type Step string

const (
	StepCreate Step = "create"
	StepDelete Step = "delete"
	// StepSweep is a second delete. It is made only if the first leaves its target behind.
	StepSweep    Step = "sweep"
	StepReset    Step = "reset"
	StepMaintain Step = "maintain"
	StepStop     Step = "stop"
	StepStart    Step = "start"
	// StepShrink resizes a group to 0, and StepGrow back to its size.
	StepShrink Step = "shrink"
	StepGrow   Step = "grow"
)

func (s Step) Deletes() bool { return s == StepDelete || s == StepSweep }

// Releases reports a step that gives hardware up, and so must first keep the action's promise.
func (s Step) Releases() bool { return s == StepDelete || s == StepShrink }

// Call is one line of a plan.
type Call struct {
	Step Step `json:"step"`
	// Repeatable marks a call that carries a request id. Any other is never sent twice.
	Repeatable bool `json:"repeatable,omitempty"`
	// Makes is the full name of what the call creates. Once it is Done, the action has made that.
	Makes string `json:"makes,omitempty"`
	// Part is the full name of what the call creates or deletes, when that is not the action's target: a group's template, say.
	Part string `json:"part,omitempty"`
	// Maker is the id of the action that made Part. A part that does not carry it is someone else's.
	Maker string `json:"maker,omitempty"`
	// Member is the one machine of the target that the call is for.
	Member Name `json:"member,omitzero"`
	// Size is how many machines a StepGrow asks for.
	Size int `json:"size,omitempty"`
	// Traced marks a call whose operation carries its request id. That operation decides how it went, whatever the target shows meanwhile.
	Traced bool `json:"traced,omitempty"`
	// Skipped is why the action went on without this call's effect.
	Skipped string `json:"skipped,omitempty"`
	// Doubted marks a call on a part that was given up, although it may have worked.
	Doubted bool `json:"doubted,omitempty"`
	// Undoes is set on a call that was added to delete a part of a failed create. It is that failure.
	Undoes *Error `json:"undoes,omitempty"`
	Done   bool   `json:"done,omitempty"`
}

// Plan is the calls of an action, in order. The source chooses it when the action is accepted, and it is stored with the action.
type Plan []Call

// Planning is what a source chooses a plan by.
type Planning struct {
	Action *Action
	// Known is what has the target's name, or last had it. It is nil for a name that was never seen.
	Known *Entry
	// Maker is the id of the action that made Known, which may have been pruned since. It is empty unless tpuboard made this very incarnation.
	Maker string
}

// Index is the place of the first call of a kind, or -1.
func (p Plan) Index(step Step) int {
	return slices.IndexFunc(p, func(c Call) bool { return c.Step == step })
}

func (p Plan) Did(step Step) bool {
	return slices.ContainsFunc(p, func(c Call) bool { return c.Step == step && c.Done })
}

// Undo returns the calls that delete the parts made so far, last first. There are none once the target itself has been made.
func (p Plan) Undo(failure *Error) Plan {
	var undo Plan
	for _, call := range slices.Backward(p) {
		switch {
		case !call.Done && !call.Doubted, call.Step != StepCreate:
		case call.Part == "":
			return nil
		default:
			undo = append(undo, Call{Step: StepDelete, Repeatable: call.Repeatable, Part: call.Part, Maker: call.Maker, Undoes: failure})
		}
	}
	return undo
}

// Progress is how far an action has come.
type Progress struct {
	Plan Plan
	// At is the current call's place in the plan, and Step its kind. The rest is about that call.
	At         int
	Step       Step
	RequestID  string
	SentAt     time.Time // stored before the call is sent, so that a crash cannot hide a sent call
	LastSentAt time.Time // later than SentAt when the call was repeated
	Operation  string
	// Doubt is why it is not known whether the latest call took effect.
	Doubt *Error
}

// Operation is Google's record of a change under way.
type Operation struct {
	Name string
	// Step is StepCreate or StepDelete, and empty for any other change.
	Step    Step
	Done    bool
	Error   *Error
	Created time.Time
	// RequestID is that of the call that began it, where the source tells.
	RequestID string
}
