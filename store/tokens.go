package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"fmt"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// TokenPrefix lets people, and secret scanners, tell what a token is for.
const TokenPrefix = "tpuboard_"

const selectTokens = `SELECT key, display, owner, label, projects, created_at, last_used_at FROM tokens `

func scanToken(rows *sql.Rows) (*access.Token, error) {
	t := &access.Token{}
	return t, rows.Scan(&t.Key, &t.Display, &t.Owner, &t.Label, asJSON(&t.Projects), nanos{&t.Created}, nanos{&t.LastUsed})
}

// AddToken returns the secret, which cannot be had again.
func (s *Store) AddToken(ctx context.Context, token *access.Token) (string, error) {
	secret := TokenPrefix + rand.Text()
	return secret, s.write(ctx, func(t *tx) (err error) {
		token.Key, err = t.insert(ctx, `INSERT INTO tokens (secret_hash, display, owner, label, projects, created_at) VALUES (?, ?, ?, ?, ?, ?)`,
			Hash(secret), token.Display, token.Owner, token.Label, asJSON(&token.Projects), at(t.now))
		if err != nil {
			return err
		}
		return t.addAuditEntry(ctx, fleet.AuditEntry{Actor: token.Owner, What: fmt.Sprintf("Made the %s %q", token.Noun(), token.Label)})
	})
}

// UseToken returns ErrNotFound for a secret that is unknown or revoked.
func (s *Store) UseToken(ctx context.Context, secret string) (*access.Token, error) {
	token, err := findOne(ctx, s.reader, scanToken, selectTokens+`WHERE secret_hash = ?`, Hash(secret))
	if err == nil && s.Now().Sub(token.LastUsed) > time.Hour {
		// The time is only informative, so a failed write, as on a full disk, must not lock anyone out.
		_ = s.write(ctx, func(t *tx) error {
			return t.exec(ctx, `UPDATE tokens SET last_used_at = ? WHERE key = ?`, at(t.now), token.Key)
		})
	}
	return token, err
}

func (s *Store) Tokens(ctx context.Context) ([]*access.Token, error) {
	return queryAll(ctx, s.reader, scanToken, selectTokens+`ORDER BY key DESC`)
}

func (s *Store) RevokeToken(ctx context.Context, token *access.Token, actor string) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `DELETE FROM tokens WHERE key = ?`, token.Key); err != nil {
			return err
		}
		return t.addAuditEntry(ctx, fleet.AuditEntry{Actor: actor, What: fmt.Sprintf("Revoked the %s %q of %s", token.Noun(), token.Label, token.Owner)})
	})
}
