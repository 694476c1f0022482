package sim_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/sim"
)

func TestLabelsGoOnceARequestHasBeenActive(t *testing.T) {
	w := newWorld(t, sim.Quirks{DropLabels: true})
	seed := sim.Seed{Labels: map[string]string{"team": "marker"}, Metadata: map[string]string{"startup-script": "marker"}}
	markers := func(name string) int { return strings.Count(w.read("/v2/"+name), "marker") }
	for state, want := range map[string]int{"FAILED": 2, "ACTIVE": 0, "SUSPENDING": 0, "SUSPENDED": 0} {
		seed.Name, seed.State = qr("seeded"), state
		w.ok(w.Put(seed))
		equal(t, markers(qr("seeded")), want)
	}
	seed.Name, seed.State = qr("a"), "PROVISIONING"
	w.ok(w.Put(seed))
	equal(t, markers(qr("a")), 2)
	w.Advance(time.Minute)
	equal(t, []int{markers(qr("a")), markers(node("a"))}, []int{0, 2})
	reset := w.finish(w.api.QueuedResources.Reset(qr("a"), &tpu.ResetQueuedResourceRequest{}).Do())
	contains(t, string(reset.Response), qr("a"))
	equal(t, strings.Contains(string(reset.Response), "marker"), false)
	w.ok(w.Fail(qr("a"), 13, "broken", false))
	equal(t, markers(qr("a")), 0)
}

func TestSpecsReadBackChanged(t *testing.T) {
	w := newWorld(t, sim.Quirks{MultisliceEcho: "params"})
	spec := w.spec("v6e-8", `"queueingPolicy":{"validUntilDuration":"3600s"}`)
	spec.Tpu.NodeSpec[0].MultiNodeParams = &tpu.MultiNodeParams{NodeCount: 2, WorkloadType: "AVAILABILITY_OPTIMIZED"}
	spec.Tpu.NodeSpec[0].Node.NetworkConfigs = []*tpu.NetworkConfig{{Network: "first"}, {Network: "second"}}
	w.finish(w.submit("a", spec))
	w.create("later", "v6e-8", `"queueingPolicy":{"validAfterDuration":"60s"}`)
	w.ok(w.Put(sim.Seed{Name: node("lone")}))

	w.SetQuirks(sim.Quirks{MultisliceEcho: "params", DropWorkloadType: true, DeadlineAsTime: true, BothNetworkFields: true})
	r := w.request("a")
	equal(t, r.Tpu.NodeSpec[0].MultiNodeParams, &tpu.MultiNodeParams{NodeCount: 2})
	equal(t, r.QueueingPolicy, &tpu.QueueingPolicy{ValidUntilTime: "2026-03-01T13:00:00Z"})
	equal(t, w.request("later").QueueingPolicy, &tpu.QueueingPolicy{ValidAfterTime: "2026-03-01T12:02:00Z"})
	for n, interfaces := range map[*tpu.Node]int{r.Tpu.NodeSpec[1].Node: 2, w.node("a-0"): 2, w.node("lone"): 1} {
		equal(t, len(n.NetworkConfigs), interfaces)
		equal(t, n.NetworkConfig, n.NetworkConfigs[0])
	}

	w.SetQuirks(sim.Quirks{MultisliceEcho: "params"})
	r = w.request("a")
	equal(t, r.Tpu.NodeSpec[0].MultiNodeParams, spec.Tpu.NodeSpec[0].MultiNodeParams)
	equal(t, r.QueueingPolicy, spec.QueueingPolicy)
	equal(t, r.Tpu.NodeSpec[0].Node.NetworkConfig, nil)
}

func TestEveryNthReplyLacksCreateTime(t *testing.T) {
	w := newWorld(t, sim.Quirks{OmitCreateTime: 2})
	w.ok(w.Put(sim.Seed{Name: qr("a")}))
	w.ok(w.AddSymptom(node("a"), 0, "LOW_MEMORY", ""))
	const born = "2026-03-01T12:00:00Z"
	for _, want := range []string{born, "", born} {
		n := w.node("a")
		equal(t, []string{w.request("a").CreateTime, n.CreateTime, n.Symptoms[0].CreateTime}, []string{want, want, born})
	}
	for _, want := range []string{"", born} {
		requests, nodes := w.fleet()
		equal(t, []string{requests[0].CreateTime, nodes[0].CreateTime}, []string{want, want})
	}
}

func TestCreateIsNeverDoneUnlessItFails(t *testing.T) {
	w := newWorld(t, sim.Quirks{CreateNeverDone: true})
	op := w.create("a", "v6e-8", "")
	w.Advance(24 * time.Hour)
	equal(t, w.State(qr("a")), "ACTIVE")
	equal(t, w.poll(op).Done, false)
	equal(t, w.finish(w.submit("b", w.spec("v6e-8", `"guaranteed":{"reserved":true}`))).Error.Code, 5)
}

