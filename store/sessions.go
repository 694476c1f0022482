package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// Secret returns the random value kept under a name, and makes it on first use.
func (s *Store) Secret(ctx context.Context, name string) (value string, err error) {
	err = s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `INSERT OR IGNORE INTO settings (key, value) VALUES (?, ?)`, name, rand.Text()+rand.Text()); err != nil {
			return err
		}
		value, err = queryValue(ctx, t, scanValue[string], `SELECT value FROM settings WHERE key = ?`, name)
		return err
	})
	return value, err
}

// Hash is how a secret that we only need to recognise is stored.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// StartSession returns the secret that the browser keeps.
func (s *Store) StartSession(ctx context.Context, subject string, lifetime time.Duration) (string, error) {
	secret := rand.Text()
	return secret, s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM sessions WHERE expires_at <= ?`, at(t.now)); err != nil {
			return err
		}
		return t.exec(ctx, `INSERT INTO sessions (secret_hash, subject, expires_at) VALUES (?, ?, ?)`, Hash(secret), subject, at(t.now.Add(lifetime)))
	})
}

// SessionSubject is empty for a session that has ended or never was.
func (s *Store) SessionSubject(ctx context.Context, secret string) (string, error) {
	return queryValue(ctx, s.reader, scanValue[string], `SELECT subject FROM sessions WHERE secret_hash = ? AND expires_at > ?`, Hash(secret), at(s.Now()))
}

// EndSession wakes the streams, so that those of this session close at once.
func (s *Store) EndSession(ctx context.Context, secret string) error {
	return s.write(ctx, func(t *tx) error {
		t.visible = true
		return t.exec(ctx, `DELETE FROM sessions WHERE secret_hash = ?`, Hash(secret))
	})
}
