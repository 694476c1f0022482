package sim_test

import (
	"net/http"
	"testing"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/sim"
)

func preempted(t *testing.T, quirks sim.Quirks) *world {
	t.Helper()
	w := newWorld(t, quirks)
	w.ok(w.Put(sim.Seed{Name: qr("a"), Tier: "spot"}))
	w.ok(w.Preempt(qr("a")))
	return w
}

func TestNodesLinger(t *testing.T) {
	for state, want := range map[string]string{"": "PREEMPTED", "TERMINATED": "TERMINATED"} {
		w := preempted(t, sim.Quirks{NodesLinger: 2 * time.Minute, LingerState: state})
		equal(t, w.states(node("a"), 3), []string{"PREEMPTED", want, want, ""})
		equal(t, w.State(qr("a")), "SUSPENDED")
	}
}

func TestLingeringNodesHoldNoChipsAndGoWithTheirRequest(t *testing.T) {
	w := preempted(t, sim.Quirks{NodesLinger: time.Hour})
	w.SetCapacity(zone, "v6e", 8)
	w.ok(w.Put(sim.Seed{Name: qr("b"), State: waiting}))
	w.ok(w.Put(sim.Seed{Name: qr("c"), State: waiting}))
	equal(t, w.states(qr("b"), 1), []string{waiting, "PROVISIONING"})
	equal(t, w.finish(w.api.QueuedResources.Delete(qr("a")).Do()).Error, nil)
	equal(t, []string{w.State(qr("a")), w.State(node("a")), w.State(qr("c"))}, []string{"", "", waiting})
}

func TestNodesGoFirst(t *testing.T) {
	quirks := sim.Quirks{NodesGoFirst: 2 * time.Minute}
	w := preempted(t, quirks)
	equal(t, w.node("a").State, "PREEMPTED")
	equal(t, w.states(qr("a"), 3), []string{"ACTIVE", "ACTIVE", "SUSPENDING", "SUSPENDED"})

	w = preempted(t, quirks)
	w.raw(http.MethodDelete, "/v2/"+qr("a"), "", 400)
	reset := w.finish(w.api.QueuedResources.Reset(qr("a"), &tpu.ResetQueuedResourceRequest{}).Do())
	equal(t, reset.Error.Code, 3)
	contains(t, reset.Error.Message, "update is not supported while in state PREEMPTED")
	w.raw(http.MethodDelete, "/v2/"+qr("a")+"?force=true", "", 200)
	equal(t, w.states(qr("a"), 2), []string{"DELETING", "", ""})
}

func TestActiveWithoutWorkingNodes(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Slices: 2}))
	w.ok(w.Put(sim.Seed{Name: qr("b"), Tier: "flex-start", RunFor: time.Hour}))
	w.control("lose-node", `{"node":"`+node("a-1")+`"}`)
	w.control("preempt-nodes", `{"name":"`+qr("b")+`"}`)
	w.Advance(24 * time.Hour)
	equal(t, []string{w.State(qr("a")), w.State(node("a-0")), w.State(node("a-1"))}, []string{"ACTIVE", "READY", ""})
	equal(t, []string{w.State(qr("b")), w.State(node("b"))}, []string{"ACTIVE", "PREEMPTED"})
	w.ok(w.Preempt(qr("b")))
	equal(t, w.states(qr("b"), 1), []string{"SUSPENDING", "SUSPENDED"})
}
