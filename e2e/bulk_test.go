package e2e

import (
	"encoding/csv"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/sim"
)

// hiddenFields are what a form would send back untouched.
func hiddenFields(page *goquery.Document) url.Values {
	values := url.Values{}
	page.Find("main input[type=hidden]").Each(func(_ int, input *goquery.Selection) { values.Add(input.AttrOr("name", ""), input.AttrOr("value", "")) })
	return values
}

func (w *world) previewAll(verb, list string) url.Values {
	w.t.Helper()
	return hiddenFields(w.post("/bulk", url.Values{"verb": {verb}, "back": {list}, "all": {"on"}}).html(w.t))
}

func TestABulkActionSurvivesACrashAndASecondPress(t *testing.T) {
	w := running(t, numbered(12)...)
	confirmed := w.previewAll("requeue", "/?state=dead")
	release := w.hold(sim.Fault{Method: createCall, After: true})
	equal(t, w.post("/bulk/run", confirmed).status, http.StatusSeeOther)
	w.until("some are half done", func() bool { return w.applied(createCall) > 0 })
	w.stop()
	release()
	w.start()
	equal(t, w.post("/bulk/run", confirmed).status, http.StatusSeeOther)
	for _, a := range w.actions() {
		w.wantStatus(a, "succeeded", "")
	}
	equal(t, []int{len(w.actions()), w.applied("queuedResources.delete"), w.applied(createCall)}, []int{12, 12, 12})
}

func TestABulkDeleteForcesOnlyWhatItShowedAsRunning(t *testing.T) {
	w := newWorld(t)
	w.cloud.SetCapacity(zone, "v6e", 8)
	w.put(sim.Seed{Name: request("running")}, sim.Seed{Name: request("granted-later"), State: "WAITING_FOR_RESOURCES"}, sim.Seed{Name: request("replaced"), State: "FAILED"})
	w.start().synced()
	confirmed := w.previewAll("delete", "/")
	w.cloud.SetCapacity(zone, "v6e", 64)
	w.put(sim.Seed{Name: request("replaced")})
	w.until("both run", func() bool { return len(w.requests("state=ACTIVE")) == 3 })

	confirmed.Set("force", "on")
	equal(t, w.post("/bulk/run", confirmed).status, http.StatusUnprocessableEntity)
	confirmed.Set("confirm", " Delete 1 running")
	results := w.post("/bulk/run", confirmed).header.Get("Location")
	w.until("it goes", w.sees("running", ""))
	w.until("each has a result", func() bool { return w.countAt(results, inBatch(1, "succeeded")) == 1 })
	w.wantAt(results, `#batch[data-total="3"]`, inBatch(2, "failed"))
	equal(t, ids(w.requests("")), []string{"granted-later", "replaced"})
}

func TestABulkActionHasALimit(t *testing.T) {
	w := running(t)
	picks := url.Values{"verb": {"delete"}}
	for range 501 {
		picks.Add("pick", request("x"))
	}
	contains(t, w.post("/bulk", picks).body, "up to 500")
}

func TestExportIsTheWholeFilteredTableAndHoldsNoFormula(t *testing.T) {
	w := running(t, append(numbered(52), sim.Seed{Name: request("+SUM"), Type: "v9z-8", Labels: map[string]string{"owner": "rl"}})...)
	export := func(list string) [][]string {
		answer := w.do(http.MethodGet, w.page(list).Find("#export").AttrOr("href", ""), "")
		contains(t, answer.header.Get("Content-Disposition"), "simulated")
		rows, err := csv.NewReader(strings.NewReader(answer.body)).ReadAll()
		must(t, err)
		return rows
	}
	dead := export("/?state=dead&sort=-name&page=2")
	equal(t, []any{len(dead), dead[1][0], dead[1][8]}, []any{53, "run-51", "8"})
	odd := export("/nodes?owner=rl")
	equal(t, []string{odd[0][8], odd[1][0], odd[1][8], odd[1][11]}, []string{"chips", "'+SUM", "", "rl"})
}
