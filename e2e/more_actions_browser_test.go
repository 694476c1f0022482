package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
)

func paneOf(id string) string { return "/?open=lab/" + zone + "/" + id }

func TestBrowserRequeuesInOneClickOrAsksForANewDeadline(t *testing.T) {
	w := running(t, sim.Seed{Name: request("dead"), State: "SUSPENDED", Tier: "spot", Labels: map[string]string{"a": "b"}, Metadata: map[string]string{"c": "d"}})
	w.cloud.SetCapacity(zone, "v5p", 0)
	late := object{"verb": "create", "target": request("late"), "spec": spec("v5p-8")}
	late["spec"].(object)["queueingPolicy"] = object{"validUntilTime": text.GoogleTime(w.cloud.Now().Add(time.Minute))}
	w.wantStatus(w.submit(late), "succeeded", "")
	w.cloud.Advance(2 * time.Minute)

	b := w.browse(paneOf("dead"))
	b.click("#do-requeue")
	b.has(inState("#pane header", "ACTIVE"))

	b.click(row("late") + " a.name")
	b.shows("#pane", "deadline passed")
	b.click("#do-requeue")
	b.shows("dialog .fault", "has passed")
	equal(t, w.cloud.State(request("late")), "FAILED")
	b.fill("dialog #deadline", "90m")
	b.click("#go")
	b.has(inState("#pane header", "WAITING_FOR_RESOURCES"))
	equal(t, w.sent().QueueingPolicy.ValidUntilDuration, "5400s")
}

func TestBrowserClonesToAnotherProjectAndSavesATemplate(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Type: "v6e-16", Slices: 2, Tier: "spot", Labels: map[string]string{"team": "rl"}})
	w.cloud.AddProject("other")
	w.scope.Projects = append(w.scope.Projects, "other")
	b := w.start().synced().browse(paneOf("run"))
	b.click("#do-clone")
	b.shows("#equal-command", "create run-copy1")
	b.choose("#project", "other")
	b.fill("#zone", otherZone, "#runtime", "v2-alpha-tpuv5")
	b.shows("#field-runtime", "made for v5p")
	b.fill("#runtime", "v2-alpha-tpuv6e")

	b.click("#save-template")
	b.fill("dialog[open] #template_name", "RL <pair>")
	b.click("#go")
	b.shows("#templates", "RL <pair>")
	b.open("/new")
	b.click("#templates a.button")
	b.shows("#size", "32 chips, 8 workers")
	b.click("#submit")
	b.has(inState(row("run-copy1"), "ACTIVE"))
	clone := w.find("run-copy1")
	equal(t, []string{clone.Project, clone.Zone, clone.Tier, tpuspec.FirstNode(w.sent()).Labels["team"]}, []string{"other", otherZone, "spot", "rl"})

	w.restart()
	contains(t, w.post("/templates", url.Values{"template_name": {" rl  <PAIR> "}}).body, "already has a template")
	equal(t, w.post(w.page("/templates").Find("main form").AttrOr("action", ""), nil).status, http.StatusSeeOther)
	equal(t, w.page("/new").Find("#templates").Length(), 0)
}

func TestBrowserStartsMaintenanceOnChosenNodes(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Slices: 2})
	w.announceMaintenance("run-0", "run-1")
	b := w.browse(paneOf("run"))
	b.shows("#pane .maintenance", "Over by")
	b.click("#do-maintain")
	b.click("dialog [value=run-1]")
	b.confirm("run")
	b.hasEvent(succeeded("maintain"))
	b.await(`document.querySelectorAll("#pane .maintenance").length === 1`)
	equal(t, strings.TrimSpace(string(w.cloud.Calls("queuedResources.performMaintenanceQueuedResource")[0].Body)), `{"nodeNames":["run-1"]}`)
}

func TestBrowserMaintainsStopsStartsAndDeletesALoneNode(t *testing.T) {
	w := running(t, sim.Seed{Name: node("lone")}, sim.Seed{Name: node("pod"), Type: "v6e-16"}, sim.Seed{Name: request("queued")})
	contains(t, w.textAt("/nodes/lab/"+zone+"/pod", "#why-stop"), "single TPU")
	contains(t, w.textAt("/nodes/lab/"+zone+"/queued", "#why-stop"), "queued resource")
	w.refused(verb("delete", node("queued")), http.StatusConflict, "state")
	w.announceMaintenance("lone")

	b := w.browse("/nodes")
	b.click(row("lone") + " a.name")
	b.click("#do-maintain")
	b.confirm("lone")
	b.hasEvent(succeeded("maintain"))
	b.click("#do-stop")
	b.confirm("lone")
	b.click("#do-start")
	b.click("dialog[open] #go")
	b.hasEvent(succeeded("start"))
	b.has(inState(row("lone"), "READY"))
	b.click("#do-delete")
	b.confirm("lone")
	b.lacks(row("lone"))
	equal(t, w.cloud.State(node("lone")), "")
}

