package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
)

// change is one kind of action, with the call that it must apply exactly once.
type change struct {
	seed   sim.Seed
	body   object
	method string
}

func changes() map[string]change {
	run, lone, dead := sim.Seed{Name: request("run")}, sim.Seed{Name: node("run")}, sim.Seed{Name: request("run"), State: "SUSPENDED"}
	return map[string]change{
		"create": {sim.Seed{Name: request("bystander")}, create("run"), "queuedResources.create"},
		"delete": {run, forceDelete("run"), "queuedResources.delete"},
		"reset":  {run, verb("reset", run.Name), "queuedResources.reset"},

		"requeue's delete": {dead, verb("requeue", dead.Name), "queuedResources.delete"},
		"requeue's create": {dead, verb("requeue", dead.Name), "queuedResources.create"},
		"maintain":         {run, verb("maintain", run.Name), "queuedResources.performMaintenanceQueuedResource"},
		"maintain a node":  {lone, verb("maintain", lone.Name), "nodes.performMaintenance"},
		"stop":             {lone, verb("stop", lone.Name), "nodes.stop"},
		"start":            {sim.Seed{Name: lone.Name, State: "STOPPED"}, verb("start", lone.Name), "nodes.start"},
		"delete a node":    {lone, verb("delete", lone.Name), "nodes.delete"},
	}
}

// crashes are the moments at which the server dies.
func crashes() map[string]func(*world, change) sim.Fault {
	return map[string]func(*world, change) sim.Fault{
		"before the call": func(_ *world, c change) sim.Fault {
			collection, _, _ := strings.Cut(c.method, ".")
			return sim.Fault{Method: collection + ".get"}
		},
		"before the reply":  func(_ *world, c change) sim.Fault { return sim.Fault{Method: c.method, After: true} },
		"before the result": func(*world, change) sim.Fault { return sim.Fault{Method: "operations.get"} },
	}
}

func TestGuarantee5AnAcceptedActionIsNeverLostAndNeverDoneTwice(t *testing.T) {
	for name, c := range changes() {
		for moment, crash := range crashes() {
			t.Run(name+", crash "+moment, func(t *testing.T) {
				w := newWorld(t)
				w.cloud.SetQuirks(sim.Quirks{IgnoreRequestID: true, ResetVerb: "reset"})
				w.prepare(c)
				fault := crash(w, c)
				release := w.hold(fault)
				sent := w.submit(c.body)
				w.until("the call is under way", func() bool {
					return w.cloud.CallCount(fault.Method) > 0 && (!fault.After || w.applied(c.method) == 1)
				})
				w.stop()
				release()
				w.start()
				w.wantStatus(sent, "succeeded", "")
				equal(t, w.applied(c.method), 1)
			})
		}
		t.Run(name+", reply lost", func(t *testing.T) {
			w := newWorld(t)
			w.prepare(c)
			w.cloud.Inject(sim.Fault{Method: c.method, After: true, Drop: true, Times: 1})
			w.wantStatus(w.submit(c.body), "succeeded", "")
			equal(t, w.cloud.CallCount(c.method), 1)
		})
		t.Run(name+", call lost", func(t *testing.T) {
			w := newWorld(t)
			w.prepare(c)
			w.cloud.Inject(sim.Fault{Method: c.method, Error: sim.Unavailable(), Times: 1})
			sent := w.finished(w.submit(c.body))
			calls := w.cloud.Calls(c.method)
			if calls[0].RequestID == "" {
				equal(t, []any{sent.Status, len(calls)}, []any{"unknown", 1})
				return
			}
			equal(t, []any{sent.Status, len(calls), calls[1].RequestID}, []any{"succeeded", 2, calls[0].RequestID})
		})
	}
	t.Run("a create that Google hides and forgets is known by its label", func(t *testing.T) {
		w := running(t)
		w.cloud.SetQuirks(sim.Quirks{IgnoreRequestID: true, ForgetOperations: true, HiddenAfterCreate: 20 * step})
		w.cloud.Inject(sim.Fault{Method: "queuedResources.create", After: true, Drop: true, Times: 1})
		w.wantStatus(w.submit(create("run")), "succeeded", "")
		equal(t, w.applied("queuedResources.create"), 1)
		equal(t, w.find("run").Owner, "admin")
	})
	t.Run("a lost reset does not claim an earlier reset's operation", func(t *testing.T) {
		w := running(t, sim.Seed{Name: request("run")})
		w.wantStatus(w.submit(verb("reset", request("run"))), "succeeded", "")
		w.cloud.Inject(sim.Fault{Method: "queuedResources.reset", Drop: true, Times: 1})
		w.wantStatus(w.submit(verb("reset", request("run"))), "unknown", "unavailable")
	})
	t.Run("one unfinished action at a time, until it is abandoned", func(t *testing.T) {
		w := running(t, sim.Seed{Name: request("run")})
		release := w.hold(sim.Fault{Method: "queuedResources.get"})
		first := w.submit(verb("reset", request("run")))
		w.wantAt("/", row("run")+" [data-under-way=reset]")
		w.refused(forceDelete("run"), http.StatusConflict, "state")
		equal(t, w.post("/activity/"+first.ID+"/abandon", nil).status, http.StatusSeeOther)
		release()
		w.wantStatus(first, "failed", "other")
		w.wantStatus(w.submit(forceDelete("run")), "succeeded", "")
		equal(t, w.cloud.CallCount("queuedResources.reset"), 0)
	})
	t.Run("an intent unsent for an hour fails", func(t *testing.T) {
		w := running(t)
		mend := w.cloud.Inject(sim.Fault{Error: sim.Unavailable()})
		sent := w.submit(create("late"))
		w.wantAt("/", row("late")+" [data-under-way=create]")
		w.stop()
		mend()
		w.cloud.Advance(time.Hour + time.Second)
		w.start()
		w.wantStatus(sent, "failed", "unavailable")
		equal(t, w.cloud.CallCount("queuedResources.create"), 0)
	})
	t.Run("an operation that never ends meets a deadline", func(t *testing.T) {
		w := running(t, sim.Seed{Name: request("run")})
		w.cloud.Inject(sim.Fault{Method: "operations.get", Error: sim.Unavailable()})
		sent := w.submit(verb("reset", request("run")))
		eventually(t, "it is sent", func() bool { return w.action(sent.ID).Operation != "" })
		w.cloud.Advance(25 * time.Hour)
		w.wantStatus(sent, "unknown", "unavailable")
	})
	t.Run("the same key gives the same action", func(t *testing.T) {
		w := running(t)
		first := w.wantStatus(w.submit(create("run"), "Idempotency-Key", "k"), "succeeded", "")
		equal(t, w.submit(create("run"), "Idempotency-Key", "k").ID, first.ID)
		equal(t, w.try(create("another"), "Idempotency-Key", "k").status, http.StatusBadRequest)
	})
}

