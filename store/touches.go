package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// touches is what one transaction has changed of history.
type touches struct {
	// everything is for what is rare and reaches far, such as a prune or a new owner.
	everything bool
	// subjects are the full names of resources and of their parents, the subjects and ids of rules, and the ids of batches.
	subjects map[string]bool
	news     []fleet.Event
	// credited are the names and times of what the audit log has now explained.
	credited []fleet.Event
	actions  []touchedAction
	entries  []fleet.AuditEntry
	rules    []touchedRule
}

type touchedAction struct {
	target                   fleet.Name
	actor, rule, batch, step string
	status                   fleet.Status
	accepted                 time.Time
}

type touchedRule struct {
	id, subject string
	ended       bool
}

func (t *tx) touchAction(ctx context.Context, id string) error {
	action, err := findOne(ctx, t, func(rows *sql.Rows) (a touchedAction, err error) {
		err = rows.Scan(fullName{&a.target}, &a.actor, &a.rule, &a.batch, &a.step, &a.status, nanos{&a.accepted})
		return a, err
	}, `SELECT target, actor, rule, batch, step, status, accepted_at FROM actions WHERE id = ?`, id)
	t.touched.actions = append(t.touched.actions, action)
	return err
}

func (t *tx) touchAuditEntry(entry fleet.AuditEntry) {
	entry.Time = t.now
	t.touched.entries = append(t.touched.entries, entry)
}

// allTouches adds the subjects, which are worth gathering only if some result is kept.
func (t *tx) allTouches() *touches {
	all := t.touched
	all.subjects = t.changedSubjects()
	for _, a := range all.actions {
		all.subjects[a.target.String()], all.subjects[a.rule], all.subjects[a.batch] = true, true, true
	}
	for _, event := range all.credited {
		all.subjects[event.Name.String()] = true
	}
	for _, rule := range all.rules {
		all.subjects[rule.id], all.subjects[rule.subject] = true, true
	}
	for _, ask := range t.edited.asks {
		all.subjects[ask.Target.String()] = true
	}
	return &all
}

func touching(subjects ...string) func(*touches) bool {
	return func(t *touches) bool {
		return slices.ContainsFunc(subjects, func(subject string) bool { return t.subjects[subject] })
	}
}

// mayExplain reports an action that may change who an event is put down to. An event of a machine does not name its parent.
func (t *touches) mayExplain(e *fleet.Event) bool {
	return slices.ContainsFunc(t.actions, func(a touchedAction) bool {
		related := a.target == e.Name || e.Name.HasWorkers() && (a.target.Place() == e.Name.Place() || a.target.Zone == fleet.Region(e.Name.Zone))
		return related && !a.accepted.After(e.Time)
	})
}
