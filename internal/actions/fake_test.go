package actions_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

var (
	queued   = fleet.State{Word: "QUEUED", Stage: fleet.Queued}
	up       = fleet.State{Word: "UP", Stage: fleet.Up}
	ended    = fleet.State{Word: "ENDED", Stage: fleet.Ended, Cause: fleet.Preempted}
	deleting = fleet.State{Word: "DELETING", Stage: fleet.Deleting}
)

// reply scripts the answer to one Send. The zero value does the work at once, and says so.
type reply struct {
	err      fleet.Kind // what Send returns. Nothing has happened, unless lost is set
	lost     bool       // the call took effect, and its reply did not arrive
	noEffect bool       // the operation leaves the resource as it was
	pending  bool       // the operation is not done
	failure  fleet.Kind // the operation's error
	forgets  bool       // the operation can be neither read nor listed
}

// fake is a source whose replies are scripted. It is both Driver and Specs.
type fake struct {
	now        func() time.Time
	replies    []reply
	plan       fleet.Plan // in place of the verb's usual one
	readErr    fleet.Kind // what every Get returns
	resources  map[fleet.Name]fleet.Observation
	operations []fleet.Operation
	sent       []fleet.Progress
	onSend     func(*fleet.Action)
}

func failure(kind fleet.Kind) *fleet.Error {
	return &fleet.Error{Kind: kind, Message: string(kind), Upstream: true}
}

// put makes a new incarnation, with the label of the action that made it.
func (f *fake) put(name fleet.Name, state fleet.State, actionID string) {
	facts := fleet.Facts{State: state, Labels: map[string]string{fleet.ActionLabel: actionID}}
	f.resources[name] = fleet.Observation{Name: name, CreateTime: f.now(), Facts: facts, Document: []byte(`{}`)}
}

func (f *fake) setState(name fleet.Name, state fleet.State) {
	found := f.resources[name]
	found.Facts.State = state
	f.resources[name] = found
}

func (f *fake) Refusal(_ fleet.Name, facts fleet.Facts, verb fleet.Verb, force bool) *fleet.Error {
	if verb == fleet.Delete && facts.State == up && !force {
		return failure(fleet.WrongState)
	}
	return nil
}

func (f *fake) Plan(p fleet.Planning) fleet.Plan {
	verb, target := p.Action.Verb, p.Action.Target
	create := fleet.Call{Step: fleet.StepCreate, Repeatable: true, Makes: target.String()}
	deletes := fleet.Plan{{Step: fleet.StepDelete, Repeatable: true}, {Step: fleet.StepSweep, Repeatable: true}}
	switch {
	case f.plan != nil:
		return slices.Clone(f.plan)
	case verb == fleet.Create:
		return fleet.Plan{create}
	case verb == fleet.Delete:
		return deletes
	case verb == fleet.Requeue:
		return append(deletes, create)
	}
	return fleet.Plan{{Step: fleet.Step(verb)}}
}

func (f *fake) Send(_ context.Context, action *fleet.Action) (fleet.Operation, error) {
	f.onSend(action)
	f.sent = append(f.sent, action.Progress)
	var next reply
	if len(f.replies) > 0 {
		next, f.replies = f.replies[0], f.replies[1:]
	}
	if next.err != "" {
		return fleet.Operation{}, failure(next.err)
	}
	operation := fleet.Operation{Name: fmt.Sprint("operation-", len(f.sent)), Created: f.now(), Done: !next.pending}
	switch {
	case action.Step == fleet.StepCreate:
		operation.Step = fleet.StepCreate
	case action.Step.Deletes():
		operation.Step = fleet.StepDelete
	}
	if next.failure == "" && !next.noEffect {
		if err := f.apply(action); err != nil {
			return fleet.Operation{}, err
		}
	}
	stored := operation
	if next.failure != "" {
		stored.Error = failure(next.failure)
	}
	if !next.forgets {
		f.operations = append(f.operations, stored)
	}
	if next.lost {
		return fleet.Operation{}, failure(fleet.Unavailable)
	}
	return operation, nil
}

func (f *fake) apply(action *fleet.Action) error {
	name, err := fleet.ParseName(cmp.Or(action.Plan[action.At].Part, action.Target.String()))
	if action.Step.Deletes() {
		delete(f.resources, name)
	}
	if action.Step != fleet.StepCreate {
		return nil
	}
	if _, taken := f.resources[name]; taken || err != nil {
		return cmp.Or[error](err, failure(fleet.Exists))
	}
	f.put(name, queued, action.ID)
	return nil
}

func (f *fake) Operation(_ context.Context, name string) (fleet.Operation, error) {
	for _, operation := range f.operations {
		if operation.Name == name {
			return operation, nil
		}
	}
	return fleet.Operation{}, failure(fleet.NotFound)
}

func (f *fake) Operations(context.Context, fleet.Name) ([]fleet.Operation, error) {
	return f.operations, nil
}

func (f *fake) Get(_ context.Context, name fleet.Name) (fleet.Observation, error) {
	found, exists := f.resources[name]
	if !exists || f.readErr != "" {
		return fleet.Observation{}, failure(cmp.Or(f.readErr, fleet.NotFound))
	}
	return found, nil
}

func (f *fake) Members(_ context.Context, name fleet.Name) (members []fleet.Observation, _ error) {
	for _, found := range f.resources {
		if found.Facts.PartOf == name {
			members = append(members, found)
		}
	}
	return members, nil
}

func (f *fake) Fate(context.Context, *fleet.Resource) (fleet.Fate, error) { return fleet.Fate{}, nil }

func (f *fake) Listed(_ context.Context, name fleet.Name) (bool, error) {
	_, listed := f.resources[name]
	return listed, nil
}

// Check reads a spec that is just a tier and an accelerator type.
func (f *fake) Check(_ fleet.Name, raw fleet.RawSpec, _ time.Time) (summary fleet.SpecSummary, problems fleet.Problems) {
	var spec struct{ Tier, Type string }
	if err := json.Unmarshal(raw, &spec); err != nil || spec.Type == "" {
		problems.Addf(fleet.FieldType, "It needs a type.")
	}
	return fleet.SpecSummary{Tier: fleet.Tier(spec.Tier), Shape: fleet.Shape{Type: spec.Type}}, problems
}

func (f *fake) Inputs(spec fleet.RawSpec) (fleet.RawSpec, error) { return spec, nil }

func (f *fake) Copy(_ fleet.Name, from fleet.SpecSources) (fleet.Copy, error) {
	return fleet.Copy{Spec: from.Spec}, nil
}

func (f *fake) SameMachines(a, b fleet.RawSpec) bool { return slices.Equal(a, b) }

func (f *fake) WithoutDeadline(spec fleet.RawSpec, _ time.Time) (fleet.RawSpec, error) {
	return spec, nil
}

func (f *fake) ForRace(fleet.Race, fleet.Name, time.Time) (fleet.RawSpec, fleet.Problems) {
	return spotSpec, nil
}
