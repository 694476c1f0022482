package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"tpuboard/internal/sim"
)

func TestBrowserSignsInAsEachRole(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("anothers")})
	m.browseAs(aStranger, "/").shows("main", "ask "+anAdmin)

	b := m.browseAs(aViewer, paneOf("owned"))
	b.shows("#stewardship", anOwner)
	b.lacks("a[href='/new'], #pane .actions, [name=pick], #do-edit")

	b = m.browseAs(anOwner, paneOf("anothers"))
	b.await(`document.querySelector("#no-delete button").disabled && document.querySelector("#why-delete").textContent.includes("only an admin")`)
	b.filter("mine", "on")
	b.lacks(row("anothers"))
	b.click(row("owned") + " a.name")
	b.click("#do-edit")
	b.fill("dialog[open] #note", "paper deadline Friday")
	b.click("#protected")
	b.click("#go")
	b.has("#stewardship[data-protected]")

	b = m.browseAs(anAdmin, paneOf("owned"))
	b.await(`document.querySelector("#why-delete").textContent.includes("protected")`)
	b.click("#do-edit")
	b.click("dialog[open] #protected")
	b.click("#go")
	b.click("#do-reset")
	b.shows("dialog", anOwner)
	b.shows("dialog .note", "paper deadline Friday")
	b.fill("#reason", "hung")
	b.confirm("owned")
	b.open("/activity")
	b.shows("tr[data-status=succeeded]", "hung")
	b.click("#account")
	b.click("#sign-out")
	b.has(signInPage)
}

func TestBrowserLosesNothingTypedWhenTheSessionEnds(t *testing.T) {
	m := newTeam(t)
	b := m.browseAs(aResearcher, "/new")
	b.fill("#zone", zone, "#id", "patient", "#type", "v6e-8", "#startup_script", "echo one\necho two")
	m.cloud.Advance(31 * 24 * time.Hour)
	b.has(".banner.signed-out")
	b.click("#submit")
	b.shows("main", "what you typed is kept")

	other := newTab(t, b.ctx, m.url)
	m.provider.QueueUser(verified(aResearcher))
	other.open("/login/start")
	other.shows("#account", "researcher")
	b.click("main button")
	b.has(inState(row("patient"), "ACTIVE"))
	contains(t, string(m.cloud.Calls(createCall)[0].Body), `"echo one\necho two"`)
}

func TestBrowserOpensADisplayLinkAndNothingElse(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")})
	link := m.as(anAdmin).secretFrom("/account/displays")
	b := openBrowser(t, "")
	b.open(link)
	b.await(`location.pathname === "/wall" && document.body.textContent.includes("run")`)
	lacks(t, value[string](b, "location.href + document.referrer + document.cookie + document.documentElement.outerHTML"), "tpuboard_")

	// A new link opened from the page that tells of the old one's end differs from it by the fragment alone.
	m.post("/account/tokens/1/revoke", nil)
	b.shows("#display-ended", "It has been revoked")
	b.leaveBy(fmt.Sprintf("location.href = %q", m.as(anAdmin).secretFrom("/account/displays")))
	b.shows(".tile", "run")
	b.open(m.url + "/")
	b.has(signInPage)
}

func TestBrowserWithEightTabsKeepsThemAllLive(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	tabs := []*tab{w.browse("/")}
	for len(tabs) < 8 {
		next := newTab(t, tabs[0].ctx, w.url)
		next.open("/")
		tabs = append(tabs, next)
	}
	w.put(sim.Seed{Name: request("news")})
	for _, b := range tabs {
		equal(t, value[bool](b, "document.hidden"), false)
		b.has(inState(row("news"), "ACTIVE"))
		b.lacks(".banner.lost")
	}
	tabs[0].click(row("run") + " a.name")
	tabs[0].shows("#pane", "v6e-8")
}

