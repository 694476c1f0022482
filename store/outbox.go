package store

import (
	"context"
	"database/sql"
	"time"

	"tpuboard/internal/fleet"
)

const (
	selectMessages = `SELECT key, id, webhook, body, about, test, made_at, attempts, tried_at, next_at, hold_until, error, finished_at FROM outbox `
	isUndelivered  = `(finished_at = 0 OR error != '')`
)

func scanMessage(rows *sql.Rows) (*fleet.Message, error) {
	m := &fleet.Message{}
	return m, rows.Scan(&m.Key, &m.ID, &m.Webhook, &m.Body, &m.About, &m.Test, nanos{&m.Made},
		&m.Attempts, nanos{&m.Tried}, nanos{&m.NextAt}, nanos{&m.HoldUntil}, &m.Error, nanos{&m.Finished})
}

// DueMessages lists what may be sent to a webhook now: its tests, and the oldest of the rest, which keep their order.
// A test's first attempt waits for nothing, and no message waits for a test.
func (s *Store) DueMessages(ctx context.Context, webhook string, now time.Time) ([]*fleet.Message, error) {
	return queryAll(ctx, s.reader, scanMessage, selectMessages+`WHERE webhook = ?1 AND finished_at = 0 AND next_at <= ?2
		AND (test OR key = (SELECT min(key) FROM outbox WHERE webhook = ?1 AND finished_at = 0 AND NOT test))
		AND (test AND attempts = 0 OR NOT EXISTS (SELECT 1 FROM outbox WHERE webhook = ?1 AND hold_until > ?2))
		ORDER BY test AND attempts = 0 DESC, test, key`, webhook, at(now))
}

// SaveAttempt records how sending went. A finished message needs its body no more, and a delivered one is shown only until the next attempt.
func (s *Store) SaveAttempt(ctx context.Context, m *fleet.Message) error {
	return s.write(ctx, func(t *tx) error {
		err := t.exec(ctx, `DELETE FROM outbox WHERE webhook = ? AND finished_at > 0 AND error = '' AND +hold_until <= ?`, m.Webhook, at(t.now))
		if err != nil {
			return err
		}
		return t.exec(ctx, `UPDATE outbox SET attempts = ?1, tried_at = ?2, next_at = ?3, hold_until = ?4, error = ?5, finished_at = ?6,
			body = iif(?6 = 0, body, x'') WHERE key = ?7`, m.Attempts, at(m.Tried), at(m.NextAt), at(m.HoldUntil), m.Error, at(m.Finished), m.Key)
	})
}

// Outbox returns a webhook's standing, with up to limit messages of each kind.
func (s *Store) Outbox(ctx context.Context, webhook string, limit int) (outbox fleet.Outbox, err error) {
	outbox.Last, err = findOne(ctx, s.reader, scanMessage, selectMessages+`WHERE webhook = ? AND attempts > 0 ORDER BY tried_at DESC, key DESC`, webhook)
	if IgnoreNotFound(err) != nil {
		return outbox, err
	}
	if outbox.Waiting, err = s.undelivered(ctx, webhook, `finished_at = 0`, `key`, limit); err != nil {
		return outbox, err
	}
	outbox.GivenUp, err = s.undelivered(ctx, webhook, `finished_at != 0`, `finished_at DESC, key DESC`, limit)
	return outbox, err
}

func (s *Store) undelivered(ctx context.Context, webhook, condition, order string, limit int) (messages fleet.Messages, err error) {
	where := `WHERE webhook = ? AND ` + isUndelivered + ` AND ` + condition
	if messages.Total, err = queryValue(ctx, s.reader, scanValue[int], `SELECT count(*) FROM outbox `+where, webhook); err != nil {
		return messages, err
	}
	messages.Shown, err = queryAll(ctx, s.reader, scanMessage, selectMessages+where+` ORDER BY `+order+` LIMIT +?`, webhook, limit)
	return messages, err
}

// UndeliveredTo names the webhooks that have a message waiting or given up.
func (s *Store) UndeliveredTo(ctx context.Context) ([]string, error) {
	return queryAll(ctx, s.reader, scanValue[string], `SELECT DISTINCT webhook FROM outbox WHERE `+isUndelivered+` ORDER BY webhook`)
}
