package e2e

import (
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestALargePreemptionStaysOnTheWallForAnHourAndBannersObeyTheFilter(t *testing.T) {
	w := running(t, sim.Seed{Name: request("large"), Type: "v6e-128", Tier: "spot"}, sim.Seed{Name: request("small"), Tier: "spot"},
		sim.Seed{Name: request("steady"), Type: "v6e-256", Labels: map[string]string{"owner": "vision"}}, sim.Seed{Name: requestIn(project, otherZone, "far")})
	w.preempt("small")
	equal(t, w.countAt("/wall", "#wave"), 0)
	w.cloud.SetQuirks(sim.Quirks{NodesGoFirst: time.Minute})
	must(t, w.cloud.Preempt(request("large")))
	eventually(t, "its nodes are preempted", func() bool { return w.find("large").Shortfall == "preempted" })
	contains(t, w.textAt("/wall", "#wave"), "136 chips preempted", "None running again yet")
	w.cloud.Advance(time.Minute)
	w.until("it has ended", w.sees("large", "SUSPENDED"))
	contains(t, w.textAt("/wall", "#wave"), "136 chips preempted", "None running again yet", "large and 1 more")
	equal(t, w.countAt("/wall?zone="+otherZone, "#wave")+w.countAt("/wall?owner=vision", "#wave"), 0)

	w.wantStatus(w.submit(verb("requeue", request("large"))), "succeeded", "")
	w.until("it runs again", w.sees("large", "ACTIVE"))
	w.cloud.Advance(30 * time.Minute)
	contains(t, w.textAt("/wall", "#wave"), "136 chips preempted", "m ago", "128 chips running again")
	w.cloud.Advance(31 * time.Minute)
	equal(t, w.countAt("/wall", "#wave"), 0)

	w.cloud.SetUnreachable(project, otherZone, true)
	w.polls(2)
	eventually(t, "one zone alone is stale", func() bool { return w.countAt("/wall", ".panel.stale") == 1 })
	for query, want := range map[string]int{"": 1, "zone=" + otherZone: 1, "q=far": 1, "zone=" + zone: 0, "owner=vision": 0, "source=compute": 0} {
		equal(t, []any{query, w.countAt("/wall?"+query, ".outages"), w.countAt("/wall?"+query, ".sync.notice")}, []any{query, want, want})
	}
}

func TestARevokedScreenSaysSoAndKeepsItsFilterForTheNextLink(t *testing.T) {
	m := newTeam(t)
	screen := m.screen(m.as(anAdmin).secretFrom("/account/displays"))
	m.post("/account/tokens/1/revoke", nil)
	ended := screen.do("GET", "/wall?zone="+zone, "").header.Get("Location")
	contains(t, screen.textAt(ended, "#display-ended"), "It has been revoked")

	form := hiddenFields(screen.page(ended))
	link, err := url.Parse(m.as(anAdmin).secretFrom("/account/displays"))
	must(t, err)
	for own, want := range map[string]string{"": "/wall?zone=" + zone, "owner=vision": "/wall?owner=vision"} {
		link.RawQuery = own
		form.Set("token", " "+link.String()+"\n")
		equal(t, screen.post("/login/display", form).header.Get("Location"), want)
	}
}
