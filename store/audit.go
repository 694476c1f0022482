package store

import (
	"context"
	"database/sql"
	"slices"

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
	return t.exec(ctx, `INSERT INTO deeds (time, actor, subject, what, reason, refusal, batch) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		at(t.now), entry.Actor, entry.Subject, entry.What, entry.Reason, asJSON(&entry.Refusal), entry.Batch)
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

// BatchResults has the resources on which a person's bulk action is on record, each with its refusal or with nil.
func (s *Store) BatchResults(ctx context.Context, batch, actor string, projects []string) (map[fleet.Name]*fleet.Error, error) {
	entries, err := queryAll(ctx, s.reader, scanAuditEntry, selectAuditEntries+`WHERE batch = ? AND batch != '' AND actor = ?`, batch, actor)
	results := map[fleet.Name]*fleet.Error{}
	for _, entry := range entries {
		if name, err := fleet.ParseName(entry.Subject); err == nil && slices.Contains(projects, name.Project) {
			results[name] = entry.Refusal
		}
	}
	return results, err
}

const selectAuditEntries = `SELECT key, time, actor, subject, what, reason, refusal FROM deeds `

func scanAuditEntry(rows *sql.Rows) (*fleet.AuditEntry, error) {
	entry := &fleet.AuditEntry{}
	return entry, rows.Scan(&entry.Key, nanos{&entry.Time}, &entry.Actor, &entry.Subject, &entry.What, &entry.Reason, asJSON(&entry.Refusal))
}
