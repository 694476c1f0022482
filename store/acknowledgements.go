package store

import (
	"context"
	"database/sql"
	"fmt"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Acknowledge replaces any earlier acknowledgement of the subject. One that has no Until withdraws it.
func (s *Store) Acknowledge(ctx context.Context, a fleet.Acknowledgement) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM acknowledgements WHERE subject = ? OR until <= ?`, a.Subject, at(t.now)); err != nil {
			return err
		}
		entry := fleet.AuditEntry{Actor: a.By, Subject: a.Subject, What: "Withdrew an acknowledgement", Reason: a.Note}
		if a.Until.IsZero() {
			return t.addAuditEntry(ctx, entry)
		}
		err := t.exec(ctx, `INSERT INTO acknowledgements (subject, problem, actor, note, time, until) VALUES (?, ?, ?, ?, ?, ?)`,
			a.Subject, a.Problem, a.By, a.Note, at(t.now), at(a.Until))
		if err != nil {
			return err
		}
		entry.What = fmt.Sprintf("Acknowledged %q for %s", a.Problem, text.ExactDuration(a.Until.Sub(a.Time)))
		return t.addAuditEntry(ctx, entry)
	})
}

func (s *Store) acknowledgements(ctx context.Context) ([]*fleet.Acknowledgement, error) {
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (*fleet.Acknowledgement, error) {
		a := &fleet.Acknowledgement{}
		return a, rows.Scan(&a.Subject, &a.Problem, &a.By, &a.Note, nanos{&a.Time}, nanos{&a.Until})
	}, `SELECT subject, problem, actor, note, time, until FROM acknowledgements`)
}
