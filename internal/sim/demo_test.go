package sim_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/sim"
)

func demo(t *testing.T, seed uint64) *world {
	t.Helper()
	w := serve(t, sim.Options{Seed: seed})
	w.PopulateDemo()
	return w
}

// checkMix samples the fleet and compares its average with 60% active, 20% waiting and 15% dead.
func (w *world) checkMix(names []string, step time.Duration) {
	w.t.Helper()
	const samples = 100
	seen := map[string]int{}
	for range samples {
		w.Advance(step)
		for _, name := range names {
			seen[w.State(name)]++
		}
	}
	percent := func(n int) int { return 100 * n / samples / len(names) }
	active, queued, dead := percent(seen["ACTIVE"]), percent(seen[waiting]), percent(seen["SUSPENDED"]+seen["FAILED"])
	w.t.Logf("%d%% active, %d%% waiting, %d%% dead", active, queued, dead)
	if active < 54 || active > 66 || queued < 14 || queued > 27 || dead < 11 || dead > 20 {
		w.t.Error("the mix has drifted")
	}
}

func (w *world) names() []string {
	requests, _ := w.fleet()
	var names []string
	for _, r := range requests {
		names = append(names, r.Name)
	}
	return names
}

func (w *world) troubles() (symptoms, unhealthy, maintenance int) {
	_, nodes := w.fleet()
	for _, n := range nodes {
		symptoms += len(n.Symptoms)
		if n.Health == "TIMEOUT" {
			unhealthy++
		}
		if n.UpcomingMaintenance != nil {
			maintenance++
		}
	}
	return symptoms, unhealthy, maintenance
}

func TestDemoKeepsItsMix(t *testing.T) {
	w := demo(t, 0)
	names := w.names()
	equal(t, len(names), 60)
	equal(t, w.Projects(), []string{"lab-prod", "lab-research", "lab-sandbox"})
	w.checkMix(names, 0)
	w.checkMix(names, 7*time.Hour)
	w.Liven()
	w.checkMix(names, 7*time.Second)
	w.checkMix(names, 1001*time.Second)
	if symptoms, unhealthy, _ := w.troubles(); symptoms < 1 || symptoms > 2 || unhealthy != 1 {
		t.Errorf("%d symptoms and %d unhealthy nodes after a day", symptoms, unhealthy)
	}
}

func TestLivenShowsSomethingAtOnce(t *testing.T) {
	for seed := range uint64(8) {
		w := demo(t, seed)
		names := w.names()
		w.Advance(72 * time.Hour)
		w.Liven()
		symptoms, unhealthy, maintenance := w.troubles()
		equal(t, []int{symptoms, unhealthy, maintenance}, []int{1, 1, 1})

		changes, last := map[string]bool{}, map[string]string{}
		for range 40 {
			for _, name := range names {
				state := w.State(name)
				changes[last[name]+">"+state], last[name] = true, state
			}
			w.Advance(time.Second)
		}
		equal(t, []bool{changes["PROVISIONING>ACTIVE"], changes["SUSPENDING>SUSPENDED"]}, []bool{true, true})
	}
}

func TestDemoLeavesVisitorsAlone(t *testing.T) {
	w := demo(t, 0)
	w.Liven()
	requests, _ := w.fleet()
	deleted := requests[slices.IndexFunc(requests, func(r *tpu.QueuedResource) bool { return r.Spot != nil && r.State.State == "ACTIVE" })].Name
	_, err := w.api.QueuedResources.Delete(deleted).Force(true).Do()
	w.ok(err)

	var made []string
	for zone, accelerator := range map[string]string{
		"us-east5-a": "v5p-8", "us-east5-b": "v6e-8", "us-east1-d": "v6e-16", "us-central1-a": "v5litepod-4",
		"us-central2-b": "v4-8", "us-west4-a": "v5litepod-8", "europe-west4-a": "v6e-4", "europe-west4-b": "v5p-16",
	} {
		parent, id := "projects/lab-research/locations/"+zone, "mine-"+strconv.Itoa(len(made))
		spec := w.spec(accelerator, `"spot":{}`)
		spec.Tpu.NodeSpec[0].Parent = parent
		_, err := w.api.QueuedResources.Create(parent, spec).QueuedResourceId(id).Do()
		w.ok(err)
		made = append(made, parent+"/queuedResources/"+id)
	}
	for _, wait := range []time.Duration{30 * time.Second, 24 * time.Hour} {
		w.Advance(wait)
		for _, name := range made {
			equal(t, w.State(name), "ACTIVE")
		}
		equal(t, w.State(deleted), "")
	}
}

func TestDemoHardwareIsIdleWhenTheDemoIsShown(t *testing.T) {
	const past = 8 * 24 * time.Hour
	w := serve(t, sim.Options{Seed: 1, DemoPast: past})
	w.PopulateDemo()
	w.Advance(past)
	query := strings.Replace(w.seriesURL(idleDuration, time.Minute), "/lab/", "/lab-research/", 1) + strings.NewReplacer("MAX", "MIN", "worker_id", "node_id").Replace(perWorker)
	hours := map[string]int{}
	for _, s := range parsed[seriesPage](w, w.read(query)).TimeSeries {
		if seconds := s.Points[0].Value.DoubleValue; seconds > 0 {
			hours[s.Resource.Labels["node_id"]] = int(math.Round(seconds / 3600))
		}
	}
	equal(t, hours, map[string]int{"vit-22b-distill": 47, "protein-fold-v3": 21, "reward-model-9b": 9})
}
