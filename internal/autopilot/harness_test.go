package autopilot_test

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/client/compute"
	"tpuboard/client/tpu"
	"tpuboard/internal/access"
	"tpuboard/internal/actions"
	"tpuboard/internal/autopilot"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
)

const (
	project      = "lab"
	otherProject = "grant"
	zone         = "us-east5-a"
	author       = "admin@lab.example"
)

// rig is the real store, poller, runner and pilot against the simulator, with no goroutine of their own: the test gives each its turn.
type rig struct {
	t      *testing.T
	random *rand.Rand
	cloud  *sim.Sim
	google *tpu.Client
	// engine is nil unless the rig is mixed.
	engine *compute.Client
	path   string
	ahead  time.Duration // of the server's clock

	db      *store.Store
	readers []*poller.Poller
	runner  *actions.Runner
	pilot   *autopilot.Pilot

	mu      sync.Mutex
	changes []change
	paused  bool
}

// change is a create or a delete that took effect at Google.
type change struct {
	name          string
	create, force bool
	before        string // the state just before the call
	body          string
	at            time.Time
	paused        bool
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t *testing.T, seed uint64, quirks sim.Quirks) *rig {
	return buildRig(t, seed, quirks, false)
}

// newMixedRig also has Compute Engine and a second project.
func newMixedRig(t *testing.T, seed uint64, quirks sim.Quirks) *rig {
	return buildRig(t, seed, quirks, true)
}

func buildRig(t *testing.T, seed uint64, quirks sim.Quirks, mixed bool) *rig {
	t.Parallel()
	r := &rig{t: t, random: rand.New(rand.NewPCG(seed, 6)), path: filepath.Join(t.TempDir(), "test.db")}
	r.cloud = sim.New(sim.Options{Seed: seed, Frozen: true, PageSize: 1000, Quirks: quirks, Timing: sim.Timing{Provision: 3 * time.Minute}})
	r.cloud.AddProject(project)
	server := httptest.NewServer(http.HandlerFunc(r.recordChanges))
	t.Cleanup(server.Close)
	var err error
	r.google, err = tpu.New(t.Context(), tpuspec.V2Alpha1, client.Options{Endpoint: server.URL, NoCredentials: true})
	must(t, err)
	if mixed {
		r.cloud.AddProject(otherProject)
		r.engine, err = compute.New(t.Context(), client.Options{Endpoint: server.URL, NoCredentials: true, Now: r.cloud.Now})
		must(t, err)
	}
	r.restart()
	t.Cleanup(func() { _ = r.db.Close() })
	return r
}

// recordChanges notes what reached Google, so that tests need not trust what tpuboard believes.
func (r *rig) recordChanges(w http.ResponseWriter, request *http.Request) {
	if request.Method != http.MethodGet {
		r.mu.Lock()
		defer r.mu.Unlock()
		c := change{name: strings.TrimPrefix(request.URL.Path, "/v2alpha1/"), force: request.URL.Query().Get("force") == "true", at: r.cloud.Now(), paused: r.paused}
		method := "queuedResources.delete"
		c.create = request.Method == http.MethodPost
		if c.create {
			method, c.name = "queuedResources.create", c.name+"/"+request.URL.Query().Get("queuedResourceId")
		}
		if strings.HasPrefix(request.URL.Path, "/compute/") {
			method, c.name = sim.AnyCompute, computeName(request)
		}
		c.before = r.cloud.State(c.name)
		defer func() {
			if calls := r.cloud.Calls(method); calls[len(calls)-1].Applied {
				c.body = string(calls[len(calls)-1].Body)
				r.changes = append(r.changes, c)
			}
		}()
	}
	r.cloud.ServeHTTP(w, request)
}

// computeName is the full name of what a call inserts or deletes.
func computeName(request *http.Request) string {
	name := strings.Replace(strings.TrimPrefix(request.URL.Path, "/compute/v1/"), "/zones/", "/locations/", 1)
	if request.Method != http.MethodPost {
		return name
	}
	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	var inserted struct{ Name string }
	_ = json.Unmarshal(body, &inserted) // a call that is no insert gets a name that no test asks for
	return name + "/" + inserted.Name
}

func (r *rig) changesTo(name fleet.Name) (found []change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, c := range r.changes {
		if c.name == name.String() {
			found = append(found, c)
		}
	}
	return found
}

func (r *rig) now() time.Time { return r.cloud.Now().Add(r.ahead) }

