package store

import (
	"context"
	"database/sql"
	"slices"
	"sync"

	"tpuboard/internal/access"
)

// identities mirrors its table, as rights are looked up at every request.
type identities struct {
	mu      sync.RWMutex
	managed map[string]bool // by address
}

func (s *Store) loadIdentities(ctx context.Context) error {
	stored, err := queryAll(ctx, s.reader, func(rows *sql.Rows) (identity access.Identity, err error) {
		err = rows.Scan(&identity.Address, &identity.Managed)
		return identity, err
	}, `SELECT address, managed FROM identities`)
	s.identities.managed = map[string]bool{}
	for _, identity := range stored {
		s.identities.managed[identity.Address] = identity.Managed
	}
	return err
}

// Managed is what the provider last said of an address. known is false if it has said nothing yet.
func (s *Store) Managed(address string) (managed, known bool) {
	s.identities.mu.RLock()
	defer s.identities.mu.RUnlock()
	managed, known = s.identities.managed[address]
	return managed, known
}

// unmanaged reports an address that gets no role from its domain.
func (s *Store) unmanaged(address string) bool {
	managed, known := s.Managed(address)
	return known && !managed
}

func (s *Store) unmanagedAddresses() (addresses []string) {
	s.identities.mu.RLock()
	defer s.identities.mu.RUnlock()
	for address, managed := range s.identities.managed {
		if !managed {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses
}

// NoteIdentity applies a sign-in to everything that acts under the address: sessions, tokens and rules.
// It takes effect even if it cannot be stored.
func (s *Store) NoteIdentity(ctx context.Context, identity access.Identity) error {
	before, known := s.Managed(identity.Address)
	if known && before == identity.Managed {
		return nil
	}
	s.identities.mu.Lock()
	s.identities.managed[identity.Address] = identity.Managed
	s.identities.mu.Unlock()
	if known || !identity.Managed { // owners depend on who is unmanaged
		s.mirror.mu.Lock()
		s.putPolicy(s.Policy())
		s.mirror.mu.Unlock()
	}
	return s.write(ctx, func(t *tx) error {
		t.visible = true
		// What came before may be the work of an unmanaged account, which may be someone else's.
		if identity.Managed {
			if err := t.exec(ctx, `DELETE FROM sessions WHERE subject = ?`, identity.Address); err != nil {
				return err
			}
		}
		if identity.Managed && known {
			if err := t.exec(ctx, `UPDATE tokens SET revoked = 1 WHERE owner = ?`, identity.Address); err != nil {
				return err
			}
		}
		return t.exec(ctx, `INSERT OR REPLACE INTO identities (address, managed) VALUES (?, ?)`, identity.Address, identity.Managed)
	})
}
