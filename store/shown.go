package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// The reads here are for pages. Their results are kept and shared, so they must not be changed.
// Whatever decides on a call to Google reads the database itself.

// KeepAbout keeps the result of a few short reads until a commit touches one of its subjects: a full name, the
// subject or id of a rule, or the id of a batch. what and the subjects together must tell this read from any other.
func KeepAbout[T any](ctx context.Context, s *Store, what string, subjects []string, read func() (T, error)) (T, error) {
	type outcome struct {
		Value   T // exported for sizeOf
		missing error
	}
	found, err := keep(ctx, s, fmt.Sprintf("%s %q", what, subjects), func() (answer[outcome], error) {
		s.history.queries.Add(1)
		value, err := read()
		fresh := answer[outcome]{outcome{value, err}, touching(subjects...)}
		return fresh, IgnoreNotFound(err)
	})
	return found.Value, cmp.Or(err, found.missing)
}

// FindShown is Find for a page.
func (s *Store) FindShown(ctx context.Context, name fleet.Name) (*fleet.Entry, error) {
	snapshot, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if entry := snapshot.Find(name); entry != nil {
		return entry, nil
	}
	if !s.Scope().Watches(name.Place()) {
		return nil, ErrNotFound
	}
	return KeepAbout(ctx, s, "last incarnation", []string{name.String()}, func() (*fleet.Entry, error) { return s.lastIncarnation(ctx, name) })
}

// IncarnationShown is Incarnation for a page.
func (s *Store) IncarnationShown(ctx context.Context, name fleet.Name, createTime time.Time) (*fleet.Entry, error) {
	return KeepAbout(ctx, s, fmt.Sprint("incarnation ", createTime.UnixNano()), []string{name.String()}, func() (*fleet.Entry, error) {
		return s.Incarnation(ctx, name, createTime)
	})
}

// ActionsShown is ActionsOn for a page, without specs.
func (s *Store) ActionsShown(ctx context.Context, target fleet.Name, limit int) ([]*fleet.Action, error) {
	return KeepAbout(ctx, s, fmt.Sprint("actions ", limit), []string{target.String()}, func() ([]*fleet.Action, error) {
		return queryAll(ctx, s.reader, scanAction, selectActionsWithoutSpec+latestOnTarget, target.String(), limit)
	})
}

// FiledShown is FiledBy for a page, without specs.
func (s *Store) FiledShown(ctx context.Context, rule *fleet.Rule, limit int) ([]*fleet.Action, error) {
	return KeepAbout(ctx, s, fmt.Sprint("filed ", limit), []string{rule.ID}, func() ([]*fleet.Action, error) {
		return queryAll(ctx, s.reader, scanAction, selectActionsWithoutSpec+filedByRule, rule.ID, limit)
	})
}

// Timeline returns the latest events of a lineage, its nodes' included, newest first.
func (s *Store) Timeline(ctx context.Context, lineage fleet.Lineage, limit int) ([]fleet.Event, error) {
	return s.timeline(ctx, lineage, "", limit)
}

// TimelineOf is the Timeline of a resource's lineage. The routine events of a group's other VMs are left out, as hundreds of them would fill it.
func (s *Store) TimelineOf(ctx context.Context, r *fleet.Resource, limit int) ([]fleet.Event, error) {
	if r.InCompute() {
		return s.timeline(ctx, r.Lineage, r.Name.String(), limit)
	}
	return s.Timeline(ctx, r.Lineage, limit)
}

// timeline has the quiet events of only one name, if it is given one.
func (s *Store) timeline(ctx context.Context, lineage fleet.Lineage, only string, limit int) ([]fleet.Event, error) {
	events, err := keep(ctx, s, fmt.Sprint("timeline ", lineage.Key, limit, " ", only), func() (answer[[]fleet.Event], error) {
		root, errRoot := queryValue(ctx, s.history.lookups, scanValue[string], selectLineageName+`WHERE l.key = ?`, lineage.Key)
		// The keys are picked first, so that only the events shown are attributed.
		events, err := queryAll(ctx, s.history.lookups, scanEvent, selectEvents+`WHERE e.key IN (
			SELECT e.key FROM resources r JOIN events e ON e.resource = r.key WHERE r.lineage = ?1 AND (?3 = '' OR NOT e.quiet OR r.name = ?3)
			ORDER BY e.time DESC, e.key DESC LIMIT ?2) ORDER BY e.time DESC, e.key DESC`, lineage.Key, limit, only)
		names := []string{root, cmp.Or(only, root)}
		for _, event := range events {
			names = append(names, event.Name.String())
		}
		slices.Sort(names)
		return answer[[]fleet.Event]{events, touching(slices.Compact(names)...)}, errors.Join(errRoot, err)
	})
	return slices.Clone(events), err
}

