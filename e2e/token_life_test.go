package e2e

import (
	"database/sql"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/sim"
)

// alterStored puts a closed database back as an older version would have left it.
func alterStored(t *testing.T, path, statement string) {
	t.Helper()
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	_, err = db.Exec(statement)
	must(t, errors.Join(err, db.Close()))
}

func TestADisplayLinkFollowsItsMakersRole(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("hush")}, sim.Seed{Name: requestIn(nextDoor, zone, "theirs")})
	link := m.as(anAdmin).secretFrom("/account/displays")
	screen := m.screen(link)
	contains(t, screen.body("/wall"), "hush", "theirs")
	_, ended := screen.follow("/wall")

	narrowed := teamPolicy()
	narrowed.Grants[0].Projects = []string{nextDoor}
	m.db.SetPolicy(narrowed)
	contains(t, screen.body("/wall"), "theirs")
	lacks(t, screen.body("/wall"), "hush")

	demoted := teamPolicy()
	demoted.Grants[0].Who = nil
	m.db.SetPolicy(demoted)
	<-ended
	equal(t, screen.status("/wall"), http.StatusSeeOther)
	equal(t, site{t: t, url: m.url}.post("/login/display", url.Values{"token": {link}}).status, http.StatusUnauthorized)
	equal(t, m.countAt("/account", "[data-ended]"), 1)
}

func TestWhatWasMadeUnderTheAdminTokenEndsWithIt(t *testing.T) {
	w := running(t)
	makeOne := func(route string) string {
		return site{t: t, url: w.url, cookie: cookieOf(site{t: t, url: w.url}.post("/login", url.Values{"token": {w.token}}))}.secretFrom(route)
	}
	status := func(token string) int { return site{t: t, url: w.url, token: token}.status("/api/v1/nodes") }
	older := makeOne("/account/tokens")
	w.stop()
	alterStored(t, w.dbPath, "UPDATE tokens SET made_under = ''; DELETE FROM admin_tokens")
	w.start()
	newer, screen := makeOne("/account/tokens"), w.screen(makeOne("/account/displays"))
	equal(t, []int{status(older), status(newer), screen.status("/wall")}, []int{200, 200, 200})

	w.token = "another-admin-token"
	w.restart()
	screen.url = w.url
	for range 12 {
		equal(t, []int{status(older), status(newer), status(adminToken), screen.status("/wall")}, []int{401, 401, 401, 303})
	}
	equal(t, []int{status(w.token), status(makeOne("/account/tokens"))}, []int{200, 200})
}

func TestAProjectsAdminRevokesOnlyTokensWithinIt(t *testing.T) {
	const local = "local@guests.example"
	m := newTeam(t)
	policy := teamPolicy()
	policy.Grants = append(policy.Grants, access.Grant{Role: access.Researcher, Who: []string{local}, Projects: []string{nextDoor}})
	m.db.SetPolicy(policy)
	script := site{t: t, url: m.url, token: m.as(local).secretFrom("/account/tokens")}
	for _, wider := range []string{aResearcher, aViewer, anAdmin} {
		m.as(wider).secretFrom("/account/tokens")
	}
	neighbour := m.as(aNeighbour)
	equal(t, neighbour.countAt("/account", ".token"), 1)
	for key, want := range map[string]int{"1": 303, "2": 404, "3": 404, "4": 404} {
		equal(t, neighbour.post("/account/tokens/"+key+"/revoke", nil).status, want)
	}
	equal(t, script.status("/api/v1/nodes"), http.StatusUnauthorized)
}

func TestARevokedTokenLocksNobodyOutAndIsNamedOnceAnHour(t *testing.T) {
	m := newTeam(t)
	script := site{t: t, url: m.url, token: m.as(aResearcher).secretFrom("/account/tokens")}
	unknown := site{t: t, url: m.url, token: script.token + "X"}
	m.post("/account/tokens/1/revoke", nil)
	for hour := 1; hour <= 2; hour++ {
		for range 15 {
			equal(t, []int{script.status("/api/v1/nodes"), unknown.status("/api/v1/nodes")}, []int{401, 401})
		}
		trail := m.body("/activity.csv?show=refused")
		equal(t, []int{strings.Count(trail, `""for a test"" of `+aResearcher), strings.Count(trail, "Sign in")}, []int{hour, 2 * hour})
		m.cloud.Advance(time.Hour)
	}
}
