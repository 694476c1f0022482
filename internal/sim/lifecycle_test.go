package sim_test

import (
	"strings"
	"testing"
	"time"

	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/sim"
)

func TestRequestLivesAndIsPreempted(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const id = "Llama-3.1_a~b+c%41"
	op := w.create(id, "v6e-16", `"spot":{}`)
	equal(t, op.Done, false)
	equal(t, w.NextChange(), epoch().Add(time.Minute))
	equal(t, w.states(qr(id), 2), []string{"CREATING", "PROVISIONING", "ACTIVE"})
	equal(t, w.NextChange().IsZero(), true)
	contains(t, string(w.poll(op).Response), "google.cloud.tpu.v2alpha1.QueuedResource")

	numbered := "projects/" + sim.ProjectNumber("lab") + "/locations/" + zone
	r, n := w.request(id), w.node(id)
	equal(t, []string{r.Name, r.CreateTime, r.Tpu.NodeSpec[0].Parent}, []string{qr(id), "2026-03-01T12:00:00Z", numbered})
	equal(t, []string{n.State, n.Health, n.QueuedResource}, []string{"READY", "HEALTHY", numbered + "/queuedResources/" + id})
	equal(t, n.SchedulingConfig.Spot, true)
	byNumber, err := w.api.QueuedResources.Get(n.QueuedResource).Do()
	w.ok(err)
	equal(t, byNumber.Name, qr(id))

	w.ok(w.Preempt(qr(id)))
	equal(t, w.node(id).State, "PREEMPTED")
	equal(t, w.states(qr(id), 2), []string{"SUSPENDING", "SUSPENDED", "SUSPENDED"})
	equal(t, w.request(id).State.StateInitiator, "SERVICE")
	equal(t, w.State(node(id)), "")
}

func TestOneJumpOfTheClockPlaysEventsInOrder(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.SetCapacity(zone, "v6e", 16)
	w.create("flex", "v6e-16", `"provisioningModel":"FLEX_START","runDuration":{"maxRunDuration":"3600s"}`)
	w.create("impatient", "v6e-16", `"queueingPolicy":{"validUntilDuration":"1800s"}`)
	w.create("next", "v6e-16", "")
	w.create("last", "v6e-16", "")
	w.Advance(2 * time.Minute)
	equal(t, w.node("flex").SchedulingConfig.TerminationTimestamp, "2026-03-01T13:02:00Z")

	w.Advance(72 * time.Hour)
	equal(t, []string{w.State(qr("flex")), w.State(qr("next")), w.State(qr("last"))}, []string{"SUSPENDED", "ACTIVE", waiting})
	equal(t, w.request("impatient").State.FailedData.Error.Code, 4)
	equal(t, w.node("next").CreateTime, "2026-03-01T13:03:00Z")

	w.SetCapacity(zone, "v6e", 32)
	equal(t, w.State(qr("last")), "PROVISIONING")
}

func TestQueueingPolicy(t *testing.T) {
	const interval = `"validInterval":{"startTime":"2026-03-01T12:02:00Z","endTime":"2026-03-01T12:03:00Z"}`
	late := []string{"CREATING", waiting, "PROVISIONING", "ACTIVE"}
	expired := []string{"CREATING", waiting, waiting, "FAILED"}
	for _, c := range []struct {
		policy string
		chips  int
		want   []string
	}{
		{`"validAfterDuration":"120s"`, 8, late},
		{`"validAfterTime":"2026-03-01T13:02:00+01:00"`, 8, late},
		{interval, 8, late},
		{interval, 0, expired},
		{`"validUntilDuration":"180s"`, 0, expired},
		{`"validUntilTime":"2026-03-01T12:03:00Z"`, 0, expired},
		{`"validUntilTime":"2020-01-01T00:00:00Z"`, 8, []string{"CREATING", "FAILED", "FAILED", "FAILED"}},
	} {
		t.Run(c.policy, func(t *testing.T) {
			w := newWorld(t, sim.Quirks{})
			w.SetCapacity(zone, "v6e", c.chips)
			w.create("a", "v6e-8", `"queueingPolicy":{`+c.policy+`}`)
			equal(t, w.states(qr("a"), 3), c.want)
		})
	}
}

