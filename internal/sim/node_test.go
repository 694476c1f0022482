package sim_test

import (
	"strings"
	"testing"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/sim"
)

func TestWorkersAndTopologies(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	for _, c := range []struct {
		accelerator, topology string
		workers               int
	}{
		{"v2-8", "", 1}, {"v3-32", "", 4}, {"v4-8", "2x2x1", 1}, {"v4-64", "2x4x4", 8}, {"v4-512", "4x8x8", 64},
		{"v5p-256", "4x4x8", 32}, {"v5p-2048", "8x8x16", 256}, {"v5p-12288", "16x16x24", 1536},
		{"v5litepod-1", "1x1", 1}, {"v5litepod-8", "2x4", 1}, {"v5litepod-16", "4x4", 4},
		{"v6e-4", "2x2", 1}, {"v6e-64", "8x8", 16}, {"v6e-128", "8x16", 32},
	} {
		w.ok(w.Put(sim.Seed{Name: qr(c.accelerator), Type: c.accelerator}))
		n := w.node(c.accelerator)
		addresses := map[string]bool{}
		for _, e := range n.NetworkEndpoints {
			addresses[e.IpAddress] = true
			equal(t, strings.HasPrefix(e.IpAddress, "10."), true)
			contains(t, "203.0.113 198.51.100 192.0.2", e.AccessConfig.ExternalIp[:strings.LastIndex(e.AccessConfig.ExternalIp, ".")])
		}
		equal(t, len(addresses), c.workers)
		if c.topology == "" {
			equal(t, n.AcceleratorConfig, nil)
			continue
		}
		equal(t, n.AcceleratorConfig.Topology, c.topology)
	}
}

func TestLoneNode(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.SetCapacity(zone, "v5p", 4)
	spec := &tpu.Node{AcceleratorConfig: &tpu.AcceleratorConfig{Type: "V5P", Topology: "2x2x1"}, RuntimeVersion: "v2-alpha-tpuv5"}
	contains(t, string(w.finish(w.api.Nodes.Create(here, spec).NodeId("a").Do()).Response), `"state":"READY"`)
	n := w.node("a")
	equal(t, []string{n.AcceleratorType, n.QueuedResource, n.NetworkEndpoints[0].AccessConfig.ExternalIp}, []string{"v5p-8", "", ""})
	contains(t, w.finish(w.api.Nodes.Create(here, spec).NodeId("b").Do()).Error.Message, "no more capacity")

	stop, start := w.api.Nodes.Stop(node("a"), &tpu.StopNodeRequest{}), w.api.Nodes.Start(node("a"), &tpu.StartNodeRequest{})
	_, err := start.Do()
	refused(t, err, 400, "FAILED_PRECONDITION")
	w.finish(stop.Do())
	equal(t, w.State(node("a")), "STOPPED")
	w.finish(start.Do())
	equal(t, w.State(node("a")), "READY")

	w.ok(w.Preempt(node("a")))
	equal(t, w.finish(start.Do()).Error.Code, 3)
	w.finish(w.api.Nodes.Delete(node("a")).Do())
	_, err = w.api.Nodes.Get(node("a")).Do()
	refused(t, err, 404, `"resourceName":"`+node("a"))
	equal(t, w.finish(w.api.Nodes.Create(here, spec).NodeId("b").Do()).Error, nil)
}

func TestNodesOfARequest(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), NodeID: "vm"}))
	w.ok(w.Put(sim.Seed{Name: node("pod"), Type: "v6e-16"}))
	for id, why := range map[string]string{"vm": "queued resource", "pod": "pod nodes"} {
		_, err := w.api.Nodes.Stop(node(id), &tpu.StopNodeRequest{}).Do()
		refused(t, err, 400, why)
	}
	_, err := w.submit("vm", w.spec("v6e-8", ""))
	refused(t, err, 409, node("vm"))

	w.finish(w.api.Nodes.Delete(node("vm")).Do())
	state := w.request("a").State
	equal(t, []string{state.State, state.StateInitiator}, []string{"SUSPENDED", "USER"})
}

func TestMaintenance(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Type: "v6e-16", Slices: 2}))
	w.ok(w.ScheduleMaintenance(node("a-1"), 5*time.Hour))
	info, err := w.api.QueuedResources.GetMaintenanceInfo(qr("a")).Do()
	w.ok(err)
	equal(t, len(info.NodeUpcomingMaintenances), 1)
	equal(t, info.NodeUpcomingMaintenances[0].UpcomingMaintenance.WindowStartTime, "2026-03-01T17:00:00Z")

	perform := func(ids ...string) (*tpu.Operation, error) {
		return w.api.QueuedResources.PerformMaintenanceQueuedResource(qr("a"), &tpu.PerformMaintenanceQueuedResourceRequest{NodeNames: ids}).Do()
	}
	_, err = perform()
	refused(t, err, 400, "Node names are required")
	_, err = perform("a-0")
	refused(t, err, 400, "no pending maintenance")
	op, err := perform("a-1")
	m := w.node("a-1").UpcomingMaintenance
	equal(t, []string{m.MaintenanceStatus, m.WindowStartTime}, []string{"ONGOING", "2026-03-01T12:00:00Z"})
	w.finish(op, err)
	n := w.node("a-1")
	equal(t, []string{n.State, n.Health, n.HealthDescription}, []string{"READY", "HEALTHY", "The TPU had a maintenance event at 2026-03-01T12:00:00Z"})
	equal(t, n.UpcomingMaintenance, nil)
	equal(t, w.NextChange().IsZero(), true)
}

func TestSmallSlicesMustWaitForTheirMaintenance(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: node("a"), Type: "v6e-4"}))
	w.ok(w.ScheduleMaintenance(node("a"), time.Minute))
	_, err := w.api.Nodes.PerformMaintenance(node("a"), &tpu.PerformMaintenanceRequest{}).Do()
	refused(t, err, 400, "FAILED_PRECONDITION")
	equal(t, w.states(node("a"), 2), []string{"READY", "REPAIRING", "READY"})
}
