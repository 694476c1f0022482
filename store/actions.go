package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"tpuboard/internal/fleet"
)

// ErrFinished means that someone else has ended the action, by abandoning it.
var ErrFinished = errors.New("the action has already finished")

const (
	selectActions = actionsUpToSpec + withValues + `spec` + actionsAfterSpec
	// selectActionsWithoutSpec is for lists, in which specs would take most of the time and memory.
	selectActionsWithoutSpec = actionsUpToSpec + `''` + actionsAfterSpec

	actionsUpToSpec  = `SELECT key, id, actor, reason, idempotency_key, verb, target, create_time, force, `
	actionsAfterSpec = `, spec NOT IN ('', 'null'), nodes, batch, status, error,
		step, request_id, sent_at, last_sent_at, operation, made, accepted_at, finished_at, rule, rule_kind, promise, warnings, doubt, plan, plan_at, shape, tier
	FROM actions `
)

func scanAction(rows *sql.Rows) (*fleet.Action, error) {
	a := &fleet.Action{}
	err := rows.Scan(&a.Key, &a.ID, &a.Actor, &a.Reason, &a.IdempotencyKey, &a.Verb, fullName{&a.Target}, nanos{&a.CreateTime}, &a.Force,
		wholeValue(&a.Spec), &a.HasSpec, asJSON(&a.Nodes), &a.Batch, &a.Status, asJSON(&a.Error), &a.Step, &a.RequestID, nanos{&a.SentAt}, nanos{&a.LastSentAt}, &a.Operation, &a.Made,
		nanos{&a.AcceptedAt}, nanos{&a.FinishedAt}, &a.Rule, &a.RuleKind, &a.Promise, asJSON(&a.Warnings), asJSON(&a.Doubt),
		asJSON(&a.Plan), &a.At, asJSON(&a.Shape), &a.Tier)
	if a.Error != nil {
		a.Error.Aftermath = a.Aftermath()
	}
	a.Warnings = append(a.Warnings, a.Plan.SkippedParts()...)
	return a, err
}

// AddAction stores a new action, unless its target already has an unfinished one.
func (s *Store) AddAction(ctx context.Context, a *fleet.Action) error {
	return s.write(ctx, func(t *tx) error {
		busy, err := findOne(ctx, t, scanAction, selectActions+`WHERE target = +? AND finished_at = 0`, a.Target.String())
		if err == nil {
			return busy.Busy()
		}
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		a.Status = fleet.StatusPending
		return t.insertAction(ctx, a)
	})
}

// AddRefusal records an action that failed before it was accepted.
func (s *Store) AddRefusal(ctx context.Context, a *fleet.Action, refusal *fleet.Error) error {
	return s.write(ctx, func(t *tx) error {
		a.Status, a.Error, a.FinishedAt = fleet.StatusFailed, refusal, t.now
		return t.insertAction(ctx, a)
	})
}