func (w *world) prepare(c change) {
	w.t.Helper()
	w.put(c.seed)
	w.start().synced()
	if c.body["verb"] == "maintain" {
		w.announceMaintenance("run")
	}
}

func (w *world) announceMaintenance(nodeIDs ...string) {
	w.t.Helper()
	for _, id := range nodeIDs {
		must(w.t, w.cloud.ScheduleMaintenance(node(id), 5*time.Hour))
	}
	eventually(w.t, "the maintenance shows", func() bool { return len(w.nodes("health=maintenance")) == len(nodeIDs) })
}

func TestGuarantee6AnActionHitsOnlyTheIncarnationThatThePersonSaw(t *testing.T) {
	for name, c := range changes() {
		if name == "create" {
			continue
		}
		t.Run(name+" of what the store has not yet seen replaced", func(t *testing.T) {
			w := newWorld(t)
			w.prepare(c)
			w.deafen()
			w.put(c.seed)
			w.wantStatus(w.submit(c.body), "failed", "changed")
			equal(t, w.cloud.CallCount(c.method), 0)
		})
	}
	t.Run("from a script or a dialog that saw the one before", func(t *testing.T) {
		w := running(t, sim.Seed{Name: request("run")})
		seen := w.find("run").CreateTime
		w.put(sim.Seed{Name: request("run")})
		eventually(t, "the new one shows", func() bool { return w.find("run").CreateTime != seen })
		w.refused(object{"verb": "reset", "target": request("run"), "createTime": seen}, http.StatusConflict, "changed")
		answer := w.post("/queued-resources/lab/"+zone+"/run/delete", url.Values{"create_time": {seen}, "confirm": {"run"}, "force": {"on"}})
		equal(t, answer.status, http.StatusConflict)
		equal(t, answer.html(t).Find("#go").Length(), 0)
		equal(t, len(w.actions()), 0)
	})
	t.Run("a resumed delete spares a successor", func(t *testing.T) {
		w := running(t, sim.Seed{Name: request("run")})
		release := w.hold(sim.Fault{Method: "queuedResources.delete"})
		sent := w.submit(forceDelete("run"))
		eventually(t, "it is sent", func() bool { return w.cloud.CallCount("queuedResources.delete") == 1 })
		w.stop()
		w.put(sim.Seed{Name: request("run")})
		w.start()
		w.finished(sent)
		equal(t, []any{w.cloud.CallCount("queuedResources.delete"), w.cloud.State(request("run"))}, []any{1, "ACTIVE"})
		w.stop()
		w.cloud.Inject(sim.Fault{Error: sim.Unavailable()})
		release()
	})
	t.Run("a plain delete spares what was granted meanwhile", func(t *testing.T) {
		w := newWorld(t)
		w.cloud.SetCapacity(zone, "v6e", 0)
		w.prepare(change{seed: sim.Seed{Name: request("run"), State: "WAITING_FOR_RESOURCES"}})
		w.deafen()
		w.cloud.SetCapacity(zone, "v6e", 8)
		w.cloud.Advance(time.Minute)
		contains(t, w.wantStatus(w.submit(verb("delete", request("run"))), "failed", "state").Error.Message, "now active")
		equal(t, w.cloud.CallCount("queuedResources.delete"), 0)
	})
}

