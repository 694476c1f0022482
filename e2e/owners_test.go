package e2e

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func TestWhoOwnsWhat(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned-by-name")}, sim.Seed{Name: request("by-label"), Labels: map[string]string{"user": "own"}},
		sim.Seed{Name: request("only-shown"), Labels: map[string]string{"owner": "researcher"}})
	owner, researcher := m.as(anOwner), m.as(aResearcher)
	m.wantStatus(researcher.submit(create("owned-but-made-here")), "succeeded", "")
	equal(t, ids(owner.requests("mine=on")), []string{"by-label", "owned-by-name"})
	equal(t, ids(researcher.requests("mine=on")), []string{"owned-but-made-here"})
	equal(t, m.find("only-shown").Owner, "researcher")
	researcher.refused(forceDelete("only-shown"), http.StatusForbidden, "permission")

	assign := url.Values{"owner": {" Researcher@Lab.Example "}}
	equal(t, owner.post(pageOf("by-label")+"/edit", assign).status, http.StatusForbidden)
	contains(t, m.post(pageOf("by-label")+"/edit", url.Values{"owner": {"typo@lab.exmaple"}}).body, "has no role")
	m.post(pageOf("by-label")+"/edit", assign)
	first := m.find("by-label").CreateTime
	m.put(sim.Seed{Name: request("by-label")})
	eventually(t, "its successor is seen", func() bool { return m.find("by-label").CreateTime > first })
	m.wantStatus(researcher.submit(forceDelete("by-label")), "succeeded", "")

	// Someone else's create starts a new lineage.
	m.wantStatus(owner.submit(create("by-label")), "succeeded", "")
	equal(t, m.find("by-label").Owner, anOwner)
	contains(t, m.textAt("/activity?show=access", "table"), "Changed the owner from "+anOwner+" to "+aResearcher)
}

func TestAResearcherAttachesOnlyAllowedServiceAccounts(t *testing.T) {
	m := newTeam(t)
	researcher := m.as(aResearcher)
	runningAs := func(id, email string) object {
		body := create(id)
		body["spec"].(object)["tpu"].(object)["nodeSpec"].([]object)[0]["node"].(object)["serviceAccount"] = object{"email": email}
		return body
	}
	contains(t, researcher.refused(runningAs("a", "root@lab.example"), http.StatusForbidden, "permission"), "only these service accounts: default")
	m.wantStatus(m.submit(runningAs("owned", "root@lab.example")), "succeeded", "")
	m.post(pageOf("owned")+"/edit", url.Values{"was_owner": {"admin"}, "owner": {aResearcher}})
	must(t, m.cloud.Fail(request("owned"), 13, "internal", false))
	m.until("it is dead", func() bool { return m.find("owned").State == "FAILED" && len(m.find("owned").Nodes) == 0 })

	smuggled := runningAs("owned", "root@lab.example")
	smuggled["verb"], smuggled["spec"].(object)["tpu"].(object)["nodeSpec"].([]object)[0]["node"].(object)["metadata"] = "requeue", object{"startup-script": "new"}
	researcher.refused(smuggled, http.StatusForbidden, "permission")
	m.wantStatus(researcher.submit(verb("requeue", request("owned"))), "succeeded", "")

	policy := teamPolicy()
	policy.Accounts = map[string][]string{project: {"runner@lab.example"}}
	m.db.SetPolicy(policy)
	researcher.refused(create("b"), http.StatusForbidden, "permission")
	m.wantStatus(researcher.submit(runningAs("b", "Runner@lab.example")), "succeeded", "")

	g := researcher.openGet(getSpot, spotHere).tick(spotHere).set("id", "c")
	g.show()
	contains(t, g.text("#terms"), "Runs as", "runner@lab.example")
	equal(t, g.press("request"), paneOf("c"))
	m.until("it runs", m.sees("c", "ACTIVE"))
	equal(t, m.sent().Tpu.NodeSpec[0].Node.ServiceAccount.Email, "runner@lab.example")
	offered := researcher.options("chips=8&tier=spot&id=d&project=" + project)[0]
	m.wantStatus(researcher.submit(object{"verb": "create", "target": offered.Target, "spec": offered.Spec}), "succeeded", "")
}

