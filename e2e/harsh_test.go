package e2e

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"testing"
)

// The main job, with every undocumented behaviour at its most awkward, in processes of their own.
func TestBrowserDoesTheMainJobAgainstTheHarshSimulator(t *testing.T) {
	t.Parallel()
	const project, id = "sim-project-1", "train"
	simulator := launch(t, nil, "sim", "--harsh", "--projects", "1", "--requests", "6")
	dashboard := launch(t, nil, "serve", "--project", project, "--endpoint", simulator.url, "--no-credentials", "--poll", "1s")
	control := func(route string, body object) {
		encoded, err := json.Marshal(body)
		must(t, err)
		equal(t, simulator.do(http.MethodPost, "/control/"+route, string(encoded)).status, http.StatusOK)
	}
	// Where there is no gcloud, the rest of the job is still tested.
	gcloudSees := func(args string, parts ...string) string {
		if _, err := exec.LookPath("gcloud"); err != nil {
			return ""
		}
		output, err := localGcloud(t, simulator.url, args+" --project="+project+" --zone="+zone).CombinedOutput()
		if err != nil {
			t.Fatalf("gcloud %s: %v\n%s", args, err, output)
		}
		contains(t, string(output), parts...)
		return string(output)
	}
	control("capacity", object{"zone": zone, "family": "v6e", "chips": 512})

	b := openBrowser(t, dashboard.url)
	b.whileWaiting = func() { control("advance", object{"by": "100ms"}) }
	b.open("/login?token=" + dashboard.token)
	b.await(`document.querySelectorAll("tr[data-id]").length === 6`)

	b.open("/new")
	b.fill("#zone", zone, "#id", id, "#type", "v6e-16", "#labels", "team=vision", "#startup_script", "echo resume", "#deadline", "1h")
	b.click("[name=tier][value=spot]")
	b.shows("#size", "16 chips")
	b.click("#submit")
	b.has(inState(row(id), "ACTIVE"))
	b.hasEvent(succeeded("create"))
	first := dashboard.find(id)

	b.click("#do-keep")
	b.click("#go")
	b.has(keptAlive)
	control("preempt", object{"name": requestIn(project, zone, id)})
	b.hasEvent("#timeline [data-verb=requeue][data-status=succeeded][data-actor=admin][data-rule-kind=keep-alive]")
	b.has(inState("#pane header", "ACTIVE"))
	b.await(`document.querySelectorAll("#pane .workers li.ok").length === 4`)
	equal(t, dashboard.find(id).CreateTime != first.CreateTime, true)
	equal(t, ids(dashboard.requests("q=team=vision")), []string{id})
	gcloudSees("queued-resources describe "+id, "state: ACTIVE", "spot: {}")
	gcloudSees("tpu-vm describe "+id, "startup-script: echo resume", "team: vision", "state: READY")

	b.click("#do-reset")
	b.confirm(id)
	b.hasEvent(succeeded("reset"))

	b.click("#do-delete")
	b.click("#force")
	b.confirm(id)
	b.hasEvent(succeeded("delete") + "[data-force]")
	b.lacks(row(id))
	lacks(t, gcloudSees("queued-resources list")+gcloudSees("tpu-vm list"), id+" ")
	equal(t, len(dashboard.actions()), 4)
}
