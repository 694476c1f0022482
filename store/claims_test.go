package store

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func TestTheOwnersInAReleasedDatabaseKeepTheirSecrets(t *testing.T) {
	released, err := os.ReadFile("../e2e/testdata/format2.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "format2.db")
	must(t, os.WriteFile(path, released, 0o600))
	s, err := Open(t.Context(), Options{Path: path, Scope: fleet.Scope{Projects: []string{"lab"}}, Interval: time.Minute, Now: time.Now})
	must(t, err)
	defer s.Close()
	// Each owned resource in the file was created here, requeued here or assigned.
	entries, err := queryAll(t.Context(), s.reader, s.scanEntry, selectRows+`WHERE l.owner != ''`)
	if err != nil || len(entries) == 0 {
		t.Fatalf("%d owned: %v", len(entries), err)
	}
	for _, entry := range entries {
		if proven, err := s.ProvenOwner(t.Context(), entry.Resource); err != nil || proven != entry.OwnedBy {
			t.Errorf("%s of %s is proven to be of %q: %v", entry.Name, entry.OwnedBy, proven, err)
		}
	}
}
