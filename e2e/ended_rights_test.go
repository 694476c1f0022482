package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"testing"

	"tpuboard/internal/access"
	"tpuboard/internal/sim"
)

func TestOnlyAPersonsOwnAttemptsReachTheTrail(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")})
	viewer := m.as(aViewer)
	equal(t, viewer.post("/new/drafts", url.Values{"project": {project}, "id": {"x"}}).status, http.StatusForbidden)
	equal(t, len(m.trailLines("show=refused")), 0)

	policy := teamPolicy()
	policy.Grants = slices.DeleteFunc(policy.Grants, func(grant access.Grant) bool { return grant.Role == access.Viewer })
	m.db.SetPolicy(policy)
	for range 3 {
		equal(t, viewer.postJSON("/actions", forceDelete("run")).status, http.StatusForbidden)
	}
	equal(t, len(m.trailLines("show=refused")), 1)
}

func TestGuarantee9ADraftKeepsNoSecretOfAProjectThatItsAuthorHasLeft(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned"), Metadata: map[string]string{"token": firstSecret}})
	admin := m.as(anAdmin)
	page := admin.page("/new?clone=lab/" + zone + "/owned")
	fields := hiddenFields(page)
	fields.Set("project", project)
	fields.Set("metadata", page.Find("#metadata").Text())
	equal(t, admin.post("/new/drafts", fields).status, http.StatusNoContent)
	contains(t, admin.body("/new?draft="+fields.Get("draft_self")), firstSecret)

	m.db.SetPolicy(&access.Policy{Grants: []access.Grant{{Role: access.Researcher, Who: []string{anAdmin}, Projects: []string{nextDoor}}}})
	lacks(t, admin.body("/new?draft="+fields.Get("draft_self")), firstSecret)
}

func TestWhatNeverProvedItsDomainIsNotRevivedByAnAccountThatDoes(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")})
	session := m.as(aResearcher)
	token := site{t: t, token: session.secretFrom("/account/tokens")}
	m.stop()
	alterStored(t, m.dbPath, "DELETE FROM identities")
	m.auth.OIDC.Google = true
	m.start().synced()
	session.url, token.url = m.url, m.url
	signIn := func(domain string) { walkIn(m.site, m.provider, googleAccount{verified(aResearcher), domain}, nil) }

	signIn("lab.example")
	equal(t, session.status("/api/v1/nodes"), http.StatusUnauthorized)
	signIn("")
	equal(t, m.post(pageOf("run")+"/edit", url.Values{"owner": {aResearcher}}).status, http.StatusUnprocessableEntity)
	signIn("lab.example")
	equal(t, token.status("/api/v1/nodes"), http.StatusUnauthorized)
}