func TestGuarantee7ProtectionAndRightsAreCheckedAgainJustBeforeTheCall(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("owned-too")}, sim.Seed{Name: request("owned-dead"), State: "FAILED"})
	owner := m.as(anOwner)
	owner.post(pageOf("owned-dead")+"/edit", url.Values{"protected": {"on"}})
	m.refused(verb("delete", request("owned-dead")), http.StatusForbidden, "permission")
	m.wantStatus(owner.submit(verb("requeue", request("owned-dead"))), "succeeded", "")
	m.wantAt(pageOf("owned-dead"), "#stewardship[data-protected]")

	release := m.hold(sim.Fault{Method: "queuedResources.get"})
	byAdmin, byOwner := m.submit(forceDelete("owned")), owner.submit(verb("reset", request("owned-too")))
	owner.post(pageOf("owned")+"/edit", url.Values{"protected": {"on"}})
	owner.post(pageOf("owned")+"/edit", url.Values{"note": {"from a dialog that was opened before"}})
	policy := teamPolicy()
	policy.Grants[1].Role = access.Viewer
	m.db.SetPolicy(policy)
	release()
	m.wantStatus(byAdmin, "failed", "permission")
	m.wantStatus(byOwner, "failed", "permission")
	equal(t, []int{m.cloud.CallCount("queuedResources.reset"), m.cloud.CallCount("queuedResources.delete")}, []int{0, 1})
}

func TestGuarantee9SecretsStayPut(t *testing.T) {
	const secret = "hf_very_s3cret"
	metadata := map[string]string{"hf-token": secret, "startup-script": "login " + secret}
	m := newTeam(t, sim.Seed{Name: request("owned"), Metadata: metadata, Slices: 2}, sim.Seed{Name: request("owned-dead"), State: "FAILED", Metadata: metadata})
	owner, admin := m.as(anOwner), m.as(anAdmin)
	owner.post("/templates", url.Values{"template_name": {"t"}, "project": {project}, "startup_script": {secret}, "metadata": {"k=" + secret + "\n" + secret}})
	m.cloud.SetQuota(project, zone, "v6e", "on-demand", 0)
	failed := m.wantStatus(owner.submit(verb("requeue", request("owned-dead"))), "failed", "quota")

	holding := []string{
		pageOf("owned"), paneOf("owned"), pageOf("owned-dead"), "/nodes/lab/" + zone + "/owned-1", "/new?clone=lab/" + zone + "/owned", "/new?template=1", "/new?retry=" + failed.ID,
	}
	for _, path := range holding {
		contains(t, owner.openedHTML(path), secret)
		contains(t, admin.openedHTML(path), secret)
		others := m.as(aResearcher).openedHTML(path)
		contains(t, others, "withheld", "startup-script")
		lacks(t, others+m.as(aViewer).do(http.MethodGet, path, "").body, secret)
		if !strings.HasPrefix(path, "/new") {
			lacks(t, m.as(aViewer).openedHTML(path), secret)
		}
	}
	stream, _ := m.as(aViewer).follow(paneOf("owned"))
	public := stream.String() + m.logs.String()
	for _, path := range []string{"/", "/wall", "/activity", "/activity.csv", "/queued-resources.csv", "/nodes.csv", "/api/v1/queued-resources", "/api/v1/nodes", "/api/v1/actions", "/templates", "/new"} {
		public += admin.do(http.MethodGet, path, "").body
	}
	lacks(t, public, secret)
	equal(t, len(admin.requests("q="+secret)), 0)
}

