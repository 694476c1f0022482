package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

const laterZone = "us-east1-d"

func raceOption(target, acceleratorType, after string) object {
	return object{"target": target, "spec": spec(acceleratorType), "after": after}
}

// startWaitingRace starts one that no zone has room for.
func (w *world) startWaitingRace(again bool, options ...object) (id string) {
	for _, place := range []string{zone, otherZone, laterZone} {
		w.cloud.SetCapacity(place, "v6e", 0)
	}
	return decode[rule](w.t, w.postJSON("/races", object{"entrants": options, "again": again}), http.StatusCreated).ID
}

func (w *world) untilShown(path, selector string, count int) {
	w.t.Helper()
	w.until(path+" has "+selector, func() bool { return w.countAt(path, selector) == count })
}

func TestARaceIsOneRowUntilItsWinnerTakesItsPlace(t *testing.T) {
	w := running(t, sim.Seed{Name: request("other")})
	winner := requestIn(project, otherZone, "sweep")
	id := w.startWaitingRace(true,
		raceOption(request("sweep"), "v6e-8", ""), raceOption(winner, "v6e-16", ""), raceOption(requestIn(project, laterZone, "sweep"), "v6e-32", "2h"))
	page, raceRow := "/races/"+id, `tr[data-race="`+id+`"]`
	equal(t, w.countAt("/", raceRow), 1)
	w.untilShown(page, "[data-state=WAITING_FOR_RESOURCES]", 2)
	w.restart()

	equal(t, w.countAt("/", ".listing tbody tr"), 2)
	contains(t, w.textAt("/", raceRow), "sweep", "Waiting", "3 types", "32", "3 zones", "2 waiting · 1 later")
	contains(t, w.textAt("/", "#total-waiting"), "32 chips", "1 race")
	equal(t, w.textAt("/wall", ".figure.wait b"), "32")
	equal(t, w.countAt("/wall", ".panel footer .wait"), 1)
	equal(t, w.textAt("/wall?zone="+zone, ".figure.wait b"), "8")
	lacks(t, w.textAt("/wall", ".news"), "sweep")
	for query, want := range map[string]int{"zone=" + laterZone: 1, "type=v6e-16": 1, "state=waiting": 1, "q=SWEEP": 1, "sort=-chips": 1, "state=running": 0, "zone=" + laterZone + "&type=v6e-8": 0} {
		if got := w.countAt("/?"+query, raceRow); got != want {
			t.Errorf("%s lists the race %d times", query, got)
		}
	}
	w.wantAt("/", "[name=zone][value="+laterZone+"]")
	contains(t, w.textAt("/?open=races/"+id, "#pane [data-zone="+laterZone+"]"), "v6e-32", "On demand", project, "starts waiting in")
	w.wantAt(pageOf("sweep"), `#race-line a[href="`+page+`"]`)
	equal(t, strings.Count(w.do(http.MethodGet, "/fleet.csv?q=sweep", "").body, "WAITING_FOR_RESOURCES"), 2)
	equal(t, get[list[struct{ Race string }]](w.site, "/fleet?q=sweep").Items, []struct{ Race string }{{id}, {id}})
	lacks(t, w.post("/bulk", url.Values{"verb": {"delete"}, "all": {"on"}, "back": {"/"}}).body, "sweep")
	before := w.historyQueries()
	w.page(page)
	equal(t, w.historyQueries(), before)

	w.cloud.SetCapacity(otherZone, "v6e", 16)
	w.untilShown("/", "[data-race-note=again]", 1)
	equal(t, w.countAt("/", ".listing tbody tr"), 2)
	equal(t, w.countAt("/", raceRow), 0)
	equal(t, w.textAt("/", "#total-waiting b"), "0")

	// The form was opened while the race still waited.
	equal(t, w.post(page+"/cancel", url.Values{"status": {"running"}}).status, http.StatusConflict)
	equal(t, w.post(page+"/cancel", url.Values{"status": {"won"}}).status, http.StatusSeeOther)
	w.untilShown(page, "#race:not([data-in-force]) [data-option=cancelled]", 2)
	equal(t, w.cloud.State(winner), "ACTIVE")
}