func TestReservedRequestsCanUseQuota(t *testing.T) {
	const reserved = `"guaranteed":{"reserved":true}`
	w := newWorld(t, sim.Quirks{})
	w.AddReservation("lab", zone, "ours", "v6e", 64)
	w.SetQuota("lab", zone, "v6e", "on-demand", 8)
	w.create("a", "v6e-8", reserved)
	w.SetQuirks(sim.Quirks{ReservedUsesQuota: true})
	for _, extra := range []string{reserved, ""} {
		_, err := w.submit("b", w.spec("v6e-8", extra))
		refused(t, err, 429, "TPUV6EPerProject")
	}
	w.create("calendar", "v6e-8", `"provisioningModel":"RESERVATION_BOUND"`)
	w.ok(w.Remove(qr("a")))
	w.create("b", "v6e-8", "")
}

func TestCreatesAndDeletesAreLimitedApart(t *testing.T) {
	w := newWorld(t, sim.Quirks{CreatesPerMinute: 2, DeletesPerMinute: 1})
	w.ok(w.Put(sim.Seed{Name: qr("x"), State: "FAILED"}))
	w.ok(w.Put(sim.Seed{Name: qr("y"), State: "FAILED"}))
	elsewhere := "projects/other/locations/" + zone + "/queuedResources/z"
	w.ok(w.Put(sim.Seed{Name: elsewhere, State: "FAILED"}))
	w.create("a", "v6e-8", "")
	w.create("b", "v6e-8", "")
	w.raw(http.MethodDelete, "/v2/"+qr("x"), "", 200)
	w.Advance(59 * time.Second)
	_, err := w.submit("c", w.spec("v6e-8", ""))
	refused(t, err, 429, "RATE_LIMIT_EXCEEDED")
	contains(t, w.raw(http.MethodDelete, "/v2/"+qr("y"), "", 429), "qps/delete")
	w.raw(http.MethodDelete, "/v2/"+elsewhere, "", 200)
	w.Advance(time.Second)
	w.create("c", "v6e-8", "")
	w.raw(http.MethodDelete, "/v2/"+qr("y"), "", 200)
}

func TestEachInterfaceHasAnEndpoint(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Type: "v6e-16", Interfaces: 2}))
	w.ok(w.Put(sim.Seed{Name: qr("b")}))
	var external []bool
	addresses := map[string]bool{}
	for _, e := range append(w.node("a").NetworkEndpoints, w.node("b").NetworkEndpoints...) {
		external = append(external, e.AccessConfig.ExternalIp != "")
		addresses[e.IpAddress] = true
	}
	equal(t, external, []bool{true, false, true, false, true, false, true, false, true})
	equal(t, len(addresses), 9)
}

func TestReservationOfAnotherProject(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.AddReservation("lab", zone, "shared", "v6e", 64)
	w.AddReservation("host", zone, "shared", "v6e", 16)
	const theirs = "projects/host/locations/" + zone + "/reservations"
	for id, name := range map[string]string{"a": theirs + "/-", "b": theirs + "/shared"} {
		equal(t, w.finish(w.submit(id, w.spec("v6e-8", `"reservationName":"`+name+`"`))).Error, nil)
		equal(t, w.request(id).ReservationName, name)
	}
	contains(t, w.read("/v2alpha1/"+theirs), `"total":"16"`)
	contains(t, w.read("/v2alpha1/"+here+"/reservations"), `"usage":{}`)
	op := w.finish(w.submit("c", w.spec("v6e-8", `"reservationName":"projects/nobody/locations/`+zone+`/reservations/-"`)))
	equal(t, op.Error.Code, 5)
}

func TestAWholeJobFitsInAHarshMinute(t *testing.T) {
	w := serve(t, sim.Options{Quirks: sim.Harsh()})
	w.AddProject("lab")
	reach := func(state string) {
		for w.State(qr("a")) != state {
			if w.Now().Sub(epoch()) > time.Minute {
				t.Fatalf("after a minute the request is %q, not %q", w.State(qr("a")), state)
			}
			w.Advance(time.Second)
		}
	}
	remove := func(query, state string) {
		w.raw(http.MethodDelete, "/v2/"+qr("a")+query, "", 200)
		reach(state)
	}
	w.create("a", "v6e-8", `"spot":{}`)
	reach("ACTIVE")
	w.ok(w.Preempt(qr("a")))
	reach("SUSPENDED")
	equal(t, w.node("a").State, "TERMINATED")
	remove("", "")
	w.create("a", "v6e-8", `"spot":{}`)
	reach("ACTIVE")
	op, err := w.api.QueuedResources.Reset(qr("a"), &tpu.ResetQueuedResourceRequest{}).Do()
	w.ok(err)
	w.Advance(5 * time.Second)
	contains(t, string(w.poll(op).Response), "ACTIVE")
	remove("?force=true", "SUSPENDED")
	remove("", "")
}

func TestHarshDemoLivesOn(t *testing.T) {
	w := serve(t, sim.Options{Seed: 1, Quirks: sim.Harsh()})
	w.PopulateDemo()
	w.Liven()
	w.Advance(12 * time.Hour)
	w.SetQuirks(sim.Quirks{})
	requests, _ := w.fleet()
	active := 0
	for _, r := range requests {
		if r.State.State == "ACTIVE" {
			active++
		}
	}
	if active < 25 {
		t.Errorf("only %d of %d requests are ACTIVE", active, len(requests))
	}
}
