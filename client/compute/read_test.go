package compute_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func TestEachKindOfResourceIsRead(t *testing.T) {
	plainAndHarsh(t, func(w *watch) {
		cases := []struct {
			name           fleet.Name
			seed           sim.ComputeSeed
			size           string
			chips, members int
			stage          fleet.Stage
			tier           fleet.Tier
		}{
			{vmNamed("one"), sim.ComputeSeed{Type: "v6e-8"}, "v6e-8", 8, 0, fleet.Up, fleet.OnDemand},
			{vmNamed("queued"), sim.ComputeSeed{Tier: "flex-start", State: "waiting"}, "v6e-4", 4, 0, fleet.Queued, fleet.FlexStart},
			{groupNamed(labZone, "slice"), sim.ComputeSeed{Type: "tpu7x-128", Tier: "spot"}, "tpu7x-128", 64, 16, fleet.Up, fleet.Spot},
			{groupNamed(labRegion, "regional"), sim.ComputeSeed{Zone: labOtherZone}, "v6e-16", 16, 4, fleet.Up, fleet.OnDemand},
			{groupNamed(labRegion, "waits"), sim.ComputeSeed{Type: "v5p-32", State: "waiting"}, "v5p-32", 16, 0, fleet.Queued, fleet.OnDemand},
			{groupNamed(labZone, "pool"), sim.ComputeSeed{Pool: 3, Global: true}, "v6e-4", 12, 3, fleet.Up, fleet.OnDemand},
			{groupNamed(labZone, "gke-slice"), sim.ComputeSeed{Cluster: "c"}, "v6e-16", 16, 4, fleet.Up, fleet.OnDemand},
			{groupNamed(labZone, "gke-idle"), sim.ComputeSeed{Cluster: "c", State: "empty"}, "v6e-16", 16, 0, fleet.Stopped, fleet.OnDemand},
			{groupNamed(labZone, "gke-empty"), sim.ComputeSeed{Cluster: "c", Pool: 2, State: "empty"}, "v6e-4", 0, 0, fleet.Stopped, fleet.OnDemand},
			{groupNamed(labZone, "gke-waits"), sim.ComputeSeed{Cluster: "c", Tier: "flex-start", State: "waiting"}, "v6e-16", 16, -1, fleet.Queued, fleet.FlexStart},
		}
		for _, c := range cases {
			c.seed.Labels = map[string]string{"team": c.name.ID}
			w.put(c.name, c.seed)
		}
		w.must(w.cloud.Compute.PutOthers(labProject, labZone, 5))
		w.poll()
		for _, c := range cases {
			e := w.row(c.name)
			if e.Shape.Type != c.size || e.Shape.Chips != c.chips || e.State.Stage != c.stage || e.Tier != c.tier || e.Labels["team"] != c.name.ID || c.members >= 0 && len(e.Nodes) != c.members {
				t.Errorf("%s has %d members, and %+v", c.name.ID, len(e.Nodes), e.Facts)
			}
			if gke := c.seed.Cluster != ""; e.Managed() != gke || gke && (e.Manager.Cluster != "c" || e.Manager.Pool != c.name.ID) {
				t.Errorf("%s is managed by %+v", c.name.ID, e.Manager)
			}
			got, err := w.google.Get(t.Context(), c.name)
			w.must(err)
			if stored, fresh := asJSON(w, e.Facts), asJSON(w, got.Facts); stored != fresh {
				t.Errorf("a list says %s, and a get %s", stored, fresh)
			}
		}
		if reason := w.row(cases[4].name).Request; reason.WaitReason == nil || reason.WaitReason.Kind != fleet.Stockout || reason.Failure != nil {
			t.Errorf("the waiting slice has %+v", reason)
		}
		if e := w.row(cases[3].name); e.RunsIn != labOtherZone || e.Nodes[0].Node.Workers[0].InternalIP == "" || e.Nodes[0].Node.Workers[0].ExternalIP == "" {
			t.Errorf("the regional slice runs in %q, at %+v", e.RunsIn, e.Nodes[0].Node.Workers)
		}
		for _, r := range w.live() {
			if strings.HasPrefix(r.Name.ID, "other-") {
				t.Errorf("%s has no TPUs", r.Name)
			}
		}
	})
}

func asJSON(w *watch, facts fleet.Facts) string {
	text, err := json.Marshal(facts)
	w.must(err)
	return string(text)
}

func TestASliceOverTwoGroupsIsCountedOnce(t *testing.T) {
	plainAndHarsh(t, func(w *watch) {
		w.put(groupNamed(labZone, "large"), sim.ComputeSeed{Cluster: "c", Type: "v6e-128"})
		w.poll()
		chips := 0
		for _, r := range w.live() {
			if r.Standalone() && r.Phase() == fleet.Running && r.ShortSince.IsZero() {
				chips += r.Shape.Chips
			}
		}
		if chips != 128 {
			t.Errorf("%d chips run", chips)
		}
	})
}

