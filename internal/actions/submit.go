package actions

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/text"
	"tpuboard/store"
)

// Submit checks an intent and stores it. Once it returns an action, that action survives a crash.
// A spec's faults come back as fleet.Problems.
func (r *Runner) Submit(ctx context.Context, intent fleet.Intent) (*fleet.Action, error) {
	return r.accept(ctx, intent, "", r.prepare)
}

// accept starts the plan at the first step of the given kind, or else at its beginning.
func (r *Runner) accept(ctx context.Context, intent fleet.Intent, first fleet.Step, prepare func(context.Context, *fleet.Action) error) (*fleet.Action, error) {
	// One at a time, so that a form which is sent twice finds the first action by its idempotency key.
	r.submitting.Lock()
	defer r.submitting.Unlock()
	if earlier, err := r.repeated(ctx, intent); !errors.Is(err, store.ErrNotFound) {
		return earlier, err
	}
	action := &fleet.Action{Intent: intent, ID: uuid.NewString()}
	if err := prepare(ctx, action); err != nil {
		return nil, r.noteRefusal(ctx, intent, err)
	}
	planning, err := r.planning(ctx, action)
	if err != nil {
		return nil, err
	}
	plan := r.driver(action.Target).Plan(planning)
	action.Progress = progressAt(action.ID, plan, max(plan.Index(first), 0))
	if action.Spec != nil {
		summary, _ := r.checkSpec(action)
		action.Shape, action.Tier = summary.Shape, summary.Tier
	}
	if err := r.endWait(ctx, planning); err != nil {
		return nil, err
	}
	if err := r.store.AddAction(ctx, action); err != nil {
		return nil, err
	}
	r.opts.Log.Info("action accepted", "id", action.ID, "verb", action.Verb, "target", action.Target.String(), "actor", action.Actor)
	select {
	case r.submitted <- struct{}{}:
	default:
	}
	return action, nil
}

// repeated returns the action that has the intent's idempotency key, or store.ErrNotFound.
func (r *Runner) repeated(ctx context.Context, intent fleet.Intent) (*fleet.Action, error) {
	earlier, err := r.store.ActionByIdempotencyKey(ctx, intent.Actor, intent.IdempotencyKey)
	if err == nil && (earlier.Verb != intent.Verb || earlier.Target != intent.Target) {
		return nil, fleet.Errorf(fleet.Invalid, "That idempotency key was already used, to %s %s.", earlier.Verb, earlier.Target)
	}
	return earlier, err
}

func (r *Runner) prepare(ctx context.Context, action *fleet.Action) error {
	if !action.Verb.Known() {
		return fleet.Errorf(fleet.Invalid, "%q is not a verb. Use one of %s.", action.Verb, fleet.VerbNames())
	}
	switch {
	case action.Force && action.Verb != fleet.Delete && action.Verb != fleet.Requeue:
		return fleet.Errorf(fleet.Invalid, "Only a delete or a requeue takes force.")
	case len(action.Nodes) > 0 && action.Verb != fleet.Maintain:
		return fleet.Errorf(fleet.Invalid, "Only maintain takes nodes. A %s applies to the whole target.", action.Verb)
	case utf8.RuneCountInString(action.Reason) > fleet.MaxNote:
		return fleet.Errorf(fleet.Invalid, "A reason has up to %d characters.", fleet.MaxNote)
	case action.Verb == fleet.Create:
		return r.prepareCreate(ctx, action)
	case action.Spec != nil && action.Verb != fleet.Requeue:
		return fleet.Errorf(fleet.Invalid, "Only a create or a requeue takes a spec.")
	}
	entry, err := r.store.Find(ctx, action.Target)
	switch {
	case store.IgnoreNotFound(err) != nil:
		return err
	case err != nil, !r.store.Person(action.Actor).Sees(action.Target.Project):
		return fleet.Errorf(fleet.NotFound, "tpuboard has not seen %s.", action.Target)
	case !action.CreateTime.IsZero() && !action.CreateTime.Equal(entry.CreateTime):
		return fleet.Replaced(action.Target)
	}
	action.CreateTime = entry.CreateTime
	if err := r.guard(ctx, action); err != nil {
		return err
	}
	if refusal := r.Refusal(entry, action.Verb, action.Force); refusal != nil {
		return refusal
	}
	switch action.Verb {
	case fleet.Requeue:
		err = r.prepareRequeue(ctx, entry, action)
	case fleet.Delete:
		if !action.Force && !entry.HoldsHardware() {
			action.Promise = cmp.Or(action.Promise, fleet.NothingRuns)
		}
	case fleet.Maintain:
		action.Nodes, err = nodesToMaintain(entry, action.Nodes)
	}
	if err != nil || !action.Verb.BringsChips() {
		return err
	}
	return r.guardLimit(ctx, action, entry.Facts)
}

