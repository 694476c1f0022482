package e2e

import (
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestBrowserChangesAnArmedJanitorAndConfirmsAShorterTime(t *testing.T) {
	w := running(t, sim.Seed{Name: request("litter"), State: "FAILED"})
	w.cloud.Advance(5 * time.Hour)
	w.polls(2)
	w.post("/autopilot/janitor", url.Values{"project": {project}, "after": {"3d"}})
	w.post(w.page("/autopilot").Find("#janitors .two-step form").AttrOr("action", ""), nil)
	b := w.browse("/autopilot")
	change := func(from, to string) {
		b.lacks("dialog[open]")
		b.shows("#janitors", "ended over "+from)
		w.wantAt("/autopilot", "#janitors [data-armed]")
		b.click("#janitors a[hx-get]")
		b.has("dialog[open] #after[value='" + from + "']")
		b.fill("#after", to)
		b.click("#go")
	}
	change("3d", "72 hours")
	change("3d", "4d")
	change("4d", "6h")
	b.has(`#deletes-more[data-count="0"]`)
	b.fill("#after", "1h") // not the time that was shown
	b.click("#go")
	b.has(`#deletes-more[data-count="1"]`)
	contains(t, w.textAt("/autopilot", "#janitors"), "ended over 4d")
	equal(t, len(w.actions()), 0)
	b.click("#go")
	b.has("#janitors [data-status=succeeded]")
	equal(t, w.cloud.State(request("litter")), "")
}
