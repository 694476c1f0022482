package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"tpuboard/internal/access"
	"tpuboard/internal/signin"
	"tpuboard/internal/sim"
)

const (
	anAdmin     = "admin@lab.example"
	anOwner     = "owner@lab.example"
	aResearcher = "researcher@lab.example"
	aViewer     = "viewer@guests.example"
	aStranger   = "stranger@elsewhere.example"
	// aNeighbour is an admin of another project only.
	aNeighbour = "neighbour@next-auth.example"
	nextDoor   = "next-auth"
)

func teamPolicy() *access.Policy {
	return &access.Policy{
		Grants: []access.Grant{
			{Role: access.Admin, Who: []string{anAdmin}}, {Role: access.Researcher, Who: []string{"@lab.example"}},
			{Role: access.Viewer, Who: []string{aViewer}}, {Role: access.Admin, Who: []string{aNeighbour}, Projects: []string{nextDoor}},
		},
		Owners: []access.OwnerRule{{Person: anOwner, Pattern: "owned*"}, {Person: anOwner, LabelKey: "user", LabelValue: "own"}},
	}
}

// team is a world with two projects and a real OpenID Connect provider on loopback.
type team struct {
	*world
	provider *mockoidc.MockOIDC
}

func startProvider(t *testing.T) *mockoidc.MockOIDC {
	provider, err := mockoidc.Run()
	must(t, err)
	t.Cleanup(func() { _ = provider.Server.Close() })
	return provider
}

func newTeam(t *testing.T, seeds ...sim.Seed) team {
	t.Helper()
	return newTeamWith(t, func(w *world) { w.put(seeds...) })
}

// newTeamWith lets a test change the world before it starts.
func newTeamWith(t *testing.T, prepare func(*world)) team {
	t.Helper()
	w, provider := newWorld(t), startProvider(t)
	w.cloud.AddProject(nextDoor)
	w.scope.Projects, w.policy = []string{project, nextDoor}, teamPolicy()
	w.auth.OIDC = &signin.OIDC{Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret}
	prepare(w)
	return team{w.start().synced(), provider}
}

func verified(email string) *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: email, Email: email, EmailVerified: true}
}

func cookieOf(r reply) string {
	cookies := r.header.Values("Set-Cookie")
	if len(cookies) == 0 {
		return ""
	}
	return strings.Split(cookies[len(cookies)-1], ";")[0]
}

// walkIn follows the code flow as a browser would. tamper may change the request to the provider, and the answer from it.
func walkIn(dashboard site, provider *mockoidc.MockOIDC, user mockoidc.User, tamper func(url.Values)) reply {
	t, anonymous := dashboard.t, site{t: dashboard.t, url: dashboard.url}
	t.Helper()
	tampered := func(location string) *url.URL {
		address, err := url.Parse(location)
		must(t, err)
		if query := address.Query(); tamper != nil {
			tamper(query)
			address.RawQuery = query.Encode()
		}
		return address
	}
	provider.QueueUser(user)
	left := anonymous.do(http.MethodGet, "/login/start?back=/nodes", "")
	back := site{t: t}.do(http.MethodGet, tampered(left.header.Get("Location")).String(), "")
	return anonymous.do(http.MethodGet, tampered(back.header.Get("Location")).RequestURI(), "", "Cookie", cookieOf(left))
}

func signInAs(dashboard site, provider *mockoidc.MockOIDC, email string) site {
	dashboard.t.Helper()
	answer := walkIn(dashboard, provider, verified(email), nil)
	equal(dashboard.t, answer.header.Get("Location"), "/nodes")
	return site{t: dashboard.t, url: dashboard.url, cookie: cookieOf(answer)}
}

func (m team) as(email string) site {
	m.t.Helper()
	return signInAs(m.site, m.provider, email)
}

func (m team) browseAs(email, path string) *tab {
	m.t.Helper()
	b := openBrowser(m.t, m.url)
	b.whileWaiting = func() { m.cloud.Advance(step / 2) }
	m.provider.QueueUser(verified(email))
	b.open(path)
	b.click("#provider")
	b.lacks("#provider")
	return b
}

// secretFrom makes an API token or a display link.
func (s site) secretFrom(route string) string {
	s.t.Helper()
	return textOf(s.post(route, url.Values{"label": {"for a test"}}).html(s.t).Find(".secret pre"))
}

func (s site) screen(link string) site {
	answer := site{t: s.t, url: s.url}.post("/login/display", url.Values{"token": {link}})
	equal(s.t, answer.header.Get("Location"), "/wall")
	return site{t: s.t, url: s.url, cookie: cookieOf(answer)}
}

func (s site) status(path string) int { return s.do(http.MethodGet, path, "").status }

func pageOf(id string) string { return "/queued-resources/lab/" + zone + "/" + id }

func TestStreamsShareNoRowBetweenPeopleWithOtherRights(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("anothers")})
	for who, boxes := range map[string]int{anAdmin: 2, anOwner: 1, aViewer: 0} {
		stream, _ := m.as(who).follow("/")
		equal(t, strings.Count(stream.String(), `name="pick"`), boxes)
	}
}
