package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-sqlite3"

	"tpuboard/internal/fleet"
	"tpuboard/internal/jsonscan"
	"tpuboard/internal/text"
)

var name = fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Requests, ID: "run"}

var (
	everywhere   = name.Place().In(fleet.AllZones)
	active       = fleet.State{Word: "ACTIVE", Stage: fleet.Up}
	provisioning = fleet.State{Word: "PROVISIONING", Stage: fleet.Provisioning}
)

type fixture struct {
	*Store
	t   *testing.T
	now time.Time
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *fixture {
	f := &fixture{t: t, now: time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)}
	var err error
	f.Store, err = Open(t.Context(), Options{
		Path: filepath.Join(t.TempDir(), "a #1?.db"), Scope: fleet.Scope{Projects: []string{"lab"}}, Interval: time.Second, Now: func() time.Time { return f.now },
	})
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func seen(created time.Time, state fleet.State, document string) fleet.Observation {
	return fleet.Observation{Name: name, CreateTime: created, Facts: fleet.Facts{State: state}, Document: []byte(document)}
}

func (f *fixture) list(began Mark, items ...fleet.Observation) []fleet.Name {
	listing := f.BeginListing(everywhere, fleet.Requests)
	listing.began = began
	must(f.t, listing.Add(f.t.Context(), items))
	doubtful, err := listing.Finish(f.t.Context())
	must(f.t, err)
	return doubtful
}

func (f *fixture) find() *fleet.Entry {
	entry, err := f.Find(f.t.Context(), name)
	must(f.t, err)
	return entry
}

func TestGuarantee2AListNeverOverwritesARowWrittenSinceItBegan(t *testing.T) {
	f := open(t)
	began := f.Mark()
	must(t, f.SaveFound(t.Context(), seen(f.now, active, `{"n":2}`), f.Mark()))
	f.list(began, seen(f.now, provisioning, `{"n":1}`))
	if doubtful := f.list(began); len(doubtful) > 0 || f.find().State != active {
		t.Fatalf("doubts about %v, state %s", doubtful, f.find().State)
	}
	must(t, f.SaveAbsent(t.Context(), name, f.Mark()))
	if doubtful := f.list(f.Mark(), seen(f.now, active, `{"n":2}`)); len(doubtful) != 1 || !f.find().Deleted() {
		t.Fatal("a list alone brought it back")
	}
	must(t, f.SaveFound(t.Context(), seen(f.now, active, `{"n":2}`), f.Mark()))
	if f.find().Deleted() {
		t.Fatal("a get did not bring it back")
	}
}

func TestKeysInAnotherOrderAreNoChange(t *testing.T) {
	f := open(t)
	f.list(f.Mark(), seen(f.now, active, `{"a":1,"b":2}`))
	before := f.find().Resource
	f.list(f.Mark(), seen(f.now, active, `{"b": 2, "a": 1}`))
	if f.find().Resource != before {
		t.Error("the row was rewritten")
	}
}

func TestALineageEndsWhenItsNameLiesUnusedForAWeek(t *testing.T) {
	f := open(t)
	recreateAfter := func(gap time.Duration) int64 {
		must(t, f.SaveAbsent(t.Context(), name, f.Mark()))
		f.now = f.now.Add(gap)
		f.list(f.Mark(), seen(f.now, active, `{}`))
		return f.find().Lineage.Key
	}
	if first, second, third := recreateAfter(0), recreateAfter(6*text.Day), recreateAfter(8*text.Day); first != second || second == third {
		t.Errorf("lineages %d, %d, %d", first, second, third)
	}
}

func TestAFileThatIsNotOursToReadIsLeftAlone(t *testing.T) {
	f := open(t)
	_, err := f.writer.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	must(t, err)
	must(t, f.Close())
	if _, err := Open(t.Context(), f.opts); err == nil || !strings.Contains(err.Error(), "newer tpuboard") {
		t.Errorf("a newer format: %v", err)
	}
	junk := bytes.Repeat([]byte("not a database "), 500)
	must(t, os.WriteFile(f.opts.Path, junk, 0o600))
	_, err = Open(t.Context(), f.opts)
	if after, _ := os.ReadFile(f.opts.Path); err == nil || !bytes.Equal(after, junk) {
		t.Errorf("a damaged file: %v", err)
	}
}

func TestGoingBackToTheWildcardIsNoGap(t *testing.T) {
	f := open(t)
	read := func(zone string) {
		f.now = f.now.Add(time.Second)
		must(t, f.SaveReading(t.Context(), Reading{Place: everywhere.In(zone), Began: f.now}))
	}
	f.list(f.Mark(), seen(f.now, active, `{}`))
	read(fleet.AllZones)
	must(t, f.SplitFeeds(t.Context(), everywhere, []string{name.Zone}))
	for range 10 {
		read(name.Zone)
	}
	read(fleet.AllZones)
	f.now = f.now.Add(time.Hour)
	read(fleet.AllZones)
	lengths, err := queryAll(t.Context(), f.reader, scanValue[time.Duration], `SELECT ended - began FROM gaps LIMIT -1 OFFSET 1`)
	if err != nil || len(lengths) != 1 || lengths[0] != time.Hour+time.Second {
		t.Errorf("after the first read, gaps of %v: %v", lengths, err)
	}
}

func TestOnlyAFirstReadStoresAnythingBeforeItsLastPage(t *testing.T) {
	f := open(t)
	add := func(item fleet.Observation) *Listing {
		listing := f.BeginListing(everywhere, fleet.Requests)
		must(t, listing.Add(t.Context(), []fleet.Observation{item}))
		return listing
	}
	add(seen(f.now, provisioning, `{"n":1}`))
	must(t, f.SaveReading(t.Context(), Reading{Place: everywhere.In(fleet.AllZones), Began: f.now}))
	if !add(seen(f.now, provisioning, `{"n":1}`)).Known(jsonscan.Digest([]byte(`{"n":1}`))) {
		t.Error("an unchanged document would be decoded again")
	}
	listing := add(seen(f.now, active, `{"n":2}`))
	if f.find().State != provisioning {
		t.Error("a row was replaced by half a list")
	}
	_, err := listing.Finish(t.Context())
	must(t, err)
	if f.find().State != active || listing.Known(jsonscan.Digest([]byte(`{"n":1}`))) {
		t.Error("the old document still stands")
	}
}

func TestAFailedReadingDoesNotClearAWriteFault(t *testing.T) {
	f := open(t)
	failure := fleet.AsError(f.counters.noteWrite(sqlite3.Error{Code: sqlite3.ErrFull}))
	must(t, f.SaveReading(t.Context(), Reading{Place: everywhere.In(fleet.AllZones), Error: failure}))
	if f.WriteFault() == nil {
		t.Error("the fault is forgotten")
	}
}
