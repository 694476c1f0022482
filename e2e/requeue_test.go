package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
)

func TestRequeueKeepsTheSpecTheNodeNamesAndTheOwner(t *testing.T) {
	for _, api := range []tpuspec.API{tpuspec.V2Alpha1, tpuspec.V2} {
		for _, echo := range []string{"ids", "params", "bare"} {
			t.Run(string(api)+" "+echo, func(t *testing.T) {
				w := newWorld(t)
				w.api = api
				w.cloud.SetQuirks(sim.Quirks{MultisliceEcho: echo, FillSpecs: true})
				w.start().synced()
				w.wantStatus(w.submit(object{"verb": "create", "target": request("run"), "spec": object{"spot": object{}, "tpu": object{"nodeSpec": []object{{
					"multiNodeParams": object{"nodeCount": 2, "nodeIdPrefix": "part"},
					"node":            object{"acceleratorType": "v6e-16", "runtimeVersion": "r", "labels": object{"a": "b"}, "metadata": object{"token": "t"}},
				}}}}}), "succeeded", "")
				first := w.sent()
				w.until("it runs", func() bool { return len(w.find("run").Nodes) == 2 && w.find("run").State == "ACTIVE" })
				must(t, w.cloud.Preempt(request("run")))
				w.until("it is dead", func() bool { return w.find("run").State == "SUSPENDED" && len(w.nodes("")) == 0 })

				requeue := w.wantStatus(w.submit(verb("requeue", request("run"))), "succeeded", "")
				equal(t, tpuspec.Equivalent(w.sent(), first), true)
				equal(t, tpuspec.FirstNode(w.sent()).Labels["tpuboard-action"], requeue.ID)
				w.until("it runs again", func() bool { return len(w.find("run").Nodes) == 2 })
				equal(t, w.find("run").Nodes, []string{"part-0", "part-1"})
				equal(t, w.find("run").Owner, "admin")
				w.wantAt(pageOf("run"), "#timeline "+preemptionEvent, succeeded("requeue"))
				lacks(t, w.textAt(pageOf("run"), "#timeline"), "Suspended", "Active")
			})
		}
	}
}

func TestGuarantee7RequeueNeverEndsALiveNode(t *testing.T) {
	w := running(t, sim.Seed{Name: request("seen"), Slices: 2})
	must(t, w.cloud.Fail(request("seen"), 13, "internal", true))
	eventually(t, "it fails", w.sees("seen", "FAILED"))
	contains(t, w.refused(verb("requeue", request("seen")), http.StatusConflict, "state"), "2 nodes")

	// Here the store has never heard of the nodes, so only the fresh read can save them.
	w.cloud.Inject(sim.Fault{Method: "nodes.list", Zone: "-", Omit: node("unseen")})
	w.put(sim.Seed{Name: request("unseen")})
	must(t, w.cloud.Fail(request("unseen"), 13, "internal", true))
	eventually(t, "it fails", w.sees("unseen", "FAILED"))
	w.wantStatus(w.submit(verb("requeue", request("unseen"))), "failed", "state")
	equal(t, w.cloud.CallCount("queuedResources.delete"), 0)
}

func TestARequeueWhoseCreateFailsKeepsItsSpec(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), State: "FAILED", Type: "v5p-16", Metadata: map[string]string{"startup-script": "echo hi"}})
	w.cloud.SetQuota(project, zone, "v5p", "on-demand", 0)
	w.wantStatus(w.submit(verb("requeue", request("run"))), "failed", "quota")
	w.restart()
	again := w.page(w.page("/queued-resources/lab/"+zone+"/run").Find("a[data-retry]").AttrOr("href", ""))
	equal(t, []string{again.Find("#id").AttrOr("value", ""), again.Find("#type").AttrOr("value", ""), again.Find("#startup_script").Text()}, []string{"run", "v5p-16", "echo hi"})
}

func TestARequeueDoesNotBringBackWhatSomeoneElseDeleted(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), State: "FAILED"})
	w.deafen()
	w.cloud.Advance(2 * time.Minute)
	must(t, w.cloud.Remove(request("run")))
	w.wantStatus(w.submit(verb("requeue", request("run"))), "failed", "not-found")
	equal(t, w.cloud.CallCount(createCall), 0)
}

func TestV2NamesWhatItCannotDo(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("dead"), State: "SUSPENDED", Tier: "flex-start"}, sim.Seed{Name: request("run")}, sim.Seed{Name: node("lone")})
	w.api = tpuspec.V2
	w.cloud.AddReservation(project, zone, "ours", "v6e", 64)
	w.start().synced()
	w.announceMaintenance("run")
	contains(t, w.refused(verb("maintain", request("run")), 400, "invalid"), "v2alpha1")
	flex := create("flex")
	flex["spec"].(object)["provisioningModel"], flex["spec"].(object)["runDuration"] = "FLEX_START", object{"maxRunDuration": "60s"}
	contains(t, w.refused(flex, 400, "invalid"), "Flex-start needs API v2alpha1")

	contains(t, w.refused(verb("requeue", request("dead")), 400, "invalid"), "choose one")
	equal(t, w.page("/new?clone=lab/"+zone+"/dead").Find("[name=tier][checked]").Length(), 0)
	answer := url.Values{"create_time": {w.find("dead").CreateTime}, "deadline": {""}, "tier": {"spot"}}
	equal(t, w.post("/queued-resources/lab/"+zone+"/dead/requeue", answer).status, http.StatusSeeOther)
	w.wantStatus(w.actions()[0], "succeeded", "")
	equal(t, w.find("dead").Tier, "spot")

	reserved := create("reserved")
	reserved["spec"].(object)["guaranteed"] = object{"reserved": true}
	w.wantStatus(w.submit(reserved), "succeeded", "")
	equal(t, w.find("reserved").Tier, "reserved")

	// v2's node delete has no requestId, so it is not repeated.
	w.cloud.Inject(sim.Fault{Method: "nodes.delete", Drop: true, Times: 1})
	w.wantStatus(w.submit(verb("delete", node("lone"))), "unknown", "unavailable")
	w.wantStatus(w.submit(verb("stop", node("lone"))), "succeeded", "")
	w.wantStatus(w.submit(verb("delete", node("lone"))), "succeeded", "")
}
