package e2e

import (
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func TestBrowserFindsAnIdleSliceAsksForItBackAndSeesItsQuotaFreed(t *testing.T) {
	m := newTeamWith(t, func(w *world) {
		w.put(sim.Seed{Name: request("owned"), Type: "v6e-16", Age: 4 * time.Hour}, sim.Seed{Name: request("busy"), Age: 4 * time.Hour})
		must(t, w.cloud.SetUse(request("owned"), sim.Use{State: sim.Idle, Ago: 3 * time.Hour}))
		w.cloud.SetQuota(project, zone, "v6e", "on-demand", 32)
		w.scope.Telemetry = fleet.TelemetrySources()
	})
	// Reads of logs are paced by the clock.
	eventually(t, "use is read", func() bool {
		m.cloud.Advance(2 * time.Second)
		return get[list[item]](m.site, "/fleet?use=idle").Total == 1
	})
	m.synced()
	const free = "[data-account$='/on-demand'] .free"

	asker := m.browseAs(aResearcher, "/capacity")
	asker.shows(free, "8 of 32")
	asker.open("/")
	asker.has(row("busy"))
	asker.filter("use", "idle")
	asker.lacks(row("busy"))
	asker.click(row("owned") + " a.name")
	asker.click("#pane .actions > #do-ask.primary:first-child")
	asker.fill("dialog[open] #message", "deadline on Friday")
	asker.click("#go")
	asker.has(row("owned") + " [data-ask=open]")

	theOwner := m.browseAs(anOwner, "/")
	theOwner.shows("#asks-to-answer", "deadline on Friday")
	theOwner.click("#asks-to-answer [data-answer=release]")
	theOwner.shows("dialog[open] #consequence", "16 chips, 4 workers")
	equal(t, m.applied("queuedResources.delete"), 0)
	theOwner.click("#force")
	theOwner.confirm("owned")

	asker.shows("#own-asks", "Released by owner")
	asker.lacks(row("owned"))
	asker.open("/capacity")
	asker.shows(free, "24 of 32")
}
