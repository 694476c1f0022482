package sourcetest

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/store"
)

const (
	project      = "lab"
	otherProject = "other-lab"
	admin        = "admin@lab.example"
	interval     = 10 * time.Second
	// giveUpAfter only keeps a broken source from hanging the tests.
	giveUpAfter = time.Minute
)

// rig is one source, with a database of its own.
type rig struct {
	Source
	t       *testing.T
	options store.Options
	db      *store.Store
}

// rig watches one project, unless amend says otherwise.
func (s suite) rig(t *testing.T, amend ...func(*rig)) *rig {
	r := &rig{Source: s.factory(t, []string{project, otherProject}), t: t}
	r.options = store.Options{
		Path: filepath.Join(t.TempDir(), "test.db"), Scope: fleet.Scope{Projects: []string{project}},
		Interval: interval, Now: r.Fixture.Now, Disposable: true,
	}
	for _, change := range amend {
		change(r)
	}
	must(t, os.WriteFile(r.options.Path, s.database, 0o600))
	r.open()
	t.Cleanup(func() { must(t, r.db.Close()) })
	return r
}

func (r *rig) open() {
	db, err := store.Open(r.t.Context(), r.options)
	must(r.t, err)
	db.SetPolicy(&access.Policy{Grants: []access.Grant{{Role: access.Admin, Who: []string{admin}}}})
	r.db = db
}

func (r *rig) restart() {
	must(r.t, r.db.Close())
	r.open()
}

func (r *rig) name(zone int, id string) fleet.Name {
	return fleet.Name{Project: project, Zone: r.Zones[zone], Collection: r.Collection, ID: id}
}

func (r *rig) poller(reader poller.Reader) *poller.Poller {
	return poller.New(r.Collection.Source(), reader, r.db, slog.New(slog.DiscardHandler))
}

func (r *rig) read() { must(r.t, r.poller(r.Reader).ReadOnce(r.t.Context())) }

// seed puts resources, and reads them.
func (r *rig) seed(situation Situation, names ...fleet.Name) {
	for _, name := range names {
		r.Fixture.Put(name, situation)
	}
	r.read()
}

// inBackground runs a loop until stop is called. stop waits for it to return.
func (r *rig) inBackground(loop func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { loop(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// find returns nil for a name that has no live row.
func (r *rig) find(name fleet.Name) *fleet.Entry {
	snapshot, err := r.db.Snapshot(r.t.Context())
	must(r.t, err)
	return snapshot.Find(name)
}

func (r *rig) row(name fleet.Name) *fleet.Entry {
	r.t.Helper()
	entry := r.find(name)
	if entry == nil {
		r.t.Fatalf("%s has no row", name)
	}
	return entry
}

func (r *rig) stale(name fleet.Name) bool { return r.db.Feeds().Stale(name, r.db.Now()) }

func (r *rig) wantStale(name fleet.Name, want bool, when string) {
	r.t.Helper()
	if got := r.stale(name); got != want {
		r.t.Errorf("%s: stale is %v for %s, want %v", when, got, name, want)
	}
}
