package e2e

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/handlers"
	"tpuboard/internal/access"
	"tpuboard/internal/actions"
	"tpuboard/internal/app"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
)

const (
	project    = "lab"
	zone       = "us-east5-a"
	otherZone  = "europe-west4-a"
	adminToken = "a-token-for-tests"
	interval   = 60 * time.Millisecond
	// slowInterval is for a test that mostly waits on another program, as polls would otherwise cost as much as that does.
	slowInterval = time.Second
	// step is how long each of the simulator's transitions takes, on a clock that only tests move.
	step = 10 * time.Millisecond
)

func request(id string) string { return requestIn(project, zone, id) }

func requestIn(project, zone, id string) string {
	return fleet.Location(project, zone) + "/queuedResources/" + id
}

func node(id string) string { return fleet.Location(project, zone) + "/nodes/" + id }

// world is a simulator and a dashboard that share a frozen clock, so nothing turns stale or moves on by accident.
type world struct {
	site
	cloud *sim.Sim

	// Settings, which take effect at start.
	scope       fleet.Scope
	api         tpuspec.API
	readOnly    bool
	poll        time.Duration
	callTimeout time.Duration
	auth        handlers.AuthConfig
	policy      *access.Policy

	endpoint, dbPath, address string
	db                        *store.Store
	logs                      syncBuffer
	stop                      func()
}

func newWorld(t *testing.T, seeds ...sim.Seed) *world {
	t.Helper()
	t.Parallel()
	timing := sim.Timing{Admit: step, Provision: step, Suspend: step, Delete: step, Reset: step, Maintain: step, StopStart: step}
	w := &world{
		site: site{t: t, token: adminToken}, cloud: sim.New(sim.Options{Frozen: true, PageSize: 3, Timing: timing}),
		scope: fleet.Scope{Projects: []string{project}, Sources: fleet.Sources()}, poll: interval, dbPath: filepath.Join(t.TempDir(), "test.db"), stop: func() {},
	}
	w.cloud.AddProject(project)
	w.put(seeds...)
	server := httptest.NewServer(w.cloud)
	w.endpoint = server.URL
	t.Cleanup(func() {
		w.stop()
		server.CloseClientConnections()
		server.Close()
	})
	return w
}

// running is a world that has started and read the fleet.
func running(t *testing.T, seeds ...sim.Seed) *world {
	t.Helper()
	return newWorld(t, seeds...).start().synced()
}

func (w *world) put(seeds ...sim.Seed) {
	w.t.Helper()
	for _, seed := range seeds {
		must(w.t, w.cloud.Put(seed))
	}
}

// start may be called again after stop, which is as abrupt as a crash: nothing is saved on the way out.
func (w *world) start() *world {
	w.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	google, err := app.Connect(ctx, w.api, client.Options{Endpoint: w.endpoint, NoCredentials: true, CallTimeout: w.callTimeout, Now: w.cloud.Now})
	must(w.t, err)
	w.db, err = store.Open(ctx, store.Options{Path: w.dbPath, Scope: w.scope, Interval: w.poll, Now: w.cloud.Now, Disposable: true})
	must(w.t, err)
	listener, err := net.Listen("tcp", cmp.Or(w.address, "127.0.0.1:0"))
	must(w.t, err)
	w.url = "http://" + listener.Addr().String()
	w.auth.AdminToken = w.token
	w.db.SetPolicy(cmp.Or(w.policy, &access.Policy{}))
	dashboard := app.Dashboard{
		Google: google, Actions: actions.Options{ReadOnly: w.readOnly, Pause: 5 * time.Millisecond},
		Web: handlers.Options{Store: w.db, Log: slog.New(slog.NewTextHandler(&w.logs, &slog.HandlerOptions{Level: slog.LevelDebug})), AuthConfig: w.auth},
	}
	ended, db := make(chan error), w.db
	go func() { ended <- dashboard.Run(ctx, listener) }()
	w.stop = sync.OnceFunc(func() {
		cancel()
		must(w.t, <-ended)
		must(w.t, db.Close())
	})
	return w
}

func (w *world) restart() {
	w.t.Helper()
	w.stop()
	w.start()
}

func (w *world) synced() *world {
	w.t.Helper()
	eventually(w.t, "every project is read", func() bool {
		for _, source := range w.sources() {
			if source.Stale || source.Feeds["compute"].Status == "stale" {
				return false
			}
		}
		return true
	})
	return w
}

// polls waits until the fleet has been listed n more times.
func (w *world) polls(n int) {
	w.t.Helper()
	for range n + 1 {
		before := w.firstPages()
		eventually(w.t, "another poll", func() bool { return w.firstPages() > before })
	}
}

// firstPages counts reads by their node lists, which in these tests seldom have a second page.
func (w *world) firstPages() int { return w.cloud.CallCount("nodes.list") }

// until lets simulated time pass until the condition holds.
func (w *world) until(what string, condition func() bool) {
	w.t.Helper()
	eventually(w.t, what, func() bool {
		done := condition()
		if !done {
			w.cloud.Advance(step / 2)
		}
		return done
	})
}

// finished lets time pass until an action ends.
func (w *world) finished(a action) action {
	w.t.Helper()
	w.until("the "+a.Verb+" ends", func() bool {
		a = w.action(a.ID)
		return a.Status != "pending" && a.Status != "running"
	})
	return a
}

func (w *world) wantStatus(a action, status, kind string) action {
	w.t.Helper()
	if a = w.finished(a); a.Status != status || a.Error.Kind != kind {
		w.t.Fatalf("the %s ended as %s %+v, want %s with kind %q", a.Verb, a.Status, a.Error, status, kind)
	}
	return a
}

// applied counts the calls of a method that changed something.
func (w *world) applied(method string) (n int) {
	for _, call := range w.cloud.Calls(method) {
		if call.Applied {
			n++
		}
	}
	return n
}

// hold stalls matching calls until the test ends or the returned function is called.
func (w *world) hold(fault sim.Fault) (release func()) {
	gate := make(chan struct{})
	fault.Hold = gate
	remove := w.cloud.Inject(fault)
	release = sync.OnceFunc(func() {
		remove()
		close(gate)
	})
	w.t.Cleanup(release)
	return release
}

// deafen keeps the poller from seeing anything new, as between two polls.
func (w *world) deafen() (release func()) {
	w.t.Helper()
	before := w.cloud.CallCount("queuedResources.list")
	release = w.hold(sim.Fault{Method: "queuedResources.list"})
	eventually(w.t, "a list is held", func() bool { return w.cloud.CallCount("queuedResources.list") > before })
	return release
}
