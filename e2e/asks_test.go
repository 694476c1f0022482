package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

type ask struct{ ID, Target, Status string }

func (s site) asks(id, message string) ask {
	s.t.Helper()
	return decode[ask](s.t, s.postJSON("/asks", object{"target": request(id), "message": message}), http.StatusCreated)
}

func (s site) askStatus(a ask) string { return get[ask](s, "/asks/"+a.ID).Status }

func (s site) answers(a ask, body object) reply { return s.postJSON("/asks/"+a.ID+"/answer", body) }

// askRoutes are for an ask that none of the callers has made.
func askRoutes(id string) map[string]trial {
	request, lone := pageOf("owned")+"/ask", "/nodes/lab/"+zone+"/owned-node/ask"
	return map[string]trial{
		"GET /asks": {least: viewer}, "POST /asks/dismiss": {least: viewer}, "GET /api/v1/asks": {least: viewer}, "GET /api/v1/asks/:id": {viewer, "/api/v1/asks/" + id, ""},
		"GET /queued-resources/:project/:zone/:id/ask": {researcher, request, ""}, "POST /queued-resources/:project/:zone/:id/ask": {researcher, request, ""},
		"GET /nodes/:project/:zone/:id/ask": {researcher, lone, ""}, "POST /nodes/:project/:zone/:id/ask": {researcher, lone, ""},
		"POST /api/v1/asks": {least: researcher}, "DELETE /api/v1/asks/:id": {least: researcher}, "POST /asks/:id/withdraw": {least: researcher},
		"GET /asks/:id/keep": {owner, "/asks/" + id + "/keep", ""}, "POST /asks/:id/keep": {owner, "/asks/" + id + "/keep", ""},
		"POST /api/v1/asks/:id/answer": {owner, "/api/v1/asks/" + id + "/answer", ""},
	}
}

func TestAnAskIsNotifiedAndEveryoneSeesWhyItWasKept(t *testing.T) {
	m, chat := newTeam(t, sim.Seed{Name: request("owned")}), newInbox(t)
	m.policy.Webhooks, m.policy.ChatIDs = []fleet.Webhook{{Name: "chat", URL: chat.url, Slack: true}}, map[string]string{anOwner: "U1"}
	m.restart()
	asker, theOwner := m.as(aResearcher), m.as(anOwner)
	equal(t, theOwner.countAt(pageOf("owned"), "#do-ask"), 0)

	tooLong := strings.Repeat("é", 201)
	refused := asker.post(pageOf("owned")+"/ask", url.Values{"message": {tooLong}})
	equal(t, refused.html(t).Find("#message[aria-invalid]").AttrOr("value", ""), tooLong)
	for range 2 {
		equal(t, asker.post(pageOf("owned")+"/ask", url.Values{"message": {" <!channel>\n<b>deadline</b> "}, "key": {"k"}}).status, http.StatusSeeOther)
	}
	m.until("the owner is told", func() bool { return len(chat.all()) == 1 })
	contains(t, chat.all()[0].Text, "&lt;!channel&gt; &lt;b&gt;deadline", "<@U1>")
	contains(t, theOwner.textAt("/", "#asks-to-answer"), "researcher “<!channel> <b>deadline</b>”")
	equal(t, m.as(aViewer).countAt("/", ".asks"), 0)

	asked := get[list[ask]](asker, "/asks").Items[0]
	keep := "/asks/" + asked.ID + "/keep"
	equal(t, theOwner.post("/asks/"+asked.ID+"/withdraw", nil).status, http.StatusForbidden)
	equal(t, theOwner.post(keep, url.Values{"reason": {" "}}).status, http.StatusUnprocessableEntity)
	for range 2 {
		equal(t, theOwner.post(keep, url.Values{"reason": {"evals tonight"}}).status, http.StatusSeeOther)
	}
	late := m.post(keep, url.Values{"reason": {"a second opinion"}})
	contains(t, late.body, "has already answered", "a second opinion")

	aGuest := m.as(aViewer)
	aGuest.wantAt("/", row("owned")+" [data-ask=kept]")
	for path, part := range map[string]string{pageOf("owned"): "#ask", paneOf("owned"): "#timeline", "/activity": "main"} {
		contains(t, aGuest.textAt(path, part), "<b>deadline</b>", "evals tonight")
	}
	equal(t, aGuest.countAt(pageOf("owned"), "#timeline [data-ask]"), 2)
	contains(t, asker.textAt(pageOf("owned"), "#why-ask"), "ask for it again at")
	contains(t, asker.textAt("/", "#own-asks"), "Kept by owner “evals tonight”")
	asker.post("/asks/dismiss", url.Values{"ask": {asked.ID}})
	equal(t, asker.countAt("/", ".asks")+theOwner.countAt("/", ".asks")+len(m.actions()), 0)
}

