package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func (w *world) creatorOf(id string) string {
	return get[struct{ Creator string }](w.site, "/fleet/"+request(id)).Creator
}

// readsLog waits until the audit log has been read a minute from now.
func (w *world) readsLog() {
	w.t.Helper()
	w.polls(1)
	w.cloud.Advance(time.Minute)
	eventually(w.t, "the audit log is read", func() bool {
		feed, _ := w.db.Feeds().TelemetryOf(fleet.LogsSource, project)
		return feed.LastSuccess.Equal(w.db.Now())
	})
}

func withLogs(w *world) { w.scope.Telemetry = []fleet.Source{fleet.LogsSource} }

func TestTheAuditLogSaysWhoMadeResetAndDeletedIt(t *testing.T) {
	box := newInbox(t)
	m := newTeamWith(t, func(w *world) {
		withLogs(w)
		w.policy.Webhooks = []fleet.Webhook{{Name: "plain", URL: box.url}}
		w.put(sim.Seed{Name: request("run"), Creator: aResearcher, Age: 30 * time.Hour, Metadata: map[string]string{"token": "a-secret"}})
	})
	m.readsLog()
	creator := m.as(aResearcher)
	equal(t, []string{m.creatorOf("run"), m.find("run").Owner}, []string{aResearcher, aResearcher})
	equal(t, ids(m.requests("q=researcher@")), []string{"run"})
	contains(t, m.textAt(pageOf("run"), "#facts"), "Created by", aResearcher+" with gcloud")
	contains(t, m.do(http.MethodGet, "/fleet.csv", "").body, ",creator,", ",,"+aResearcher+",10.")
	contains(t, creator.do(http.MethodGet, pageOf("run")+"/parts/raw", "").body, "a-secret")
	lacks(t, m.as(anOwner).do(http.MethodGet, pageOf("run")+"/parts/raw", "").body, "a-secret")
	equal(t, m.countAt("/activity?who=owner@", "tr[data-event]"), 0)

	must(t, m.cloud.ResetBy(request("run"), anOwner))
	m.readsLog()
	must(t, m.cloud.RemoveBy(request("run"), anOwner))
	m.readsLog()
	m.until("its owner is told", box.has("deleted run"))
	equal(t, slices.Contains(box.events(), "reset run"), true)
	contains(t, m.textAt(pageOf("run"), "#timeline"), "Reset", "By "+anOwner+" with gcloud", "Created by "+aResearcher)
	equal(t, m.textAt(pageOf("run"), "#deleter"), anOwner)
	contains(t, m.textAt("/history", `tr[data-id="run"]`), "by "+aResearcher, "by "+anOwner)
	equal(t, m.countAt("/activity?who=owner@", "tr[data-event]"), 2)
	contains(t, m.do(http.MethodGet, "/activity.csv?who=owner@", "").body, anOwner+",Deleted,", anOwner+",Reset,")
}

func TestWhatTpuboardDoesKeepsThePersonWhoAsked(t *testing.T) {
	const runsAs = "operator@lab.example" // who has a role, and must gain nothing
	m := newTeamWith(t, func(w *world) {
		withLogs(w)
		w.cloud.SetCaller(runsAs)
		w.cloud.SetQuirks(sim.Quirks{Logging: sim.LoggingQuirks{NodeEntries: "caller"}})
		w.put(sim.Seed{Name: request("again"), State: "FAILED", Creator: aResearcher, Age: time.Hour})
	})
	m.readsLog()
	m.wantStatus(m.submit(verb("requeue", request("again"))), "succeeded", "")
	owner := m.as(anOwner)
	m.wantStatus(owner.submit(create("here")), "succeeded", "")
	m.until("it runs", m.sees("here", "ACTIVE"))
	m.wantStatus(owner.submit(verb("reset", request("here"))), "succeeded", "")
	m.readsLog()
	equal(t, []string{m.creatorOf("again"), m.find("again").Owner, m.creatorOf("here")}, []string{aResearcher, aResearcher, anOwner})

	m.wantStatus(owner.submit(forceDelete("here")), "succeeded", "")
	m.readsLog()
	equal(t, m.textAt(pageOf("here"), "#deleter"), anOwner)
	equal(t, m.countAt(pageOf("here"), "#timeline .from-log"), 0)
	for _, page := range []string{pageOf("here"), pageOf("again"), "/history", "/activity"} {
		lacks(t, m.textAt(page, "main"), runsAs)
	}
}

func TestForbiddenLogsAreNoAlarmAndCheckSaysHowToAllowThem(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Creator: aResearcher, Age: time.Hour})
	withLogs(w)
	w.cloud.SetAccess(project, sim.LoggingAPI, sim.Forbidden)
	w.start().synced()
	eventually(t, "logs are off", func() bool { return w.sources()[0].Feeds["logs"].Status == "off" })
	equal(t, []bool{w.sources()[0].Stale, w.find("run").Stale, w.creatorOf("run") != ""}, []bool{false, false, false})
	equal(t, strings.Contains(w.logs.String(), "level=ERROR"), false)

	output, ok := run(t, serviceAccountKey(t, http.StatusOK), "check", "--project", project, "--endpoint", w.endpoint)
	equal(t, ok, true)
	contains(t, output, "off   lab: A permission is missing [Cloud Logging]", "--role=roles/logging.viewer", "Reading works.")
}
