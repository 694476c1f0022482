package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Acknowledge stores one acknowledgement, on the terms of a, for each of the subject's findings. It replaces any that they had.
func (s *Store) Acknowledge(ctx context.Context, a fleet.Acknowledgement, findings []fleet.Finding) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM acknowledgements WHERE until <= ?`, at(t.now)); err != nil {
			return err
		}
		for _, finding := range findings {
			if err := t.addAcknowledgement(ctx, a, finding); err != nil {
				return err
			}
		}
		// A problem may have ended since the caller saw it.
		if err := t.endAcknowledgements(ctx, map[string]bool{a.Subject: true}); err != nil {
			return err
		}
		what := fmt.Sprintf("%q", findings[0].Text)
		if len(findings) > 1 {
			what += " and " + text.Count(len(findings)-1, "other problem")
		}
		what = "Acknowledged " + what + " for " + text.ExactDuration(a.Until.Sub(a.Time))
		return t.addAuditEntry(ctx, fleet.AuditEntry{Actor: a.By, Subject: a.Subject, What: what, Reason: a.Note})
	})
}

// Withdraw ends the acknowledgement of one finding, or with an empty key all of the subject's.
func (s *Store) Withdraw(ctx context.Context, actor, subject, key string) error {
	return s.write(ctx, func(t *tx) error {
		t.edited.acknowledgements = true
		if err := t.exec(ctx, `DELETE FROM acknowledgements WHERE subject = ? AND ? IN ('', finding)`, subject, key); err != nil {
			return err
		}
		return t.addAuditEntry(ctx, fleet.AuditEntry{Actor: actor, Subject: subject, What: "Withdrew an acknowledgement"})
	})
}

func (t *tx) addAcknowledgement(ctx context.Context, a fleet.Acknowledgement, finding fleet.Finding) error {
	t.visible, t.edited.acknowledgements = true, true
	return t.exec(ctx, `INSERT OR REPLACE INTO acknowledgements (subject, finding, problem, detail, actor, note, time, until) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		a.Subject, finding.Key(), finding.Text, finding.Detail, a.By, a.Note, at(a.Time), at(a.Until))
}

func (t *tx) dropAcknowledgement(ctx context.Context, a *fleet.Acknowledgement) error {
	t.visible, t.edited.acknowledgements = true, true
	return t.exec(ctx, `DELETE FROM acknowledgements WHERE subject = ? AND finding = ?`, a.Subject, a.Finding)
}

func acknowledgements(ctx context.Context, q querier) ([]*fleet.Acknowledgement, error) {
	return queryAll(ctx, q, func(rows *sql.Rows) (*fleet.Acknowledgement, error) {
		a := &fleet.Acknowledgement{}
		return a, rows.Scan(&a.Subject, &a.Finding, &a.Problem, &a.Detail, &a.By, &a.Note, nanos{&a.Time}, nanos{&a.Until})
	}, `SELECT subject, finding, problem, detail, actor, note, time, until FROM acknowledgements`)
}

// endAcknowledgements drops those of the subjects' whose problem is over, so that a relapse is raised again.
// An outage needs no such step, as its key changes with a good read.
func (t *tx) endAcknowledgements(ctx context.Context, subjects map[string]bool) error {
	if len(subjects) == 0 {
		return nil
	}
	all, err := acknowledgements(ctx, t)
	if err != nil {
		return err
	}
	current := map[fleet.Name][]string{}
	for _, a := range all {
		name, err := fleet.ParseName(a.Subject)
		if err != nil || !subjects[a.Subject] {
			continue
		}
		if _, known := current[name]; !known {
			current[name] = fleet.FindingKeys(t.entry(name).Findings(t.now))
		}
		if !slices.Contains(current[name], a.Finding) {
			if err := t.dropAcknowledgement(ctx, a); err != nil {
				return err
			}
		}
	}
	return nil
}

// changedSubjects are the full names of what this transaction has changed, and of their parents.
func (t *tx) changedSubjects() map[string]bool {
	subjects := map[string]bool{}
	for name, row := range t.rows {
		subjects[name.String()] = true
		for _, version := range []*liveRow{row, t.store.mirror.rows[name]} {
			if version != nil && !version.Standalone() {
				subjects[version.PartOf.String()] = true
			}
		}
	}
	return subjects
}

// entry is a resource with its members, as this transaction sees them. For a name that nothing has, it is a deleted one.
func (t *tx) entry(name fleet.Name) *fleet.Entry {
	row := t.live(name)
	if row == nil {
		return &fleet.Entry{Resource: &fleet.Resource{Name: name, Record: fleet.Record{DeletedAt: t.now}}}
	}
	entry := &fleet.Entry{Resource: row.Resource}
	for _, rows := range []map[fleet.Name]*liveRow{t.rows, t.store.mirror.rows} {
		for memberName, member := range rows {
			if member != nil && member.PartOf == name && t.live(memberName) == member {
				entry.Nodes = append(entry.Nodes, &fleet.Entry{Resource: member.Resource, Parent: entry})
			}
		}
	}
	slices.SortFunc(entry.Nodes, func(a, b *fleet.Entry) int { return text.CompareNatural(a.Name.ID, b.Name.ID) })
	return entry
}