func TestQuotaIsHeldUntilDeletion(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.SetQuota("lab", zone, "v5p", "preemptible", 16)
	w.ok(w.Put(sim.Seed{Name: qr("dead"), Type: "v5p-16", Tier: "spot", State: "SUSPENDED"}))
	_, err := w.submit("a", w.spec("v5p-8", `"spot":{}`))
	refused(t, err, 429, "Quota limit 'TPUV5PPreemptiblePerProjectPerZoneForTPUAPI' has been exceeded. Limit: 16 in zone us-east5-a.")
	refused(t, err, 429, "google.rpc.QuotaFailure")
	w.create("other-pool", "v5p-8", "")

	w.finish(w.api.QueuedResources.Delete(qr("dead")).Do())
	w.create("a", "v5p-16", `"spot":{}`)
}

func TestReservations(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.SetCapacity(zone, "v6e", 0)
	w.AddReservation("lab", zone, "ours", "v6e", 16)
	const reserved = `"guaranteed":{"reserved":true}`
	w.create("first", "v6e-16", reserved)
	w.create("second", "v6e-8", `"reservationName":"`+here+`/reservations/ours"`)
	huge, lost := w.create("huge", "v6e-32", reserved), w.create("lost", "v6e-8", `"reservationName":"theirs"`)
	w.Advance(time.Hour)
	equal(t, []string{w.State(qr("first")), w.State(qr("second")), w.State(qr("huge"))}, []string{"ACTIVE", waiting, ""})
	contains(t, w.poll(huge).Error.Message, "Insufficient reserved capacity")
	equal(t, w.poll(lost).Error.Code, 5)
	contains(t, w.read("/v2/"+qr("first")), `"reservationName":"`+here+`/reservations/-"`)

	w.ok(w.Remove(qr("first")))
	list, err := w.api.Reservations.List(everywhere).Do()
	w.ok(err)
	equal(t, []int64{list.Reservations[0].Standard.Size, list.Reservations[0].Standard.Usage.Total}, []int64{16, 8})
}

func TestFlexStartIsRefusedInTheOperationWhereNotOffered(t *testing.T) {
	for want, quirks := range map[string]sim.Quirks{"": {}, "FAILED": {KeepRefusedCreate: true}} {
		w := newWorld(t, quirks)
		w.SetCapacity(zone, "v4", 64)
		op := w.finish(w.submit("a", w.spec("v4-8", `"provisioningModel":"FLEX_START","runDuration":{"maxRunDuration":"600s"}`)))
		equal(t, op.Error.Message, `FLEX_START provisioning model is not supported for accelerator type "v4-8" in location "us-east5-a"`)
		equal(t, w.State(qr("a")), want)
	}
}

func TestDelete(t *testing.T) {
	for name, c := range map[string]struct {
		quirks sim.Quirks
		state  string
		force  bool
		want   []string // nil: refused
	}{
		"failed":              {state: "FAILED", want: []string{"DELETING", "", ""}},
		"active":              {state: "ACTIVE"},
		"active, forced":      {state: "ACTIVE", force: true, want: []string{"DELETING", "", ""}},
		"unknown, forced":     {state: "PARKED", force: true, want: []string{"DELETING", "", ""}},
		"provisioning":        {state: "PROVISIONING", force: true},
		"provisioning, quirk": {sim.Quirks{ForceAnyState: true}, "PROVISIONING", true, []string{"DELETING", "", ""}},
		"suspends first":      {sim.Quirks{ForceSuspendsFirst: true}, "ACTIVE", true, []string{"SUSPENDING", "DELETING", ""}},
		"needs a second":      {sim.Quirks{DeleteNeedsSecond: true}, "ACTIVE", true, []string{"SUSPENDING", "SUSPENDED", "SUSPENDED"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.quirks)
			w.ok(w.Put(sim.Seed{Name: qr("a"), State: c.state}))
			op, err := w.api.QueuedResources.Delete(qr("a")).Force(c.force).Do()
			if c.want == nil {
				refused(t, err, 400, "DeleteQueuedResource is not supported when state is "+c.state)
				refused(t, err, 400, " [EID: 0x")
				return
			}
			w.ok(err)
			equal(t, w.states(qr("a"), 2), c.want)
			equal(t, w.State(node("a")), "")
			contains(t, string(w.poll(op).Response), "google.protobuf.Empty")
		})
	}
}

