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
	// Batch is the bulk action that it is part of, if any.
	Batch string
	// MovedFrom is the former target of a lease that has followed a race.
	MovedFrom fleet.Name
}

// SaveRules stores changes together, or not at all.
func (s *Store) SaveRules(ctx context.Context, changes ...RuleChange) error {
	return s.write(ctx, func(t *tx) error {
		t.visible, t.edited.rules = true, true
		for _, change := range changes {
			rule := change.Rule
			t.touchRule(change)
			err := t.saveRule(ctx, rule)
			if err == nil && change.What != "" {
				err = t.addAuditEntry(ctx, fleet.AuditEntry{Actor: change.Actor, Subject: rule.Subject(), What: change.What, Batch: change.Batch})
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

func (t *tx) touchRule(change RuleChange) {
	rule := change.Rule
	subjects := []string{rule.Subject()}
	for _, project := range rule.Race.Projects() {
		subjects = append(subjects, fleet.Location(project, fleet.AllZones))
	}
	if change.MovedFrom != (fleet.Name{}) {
		subjects, t.edited.unleased = append(subjects, change.MovedFrom.String()), append(t.edited.unleased, change.MovedFrom)
	}
	for _, subject := range subjects {
		t.touched.rules = append(t.touched.rules, touchedRule{rule.ID, subject, !rule.InForce()})
	}
	if rule.Kind == fleet.LeaseRule {
		t.edited.leases = append(t.edited.leases, *rule)
	}
	if rule.Kind == fleet.RaceRule {
		t.edited.races = append(t.edited.races, *rule)
	}
}

// saveRule cuts large values only out of a race, which has specs. A keep-alive is edited in SQL, and that would shift its cuts.
func (t *tx) saveRule(ctx context.Context, rule *fleet.Rule) error {
	whole, err := json.Marshal(rule)
	stored := cutJSON{rest: whole}
	if err == nil && len(rule.Race.Options) > 0 {
		stored, err = t.cutValues(ctx, whole)
	}
	if err != nil {
		return err
	}
	return t.exec(ctx, `INSERT INTO rules (id, kind, subject, rule, cuts, finished_at) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (id) DO UPDATE SET subject = excluded.subject, rule = excluded.rule, cuts = excluded.cuts, finished_at = excluded.finished_at`,
		rule.ID, rule.Kind, rule.Subject(), string(stored.rest), stored.cuts, at(rule.Finished))
}

const selectRules = `SELECT ` + withValues + `rule FROM rules `

func scanRule(rows *sql.Rows) (*fleet.Rule, error) {
	var stored storedRule
	err := rows.Scan(wholeValue(&stored))
	return stored.current(), err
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

// RulesInForce lists them oldest first. A race has only its options in these projects.
func (s *Store) RulesInForce(ctx context.Context, projects []string) ([]*fleet.Rule, error) {
	prefixes := s.prefixesOf(projects)
	rules, err := queryAll(ctx, s.reader, scanRule, selectRules+inForceWithin(), prefixes, prefixes)
	return rulesWithin(rules, projects), err
}

// RuleIDsInForce is RulesInForce for a caller that reads each rule later.
func (s *Store) RuleIDsInForce(ctx context.Context, projects []string) ([]string, error) {
	prefixes := s.prefixesOf(projects)
	return queryAll(ctx, s.reader, scanValue[string], `SELECT id FROM rules `+inForceWithin(), prefixes, prefixes)
}

func inForceWithin() string { return `WHERE finished_at = 0 AND ` + ruleWithin() + ` ORDER BY key` }

// ruleWithin is within for a rule, which may be a race with options in several projects. It takes the prefixes twice.
func ruleWithin() string {
	return `(` + within("subject || '/'") + ` OR kind = 'race' AND EXISTS (SELECT 1 FROM json_each(?) WHERE instr(rule, '"target":"' || value)))`
}

func rulesWithin(rules []*fleet.Rule, projects []string) (shown []*fleet.Rule) {
	for _, rule := range rules {
		if part := rule.Within(projects); part != nil {
			shown = append(shown, part)
		}
	}
	return shown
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