// keepSince keeps a list whose start moves on with the clock. It is read from the start of that day, and cut to the time asked for.
func keepSince[T any](ctx context.Context, s *Store, key string, since time.Time, timeOf func(T) time.Time, read func(from time.Time) (answer[[]T], error)) ([]T, error) {
	from := since.Truncate(text.Day)
	items, err := keep(ctx, s, fmt.Sprint(key, " ", from.Unix()), func() (answer[[]T], error) { return read(from) })
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !timeOf(item).After(since) }), err
}

// FailedActions are the accepted actions that have ended badly since a time, and that no later action on the same name has
// followed. A rule's action is included only if it is a requeue that deleted its target. They have no specs.
func (s *Store) FailedActions(ctx context.Context, since time.Time, projects []string) ([]*fleet.Action, error) {
	finished := func(a *fleet.Action) time.Time { return a.FinishedAt }
	return keepSince(ctx, s, fmt.Sprint("failed actions ", projects), since, finished, func(from time.Time) (answer[[]*fleet.Action], error) {
		failed, err := queryAll(ctx, s.history.lookups, scanAction, selectActionsWithoutSpec+`a
			WHERE finished_at > ? AND status != 'succeeded' AND step != '' AND (rule = '' OR verb = 'requeue' AND step IN ('create', 'grow')) AND `+within("target")+`
			AND NOT EXISTS (SELECT 1 FROM actions WHERE target = a.target AND key > a.key AND step != '')
			ORDER BY finished_at DESC`, at(from), s.prefixesOf(projects))
		matters := func(a touchedAction) bool {
			return a.status.Finished() && a.status != fleet.StatusSucceeded || slices.ContainsFunc(failed, func(f *fleet.Action) bool { return f.Target == a.target })
		}
		return answer[[]*fleet.Action]{failed, func(t *touches) bool { return slices.ContainsFunc(t.actions, matters) }}, err
	})
}

// EndedRules lists them by their end, latest first.
func (s *Store) EndedRules(ctx context.Context, since time.Time, page Page) ([]*fleet.Rule, error) {
	finished := func(r *fleet.Rule) time.Time { return r.Finished }
	return keepSince(ctx, s, fmt.Sprint("ended rules ", page), since, finished, func(from time.Time) (answer[[]*fleet.Rule], error) {
		ended, err := queryAll(ctx, s.history.lookups, scanRule,
			selectRules+`WHERE finished_at > ? AND `+ruleWithin()+` ORDER BY finished_at DESC, key DESC LIMIT ?`,
			at(from), s.prefixesOf(page.Projects), s.prefixesOf(page.Projects), page.Limit)
		ended = rulesWithin(ended, page.Projects)
		matters := func(rule touchedRule) bool {
			return rule.ended || slices.ContainsFunc(ended, func(r *fleet.Rule) bool { return r.ID == rule.id })
		}
		return answer[[]*fleet.Rule]{ended, func(t *touches) bool { return slices.ContainsFunc(t.rules, matters) }}, err
	})
}

// Batch lists the actions of one bulk action, in the order in which they were asked for. They have no specs.
func (s *Store) Batch(ctx context.Context, id string, projects []string) ([]*fleet.Action, error) {
	actions, err := KeepAbout(ctx, s, fmt.Sprint("batch ", projects), []string{id}, func() ([]*fleet.Action, error) {
		return queryAll(ctx, s.reader, scanAction, selectActionsWithoutSpec+`WHERE batch = ? AND batch != '' AND `+within("target")+` ORDER BY key`, id, s.prefixesOf(projects))
	})
	return slices.Clone(actions), err
}
