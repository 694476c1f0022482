package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

const (
	insertTemplateCall = "compute.regionInstanceTemplates.insert"
	insertPolicyCall   = "compute.resourcePolicies.insert"
	insertGroupCall    = "compute.instanceGroupManagers.insert"
	resizeGroupCall    = "compute.instanceGroupManagers.resize"
	insertVMCall       = "compute.instances.insert"
)

func TestASliceTakesThreeCallsAndItsDeleteLeavesNothingAfterAPrune(t *testing.T) {
	w := withCompute(t)
	w.cloud.Inject(sim.Fault{Method: insertGroupCall, Error: sim.NotReady("the template"), Times: 1})
	w.madeAndRunning(createSliceBody("train", "spot"))
	equal(t, w.leftInCompute(), oneRunningSlice())
	requestIDs := map[string]bool{}
	for _, method := range []string{insertTemplateCall, insertPolicyCall, insertGroupCall} {
		requestIDs[w.cloud.Calls(method)[0].RequestID] = true
	}
	equal(t, len(requestIDs), 3)

	w.stop()
	db, err := sql.Open("sqlite3", w.dbPath)
	must(t, err)
	_, err = db.Exec(`DELETE FROM actions`)
	must(t, err)
	must(t, db.Close())
	w.start().synced()
	w.refused(verb("delete", sliceTarget("train")), http.StatusConflict, "state")
	w.wantStatus(w.submit(forcedDeleteOf(sliceTarget("train"))), "succeeded", "")
	equal(t, w.leftInCompute(), nothingInCompute())
}

func TestARefusedSliceLeavesNothingOrSaysWhatIsLeft(t *testing.T) {
	w := withCompute(t)
	w.cloud.Inject(sim.Fault{Method: insertGroupCall, Error: sim.ZeroQuota("us-east5"), InOperation: true, Times: 2})
	w.wantStatus(w.submit(createSliceBody("train", "spot")), "failed", "quota")
	equal(t, w.leftInCompute(), nothingInCompute())

	w.cloud.Inject(sim.Fault{Method: "compute.resourcePolicies.delete", Error: sim.PermissionDenied("delete")})
	failed := w.wantStatus(w.submit(createSliceBody("train", "spot")), "failed", "quota")
	equal(t, w.leftInCompute(), map[string]int{"resourcePolicies": 1})
	contains(t, failed.Error.Message, fleet.LastSegment(w.cloud.Compute.Left(project)[0]))
	lacks(t, failed.Error.Message, "instanceTemplates")
	w.madeAndRunning(createSliceBody("train", "spot"))
}

func TestAnAbandonedSliceNamesItsParts(t *testing.T) {
	w := withCompute(t)
	w.hold(sim.Fault{Method: insertGroupCall})
	created := w.submit(createSliceBody("train", "spot"))
	w.until("the group is asked for", func() bool { return w.cloud.CallCount(insertGroupCall) > 0 })
	abandoned := decode[action](t, w.postJSON("/actions/"+created.ID+"/abandon", nil), http.StatusOK)
	contains(t, abandoned.Error.Message, "instanceTemplates/train-a-", "resourcePolicies/train-a-")
}

func TestSomeoneElsesTemplateIsNeitherAdoptedNorDeleted(t *testing.T) {
	w := withCompute(t)
	release := w.hold(sim.Fault{Method: "compute.regionInstanceTemplates.get"})
	created := w.submit(createSliceBody("train", "spot"))
	must(t, w.cloud.Compute.Put(sim.ComputeSeed{Name: sliceTarget("theirs"), Template: "train-a-" + created.ID[:8]}))
	must(t, w.cloud.Compute.Remove(sliceTarget("theirs")))
	release()
	w.wantStatus(created, "failed", "exists")
	equal(t, w.computeChanges(), []string{})
}

