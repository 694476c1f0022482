package store

import (
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

func (s *Store) AddAuditEntry(ctx context.Context, entry fleet.AuditEntry) error {
	return s.write(ctx, func(t *tx) error { return t.addAuditEntry(ctx, entry) })
}

// addAuditEntry shares a transaction with the change that it records, so neither can exist
// without the other. The audit trail's table is named deeds.
func (t *tx) addAuditEntry(ctx context.Context, entry fleet.AuditEntry) error {
	t.visible = true
	t.touchAuditEntry(entry)
	return t.exec(ctx, `INSERT INTO deeds (time, actor, subject, what, reason, refusal) VALUES (?, ?, ?, ?, ?, ?)`,
		at(t.now), entry.Actor, entry.Subject, entry.What, entry.Reason, asJSON(&entry.Refusal))
}

// AddSkipped records what a bulk action left out, once however often the batch is sent.
func (s *Store) AddSkipped(ctx context.Context, batch string, entries []fleet.AuditEntry) error {
	return s.write(ctx, func(t *tx) error {
		t.visible = true
		for _, entry := range entries {
			t.touchAuditEntry(entry)
			err := t.exec(ctx, `INSERT OR IGNORE INTO deeds (time, actor, subject, what, reason, refusal, batch) VALUES (?, ?, ?, ?, ?, ?, ?)`,
				at(t.now), entry.Actor, entry.Subject, entry.What, entry.Reason, asJSON(&entry.Refusal), batch)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

const selectAuditEntries = `SELECT key, time, actor, subject, what, reason, refusal FROM deeds `

func scanAuditEntry(rows *sql.Rows) (*fleet.AuditEntry, error) {
	entry := &fleet.AuditEntry{}
	return entry, rows.Scan(&entry.Key, nanos{&entry.Time}, &entry.Actor, &entry.Subject, &entry.What, &entry.Reason, asJSON(&entry.Refusal))
}
