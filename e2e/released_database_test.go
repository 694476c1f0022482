package e2e

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/sim"
)

// releasedWords puts back the first release's wording of sentences that are meant for people, which may change.
var releasedWords = strings.NewReplacer(
	"option to start, and cancel", "that is active, and delete", "if it is preempted", "if Google ends it",
	"'s race", "'s zone race", "'s auto-requeue", "'s keep-alive",
)

// stateWords has the first release's words for states in a timeline, each followed by today's.
var stateWords = []string{
	"Active, after", "Started, after", "Ready, after", "Started, after", "seen: Active", "seen: Running", "seen: Ready", "seen: Running",
	"First seen: Provisioning", "Created", "Failed, no capacity, after 44m", "Expired, no capacity, after 44m",
	"Being suspended by Google", "Being preempted", "Suspended by Google", "Preempted", "Suspended by a user", "Ended by a person",
	"m active", "m running", "m ready", "m running", "m creating", "m being created", "m suspending", "m ending", "m suspended", "m preempted",
}

func TestReleasedDatabaseGivesTheSameJSONAndCSV(t *testing.T) {
	w := format2AsStored(t)
	for range 2 { // the second start meets a file that is already migrated
		for file, path := range map[string]string{
			"requests.json": "/queued-resources?deleted=true", "nodes.json": "/nodes?deleted=true", "sources.json": "/sources", "capacity.json": "/capacity",
			"actions.json": "/actions", "keep-alives.json": "/keep-alives", "races.json": "/races",
			"stopped-keep-alive.json": "/keep-alives/8eb267a0-44ef-4322-b433-08f4ddc3d534",
		} {
			keepsJSON(t, "format2/"+file, releasedWords.Replace(w.body("/api/v1"+path)))
		}
		for file, path := range map[string]string{
			"requests.csv": "/queued-resources.csv?sort=name", "nodes.csv": "/nodes.csv?sort=name", "activity.csv": "/activity.csv",
			"chip-hours.csv":                "/capacity/use.csv?since=2025-06-02",
			"chip-hours-before-the-gap.csv": "/capacity/use.csv?since=2025-06-02T01:00:00Z&until=2025-06-02T03:30:00Z",
		} {
			keepsCSV(t, "format2/"+file, w.body(path))
		}
		w.restart()
	}
}

func TestReleasedDatabaseGivesTheSameTimelinesAndTables(t *testing.T) {
	w := format2AsStored(t)
	var timelines []string
	for _, found := range slices.Concat(w.requests("deleted=true"), w.nodes("deleted=true")) {
		path := "/queued-resources/"
		if strings.Contains(found.Name, "/nodes/") {
			path = "/nodes/"
		}
		path += found.Project + "/" + found.Zone + "/" + found.ID
		for _, line := range w.page(path).Find("#timeline dd").EachIter() {
			timelines = append(timelines, path+" | "+line.Prev().Find("time").AttrOr("datetime", "")+" | "+releasedWords.Replace(textOf(line)))
		}
	}
	keepsLines(t, "format2/timelines.txt", timelines, stateWords...)

	// Only figures and addresses are held, so the words around them may change.
	figure := regexp.MustCompile(`\S*[\d@]\S*`)
	var rows []string
	for _, path := range []string{"/capacity/waits", "/capacity/use?by=owner", "/history"} {
		for _, row := range w.page(path).Find("tbody tr, tfoot tr").EachIter() {
			cells := row.Find("td").Map(func(_ int, cell *goquery.Selection) string { return textOf(cell) })
			figures := figure.FindAllString(strings.Join(cells, " "), -1)
			rows = append(rows, strings.TrimSpace(path+" "+row.AttrOr("data-id", ""))+" | "+strings.Join(figures, " "))
		}
	}
	// The page now rounds to whole dollars. chip-hours.csv holds the cents.
	keepsLines(t, "format2/tables.txt", rows, "$3.93", "$4", "$63.43", "$63")
}

func TestReleasedDatabaseShowsWhatPeopleSavedAndWhatZonesOffer(t *testing.T) {
	w := format2AsStored(t)
	contains(t, w.textOpened(pageOf("train"), "main"), "vision-team@example.org", "Long run, do not delete", "Batch size lowered", "The worker ran out of memory", "test-value")
	w.refused(forceDelete("train"), http.StatusForbidden, "permission")
	contains(t, w.textAt("/templates", "main"), "Small spot", format2Person)
	contains(t, w.textAt("/account", "main"), "for a test", "corridor")
	contains(t, w.textAt("/capacity", "#reservations"), "lab-block")
	equal(t, w.page("/autopilot").Find("#janitors form[action$='/stop']").Length(), 1)

	form := w.page("/new?template=1")
	equal(t, []string{
		form.Find("#zone").AttrOr("value", ""), form.Find("#type").AttrOr("value", ""), form.Find("[name=tier][checked]").AttrOr("value", ""), form.Find("#startup_script").Text(),
	}, []string{zone, "v6e-8", "spot", "echo template"})
	equal(t, form.Find("[data-zone='"+otherZone+"']").Length(), 1) // its catalogue lists the type

	equal(t, w.page("/new?clone=lab/"+zone+"/preempted").Find("#startup_script").Text(), "echo preempted")
	equal(t, w.submit(verb("requeue", request("half-requeued")), "Idempotency-Key", "requeue-1").ID, format2HalfRequeue)
}

