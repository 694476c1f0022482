package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/sim"
)

func (s site) found(search string) []string {
	s.t.Helper()
	return append([]string{}, listed(s.page("/?sort=name&q="+url.QueryEscape(search)))...)
}

func mixedFleet() []sim.Seed {
	return []sim.Seed{
		{Name: request("alpha"), Type: "v5litepod-16", Labels: map[string]string{"owner": "nlp"}},
		{Name: request("beta"), Tier: "spot", State: "SUSPENDED"},
		{Name: request("gamma"), Tier: "spot", State: "FAILED"},
		{Name: requestIn(project, otherZone, "alpha"), Tier: "spot"},
		{Name: node("solo")},
	}
}

func TestSearchTakesTheWordsThatRowsShow(t *testing.T) {
	w := running(t, mixedFleet()...)
	equal(t, w.post(pageOf("alpha")+"/keep-alive", nil).status, http.StatusSeeOther)
	for search, want := range map[string][]string{
		"PREEMPTED": {"beta"}, "running": {"alpha", "alpha", "solo"}, "On Demand": {"alpha", "solo"}, "on_demand": {"alpha", "solo"}, "v5e-16": {"alpha"},
		"v5litepod-16": {"alpha"}, "ended spot": {"beta", "gamma"}, "no capacity": {"gamma"}, "Auto-requeue": {"alpha"}, "standalone": {"solo"},
		"16 chips": {"alpha"}, "suspended": {"beta"}, "runn": {}, "alpha preempted": {}, "not running": {},
	} {
		if got := w.found(search); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%q finds %v, want %v", search, got, want)
		}
	}
	equal(t, ids(w.requests("q=preempted")), []string{"beta"})
}

func TestEveryStateTypeTierAndMarkOfTheDemoFindsItsRow(t *testing.T) {
	t.Parallel()
	demo := launch(t, nil, "demo")
	rowOf := map[string]string{}
	for _, page := range []string{"/", "/?page=2"} {
		demo.page(page).Find("tr[data-id]").Each(func(_ int, tr *goquery.Selection) {
			tr.Find(".pill:not(.busy), .c-tier, [data-mark], [data-kept-alive], .c-health .alarm, .c-type").Each(func(_ int, shown *goquery.Selection) {
				if phrase := textOf(shown); tr.AttrOr("data-race", "") == "" && !strings.Contains(phrase, "×") {
					rowOf[phrase] = tr.AttrOr("data-id", "")
				}
			})
		})
	}
	if len(rowOf) < 20 {
		t.Fatalf("only %v", rowOf)
	}
	for phrase, id := range rowOf {
		// The demo moves on, so a row that no longer shows the phrase proves nothing.
		if len(demo.found(phrase+" "+id)) == 0 && strings.Contains(demo.textAt("/?q="+url.QueryEscape(id), row(id)), phrase) {
			t.Errorf("%q does not find %s", phrase, id)
		}
	}
}

func TestAPasteFindsWhatItNames(t *testing.T) {
	w := running(t, mixedFleet()...)
	address := get[list[struct{ Addresses []workerAddress }]](w.site, "/nodes?q=solo").Items[0].Addresses[0].Internal
	for paste, want := range map[string][]string{
		request("beta"): {"beta"},
		"https://tpu.googleapis.com/v2/" + request("beta") + "?alt=json":                         {"beta"},
		"gcloud compute tpus queued-resources describe alpha --zone=" + zone + " --project=lab":  {"alpha"},
		"E0502 12:00:01 coordinator.cc:88] Lost the heartbeat of " + address + ":8476 in Gamma.": {"gamma", "solo"},
		"beta " + strings.Repeat("Traceback (most recent call last): é\n", 600):                  {"beta"},
		strings.Repeat("x", 30_000): {},
	} {
		equal(t, w.found(paste), want)
	}
	long := w.page("/?q=" + url.QueryEscape("beta "+strings.Repeat("a b ", 10_000)))
	stream := long.Find(".stream").AttrOr("hx-sse:connect", "")
	if len(stream) > 4000 || long.Find("#pasted").Length() != 1 {
		t.Errorf("the stream's URL has %d bytes", len(stream))
	}
	contains(t, w.do(http.MethodGet, long.Find("#export").AttrOr("href", ""), "").body, "beta")
}

