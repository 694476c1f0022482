package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

const getVMCall = "compute.instances.get"

// startDeletingVM is somebody else's delete, which takes its usual time.
func (w *world) startDeletingVM(id string) {
	w.t.Helper()
	reply := httptest.NewRecorder()
	w.cloud.ServeHTTP(reply, httptest.NewRequest(http.MethodDelete, "/compute/v1/projects/"+project+"/zones/"+zone+"/instances/"+id, nil))
	equal(w.t, reply.Code, http.StatusOK)
}

func TestGuarantee7AVMThatAPersonDeletedDuringARepairStaysDeleted(t *testing.T) {
	vm := vmTarget("solo")
	for name, remove := range map[string]func(*world){
		"between two polls": func(w *world) { must(w.t, w.cloud.Remove(vm)) },
		"seen as it goes": func(w *world) {
			w.startDeletingVM("solo")
			eventually(w.t, "it is going", func() bool { return w.storedEntry(vm).Phase() == fleet.Dead })
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := withCompute(t, sim.ComputeSeed{Name: vm, Tier: "flex-start"})
			kept := w.keptAliveInCompute(vm, "1h")
			w.cloud.Advance(time.Minute)
			must(t, w.cloud.Compute.HostFault(vm))
			remove(w)
			w.until("it is gone", func() bool { return w.storedEntry(vm).Deleted() })
			equal(t, w.storedEntry(vm).Vanished(), false)
			w.ruleSays(kept, "deleted")
		})
	}
}

func TestGuarantee7ARequeueDoesNotJoinSomeoneElsesDelete(t *testing.T) {
	w := withCompute(t, sim.ComputeSeed{Name: vmTarget("solo"), Tier: "spot", State: "preempted"})
	w.startDeletingVM("solo")
	requeue := w.submit(verb("requeue", vmTarget("solo")))
	eventually(t, "it waits, or sends its own", func() bool {
		return w.cloud.CallCount(getVMCall) > 2 || w.cloud.CallCount("compute.instances.delete") > 1
	})
	w.cloud.Advance(time.Minute)
	equal(t, w.finished(requeue).Status, "failed")
	equal(t, w.computeChanges(), []string{"instances.delete"})
}

func TestAKeptVMThatGoogleDeletesDuringItsRequeueComesBack(t *testing.T) {
	w := withCompute(t, sim.ComputeSeed{Name: vmTarget("solo"), Tier: "spot", Action: "DELETE", State: "preempted", Age: time.Hour})
	release := w.hold(sim.Fault{Method: getVMCall})
	kept := w.keptAliveInCompute(vmTarget("solo"), "0s")
	w.ruleSays(kept, "requeuing")
	must(t, w.cloud.Remove(vmTarget("solo")))
	release()
	w.ruleSays(kept, "backoff")
	w.cloud.Advance(time.Minute)
	w.broughtBack(vmTarget("solo"), 1)
}

func TestGuarantee7APauseHoldsARequeueThatHasDeletedNothing(t *testing.T) {
	w := withCompute(t, sim.ComputeSeed{Name: vmTarget("solo"), Tier: "spot", Action: "DELETE"})
	w.keptAliveInCompute(vmTarget("solo"), "0s")
	w.cloud.Inject(sim.Fault{Method: insertVMCall, Error: sim.NotReady("the network"), Times: 1})
	release := w.hold(sim.Fault{Method: insertVMCall})
	must(t, w.cloud.Preempt(vmTarget("solo")))
	w.until("it is asked for again", func() bool { return w.cloud.CallCount(insertVMCall) == 1 })
	w.post("/autopilot/pause", url.Values{"paused": {"on"}})
	release()
	w.wantStatus(w.actions()[0], "failed", "state")
	equal(t, w.computeChanges(), []string{})
}

func TestGuarantee7AnEarlierRunsPreemptionDoesNotExplainALaterEnd(t *testing.T) {
	slice := sliceTarget("train")
	w := withCompute(t, sim.ComputeSeed{Name: slice, Tier: "spot", State: "preempted"})
	kept := w.keptAliveInCompute(slice, "1h")
	w.stop()
	for _, size := range []int{0, 4} {
		must(t, w.cloud.Compute.Resize(slice, size, false))
		w.cloud.Advance(time.Hour)
	}
	must(t, w.cloud.Compute.Stop(slice))
	w.cloud.Advance(time.Minute)
	w.start().synced()
	equal(t, w.storedEntry(slice).State.Cause, fleet.ByPerson)
	w.ruleSays(kept, "ended-by-person")
	equal(t, len(w.actions()), 0)
}

func TestAKeepAliveStopsWhenAFlexStartWaitRunsOut(t *testing.T) {
	for name, quirks := range map[string]sim.ComputeQuirks{"as a stockout": {}, "with another error": {ExpiredWaitCode: "DEADLINE_EXCEEDED"}} {
		t.Run(name, func(t *testing.T) {
			w := withCompute(t)
			w.cloud.SetQuirks(sim.Quirks{Compute: quirks})
			must(t, w.cloud.Compute.SetCapacity(zone, "v6e", 0))
			created := w.submit(createVMBody("solo", "flex-start"))
			w.reachesStage(vmTarget("solo"), fleet.Queued)
			kept := w.keptAliveInCompute(vmTarget("solo"), "0s")
			w.cloud.Advance(2 * time.Hour)
			equal(t, w.finished(created).Status, "failed")
			w.ruleSays(kept, "expired")
			equal(t, len(w.actions()), 1)
		})
	}
}

