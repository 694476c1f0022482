package sim_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestASliceWaitsRunsIsPreemptedComesBackAndLeavesNothing(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const group = gceZone + "instanceGroupManagers/s"
	w.ok(w.Compute.SetCapacity(zone, "v6e", 8))
	w.makeParts(spotVM)
	op := w.change(http.MethodPost, gceZone+"instanceGroupManagers", groupJSON)
	w.Advance(time.Hour)
	contains(t, w.read(op), `"DONE"`)
	contains(t, w.read(group), "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS")
	equal(t, strings.Count(w.raw(http.MethodPost, group+"/listManagedInstances", "", 200), `"PENDING"`), 4)
	equal(t, w.listVMs(""), []int{0})
	w.computeQuirks(sim.ComputeQuirks{ListPendingMembers: true, RefuseGrowWhileLeaving: true})
	equal(t, w.listVMs(""), []int{4})

	w.ok(w.Compute.SetCapacity(zone, "v6e", 16))
	equal(t, w.states(mig("s"), 1), []string{"ACTIVATING", "ACTIVE"})
	contains(t, w.read(gceZone+"instances"), "projects/"+sim.ProjectNumber("lab")+"/zones/"+zone+"/instanceGroupManagers/s")
	w.ok(w.Preempt(mig("s")))
	equal(t, w.states(w.Compute.Members(mig("s"))[0], 1), []string{"STOPPING", "TERMINATED"})
	equal(t, len(w.events("compute.instances.preempted")), 4)
	w.change(http.MethodPost, group+"/resize?size=4", "")
	equal(t, w.states(mig("s"), 2), []string{"FAILED", "FAILED", "FAILED"})

	w.change(http.MethodPost, group+"/resize?size=0", "")
	contains(t, w.raw(http.MethodPost, group+"/resize?size=4", "", 400), "resourceNotReady")
	equal(t, w.states(mig("s"), 1), []string{"DEACTIVATING", "INCOMPLETE"})
	w.change(http.MethodPost, group+"/resize?size=4", "")
	equal(t, w.states(mig("s"), 2), []string{"ACTIVATING", "ACTIVATING", "ACTIVE"})

	contains(t, w.raw(http.MethodDelete, gceRegion+"instanceTemplates/s", "", 400), "resourceInUseByAnotherResource")
	w.change(http.MethodDelete, group, "")
	w.Advance(time.Minute)
	equal(t, len(w.Compute.Left("lab")), 2)
	w.change(http.MethodDelete, gceRegion+"instanceTemplates/s", "")
	w.change(http.MethodDelete, gceRegion+"resourcePolicies/s", "")
	w.Advance(time.Minute)
	equal(t, w.Compute.Left(""), nil)
}

func TestASliceThatGrowsAtOnceWaitsForItsOldVMs(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("s"), Tier: "spot", State: "preempted"}))
	w.change(http.MethodPost, gceZone+"instanceGroupManagers/s/resize?size=0", "")
	w.change(http.MethodPost, gceZone+"instanceGroupManagers/s/resize?size=4", "")
	equal(t, w.states(mig("s"), 3), []string{"ACTIVATING", "ACTIVATING", "ACTIVATING", "ACTIVE"})
	equal(t, w.listVMs(""), []int{4})
}

func TestARegionalSliceTakesTheZoneThatHasRoom(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.SetCapacity(zone, "v6e", 0))
	w.makeParts("")
	w.raw(http.MethodPost, gceRegion+"instanceGroupManagers", groupJSON, 400)
	w.change(http.MethodPost, gceRegion+"instanceGroupManagers",
		`{"distributionPolicy":{"targetShape":"ANY_SINGLE_ZONE"},"updatePolicy":{"instanceRedistributionType":"NONE"},`+groupJSON[1:])
	const name = "projects/lab/locations/us-east5/instanceGroupManagers/s"
	equal(t, w.Compute.Members(name), nil)
	w.Advance(2 * time.Minute)
	contains(t, w.Compute.Members(name)[3], "us-east5-b/instances/s-")
}

