package compute_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/client/compute"
	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

const (
	labProject   = "lab"
	labRegion    = "us-east5"
	labZone      = "us-east5-a"
	labOtherZone = "us-east5-b"
	pollInterval = 10 * time.Second
)

// watch is a poller with its store, reading the simulator.
type watch struct {
	t       *testing.T
	cloud   *sim.Sim
	url     string
	options store.Options
	db      *store.Store
	google  *compute.Client

	mu    sync.Mutex
	calls []string
	// intercept may answer in the simulator's place.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func newWatch(t *testing.T, quirks sim.Quirks, zones ...string) *watch {
	t.Parallel()
	w := &watch{t: t, cloud: sim.New(sim.Options{Seed: 1, Frozen: true, PageSize: 500, Quirks: quirks,
		Timing: sim.Timing{Provision: 25 * time.Second, Suspend: 15 * time.Second, Delete: 15 * time.Second, Reset: 25 * time.Second, Maintain: 25 * time.Second}})}
	w.cloud.AddProject(labProject)
	server := httptest.NewServer(w)
	t.Cleanup(server.Close)
	w.url = server.URL
	w.options = store.Options{
		Path: filepath.Join(t.TempDir(), "test.db"), Scope: fleet.Scope{Projects: []string{labProject}, Zones: zones},
		Interval: pollInterval, Now: w.cloud.Now, Disposable: true,
	}
	w.start()
	t.Cleanup(func() { w.must(w.db.Close()) })
	return w
}

func plainAndHarsh(t *testing.T, test func(*watch)) {
	t.Parallel()
	for name, quirks := range map[string]sim.Quirks{"plain": {}, "harsh": sim.Harsh()} {
		t.Run(name, func(t *testing.T) { test(newWatch(t, quirks)) })
	}
}

func (w *watch) ServeHTTP(to http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	w.calls = append(w.calls, strings.TrimPrefix(r.URL.Path, "/compute/v1/projects/"))
	intercept := w.intercept
	w.mu.Unlock()
	if intercept == nil || !intercept(to, r) {
		w.cloud.ServeHTTP(to, r)
	}
}

func (w *watch) interceptWith(intercept func(http.ResponseWriter, *http.Request) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.intercept = intercept
}

// answer replies to every call whose path ends in the suffix.
func (w *watch) answer(suffix string, status int, body string) {
	w.interceptWith(func(to http.ResponseWriter, r *http.Request) bool {
		if !strings.HasSuffix(r.URL.Path, suffix) {
			return false
		}
		to.WriteHeader(status)
		_, _ = to.Write([]byte(body))
		return true
	})
}

func (w *watch) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *watch) start() {
	var err error
	w.db, err = store.Open(w.t.Context(), w.options)
	w.must(err)
	w.db.SetPolicy(&access.Policy{Webhooks: []fleet.Webhook{{Name: "all"}}})
	w.google, err = compute.New(w.t.Context(), client.Options{Endpoint: w.url, NoCredentials: true})
	w.must(err)
}

func (w *watch) restart() {
	w.must(w.db.Close())
	w.start()
}

func (w *watch) poller() *poller.Poller {
	return poller.New(fleet.ComputeSource, w.google, w.db, slog.New(slog.DiscardHandler))
}

// poll lets an interval pass, reads, and returns the paths that it called.
func (w *watch) poll() []string {
	w.t.Helper()
	w.cloud.Advance(pollInterval)
	w.must(w.poller().ReadOnce(w.t.Context()))
	w.mu.Lock()
	defer w.mu.Unlock()
	calls := w.calls
	w.calls = nil
	return calls
}

func (w *watch) pollUntil(what string, met func() bool) {
	w.t.Helper()
	for range 100 {
		w.poll()
		if met() {
			return
		}
	}
	w.t.Fatalf("it never came to pass that %s", what)
}

func (w *watch) pollUntilStage(name fleet.Name, stage fleet.Stage) {
	w.t.Helper()
	w.pollUntil(name.ID+" is "+string(stage), func() bool { return w.row(name).State.Stage == stage })
}

func vmNamed(id string) fleet.Name {
	return fleet.Name{Project: labProject, Zone: labZone, Collection: fleet.Instances, ID: id}
}

func groupNamed(location, id string) fleet.Name {
	return fleet.Name{Project: labProject, Zone: location, Collection: fleet.Groups, ID: id}
}

func (w *watch) put(name fleet.Name, seed sim.ComputeSeed) fleet.Name {
	w.t.Helper()
	seed.Name = name.String()
	w.must(w.cloud.Compute.Put(seed))
	return name
}

// row is what has the name, or last had it.
func (w *watch) row(name fleet.Name) *fleet.Entry {
	w.t.Helper()
	entry, err := w.db.Find(w.t.Context(), name)
	if err != nil {
		w.t.Fatalf("%s: %v; the feeds are %+v", name, err, w.db.Feeds().Of(name.Place()).Error)
	}
	return entry
}

func (w *watch) live() []*fleet.Resource {
	return w.db.Live(fleet.Place{Source: fleet.ComputeSource, Project: labProject, Zone: fleet.AllZones})
}

func (w *watch) stale(name fleet.Name) bool { return w.db.Feeds().Stale(name, w.db.Now()) }

func (w *watch) wantState(name fleet.Name, stage fleet.Stage, cause fleet.Cause) {
	w.t.Helper()
	if got := w.row(name).State; got.Stage != stage || got.Cause != cause {
		w.t.Errorf("%s is %+v, want %s with the cause %q", name.ID, got, stage, cause)
	}
}

// events are the resource's own, oldest first.
func (w *watch) events(name fleet.Name) []fleet.Event {
	events, err := w.db.Timeline(w.t.Context(), w.row(name).Lineage, 500)
	w.must(err)
	slices.Reverse(events)
	return slices.DeleteFunc(events, func(e fleet.Event) bool { return e.Name != name })
}

func (w *watch) runs(name fleet.Name) []fleet.Stay {
	var past fleet.Past
	for _, event := range w.events(name) {
		if event.IsState() {
			past.Add(event)
		}
	}
	return past.Runs()
}

func (w *watch) announced(topic fleet.Topic) (count int) {
	all, err := w.db.Ungathered(w.t.Context())
	w.must(err)
	for _, a := range all {
		count += fleet.CountTrue(a.Topic == topic)
	}
	return count
}