func TestADeleteLeavesThePartsThatAnotherGroupUsesOrThatWereMadeElsewhere(t *testing.T) {
	w := withCompute(t)
	made := w.madeAndRunning(createSliceBody("train", "spot"))
	must(t, w.cloud.Compute.Put(sim.ComputeSeed{Name: sliceTarget("borrower"), Template: "train-a-" + made.Labels[fleet.ActionLabel][:8]}))
	deleted := w.wantStatus(w.submit(forcedDeleteOf(sliceTarget("train"))), "succeeded", "")
	equal(t, len(get[struct{ Warnings []string }](w.site, "/actions/"+deleted.ID).Warnings), 2)
	equal(t, w.leftInCompute(), oneRunningSlice())

	w.reachesStage(sliceTarget("borrower"), fleet.Up)
	w.wantStatus(w.submit(forcedDeleteOf(sliceTarget("borrower"))), "succeeded", "")
	equal(t, w.leftInCompute(), map[string]int{"instanceTemplates": 1, "resourcePolicies": 1})
}

func TestASliceDeletedOutsideCanBeCreatedAgain(t *testing.T) {
	w := withCompute(t)
	w.madeAndRunning(createSliceBody("train", "spot"))
	must(t, w.cloud.Compute.Remove(sliceTarget("train")))
	w.cloud.Advance(time.Minute)
	w.until("it is gone", func() bool { return w.storedEntry(sliceTarget("train")).Deleted() })
	w.madeAndRunning(createSliceBody("train", "on-demand"))
	equal(t, w.leftInCompute(), oneRunningSlice())
}

func TestAVMThatFindsNoCapacityVanishesAndItsFailureStays(t *testing.T) {
	w := withCompute(t)
	must(t, w.cloud.Compute.SetCapacity(zone, "v6e", 0))
	created := w.submit(createVMBody("solo", "spot"))
	eventually(t, "it is seen", func() bool { return w.storedEntry(vmTarget("solo")).Key != 0 })
	w.wantStatus(created, "failed", "stockout")
	w.until("it is gone", func() bool { return w.storedEntry(vmTarget("solo")).Deleted() })
	w.restart()
	w.wantAt("/", "#attention [data-verb=create][data-status=failed]")
	page := computePage(vmTarget("solo"))
	equal(t, []int{w.countAt(page, ".callout[data-kind=stockout]"), w.countAt(page, "#workers [data-copy], #google-state")}, []int{1, 0})

	must(t, w.cloud.Compute.SetCapacity(zone, "v6e", 4))
	w.wantAt(computePage(vmTarget("solo")), "#do-requeue")
	w.wantStatus(w.submit(verb("requeue", vmTarget("solo"))), "succeeded", "")
	equal(t, w.computeChanges(), []string{"instances.insert", "instances.insert"})
}

func TestAWaitCanBeCancelledWithoutForce(t *testing.T) {
	w := withCompute(t)
	must(t, w.cloud.Compute.SetCapacity(zone, "v6e", 0))
	created := w.submit(createVMBody("solo", "flex-start"))
	w.submit(createSliceBody("train", "spot"))
	w.reachesStage(vmTarget("solo"), fleet.Queued)
	w.wantStatus(w.actions()[0], "succeeded", "")
	w.reachesStage(sliceTarget("train"), fleet.Queued)
	equal(t, w.action(created.ID).Status, "running")
	w.wantAt(computePage(vmTarget("solo")), "#do-delete")
	for _, target := range []string{vmTarget("solo"), sliceTarget("train")} {
		w.wantStatus(w.submit(verb("delete", target)), "succeeded", "")
	}
	w.wantStatus(created, "succeeded", "")
	equal(t, w.leftInCompute(), nothingInCompute())
}

func TestAnUnforcedDeleteSparesWhatStartedMeanwhile(t *testing.T) {
	for target, read := range map[string]string{vmTarget("solo"): "compute.instances.get", sliceTarget("train"): "compute.instanceGroupManagers.get"} {
		t.Run(read, func(t *testing.T) {
			w := withCompute(t, sim.ComputeSeed{Name: target, Tier: "flex-start", State: "waiting"})
			release := w.hold(sim.Fault{Method: read})
			deleting := w.submit(verb("delete", target))
			must(t, w.cloud.Compute.Grant(target))
			w.cloud.Advance(10 * step)
			release()
			w.wantStatus(deleting, "failed", "state")
			equal(t, w.computeChanges(), []string{})
		})
	}
}

