package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/query"
)

// lookPrecision spares a write for each of a quick series of clicks.
const lookPrecision = 5 * time.Second

func lastLook(ctx context.Context, q querier, person string) (time.Time, error) {
	return queryValue(ctx, q, func(rows *sql.Rows) (last time.Time, err error) {
		err = rows.Scan(nanos{&last})
		return last, err
	}, `SELECT last_look FROM visits WHERE person = ?`, person)
}

// NoteLook records that someone is looking. After a time away, it also records that absence.
func (s *Store) NoteLook(ctx context.Context, person string) error {
	if last, err := lastLook(ctx, s.reader, person); err != nil || s.Now().Sub(last) < lookPrecision {
		return err
	}
	return s.write(ctx, func(t *tx) error {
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