func TestASteadyPollIsTwoCallsAndWritesNothing(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	w.must(w.cloud.Compute.PutOthers(labProject, labZone, 10000))
	for i := range 12 {
		w.put(groupNamed(labZone, fmt.Sprint("slice-", i)), sim.ComputeSeed{})
	}
	w.put(groupNamed(labZone, "waits"), sim.ComputeSeed{Type: "v5p-32", State: "waiting"})
	w.put(groupNamed(labZone, "lost"), sim.ComputeSeed{Tier: "spot", State: "preempted"})
	if calls := w.poll(); len(calls) > 6 {
		t.Errorf("the first read called %q", calls)
	}
	w.poll()
	before := map[*fleet.Resource]bool{}
	for _, r := range w.live() {
		before[r] = true
	}
	for range 12 {
		if calls := w.poll(); len(calls) != 2 {
			t.Fatalf("a poll called %q", calls)
		}
	}
	for _, r := range w.live() {
		if !before[r] {
			t.Errorf("%s was rewritten", r.Name)
		}
	}
}

func TestOtherGroupsCostOneListOfTemplates(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	var groups, templates []string
	for i := range 300 {
		link := fmt.Sprint("https://www.googleapis.com/compute/v1/projects/lab/global/instanceTemplates/web-", i)
		groups = append(groups, fmt.Sprintf(`{"id": "%d", "name": "web-%d", "zone": "zones/us-east5-a", "targetSize": 1, "instanceTemplate": %q}`, i+1, i, link))
		templates = append(templates, fmt.Sprintf(`{"selfLink": %q, "properties": {"machineType": "e2-small"}}`, link))
	}
	w.interceptWith(func(to http.ResponseWriter, r *http.Request) bool {
		collection := fleet.LastSegment(r.URL.Path)
		items, ours := map[string][]string{"instanceGroupManagers": groups, "instanceTemplates": templates}[collection]
		if ours {
			_, _ = fmt.Fprintf(to, `{"items": {"zones/us-east5-a": {%q: [%s]}}}`, collection, strings.Join(items, ","))
		}
		return ours
	})
	first, second := w.poll(), w.poll()
	if len(first) != 4 || len(second) != 3 || len(w.live()) != 0 || w.stale(vmNamed("any")) {
		t.Errorf("it called %q, then %q, and shows %d rows", first, second, len(w.live()))
	}
}

// Each call is held until the others of its round have arrived, so a read that made them in series would never end.
func TestTheFirstReadTakesThreeRoundTrips(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	w.put(groupNamed(labZone, "lost"), sim.ComputeSeed{Tier: "spot", State: "preempted"})
	w.put(groupNamed(labZone, "gke"), sim.ComputeSeed{Cluster: "c", State: "waiting"})
	var rounds [3]sync.WaitGroup
	for round, calls := range []int{3, 4, 2} {
		rounds[round].Add(calls)
	}
	w.interceptWith(func(_ http.ResponseWriter, r *http.Request) bool {
		round := &rounds[2]
		switch path := r.URL.Path; {
		case strings.Contains(path, "/aggregated/"):
			round = &rounds[0]
		case strings.Contains(path, "/instanceTemplates/"), strings.Contains(path, "/resourcePolicies/"):
			round = &rounds[1]
		}
		arrived := make(chan struct{})
		go func() { round.Done(); round.Wait(); close(arrived) }()
		select {
		case <-arrived:
		case <-r.Context().Done():
		}
		return false
	})
	if calls := w.poll(); len(calls) != 9 || w.stale(vmNamed("any")) {
		t.Errorf("it called %q", calls)
	}
	w.wantState(groupNamed(labZone, "lost"), fleet.Ended, fleet.Preempted)
}

func TestVMsAreFoundWhateverBecomesOfTheFilter(t *testing.T) {
	t.Parallel()
	for _, treatment := range []string{"", "ignored", "refused", "nothing"} {
		for _, others := range []int{3, 1200} {
			t.Run(fmt.Sprint(treatment, others), func(t *testing.T) {
				w := newWatch(t, sim.Quirks{Compute: sim.ComputeQuirks{MachineFilter: treatment}})
				w.must(w.cloud.Compute.PutOthers(labProject, labZone, others))
				w.put(vmNamed("zz-first"), sim.ComputeSeed{})
				slice := w.put(groupNamed(labZone, "zz-slice"), sim.ComputeSeed{})
				if members, err := w.google.Members(t.Context(), slice); len(members) != 4 {
					t.Errorf("before any poll the slice has %d members: %v", len(members), err)
				}
				w.poll()
				if others > 500 {
					w.poll()
				}
				w.row(vmNamed("zz-first"))
				w.put(vmNamed("zz-second"), sim.ComputeSeed{})
				if calls := w.poll(); len(w.live()) != 7 || len(calls) > 4 {
					t.Errorf("it shows %d rows, after %q", len(w.live()), calls)
				}
			})
		}
	}
}