func TestMaintenanceOfASliceWorksWhetherOrNotOneCallCoversIt(t *testing.T) {
	for perVM, calls := range map[bool]int{false: 1, true: 4} {
		t.Run(fmt.Sprint(calls, " calls"), func(t *testing.T) {
			target := fleet.Location(project, "us-east5") + "/instanceGroupManagers/regional"
			w := withCompute(t, sim.ComputeSeed{Name: target, Zone: zone})
			w.cloud.SetQuirks(sim.Quirks{Compute: sim.ComputeQuirks{MaintainOneVM: perVM}})
			must(t, w.cloud.Compute.ScheduleMaintenance(target, time.Hour))
			eventually(t, "it is announced", func() bool { return len(w.storedEntry(target).Maintainable()) == 4 })
			w.wantStatus(w.submit(verb("maintain", target)), "succeeded", "")
			equal(t, w.cloud.CallCount("compute.instances.performMaintenance"), calls)
		})
	}
}

func TestARequeuedSliceGoesToZeroAndBackAcrossACrash(t *testing.T) {
	w := withCompute(t, sim.ComputeSeed{Name: sliceTarget("train"), Tier: "spot", State: "preempted"}, sim.ComputeSeed{Name: sliceTarget("empty"), State: "empty"})
	w.cloud.SetQuirks(sim.Quirks{Compute: sim.ComputeQuirks{RefuseGrowWhileLeaving: true}})
	before := w.reachesStage(sliceTarget("train"), fleet.Ended)
	release := w.hold(sim.Fault{Method: resizeGroupCall, After: true})
	requeue := w.submit(verb("requeue", sliceTarget("train")))
	eventually(t, "it is resized", func() bool { return w.applied(resizeGroupCall) == 1 })
	w.stop()
	release()
	w.start().wantStatus(requeue, "succeeded", "")
	equal(t, w.reachesStage(sliceTarget("train"), fleet.Up).Key, before.Key)
	equal(t, w.cloud.CallCount(resizeGroupCall), 2)
	lacks(t, strings.ToLower(w.textAt("/activity", "main table")), "preempted") // that was before the first read, and emptying it is no other

	w.wantStatus(w.submit(verb("requeue", sliceTarget("empty"))), "succeeded", "")
	equal(t, len(w.reachesStage(sliceTarget("empty"), fleet.Up).Nodes), 4)
}

func TestWhatComputeDoesNotAllowIsRefusedAlikeByEveryRoute(t *testing.T) {
	slice, pool, gke, vm := sliceTarget("train"), sliceTarget("pool"), sliceTarget("gke"), vmTarget("solo")
	w := withCompute(t, sim.ComputeSeed{Name: slice}, sim.ComputeSeed{Name: pool, Pool: 2}, sim.ComputeSeed{Name: gke, Cluster: "research", NodePool: "tpus"}, sim.ComputeSeed{Name: vm})
	member, gkeMember := w.cloud.Compute.Members(slice)[0], w.cloud.Compute.Members(gke)[0]
	for target, verbs := range map[string]string{
		slice: "reset stop start", pool: "reset requeue", vm: "stop start", member: "delete reset", gke: "delete reset requeue maintain", gkeMember: "delete reset",
	} {
		for name := range strings.FieldsSeq(verbs) {
			var refusal struct{ Error apiError }
			must(t, json.Unmarshal([]byte(w.try(object{"verb": name, "target": target, "force": name == "delete"}).body), &refusal))
			why := refusal.Error.Message
			equal(t, why != "", true)
			equal(t, strings.Contains(why, "node pool tpus of the cluster research"), target == gke || target == gkeMember)
			if name == "delete" || name == "reset" || name == "stop" {
				equal(t, w.textAt(computePage(target), "#why-"+name), why)
			}
			contains(t, textOf(w.post(computePage(target)+"/"+name, url.Values{"create_time": {""}}).html(t).Selection), why)
			if slices.Contains(fleet.BulkVerbs(), fleet.Verb(name)) {
				contains(t, textOf(w.post("/bulk", url.Values{"verb": {name}, "pick": {target}}).html(t).Find("#skipped")), why)
			}
		}
	}
	for _, target := range []string{pool, gke, member} {
		equal(t, w.postJSON("/keep-alives", object{"target": target}).status/100, 4)
		equal(t, w.countAt(computePage(target), "#do-keep"), 0)
	}
	equal(t, len(w.actions()), 0)
	contains(t, w.textAt(computePage(slice)+"/delete", "#consequence"), "slice", "16 chips, 4 workers")
	w.wantStatus(w.submit(verb("reset", vm)), "succeeded", "")
	equal(t, w.computeChanges(), []string{"instances.reset"})
}

