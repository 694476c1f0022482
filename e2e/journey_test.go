package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tpuboard/internal/sim"
)

// awkwardID holds every character that Google allows and a URL treats specially.
const awkwardID = "Run_1.b~x+y%41"

// journey is the product's main job, on whichever simulator and dashboard are given.
func journey(b *tab, dashboard site, simulator, project string) {
	t := b.t
	control := func(route string, body object) {
		encoded, err := json.Marshal(body)
		must(t, err)
		if r := (site{t: t, url: simulator}).do(http.MethodPost, "/control/"+route, string(encoded)); r.status >= 300 {
			t.Fatalf("control %s: %s", route, r.body)
		}
	}
	control("capacity", object{"zone": zone, "family": "v6e", "chips": 0})

	b.open("/new")
	b.fill("#zone", zone, "#id", awkwardID, "#type", "v6e-64", "#labels", "run=first")
	b.click("[name=tier][value=spot]")
	b.shows("#size", "64 chips, 16 workers")
	b.click("#submit")
	b.has(inState(row(awkwardID), "WAITING_FOR_RESOURCES"))
	value[bool](b, "window.sameDocument = true")

	control("capacity", object{"zone": zone, "family": "v6e", "chips": 64})
	b.has(inState(row(awkwardID), "ACTIVE"))
	b.await(`document.querySelectorAll("#pane .workers li.ok").length === 16`)

	control("symptom", object{"node": fmt.Sprintf("projects/%s/locations/%s/nodes/%s", project, zone, awkwardID), "worker": 11, "type": "OUT_OF_MEMORY", "details": "<b>boom</b>"})
	b.shows("#pane .symptom", "Out of memory on worker 11")
	b.shows("#pane .symptom", "<b>boom</b>")
	b.shows("#attention", awkwardID)
	equal(t, value[[]string](b, `[...document.querySelectorAll("#pane .workers li.alarm")].map(li => li.innerText)`), []string{"11"})

	b.click("#do-reset")
	b.shows("#consequence", "64 chips, 16 workers")
	b.fill("#confirm", "another-id")
	b.click("#go")
	b.has("dialog #confirm[aria-invalid] ~ .fault")
	b.confirm(awkwardID)
	b.hasEvent(succeeded("reset"))

	b.click("#do-delete")
	b.fill("dialog[open] #confirm", awkwardID)
	b.click("#go")
	b.shows("dialog .fault", "only with force")
	b.click("#force")
	b.click("#go")
	b.lacks(row(awkwardID))
	b.has("#pane header [data-deleted]")
	b.hasEvent(succeeded("delete") + "[data-force]")
	equal(t, value[bool](b, "window.sameDocument === true"), true)

	b.click("#pane h2 a")
	b.shows("h1", awkwardID)
	b.click("nav a[href='/activity']")
	b.await(`document.querySelectorAll("tr[data-status=succeeded]").length === 3`)
	equal(t, len(dashboard.actions()), 3)
}

func TestBrowserCreatesWatchesResetsAndDeletes(t *testing.T) {
	w := running(t)
	journey(w.browse("/"), w.site, w.endpoint, project)
	for _, method := range []string{"create", "reset", "delete"} {
		equal(t, w.applied("queuedResources."+method), 1)
	}
}

func TestBrowserKeepsViewInURLAndUpdatesDisturbNothing(t *testing.T) {
	w := running(t, sim.Seed{Name: request("alpha"), Tier: "spot"}, sim.Seed{Name: request("beta"), Tier: "spot"}, sim.Seed{Name: request("gamma")})
	b := w.browse("/")
	b.has("[data-synced]")
	b.click("#table .pager")
	b.press("/")
	b.await(`document.activeElement.id === "search"`)
	b.fill("#search", "a")
	b.await(`location.search === "?q=a"`)
	b.filter("tier", "spot")
	b.lacks(row("gamma"))
	b.click("#sort-name")
	b.await(`location.search === "?q=a&sort=name&tier=spot"`)
	b.click(row("alpha") + " .c-zone")
	b.click("#raw summary")

	b.click("#search")
	must(t, w.cloud.Preempt(request("beta")))
	b.has(row("beta") + " [data-cause=preempted]")
	equal(t, value[string](b, "document.activeElement.id"), "search")

	b.click("#do-reset")
	b.fill("dialog[open] #confirm", "alp")
	must(t, w.cloud.AddSymptom(node("alpha"), 0, "LOW_MEMORY", ""))
	b.has("#pane [data-symptom=LOW_MEMORY]")
	equal(t, value[[]string](b, `[document.activeElement.value, String(raw.open), String(document.querySelector("dialog").open)]`), []string{"alp", "true", "true"})
	b.press(kb.Escape)
	b.lacks("dialog[open]")

	b.do(chromedp.Reload())
	b.shows("#pane", "alpha")
	b.lacks(row("gamma"))
	b.press(kb.Escape)
	b.lacks("#pane")
	value[bool](b, "history.back(), true")
	b.shows("#pane", "alpha")
}

func TestGuarantee3APageThatHasLostTheServerSaysSo(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	b := w.browse("/")
	b.has("[data-synced]")
	w.stop()
	b.has(".banner.lost")
	equal(t, value[string](b, `getComputedStyle(document.querySelector(".sync")).visibility`), "hidden")

	w.put(sim.Seed{Name: request("made-meanwhile")})
	w.cloud.Advance(time.Minute)
	w.address = w.url[len("http://"):]
	w.start()
	b.has(row("made-meanwhile") + " [data-lower-bound]")
	b.lacks(".banner.lost")
}

func TestBrowserAt390PixelsNeverScrollsSideways(t *testing.T) {
	w := running(t, sim.Seed{Name: request("a-rather-long-request-name-that-someone-really-uses"), Type: "v6e-64", Slices: 2})
	b := w.browse("/")
	b.do(chromedp.EmulateViewport(390, 800))
	for _, path := range []string{"/", "/nodes", "/new", "/activity", "/capacity?open=" + zone + "/v6e", "/capacity/waits", "/usage", "/usage/report", "/history", "/autopilot", "/queued-resources/lab/" + zone + "/a-rather-long-request-name-that-someone-really-uses"} {
		b.open(path)
		b.shows("#account", "admin")
		if width := value[int](b, "document.documentElement.scrollWidth"); width > 390 {
			t.Errorf("%s is %d pixels wide", path, width)
		}
	}
}
