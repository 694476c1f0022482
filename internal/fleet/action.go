package fleet

import (
	"maps"
	"slices"
	"strings"
	"time"
)

type Verb string

const (
	Create Verb = "create"
	Delete Verb = "delete"
	Reset  Verb = "reset"
)

type verbInfo struct {
	doing string
	first Step
}

var verbs = map[Verb]verbInfo{
	Create: {"Creating", StepCreate},
	Delete: {"Deleting", StepDelete},
	Reset:  {"Resetting", StepReset},
}

// Doing is the verb as a row shows it while the action is under way.
func (v Verb) Doing() string { return verbs[v].doing }

// FirstStep is empty for a word that is not a verb.
func (v Verb) FirstStep() Step { return verbs[v].first }

func VerbNames() string {
	var names []string
	for _, verb := range slices.Sorted(maps.Keys(verbs)) {
		names = append(names, string(verb))
	}
	return strings.Join(names, ", ")
}

type Status string

const (
	StatusPending   Status = "pending" // stored, and not yet sent
	StatusRunning   Status = "running"
	StatusSucceeded Status = "succeeded"
	StatusFailed    Status = "failed"
	StatusUnknown   Status = "unknown" // it may or may not have happened
)

func (s Status) Finished() bool { return s != StatusPending && s != StatusRunning }

// Intent is a change that someone asks for.
type Intent struct {
	Verb   Verb
	Target Name
	// CreateTime picks the incarnation that the person saw. Zero means the one in the store.
	CreateTime     time.Time
	Force          bool
	Spec           *Spec
	Actor          string
	IdempotencyKey string
}

// Action is an accepted intent, with all that is needed to resume it after a crash.
type Action struct {
	Intent
	Key    int64
	ID     string
	Status Status
	Error  *Error
	Progress
	AcceptedAt time.Time
	FinishedAt time.Time
	// Made is the key of the resource that a create turned out to make.
	Made int64
}

// Step is one call to Google within an action.
type Step string

const (
	StepCreate Step = "create"
	StepDelete Step = "delete"
	// StepSweep is the second delete that Google needs when the first leaves the request suspended.
	StepSweep Step = "sweep"
	StepReset Step = "reset"
)

func (s Step) Deletes() bool { return s == StepDelete || s == StepSweep }

// Repeatable reports whether the current step's call carries a requestId. One that does not is never sent twice.
func (a *Action) Repeatable() bool { return a.Step == StepCreate || a.Step.Deletes() }

// Progress is how far the current step has come.
type Progress struct {
	Step      Step
	RequestID string
	SentAt    time.Time // stored before the call, so a crash can never hide one
	Operation string
}

func (a *Action) Label() string {
	if a.Verb == Delete && a.Force {
		return "Force delete"
	}
	return Sentence(string(a.Verb))
}

// Busy is the refusal that any other action on the same target gets until this one finishes.
func (a *Action) Busy() *Error {
	return Errorf(WrongState, "Another action on %s, a %s, has not finished.", a.Target.ID, a.Verb)
}
