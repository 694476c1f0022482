package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
)

func forgetful() sim.Quirks {
	return sim.Quirks{DropLabels: true, DropWorkloadType: true, DeadlineAsTime: true, BothNetworkFields: true, FillSpecs: true, MultisliceEcho: "params"}
}

func (w *world) preempt(id string) {
	w.t.Helper()
	must(w.t, w.cloud.Preempt(request(id)))
	w.until(id+" is suspended", w.sees(id, "SUSPENDED"))
	w.polls(1) // its nodes come in another list, which may have been read first
}

func TestGuarantee10WhatWasSentIsWhatIsCopied(t *testing.T) {
	w := newWorld(t)
	w.cloud.SetQuirks(forgetful())
	w.start().synced()
	w.wantStatus(w.submit(object{"verb": "create", "target": request("run"), "spec": object{
		"spot": object{}, "queueingPolicy": object{"validUntilDuration": "3600s"},
		"tpu": object{"nodeSpec": []object{{
			"multiNodeParams": object{"nodeCount": 2, "workloadType": "AVAILABILITY_OPTIMIZED"},
			"node": object{
				"acceleratorType": "v6e-16", "runtimeVersion": "r", "labels": object{"team": "vision"}, "metadata": object{"startup-script": "echo train"},
				"networkConfigs": []object{{"network": "first"}, {"network": "second"}},
			},
		}}},
	}}), "succeeded", "")
	first := w.sent()
	w.until("it runs", w.sees("run", "ACTIVE"))
	w.cloud.Advance(2 * time.Hour) // past the time that the deadline reads back as
	w.restart()

	equal(t, ids(w.requests("q=team=vision")), []string{"run"})
	contains(t, w.textOpened(pageOf("run"), "#as-gcloud"), "echo train", "team=vision", "--workload-type", "--valid-until-duration=1h")
	contains(t, w.textOpened(pageOf("run"), "#metadata"), "echo train")
	clone := w.page("/new?clone=lab/" + zone + "/run")
	equal(t, []string{clone.Find("#startup_script").Text(), clone.Find("#deadline").AttrOr("value", ""), clone.Find("#workload [selected]").AttrOr("value", "")},
		[]string{"echo train", "1h", "availability-optimized"})

	for range 2 {
		w.preempt("run")
		equal(t, w.wantStatus(w.submit(verb("requeue", request("run"))), "succeeded", "").Warnings, []string{})
		equal(t, tpuspec.Equivalent(w.sent(), first), true)
		w.until("it runs again", w.sees("run", "ACTIVE"))
	}
}

func TestGuarantee10WhatOthersMadeIsKeptFromAnEarlierReplyOrFromItsNode(t *testing.T) {
	w := newWorld(t)
	w.cloud.SetQuirks(forgetful())
	w.cloud.SetCapacity(zone, "v6e", 0)
	labels, metadata := map[string]string{"team": "vision"}, map[string]string{"startup-script": "echo secret"}
	w.put(sim.Seed{Name: request("seen-waiting"), State: "WAITING_FOR_RESOURCES", Tier: "spot", Labels: labels, Metadata: metadata, Interfaces: 2},
		sim.Seed{Name: request("seen-running"), Tier: "spot", Labels: labels, Metadata: metadata})
	w.policy = &access.Policy{Owners: []access.OwnerRule{{Person: "lead@example.org", LabelKey: "team", LabelValue: "vision"}}}
	w.start().synced()
	w.cloud.SetCapacity(zone, "v6e", 64)
	for _, id := range []string{"seen-waiting", "seen-running"} {
		w.until("it runs", w.sees(id, "ACTIVE"))
		w.preempt(id)
		w.until("its node has gone", func() bool { return len(w.find(id).Nodes) == 0 })
		equal(t, w.find(id).Owner, "lead@example.org")
		equal(t, w.wantStatus(w.submit(verb("requeue", request(id))), "succeeded", "").Warnings, []string{})
		sent := tpuspec.FirstNode(w.sent())
		equal(t, []string{sent.Labels["team"], sent.Metadata["startup-script"]}, []string{"vision", "echo secret"})
	}
}

func TestGuarantee10ACopyThatMayLackSomethingSaysSoBeforeItIsUsed(t *testing.T) {
	w := newWorld(t)
	w.cloud.SetQuirks(forgetful())
	w.put(sim.Seed{Name: request("late"), State: "SUSPENDED", Slices: 2, Metadata: map[string]string{"startup-script": "echo lost"}})
	w.start().synced()

	equal(t, w.page(pageOf("late")).Find("a#do-requeue").Length(), 1) // a dialog, and not one click
	pick := request("late") + " " + w.find("late").CreateTime
	for where, said := range map[string]string{
		"requeue":    w.textAt(pageOf("late")+"/requeue", ".gaps"),
		"keep-alive": w.textAt(pageOf("late")+"/keep-alive", ".gaps"),
		"clone":      w.textAt("/new?clone=lab/"+zone+"/late", ".notes"),
		"command":    w.textOpened(pageOf("late"), "#as-gcloud"),
		"bulk":       textOf(w.post("/bulk", url.Values{"verb": {"requeue"}, "pick": {pick}}).html(t).Find(".gaps")),
	} {
		t.Log(where)
		contains(t, said, "startup script", "workload type")
	}
	equal(t, len(decode[action](t, w.postJSON("/keep-alives", object{"target": request("late")}), http.StatusCreated).Warnings), 2)
	equal(t, len(w.submit(verb("requeue", request("late"))).Warnings), 2)
}

func TestGuarantee9KeptMetadataIsWithheldLikeAnyOther(t *testing.T) {
	w := newWorld(t)
	w.cloud.SetQuirks(forgetful())
	w.put(sim.Seed{Name: request("run"), Metadata: map[string]string{"token": "hunter2"}})
	w.policy = &access.Policy{Grants: []access.Grant{{Role: access.Researcher, Who: []string{"other@example.org"}}}}
	w.start().synced()
	const secret = "tpuboard_of-another"
	_, err := w.db.AddToken(t.Context(), &access.Token{Owner: "other@example.org", Label: "test"}, secret)
	must(t, err)
	other := site{t: t, url: w.url, token: secret}
	for _, path := range []string{pageOf("run"), "/new?clone=lab/" + zone + "/run"} {
		contains(t, w.openedHTML(path), "hunter2")
		lacks(t, other.openedHTML(path), "hunter2")
	}
}

func TestOurRequestIsKnownForOursWhenItIsFirstSeenWithoutItsLabel(t *testing.T) {
	for name, preempted := range map[string]bool{"by its node": false, "by its operation": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.cloud.SetQuirks(sim.Quirks{DropLabels: true, IgnoreRequestID: true})
			w.start().synced()
			w.deafen()
			release := w.hold(sim.Fault{Method: "queuedResources.create", After: true})
			sent := w.submit(create("run"))
			eventually(t, "Google has the create", func() bool { return w.cloud.State(request("run")) != "" })
			w.stop()
			release()
			w.cloud.ClearFaults()
			w.cloud.Advance(5 * time.Minute)
			if preempted {
				must(t, w.cloud.Preempt(request("run")))
				w.cloud.Advance(time.Minute)
			}
			w.start().wantStatus(sent, "succeeded", "")
			equal(t, w.find("run").Owner, "admin")
			equal(t, w.applied(createCall), 1)
		})
	}
}
