package actions

import (
	"context"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// Source is all that the runner needs of one of Google's APIs.
type Source struct {
	Driver Driver
	Specs  Specs
}

// Driver makes a source's calls. Its errors are fleet.Errors. If fleet.IsGone, Google says that the resource does not exist.
// If fleet.IsUnclear, the call may have taken effect. After any other error it did not.
type Driver interface {
	// Refusal says why Google would not take a verb for a resource with these facts. It is nil when it would.
	Refusal(name fleet.Name, facts fleet.Facts, verb fleet.Verb, force bool) *fleet.Error
	Plan(fleet.Planning) fleet.Plan
	// Send makes the action's current call. What a create makes carries the action's id in fleet.ActionLabel.
	// An operation that is done and has no name means that there was nothing left to do.
	Send(ctx context.Context, action *fleet.Action) (fleet.Operation, error)
	Operation(ctx context.Context, name string) (fleet.Operation, error)
	// Operations lists those that Google still holds for the resource.
	Operations(ctx context.Context, name fleet.Name) ([]fleet.Operation, error)
	Get(ctx context.Context, name fleet.Name) (fleet.Observation, error)
	Members(ctx context.Context, name fleet.Name) ([]fleet.Observation, error)
	// Listed reports whether the zone's list has the name. It is used to double-check a 404.
	Listed(ctx context.Context, name fleet.Name) (bool, error)
	store.FateFinder
}

// Specs reads and edits a source's specs. It does no I/O.
type Specs interface {
	// Check summarises a spec and validates it.
	Check(target fleet.Name, spec fleet.RawSpec, now time.Time) (fleet.SpecSummary, fleet.Problems)
	// Inputs leaves out what only Google may set.
	Inputs(spec fleet.RawSpec) (fleet.RawSpec, error)
	Copy(name fleet.Name, from fleet.SpecSources) (fleet.Copy, error)
	// SameMachines reports whether two specs ask for the same machines, whatever their tier and deadline.
	SameMachines(a, b fleet.RawSpec) bool
	// WithoutDeadline leaves out a deadline that is a fixed time.
	WithoutDeadline(spec fleet.RawSpec, now time.Time) (fleet.RawSpec, error)
	// ForRace returns the spec to send for the option with this target, and any problems that only a race has. It is nil if it cannot be read.
	ForRace(race fleet.Race, target fleet.Name, requested time.Time) (fleet.RawSpec, fleet.Problems)
}

func (r *Runner) driver(name fleet.Name) Driver { return r.sources[name.Source()].Driver }

// Specs returns the Specs of the name's source.
func (r *Runner) Specs(name fleet.Name) Specs { return r.sources[name.Source()].Specs }

// checkSpec checks an action's spec as of now.
func (r *Runner) checkSpec(action *fleet.Action) (fleet.SpecSummary, fleet.Problems) {
	return r.Specs(action.Target).Check(action.Target, action.Spec, r.store.Now())
}
