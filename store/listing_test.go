package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tpuboard/internal/fleet"
	"tpuboard/internal/jsonscan"
)

func (f *fixture) rowsWritten() int {
	count, err := queryValue(f.t.Context(), f.writer, scanValue[int], `SELECT total_changes()`)
	must(f.t, err)
	return count
}

func TestAnEarlierReleasesDigestIsReplacedOnceAndIsNoChange(t *testing.T) {
	f := open(t)
	stored, shuffled := seen(f.now, active, `{"a":1,"b":2}`), seen(f.now, active, `{"b":2,"a":1}`)
	f.list(f.Mark(), stored)
	old := sha256.Sum256(stored.Document)
	_, err := f.writer.Exec(`UPDATE resource_rows SET digest = ?`, old[:16])
	must(t, err)
	for _, want := range []int{1, 0} {
		f.reopen()
		before := f.rowsWritten()
		f.list(f.Mark(), shuffled)
		if got := f.rowsWritten() - before; got != want {
			t.Errorf("%d rows written, want %d", got, want)
		}
		if !f.BeginListing(everywhere, fleet.Requests).Known(jsonscan.Digest(stored.Document)) {
			t.Error("the next poll would decode it again")
		}
	}
}

func TestAChangeThatNoFactShowsIsStored(t *testing.T) {
	f := open(t)
	f.list(f.Mark(), seen(f.now, active, `{"a":1,"b":2}`))
	f.list(f.Mark(), seen(f.now, active, `{"a":2,"b":1}`))
	if got, err := f.Document(t.Context(), f.find().Resource); err != nil || string(got) != `{"a":2,"b":1}` {
		t.Errorf("%s, %v", got, err)
	}
}

// withScripts are more than one transaction takes.
func (f *fixture) withScripts(state fleet.State) (items []fleet.Observation) {
	for i := range 50 {
		item := seen(f.now, state, fmt.Sprintf(`{"n":%d,"state":%q,"script":%q}`, i, state.Word, strings.Repeat("x", 100_000)))
		item.Name.ID = fmt.Sprint("run-", i)
		items = append(items, item)
	}
	return items
}

func TestGuarantee2ALargeListWaitsOutsideMemoryUntilItIsComplete(t *testing.T) {
	f := open(t)
	before, after := f.withScripts(provisioning), f.withScripts(active)
	f.list(f.Mark(), before...)
	expectStored := func(items []fleet.Observation) {
		t.Helper()
		for _, item := range items {
			got, err := f.Document(t.Context(), f.mirror.row(item.Name).Resource)
			if err != nil || string(got) != string(item.Document) {
				t.Fatalf("%s is %.40s: %v", item.Name.ID, got, err)
			}
		}
	}
	listing := f.BeginListing(everywhere, fleet.Requests)
	defer listing.Close()
	must(t, listing.Add(t.Context(), after))
	inMemory := 0
	for _, item := range listing.changed.items {
		inMemory += len(item.Document)
	}
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(f.opts.Path), ".tpuboard-*")); inMemory > heldInMemory || len(left) > 0 {
		t.Errorf("%d bytes in memory, and a kill would leave %v", inMemory, left)
	}
	expectStored(before)
	missing, err := listing.Finish(t.Context())
	if err != nil || len(missing) > 0 {
		t.Fatal(missing, err)
	}
	expectStored(after)
}

func TestAListThatCannotBeHeldFailsAndNamesNoPath(t *testing.T) {
	f := open(t)
	f.list(f.Mark(), f.withScripts(provisioning)[:5]...)
	listing := f.BeginListing(everywhere, fleet.Requests)
	listing.changed.folder = filepath.Join(t.TempDir(), "gone")
	err := listing.Add(t.Context(), f.withScripts(active)[:5])
	if _, safe := errors.AsType[WriteError](err); !safe || strings.ContainsRune(err.Error(), os.PathSeparator) {
		t.Errorf("got %v", err)
	}
}

func TestAnOrdinaryWriteWaitsForTheDiskAfterOneThatDidNot(t *testing.T) {
	f := open(t)
	f.opts.Disposable = false
	f.reopen()
	must(t, f.SaveReading(t.Context(), Reading{Place: everywhere.In(fleet.AllZones), Began: f.now}))
	must(t, f.write(t.Context(), func(tx *tx) error {
		const full = 2
		var level, pages int
		err := errors.Join(tx.QueryRow(`PRAGMA synchronous`).Scan(&level), tx.QueryRow(`PRAGMA wal_autocheckpoint`).Scan(&pages))
		if level != full || pages != 1000 {
			t.Errorf("synchronous is %d, with a checkpoint every %d pages", level, pages)
		}
		return err
	}))
}
