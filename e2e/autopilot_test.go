package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

type rule struct{ ID, Target, Status, Reason, Winner, Grace string }

func (s site) postJSON(path string, body object, headers ...string) reply {
	encoded, err := json.Marshal(body)
	must(s.t, err)
	return s.do(http.MethodPost, "/api/v1"+path, string(encoded), headers...)
}

func race(id string, zones ...string) object {
	return object{"project": project, "queuedResourceId": id, "zones": zones, "spec": spec("v6e-8")}
}

func TestBrowserSetsAKeepAliveAndSeesTheHardwareReturn(t *testing.T) {
	w, box := newWorld(t, sim.Seed{Name: request("run"), Tier: "spot"}), newInbox(t)
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "lab", URL: box.url}}}
	b := w.start().synced().browse(paneOf("run"))
	b.click("#do-keep")
	b.fill("dialog[open] #grace", "soon", "#per_day", "3")
	b.click("#go")
	b.shows("dialog .fault", "not a duration")
	b.fill("#grace", "90 Seconds")
	b.click("#go")
	b.has(keptAlive)

	must(t, w.cloud.Preempt(request("run")))
	b.has(inState(row("run"), "SUSPENDED"))
	b.has("#rule[data-reason=grace]")
	w.cloud.Advance(90 * time.Second)
	b.has(inState(row("run"), "ACTIVE"))
	w.until("the webhook hears", box.has("granted run"))
	equal(t, box.events(), []string{"preempted run", "granted run"})

	b.open("/autopilot")
	b.shows("#keep-alives", "1 of 3 today")
	b.click("#pause")
	b.has("#paused[data-actor=admin]")
	b.click("#resume")
	b.lacks("#paused")
	b.click(".stop-rule")
	b.shows("#ended [data-reason=stopped] p", "admin")
	contains(t, w.textAt("/activity", "tbody"), "admin's auto-requeue", "Paused the autopilot")
}

func TestBrowserRacesZonesFromTheForm(t *testing.T) {
	w := running(t)
	w.cloud.SetCapacity(zone, "v6e", 0)
	w.cloud.SetCapacity(otherZone, "v6e", 0)
	b := w.browse("/new")
	b.click("summary:has(~ * #race_zones)")
	b.click("summary:has(~ * #data_disks)")
	b.fill("#zone", zone, "#type", "v6e-8", "#data_disks", "source=data", "#race_zones", " Europe-West4-A,", "#id", "quick")
	b.shows("#note-data_disks .fault", "cannot hold in every zone")
	b.fill("#data_disks", " ", "#id", "quick")
	b.press("\r") // only checks it
	b.lacks("#note-data_disks .fault")
	b.shows("#race-terms", "far from your data")
	equal(t, len(w.actions()), 0)
	b.click("#submit")
	b.has(inState("#race", "WAITING_FOR_RESOURCES"))
	w.cloud.SetCapacity(otherZone, "v6e", 8)
	b.has("#race[data-status=won][data-reason=won][data-winner=" + otherZone + "]")
	b.lacks("tr[data-race]")
	equal(t, []string{w.cloud.State(request("quick")), w.cloud.State(requestIn(project, otherZone, "quick"))}, []string{"", "ACTIVE"})
}

func TestBrowserJanitorShowsBeforeItDeletes(t *testing.T) {
	w := running(t, sim.Seed{Name: request("litter"), State: "FAILED"})
	w.cloud.Advance(25 * time.Hour)
	b := w.browse("/autopilot")
	b.click(".set-janitor")
	b.click("#go")
	b.has(`#janitors [data-count="1"]:not([data-armed])`)
	equal(t, len(w.actions()), 0)
	b.click("#janitors .two-step summary")
	b.click("#janitors .two-step button")
	b.has("#janitors [data-status=succeeded]")
	equal(t, w.cloud.State(request("litter")), "")
}