func (t *tx) insertAction(ctx context.Context, a *fleet.Action) error {
	spec, err := t.cutValuesOf(ctx, asJSON(&a.Spec))
	if err != nil {
		return err
	}
	t.visible, a.AcceptedAt, a.HasSpec = true, t.now, a.Spec != nil
	t.edited.actions = append(t.edited.actions, a.ID)
	a.Key, err = t.insert(ctx, `
		INSERT INTO actions (id, actor, reason, idempotency_key, verb, target, create_time, force, spec, nodes, batch, status, error, step, request_id, accepted_at, finished_at,
			rule, rule_kind, promise, warnings, plan, plan_at, shape, tier, cuts)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		a.ID, a.Actor, a.Reason, a.IdempotencyKey, a.Verb, a.Target.String(), at(a.CreateTime), a.Force, string(spec.rest), asJSON(&a.Nodes), a.Batch,
		a.Status, asJSON(&a.Error), a.Step, a.RequestID, at(a.AcceptedAt), at(a.FinishedAt), a.Rule, a.RuleKind, a.Promise, asJSON(&a.Warnings),
		asJSON(&a.Plan), a.At, asJSON(&a.Shape), a.Tier, spec.cuts)
	if err != nil {
		return err
	}
	return t.touchAction(ctx, a.ID)
}

// AdvanceAction records progress. Once it has returned for a SentAt, the call may be made.
func (s *Store) AdvanceAction(ctx context.Context, id string, progress fleet.Progress) error {
	return s.changeUnfinished(ctx, id, `status = 'running', plan = ?, plan_at = ?, step = ?, request_id = ?, sent_at = ?, last_sent_at = ?, operation = ?, doubt = ?`,
		asJSON(&progress.Plan), progress.At, progress.Step, progress.RequestID, at(progress.SentAt), at(progress.LastSentAt), progress.Operation, asJSON(&progress.Doubt))
}

// SetForce records a choice that was left until the call.
func (s *Store) SetForce(ctx context.Context, id string, force bool) error {
	return s.changeUnfinished(ctx, id, `force = ?`, force)
}

// SetPlan stores what an action from an earlier release lacks: its plan, and the shape and tier of its spec.
func (s *Store) SetPlan(ctx context.Context, a *fleet.Action) error {
	return s.changeUnfinished(ctx, a.ID, `plan = ?, plan_at = ?, shape = ?, tier = ?`, asJSON(&a.Plan), a.At, asJSON(&a.Shape), a.Tier)
}

func (s *Store) FinishAction(ctx context.Context, id string, plan fleet.Plan, status fleet.Status, failure *fleet.Error) error {
	return s.changeUnfinished(ctx, id, `plan = ?, status = ?, error = ?, finished_at = ?`, asJSON(&plan), status, asJSON(&failure), at(s.Now()))
}

// AbandonAction ends an action as failed if nothing was sent, and otherwise as unknown. One
// statement decides and writes that, so no call can be sent in between.
func (s *Store) AbandonAction(ctx context.Context, id string, why *fleet.Error) error {
	return s.changeUnfinished(ctx, id, `status = iif(status = 'pending', 'failed', 'unknown'), error = ?, finished_at = ?`, asJSON(&why), at(s.Now()))
}

func (s *Store) changeUnfinished(ctx context.Context, id, set string, args ...any) error {
	return s.write(ctx, func(t *tx) error { return t.changeUnfinished(ctx, id, set, args...) })
}

func (t *tx) changeUnfinished(ctx context.Context, id, set string, args ...any) error {
	unfinished, err := queryValue(ctx, t, scanValue[bool], `SELECT finished_at = 0 FROM actions WHERE id = ?`, id)
	if err != nil || !unfinished {
		return cmp.Or(err, ErrFinished)
	}
	t.visible, t.edited.actions = true, append(t.edited.actions, id)
	if err := t.exec(ctx, `UPDATE actions SET `+set+` WHERE id = ?`, append(args, id)...); err != nil {
		return err
	}
	if err := t.touchAction(ctx, id); err != nil {
		return err
	}
	t.ended, err = findOne(ctx, t, scanAction, selectActions+`WHERE id = ? AND finished_at != 0`, id)
	if err != nil {
		return IgnoreNotFound(err)
	}
	return t.announceAction(ctx, t.ended)
}

// Action returns ErrNotFound for an id that is not stored.
func (s *Store) Action(ctx context.Context, id string) (*fleet.Action, error) {
	return findOne(ctx, s.reader, scanAction, selectActions+`WHERE id = ?`, id)
}

func (s *Store) ActionByIdempotencyKey(ctx context.Context, actor, key string) (*fleet.Action, error) {
	return findOne(ctx, s.reader, scanAction, selectActions+`WHERE actor = ? AND idempotency_key = ? AND idempotency_key != ''`, actor, key)
}

func (s *Store) UnfinishedActions(ctx context.Context) ([]*fleet.Action, error) {
	return queryAll(ctx, s.reader, scanAction, selectActions+`WHERE finished_at = 0 ORDER BY key`)
}

// Actions lists them newest first, without specs.
func (s *Store) Actions(ctx context.Context, page Page) ([]*fleet.Action, error) {
	return queryAll(ctx, s.history.searches, scanAction,
		selectActionsWithoutSpec+`WHERE key IN (SELECT a.key FROM `+actionsWithin+` WHERE +a.key < ? ORDER BY +a.key DESC LIMIT ?) ORDER BY key DESC`,
		s.prefixesOf(page.Projects), page.before(), page.Limit)
}

func (s *Store) CountActions(ctx context.Context, projects []string) (int, error) {
	return queryValue(ctx, s.history.searches, scanValue[int], `SELECT count(*) FROM `+actionsWithin, s.prefixesOf(projects))
}

const latestOnTarget = `WHERE target = +? ORDER BY key DESC LIMIT +?`

// ActionsOn lists the latest actions on a name, newest first.
func (s *Store) ActionsOn(ctx context.Context, target fleet.Name, limit int) ([]*fleet.Action, error) {
	return queryAll(ctx, s.reader, scanAction, selectActions+latestOnTarget, target.String(), limit)
}

// Creator is the action that made a resource, or ErrNotFound for one that was made elsewhere.
func (s *Store) Creator(ctx context.Context, r *fleet.Resource) (*fleet.Action, error) {
	return findOne(ctx, s.reader, scanAction, selectActions+`WHERE target = ? AND made = ?`, r.Name.String(), r.Key)
}