func TestReset(t *testing.T) {
	w := newWorld(t, sim.Quirks{ResetVerb: "reset", RefuseInOperation: true})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Type: "v6e-16"}))
	w.ok(w.AddSymptom(node("a"), 3, "HBM_OUT_OF_MEMORY", "full"))
	equal(t, w.node("a").Symptoms[0].WorkerId, "3")
	reset := w.api.QueuedResources.Reset(qr("a"), &tpu.ResetQueuedResourceRequest{})

	op, err := reset.Do()
	w.ok(err)
	contains(t, string(op.Metadata), `"verb":"reset"`)
	equal(t, w.states(node("a"), 1), []string{"RESTARTING", "READY"})
	equal(t, len(w.node("a").Symptoms), 0)

	op, err = reset.Do()
	w.ok(w.Preempt(node("a")))
	equal(t, w.finish(op, err).Error.Code, 10)
	equal(t, w.finish(reset.Do()).Error.Code, 9)
	calls := w.Calls("queuedResources.reset")
	equal(t, []bool{calls[0].Applied, calls[2].Applied}, []bool{true, false})
}

func TestMultisliceIsReadBackAsOneSpecPerSlice(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	spec := w.spec("v5p-16", "")
	spec.Tpu.NodeSpec[0].MultiNodeParams = &tpu.MultiNodeParams{NodeCount: 3, NodeIdPrefix: "s"}
	w.finish(w.submit("a", spec))
	equal(t, w.node("s-2").MultisliceNode, true)
	for echo, want := range map[string][2]int{"ids": {3, 0}, "params": {0, 3}, "bare": {0, 0}} {
		w.SetQuirks(sim.Quirks{MultisliceEcho: echo})
		body := w.read("/v2/" + qr("a"))
		equal(t, strings.Count(body, `"parent"`), 3)
		equal(t, [2]int{strings.Count(body, `"nodeId"`), strings.Count(body, `"multisliceParams"`)}, want)
	}
	_, err := w.submit("b", w.request("a"))
	refused(t, err, 400, "Exactly one node spec")
}

func TestRequestIDReplaysTheOperation(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const id = "7d4c0e0e-3c53-4f0b-9d53-0a4f4a1f6b10"
	create := w.api.QueuedResources.Create(here, w.spec("v6e-8", "")).QueuedResourceId("a").RequestId(id)
	first := w.finish(create.Do())
	second, err := create.Do()
	w.ok(err)
	equal(t, second.Name, first.Name)
	calls := w.Calls("queuedResources.create")
	equal(t, []bool{calls[0].Applied, calls[1].Applied}, []bool{true, false})
	equal(t, []string{calls[1].Name, calls[1].RequestID}, []string{qr("a"), id})

	w.SetQuirks(sim.Quirks{IgnoreRequestID: true})
	_, err = create.Do()
	refused(t, err, 409, "already exists")
	w.SetQuirks(sim.Quirks{RefuseChangedReplay: true})
	_, err = create.QueuedResourceId("b").Do()
	refused(t, err, 400, "different request")
}

func TestPutMakesANewIncarnationEvenOnAFrozenClock(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.SetCapacity(zone, "v6e", 8)
	w.ok(w.Put(sim.Seed{Name: qr("a")}))
	w.ok(w.Put(sim.Seed{Name: qr("b"), State: waiting}))
	w.ok(w.Put(sim.Seed{Name: qr("a"), Age: time.Hour}))
	equal(t, w.request("a").CreateTime, "2026-03-01T12:00:00.001Z")
	equal(t, w.State(qr("b")), waiting)

	w.ok(w.Fail(qr("a"), 13, "broken", true))
	equal(t, []string{w.request("a").State.FailedData.Error.Message, w.node("a").State}, []string{"broken", "READY"})

	w.ok(w.Put(sim.Seed{Name: qr("new"), Type: "tpu9-8", State: "PARKED"}))
	w.Advance(time.Hour)
	r := w.request("new")
	equal(t, []string{r.State.State, r.Tpu.NodeSpec[0].Node.AcceleratorType}, []string{"PARKED", "tpu9-8"})

	for _, bad := range []sim.Seed{{Name: "a"}, {Name: qr("c"), Tier: "free"}, {Name: qr("c"), NodeID: "a"}, {Name: node("a")}} {
		if w.Put(bad) == nil {
			t.Errorf("Put accepted %+v", bad)
		}
	}
}