func TestOnlyTheFailureOfAWholeRaceNeedsAttention(t *testing.T) {
	w := running(t)
	w.cloud.SetQuota(project, otherZone, "v6e", "on-demand", 0)
	w.cloud.SetQuota(project, laterZone, "v6e", "on-demand", 0)
	id := w.startWaitingRace(false,
		raceOption(request("sweep"), "v6e-8", ""), raceOption(requestIn(project, otherZone, "sweep"), "v6e-8", ""), raceOption(requestIn(project, laterZone, "sweep"), "v6e-8", ""))
	page := "/races/" + id
	w.untilShown(page, "[data-kind=quota]:has(.quoted)", 2)
	w.untilShown(page, "[data-state=WAITING_FOR_RESOURCES]", 1)
	equal(t, w.countAt(page, ".advice"), 1)
	equal(t, w.countAt("/", "#attention"), 0)

	stockout := sim.Stockout(zone)
	must(t, w.cloud.Fail(request("sweep"), stockout.Code, stockout.Message, false))
	w.until("it is deleted", w.sees("sweep", ""))
	w.cloud.Advance(2 * time.Minute) // until a refused create can no longer appear
	w.untilShown("/", "#attention .failed-race", 1)
	w.polls(2)
	equal(t, w.countAt("/", "#attention li"), 1)
	contains(t, w.textAt(page, "[data-zone="+zone+"]"), "Dropped out", stockout.Message)

	w.startWaitingRace(false, raceOption(request("sweep"), "v6e-8", "1h"))
	equal(t, w.countAt("/", "#attention"), 0)
}

func TestAnOptionThatCannotBeCancelledGetsARowOfItsOwn(t *testing.T) {
	w := running(t)
	page := "/races/" + w.startWaitingRace(false, raceOption(request("sweep"), "v6e-8", ""), raceOption(requestIn(project, otherZone, "sweep"), "v6e-8", ""))
	w.untilShown(page, "[data-state=WAITING_FOR_RESOURCES]", 2)
	contains(t, w.textAt(page+"/cancel", "form"), "2 requests for 8 chips will be deleted")
	w.cloud.Inject(sim.Fault{Method: "queuedResources.delete", Zone: zone, Error: sim.PermissionDenied("tpu.nodes.delete")})
	equal(t, w.post(page+"/cancel", url.Values{"status": {"running"}}).status, http.StatusSeeOther)
	w.untilShown("/", "[data-race-note=not-cancelled]", 1)
	w.cloud.Advance(2 * time.Minute) // to its last try
	w.untilShown("/", "#attention .failed-race", 1)
	contains(t, w.textAt("/", ".listing tbody"), "sweep", zone)
	contains(t, w.textAt(page, "[data-zone="+zone+"]"), "Not cancelled")
}

func TestARaceShowsNothingOfProjectsThatItsReaderCannotSee(t *testing.T) {
	m := newTeam(t)
	mixed := m.startWaitingRace(false, raceOption(request("mixed"), "v6e-64", "1h"), raceOption(requestIn(nextDoor, otherZone, "mixed"), "v6e-8", "1h"))
	hidden := m.startWaitingRace(false, raceOption(request("hush"), "v6e-64", "1h"))
	neighbour := m.as(aNeighbour)
	for _, path := range []string{"/", "/?open=races/" + mixed, "/races/" + mixed, "/?open=races/" + hidden, "/autopilot", "/wall"} {
		equal(t, neighbour.status(path), http.StatusOK)
		lacks(t, neighbour.do(http.MethodGet, path, "").body, "hush", "v6e-64", zone, "cancel-race")
	}
	equal(t, neighbour.textAt("/", "#total-waiting b"), "8")
	equal(t, neighbour.countAt("/?type=v6e-64", "tr[data-race]"), 0)
	equal(t, neighbour.status("/races/"+hidden), http.StatusNotFound)
	equal(t, neighbour.post("/races/"+mixed+"/cancel", url.Values{"status": {"running"}}).status, http.StatusForbidden)
	equal(t, m.as(aResearcher).status("/races/"+mixed+"/cancel"), http.StatusForbidden)
}
