package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"tpuboard/internal/fleet"
)

// RuleChange is a rule as it now stands, with what the audit trail and the webhooks should hear of it.
type RuleChange struct {
	Rule         *fleet.Rule
	Actor, What  string
	Announcement *fleet.Announcement
}

// SaveRules stores changes together, or not at all.
func (s *Store) SaveRules(ctx context.Context, changes ...RuleChange) error {
	return s.write(ctx, func(t *tx) error {
		t.visible, t.edited.rules = true, true
		for _, change := range changes {
			rule := change.Rule
			t.touched.rules = append(t.touched.rules, touchedRule{rule.ID, rule.Subject(), !rule.Finished.IsZero()})
			if rule.Kind == fleet.LeaseRule {
				t.edited.leases = append(t.edited.leases, *rule)
			}
			err := t.saveRule(ctx, rule)
			if err == nil && change.What != "" {
				err = t.addAuditEntry(ctx, fleet.AuditEntry{Actor: change.Actor, Subject: rule.Subject(), What: change.What})
			}
			if err == nil {
				err = t.announce(ctx, "", change.Announcement)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// saveRule cuts large values only out of a race, which has a spec. A keep-alive is edited in SQL, and that would shift its cuts.
func (t *tx) saveRule(ctx context.Context, rule *fleet.Rule) error {
	whole, err := json.Marshal(rule)
	stored := cutJSON{rest: whole}
	if err == nil && len(rule.Race.Spec) > 0 {
		stored, err = t.cutValues(ctx, whole)
	}
	if err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO rules (id, kind, subject, rule, cuts, finished_at) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET rule = excluded.rule, cuts = excluded.cuts, finished_at = excluded.finished_at`,
		rule.ID, rule.Kind, rule.Subject(), string(stored.rest), stored.cuts, at(rule.Finished))
}

const selectRules = `SELECT ` + withValues + `rule FROM rules `

func scanRule(rows *sql.Rows) (*fleet.Rule, error) {
	rule := &fleet.Rule{}
	err := rows.Scan(wholeValue(rule))
	if string(rule.Race.Spec) == "null" { // an earlier release stored a missing spec as null
		rule.Race.Spec = nil
	}
	return rule, err
}

// Rule returns ErrNotFound for an id that is not stored.
func (s *Store) Rule(ctx context.Context, id string) (*fleet.Rule, error) {
	return findOne(ctx, s.reader, scanRule, selectRules+`WHERE id = ?`, id)
}

// LatestRule is the newest of a kind for a subject, in force or not, or ErrNotFound.
func (s *Store) LatestRule(ctx context.Context, kind fleet.RuleKind, subject string) (*fleet.Rule, error) {
	return findOne(ctx, s.reader, scanRule, selectRules+`WHERE subject = ? AND kind = ? ORDER BY key DESC`, subject, kind)
}

// RuleInForce is the one of a kind that a subject has now, or ErrNotFound.
func (s *Store) RuleInForce(ctx context.Context, kind fleet.RuleKind, subject string) (*fleet.Rule, error) {
	return findOne(ctx, s.reader, scanRule, selectRules+`WHERE subject = ? AND kind = ? AND finished_at = 0`, subject, kind)
}

// RulesInForce lists them oldest first.
func (s *Store) RulesInForce(ctx context.Context, projects []string) ([]*fleet.Rule, error) {
	return queryAll(ctx, s.reader, scanRule, selectRules+inForceWithin(), s.prefixesOf(projects))
}

// RuleIDsInForce is RulesInForce for a caller that reads each rule later.
func (s *Store) RuleIDsInForce(ctx context.Context, projects []string) ([]string, error) {
	return queryAll(ctx, s.reader, scanValue[string], `SELECT id FROM rules `+inForceWithin(), s.prefixesOf(projects))
}

func inForceWithin() string {
	return `WHERE finished_at = 0 AND ` + within("subject || '/'") + ` ORDER BY key`
}

const filedByRule = `WHERE rule = +? AND rule != '' ORDER BY key DESC LIMIT +?`

// FiledBy lists a rule's latest actions, newest first.
func (s *Store) FiledBy(ctx context.Context, rule *fleet.Rule, limit int) ([]*fleet.Action, error) {
	return queryAll(ctx, s.reader, scanAction, selectActions+filedByRule, rule.ID, limit)
}

// FiledOn lists all of a rule's actions on one name, newest first.
func (s *Store) FiledOn(ctx context.Context, rule *fleet.Rule, target fleet.Name) ([]*fleet.Action, error) {
	return queryAll(ctx, s.reader, scanAction, selectActions+`WHERE target = +? AND rule = +? ORDER BY key DESC`, target.String(), rule.ID)
}

// PausedBy names who paused the autopilot. It is empty while that runs.
func (s *Store) PausedBy(ctx context.Context) (string, error) {
	return queryValue(ctx, s.reader, scanValue[string], `SELECT value FROM settings WHERE key = 'paused-by'`)
}

func (s *Store) Pause(ctx context.Context, actor string, paused bool) error {
	by, what := "", "Resumed the autopilot"
	if paused {
		by, what = actor, "Paused the autopilot"
	}
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `INSERT OR REPLACE INTO settings (key, value) VALUES ('paused-by', ?)`, by); err != nil {
			return err
		}
		return t.addAuditEntry(ctx, fleet.AuditEntry{Actor: actor, What: what})
	})
}

// RaceOf is the race that made a request, or ErrNotFound.
func (s *Store) RaceOf(ctx context.Context, r *fleet.Resource) (*fleet.Rule, error) {
	return findOne(ctx, s.reader, scanRule, selectRules+`
		WHERE kind = 'race' AND id IN (SELECT a.rule FROM actions a WHERE a.target = ? AND a.made = ?)`, r.Name.String(), r.Key)
}
