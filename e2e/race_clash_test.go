package e2e

import (
	"net/http"
	"testing"

	"tpuboard/internal/sim"
)

func TestARaceIsRefusedOrWarnedWhenItsIDIsInUse(t *testing.T) {
	w := running(t, sim.Seed{Name: request("runs")}, sim.Seed{Name: node("lone")}, sim.Seed{Name: request("ended"), State: "FAILED"})
	w.cloud.SetCapacity(otherZone, "v6e", 0)
	for _, id := range []string{"runs", "lone"} {
		refusal := w.postJSON("/races", race(id, otherZone, zone))
		equal(t, refusal.status, http.StatusConflict)
		contains(t, refusal.body, `"exists"`, zone)
	}
	equal(t, len(get[list[rule]](w.site, "/races").Items), 0)

	for _, warned := range []object{race("ended", zone, otherZone), race("runs", otherZone, "us-east1-d")} {
		started := decode[struct{ Warnings []string }](t, w.postJSON("/races", warned), http.StatusCreated)
		equal(t, len(started.Warnings), 1)
		contains(t, started.Warnings[0], zone)
		equal(t, w.postJSON("/races", warned).status, http.StatusConflict)
	}
}

func TestBrowserStartsNoSecondRaceAfterBack(t *testing.T) {
	w := running(t, sim.Seed{Name: request("runs")})
	w.cloud.SetCapacity(zone, "v6e", 0)
	w.cloud.SetCapacity(otherZone, "v6e", 0)
	b := w.browse("/new")
	fill := func(id string) {
		b.await(element("details:has(#race_zones)") + ".open = true")
		b.fill("#zone", zone, "#type", "v6e-8", "#race_zones", otherZone, "#id", id)
	}
	fill("runs")
	b.shows("#note-id .fault", zone)
	fill("quick")
	b.lacks("#note-id .fault")
	b.click("#submit")
	b.has("#race[data-kind=race]")
	value[bool](b, "(history.back(), true)")
	fill("quick")
	b.shows("#note-id .fault", "quick")
	value[bool](b, "window.old = true")
	b.click("#submit")
	b.await("!window.old")
	equal(t, len(get[list[rule]](w.site, "/races").Items), 1)

	b.open("/")
	b.click("tr[data-race] .c-zone")
	b.click("#pane .cancel-race")
	b.click("dialog[open] #go")
	b.has("#race[data-reason=cancelled]")
	b.lacks("tr[data-race]")
}
