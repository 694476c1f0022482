package e2e

import (
	"net/http"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestBrowserShowsWhyGoogleRefusedAReclaim(t *testing.T) {
	w := running(t, sim.Seed{Name: request("dead-1"), State: "FAILED"}, sim.Seed{Name: request("dead-2"), State: "FAILED"})
	refusal := sim.PermissionDenied("tpu.nodes.delete")
	allow := w.cloud.Inject(sim.Fault{Method: "queuedResources.delete", Error: refusal})
	b := w.browse("/capacity")
	b.click("#reclaim")
	b.click("dialog[open] #go")
	b.shows(`dialog[open] [data-unfinished="0"] [data-kind=permission]`, refusal.Message)
	b.click("dialog [data-cancel]")
	b.has(`#ledger .not-reclaimed[data-count="2"]`)
	contains(t, w.textAt("/capacity", "[data-kind=permission]"), refusal.Message)

	allow()
	b.click("#reclaim")
	b.click("dialog[open] #go")
	b.shows(`dialog[open] [data-unfinished="0"]`, "2 of 2 requests deleted")
	b.lacks("#ledger .not-reclaimed")
	equal(t, w.applied("queuedResources.delete"), 2)
}

func TestARaceThatEveryZoneRefusedKeepsEachReason(t *testing.T) {
	w := running(t)
	barred := sim.ZoneDenied(otherZone)
	w.cloud.SetCapacity(zone, "v6e", 0)
	w.cloud.Inject(sim.Fault{Method: createCall, Zone: otherZone, Error: barred})
	started := decode[rule](t, w.postJSON("/races", race("run", zone, otherZone)), http.StatusCreated)
	w.until("one waits", w.sees("run", "WAITING_FOR_RESOURCES"))
	stockout := sim.Stockout(zone)
	must(t, w.cloud.Fail(request("run"), stockout.Code, stockout.Message, false))
	w.until("it is deleted", w.sees("run", ""))
	w.cloud.Advance(2 * time.Minute)
	w.until("the race ends", func() bool { return get[rule](w.site, "/races/"+started.ID).Reason == "not-granted" })
	w.restart()

	refusals := get[struct{ Refusals map[string]apiError }](w.site, "/races/"+started.ID).Refusals
	for place, message := range map[string]string{zone: stockout.Message, otherZone: barred.Message} {
		contains(t, refusals[place].Message, message)
		contains(t, w.textAt("/autopilot", "#ended [data-zone="+place+"]"), message)
	}
}
