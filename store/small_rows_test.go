package store

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/pressly/goose/v3"

	"tpuboard/internal/fleet"
)

func TestAnUpgradeKeepsEveryColumnOfResourcesEventsAndLineages(t *testing.T) {
	released, err := os.ReadFile("../e2e/testdata/format2.db")
	must(t, err)
	path := filepath.Join(t.TempDir(), "old.db")
	must(t, os.WriteFile(path, released, 0o600))
	db, err := connect(path, "_synchronous=OFF")
	must(t, err)
	files, err := fs.Sub(migrations, "migrations")
	must(t, err)
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files)
	must(t, err)
	_, err = provider.UpTo(t.Context(), 9)
	must(t, err)
	_, err = db.Exec(`
		INSERT INTO events (resource, time, last_read, kind, before, after, detail, witnessed, quiet)
		VALUES (1, 5, 9, 'addresses', '10.0.0.1', '10.0.0.2', '', 1, 1), (1, 6, 0, 'health', '', 'TIMEOUT', 'No reply for 5 s', 0, 0);
		UPDATE sqlite_sequence SET seq = 7000`)
	must(t, err)
	everything := func(db *sql.DB, lineageName string) (all []string) {
		for _, query := range []string{
			`SELECT json_array(e.key, e.quiet, ` + eventColumns + `), '', '{}' FROM events e ORDER BY key`,
			`SELECT json_array(key, owner, note, protected, assigned), ` + lineageName + `, '{}' FROM lineages l ORDER BY key`,
			`SELECT json_array(key, create_time, lineage, state_since, witnessed, written, deleted_at, short_since, shortfall, claimed_by), name, facts
				FROM resources ORDER BY key`,
		} {
			must(t, eachRow(t.Context(), db, func(rows *sql.Rows) error {
				var columns, name string
				var stored []byte
				var facts fleet.Facts
				must(t, rows.Scan(&columns, &name, &stored))
				must(t, decodeFacts(stored, name, &facts))
				text, err := asJSON(&facts).Value()
				all = append(all, fmt.Sprint(columns, name, text))
				return err
			}, query))
		}
		return all
	}
	want := everything(db, "name")
	must(t, db.Close())

	s, err := Open(t.Context(), Options{Path: path, Now: time.Now, Disposable: true})
	must(t, err)
	defer s.Close()
	if got := everything(s.reader, `(SELECT prefix FROM places WHERE key = l.place) || id`); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	f := &fixture{Store: s, t: t}
	for rows, want := range map[string]int{
		`pragma_foreign_key_check`: 0,
		`sqlite_sequence WHERE seq = 7000 AND name IN ('lineages', 'resource_rows', 'event_rows')`: 3,
		`resources WHERE deleted_at != 0 AND key IN (SELECT resource FROM live_facts)`:             0,
	} {
		if got := f.countRows(rows); got != want {
			t.Errorf("%d of %s, want %d", got, rows, want)
		}
	}
}

func TestAddressesAndFreeTextArePrunedWithTheirEvents(t *testing.T) {
	f := withEnded(t, 1)
	ended, err := f.lastIncarnation(t.Context(), name.Sibling(fleet.Requests, "ended-0"))
	must(t, err)
	shared := f.countRows(`event_words`)
	must(t, f.write(t.Context(), func(tx *tx) error {
		for _, e := range []fleet.Event{{Kind: fleet.AddressesChanged, From: "10.0.0.1"}, {Kind: fleet.HealthChanged, Detail: "No reply for 5 s"}} {
			must(t, tx.insertEvent(t.Context(), ended.Key, e, true))
			must(t, tx.insertEvent(t.Context(), f.find().Key, e, true))
		}
		return nil
	}))
	must(t, f.Prune(t.Context(), f.now))
	if words, events := f.countRows(`event_words`), f.countRows(`events WHERE before = '10.0.0.1' OR detail = 'No reply for 5 s'`); words != shared+2 || events != 2 {
		t.Errorf("%d rows of words, from %d, and %d events of the live request", words, shared, events)
	}
}
