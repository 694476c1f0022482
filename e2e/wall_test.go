package e2e

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/chromedp/chromedp"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
)

func tiled(tiles *goquery.Selection) (resources int) {
	for _, tile := range tiles.EachIter() {
		count, _ := strconv.Atoi(tile.AttrOr("data-count", ""))
		resources += count
	}
	return resources
}

// unreadableNames lists the tiles whose name is under 16 px at 1080p, or whose name or problem is not wholly inside them.
const unreadableNames = `[...document.querySelectorAll(".tile > b, .tile > .why")].filter(name => {
	const range = document.createRange(), tile = name.parentElement.getBoundingClientRect();
	range.selectNodeContents(name);
	const box = range.getBoundingClientRect();
	return parseFloat(getComputedStyle(name).fontSize) < 16 * innerHeight / 1080 || box.right > tile.right || box.bottom > tile.bottom;
}).map(name => name.parentElement.textContent)`

func TestTheWallPutsTroubleFirstAndSizesTilesByChips(t *testing.T) {
	w := running(t,
		sim.Seed{Name: requestIn(project, otherZone, "big"), Type: "v6e-64", Labels: map[string]string{"owner": "vision"}},
		sim.Seed{Name: requestIn(project, otherZone, "half"), Type: "v6e-32"},
		sim.Seed{Name: request("sick"), Tier: "spot"}, sim.Seed{Name: request("dead"), State: "FAILED"})
	must(t, w.cloud.AddSymptom(node("sick"), 0, "OUT_OF_MEMORY", ""))
	w.polls(2)

	page := w.page("/wall")
	equal(t, page.Find(".panel h2").Map(func(_ int, s *goquery.Selection) string { return textOf(s) }), []string{zone, otherZone})
	contains(t, textOf(page.Find(".tile").First()), "sick", "Out of memory")
	contains(t, textOf(page.Find("#wall-totals")), "104 chips running", "8 chips ended", "1 node unhealthy")
	contains(t, textOf(page.Find("#wall-status")), "Simulated")
	contains(t, textOf(page.Find(".news")), "sick Out of memory")
	area := func(id string) float64 {
		box := page.Find(".tile:contains(" + id + ")").Parent()
		width, _ := strconv.ParseFloat(strings.TrimSuffix(box.AttrOr("width", ""), "%"), 64)
		height, _ := strconv.ParseFloat(strings.TrimSuffix(box.AttrOr("height", ""), "%"), 64)
		return width * height
	}
	equal(t, area("big") > area("half"), true)
	contains(t, textOf(page.Find(".tile:contains(big)")), "64 chips · vision")

	filtered := w.textAt("/wall?owner=vision", "main")
	contains(t, filtered, "64 chips running", "Filtered: vision")
	lacks(t, filtered, "sick", "half")

	w.cloud.SetUnreachable(project, otherZone, true)
	eventually(t, "the zone turns stale", func() bool { return w.page("/wall").Find(".panel.stale").Length() == 1 })
	equal(t, w.page("/wall").Find(".panel.stale .tile.ok").Length(), 0)
}

func TestBrowserWallOfThousandsFitsTheScreenAndDropsNoProblem(t *testing.T) {
	const all, everySick = 2000, 23
	w := newWorld(t)
	w.poll = text.Day // one read is enough
	sick := 0
	for i := range all {
		place, id := fmt.Sprintf("us-east%d-a", i%25), fmt.Sprint("run-", i)
		if i%3 == 0 {
			id += strings.Repeat("-mw", 18)[:1+i%54] + "x"
		}
		w.put(sim.Seed{Name: requestIn(project, place, id)})
		if i%everySick == 0 || i%25 == 3 {
			sick++
			must(t, w.cloud.SetHealth(fleet.Location(project, place)+"/nodes/"+id, "TIMEOUT", ""))
		}
	}
	page := w.start().synced().page("/wall")
	equal(t, tiled(page.Find(".tile")), all)
	equal(t, tiled(page.Find(".tile.alarm")), sick)
	equal(t, page.Find(".panel").Length(), 12)

	b := w.browse("/wall")
	for _, scale := range []int64{1, 2} {
		b.do(chromedp.EmulateViewport(1920*scale, 1080*scale))
		b.await(fmt.Sprintf(`innerWidth === %d && document.documentElement.scrollHeight <= innerHeight && document.documentElement.scrollWidth <= innerWidth`, 1920*scale))
		equal(t, value[[]string](b, unreadableNames), []string{})
		b.await(`[...document.querySelectorAll(".tile.alarm")].every(tile => tile.offsetHeight >= innerHeight / 54 && tile.offsetWidth >= innerWidth / 48)`)
	}
}

func TestBrowserWallOutlivesAKilledServerAndDoesNotGrow(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")})
	serve := w.serveArgs()
	server := launch(t, nil, serve...)
	b := openBrowser(t, "")
	signedIn := site{t: t, url: server.url, cookie: cookieOf(site{t: t, url: server.url}.post("/login", url.Values{"token": {server.token}}))}
	b.open(signedIn.secretFrom("/account/displays"))
	b.shows(".tile.ok", "run")
	const size = `(window.sameDocument ??= true) && document.querySelectorAll(":not(.news *)").length`
	before := value[int](b, size)

	server.kill()
	b.has(".banner.lost")
	b.await(element(".banner.lost") + ".offsetHeight > innerHeight / 5")
	must(t, w.cloud.SetHealth(node("run"), "TIMEOUT", ""))

	launch(t, nil, append(serve, "--listen", strings.TrimPrefix(server.url, "http://"))...)
	b.shows(".tile.alarm", "Not responding")
	b.lacks(".banner.lost")
	must(t, w.cloud.SetHealth(node("run"), "HEALTHY", ""))
	b.shows(".tile.ok", "run")
	b.await(fmt.Sprintf("window.sameDocument && %s === %d", size, before))

	// An upgrade shows as a heartbeat from another version.
	value[string](b, `document.documentElement.dataset.version = "older"`)
	b.await(`!window.sameDocument && document.querySelector(".tile.ok")`)
}