func TestFailuresFromAllThreePlacesGetAKindAndANextStep(t *testing.T) {
	t.Run("the reply", func(t *testing.T) {
		w := running(t)
		w.cloud.SetQuota(project, zone, "v6e", "on-demand", 4)
		sent := w.wantStatus(w.submit(create("big")), "failed", "quota")
		contains(t, w.textAt("/activity", "#action-"+sent.ID), "Out of quota", "hold quota until they are deleted", "has been exceeded")
		contains(t, w.textAt("/", "#attention li:has([data-verb=create][data-status=failed])"), "big")
		again, _ := w.page("/queued-resources/lab/" + zone + "/big").Find("a[data-retry]").Attr("href")
		if listed := w.page("/activity").Find("a[data-retry]").AttrOr("href", ""); listed != again {
			t.Errorf("the activity page offers %q to try again, and the details %q", listed, again)
		}
		equal(t, w.page(again).Find("#type").AttrOr("value", ""), "v6e-8")
	})
	t.Run("the operation", func(t *testing.T) {
		w := running(t)
		w.cloud.Inject(sim.Fault{Method: "queuedResources.create", InOperation: true, Error: sim.Stockout(zone)})
		sent := w.wantStatus(w.submit(create("run")), "failed", "stockout")
		contains(t, w.textAt("/activity", "#action-"+sent.ID), "Try another zone")
	})
	t.Run("failedData", func(t *testing.T) {
		w := running(t, sim.Seed{Name: request("run")})
		must(t, w.cloud.Fail(request("run"), 8, "You have reached IN_USE_ADDRESSES limit.", false))
		eventually(t, "it fails", w.sees("run", "FAILED"))
		equal(t, w.find("run").Error.Kind, "quota")
		contains(t, w.textAt("/queued-resources/lab/"+zone+"/run", ".callout.bad"), "Turn external IPs off", "IN_USE_ADDRESSES")
	})
}

func TestDeleteWorksUnderEachOfGooglesHabits(t *testing.T) {
	for name, quirks := range map[string]sim.Quirks{
		"needs a second": {DeleteNeedsSecond: true}, "suspends first": {ForceSuspendsFirst: true}, "forgets operations": {ForgetOperations: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sim.Seed{Name: request("run")})
			w.api = tpuspec.V2
			w.cloud.SetQuirks(quirks)
			w.start().synced()
			w.wantStatus(w.submit(forceDelete("run")), "succeeded", "")
			equal(t, []string{w.cloud.State(request("run")), w.find("run").State}, []string{"", ""})
		})
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	w := running(t)
	w.cloud.Inject(sim.Fault{Method: "queuedResources.create", Error: sim.RateLimited(), Times: 3})
	w.wantStatus(w.submit(create("patient")), "succeeded", "")
	w.cloud.Inject(sim.Fault{Method: "queuedResources.create", Error: sim.RateLimited()})
	w.wantStatus(w.submit(create("unlucky")), "failed", "rate-limit")
}

func TestReadOnlyRefusesEvenWhatWasAlreadyAccepted(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	release := w.hold(sim.Fault{Method: "queuedResources.get"})
	sent := w.submit(forceDelete("run"))
	w.stop()
	release()
	w.readOnly = true
	w.start()
	w.wantStatus(sent, "failed", "permission")
	w.refused(create("new"), http.StatusForbidden, "permission")
	contains(t, w.textAt("/queued-resources/lab/"+zone+"/run", "#why-delete"), "read-only")
	equal(t, w.cloud.CallCount("queuedResources.delete"), 0)
}

func TestAnActionThatCannotBeSentSaysSo(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	w.cloud.Inject(sim.Fault{Method: "queuedResources.get", Error: sim.RateLimited()})
	w.submit(forceDelete("run"))
	w.cloud.Advance(10 * time.Second)
	eventually(t, "the row says so", func() bool { return w.countAt("/", row("run")+" [data-unsent]") == 1 })
}

func TestAWrongJSONTypeIsNamedByItsField(t *testing.T) {
	body := forceDelete("run")
	body["force"] = "yes"
	equal(t, running(t).refused(body, http.StatusBadRequest, "invalid"), "The body is not the JSON object that this route takes: force cannot be a JSON string.")
}

func TestTheFormOffersNoTierThatV2Lacks(t *testing.T) {
	w := newWorld(t)
	w.api, w.scope.Sources = tpuspec.V2, []fleet.Source{fleet.TPUSource} // Compute Engine would sell flex-start
	equal(t, w.start().synced().page("/new").Find("[name=tier]:disabled").Length(), 2)
}