func TestBrowserActsOnASelection(t *testing.T) {
	w := running(t, append(numbered(2), sim.Seed{Name: request("live"), Type: "v6e-16"})...)
	b := w.browse("/")
	act := func(verb string) {
		b.open("/")
		b.click("#pick-page")
		b.click("#bulk-" + verb)
	}
	b.click(row("run-0") + " [name=pick]")
	w.put(sim.Seed{Name: request("a-newcomer"), State: "FAILED"})
	b.has(inState(row("a-newcomer"), "FAILED"))
	b.shows("#picked", "1 selected")
	equal(t, value[string](b, `document.querySelector("[name=pick]:checked").closest("tr").dataset.id`), "run-0")

	act("reset")
	b.shows("dialog", "16 chips, 4 workers")
	b.has(`#skipped[data-count="3"]`)
	b.confirm("reset 1 running")
	b.has(inBatch(1, "succeeded"))

	act("requeue")
	b.click("dialog[open] #go")
	b.has(inBatch(3, "succeeded"))
	w.until("all run", func() bool { return len(w.requests("state=ACTIVE")) == 4 })

	act("delete")
	b.click("dialog[open] #force")
	b.confirm("delete 4 running")
	b.has(inBatch(4, "succeeded"))
	equal(t, len(w.requests("")), 0)
}

const pastedScript = `export ZONE=us-east5-a
gcloud alpha compute tpus queued-resources create first --node-id first --zone $ZONE \
  --accelerator-type v6e-8 --runtime-version v2-alpha-tpuv6e --tags ssh --best-effortt
`

func TestBrowserPastesAndCannotBuyOnDemandByAccident(t *testing.T) {
	w := running(t)
	b := w.browse("/new")
	b.click("#paste-box summary")
	b.fill("#text", pastedScript)
	b.click("#read")
	b.shows(".notes", "--best-effortt")
	b.await(`tags.value === "ssh" && tags.checkVisibility()`)
	b.click("#submit")
	b.shows("#field-tier", "Choose a tier")
	b.click("#more-tiers summary")
	b.click("[name=tier][value=best-effort]")
	b.shows("#equal-command", "--best-effort")
	b.click("#submit")
	b.shows(row("first"), "Best effort")
	// Until it has settled the pane grows, and a click can miss.
	b.has(row("first") + " [data-healthy]")
	b.hasEvent(succeeded("create"))
	b.click("#as-gcloud summary")
	b.shows("#as-gcloud", "--tags=ssh")
}

func TestImportGivesADraftForEachCreateAndCreatesNothing(t *testing.T) {
	w := running(t)
	two := strings.ReplaceAll(pastedScript+strings.ReplaceAll(pastedScript, "first", "second"), "effortt", "effort")
	type imported struct {
		Requests []struct {
			Target string
			Spec   object
		}
		Problems []struct{ Message string }
	}
	answer := w.do(http.MethodPost, "/api/v1/import", two, "Content-Type", "text/plain")
	contains(t, answer.body, `"problems":[]`)
	got := decode[imported](t, answer, http.StatusOK)
	equal(t, []string{got.Requests[0].Target, got.Requests[1].Target}, []string{request("first"), request("second")})
	contains(t, decode[imported](t, w.do(http.MethodPost, "/api/v1/import", pastedScript), http.StatusOK).Problems[0].Message, "--best-effortt")
	equal(t, w.post("/new/paste", url.Values{"text": {two}}).html(t).Find(".draft").Length(), 2)
	equal(t, w.post("/new/paste", url.Values{"text": {two}, "draft": {"1"}}).html(t).Find("#id").AttrOr("value", ""), "second")
	equal(t, w.do(http.MethodPost, "/api/v1/import", strings.Repeat(" ", 1<<20+1), "Expect", "100-continue").status, http.StatusRequestEntityTooLarge)
	equal(t, len(w.actions()), 0)

	w.wantStatus(w.submit(object{"verb": "create", "target": got.Requests[1].Target, "spec": got.Requests[1].Spec}), "succeeded", "")
}

func TestTheFormWarnsBeforeItIsSent(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("taken")})
	w.cloud.AddReservation(project, zone, "ours", "v6e", 64)
	w.start().synced()
	draft := url.Values{
		"project": {project}, "zone": {zone}, "id": {"taken"}, "type": {"v6e-8"}, "tier": {"reserved"}, "deadline": {"2020-01-01 10:00"},
		"timezone": {"Europe/Berlin"}, "data_disks": {"projects/lab/zones/europe-west4-a/disks/far"},
	}
	eventually(t, "the reservation is offered", func() bool {
		return w.post("/new/preview", draft).html(t).Find("#list-reservation [value=ours]").Length() == 1
	})
	notes := w.post("/new/preview", draft).html(t)
	contains(t, textOf(notes.Find("#note-id")), "already exists")
	contains(t, textOf(notes.Find("#note-deadline")), "2020-01-01 10:00 Europe/Berlin, has passed")
	contains(t, textOf(notes.Find("#note-data_disks")), "far is in europe-west4-a")
}

func TestBrowserKeepsASelectionAcrossSearchesAndThePane(t *testing.T) {
	b := running(t, numbered(52)...).browse("/?sort=name")
	b.click(row("run-0") + " [name=pick]")
	b.click("#next")
	b.shows(row("run-51"), "run-51")
	b.shows("#picked", "1 selected, 1 not shown")
	b.fill("#search", "nothing-like-it")
	b.shows("main", "No request matches")
	b.click("#clear-filters")
	b.await(`document.querySelector("#search").value === "" && document.querySelector("#picked").textContent === "1 selected"`)
	b.fill("#search", "run-2")
	b.shows("#picked", "1 selected, 1 not shown")
	b.click(row("run-2") + " [name=pick]")
	b.click(row("run-2") + " a.name")
	b.shows("#pane", "run-2")
	b.lacks(row("run-1"))
	b.click("#bulk-delete")
	b.await(`[...document.querySelectorAll("#picks-idle b")].map((b) => b.textContent).sort().join() === "run-0,run-2"`)
	b.click("dialog [data-cancel]")
	b.click("#bulk [type=reset]")
	b.lacks("[name=pick]:checked")
}
