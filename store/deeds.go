package store

import (
	"context"
	"database/sql"

	"tpuboard/internal/fleet"
)

func (s *Store) AddDeed(ctx context.Context, deed fleet.Deed) error {
	return s.write(ctx, func(t *tx) error { return t.addDeed(ctx, deed) })
}

// addDeed shares a transaction with the change that it records, so neither can exist without the other.
func (t *tx) addDeed(ctx context.Context, deed fleet.Deed) error {
	t.visible = true
	return t.exec(ctx, `INSERT INTO deeds (time, actor, subject, what, reason, refusal) VALUES (?, ?, ?, ?, ?, ?)`,
		at(t.now), deed.Actor, deed.Subject, deed.What, deed.Reason, asJSON(&deed.Refusal))
}

const selectDeeds = `SELECT key, time, actor, subject, what, reason, refusal FROM deeds `

func scanDeed(rows *sql.Rows) (*fleet.Deed, error) {
	d := &fleet.Deed{}
	return d, rows.Scan(&d.Key, nanos{&d.Time}, &d.Actor, &d.Subject, &d.What, &d.Reason, asJSON(&d.Refusal))
}
