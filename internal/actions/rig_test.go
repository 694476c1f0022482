package actions_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/actions"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

const admin, researcher = "admin@example.org", "researcher@example.org"

var (
	target   = fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Requests, ID: "run"}
	spotSpec = fleet.RawSpec(`{"tier":"spot","type":"v6e-8"}`)
)

// rig is a runner with a real store, a fake source and a clock that only the test moves.
type rig struct {
	*actions.Runner
	t      *testing.T
	db     *store.Store
	google *fake
	now    time.Time
	id     string // of the action under test
	// onRefresh is called when the runner asks for an early read.
	onRefresh func()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// emptyDatabase is migrated once, since that takes longer than any test here.
var emptyDatabase = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "tpuboard-actions-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "empty.db")
	db, err := store.Open(context.Background(), store.Options{Path: path, Now: time.Now, Disposable: true})
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})

func newRig(t *testing.T, replies ...reply) *rig {
	t.Parallel()
	r := &rig{t: t, now: time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC), onRefresh: func() {}}
	now := func() time.Time { return r.now }
	empty, err := emptyDatabase()
	must(t, err)
	path := filepath.Join(t.TempDir(), "actions.db")
	must(t, os.WriteFile(path, empty, 0o600))
	r.db, err = store.Open(t.Context(), store.Options{
		Path: path, Scope: fleet.Scope{Projects: []string{"lab"}}, Interval: time.Second, Now: now, Disposable: true,
	})
	must(t, err)
	t.Cleanup(func() { r.db.Close() })
	r.db.SetPolicy(&access.Policy{Grants: []access.Grant{{Role: access.Admin, Who: []string{admin}}, {Role: access.Researcher, Who: []string{researcher}}}})
	r.google = &fake{now: now, replies: replies, resources: map[fleet.Name]fleet.Observation{}, onSend: r.checkStoredAsSent}
	r.Runner = actions.New(map[fleet.Source]actions.Source{target.Source(): {Driver: r.google, Specs: r.google}}, r.db, actions.Options{
		Refresh: func(fleet.Place) { r.onRefresh() }, Pause: time.Microsecond, Log: slog.New(slog.DiscardHandler),
	})
	return r
}

// checkStoredAsSent runs inside every call, since a crash at that point must not hide it.
func (r *rig) checkStoredAsSent(action *fleet.Action) {
	stored, err := r.db.Action(r.t.Context(), action.ID)
	if err != nil || !stored.LastSentAt.Equal(r.now) || stored.At != action.At || stored.RequestID != action.RequestID {
		r.t.Errorf("a %s is sent before it is stored: %+v, %v", action.Step, stored, err)
	}
}

func (r *rig) pass(d time.Duration) { r.now = r.now.Add(d) }

// intent also makes and stores the target that the verb needs, an hour before.
func (r *rig) intent(verb fleet.Verb) fleet.Intent {
	intent := fleet.Intent{Verb: verb, Target: target, Actor: admin}
	if verb == fleet.Create || verb == fleet.Requeue {
		intent.Spec = spotSpec
	}
	if verb != fleet.Create {
		r.google.put(target, ended, "earlier")
		if verb == fleet.Reset {
			r.google.setState(target, up)
		}
		must(r.t, r.db.SaveFound(r.t.Context(), r.google.resources[target], r.db.Mark()))
		r.pass(time.Hour)
	}
	return intent
}

func (r *rig) submit(intent fleet.Intent) *fleet.Action {
	r.t.Helper()
	action, err := r.Submit(r.t.Context(), intent)
	must(r.t, err)
	r.id = action.ID
	return action
}

func (r *rig) action() *fleet.Action {
	r.t.Helper()
	action, err := r.db.Action(r.t.Context(), r.id)
	must(r.t, err)
	return action
}

// move starts from what is stored, so each one is also a restart.
func (r *rig) move() { r.Move(r.t.Context(), r.action()) }

// settle makes more moves than any plan here needs.
func (r *rig) settle() {
	for range 8 {
		if !r.action().Status.Finished() {
			r.move()
		}
	}
}

// run drives the action to its end in one process, for the limits on tries that a restart begins anew.
func (r *rig) run() {
	ctx, stop := context.WithTimeout(r.t.Context(), time.Minute)
	defer stop()
	r.onRefresh = func() {
		if action, err := r.db.Action(ctx, r.id); err != nil || action.Status.Finished() {
			stop()
		}
	}
	r.Run(ctx)
}

// expect checks the status, the kind of the error, and every call sent so far.
func (r *rig) expect(status fleet.Status, kind fleet.Kind, steps ...fleet.Step) {
	r.t.Helper()
	var sent []fleet.Step
	for _, call := range r.google.sent {
		sent = append(sent, call.Step)
	}
	action, gotKind := r.action(), fleet.Kind("")
	if action.Error != nil {
		gotKind = action.Error.Kind
	}
	if action.Status != status || gotKind != kind || !slices.Equal(sent, steps) {
		r.t.Fatalf("%s (%q) after %v, want %s (%q) after %v", action.Status, gotKind, sent, status, kind, steps)
	}
}
