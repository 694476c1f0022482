package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/query"
)

const (
	// lookPrecision spares a write for each of a quick series of clicks.
	lookPrecision = 5 * time.Second
	// busyLookPrecision takes its place during another write, such as a prune's, which a page should not wait for.
	busyLookPrecision = time.Minute
)

func lastLook(ctx context.Context, q querier, person string) (time.Time, error) {
	return queryValue(ctx, q, func(rows *sql.Rows) (last time.Time, err error) {
		err = rows.Scan(nanos{&last})
		return last, err
	}, `SELECT last_look FROM visits WHERE person = ?`, person)
}

// NoteLook records that someone is looking. After a time away, it also records that absence.
func (s *Store) NoteLook(ctx context.Context, person string) error {
	last, err := lastLook(ctx, s.reader, person)
	if since := s.Now().Sub(last); err != nil || since < lookPrecision || since < busyLookPrecision && s.isWriting() {
		return err
	}
	return s.writeAs(ctx, repeatable, func(t *tx) error {
		last, err := lastLook(ctx, t, person) // another tab may have come first
		if err != nil {
			return err
		}
		if !last.IsZero() && t.now.Sub(last) >= query.AwayAfter {
			t.visible = true
			if err := t.exec(ctx, `INSERT OR REPLACE INTO absences (person, began, ended) VALUES (?, ?, ?)`, person, at(last), at(t.now)); err != nil {
				return err
			}
		}
		return t.exec(ctx, `INSERT OR REPLACE INTO visits (person, last_look) VALUES (?, ?)`, person, at(t.now))
	})
}

func (s *Store) isWriting() bool {
	free := s.writing.TryLock()
	if free {
		s.writing.Unlock()
	}
	return !free
}

// Absences lists those that the person has not dismissed, oldest first.
func (s *Store) Absences(ctx context.Context, person string) ([]query.Absence, error) {
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (a query.Absence, err error) {
		err = rows.Scan(nanos{&a.Began}, nanos{&a.Ended})
		return a, err
	}, `SELECT began, ended FROM absences WHERE person = ? ORDER BY began`, person)
}

// DismissRecap forgets the absences that had ended by a time.
func (s *Store) DismissRecap(ctx context.Context, person string, through time.Time) error {
	return s.write(ctx, func(t *tx) error {
		t.visible = true
		return t.exec(ctx, `DELETE FROM absences WHERE person = ? AND ended <= ?`, person, at(through))
	})
}
