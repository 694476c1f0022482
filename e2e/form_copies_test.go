package e2e

import (
	"net/url"
	"testing"

	"tpuboard/internal/sim"
)

func TestATemplateKeepsItsAuthorsZoneAndSharesItsScriptOnlyIfAsked(t *testing.T) {
	m := newTeam(t)
	b := m.browseAs(anOwner, "/new")
	b.fill("#type", "v6e-8", "#startup_script", "echo shared")
	value[string](b, element("#metadata")+`.value = "token=s3cret"`)
	b.click("#save-template")
	b.fill("dialog[open] #template_name", "open")
	b.click("#share-script")
	b.click("#go")
	b.shows("#templates", "open")
	m.as(anOwner).post("/templates", url.Values{
		"template_name": {"closed"}, "project": {project}, "startup_script": {"echo s3cret"}, "deadline": {"2091-05-02 5pm"}, "timezone": {"Asia/Kolkata"},
	})

	reader := m.as(aResearcher)
	open, closed := reader.page("/new?template=1"), reader.page("/new?template=2")
	equal(t, open.Find("#startup_script").Text(), "echo shared")
	lacks(t, open.Text()+closed.Text(), "s3cret")
	preview := reader.post("/new/preview", url.Values{
		"project": {project}, "zone": {zone}, "id": {"run"}, "type": {"v6e-8"}, "tier": {"spot"},
		"deadline": {closed.Find("#deadline").AttrOr("value", "")}, "timezone": {"America/Toronto"},
	}).html(t)
	equal(t, textOf(preview.Find("[data-typed-time=deadline]")), "2091-05-02 17:00 Asia/Kolkata")
	contains(t, textOf(preview.Find("#equal-command")), "2091-05-02T11:30:00Z")
}

func TestBrowserSendsNoRunTimeAfterLeavingFlexStart(t *testing.T) {
	w := running(t)
	b := w.browse("/new")
	b.fill("#zone", zone, "#id", "switched", "#type", "v6e-8", "#deadline", "2091-05-02 5pm UTC+5:30")
	b.click("[name=tier][value=flex-start]")
	b.fill("#run_time", "2h")
	b.click("[name=tier][value=spot]")
	b.lacks("#run_time")
	b.shows("#note-tier .hint", "run time")
	b.shows("[data-typed-time=deadline]", "17:00 UTC+5:30")
	b.click("#submit")
	b.has(row("switched"))
	w.wantStatus(w.actions()[0], "succeeded", "")
	sent := string(w.cloud.Calls(createCall)[0].Body)
	contains(t, sent, "2091-05-02T11:30:00Z")
	lacks(t, sent, "runDuration")
}

func TestCopiesNameAChangedNodeIDAndLeaveTheDefaultRuntimeOpen(t *testing.T) {
	w := running(t, sim.Seed{Name: request("other")})
	made := func(id, nodeID, runtime string) string {
		w.post("/new", url.Values{"project": {project}, "zone": {zone}, "id": {id}, "node_id": {nodeID}, "type": {"v6e-8"}, "tier": {"spot"}, "runtime": {runtime}})
		return w.finished(w.actions()[0]).ID
	}
	runtimeOfRetry := func(id string) string { return w.page("/new?retry="+id).Find("#runtime").AttrOr("value", "missing") }
	equal(t, runtimeOfRetry(made("run", "trainer", "")), "")
	equal(t, runtimeOfRetry(made("pinned", "", "tpu-ubuntu2204-base")), "tpu-ubuntu2204-base")

	w.until("it is listed", func() bool { return w.find("run").ID != "" })
	clone := w.page("/new?clone=lab/" + zone + "/run")
	equal(t, []string{clone.Find("#node_id").AttrOr("value", ""), clone.Find("#runtime").AttrOr("value", "missing")}, []string{"trainer-copy1", ""})
	contains(t, textOf(clone.Find(".notes")), "trainer-copy1")
}
