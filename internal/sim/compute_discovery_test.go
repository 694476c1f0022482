package sim_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
)

type computeDiscovery struct {
	Schemas   schemas
	Resources map[string]struct {
		Methods map[string]struct{ Response schema }
	}
}

// fit fails on any field, type or enum value that the schema lacks. Unlike flatten, it follows maps and unnamed objects.
func (all schemas) fit(t *testing.T, s schema, raw json.RawMessage, at string) {
	t.Helper()
	if s.Ref != "" {
		s = all[s.Ref]
	}
	var members map[string]json.RawMessage
	var items []json.RawMessage
	switch {
	case s.Type == "any":
	case s.Type == "array" && json.Unmarshal(raw, &items) == nil:
		for _, item := range items {
			all.fit(t, *s.Items, item, at)
		}
	case s.Type == "object" && json.Unmarshal(raw, &members) == nil:
		for name, member := range members {
			field, ok := s.Properties[name]
			if s.AdditionalProperties != nil {
				field, ok = *s.AdditionalProperties, true
			}
			if !ok {
				t.Errorf("%s/%s is not in the schema", at, name)
			}
			all.fit(t, field, member, at+"/"+name)
		}
	case s.Type == "array", s.Type == "object", (s.Type == "string") != (raw[0] == '"'), s.Enum != nil && !slices.Contains(s.Enum, strings.Trim(string(raw), `"`)):
		t.Errorf("%s cannot be %.80s", at, raw)
	}
}

func TestComputeMethodsAndRepliesFitTheDiscoveryDocument(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "google.golang.org/api").Output()
	w.ok(err)
	text, err := os.ReadFile(strings.TrimSpace(string(dir)) + "/compute/v1/compute-api.json")
	w.ok(err)
	doc := parsed[computeDiscovery](w, string(text))
	response := func(id string) schema {
		words := strings.Split(id, ".")
		return doc.Resources[words[1]].Methods[words[2]].Response
	}
	for _, id := range compute.Methods() {
		if response(id).Ref == "" && id != compute.MethodQuota {
			t.Errorf("Google has no method %s", id)
		}
	}
	fillCompute(w)
	for _, c := range [][2]string{
		{"GET aggregated/instances", "upcomingMaintenance shutdownDetails terminationTimestamp consumedReservation natIP UNREACHABLE"},
		{"GET aggregated/instanceGroupManagers", "lastProgressCheck stateDetails distributionPolicy"},
		{"GET aggregated/instanceTemplates", "kube-labels global/instanceTemplates"},
		{"GET aggregated/resourcePolicies", "acceleratorTopology"},
		{"GET aggregated/operations", "systemevent quotaInfo"},
		{"GET aggregated/reservations", "inUseResources inUseCount deleteAtTime"},
		{"GET aggregated/futureReservations", "timeWindow"},
		{"GET aggregated/machineTypes", "tpu7x-standard-4t ct5lp-hightpu-4t"},
		{"GET zones/" + zone + "/instances/up/serialPort", "google_metadata_script_runner"},
		{"GET zones", zone},
		{"GET regions", zone},
		{"GET zones/" + zone + "/instanceGroupManagers/gke/resizeRequests", "lastAttempt"},
		{"POST zones/" + zone + "/instanceGroupManagers/waits/listManagedInstances", "lastAttempt"},
	} {
		method, target, _ := strings.Cut(c[0], " ")
		got := w.raw(method, gce+target+"?$apiVersion=2026-11-01", "", 200)
		calls := w.Calls(sim.AnyCompute)
		doc.Schemas.fit(t, response(calls[len(calls)-1].Method), []byte(got), target)
		for want := range strings.FieldsSeq(c[1]) {
			contains(t, got, want)
		}
	}
}

// fillCompute makes one of everything that has fields of its own.
func fillCompute(w *world) {
	for _, r := range []sim.ComputeReservation{{ID: "r", EndsIn: time.Hour}, {ID: "vms", MachineType: "ct6e-standard-4t"}, {ID: "later", StartsIn: time.Hour}} {
		r.Project, r.Zone, r.Family, r.Chips = "lab", zone, "v6e", 64
		w.ok(w.Compute.AddReservation(r))
	}
	w.ok(w.Compute.SetQuota("lab", "us-east5", "v6e", "preemptible", 0))
	w.change(http.MethodPost, gceZone+"instances", vmJSON("refused", spotVM))
	w.Advance(time.Minute)
	for _, seed := range []sim.ComputeSeed{
		{Name: instance("a"), Tier: "spot"},
		{Name: instance("up")},
		{Name: mig("reserved"), Tier: "reserved", Reservation: "r", Global: true},
		{Name: mig("waits"), State: "waiting"},
		{Name: mig("dead"), Tier: "spot", State: "preempted"},
		{Name: mig("pool"), Pool: 2},
		{Name: mig("gke"), Cluster: "c", Tier: "flex-start", State: "waiting"},
		{Name: "projects/lab/locations/us-central1/instanceGroupManagers/regional", Type: "tpu7x-128"},
	} {
		w.ok(w.Compute.Put(seed))
	}
	w.ok(w.Compute.ScheduleMaintenance(mig("reserved"), time.Hour))
	w.ok(w.Preempt(instance("a")))
	w.Compute.SetUnreachable("lab", "us-east1-d", true)
}