func TestAVMThatLeftItsGroupStandsAlone(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	pool := w.put(groupNamed(labZone, "pool"), sim.ComputeSeed{Pool: 2})
	w.poll()
	kept, left := w.row(pool).Nodes[0].Name, w.row(pool).Nodes[1].Name
	w.interceptWith(func(to http.ResponseWriter, r *http.Request) bool {
		switch fleet.LastSegment(r.URL.Path) {
		case "listManagedInstances":
			_, _ = fmt.Fprintf(to, `{"managedInstances": [{"instance": "projects/1/zones/%s/instances/%s"}]}`, labZone, kept.ID)
		case "instanceGroupManagers":
			reply := httptest.NewRecorder()
			w.cloud.ServeHTTP(reply, r)
			_, _ = to.Write(regexp.MustCompile(`"(targetSize|running)": ?2`).ReplaceAll(reply.Body.Bytes(), []byte(`"$1":1`)))
		default:
			return false
		}
		return true
	})
	for _, when := range []string{"at once", "after a restart"} {
		w.poll()
		group, stray := w.row(pool), w.row(left)
		if len(group.Nodes) != 1 || group.Shape.Chips != 4 || !stray.Standalone() || stray.Lineage.Key == group.Lineage.Key {
			t.Errorf("%s the group is %+v, and the VM %+v", when, group.Resource, stray.Resource)
		}
		if calls := w.poll(); len(calls) != 2 {
			t.Errorf("the next poll called %q", calls)
		}
		w.restart()
	}
}

func TestTheDocumentHoldsTheSpecButNotGKEsSecrets(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	script := map[string]string{"startup-script": "echo mine"}
	own := []fleet.Name{w.put(vmNamed("one"), sim.ComputeSeed{Metadata: script}), w.put(groupNamed(labZone, "slice"), sim.ComputeSeed{Metadata: script})}
	w.put(groupNamed(labZone, "gke"), sim.ComputeSeed{Cluster: "c", Metadata: map[string]string{"kube-env": "KUBELET_KEY: hush"}})
	w.poll()
	for _, name := range own {
		sources, err := w.db.SpecSources(t.Context(), w.row(name).Resource)
		w.must(err)
		copied, err := computespec.Specs{}.Copy(name, sources)
		w.must(err)
		if !bytes.Contains(copied.Spec, []byte("echo mine")) || !bytes.Contains(copied.Spec, []byte(w.row(name).Shape.Type)) {
			t.Errorf("the copy of %s is %s", name.ID, copied.Spec)
		}
	}
	for _, r := range w.live() {
		document, err := w.db.Document(t.Context(), r)
		w.must(err)
		if bytes.Contains(document, []byte("kube-env")) || strings.Contains(asJSON(w, r.Facts), "echo mine") {
			t.Errorf("%s keeps a secret: %s", r.Name, document)
		}
	}
}

func TestMaintenanceRunTimeAndRepairAreRead(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	slice := w.put(groupNamed(labZone, "slice"), sim.ComputeSeed{Tier: "flex-start", RunFor: 48 * time.Hour})
	ends := w.cloud.Now().Add(48 * time.Hour)
	w.poll()
	member := w.row(slice).Nodes[0].Name.String()
	w.must(w.cloud.Compute.ScheduleMaintenance(member, 24*time.Hour))
	w.poll()
	if e := w.row(slice); len(e.Maintainable()) == 0 || e.EndsAt().Sub(ends).Abs() > time.Second {
		t.Errorf("it ends at %v, not %v, and has %+v", e.EndsAt(), ends, e.Nodes[0].Node)
	}
	w.must(w.cloud.Compute.HostFault(member))
	w.poll()
	if e := w.row(slice); e.State.Stage != fleet.Repairing || e.Health(w.db.Now()).Level != fleet.Alarm {
		t.Errorf("after a host fault it is %+v, %+v", e.State, e.Health(w.db.Now()))
	}
	w.pollUntilStage(slice, fleet.Up)
	if runs, told := w.runs(slice), w.announced(fleet.TopicUnhealthy); len(runs) != 1 || told != 1 {
		t.Errorf("the repair was announced %d times, and the runs are %+v", told, runs)
	}
}