func TestRulesThroughJSON(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")}, sim.Seed{Name: request("old"), State: "FAILED"})
	kept := decode[rule](t, w.postJSON("/keep-alives", object{"target": request("run")}), http.StatusCreated)
	equal(t, kept, rule{ID: kept.ID, Target: request("run"), Status: "running", Reason: "watching", Grace: "120s"})
	equal(t, w.postJSON("/keep-alives", object{"target": request("run")}).status, http.StatusConflict)
	equal(t, get[list[rule]](w.site, "/keep-alives").Items, []rule{kept})
	stopped := decode[rule](t, w.do(http.MethodDelete, "/api/v1/keep-alives/"+kept.ID, ""), http.StatusOK)
	equal(t, []string{stopped.Status, stopped.Reason}, []string{"stopped", "stopped"})
	w.wantStatus(w.submit(create("ours")), "succeeded", "")
	equal(t, decode[rule](t, w.postJSON("/keep-alives", object{"target": request("ours")}), http.StatusCreated).Grace, "0s")

	nine := []string{"a-b-a", "a-b-b", "a-b-c", "a-b-d", "a-b-e", "a-b-f", "a-b-g", "a-b-h", "a-b-i"}
	for _, bad := range []object{race("r", zone, zone), race("r", nine...), race("no spaces", zone, otherZone), {"project": project}} {
		equal(t, w.postJSON("/races", bad).status, http.StatusBadRequest)
	}
	w.cloud.SetCapacity(otherZone, "v6e", 8)
	won := decode[rule](t, w.postJSON("/races", race("old", zone, otherZone), "Idempotency-Key", "k"), http.StatusCreated)
	equal(t, decode[rule](t, w.postJSON("/races", race("old", zone, otherZone), "Idempotency-Key", "k"), http.StatusCreated).ID, won.ID)
	w.until("it is won", func() bool { return get[rule](w.site, "/races/"+won.ID).Winner == requestIn(project, otherZone, "old") })

	w.cloud.SetCapacity(zone, "v6e", 0)
	cancelled := decode[rule](t, w.postJSON("/races", race("never", zone, otherZone)), http.StatusCreated)
	w.until("both wait", func() bool { return len(w.requests("q=never&state=WAITING_FOR_RESOURCES")) == 2 })
	contains(t, string(w.cloud.Calls(createCall)[2].Body), "validUntilTime")
	equal(t, decode[rule](t, w.do(http.MethodDelete, "/api/v1/races/"+cancelled.ID, ""), http.StatusOK).Status, "cancelled")
	w.until("both are deleted", func() bool { return len(w.requests("q=never")) == 0 })
	w.until("it ends", func() bool { return get[rule](w.site, "/races/"+cancelled.ID).Reason == "cancelled" })
	equal(t, w.cloud.State(request("old")), "FAILED") // it had the id, but was never an entrant
}

func TestWhatIsKeptAliveIsMarkedSparedByReclaimAndToldOfAPause(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Tier: "spot"}, sim.Seed{Name: request("litter"), State: "FAILED"})
	equal(t, w.postJSON("/keep-alives", object{"target": request("run"), "grace": "1h"}).status, http.StatusCreated)
	w.post("/autopilot/pause", url.Values{"paused": {"on"}})
	w.until("its page tells of the pause", func() bool { return w.countAt(pageOf("run"), "#rule[data-reason=paused]") == 1 })
	must(t, w.cloud.Preempt(request("run")))
	w.until("it is dead", func() bool { return w.find("run").State == "SUSPENDED" && len(w.nodes("")) == 0 })
	w.wantAt("/", row("run")+" [data-kept-alive]")
	equal(t, w.textAt("/reclaim", "#reclaimable b"), "litter")
	contains(t, w.textAt("/reclaim", "#skipped"), "Auto-requeue is on")
}

func TestTheFormWarnsOfARaceZoneThatLacksTheType(t *testing.T) {
	w := running(t)
	form := url.Values{"project": {project}, "zone": {zone}, "id": {"run"}, "type": {"v6e-8"}, "tier": {"spot"}, "race_zones": {"us-east5-z"}}
	w.until("it warns", func() bool {
		return strings.Contains(textOf(w.post("/new/preview", form).html(t).Find(".advice")), "does not list v6e-8 in us-east5-z")
	})
}
