package telemetry

import (
	"errors"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/client/compute"
	"tpuboard/client/monitoring"
	"tpuboard/client/tpu"
	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

const (
	useZone    = "us-east5-a"
	listSeries = "monitoring.projects.timeSeries.list"
	week       = 7 * 24 * time.Hour
)

// useRig polls a simulator and reads its metrics only when a test says so.
type useRig struct {
	*testing.T
	cloud   *sim.Sim
	db      *store.Store
	reader  *UseReader
	pollers []*poller.Poller
	policy  *access.Policy
	path    string
	opts    client.Options
	// untied keeps the workers of nodes from being tied to their VMs.
	untied bool
}

func named(collection fleet.Collection, id string) fleet.Name {
	return fleet.Name{Project: "lab", Zone: useZone, Collection: collection, ID: id}
}

// newUseRig begins four minutes after noon, when the period up to noon can just be read.
func newUseRig(t *testing.T) *useRig {
	t.Helper()
	t.Parallel()
	r := &useRig{T: t, cloud: sim.New(sim.Options{Frozen: true, Start: time.Date(2026, 3, 10, 12, 4, 0, 0, time.UTC)}), path: filepath.Join(t.TempDir(), "test.db")}
	r.cloud.AddProject("lab")
	server := httptest.NewServer(r.cloud)
	t.Cleanup(server.Close)
	r.opts = client.Options{Endpoint: server.URL, NoCredentials: true}
	r.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "chat"}}}
	r.open()
	t.Cleanup(func() { r.must(r.db.Close()) })
	return r
}

func (r *useRig) open() {
	r.Helper()
	scope := fleet.Scope{Projects: []string{"lab"}, Sources: fleet.Sources(), Telemetry: []fleet.Source{fleet.MetricsSource}}
	db, errStore := store.Open(r.Context(), store.Options{Path: r.path, Scope: scope, Interval: 10 * time.Hour, Now: r.cloud.Now, Disposable: true})
	nodes, errTPU := tpu.New(r.Context(), "", r.opts)
	vms, errCompute := compute.New(r.Context(), r.opts)
	metrics, errMetrics := monitoring.New(r.Context(), r.opts)
	r.must(errors.Join(errStore, errTPU, errCompute, errMetrics))
	log := slog.New(slog.DiscardHandler)
	db.SetPolicy(r.policy)
	r.db, r.reader = db, &UseReader{Store: db, Log: log, Metrics: metrics}
	r.pollers = []*poller.Poller{poller.New(fleet.TPUSource, nodes, db, log), poller.New(fleet.ComputeSource, vms, db, log)}
}

func (r *useRig) restart() {
	r.Helper()
	r.must(r.db.Close())
	r.open()
}

func (r *useRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *useRig) want(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Fatalf("got %+v, want %+v", got, want)
	}
}

// request has been running for a week, on four workers in each slice.
func (r *useRig) request(id string, slices int) fleet.Name {
	r.Helper()
	name := named(fleet.Requests, id)
	r.must(r.cloud.Put(sim.Seed{Name: name.String(), Type: "v6e-16", Slices: slices, Age: week}))
	return name
}

func (r *useRig) set(name fleet.Name, use sim.Use) {
	r.Helper()
	r.must(r.cloud.SetUse(name.String(), use))
}

// idleFor makes its last use end that long before noon.
func (r *useRig) idleFor(name fleet.Name, d time.Duration) {
	r.Helper()
	r.set(name, sim.Use{State: sim.Idle, Ago: d + 4*time.Minute})
}

func (r *useRig) quirks(q sim.MonitoringQuirks) { r.cloud.SetQuirks(sim.Quirks{Monitoring: q}) }

func (r *useRig) tie() {
	r.Helper()
	var found []store.NodeHosts
	for _, node := range r.db.Live(fleet.Place{Source: fleet.TPUSource, Project: "lab", Zone: useZone}) {
		if node.Name.Collection != fleet.Nodes || r.db.Hosts(node).Current(node) && (r.db.Hosts(node).Gap != "") == r.untied {
			continue
		}
		hosts := &fleet.Hosts{Run: node.StateSince}
		for _, host := range r.cloud.Hosts(node.Name.String()) {
			hosts.Workers = append(hosts.Workers, fleet.Host{Name: host.Name, ID: host.InstanceID})
		}
		if r.untied {
			hosts.Gap = fleet.HostBlocked
		}
		found = append(found, store.NodeHosts{Node: node, Hosts: hosts})
	}
	r.must(r.db.SaveHosts(r.Context(), found))
}

// try lets time pass, polls the fleet and reads its metrics.
func (r *useRig) try(d time.Duration) error {
	r.Helper()
	r.cloud.Advance(d)
	for _, p := range r.pollers {
		r.must(p.ReadOnce(r.Context()))
	}
	r.tie()
	_, err := r.reader.Read(r.Context(), "lab")
	return err
}

func (r *useRig) pass(d time.Duration) {
	r.Helper()
	r.must(r.try(d))
}

func (r *useRig) entry(name fleet.Name) *fleet.Entry {
	r.Helper()
	snapshot, err := r.db.Snapshot(r.Context())
	r.must(err)
	return snapshot.Find(name)
}

// verdict is "idle 3h0m0s", "quiet", "busy", or why there is no data.
func (r *useRig) verdict(name fleet.Name) string {
	r.Helper()
	switch use, now := r.entry(name).Use, r.db.Now(); {
	case !use.Known(now):
		return string(use.MissingAt(now))
	case use.Idle(now):
		return "idle " + use.AsOf.Sub(use.IdleSince).String()
	case !use.QuietSince.IsZero():
		return "quiet"
	}
	return "busy"
}

func (r *useRig) periodsWithoutData(name fleet.Name) (n int) {
	for _, point := range r.entry(name).Use.Day {
		n += fleet.CountTrue(point == fleet.NoData)
	}
	return n
}

// toldIdle lists whatever has been announced as idle so far.
func (r *useRig) toldIdle() (ids []string) {
	r.Helper()
	all, err := r.db.Ungathered(r.Context())
	r.must(err)
	for _, a := range all {
		if a.Topic == fleet.TopicIdle {
			ids = append(ids, a.Name.ID)
		}
	}
	return ids
}
