package e2e

import (
	"fmt"
	"path"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// computeSoakAction seeds what the ith of a round of Compute's actions needs, and returns it.
func (w *world) computeSoakAction(i int) object {
	id := fmt.Sprint("soak-", i)
	seeded := func(seed sim.ComputeSeed, body object) object {
		must(w.t, w.cloud.Compute.Put(seed))
		return body
	}
	switch i % computeSoakRound {
	case 0:
		return createSliceBody(id, "spot")
	case 1:
		return createVMBody(id, "spot")
	case 2:
		return seeded(sim.ComputeSeed{Name: sliceTarget(id), Tier: "spot", State: "preempted"}, verb("requeue", sliceTarget(id)))
	case 3:
		return seeded(sim.ComputeSeed{Name: vmTarget(id), Tier: "spot", State: "preempted"}, verb("requeue", vmTarget(id)))
	}
	return seeded(sim.ComputeSeed{Name: vmTarget(id)}, forcedDeleteOf(vmTarget(id)))
}

const computeSoakRound = 5

func inComputeEngine(target string) bool {
	name, err := fleet.ParseName(target)
	return err == nil && name.Source() == fleet.ComputeSource
}

// wantComputeDoneOnce holds each action to its calls, and wants nothing left of what was created and then deleted.
func (w *world) wantComputeDoneOnce(actions []action) {
	w.t.Helper()
	got, want := map[string]int{}, map[string]int{}
	for _, call := range w.cloud.Calls(sim.AnyCompute) {
		if call.Applied {
			id, _, _ := strings.Cut(path.Base(call.Name), "-a-") // a part has its slice's id, zone and action
			got[id+" "+path.Ext(call.Method)]++
		}
	}
	created := map[string]bool{}
	for _, a := range actions {
		created[a.Target] = created[a.Target] || a.Verb == "create"
	}
	for _, a := range actions {
		if !inComputeEngine(a.Target) {
			continue
		}
		equal(w.t, a.Status+a.Error.Message, "succeeded")
		id, slice := path.Base(a.Target), strings.Contains(a.Target, string(fleet.Groups))
		calls := 1 + 2*fleet.CountTrue(slice && created[a.Target])
		switch {
		case a.Verb == "create":
			want[id+" .insert"] += calls
		case a.Verb == "delete":
			want[id+" .delete"] += calls
		case slice:
			want[id+" .resize"] += 2
		default:
			want[id+" .delete"]++
			want[id+" .insert"]++
		}
	}
	equal(w.t, got, want)
	for _, left := range w.cloud.Compute.Left(project) {
		for target, made := range created {
			if made && strings.HasPrefix(path.Base(left)+"-", path.Base(target)+"-") {
				w.t.Errorf("%s is left behind", left)
			}
		}
	}
}
