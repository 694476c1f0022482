package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/query"
)

type visit struct{ last, recapSince time.Time }

func (s *Store) visitOf(ctx context.Context, person string) (visit, error) {
	return queryValue(ctx, s.reader, func(rows *sql.Rows) (v visit, err error) {
		err = rows.Scan(nanos{&v.last}, nanos{&v.recapSince})
		return v, err
	}, `SELECT last_look, recap_since FROM visits WHERE person = ?`, person)
}

// NoteLook records that someone is looking. After a time away, it starts a recap from when they left.
func (s *Store) NoteLook(ctx context.Context, person string) error {
	v, err := s.visitOf(ctx, person)
	away := s.Now().Sub(v.last)
	if err != nil || away < time.Minute {
		return err
	}
	if away >= query.AwayAfter {
		v.recapSince = v.last
	}
	return s.write(ctx, func(t *tx) error {
		return t.exec(ctx, `INSERT OR REPLACE INTO visits (person, last_look, recap_since) VALUES (?, ?, ?)`, person, at(t.now), at(v.recapSince))
	})
}

// RecapSince is zero when the person has nothing to catch up on.
func (s *Store) RecapSince(ctx context.Context, person string) (time.Time, error) {
	v, err := s.visitOf(ctx, person)
	return v.recapSince, err
}

func (s *Store) DismissRecap(ctx context.Context, person string) error {
	return s.write(ctx, func(t *tx) error {
		t.visible = true
		return t.exec(ctx, `UPDATE visits SET recap_since = 0 WHERE person = ?`, person)
	})
}
