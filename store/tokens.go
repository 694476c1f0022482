package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// TokenPrefix lets people, and secret scanners, tell what a token is for.
const TokenPrefix = "tpuboard_"

const selectTokens = `SELECT key, display, owner, label, projects, created_at, last_used_at, revoked, made_under FROM tokens `

func scanToken(rows *sql.Rows) (*access.Token, error) {
	t := &access.Token{}
	return t, rows.Scan(&t.Key, &t.Display, &t.Owner, &t.Label, asJSON(&t.Projects), nanos{&t.Created}, nanos{&t.LastUsed}, &t.Revoked, &t.MadeUnder)
}

// AddToken stores a token with the hash of its secret, and returns it as stored. If the secret is known, it returns the earlier token and adds nothing.
func (s *Store) AddToken(ctx context.Context, token *access.Token, secret string) (stored *access.Token, err error) {
	err = s.write(ctx, func(t *tx) (err error) {
		stored, err = findToken(ctx, t, secret)
		if !errors.Is(err, ErrNotFound) {
			return err
		}
		stored, token.Created = token, t.now
		token.Key, err = t.insert(ctx, `INSERT INTO tokens (secret_hash, display, owner, label, projects, created_at, made_under) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			Hash(secret), token.Display, token.Owner, token.Label, asJSON(&token.Projects), at(t.now), token.MadeUnder)
		if err != nil {
			return err
		}
		return t.addAuditEntry(ctx, fleet.AuditEntry{Actor: token.Owner, What: fmt.Sprintf("Made the %s %q", token.Noun(), token.Label)})
	})
	return stored, err
}

func findToken(ctx context.Context, q querier, secret string) (*access.Token, error) {
	return findOne(ctx, q, scanToken, selectTokens+`WHERE secret_hash = ?`, Hash(secret))
}

// Token finds revoked tokens too. It returns ErrNotFound for a secret that is unknown.
func (s *Store) Token(ctx context.Context, secret string) (*access.Token, error) {
	return findToken(ctx, s.reader, secret)
}

// NoteTokenUse records the time of use, to the hour.
func (s *Store) NoteTokenUse(ctx context.Context, token *access.Token) {
	if s.Now().Sub(token.LastUsed) > time.Hour {
		// The time is only informative, so a failed write, as on a full disk, must not lock anyone out.
		_ = s.write(ctx, func(t *tx) error {
			return t.exec(ctx, `UPDATE tokens SET last_used_at = ? WHERE key = ?`, at(t.now), token.Key)
		})
	}
}

// Tokens lists those that have not been revoked.
func (s *Store) Tokens(ctx context.Context) ([]*access.Token, error) {
	return queryAll(ctx, s.reader, scanToken, selectTokens+`WHERE NOT revoked ORDER BY key DESC`)
}

func (s *Store) RevokeToken(ctx context.Context, token *access.Token, actor string) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `UPDATE tokens SET revoked = 1 WHERE key = ?`, token.Key); err != nil {
			return err
		}
		return t.addAuditEntry(ctx, fleet.AuditEntry{Actor: actor, What: "Revoked " + token.String()})
	})
}

// NoteAdminToken remembers the admin token in use. The admin's tokens that are tied to none yet are taken to be made under it.
func (s *Store) NoteAdminToken(ctx context.Context, secret string) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(ctx, `INSERT OR IGNORE INTO admin_tokens (secret_hash) VALUES (?)`, Hash(secret)); err != nil {
			return err
		}
		return t.exec(ctx, `UPDATE tokens SET made_under = ? WHERE owner = ? AND made_under = ''`, Hash(secret), access.TokenAdmin)
	})
}

// WasAdminToken reports whether the server has ever run with this admin token.
func (s *Store) WasAdminToken(ctx context.Context, secret string) (bool, error) {
	return queryValue(ctx, s.reader, scanValue[bool], `SELECT 1 FROM admin_tokens WHERE secret_hash = ?`, Hash(secret))
}
