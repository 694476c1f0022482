package fleet

import (
	"maps"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/text"
)

type Verb string

const (
	Create   Verb = "create"
	Delete   Verb = "delete"
	Reset    Verb = "reset"
	Requeue  Verb = "requeue"
	Maintain Verb = "maintain"
	Stop     Verb = "stop"
	Start    Verb = "start"
)

type verbInfo struct {
	label, doing string
}

var verbs = map[Verb]verbInfo{
	Create:   {"Create", "Creating"},
	Delete:   {"Delete", "Deleting"},
	Reset:    {"Reset", "Resetting"},
	Requeue:  {"Requeue", "Requeueing"},
	Maintain: {"Start maintenance", "In maintenance"},
	Stop:     {"Stop", "Stopping"},
	Start:    {"Start", "Starting"},
}

func (v Verb) Label() string { return verbs[v].label }

// Doing is the verb as a row shows it while the action is under way.
func (v Verb) Doing() string { return verbs[v].doing }

func (v Verb) Known() bool { return v.Label() != "" }

// BringsChips reports a verb after which someone may hold chips that they did not before.
func (v Verb) BringsChips() bool { return v == Create || v == Requeue || v == Start }

func Verbs() []Verb { return slices.Sorted(maps.Keys(verbs)) }

func VerbNames() string {
	var names []string
	for _, verb := range Verbs() {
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
	CreateTime time.Time
	// Force lets a delete, or the requeue of a request that lacks nodes, end running hardware.
	Force   bool
	Promise Promise
	// Spec is what a create makes. A requeue rebuilds its own, unless it is given one.
	Spec RawSpec
	// Nodes are the short ids of those to maintain. None means all that can be.
	Nodes []string
	// Batch ties together the actions of one bulk action.
	Batch          string
	Reason         string
	Actor          string
	IdempotencyKey string
	// Rule is the id of the autopilot's rule that filed it, with its author as the actor.
	Rule     string
	RuleKind RuleKind
}

// Promise is what a person was told of an action's target. It is checked again just before each call.
type Promise string

const (
	NothingRuns Promise = "nothing-runs"
	// Unwanted is a reclaim's promise: nothing runs, it has ended, and it is not kept alive.
	Unwanted Promise = "unwanted"
	// StillEnded is a race's promise about its preempted winner: nothing runs, and nobody has brought it back.
	StillEnded Promise = "still-ended"
)

// OnlyEnded reports a promise that nothing but what has ended is deleted.
func (p Promise) OnlyEnded() bool { return p == Unwanted || p == StillEnded }

// Action is an accepted intent, with all that is needed to resume it after a crash.
type Action struct {
	Intent
	Key    int64
	ID     string
	Status Status
	Error  *Error
	// HasSpec is set even where a list has left Spec out.
	HasSpec bool
	// Shape and Tier are those of Spec.
	Shape Shape
	Tier  Tier
	// Warnings say what a requeue's spec may lack of the original.
	Warnings []string
	Progress
	AcceptedAt time.Time
	FinishedAt time.Time
	// Made is the key of the resource that a create turned out to make.
	Made int64
	// Original is what a requeue replaces, so that its owner is known while it is gone. Only a snapshot's actions have it.
	Original *Resource
}

// LostOriginal reports a requeue that deleted its request, and did not succeed in making the next.
func (a *Action) LostOriginal() bool {
	return a.Verb == Requeue && a.Step == StepCreate && a.Status.Finished() && a.Status != StatusSucceeded
}

// OriginalGone is shown with an action for which LostOriginal is true.
const OriginalGone = "The original request is deleted. Its spec is kept on the activity page, to edit and try again."

func (a *Action) Label() string {
	if a.Verb == Delete && a.Force {
		return "Force delete"
	}
	return a.Verb.Label()
}

// By names the actor, and the rule if one acted for them.
func (a *Action) By() string {
	if a.Rule == "" {
		return a.Actor
	}
	return a.Actor + "'s " + strings.ToLower(a.RuleKind.Label())
}

// Busy is the refusal that any other action on the same target gets until this one finishes.
func (a *Action) Busy() *Error {
	return Errorf(WrongState, "Another action on %s has not finished: %s, by %s.", a.Target.ID, strings.ToLower(a.Label()), a.By())
}

// MaxBulk is how many resources one bulk action takes.
const MaxBulk = 500

func TooManyForBulk(count int) *Error {
	return Errorf(Invalid, "That is %s resources, and a bulk action takes up to %d. Narrow the filter.", text.Number(count), MaxBulk)
}

// Accepted is false for an attempt that was refused on submission, and is stored only as a record of that.
func (a *Action) Accepted() bool { return a.Step != "" }

// HeldUp reports an action that should have reached Google by now, and has not.
func (a *Action) HeldUp(now time.Time) bool {
	return a.Status == StatusPending && now.Sub(a.AcceptedAt) > 5*time.Second
}

// ActionLabel holds the action's id on what a create makes, so that tpuboard can recognise it after a crash.
const ActionLabel = "tpuboard-action"

func BulkVerbs() []Verb { return []Verb{Requeue, Reset, Delete} }
