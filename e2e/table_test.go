package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/chromedp/chromedp"

	"tpuboard/internal/sim"
)

func TestTheTableHasProblemsThenTheReadersOwnAndNotesOnlyWhatIsNotable(t *testing.T) {
	m := newTeamWith(t, func(w *world) {
		w.put(sim.Seed{Name: request("calm")}, sim.Seed{Name: request("sick")}, sim.Seed{Name: node("standalone")},
			sim.Seed{Name: request("owned"), Tier: "spot", State: "SUSPENDED"})
		must(t, w.cloud.SetHealth(node("sick"), "TIMEOUT", ""))
	})
	owner, viewer := m.as(anOwner), m.as(aViewer)
	equal(t, listed(owner.page("/"))[:2], []string{"sick", "owned"})
	equal(t, listed(viewer.page("/"))[3], "owned")
	equal(t, listed(owner.page("/?sort=name")), []string{"calm", "owned", "sick", "standalone"})
	equal(t, []int{owner.countAt("/", "tr [data-yours]"), viewer.countAt("/", "tr [data-yours]")}, []int{1, 0})
	for id, want := range map[string][]string{"calm": {"Running", ""}, "standalone": {"Running", ""}, "sick": {"Running", "Not responding"}, "owned": {"Preempted", ""}} {
		equal(t, []string{owner.textAt("/", row(id)+" .pill"), owner.textAt("/", row(id)+" .c-health")}, want)
	}
	equal(t, owner.textAt("/nodes", ".listing thead"), owner.textAt("/", ".listing thead"))
	equal(t, owner.page("/?tier=spot&group=zone&page=2").Find("#view-nodes").AttrOr("href", ""), "/nodes?group=zone&tier=spot")
}

func TestAGroupsTotalsCoverItsRowsOnEveryPage(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("nobodys"), Type: "v6e-8"})
	for i := range 52 {
		w.put(sim.Seed{Name: request(fmt.Sprint("run-", i)), Type: "v6e-4", Labels: map[string]string{"owner": "nlp"}})
	}
	w.start().synced()
	heads := func(path string) []string {
		return w.page(path).Find(".group-head").Map(func(_ int, head *goquery.Selection) string { return textOf(head) })
	}
	equal(t, heads("/?group=+Owner"), []string{"nlp 208 chips running 50 of 52 on this page"})
	equal(t, heads("/?group=owner&page=2"), []string{"nlp 208 chips running Continued: 2 of 52 on this page", "No owner 8 chips running"})
	equal(t, heads("/?group=type&q=nobodys"), []string{"v6e-8 8 chips running"})
	contains(t, w.page("/?group=type&q=nobodys").Find("#clear-filters").AttrOr("href", ""), "group=type")
	equal(t, w.do(http.MethodGet, "/?group=colour", "").status, http.StatusBadRequest)

	w.startWaitingRace(false, raceOption(request("sweep"), "v6e-8", ""), raceOption(requestIn(project, otherZone, "sweep"), "v6e-16", ""))
	equal(t, heads("/?group=zone&q=sweep"), []string{"Several zones 16 chips waiting"})
	equal(t, heads("/?group=project&q=sweep"), []string{project + " 16 chips waiting"})
}

func TestBrowserKeepsFocusAndTicksAsRowsMoveAndFitsALongIDOnAPhone(t *testing.T) {
	long := "begins-" + strings.Repeat("middle-", 7) + "the-end"
	w := running(t, sim.Seed{Name: request("alpha")}, sim.Seed{Name: request("beta")}, sim.Seed{Name: request(long)})
	b := w.browse("/")
	b.has("[data-synced]")
	// Some browsers lack moveBefore, which keeps the focus by itself.
	value[bool](b, "delete Element.prototype.moveBefore")
	last := value[string](b, `document.querySelector("#rows tr:last-child").dataset.id`)
	b.click(row(last) + " [name=pick]")
	must(t, w.cloud.SetHealth(node(last), "TIMEOUT", ""))
	b.has(row(last) + ":first-child .alarm")
	equal(t, value[[]string](b, `[document.activeElement, ...document.querySelectorAll("[name=pick]:checked")].map(e => e.closest("tr")?.dataset.id ?? "")`), []string{last, last})
	b.choose("#group", "zone")
	b.has(".group-head")
	b.has(row(last) + " [name=pick]:checked")

	b.do(chromedp.EmulateViewport(390, 844))
	b.clipsNothing("a long id")
	b.do(chromedp.EmulateViewport(390, 844))
	equal(t, value[bool](b, `[".top nav a", "tr[data-id] .pill"].every(s => [...document.querySelectorAll(s)].every(e => e.getBoundingClientRect().right <= 390))`), true)
	equal(t, value[bool](b, `document.querySelector(".top").offsetHeight < 90 && document.querySelector("tr[data-id]").getBoundingClientRect().bottom + scrollY < 844`), true)
	equal(t, value[string](b, fmt.Sprintf("getSelection().selectAllChildren(%s), getSelection().toString().trim()", element(row(long)+" a.name"))), long)
	equal(t, value[bool](b, fmt.Sprintf("getSelection().removeAllRanges(), find(%q)", long)), true)
}