// axeRules leaves out the rules that cannot find anything serious. The dark scheme changes only colours, so it needs only the rules about those.
var axeRules = map[string]string{
	"light": `{rules: Object.fromEntries(axe._audit.rules.filter(r => ["minor", "moderate"].includes(r.impact)).map(r => [r.id, {enabled: false}]))}`,
	"dark":  `{runOnly: ["color-contrast", "link-in-text-block"]}`,
}

func TestAxeFindsNothingSeriousInLightOrDark(t *testing.T) {
	axe, err := os.ReadFile(os.Getenv("AXE_CORE"))
	if err != nil {
		skipOutsideCI(t, "set AXE_CORE to the path of axe-core's axe.min.js")
	}
	m := newTeam(t, sim.Seed{Name: request("run"), Slices: 2, Type: "v6e-16", Metadata: map[string]string{"k": "v"}}, sim.Seed{Name: request("dead"), State: "FAILED"},
		sim.Seed{Name: node("lone")}, sim.Seed{Name: requestIn(nextDoor, otherZone, "far"), State: "SUSPENDED"})
	must(t, m.cloud.AddSymptom(node("run-0"), 1, "OUT_OF_MEMORY", "details"))
	m.announceMaintenance("run-1")
	m.cloud.SetUnreachable(nextDoor, otherZone, true)
	m.cloud.SetQuota(project, zone, "v6e", "on-demand", 0)
	m.wantStatus(m.submit(create("too-big")), "failed", "quota")
	m.postJSON("/keep-alives", object{"target": request("dead")})
	raced := decode[rule](t, m.postJSON("/races", race("racer", zone, otherZone)), http.StatusCreated)
	m.post("/autopilot/janitor", url.Values{"project": {project}, "after": {"1h"}})
	m.shows(sim.ComputeSeed{Name: shownGroup("slice"), Type: "v6e-16"})
	m.polls(2)
	m.poll = slowInterval
	m.restart()
	b := m.browseAs(anAdmin, "/")
	audit := func(where string) { b.audit(axe, where) }
	for _, path := range []string{
		paneOf("run"), "/nodes", "/?group=owner", pageOf("dead"), "/nodes/lab/" + zone + "/run-0", "/new?clone=lab/" + zone + "/run", "/activity", "/account", "/settings", "/templates", "/wall", "/login/display", "/nowhere",
		"/get?chips=256&min=64", "/capacity?open=" + zone + "/v6e", "/reclaim", "/capacity/waits", "/usage", "/usage/report", "/history", "/autopilot", "/help/idle", "/races/" + raced.ID, shownGroupPage("slice"),
	} {
		b.open(path)
		audit(path)
	}
	for _, button := range []string{"#do-delete", "#do-maintain", "#do-edit", "#do-keep", ".acknowledge[href*=run]"} {
		b.open(pageOf("run"))
		b.click(button)
		b.await(element("dialog[open] form"))
		audit(fmt.Sprint("the dialog of ", button))
	}
	b.open("/")
	b.click("#menu-more summary")
	audit("the filter menus")
	b.press("\x1b")
	b.click("#pick-page")
	b.click("#bulk-keep-alive")
	b.await(element("dialog[open] form"))
	audit("a bulk auto-requeue")
	b.open("/account")
	b.click("#sign-out")
	b.has(signInPage)
	audit("/login")
}

// audit runs axe-core on the open page, in light and in dark.
func (b *tab) audit(axe []byte, where string) {
	value[bool](b, string(axe)+";true")
	for _, scheme := range []string{"light", "dark"} {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		must(b.t, err)
		for _, finding := range value[[]string](b, `axe.run({preload: false, resultTypes: ["violations"], ...`+axeRules[scheme]+`}).then(result => result.violations
				.filter(v => ["serious", "critical"].includes(v.impact)).map(v => v.id + ": " + v.nodes[0].html.slice(0, 200) + " " + v.nodes[0].failureSummary))`) {
			b.t.Errorf("%s in %s: %s", where, scheme, finding)
		}
	}
}
