package e2e

import (
	"net/http"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
)

func TestANodeThatCannotWorkBlocksNoRequeueOrReclaim(t *testing.T) {
	for _, state := range []string{"PREEMPTED", "TERMINATED"} {
		t.Run(state, func(t *testing.T) {
			w := newWorld(t, sim.Seed{Name: request("run"), Tier: "spot"})
			w.cloud.SetQuirks(sim.Quirks{NodesLinger: time.Hour, LingerState: state})
			w.start().synced().preempt("run")
			eventually(t, "its node is seen", func() bool { return len(w.nodes("state="+state)) == 1 })
			equal(t, w.page("/reclaim").Find("[name=idle]").Length(), 1)
			equal(t, len(w.requests("health=unhealthy"))+len(w.nodes("health=unhealthy")), 0)
			w.wantStatus(w.submit(verb("requeue", request("run"))), "succeeded", "")
			equal(t, w.cloud.Calls("queuedResources.delete")[0].Force, false)
		})
	}
}

func TestActiveWithoutItsNodesIsFlaggedAndNotCountedAsRunning(t *testing.T) {
	w := running(t, sim.Seed{Name: request("whole")}, sim.Seed{Name: request("emptied"), Tier: "spot"}, sim.Seed{Name: request("short"), Slices: 2})
	kept := decode[rule](t, w.postJSON("/keep-alives", object{"target": request("emptied")}), http.StatusCreated)
	must(t, w.cloud.PreemptNodes(request("emptied")))
	must(t, w.cloud.LoseNode(node("short-1")))
	eventually(t, "the preemption is seen", func() bool { return w.find("emptied").Shortfall == "preempted" })
	eventually(t, "the node is missed", func() bool { return len(w.find("short").Nodes) == 1 })
	w.polls(2)
	equal(t, w.find("short").Shortfall, "")
	w.refused(object{"verb": "requeue", "target": request("short"), "force": true}, http.StatusConflict, "state")

	w.restart()
	w.cloud.Advance(fleet.ShortfallGrace)
	eventually(t, "the missing node is flagged", func() bool { return w.find("short").Shortfall == "missing" })
	equal(t, ids(w.requests("state=running")), []string{"whole"})
	equal(t, ids(w.requests("health=unhealthy")), []string{"emptied", "short"})
	equal(t, w.textAt("/", "#total-running b"), "8")
	equal(t, w.page("/reclaim").Find("[name=idle], [name=running]").Length(), 0)
	eventually(t, "the rule says what it waits for", func() bool {
		return get[rule](w.site, "/keep-alives/"+kept.ID).Reason == "awaiting-suspension"
	})
	w.refused(verb("requeue", request("emptied")), http.StatusConflict, "state")
	equal(t, w.cloud.CallCount("queuedResources.delete"), 0)

	b := w.browse(paneOf("emptied"))
	b.click("#do-requeue")
	b.click("#go")
	b.has("dialog #confirm[aria-invalid] ~ .fault")
	b.confirm("emptied")
	w.until("it is whole again", func() bool { return len(w.requests("state=running")) == 2 })
	equal(t, get[rule](w.site, "/keep-alives/"+kept.ID).Status, "running")
}

func TestAForcedRequeueSparesARequestWhoseNodesAreBack(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Slices: 2})
	hide := w.cloud.Inject(sim.Fault{Method: "nodes.list", Zone: "-", Omit: node("run-1")})
	w.cloud.Inject(sim.Fault{Method: "nodes.get", Error: sim.NotFound(node("run-1"))})
	eventually(t, "the node is missed", func() bool { return len(w.find("run").Nodes) == 1 })
	w.polls(1)
	w.cloud.Advance(fleet.ShortfallGrace)
	eventually(t, "it is flagged", func() bool { return w.find("run").Shortfall == "missing" })
	w.wantStatus(w.submit(object{"verb": "requeue", "target": request("run"), "force": true}), "failed", "state")
	equal(t, w.cloud.CallCount("queuedResources.delete"), 0)

	hide()
	w.cloud.ClearFaults()
	eventually(t, "it is running again", func() bool { return len(w.requests("state=running")) == 1 })
}

func TestEachWorkerIsShownOnceWhateverItsInterfaces(t *testing.T) {
	w := running(t, sim.Seed{Name: request("one"), Interfaces: 2}, sim.Seed{Name: request("pod"), Type: "v6e-16", Interfaces: 2})
	for id, count := range map[string]int{"one": 1, "pod": 4} {
		equal(t, w.textAt(pageOf(id), "#workers h2"), text.Count(count, "worker"))
		entry, err := w.db.Find(t.Context(), fleet.Name{Project: project, Zone: zone, Collection: fleet.Nodes, ID: id})
		must(t, err)
		for _, worker := range entry.Node.Workers {
			equal(t, worker.ExternalIP != "", true) // only a first interface has one
			equal(t, ids(w.requests("q="+worker.OtherIPs)), []string{id})
		}
	}
}

func TestGuarantee2AReplyWithoutCreateTimeIsNoDeletion(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Tier: "spot", Age: time.Hour})
	before := w.find("run")
	kept := decode[rule](t, w.postJSON("/keep-alives", object{"target": request("run"), "grace": "0s"}), http.StatusCreated)
	w.cloud.SetQuirks(sim.Quirks{OmitCreateTime: 1})
	w.polls(3)
	equal(t, w.requests("deleted=true"), []item{before})

	// It cannot be told from a successor, so nothing that could lose work is sent.
	w.wantStatus(w.submit(verb("reset", request("run"))), "failed", "changed")
	equal(t, w.cloud.CallCount("queuedResources.reset"), 0)

	for round := 1; round <= 2; round++ {
		must(t, w.cloud.Preempt(request("run")))
		w.until("it is requeued", func() bool { return w.applied(createCall) == round && w.find("run").State == "ACTIVE" })
		w.until("the requeue ends", func() bool { return w.actions()[0].Status == "succeeded" })
		w.cloud.Advance(time.Hour)
	}
	w.cloud.SetQuirks(sim.Quirks{})
	eventually(t, "it gets its createTime", func() bool { return w.find("run").CreateTime > before.CreateTime })
	w.polls(2)
	equal(t, len(w.requests("deleted=true")), 3)
	equal(t, get[rule](w.site, "/keep-alives/"+kept.ID).Status, "running")
}

func TestACreateWhoseOperationNeverEndsSucceedsOnceItIsAdmitted(t *testing.T) {
	w := running(t)
	w.cloud.SetQuirks(sim.Quirks{CreateNeverDone: true})
	w.wantStatus(w.submit(create("pending")), "succeeded", "")
	w.cloud.Inject(sim.Fault{Method: "operations.get", Error: sim.PermissionDenied("tpu.operations.get")})
	w.wantStatus(w.submit(create("unreadable")), "succeeded", "")
}

func TestAKeepAliveThatGivesUpAsksForAttentionAndOneThatWouldSaysSoFirst(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	kept := decode[rule](t, w.postJSON("/keep-alives", object{"target": request("run")}), http.StatusCreated)
	must(t, w.cloud.Fail(request("run"), 3, "bad label", false))
	w.until("it gives up", func() bool { return get[rule](w.site, "/keep-alives/"+kept.ID).Status == "stopped" })
	equal(t, w.page("/").Find("#attention .given-up").Length(), 1)
	equal(t, w.page(pageOf("run")+"/keep-alive").Find("#hopeless").Length(), 1)
	w.wantStatus(w.submit(verb("requeue", request("run"))), "succeeded", "")
	equal(t, w.page("/").Find("#attention .given-up").Length(), 0)
}
