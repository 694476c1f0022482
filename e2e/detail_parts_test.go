package e2e

import (
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/sim"
)

// opened is a page with the content of its folds, as if each had been opened.
func (s site) opened(path string) *goquery.Document {
	s.t.Helper()
	page := s.page(path)
	for _, link := range page.Find(".part-link").EachIter() {
		link.Prev().AppendSelection(s.page(link.AttrOr("href", "")).Find("#part").Children())
	}
	return page
}

func (s site) openedHTML(path string) string {
	s.t.Helper()
	html, err := s.opened(path).Html()
	must(s.t, err)
	return html
}

func (s site) textOpened(path, selector string) string {
	s.t.Helper()
	return textOf(s.opened(path).Find(selector))
}

func TestThePagesOfAHugeRequestStaySmall(t *testing.T) {
	id := "huge-" + strings.Repeat("x", 50)
	script := strings.Repeat("echo \"<train>\" && sleep 1\n", 1200)
	w := newWorld(t, sim.Seed{Name: request(id), Type: "v5litepod-256", Slices: 64, Metadata: map[string]string{"startup-script": script}})
	for i := range 50 {
		w.put(sim.Seed{Name: request(fmt.Sprint("other-", i)), State: "FAILED"})
	}
	for slice := range 64 {
		for worker := range 3 {
			must(t, w.cloud.AddSymptom(node(fmt.Sprint(id, "-", slice)), worker, "OUT_OF_MEMORY", "The kernel killed a process."))
		}
	}
	w.poll = time.Hour
	w.start().synced()
	dialog := "/acknowledge?subject=" + url.QueryEscape(request(id))
	measure := func(paths ...string) {
		for _, path := range paths {
			size := len(w.body(path))
			t.Logf("%d bytes: %s", size, path)
			if size > 300_000 {
				t.Errorf("%s has %d bytes", path, size)
			}
		}
	}
	measure(dialog, pageOf(id), paneOf(id), "/", "/nodes", "/wall", "/nodes/lab/"+zone+"/"+id+"-0", pageOf(id)+"/delete", pageOf(id)+"/reset",
		pageOf(id)+"/keep-alive", "/new?clone=lab/"+zone+"/"+id, "/api/v1/queued-resources", "/api/v1/nodes?limit=16") // each node has its 64 addresses

	form := url.Values{"others": {"on"}, "note": {"known"}, "for": {"1h"}}
	for _, input := range w.page(dialog).Find("main input[type=hidden]").EachIter() {
		form.Add(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	equal(t, w.post("/acknowledge", form).status, http.StatusSeeOther)
	measure(paneOf(id))

	page := w.page(pageOf(id))
	equal(t, page.Find("#pick-worker-block li").Length(), 64)
	problems := w.page(page.Find("#all-problems").AttrOr("href", ""))
	equal(t, []int{problems.Find(".symptom").Length(), problems.Find(".known").Length()}, []int{192, 192})
	equal(t, w.countAt(page.Find("#worker-list .part-link").Last().AttrOr("href", ""), "[data-worker]"), 64)
	equal(t, w.page(pageOf(id)+"/parts/metadata").Find("#part pre").Text(), script)
}

func TestAStreamOfUnchangedDetailsReadsNoDocument(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Runtime: "first-runtime"})
	w.poll = time.Hour
	w.start().synced()
	contains(t, w.textAt(pageOf("run"), "#spec"), "first-runtime")
	db, err := sql.Open("sqlite3", w.dbPath+"?_busy_timeout=10000")
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `ALTER TABLE documents RENAME TO hidden_documents`)
	must(t, err)
	stream, _ := w.follow(paneOf("run"))
	contains(t, stream.String(), "first-runtime")
	equal(t, w.status(pageOf("run")+"/parts/raw"), http.StatusInternalServerError)
}

func TestALongTimelineIsWholeOnceOpened(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Type: "v6e-256"})
	for worker := range 64 {
		must(t, w.cloud.AddSymptom(node("run"), worker, "OUT_OF_MEMORY", ""))
	}
	eventually(t, "its earlier lines are left out", func() bool { return w.countAt(pageOf("run"), "#timeline .part-link") == 1 })
	w.polls(2)
	equal(t, w.countAt(pageOf("run"), "#timeline dd"), 8)
	equal(t, w.opened(pageOf("run")).Find("#timeline dd").Length(), 65)
}

func TestAPartBelongsToTheIncarnationThatLinkedToIt(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run"), Metadata: map[string]string{"token": firstSecret}})
	link := m.page(pageOf("run")).Find("#raw .part-link").AttrOr("href", "")
	m.remakeByScript("run", nil)
	m.wantAt(link, "[data-superseded]")
	contains(t, m.body(link), firstSecret)
	contains(t, m.body(pageOf("run")+"/parts/raw"), secondSecret)
	for _, path := range []string{"/parts/raw?created=2001-01-01T00:00:00Z", "/parts/workers", "/parts/other"} {
		equal(t, m.status(pageOf("run")+path), http.StatusNotFound)
	}
}

func TestBrowserLoadsAPartWhenItIsOpenedAndKeepsIt(t *testing.T) {
	seed := func(id, token string) sim.Seed {
		return sim.Seed{Name: request(id), Metadata: map[string]string{"token": token}}
	}
	w := running(t, seed("run", "first-token"), seed("other", "other-token"))
	b := w.browse(paneOf("run"))
	b.click("#raw summary")
	b.shows("#raw pre", "first-token")
	value[bool](b, element("#raw pre")+".marked = true")
	must(t, w.cloud.AddSymptom(node("run"), 0, "OUT_OF_MEMORY", ""))
	b.has("#pane .symptom")
	b.await(element("#raw[open] pre") + ".marked")

	w.cloud.Advance(step)
	w.put(seed("run", "second-token"))
	b.has("#raw [data-part-state=replaced]")
	b.shows("#raw pre", "first-token")
	b.click("#raw [data-part-state] button")
	b.shows("#raw pre", "second-token")

	b.click(row("other") + " a.name")
	b.shows("#pane h2", "other")
	b.await(`!` + element("#pane") + `.textContent.includes("second-token")`)

	w.address = strings.TrimPrefix(w.url, "http://")
	w.stop()
	b.click("#metadata summary")
	b.has("#metadata [data-part-state=failed]")
	w.start()
	b.await(`!document.documentElement.dataset.trouble`)
	value[bool](b, element("#metadata [data-part-state] button")+".click(), true")
	b.shows("#metadata pre", "other-token")
}
