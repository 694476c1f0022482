package actions

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

// guard holds the rules that are checked on acceptance, and again just before each call: the autopilot's switch, read-only, rights and protection.
func (r *Runner) guard(ctx context.Context, action *fleet.Action) error {
	if err := r.guardRule(ctx, action); err != nil {
		return err
	}
	target, person := action.Target, r.store.Person(action.Actor)
	switch {
	case r.opts.ReadOnly:
		return fleet.ReadOnlyRefusal()
	case !r.store.Scope().Covers(target.Project, target.Zone):
		return unwatched(target)
	case !r.store.Scope().Reads(target.Source()):
		return unreadSource(target.Source())
	case action.Verb == fleet.Create:
		if lack := person.CheckRole(access.Researcher, target.Project); lack != nil {
			return lack
		}
		return r.guardAccounts(action)
	}
	entry, err := r.store.Incarnation(ctx, target, action.CreateTime)
	if errors.Is(err, store.ErrNotFound) {
		return fleet.Errorf(fleet.NotFound, "tpuboard has not seen %s.", target)
	}
	if err != nil {
		return err
	}
	if refusal := cmp.Or(entry.ManagedRefusal(), person.Forbids(action.Verb, entry)); refusal != nil {
		return refusal
	}
	if action.RuleKind == fleet.LeaseRule && action.At == 0 {
		return r.guardLease(ctx, action, entry)
	}
	if action.Promise == fleet.Unwanted || action.RuleKind == fleet.JanitorRule {
		return r.guardUnwanted(ctx, target)
	}
	return nil
}

// guardLease holds a lease's delete to its end, and to the owner who was warned.
func (r *Runner) guardLease(ctx context.Context, action *fleet.Action, entry *fleet.Entry) error {
	rule, err := r.store.Rule(ctx, action.Rule)
	if err != nil {
		return err
	}
	if refusal := rule.Lease.Forbids(entry, r.store.Now()); refusal != nil {
		return refusal
	}
	return nil
}

// guardUnwanted holds what a janitor or a reclaim may delete.
func (r *Runner) guardUnwanted(ctx context.Context, target fleet.Name) error {
	if target.Source() != fleet.TPUSource {
		return fleet.Errorf(fleet.WrongState, "Janitors and reclaims cover queued resources alone, so it is left alone.")
	}
	switch race, err := r.store.RaceControlling(ctx, target); {
	case store.IgnoreNotFound(err) != nil:
		return err
	case err == nil && race.Race.Winner == target:
		return fleet.Errorf(fleet.WrongState, "Its race is about to race again, so it is left alone.")
	}
	if _, err := r.store.RuleInForce(ctx, fleet.KeepAliveRule, target.String()); err != nil {
		return store.IgnoreNotFound(err)
	}
	return fleet.Errorf(fleet.WrongState, "It has auto-requeue, so it is left alone.")
}

// guardRule refuses a rule's action if the rule has ended or the autopilot is paused. A requeue that has
// begun to delete is finished regardless, or its resource would be lost. So is a lease's delete that has only leftovers to clear.
func (r *Runner) guardRule(ctx context.Context, action *fleet.Action) error {
	begun := action.Status == fleet.StatusRunning && (action.At > 0 && !action.Step.Releases() || !action.SentAt.IsZero())
	if action.Rule == "" || action.Verb == fleet.Requeue && begun || action.RuleKind == fleet.LeaseRule && action.At > 0 {
		return nil
	}
	rule, errRule := r.store.Rule(ctx, action.Rule)
	pausedBy, errPause := r.store.PausedBy(ctx)
	switch err := errors.Join(errRule, errPause); {
	case err != nil:
		return err
	case rule.Forbids(action.Verb) != nil:
		return rule.Forbids(action.Verb)
	case pausedBy == "":
	case action.Verb != fleet.Create:
		return fleet.Errorf(fleet.WrongState, "%s paused the autopilot before it was sent, so nothing was done.", pausedBy)
	case !begun && !rule.Race.AskedNow(action.Target):
		return errNotYet // a refusal would put the option out of its race
	}
	return nil
}

func (r *Runner) guardAccounts(action *fleet.Action) error {
	summary, _ := r.checkSpec(action)
	return r.store.Policy().AccountProblems(r.store.Person(action.Actor), action.Target.Project, summary.Accounts).Err()
}

// guardChangedNodes checks service accounts only if a requeue changes the machines. An owner may requeue the same
// ones under the account that they had, but may not run something new under it.
func (r *Runner) guardChangedNodes(ctx context.Context, request *fleet.Entry, action *fleet.Action) error {
	own, err := r.Copy(ctx, request.Resource)
	if err != nil || r.Specs(request.Name).SameMachines(own.Spec, action.Spec) {
		return err
	}
	return r.guardAccounts(action)
}

// noteRefusal adds a refused attempt to the audit trail, and returns err unchanged.
func (r *Runner) noteRefusal(ctx context.Context, intent fleet.Intent, err error) error {
	refusal, refused := fleet.AsRefusal(err)
	person, target := r.store.Person(intent.Actor), intent.Target
	if refused && refusal.Kind == fleet.NotFound && !person.Sees(target.Project) && r.store.Scope().Covers(target.Project, target.Zone) {
		refusal = person.NoRoleIn(target.Project) // only those who see the project read this
	}
	switch {
	case !refused:
		return err
	case intent.Batch != "", intent.Rule != "":
		return err // a batch or a rule records its own refusals
	case !slices.Contains([]fleet.Kind{fleet.Permission, fleet.WrongState, fleet.Changed, fleet.OverLimit}, refusal.Kind):
		return err // bad input is not worth auditing
	}
	what := (&fleet.Action{Intent: intent}).Label()
	if failure := r.store.AddAuditEntry(ctx, fleet.AuditEntry{Actor: intent.Actor, Subject: intent.Target.String(), What: what, Reason: intent.Reason, Refusal: refusal}); failure != nil {
		r.opts.Log.Error("cannot record a refusal", "error", failure)
	}
	return err
}

// Abandon stops following an action, and frees its target. It cannot undo a call that was sent.
func (r *Runner) Abandon(ctx context.Context, action *fleet.Action, actor string) error {
	if lack := r.store.Person(actor).CheckRole(access.Admin, action.Target.Project); lack != nil {
		return lack
	}
	err := r.store.AbandonAction(ctx, action.ID, fleet.Errorf(fleet.Other, "Abandoned by %s. Anything already sent to Google may still take effect.", actor))
	if errors.Is(err, store.ErrFinished) {
		return fleet.Errorf(fleet.WrongState, "That action has already finished.")
	}
	return err
}
