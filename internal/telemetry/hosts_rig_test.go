package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"sync"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/client/compute"
	"tpuboard/client/logging"
	"tpuboard/client/monitoring"
	"tpuboard/client/tpu"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

const guestAttributes = "nodes.getGuestAttributes"

// hostRig polls a simulator into a store. The search for hosts takes its steps only when a test says so.
type hostRig struct {
	*testing.T
	cloud   *sim.Sim
	db      *store.Store
	path    string
	finder  *projectHosts
	scripts *Scripts
	stop    func()
	opts    client.Options
}

func inLab(collection fleet.Collection, id string) fleet.Name {
	return fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: collection, ID: id}
}

func labNode(id string) string    { return inLab(fleet.Nodes, id).String() }
func labRequest(id string) string { return inLab(fleet.Requests, id).String() }

func newHostRig(t *testing.T, seeds ...sim.Seed) *hostRig {
	t.Helper()
	t.Parallel()
	const step = time.Minute
	timing := sim.Timing{Admit: step, Provision: step, Suspend: step, Delete: step, Reset: step, Maintain: step, StopStart: step}
	r := &hostRig{T: t, cloud: sim.New(sim.Options{Frozen: true, Timing: timing}), path: filepath.Join(t.TempDir(), "test.db")}
	r.cloud.AddProject("lab")
	for _, seed := range seeds {
		r.must(r.cloud.Put(seed))
	}
	server := httptest.NewServer(r.cloud)
	t.Cleanup(server.Close)
	r.opts = client.Options{Endpoint: server.URL, NoCredentials: true}
	r.start()
	r.setFeed(fleet.LogsSource, nil)
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *hostRig) start() {
	r.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	scope := fleet.Scope{Projects: []string{"lab"}, Sources: fleet.Sources(), Telemetry: fleet.TelemetrySources()}
	db, errStore := store.Open(ctx, store.Options{Path: r.path, Scope: scope, Interval: 40 * time.Millisecond, Now: r.cloud.Now, Disposable: true})
	nodes, errTPU := tpu.New(ctx, "", r.opts)
	vms, errCompute := compute.New(ctx, r.opts)
	logs, errLogs := logging.New(ctx, r.opts, r.cloud.Now)
	series, errSeries := monitoring.New(ctx, r.opts)
	r.must(errors.Join(errStore, errTPU, errCompute, errLogs, errSeries))
	log := slog.New(slog.DiscardHandler)
	r.db, r.scripts = db, &Scripts{Store: db, Logs: logs, Patience: time.Minute}
	r.finder = (&HostFinder{Store: db, Log: log, Names: nodes, Logs: logs, Series: series}).in("lab")
	var pollers sync.WaitGroup
	pollers.Go(func() { poller.New(fleet.TPUSource, nodes, db, log).Run(ctx) })
	pollers.Go(func() { poller.New(fleet.ComputeSource, vms, db, log).Run(ctx) })
	r.stop = func() {
		cancel()
		pollers.Wait()
		r.must(db.Close())
	}
	r.pass(time.Second)
}

func (r *hostRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *hostRig) want(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Fatalf("got %+v, want %+v", got, want)
	}
}

func (r *hostRig) setFeed(source fleet.Source, refusal *fleet.Error) {
	feed, _ := r.db.Feeds().TelemetryOf(source, "lab")
	if feed.LastSuccess, feed.Error = r.cloud.Now(), refusal; refusal != nil {
		feed.LastSuccess = time.Time{}
	}
	r.must(r.db.SaveTelemetryFeed(r.Context(), feed))
}

// pass lets simulated time pass, and waits for a poll of each source.
func (r *hostRig) pass(d time.Duration) {
	r.Helper()
	r.cloud.Advance(d)
	for _, source := range fleet.Sources() {
		r.await("a poll", func() bool {
			return r.db.Feeds().Of(fleet.Place{Source: source, Project: "lab", Zone: "us-east5-a"}).LastSuccess.Equal(r.db.Now())
		})
	}
}

func (r *hostRig) await(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("gave up waiting for " + what)
		}
	}
}

// ticks stands still on the simulated clock.
func (r *hostRig) ticks(n int) {
	r.Helper()
	for range n {
		r.must(errors.Join(r.finder.readNames(r.Context()), r.finder.readIDs(r.Context())))
	}
}

func (r *hostRig) search() {
	r.Helper()
	r.ticks(2 * ticksPerSurvey)
}

func (r *hostRig) entry(name string) *fleet.Entry {
	r.Helper()
	parsed, err := fleet.ParseName(name)
	r.must(err)
	e, err := r.db.Find(r.Context(), parsed)
	r.must(err)
	return e
}

func (r *hostRig) wantTied(name string) {
	r.Helper()
	var tied []sim.Host
	for _, machine := range r.entry(name).Members() {
		for worker := range machine.WorkerCount() {
			host := r.db.HostOf(machine.Resource, worker)
			r.want(host.Gap, fleet.HostGap(""))
			tied = append(tied, sim.Host{Name: host.Name, InstanceID: host.ID})
		}
	}
	r.want(tied, r.cloud.Hosts(name))
}

func (r *hostRig) wantGap(node string, gap fleet.HostGap) {
	r.Helper()
	host := r.db.HostOf(r.entry(labNode(node)).Resource, 0)
	r.want([]string{host.ID, string(host.Gap)}, []string{"", string(gap)})
	r.want(gap.Explain() != "", true)
}