func TestTheAuditTrailTellsWhoDidWhatAndWhy(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("spot"), Tier: "spot"}, sim.Seed{Name: request("scripted"), State: "FAILED"})
	because := forceDelete("owned")
	because["reason"] = "=done with it"
	m.as(aViewer).refused(because, http.StatusForbidden, "permission")
	m.wantStatus(m.as(anOwner).submit(because), "succeeded", "")
	must(t, m.cloud.Preempt(request("spot")))
	must(t, m.cloud.Remove(request("scripted")))
	m.until("all is seen", func() bool { return m.find("spot").State == "SUSPENDED" && m.find("scripted").State == "" })

	exported := func(query string) (lines []string) {
		rows, err := csv.NewReader(strings.NewReader(m.do(http.MethodGet, "/activity.csv?"+query, "").body)).ReadAll()
		must(t, err)
		for _, row := range rows[1:] {
			lines = append(lines, strings.Join([]string{row[2], row[3], fleet.LastSegment(row[4]), row[5], row[6]}, "|"))
		}
		return lines
	}
	equal(t, exported("show=refused"), []string{aViewer + "|Force delete|owned|'=done with it|refused"})
	equal(t, exported("who=OWNER&since=1h"), []string{anOwner + "|Force delete|owned|'=done with it|succeeded"})
	equal(t, exported("q=scripted"), []string{"Outside the dashboard|Deleted|scripted||observed"})
	contains(t, strings.Join(exported("show=changes"), "\n"), "This dashboard|Deleted|owned", "Google|Suspended by Google|spot")
	equal(t, len(exported("until=2001-01-01"))+len(exported("project=next-auth")), 0)
}

func TestActivityPagesWithoutSkippingEventsOfOneMoment(t *testing.T) {
	w := running(t)
	w.stop()
	w.put(numbered(130)...)
	w.start()
	eventually(t, "all are seen", func() bool { return len(w.requests("limit=1000")) == 130 })
	first := w.page("/activity")
	equal(t, []int{first.Find("tbody tr").Length(), w.page(first.Find("a[rel=next]").AttrOr("href", "")).Find("tbody tr").Length()}, []int{100, 30})
}

func TestSinceYouLastLooked(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("rebuilt")}, sim.Seed{Name: request("lost")}, sim.Seed{Name: request("finished")}, sim.Seed{Name: request("steady")})
	sleeper := m.as(aViewer)
	equal(t, sleeper.textAt("/", "#recap"), "")
	m.cloud.Advance(step)
	for _, id := range []string{"rebuilt", "lost"} {
		must(t, m.cloud.Preempt(request(id)))
		m.until(id+" is dead", m.sees(id, "SUSPENDED"))
	}
	m.wantStatus(m.submit(forceDelete("finished")), "succeeded", "")
	m.put(sim.Seed{Name: request("rebuilt")})
	m.until("it is back", m.sees("rebuilt", "ACTIVE"))

	m.cloud.Advance(9 * time.Hour)
	contains(t, sleeper.textAt("/", "#recap"), "9h 00m ago", "1 is back")
	equal(t, []string{sleeper.textAt("/", "#recap [data-back] a"), sleeper.textAt("/", "#recap [data-ended-by=admin] a")}, []string{"rebuilt", "finished"})
	sleeper.post("/recap/dismiss", nil)
	equal(t, sleeper.textAt("/", "#recap"), "")
}

func TestAnAcknowledgementQuietsOneProblemForATime(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: requestIn(project, otherZone, "far")})
	raised := func(problem string) func() bool {
		return func() bool { return strings.Contains(m.textAt("/", "#attention > li:not(#known)"), problem) }
	}
	acknowledge := func(who site, subject, problem string) int {
		return who.post("/acknowledge", url.Values{"subject": {subject}, "problem": {problem}, "note": {"on it"}, "for": {"10 min"}}).status
	}
	must(t, m.cloud.AddSymptom(node("owned"), 0, "LOW_MEMORY", ""))
	m.cloud.SetUnreachable(project, otherZone, true)
	eventually(t, "both are raised", func() bool { return raised("Low memory")() && raised(otherZone)() })
	owner := m.as(anOwner)
	equal(t, acknowledge(owner, fleet.Location(project, otherZone), "Stale"), http.StatusForbidden)
	acknowledge(owner, request("owned"), "Low memory")
	acknowledge(m.site, fleet.Location(project, otherZone), "Stale")
	equal(t, raised("Low memory")() || raised(otherZone)(), false)
	contains(t, m.textAt("/", "#known"), "2 acknowledged", "on it", anOwner)
	m.wantAt("/", row("far")+" [data-stale]")

	must(t, m.cloud.SetHealth(node("owned"), "TIMEOUT", ""))
	eventually(t, "another problem is news", raised("Not responding"))
	m.cloud.Advance(10 * time.Minute)
	eventually(t, "the time runs out", raised(otherZone))
}