func TestABulkDeleteTakesComputeRowsAndSkipsGKE(t *testing.T) {
	w := withCompute(t, sim.ComputeSeed{Name: sliceTarget("ended"), Tier: "spot", State: "preempted"}, sim.ComputeSeed{Name: sliceTarget("pool"), Pool: 2},
		sim.ComputeSeed{Name: sliceTarget("gke"), Cluster: "research"}, sim.ComputeSeed{Name: vmTarget("solo")})
	w.reachesStage(sliceTarget("ended"), fleet.Ended)
	confirmed := w.previewAll("delete", "/")
	equal(t, []int{len(confirmed["idle"]), len(confirmed["running"])}, []int{1, 2})
	confirmed.Set("force", "on")
	confirmed.Set("confirm", "delete 2 running")
	equal(t, w.post("/bulk/run", confirmed).status, http.StatusSeeOther)
	for _, a := range w.actions() {
		w.wantStatus(a, "succeeded", "")
	}
	equal(t, []int{w.leftInCompute()["instanceGroupManagers"], w.leftInCompute()["instances"]}, []int{1, 4})
	equal(t, w.cloud.State(sliceTarget("gke")), "ACTIVE")
}

func TestJanitorsAndReclaimsLeaveComputeAlone(t *testing.T) {
	w := withCompute(t, sim.ComputeSeed{Name: sliceTarget("ended"), Tier: "spot", State: "preempted"}, sim.ComputeSeed{Name: vmTarget("solo"), Tier: "spot", State: "preempted"})
	w.put(sim.Seed{Name: request("dead"), State: "FAILED"})
	w.until("the request is read", w.sees("dead", "FAILED"))
	reclaim := hiddenFields(w.page("/reclaim"))
	equal(t, w.countAt("/reclaim", "[name=idle]"), 1)
	reclaim["idle"] = []string{sliceTarget("ended"), vmTarget("solo")}
	equal(t, w.post("/reclaim", reclaim).status, http.StatusSeeOther)
	for _, a := range w.actions() {
		w.wantStatus(a, "failed", "state")
	}
	equal(t, len(w.actions()), 2)

	w.post("/autopilot/janitor", url.Values{"project": {project}, "after": {"10m"}})
	w.post(w.page("/autopilot").Find("form[action$='/arm']").AttrOr("action", "/no-janitor"), nil)
	w.cloud.Advance(11 * time.Minute)
	w.until("the request is swept", func() bool { return w.cloud.State(request("dead")) == "" })
	equal(t, []int{len(w.actions()), len(w.computeChanges())}, []int{3, 0})
}

func TestComputeFollowsOwnersAndProtection(t *testing.T) {
	m := newTeam(t)
	m.wantStatus(m.as(anOwner).submit(createVMBody("solo", "spot")), "succeeded", "")
	entry := m.reachesStage(vmTarget("solo"), fleet.Up)
	equal(t, entry.OwnedBy, anOwner)
	m.as(aResearcher).refused(forcedDeleteOf(vmTarget("solo")), http.StatusForbidden, "permission")
	borrowed := createSliceBody("train", "spot")
	borrowed["spec"].(object)["serviceAccount"] = "root@lab.iam.gserviceaccount.com"
	equal(t, m.as(aResearcher).try(borrowed).status/100, 4)
	m.as(anOwner).post(computePage(vmTarget("solo"))+"/edit", url.Values{"protected": {"on"}})
	m.as(anOwner).refused(verb("reset", vmTarget("solo")), http.StatusForbidden, "permission")
}

func TestAGroupThatMayBeGKEsIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	must(t, w.cloud.Compute.Put(sim.ComputeSeed{Name: sliceTarget("gke"), Cluster: "research", State: "waiting"}))
	w.cloud.Inject(sim.Fault{Method: "compute.regionInstanceTemplates.get", Error: sim.PermissionDenied("get")})
	w.start().reachesStage(sliceTarget("gke"), fleet.Queued)
	contains(t, w.refused(forcedDeleteOf(sliceTarget("gke")), http.StatusConflict, "state"), "GKE")
}