// nodesToMaintain fixes the choice now, so that maintenance announced later is not started unasked.
func nodesToMaintain(entry *fleet.Entry, chosen []string) ([]string, error) {
	var possible []string
	for _, node := range entry.Maintainable() {
		possible = append(possible, node.Name.ID)
	}
	for _, id := range chosen {
		if !slices.Contains(possible, id) {
			return nil, fleet.Errorf(fleet.WrongState, "%q has no maintenance that can be started now. These do: %s.", id, strings.Join(possible, ", "))
		}
	}
	return slices.DeleteFunc(possible, func(id string) bool { return len(chosen) > 0 && !slices.Contains(chosen, id) }), nil
}

func (r *Runner) prepareCreate(ctx context.Context, action *fleet.Action) (err error) {
	if action.Spec == nil {
		return fleet.Errorf(fleet.Invalid, "A create needs a spec.")
	}
	if action.Spec, err = r.Specs(action.Target).Inputs(action.Spec); err != nil {
		return err
	}
	if r.opts.ReadOnly {
		return fleet.ReadOnlyRefusal()
	}
	problems, err := r.check(ctx, action.Actor, action.Target, action.Spec, query.Replaced{Race: action.Rule})
	if err != nil {
		return err
	}
	return problems.Err()
}

// Check lists what stands in the way of a create. rivals are waiting requests that it would race, and so is not added to under a limit.
func (r *Runner) Check(ctx context.Context, actor string, target fleet.Name, spec fleet.RawSpec, rivals ...fleet.Name) (fleet.Problems, error) {
	return r.check(ctx, actor, target, spec, query.Replaced{Names: rivals})
}

func (r *Runner) check(ctx context.Context, actor string, target fleet.Name, spec fleet.RawSpec, replaced query.Replaced) (fleet.Problems, error) {
	now, scope := r.store.Now(), r.store.Scope()
	summary, problems := r.Specs(target).Check(target, spec, now)
	person := r.store.Person(actor)
	if lack := person.CheckRole(access.Researcher, target.Project); lack != nil && slices.Contains(scope.Projects, target.Project) {
		return fleet.Problems{{Field: fleet.FieldProject, Kind: lack.Kind, Message: lack.Message}}, nil
	}
	switch {
	case problems.Of(fleet.FieldProject)+problems.Of(fleet.FieldZone) != "":
	case !slices.Contains(scope.Projects, target.Project):
		problems.Addf(fleet.FieldProject, "This server does not watch project %s.", target.Project)
	case !scope.Covers(target.Project, target.Zone):
		problems.Addf(fleet.FieldZone, "This server watches only %s.", text.Listed(scope.Zones))
	}
	if refusal := r.SourceRefusal(target.Source(), target.Project); refusal != nil {
		problems = append(fleet.Problems{{Field: fleet.FieldProject, Kind: refusal.Kind, Message: refusal.Message}}, problems...)
	}
	if person.Sees(target.Project) {
		problems = append(r.store.Policy().AccountProblems(person, target.Project, summary.Accounts), problems...)
	}
	snapshot, err := r.store.Snapshot(ctx)
	if err != nil {
		return problems, err
	}
	if !snapshot.Feeds.Stale(target, now) { // stale data cannot show which names are taken, so Google decides
		problems = append(problems, snapshot.Conflicts(target, summary.Members)...)
	}
	if len(problems) > 0 && (!summary.Shape.Known() || !person.Sees(target.Project)) {
		return problems, nil // too little of it is right to hold against a limit
	}
	overLimit, err := r.limitProblems(ctx, actor, target.Project, summary, replaced)
	return append(problems, overLimit...), err
}