func TestAReleaseHeedsProtectionAndOpensTheAskAgainIfItFails(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned"), Tier: "spot"})
	asker, theOwner, release := m.as(aResearcher), m.as(anOwner), object{"answer": "release"}
	kept := decode[rule](t, theOwner.postJSON("/keep-alives", object{"target": request("owned")}), http.StatusCreated)
	asked := decode[ask](t, asker.postJSON("/asks", object{"target": node("owned"), "message": "please"}), http.StatusCreated)
	equal(t, asked.Target, request("owned"))
	contains(t, theOwner.textAt(pageOf("owned")+"/delete", "main"), "Release owned?", "8 chips, 1 worker", "auto-requeue stops")

	theOwner.post(pageOf("owned")+"/edit", url.Values{"protected": {"on"}})
	contains(t, theOwner.textAt("/", "#asks-to-answer .why"), "protected")
	equal(t, theOwner.answers(asked, release).status, http.StatusForbidden)
	theOwner.post(pageOf("owned")+"/edit", url.Values{"was_protected": {"on"}})

	mend := m.cloud.Inject(sim.Fault{Method: "queuedResources.delete", Error: &sim.Status{Code: 7, Message: "Permission denied"}})
	equal(t, theOwner.answers(asked, release).status, http.StatusOK)
	equal(t, m.finished(m.actions()[0]).Status, "failed")
	equal(t, asker.askStatus(asked), "open")
	equal(t, get[rule](asker, "/keep-alives/"+kept.ID).Status, "running")

	mend()
	equal(t, decode[ask](t, theOwner.answers(asked, release), http.StatusOK).Status, "releasing")
	m.restart()
	asker.url = m.url
	m.until("it is released, and no longer kept alive", func() bool {
		return asker.askStatus(asked) == "released" && get[rule](asker, "/keep-alives/"+kept.ID).Status == "stopped"
	})
	equal(t, m.applied(createCall), 0)
	asker.wantAt("/", "#own-asks [data-ask=released]")
	asker.wantAt(pageOf("owned"), "#ask[data-ask=released]")
	m.cloud.Advance(24 * time.Hour)
	equal(t, asker.countAt("/", ".asks"), 0)
}

func TestALeaseAnswersAnAskForAsLongAsItStands(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")})
	asker, theOwner := m.as(aResearcher), m.as(anOwner)
	asked := asker.asks("owned", "please")
	contains(t, theOwner.textAt(theOwner.page("/").Find("#asks-to-answer [data-answer=lease]").AttrOr("href", "/missing"), ".asker"), "please")
	contains(t, theOwner.textAt(pageOf("owned"), "#ask"), "waiting for your answer")
	equal(t, theOwner.answers(asked, object{"answer": "lease"}).status, http.StatusBadRequest)
	equal(t, decode[ask](t, theOwner.answers(asked, object{"answer": " Lease", "until": "3h"}), http.StatusOK).Status, "leased")
	asker.post("/asks/dismiss", url.Values{"ask": {asked.ID}})

	moved := theOwner.postJSON("/leases", object{"target": request("owned"), "until": "5h"})
	contains(t, asker.textAt("/", "#own-asks"), "Lease set by owner · to be deleted at "+m.cloud.Now().Add(5*time.Hour).UTC().Format("Jan 2, 15:04"))
	equal(t, theOwner.countAt(pageOf("owned"), "#timeline:contains('Changed the answer')"), 0)
	theOwner.do(http.MethodDelete, moved.header.Get("Location"), "")
	equal(t, asker.askStatus(asked), "open")
}

func TestAHundredAsksTakeThreeRows(t *testing.T) {
	var seeds []sim.Seed
	for i := range 100 {
		seeds = append(seeds, sim.Seed{Name: request(fmt.Sprint("owned-", i))})
	}
	m := newTeam(t, seeds...)
	for i, seed := range seeds {
		_, _, err := m.db.AskFor(t.Context(), m.storedEntry(seed.Name).Resource, fleet.Asker{Name: fmt.Sprint("asker-", i/10), Message: "please"})
		must(t, err)
	}
	theOwner := m.as(anOwner)
	equal(t, theOwner.countAt("/", ".asks tr"), 3)
	equal(t, theOwner.textAt("/", ".asks a[href='/asks']"), "Show all 100")
	equal(t, theOwner.countAt("/asks", "[data-answer=release]"), 100)
}

func TestAnAskForWhatGKEManagesSaysWhereToGo(t *testing.T) {
	pool := sliceTarget("gke")
	w := withCompute(t, sim.ComputeSeed{Name: pool, Cluster: "research", NodePool: "tpus"})
	asked := decode[ask](t, w.postJSON("/asks", object{"target": pool, "message": "please"}), http.StatusCreated)
	contains(t, w.textAt("/", "#asks-to-answer [data-managed]"), "node pool tpus of the cluster research")
	equal(t, w.textAt("/", "#asks-to-answer [data-answer], #asks-to-answer .forbidden"), "Keep…")
	equal(t, w.answers(asked, object{"answer": "release"}).status, http.StatusConflict)
	equal(t, w.askStatus(asked), "open")
}
