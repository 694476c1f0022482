package store

import (
	"context"
	"fmt"
	"time"

	"tpuboard/internal/fleet"
)

const (
	// pruneBatch is how many rows one transaction deletes, not counting those that go with them.
	pruneBatch = 100
	// pruneEvents is how many events may go with one batch of resources.
	pruneEvents = 2000
)

// expiry picks, through an index, the rows of a table that ended before the time ?1.
type expiry struct{ table, condition string }

// expiries are in the order of their deletion. Lineages, and the counts of large values, follow by triggers.
func expiries() []expiry {
	return []expiry{
		{"resource_rows", endedBefore},
		{"actions", `finished_at BETWEEN 1 AND ?1 AND rule NOT IN (SELECT id FROM rules WHERE finished_at = 0 AND kind = 'race')`},
		{"absences", `ended < ?1`},
		{"asks", `closed_at BETWEEN 1 AND ?1`},
		{"reservation_terms", `ended BETWEEN 1 AND ?1`},
		{"deeds", `time < ?1`},
		{"rules", `finished_at BETWEEN 1 AND ?1`},
		{"announcements", `gathered AND time < ?1 AND once NOT LIKE 'grant-ending %'`}, // a grant's warning can outlast the history
		{"outbox", `made_at < ?1`},
		{"large_values", `uses = 0 AND ?1 IS NOT NULL`}, // of any age
	}
}

const endedBefore = `deleted_at BETWEEN 1 AND ?1`

func (e expiry) statement() string {
	return fmt.Sprintf(`DELETE FROM %[1]s WHERE rowid IN (SELECT rowid FROM %[1]s WHERE %s LIMIT %d)`, e.table, e.condition, pruneBatch)
}

// Prune forgets what ended before a time. A resource that still exists keeps all of its events.
// It works in short transactions, and if it is stopped, the next call does the rest.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	if err := s.write(ctx, func(t *tx) error { return t.markCut(ctx, before) }); err != nil {
		return err
	}
	if err := s.pruneRollUps(ctx, before); err != nil {
		return err
	}
	if err := s.pruneUse(ctx); err != nil {
		return err
	}
	for _, e := range expiries() {
		if err := s.inBatches(ctx, func(t *tx) (bool, error) { return t.expire(ctx, e, before) }); err != nil {
			return err
		}
	}
	if err := s.pruneHosts(ctx); err != nil {
		return err
	}
	if err := s.pruneCallers(ctx, before); err != nil {
		return err
	}
	if err := s.inBatches(ctx, func(t *tx) (bool, error) { return t.giveBackPages(ctx) }); err != nil {
		return err
	}
	return s.drainWAL(ctx, 0)
}

// markCut makes what is before the cut count as unwatched, so that a pruned fleet does not look like a small one.
func (t *tx) markCut(ctx context.Context, before time.Time) error {
	if err := t.exec(ctx, `DELETE FROM gaps WHERE ended <= ?`, at(before)); err != nil {
		return err
	}
	for _, project := range t.store.Scope().Projects {
		err := t.exec(ctx, `INSERT INTO gaps (source, project, zone, began, ended) SELECT DISTINCT source, project, ?, 0, ? FROM feeds WHERE project = ? AND last_success != 0`,
			fleet.AllZones, at(before), project)
		if err != nil {
			return err
		}
	}
	return t.dropOldDrafts(ctx)
}

// inBatches repeats a transaction while it has more to do. It rests for as long as it has worked, so that others get their turn.
func (s *Store) inBatches(ctx context.Context, batch func(*tx) (more bool, err error)) error {
	for ctx.Err() == nil {
		more, began := false, time.Now()
		err := s.write(ctx, func(t *tx) (err error) {
			more, err = batch(t)
			return err
		})
		if err != nil || !more {
			return err
		}
		if err := pause(ctx, time.Since(began)); err != nil {
			return err
		}
		if err := s.drainWAL(ctx, walLimit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// expire deletes one batch, and reports whether more may be left.
func (t *tx) expire(ctx context.Context, e expiry, before time.Time) (more bool, err error) {
	if e.table == "resource_rows" {
		// One that lived long can have more events than a short transaction should delete, so their excess goes first.
		excess, err := t.delete(ctx, `DELETE FROM event_rows WHERE key IN (
			SELECT key FROM event_rows WHERE resource IN (SELECT key FROM resources WHERE `+endedBefore+` LIMIT ?2) LIMIT ?3 OFFSET ?3)`, at(before), pruneBatch, pruneEvents)
		if err != nil || excess > 0 {
			return true, err
		}
	}
	deleted, err := t.delete(ctx, e.statement(), at(before))
	if err != nil || deleted == 0 {
		return false, err
	}
	// SQLite searches the list of free pages for each one that it gives back, so that list is kept short.
	_, err = t.giveBackPages(ctx)
	return deleted == pruneBatch, err
}

func (t *tx) delete(ctx context.Context, statement string, args ...any) (rows int64, err error) {
	result, err := t.ExecContext(context.WithoutCancel(ctx), statement, args...)
	if err != nil {
		return 0, err
	}
	rows, err = result.RowsAffected()
	if rows > 0 {
		t.wrote, t.touched.everything = true, true
	}
	return rows, err
}