func TestEachCountOfTheFilterMenusIsWhatItsChoiceLists(t *testing.T) {
	w := running(t, mixedFleet()...)
	for _, applied := range []string{"", "tier=spot&zone=" + zone, "shown=preempted&state=running&q=a", "state=SUSPENDED&owner=nobody&health=stale"} {
		params, _ := url.ParseQuery(applied)
		page := w.page("/?" + applied)
		equal(t, page.Find(".filter-menu :checked:not([value=''])").Length(), len(params)-strings.Count(applied, "q="))
		page.Find(".filter-menu label").Each(func(_ int, label *goquery.Selection) {
			key, choice := label.Find("input").AttrOr("name", ""), label.Find("input").AttrOr("value", "")
			alone, _ := url.ParseQuery(applied)
			if key == "state" || key == "shown" {
				alone.Del("state")
				alone.Del("shown")
			}
			alone.Set(key, choice)
			if rows := len(listed(w.page("/?" + alone.Encode()))); label.AttrOr("data-count", "") != strconv.Itoa(rows) {
				t.Errorf("under %q, %s=%s counts %s and lists %d", applied, key, choice, label.AttrOr("data-count", ""), rows)
			}
		})
	}
	equal(t, listed(w.page("/?shown=preempted&state=running&tier=spot&sort=name")), []string{"alpha", "beta"})
}

func TestARequeueReadsRequeueingThroughoutAndObeysTheFilters(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), State: "SUSPENDED", Tier: "spot", Labels: map[string]string{"owner": "nlp"}})
	check := func() {
		t.Helper()
		equal(t, w.textAt("/", row("run")+" .pill"), "Requeueing")
		for query, want := range map[string]int{
			"q=requeueing": 1, "shown=requeueing": 1, "owner=nlp&tier=spot&type=v6e&zone=" + zone: 1, "q=other": 0, "state=running": 0, "zone=" + otherZone: 0, "mine=on": 0,
		} {
			if got := w.countAt("/?"+query, row("run")); got != want {
				t.Errorf("%s lists %d, want %d", query, got, want)
			}
		}
		w.wantAt("/", `#filter-shown [data-count="1"] [value=requeueing]`)
	}
	letDelete, letCreate := w.hold(sim.Fault{Method: "queuedResources.delete"}), w.hold(sim.Fault{Method: createCall})
	requeue := w.submit(verb("requeue", request("run")))
	check()
	letDelete()
	w.until("nothing exists", func() bool { return w.cloud.CallCount(createCall) > 0 })
	equal(t, len(w.requests("")), 0)
	check()
	letCreate()
	w.wantStatus(requeue, "succeeded", "")
	lacks(t, w.textAt("/", row("run")), "Requeueing")
}

func TestBrowserKeepsAFilterMenuOpenWhileItsCountsChange(t *testing.T) {
	w := running(t, mixedFleet()...)
	b := w.browse("/")
	b.click("#menu-state summary")
	b.click("#filter-state [value=dead]")
	b.lacks(row("solo"))
	b.shows("#menu-state summary", "Ended")
	w.put(sim.Seed{Name: request("delta"), State: "FAILED"})
	b.has(`#menu-state[open] [data-count="3"] [value=dead]:checked:focus`)
	b.press("\x1b")
	b.has("#menu-state:not([open]) summary:focus")
	b.click("#clear-filters")
	b.has(row("solo"))
	b.lacks("#filter-state :checked")

	b.fill("#search", "error in gamma: "+strings.Repeat("語 ", 25_000))
	b.has("#pasted")
	b.await(`location.search.length < 4000 && document.querySelectorAll("tr[data-id]").length === 1`)
	w.put(sim.Seed{Name: request("gamma")})
	b.shows(row("gamma"), "Running")
}
