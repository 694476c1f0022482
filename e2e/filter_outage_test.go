package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"tpuboard/internal/sim"
)

func TestBrowserPutsBackAFilterThatCouldNotBeApplied(t *testing.T) {
	w := running(t, sim.Seed{Name: request("cheap"), Tier: "spot"}, sim.Seed{Name: request("dear")})
	w.address = strings.TrimPrefix(w.url, "http://")
	b := w.browse("/")
	b.filter("tier", "spot")
	b.lacks(row("dear"))

	w.stop()
	b.filter("tier", "on-demand")
	b.fill("#search", "dear")
	b.filter("mine", "on")
	b.has("#failed")
	b.await(`!document.documentElement.hasAttribute("data-filtering")`)
	equal(t, []string{b.fieldValue("#filter-tier :checked"), b.fieldValue("#search")}, []string{"spot", ""})
	b.lacks("#filter-mine :checked")

	w.start()
	b.lacks(".banner.lost")
	b.click("#pick-page")
	b.click("#bulk-delete")
	b.shows("dialog[open]", "cheap")
	lacks(t, value[string](b, element("dialog")+".innerText"), "dear")
	b.click("dialog [data-cancel]")
	b.filter("tier", "on-demand")
	b.has(row("dear"))
	value[bool](b, "history.back(), true")
	b.has(row("cheap"))
	equal(t, b.fieldValue("#filter-tier :checked"), "spot")
}

func TestBrowserStartsNoBulkActionUnderAFilterThatIsOnItsWay(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("cheap"), Tier: "spot"}, sim.Seed{Name: request("dear")})
	lb := behindBalancer(w)
	var previews atomic.Int32
	lb.instead.Store(new(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/bulk" {
			previews.Add(1)
		}
		stalls := r.URL.Query().Get("tier") == "spot"
		if stalls {
			<-r.Context().Done()
		}
		return stalls
	}))
	b := w.browseThroughTLS()
	b.click(row("dear") + " [name=pick]")
	b.filter("tier", "spot")
	b.has("#filters.htmx-request")
	b.click("#pick-page")
	b.shows("#picked", "1 selected")
	b.click("#bulk-delete")

	// The click on a row cancels the filter's request, so the menu has to give way.
	b.click(row("dear") + " a.name")
	b.has("#pane")
	b.lacks("#filter-tier :checked")
	equal(t, previews.Load(), 0)
	b.click("#bulk-delete")
	b.shows("dialog[open]", "dear")
}
