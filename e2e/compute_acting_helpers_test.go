package e2e

import (
	"path"
	"strings"
	"testing"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/store"
	"tpuboard/views"
)

func sliceTarget(id string) string {
	return fleet.Location(project, zone) + "/instanceGroupManagers/" + id
}

func vmTarget(id string) string { return fleet.Location(project, zone) + "/instances/" + id }

func createSliceBody(id, tier string) object {
	return object{"verb": "create", "target": sliceTarget(id), "spec": object{"acceleratorType": "v6e-16", "tier": tier}}
}

func createVMBody(id, tier string) object {
	spec := object{"acceleratorType": "v6e-4", "tier": tier}
	if tier == "flex-start" {
		spec["runFor"] = "4h"
	}
	return object{"verb": "create", "target": vmTarget(id), "spec": spec}
}

func forcedDeleteOf(target string) object {
	return object{"verb": "delete", "target": target, "force": true}
}

// leftInCompute counts all that the simulator has, by collection.
func (w *world) leftInCompute() map[string]int {
	left := map[string]int{}
	for _, name := range w.cloud.Compute.Left(project) {
		left[path.Base(path.Dir(name))]++
	}
	return left
}

// computeChanges lists the methods of the calls that changed something, such as instances.insert.
func (w *world) computeChanges() []string {
	methods := []string{}
	for _, call := range w.cloud.Calls(sim.AnyCompute) {
		if call.Applied {
			methods = append(methods, strings.TrimPrefix(call.Method, "compute."))
		}
	}
	return methods
}

// withCompute is a world that has started and read these.
func withCompute(t *testing.T, seeds ...sim.ComputeSeed) *world {
	t.Helper()
	w := newWorld(t)
	for _, seed := range seeds {
		must(t, w.cloud.Compute.Put(seed))
	}
	w.start().synced()
	for _, seed := range seeds {
		eventually(t, seed.Name+" is read", func() bool {
			e := w.storedEntry(seed.Name)
			return e.Key != 0 && (seed.State != "" || len(e.Nodes) == len(w.cloud.Compute.Members(seed.Name)))
		})
	}
	return w
}

func computePage(target string) string {
	name, _ := fleet.ParseName(target) // the tests' names are well formed
	return views.Path(name)
}

func nothingInCompute() map[string]int { return map[string]int{} }

func oneRunningSlice() map[string]int {
	return map[string]int{"instances": 4, "instanceGroupManagers": 1, "instanceTemplates": 1, "resourcePolicies": 1}
}

// storedEntry is what has the name, or last had it. Its Resource is empty if nothing has.
func (w *world) storedEntry(target string) *fleet.Entry {
	w.t.Helper()
	name, err := fleet.ParseName(target)
	must(w.t, err)
	entry, err := w.db.Find(w.t.Context(), name)
	must(w.t, store.IgnoreNotFound(err))
	if err != nil {
		return &fleet.Entry{Resource: &fleet.Resource{}}
	}
	return entry
}

// reachesStage waits until tpuboard shows the stage. A slice that is up must show all of its VMs.
func (w *world) reachesStage(target string, stage fleet.Stage) *fleet.Entry {
	w.t.Helper()
	var e *fleet.Entry
	w.until(target+" is "+string(stage), func() bool {
		e = w.storedEntry(target)
		settled := stage != fleet.Up && stage != fleet.Ended || e.Name.HasWorkers() || len(e.WorkingNodes()) == map[fleet.Stage]int{fleet.Up: e.Shape.Members()}[stage]
		return !e.Deleted() && e.State.Stage == stage && settled
	})
	return e
}

// madeAndRunning creates something through tpuboard, and waits until it runs.
func (w *world) madeAndRunning(body object) *fleet.Entry {
	w.t.Helper()
	w.wantStatus(w.submit(body), "succeeded", "")
	return w.reachesStage(body["target"].(string), fleet.Up)
}
