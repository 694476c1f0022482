package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
)

func TestBrowserReloadsAfterMakingAToken(t *testing.T) {
	b := running(t).browse("/account")
	for _, section := range []string{"#api-tokens", "#display-links"} {
		b.fill(section+" [name=label]", "mine")
		b.click(section + " > form button")
		b.has(section + " .secret")
		value[bool](b, "window.beforeReload = true")
		b.do(chromedp.Reload())
		b.await(`!window.beforeReload && document.readyState == "complete"`) // the page before has a token too
		b.has(section + " .token")
		equal(t, value[int](b, `document.querySelectorAll("`+section+` .token").length`), 1)
	}
}

func TestATokenFormSentTwiceMakesOneToken(t *testing.T) {
	m := newTeam(t)
	person := m.as(aViewer)
	form := url.Values{"label": {"mine"}, "key": {person.page("/account").Find("[name=key]").AttrOr("value", "")}}
	send := func(as site) string { return textOf(as.post("/account/tokens", form).html(t).Find(".secret pre")) }
	secret := send(person)
	equal(t, send(person), secret)
	lacks(t, send(m.as(anOwner)), secret)
	m.cloud.Advance(2 * time.Minute)
	equal(t, send(person), "")
	equal(t, person.countAt("/account", ".token"), 1)
	equal(t, site{t: t, url: m.url, token: secret}.status("/api/v1/nodes"), http.StatusOK)
}

func TestEveryAddressThatTakesAFormLeadsToAPage(t *testing.T) {
	w := running(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: node("owned-node")})
	w.shows(compute.Seed{Name: shownGroup("owned")}, compute.Seed{Name: shownVM("owned")})
	race := w.startWaitingRace(false, raceOption(request("sweep"), "v6e-8", ""), raceOption(requestIn(project, otherZone, "sweep"), "v6e-8", ""))
	for route, trial := range routeTable("an-action", "a-rule", "a-lease", w.asks("owned", "please").ID) {
		path, posted := strings.CutPrefix(route, "POST ")
		if !posted || strings.HasPrefix(path, "/api/") {
			continue
		}
		if trial.path != "" {
			path = trial.path
		}
		answer := w.do(http.MethodGet, strings.Replace(path, "/races/:id", "/races/"+race, 1), "")
		if answer.status == http.StatusSeeOther {
			answer = w.do(http.MethodGet, answer.header.Get("Location"), "")
		}
		if answer.status != http.StatusOK {
			t.Errorf("GET %s: status %d", path, answer.status)
		}
	}
	equal(t, w.status("/api/v1/import"), http.StatusMethodNotAllowed)
}
