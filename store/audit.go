package store

import (
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

func (s *Store) AddAuditEntry(ctx context.Context, deed fleet.AuditEntry) error {
	return s.write(ctx, func(t *tx) error { return t.addAuditEntry(ctx, deed) })
}

// addAuditEntry shares a transaction with the change that it records, so neither can exist without the other.
func (t *tx) addAuditEntry(ctx context.Context, deed fleet.AuditEntry) error {
	t.visible = true
	return t.exec(ctx, `INSERT INTO deeds (time, actor, subject, what, reason, refusal) VALUES (?, ?, ?, ?, ?, ?)`,
		at(t.now), deed.Actor, deed.Subject, deed.What, deed.Reason, asJSON(&deed.Refusal))
}

const selectAuditEntries = `SELECT key, time, actor, subject, what, reason, refusal FROM deeds `

func scanAuditEntry(rows *sql.Rows) (*fleet.AuditEntry, error) {
	d := &fleet.AuditEntry{}
	return d, rows.Scan(&d.Key, nanos{&d.Time}, &d.Actor, &d.Subject, &d.What, &d.Reason, asJSON(&d.Refusal))
}
