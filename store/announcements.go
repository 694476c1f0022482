package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// announce stores an announcement in the same transaction as its cause. With no webhook it stores
// nothing, so that one added later gets no old announcements.
func (t *tx) announce(ctx context.Context, onceKey string, a *fleet.Announcement) error {
	if a == nil || len(t.store.Policy().Webhooks) == 0 {
		return nil
	}
	return t.exec(ctx, `INSERT OR IGNORE INTO announcements (once, time, content) VALUES (nullif(?, ''), ?, ?)`, onceKey, at(t.now), asJSON(a))
}

func (t *tx) announceAction(ctx context.Context, action *fleet.Action) error {
	target, err := findOne(ctx, t, t.store.scanEntry, selectIncarnation, prefixOf(action.Target), action.Target.ID, at(action.CreateTime))
	if err != nil {
		return IgnoreNotFound(err)
	}
	return t.announce(ctx, "", action.Announcement(target))
}

// Announce stores an announcement, unless one has been stored under the same onceKey. With an empty key it always stores it.
func (s *Store) Announce(ctx context.Context, onceKey string, a *fleet.Announcement) error {
	if known, err := queryValue(ctx, s.reader, scanValue[bool], `SELECT true FROM announcements WHERE once = ?`, onceKey); known || err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error { return t.announce(ctx, onceKey, a) })
}

// LatestOnce returns the newest onceKey that starts with a prefix.
func (s *Store) LatestOnce(ctx context.Context, prefix string) (string, error) {
	return queryValue(ctx, s.reader, scanValue[string], `SELECT once FROM announcements WHERE once BETWEEN ?1 AND ?1 || '~' ORDER BY +key DESC`, prefix)
}

// Ungathered lists, oldest first, the announcements that are in no message yet.
func (s *Store) Ungathered(ctx context.Context) ([]fleet.Announcement, error) {
	return queryAll(ctx, s.reader, func(rows *sql.Rows) (a fleet.Announcement, err error) {
		err = rows.Scan(&a.Key, nanos{&a.Time}, asJSON(&a))
		return a, err
	}, `SELECT key, time, content FROM announcements WHERE NOT gathered ORDER BY key`)
}

// Gather puts messages in the outbox, in place of the announcements up to a key. Of those, only the onceKeys are kept.
func (s *Store) Gather(ctx context.Context, upTo int64, messages []fleet.Message) error {
	return s.write(ctx, func(t *tx) error {
		for _, m := range messages {
			err := t.exec(ctx, `INSERT INTO outbox (id, webhook, body, about, test, made_at) VALUES (?, ?, ?, ?, ?, ?)`, m.ID, m.Webhook, m.Body, m.About, m.Test, at(t.now))
			if err != nil {
				return err
			}
		}
		if err := t.exec(ctx, `DELETE FROM announcements WHERE NOT gathered AND key <= ? AND +once IS NULL`, upTo); err != nil {
			return err
		}
		return t.exec(ctx, `UPDATE announcements SET gathered = true, content = '' WHERE NOT gathered AND key <= ?`, upTo)
	})
}

// StintAt is a resource's latest wait and run, as they stood at a moment.
func (s *Store) StintAt(ctx context.Context, resource int64, moment time.Time) (fleet.Stint, error) {
	events, err := queryAll(ctx, s.reader, scanKeyedEvent, `SELECT `+eventColumns+`, e.key FROM events e
		WHERE e.resource = ? AND +e.time <= ? AND e.kind IN ('appeared', 'state', 'gone') ORDER BY e.key DESC LIMIT 100`, resource, at(moment))
	slices.Reverse(events)
	return fleet.LastStint(events, moment), err
}
