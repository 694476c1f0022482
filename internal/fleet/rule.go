package fleet

import (
	"cmp"
	"slices"
	"time"

	"tpuboard/internal/text"
)

type RuleKind string

const (
	KeepAliveRule RuleKind = "keep-alive"
	RaceRule      RuleKind = "race"
	JanitorRule   RuleKind = "janitor"
	LeaseRule     RuleKind = "lease"
)

func (k RuleKind) Label() string {
	return map[RuleKind]string{KeepAliveRule: "Auto-requeue", RaceRule: "Race", JanitorRule: "Janitor", LeaseRule: "Lease"}[k]
}

// Lapsed completes a sentence about a resource whose rule has stopped.
func (k RuleKind) Lapsed() string {
	switch k {
	case LeaseRule:
		return "no longer has a lease"
	case RaceRule:
		return "will not be raced for again"
	}
	return "no longer has auto-requeue"
}

type RuleStatus string

const (
	RuleRunning   RuleStatus = "running"
	RuleStopped   RuleStatus = "stopped"
	RaceWon       RuleStatus = "won"
	RaceFailed    RuleStatus = "failed"
	RaceCancelled RuleStatus = "cancelled"
	LeaseEnded    RuleStatus = "ended" // its time was up
)

// Rule is a lasting instruction to the autopilot, which acts with its author's current rights. It is stored as JSON. What it
// has done is read from the actions that name it, so a crash cannot make the two disagree.
type Rule struct {
	ID      string     `json:"id"`
	Kind    RuleKind   `json:"kind"`
	Author  string     `json:"author"`
	Project string     `json:"project"` // for a race, that of its first option
	Made    time.Time  `json:"made"`
	Status  RuleStatus `json:"status"`
	// Next is its next step, due at NextAt if that is known, or why it has ended.
	Next   string     `json:"next,omitempty"`
	NextAt time.Time  `json:"nextAt,omitzero"`
	Reason RuleReason `json:"reason,omitempty"` // Next as a code; empty in a rule stored by an earlier release
	// GaveUp marks a rule that ended because it could not go on.
	GaveUp bool `json:"gaveUp,omitempty"`
	// Finished is later than a race's result, by the time that it takes to cancel its other options. One that races again stays in force while its winner runs.
	Finished time.Time `json:"finished,omitzero"`

	KeepAlive KeepAlive `json:"keepAlive,omitzero"`
	Race      Race      `json:"race,omitzero"`
	Janitor   Janitor   `json:"janitor,omitzero"`
	Lease     Lease     `json:"lease,omitzero"`
}

type KeepAlive struct {
	Target Name `json:"target"`
	// Watching is the createTime of the incarnation that it is keeping alive.
	Watching time.Time     `json:"watching"`
	Grace    time.Duration `json:"grace"`
	Until    time.Time     `json:"until"`
	PerHour  int           `json:"perHour"`
	PerDay   int           `json:"perDay"`
	// DropDeadline leaves a deadline that is a fixed time out of each requeue.
	DropDeadline bool `json:"dropDeadline,omitempty"`
	// Warnings are the gaps in the spec, as they were when the rule was made.
	Warnings []string `json:"warnings,omitempty"`
	// Create is the id of the action that is to make the target, until that has made it.
	Create string `json:"create,omitempty"`
	// FormKey identifies the form that set it, so that a second post of that form is no error.
	FormKey string `json:"formKey,omitempty"`
}

type Janitor struct {
	After time.Duration `json:"after"`
	// Armed is false while it only shows what it would delete.
	Armed bool `json:"armed,omitempty"`
}

func (r *Rule) InForce() bool { return r.Finished.IsZero() }

// Controls reports whether the rule is a race that may yet cancel or replace what has this name. No keep-alive acts on that meanwhile.
func (r *Rule) Controls(name Name) bool {
	return r.InForce() && r.Race.Option(name) != nil && (name != r.Race.Winner || r.Race.Again.On())
}

// Within is the rule as it is shown to someone who sees only these projects, or nil if they see none of it. A race loses its other options.
func (r *Rule) Within(projects []string) *Rule {
	hidden := func(option RaceOption) bool { return !slices.Contains(projects, option.Target.Project) }
	if !slices.ContainsFunc(r.Race.Options, hidden) {
		if !slices.Contains(projects, r.Project) {
			return nil
		}
		return r
	}
	part := *r
	race := &part.Race
	race.Options = slices.DeleteFunc(slices.Clone(race.Options), hidden)
	if len(race.Options) == 0 {
		return nil
	}
	race.Hidden += len(r.Race.Options) - len(race.Options)
	race.Warnings, part.Project = nil, race.Options[0].Target.Project
	part.Next = "It also has " + text.Count(race.Hidden, "option") + " in projects that you cannot see."
	if race.Option(race.Winner) == nil {
		race.Winner = Name{}
	}
	if race.Option(race.Round.Former) == nil {
		race.Round.Former, race.Round.FormerResource = Name{}, 0
	}
	return &part
}

// Target is the resource of a keep-alive or a lease. It is zero for any other rule.
func (r *Rule) Target() Name { return cmp.Or(r.KeepAlive.Target, r.Lease.Target) }

// Kept is Target, or for a race its winner.
func (r *Rule) Kept() Name { return cmp.Or(r.Target(), r.Race.Winner) }

// Subject is a resource's full name or a Location, as in an AuditEntry.
func (r *Rule) Subject() string {
	if r.Kind == KeepAliveRule || r.Kind == LeaseRule {
		return r.Target().String()
	}
	return Location(r.Project, AllZones)
}

// Title names what the rule is about.
func (r *Rule) Title() string {
	return map[RuleKind]string{KeepAliveRule: r.KeepAlive.Target.ID, RaceRule: r.Race.RequestID, JanitorRule: r.Project, LeaseRule: r.Lease.Target.ID}[r.Kind]
}

// Forbids says why a rule no longer wants an action that it filed.
func (r *Rule) Forbids(verb Verb) *Error {
	switch {
	case !r.InForce():
	case r.Kind == JanitorRule && !r.Janitor.Armed:
	case r.Kind == RaceRule && verb == Create && r.Status != RuleRunning: // the race is over, and only cancels its options now
	default:
		return nil
	}
	return Errorf(WrongState, "Its rule had ended before it was sent, so nothing was done.")
}

// Spent counts a rule's actions within a period before now. Each counts from when it
// finished, so that slow ones cannot exceed the budget.
func Spent(filed []*Action, period time.Duration, now time.Time) int {
	return len(slices.DeleteFunc(slices.Clone(filed), func(a *Action) bool { return a.Status.Finished() && now.Sub(a.FinishedAt) >= period }))
}
