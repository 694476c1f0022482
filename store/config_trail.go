package store

import (
	"context"
	"database/sql"
	"errors"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// configActor stands in the audit trail for whoever edited the config, which cannot be known.
const configActor = "config file"

func readSetting[T any](ctx context.Context, q querier, key string) (T, error) {
	return findOne(ctx, q, func(rows *sql.Rows) (stored T, err error) {
		err = rows.Scan(asJSON(&stored))
		return stored, err
	}, `SELECT value FROM settings WHERE key = ?`, key)
}

// swapSetting stores a value, and returns the one that it replaces, or ErrNotFound.
func swapSetting[T any](ctx context.Context, t *tx, key string, value T) (T, error) {
	previous, errPrevious := readSetting[T](ctx, t, key)
	if err := t.exec(ctx, `INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)`, key, asJSON(&value)); err != nil {
		return previous, err
	}
	return previous, errPrevious
}

// AuditSettings adds a line to the audit trail for each difference from the settings that were last given under this name.
// The first time, there is nothing to compare with.
func (s *Store) AuditSettings(ctx context.Context, name string, settings access.Settings, reason string) error {
	return s.write(ctx, func(t *tx) error {
		previous, err := swapSetting(ctx, t, "audited-"+name, settings)
		if err != nil {
			return IgnoreNotFound(err)
		}
		for _, change := range settings.ChangesFrom(previous) {
			if err := t.addAuditEntry(ctx, fleet.AuditEntry{Actor: configActor, What: change, Reason: reason}); err != nil {
				return err
			}
		}
		return nil
	})
}

// AdoptRights is the first step of AdoptPolicy. Owners wait for the handovers, so that no report sees the new ones without them.
func (s *Store) AdoptRights(policy *access.Policy) {
	s.SetPolicy(policy.WithOwnership(s.Policy().Ownership()))
}

// AdoptPolicy puts a policy in force, even if the database cannot be written, and records what it changes.
func (s *Store) AdoptPolicy(ctx context.Context, policy *access.Policy, reason string) error {
	s.AdoptRights(policy)
	err := s.handOverByRules(ctx, policy.WithUnmanaged(s.unmanagedAddresses()))
	err = errors.Join(err, s.AuditSettings(ctx, "policy", policy.Settings(), reason))
	s.SetPolicy(policy)
	return errors.Join(err, s.write(ctx, func(t *tx) error { return t.reviewInherited(ctx) }))
}