// putAsStored gives the simulator the very incarnations that the file has, though without their metadata and tags.
func (w *world) putAsStored(ids ...string) {
	w.t.Helper()
	var stored list[struct {
		Name, ID, State, Tier, AcceleratorType string
		Labels                                 map[string]string
		CreateTime, DeleteTime                 time.Time
	}]
	must(w.t, json.Unmarshal([]byte(testdata(w.t, "format2/requests.json")), &stored))
	for _, r := range stored.Items {
		if slices.Contains(ids, r.ID) && r.DeleteTime.IsZero() {
			w.put(sim.Seed{Name: r.Name, State: r.State, Tier: r.Tier, Type: r.AcceleratorType, Labels: r.Labels, Age: format2Time.Sub(r.CreateTime)})
		}
	}
}

// wantCreatedAsStored wants one create of a request, with the spec that it was first made with.
func (w *world) wantCreatedAsStored(id string) sim.Call {
	w.t.Helper()
	calls := slices.DeleteFunc(w.cloud.Calls("queuedResources.create"), func(call sim.Call) bool { return call.Name != request(id) })
	equal(w.t, len(calls), 1)
	keepsJSON(w.t, "format2/create-"+id+".json", string(calls[0].Body))
	return calls[0]
}

func TestReleasedRequeuesFinishWithTheirSpecs(t *testing.T) {
	w := format2World(t)
	w.putAsStored("to-requeue")
	w.start()
	for id, actionID := range map[string]string{"to-requeue": format2UnsentRequeue, "half-requeued": format2HalfRequeue} {
		w.wantStatus(w.action(actionID), "succeeded", "")
		w.until(id+" runs", w.sees(id, "ACTIVE"))
		equal(t, w.find(id).Owner, "admin")
	}
	w.wantCreatedAsStored("to-requeue")
	equal(t, w.wantCreatedAsStored("half-requeued").RequestID, format2CreateRequestID)
	deletes := w.cloud.Calls("queuedResources.delete")
	equal(t, len(deletes), 1)
	equal(t, deletes[0].Force, false)
}

func TestReleasedRulesGoOnWorking(t *testing.T) {
	w := format2World(t)
	w.cloud.SetCapacity(zone, "v5p", 0)
	w.cloud.SetCapacity(otherZone, "v5p", 0)
	w.putAsStored("kept", "racer", "stockout")
	w.start()

	w.cloud.SetCapacity(otherZone, "v5p", 4)
	w.until("the race is won", func() bool {
		return get[rule](w.site, "/races/"+format2Race).Winner == requestIn(project, otherZone, "racer")
	})
	w.until("the other zone's request is deleted", func() bool { return w.cloud.State(request("racer")) == "" })

	before := w.find("kept").CreateTime
	must(t, w.cloud.Preempt(request("kept")))
	w.until("the keep-alive brings it back", func() bool {
		kept := w.find("kept")
		return kept.State == "ACTIVE" && kept.CreateTime != before
	})
	equal(t, get[rule](w.site, "/keep-alives/"+format2KeepAlive).Status, "running")
	equal(t, w.find("kept").Tier, "spot")

	// It failed about six hours before the file's time, and the janitor waits for a day.
	equal(t, w.cloud.State(request("stockout")), "FAILED")
	w.cloud.Advance(19 * time.Hour)
	w.until("the janitor deletes it", func() bool { return w.cloud.State(request("stockout")) == "" })
}

func TestReleasedSessionTokenDisplayLinkAndMessageStillWork(t *testing.T) {
	w, box := newWorld(t), newInbox(t)
	w.hold(sim.Fault{})
	address := format2Binary(w, box.url).url
	nobody := site{t: t, url: address}
	equal(t, nobody.status("/wall"), http.StatusSeeOther)

	contains(t, site{t: t, url: address, cookie: format2Cookie(t, "tpuboard", format2Session)}.textAt("/account", "main"), format2Person, "for a test")
	equal(t, ids(site{t: t, url: address, token: format2Token}.requests("mine=true")), []string{"expired", "preempted", "waiting"})
	for _, screen := range []site{nobody.screen(format2Display), {t: t, url: address, cookie: format2Cookie(t, "tpuboard-display", format2Display)}} {
		equal(t, []int{screen.status("/wall"), screen.status("/")}, []int{http.StatusOK, http.StatusSeeOther})
	}

	isStored := func(got delivery) bool { return got.header.Get("Tpuboard-Id") == format2Message }
	eventually(t, "the undelivered message arrives", func() bool { return slices.ContainsFunc(box.all(), isStored) })
	keepsJSON(t, "format2/message.json", string(box.all()[slices.IndexFunc(box.all(), isStored)].body))
}
