package e2e

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/signin"
	"tpuboard/internal/sim"
)

const scriptSecret = `TOKEN=s3cret-of-a-script <img src=x onerror=alert(1)>`

func scriptPart(id string) string { return pageOf(id) + "/parts/script" }

// readingLogs starts a world once the script has failed on one worker of each of a request's nodes.
func (w *world) readingLogs(id string) {
	w.t.Helper()
	w.scope.Telemetry = []fleet.Source{fleet.LogsSource}
	must(w.t, w.cloud.SetScript(request(id), sim.Script{Outcome: sim.ScriptFinished}))
	must(w.t, w.cloud.SetScript(request(id), sim.Script{Outcome: sim.ScriptFailed, Status: 2, Workers: []int{2}, Lines: []string{scriptSecret}}))
	w.start().synced()
	w.namesHostsOf(id)
}

func (w *world) namesHostsOf(id string) {
	w.t.Helper()
	eventually(w.t, "the hosts are named", func() bool {
		nodes := w.storedEntry(request(id)).Nodes
		for _, node := range nodes {
			if w.db.HostOf(node.Resource, 0).Name == "" {
				return false
			}
		}
		return len(nodes) > 0
	})
}

func TestGuarantee9AScriptsLinesReachOnlyAdminsAndTheOwnerOfThatIncarnation(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Type: "v6e-16", Age: time.Hour, Labels: map[string]string{"user": "own"}})
	m := team{w, startProvider(t)}
	w.policy = teamPolicy()
	w.auth.OIDC = &signin.OIDC{Issuer: m.provider.Issuer(), ClientID: m.provider.ClientID, ClientSecret: m.provider.ClientSecret}
	w.readingLogs("run")
	owner := m.as(anOwner)
	link := owner.page(scriptPart("run")).Find("[data-script=failed] .part-link").AttrOr("href", "")
	for _, allowed := range []site{owner, m.as(anAdmin)} {
		contains(t, allowed.textAt(link, "#part pre"), scriptSecret)
		equal(t, allowed.countAt(link, "#part img"), 0)
	}
	equal(t, owner.do(http.MethodGet, link, "").header.Get("Cache-Control"), "no-store")
	for _, other := range []site{m.as(aResearcher), m.as(aViewer)} {
		contains(t, other.textAt(scriptPart("run"), "#part"), "1 failed", "3 finished", "Failed with exit status 2 on 1 worker")
		lacks(t, other.body(scriptPart("run")), "s3cret", "script-lines")
		equal(t, other.status(link), http.StatusForbidden)
	}
	for _, worker := range []string{"4", "-1", "two"} {
		equal(t, owner.status(strings.Replace(link, "worker=2", "worker="+worker, 1)), http.StatusNotFound)
	}

	// Someone else uses the name. The first owner keeps the lines of theirs, and gets none of the next one's.
	m.remakeByScript("run", nil)
	contains(t, owner.textAt(link, "#part pre"), scriptSecret)
	equal(t, owner.status("/nodes/lab/"+zone+"/run/parts/script-lines"), http.StatusForbidden)

	w.stop()
	stored, err := os.ReadFile(w.dbPath)
	must(t, err)
	equal(t, strings.Contains(string(stored)+w.logs.String(), "s3cret-of-a-script"), false)
}

func TestGuarantee1OnlyTheScriptsOwnPartWaitsForGoogle(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Type: "v6e-16", Slices: 64, Age: time.Hour})
	w.poll = 200 * time.Millisecond
	w.readingLogs("run")
	release := w.hold(sim.Fault{Method: sim.MethodEntries})
	w.wantAt(pageOf("run"), "#script .part-link")
	w.wantAt(paneOf("run"), "#script .part-link")
	release()
	page := w.page(scriptPart("run"))
	equal(t, textOf(page.Find(".script-summary")), "64 failed192 finished")
	equal(t, page.Find("[data-script]").First().AttrOr("data-script", ""), "failed")
	equal(t, page.Find("[data-script] .workers a").Length(), 256)
}

func TestTheScriptsPartSaysHowToTurnLogsOn(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")}).start().synced()
	contains(t, w.textAt(scriptPart("run"), "[data-part-state=off]"), "--source")
	w.cloud.SetAccess(project, sim.LoggingAPI, sim.Forbidden)
	w.scope.Telemetry = []fleet.Source{fleet.LogsSource}
	w.restart()
	eventually(t, "the role is named", func() bool {
		return strings.Contains(w.textAt(scriptPart("run"), "[data-part-state=off]"), "roles/logging.viewer")
	})
	equal(t, w.cloud.CallCount("nodes.getGuestAttributes"), 0)
}

func TestBrowserOpensAScriptsOutcomeAndThenItsLines(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Type: "v6e-16", Age: time.Hour})
	w.readingLogs("run")
	b := w.browse(paneOf("run"))
	release := w.hold(sim.Fault{Method: sim.MethodEntries})
	b.click("#script summary")
	b.shows("#script [data-part-state=loading]", "Asking Cloud Logging")
	release()
	b.shows("#script [data-script=failed]", "exit status 2")

	mend := w.cloud.Inject(sim.Fault{Method: sim.MethodEntries, Error: sim.Unavailable()})
	b.click("#script-lines-0 summary")
	b.has("#script-lines-0 [data-part-state=failed]")
	mend()
	b.click("#script-lines-0 [data-again]")
	b.shows("#script-lines-0 pre", "s3cret-of-a-script <img")
	b.has("#pane #script [data-script=finished]")
}