func (r *rig) restart() {
	if r.db != nil {
		must(r.t, r.db.Close())
	}
	scope := fleet.Scope{Projects: []string{project}}
	if r.engine != nil {
		scope = fleet.Scope{Projects: []string{project, otherProject}, Sources: fleet.Sources()}
	}
	var err error
	r.db, err = store.Open(r.t.Context(), store.Options{Path: r.path, Scope: scope, Interval: 5 * time.Minute, Now: r.now, Disposable: true})
	must(r.t, err)
	r.db.SetPolicy(&access.Policy{
		Grants:   []access.Grant{{Role: access.Admin, Who: []string{author}}, {Role: access.Researcher, Who: []string{owner, colleague}}},
		Webhooks: []fleet.Webhook{{Name: "lab"}}, // without one, no announcement is stored
	})
	log := slog.New(slog.DiscardHandler)
	r.readers = []*poller.Poller{poller.New(fleet.TPUSource, r.google, r.db, log)}
	sources := map[fleet.Source]actions.Source{fleet.TPUSource: {Driver: r.google, Specs: tpuspec.Specs{}}}
	if r.engine != nil {
		r.readers = append(r.readers, poller.New(fleet.ComputeSource, r.engine, r.db, log))
		sources[fleet.ComputeSource] = actions.Source{Driver: r.engine, Specs: computespec.Specs{}}
	}
	r.runner = actions.New(sources, r.db, actions.Options{Pause: time.Microsecond, Refresh: func(fleet.Place) {}, Log: log})
	r.pilot = autopilot.New(r.db, r.runner, fleet.Guides{fleet.TPUSource: tpu.Guide{}, fleet.ComputeSource: compute.Guide{}})
}

func (r *rig) pause(paused bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.paused = paused
	must(r.t, r.db.Pause(r.t.Context(), author, paused))
}

func (r *rig) read() {
	for _, reader := range r.readers {
		must(r.t, reader.ReadOnce(r.t.Context()))
	}
}

func (r *rig) decide() { must(r.t, r.pilot.Step(r.t.Context())) }

// move gives each unfinished action one step, and reports whether any made progress.
func (r *rig) move(before func(*fleet.Action) (undo func())) (progressed bool) {
	unfinished, err := r.db.UnfinishedActions(r.t.Context())
	must(r.t, err)
	for _, action := range unfinished {
		undo := before(action)
		progressed = r.runner.Move(r.t.Context(), action) || progressed
		undo()
	}
	return progressed
}

func undisturbed(*fleet.Action) func() { return func() {} }

// pass lets time go by with nothing going wrong.
func (r *rig) pass(rounds int, each time.Duration) {
	for range rounds {
		r.cloud.Advance(each)
		r.read()
		r.decide()
		for r.move(undisturbed) {
		}
	}
}

func named(zone, id string) fleet.Name {
	return fleet.Name{Project: project, Zone: zone, Collection: fleet.Requests, ID: id}
}

func (r *rig) put(name fleet.Name, seed sim.Seed) {
	seed.Name = name.String()
	must(r.t, r.cloud.Put(seed))
}

func (r *rig) entry(name fleet.Name) *fleet.Entry {
	entry, err := r.db.Find(r.t.Context(), name)
	must(r.t, store.IgnoreNotFound(err))
	return entry
}

func (r *rig) keep(name fleet.Name, amend func(*fleet.KeepAlive)) *fleet.Rule {
	terms, err := r.pilot.DefaultTerms(r.t.Context(), r.entry(name))
	must(r.t, err)
	if amend != nil {
		amend(&terms)
	}
	rule, err := r.pilot.KeepAlive(r.t.Context(), author, r.entry(name), terms)
	must(r.t, err)
	return rule
}

func (r *rig) race(id string, deadline time.Duration, keep bool, zones ...string) *fleet.Rule {
	return r.leasedRace(id, deadline, keep, time.Time{}, zones...)
}

func (r *rig) leasedRace(id string, deadline time.Duration, keep bool, leaseUntil time.Time, zones ...string) *fleet.Rule {
	spec, err := tpuspec.Parse([]byte(`{"spot": {}, "tpu": {"nodeSpec": [{"node": {"acceleratorType": "v6e-8", "runtimeVersion": "v2-alpha-tpuv6e"}}]}}`))
	must(r.t, err)
	race := tpuspec.NewRace(project, id, zones, spec, r.cloud.Now().Add(deadline), r.cloud.Now())
	race.KeepWinner, race.LeaseUntil = keep, leaseUntil
	rule, err := r.pilot.StartRace(r.t.Context(), author, race, "")
	must(r.t, err)
	return rule
}

func (r *rig) current(rule *fleet.Rule) *fleet.Rule {
	rule, err := r.db.Rule(r.t.Context(), rule.ID)
	must(r.t, err)
	return rule
}

func (r *rig) wantState(name fleet.Name, state string) {
	r.t.Helper()
	if got := r.cloud.State(name.String()); got != state {
		r.t.Fatalf("%s is %q, want %q", name, got, state)
	}
}

func (r *rig) wantReason(rule *fleet.Rule, inForce bool, reason fleet.RuleReason) {
	r.t.Helper()
	rule = r.current(rule)
	if rule.InForce() != inForce || rule.Reason != reason {
		r.t.Fatalf("%s: in force %v, %q (%s); want %v, %q", rule.Title(), rule.InForce(), rule.Reason, rule.Next, inForce, reason)
	}
}

// wantMention is for what a rule's message must name, such as a person, a zone or a cause.
func (r *rig) wantMention(rule *fleet.Rule, name string) {
	r.t.Helper()
	if next := r.current(rule).Next; !strings.Contains(next, name) {
		r.t.Fatalf("%s: %q does not mention %q", rule.Title(), next, name)
	}
}