func TestAWaitThatAPersonCallsOffDidNotRunOut(t *testing.T) {
	w := withCompute(t)
	must(t, w.cloud.Compute.SetCapacity(zone, "v6e", 0))
	w.submit(createVMBody("solo", "flex-start"))
	w.reachesStage(vmTarget("solo"), fleet.Queued)
	kept := w.keptAliveInCompute(vmTarget("solo"), "0s")
	w.cloud.Advance(10 * time.Minute)
	must(t, w.cloud.Remove(vmTarget("solo")))
	w.ruleSays(kept, "deleted")
}

// timeOut lets the hours pass that a call may take, once it has been sent.
func (w *world) timeOut(method string) {
	w.t.Helper()
	w.until(method+" is sent", func() bool { return w.cloud.CallCount(method) > 0 })
	w.cloud.Advance(4 * time.Hour)
}

func TestGuarantee5APartThatNeverAnswersHoldsUpNothingElse(t *testing.T) {
	const deleteTemplateCall, deletePolicyCall = "compute.regionInstanceTemplates.delete", "compute.resourcePolicies.delete"
	t.Run("in a delete", func(t *testing.T) {
		w := withCompute(t)
		w.madeAndRunning(createSliceBody("train", "spot"))
		w.cloud.Inject(sim.Fault{Method: deleteTemplateCall, Drop: true})
		deleting := w.submit(forcedDeleteOf(sliceTarget("train")))
		w.timeOut(deleteTemplateCall)
		w.wantStatus(deleting, "succeeded", "")
		contains(t, get[struct{ Warnings []string }](w.site, "/actions/"+deleting.ID).Warnings[0], "instanceTemplates/train-a-")
		equal(t, w.leftInCompute(), map[string]int{"instanceTemplates": 1})
	})
	t.Run("in a create", func(t *testing.T) {
		w := withCompute(t)
		w.cloud.Inject(sim.Fault{Method: insertPolicyCall, Drop: true})
		created := w.submit(createSliceBody("train", "spot"))
		w.timeOut(insertPolicyCall)
		failed := w.wantStatus(created, "failed", "unavailable")
		contains(t, failed.Error.Message, "resourcePolicies/train-a-")
		equal(t, w.leftInCompute(), nothingInCompute())
	})
	t.Run("after a refusal", func(t *testing.T) {
		w := withCompute(t)
		w.cloud.Inject(sim.Fault{Method: insertGroupCall, Error: sim.ZeroQuota("us-east5"), InOperation: true})
		w.cloud.Inject(sim.Fault{Method: deletePolicyCall, Drop: true})
		created := w.submit(createSliceBody("train", "spot"))
		w.timeOut(deletePolicyCall)
		contains(t, w.wantStatus(created, "failed", "quota").Error.Message, "resourcePolicies/train-a-")
		equal(t, w.leftInCompute(), map[string]int{"resourcePolicies": 1})
	})
}

func TestGuarantee5APartWhoseReplyWasLostIsCleanedUpToo(t *testing.T) {
	w := withCompute(t)
	w.cloud.Inject(sim.Fault{Method: insertPolicyCall, Drop: true, After: true, Times: 1})
	release := w.hold(sim.Fault{Method: insertPolicyCall, After: true})
	created := w.submit(createSliceBody("train", "spot"))
	w.until("the policy is made", func() bool { return w.applied(insertPolicyCall) == 1 })
	w.cloud.Advance(time.Minute)
	w.cloud.Inject(sim.Fault{Method: "compute.resourcePolicies.get", Error: sim.PermissionDenied("get"), Times: 1})
	release()
	w.wantStatus(created, "failed", "permission")
	equal(t, w.leftInCompute(), nothingInCompute())
}

func TestGuarantee9AGroupRemadeElsewhereFromOurTemplateIsNotOurs(t *testing.T) {
	w := withCompute(t)
	made := w.madeAndRunning(createSliceBody("train", "spot"))
	must(t, w.cloud.Remove(sliceTarget("train")))
	must(t, w.cloud.Compute.Put(sim.ComputeSeed{Name: sliceTarget("train"), Template: "train-a-" + made.Labels[fleet.ActionLabel][:8]}))
	w.until("it is replaced", func() bool { return w.storedEntry(sliceTarget("train")).Key != made.Key })
	ours, err := w.db.MadeHere(t.Context(), w.storedEntry(sliceTarget("train")).Resource)
	must(t, err)
	equal(t, ours, false)
}

func TestGuarantee10ACopyOfOurOwnVMNamesWhatWasChangedSince(t *testing.T) {
	w := withCompute(t)
	made := w.madeAndRunning(createVMBody("solo", "spot"))
	command := computePage(vmTarget("solo")) + "/parts/command"
	lacks(t, textOf(w.page(command).Selection), "later changes")

	seen := fleet.Observation{Name: made.Name, CreateTime: made.CreateTime, Facts: made.Facts, Digest: 1}
	seen.Document = []byte(`{"status": "RUNNING", "disks": [{"boot": true}, {"source": "data"}], "metadata": {"items": [{"key": "token", "value": "secret"}]}}`)
	w.hold(sim.Fault{API: sim.ComputeAPI})
	must(t, w.db.SaveFound(t.Context(), seen, w.db.Mark()))
	contains(t, textOf(w.page(command).Selection), "lacks later changes to these: disks, metadata.")
}