func TestASingleVMWithoutCapacityOrQuotaVanishes(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.SetCapacity(zone, "v6e", 0))
	op := w.change(http.MethodPost, gceZone+"instances", vmJSON("a", ""))
	equal(t, w.states(instance("a"), 1), []string{"PROVISIONING", ""})
	contains(t, w.read(op), `"zonesAvailable":"us-east5-b"`)
	contains(t, w.read(op), `"httpErrorStatusCode":503`)

	// Without preemptible quota, spot spends the standard one.
	w.ok(w.Compute.SetQuota("lab", "us-east5", "v6e", "on-demand", 0))
	op = w.change(http.MethodPost, gceZone+"instances", vmJSON("a", spotVM))
	w.Advance(time.Minute)
	contains(t, w.read(op), "Quota 'TPUS_PER_TPU_FAMILY' exceeded. Limit: 0.0")
	contains(t, w.read("/v1beta1/projects/lab/services/compute.googleapis.com/consumerQuotaMetrics"), `{"dimensions":{"region":"us-east5","tpu_family":"CT6E"}}`)
}

func TestFlexStartWaitsForALimitedTimeAndRunsForALimitedTime(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.SetCapacity(zone, "v6e", 4))
	const wait = `{"params":{"requestValidForDuration":{"seconds":"600"}},`
	w.change(http.MethodPost, gceZone+"instances", wait+vmJSON("a", flexVM)[1:])
	second := w.change(http.MethodPost, gceZone+"instances", wait+vmJSON("b", flexVM)[1:])
	w.Advance(5 * time.Minute)
	equal(t, []string{w.State(instance("a")), w.State(instance("b"))}, []string{"RUNNING", "PENDING"})
	contains(t, w.read(gceZone+"instances/a"), `"terminationTimestamp":"2026-03-01T13:02:00Z"`)
	contains(t, w.raw(http.MethodPost, second+"/wait", "", 200), `"status":"RUNNING"`)
	w.Advance(time.Hour)
	contains(t, w.read(second), "ZONE_RESOURCE_POOL_EXHAUSTED")
	equal(t, w.Compute.Left("lab"), nil)
	equal(t, w.events("compute.instances.deferredDelete"), []string{"a"})
}

func TestASliceWhoseTimeHasRunOut(t *testing.T) {
	for keep, want := range map[bool]string{false: "INCOMPLETE", true: "FAILED"} {
		w := newWorld(t, sim.Quirks{Compute: sim.ComputeQuirks{KeepSizeAfterExpiry: keep}})
		w.ok(w.Compute.AddReservation(sim.ComputeReservation{Project: "lab", Zone: zone, ID: "r", Family: "v6e", Chips: 32, EndsIn: time.Hour}))
		w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("s"), Tier: "reserved", Reservation: "r"}))
		contains(t, w.read(gceZone+"reservations/r"), `"inUseResources":[{"accelerator":{"acceleratorCount":16`)
		w.Advance(2 * time.Hour)
		equal(t, w.State(mig("s")), want)
		equal(t, w.listVMs(""), []int{0})
	}
}

func TestOnlyOperationsTellWhyAVMEndedAndTheyExpire(t *testing.T) {
	w := newWorld(t, sim.Quirks{Compute: sim.ComputeQuirks{ShortOperations: true, OnePreemptionEvent: true}})
	for id, action := range map[string]string{"kept": "STOP", "gone": "DELETE", "halted": ""} {
		w.ok(w.Compute.Put(sim.ComputeSeed{Name: instance(id), Tier: "spot", Action: action}))
	}
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("s"), Tier: "spot", State: "preempted"}))
	w.ok(w.Preempt(instance("kept")))
	w.ok(w.Preempt(instance("gone")))
	w.ok(w.Compute.Stop(instance("halted")))
	w.Advance(time.Minute)
	equal(t, []string{w.State(instance("kept")), w.State(instance("gone")), w.State(instance("halted"))}, []string{"TERMINATED", "", "TERMINATED"})
	equal(t, len(w.events("compute.instances.preempted")), 3)
	equal(t, w.events("compute.instances.guestTerminate"), []string{"halted"})
	w.Advance(time.Hour)
	equal(t, w.events("compute.instances.preempted"), nil)
}

