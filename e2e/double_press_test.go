package e2e

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/chromedp/chromedp"

	"tpuboard/internal/sim"
)

// countPosts counts the posts that the page's forms send from now on, across navigations.
func (b *tab) countPosts() (count func() int) {
	value[bool](b, `(sessionStorage.posts = 0, addEventListener("submit", () => sessionStorage.posts++), true)`)
	return func() int { return value[int](b, "Number(sessionStorage.posts)") }
}

func (b *tab) pressTwice(selector string) {
	b.t.Helper()
	b.has(selector)
	value[bool](b, "(e => { e.click(); e.click(); return true })("+element(selector)+")")
}

func TestBrowserPostsOnceForTwoPresses(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), State: "SUSPENDED", Tier: "spot", Labels: map[string]string{"a": "b"}, Metadata: map[string]string{"c": "d"}})
	b := w.browse(paneOf("run"))
	posts := b.countPosts()
	b.pressTwice("button#do-requeue")
	b.hasEvent(succeeded("requeue"))
	b.has(row("run") + " [data-healthy]")
	b.click("#do-keep")
	b.pressTwice("dialog[open] #go")
	b.has(keptAlive)
	b.lacks("dialog[open]")
	equal(t, posts(), 2)

	w.post("/templates", url.Values{"template_name": {"mine"}})
	b.open("/templates")
	posts = b.countPosts()
	b.click("main .two-step summary")
	b.pressTwice("main .two-step button")
	b.lacks("main .two-step")
	equal(t, posts(), 1)
}

func TestBrowserIgnoresASecondClickThatLandsOnAnotherButton(t *testing.T) {
	b := running(t).browse("/autopilot")
	posts := b.countPosts()
	b.click("#pause")
	b.has("#resume")
	at := value[[]float64](b, "(r => [r.x + r.width / 2, r.y + r.height / 2])("+element("#resume")+".getBoundingClientRect())")
	b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	equal(t, posts(), 1)
	b.click("#resume")
	b.lacks("#paused")
}

func TestASecondPostOfRequeueFindsTheFirst(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), State: "SUSPENDED", Tier: "spot", Labels: map[string]string{"a": "b"}, Metadata: map[string]string{"c": "d"}})
	defer w.hold(sim.Fault{Method: "queuedResources.delete"})()
	fields := hiddenFields(w.page(pageOf("run")))
	for range 2 {
		equal(t, w.post(pageOf("run")+"/requeue", fields).status, http.StatusSeeOther)
	}
	equal(t, len(w.actions()), 1)
}

func TestASecondPostOfKeepAliveFindsTheFirst(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	path := pageOf("run") + "/keep-alive"
	fields, another := hiddenFields(w.page(path)), hiddenFields(w.page(path))
	for range 2 {
		equal(t, w.post(path, fields).status, http.StatusSeeOther)
	}
	equal(t, w.post(path, another).status, http.StatusConflict)
	equal(t, len(get[list[rule]](w.site, "/keep-alives").Items), 1)
}