func TestStoppedVMsMayHoldQuota(t *testing.T) {
	for hold, want := range map[bool]string{false: "RUNNING", true: ""} {
		w := newWorld(t, sim.Quirks{Compute: sim.ComputeQuirks{StoppedHoldQuota: hold}})
		w.ok(w.Compute.SetQuota("lab", "us-east5", "v6e", "preemptible", 4))
		w.ok(w.Compute.Put(sim.ComputeSeed{Name: instance("old"), Tier: "spot", State: "preempted"}))
		w.change(http.MethodPost, gceZone+"instances", vmJSON("new", spotVM))
		w.Advance(2 * time.Minute)
		equal(t, w.State(instance("new")), want)
	}
}

func TestHostFaultsMaintenanceAndALostMember(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("s")}))
	members := w.Compute.Members(mig("s"))
	w.ok(w.Compute.HostFault(members[1]))
	equal(t, w.states(mig("s"), 1), []string{"REACTIVATING", "ACTIVE"})

	maintain := gceZone + strings.TrimPrefix(members[0], here+"/") + "/performMaintenance"
	contains(t, w.raw(http.MethodPost, maintain, "", 400), "There is no reschedulable upcoming maintenance.")
	for one, left := range map[bool]int{false: 0, true: 3} {
		w.computeQuirks(sim.ComputeQuirks{MaintainOneVM: one})
		w.ok(w.Compute.ScheduleMaintenance(mig("s"), 5*time.Hour))
		w.change(http.MethodPost, maintain, "")
		equal(t, w.states(mig("s"), 1), []string{"REACTIVATING", "ACTIVE"})
		equal(t, strings.Count(w.read(gceZone+"instances"), `"canReschedule":true`), left)
	}
	w.ok(w.Remove(members[0]))
	equal(t, w.State(mig("s")), "FAILED")
	contains(t, w.read(gceZone+"instanceGroupManagers/s"), `"nonExistent":1`)
}

func TestAGKEPoolWaitsOnAResizeRequestAndMendsItself(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const requests = gceZone + "instanceGroupManagers/pool/resizeRequests"
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("pool"), Type: "tpu7x-32", Tier: "spot", Cluster: "c", State: "empty"}))
	contains(t, w.read(gceRegion+"instanceTemplates/pool"), "cloud.google.com/gke-tpu-topology=2x2x4")
	w.ok(w.Compute.Resize(mig("pool"), 4, true))
	w.Advance(time.Hour)
	contains(t, w.read(requests), `"state":"ACCEPTED"`)
	w.ok(w.Compute.Grant(mig("pool")))
	contains(t, w.read(requests), `"state":"SUCCEEDED"`)
	w.Advance(time.Minute)
	w.ok(w.Preempt(mig("pool")))
	equal(t, w.states(mig("pool"), 4), []string{"FAILED", "FAILED", "ACTIVATING", "ACTIVATING", "ACTIVE"})

	w.computeQuirks(sim.ComputeQuirks{BareGKEStatus: true, SplitGKESlices: true})
	contains(t, w.read(gceZone+"instanceGroupManagers/pool"), `"status":{"isStable":true}`)
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("big"), Type: "tpu7x-256", Cluster: "c"}))
	equal(t, []int{len(w.Compute.Members(mig("big"))), len(w.Compute.Members(mig("big-b")))}, []int{16, 16})
}

func TestTheDemosSpotSliceLivesUntilAVisitorActs(t *testing.T) {
	w := serve(t, sim.Options{})
	w.PopulateDemo()
	const name = "projects/lab-research/locations/us-central1-c/instanceGroupManagers/long-context-7x"
	seen := map[string]bool{}
	for range 3 * 24 * 4 {
		w.Advance(15 * time.Minute)
		seen[w.State(name)] = true
	}
	equal(t, seen["ACTIVE"] && seen["FAILED"] && seen["ACTIVATING"], true)
	w.change(http.MethodPost, "/compute/v1/projects/lab-research/zones/us-central1-c/instanceGroupManagers/long-context-7x/resize?size=0", "")
	w.Advance(48 * time.Hour)
	equal(t, w.State(name), "INCOMPLETE")
}
