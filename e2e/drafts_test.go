package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/google/uuid"

	"tpuboard/internal/fleet"
)

// leaveBy runs a script that navigates, and waits for the next page.
func (b *tab) leaveBy(script string) {
	b.t.Helper()
	value[bool](b, "window.left = true; setTimeout(() => "+script+"); true")
	b.await("!window.left")
}

// savedWith waits until the tab's address leads to a draft whose field has the value.
func (b *tab) savedWith(s site, selector, want string) {
	b.t.Helper()
	eventually(b.t, "the draft holds "+want, func() bool {
		return s.page(value[string](b, "location.pathname + location.search")).Find(selector).AttrOr("value", "") == want
	})
}

func (b *tab) formHolds(id, tier string) {
	b.t.Helper()
	b.await(fmt.Sprintf("%s?.value === %q && %s?.value === %q", element("#id"), id, element("[name=tier]:checked"), tier))
}

func TestBrowserKeepsADraftUntilItsRequestIsMade(t *testing.T) {
	w := running(t)
	w.post("/templates", url.Values{"template_name": {"other"}, "project": {project}})
	b := w.browse("/new")
	b.fill("#id", "kept", "#type", "v6e-8", "#startup_script", "echo one\necho two")
	b.click("[name=tier][value=spot]")
	b.savedWith(w.site, "[name=tier][checked]", "spot")
	b.has("#templates a.button[target=_blank]")
	w.address = strings.TrimPrefix(w.url, "http://")
	w.restart()
	b.leaveBy("location.reload()")
	b.formHolds("kept", "spot")
	b.has("#templates a.button[target=_blank]")

	b.click("#submit")
	b.has("#zone[data-refused]")
	b.leaveBy(`location.assign("/nodes")`)
	b.leaveBy("history.back()")
	b.formHolds("kept", "spot")
	equal(t, w.countAt("/new", "#drafts li"), 1)

	b.fill("#zone", zone)
	b.click("#submit")
	b.has(row("kept"))
	w.wantStatus(w.actions()[0], "succeeded", "")
	contains(t, string(w.cloud.Calls(createCall)[0].Body), `"echo one\necho two"`, `"spot"`)
	b.leaveBy("history.back()")
	equal(t, w.countAt("/new", "#drafts li"), 0)
}

func TestBrowserTabsOnOneDraftKeepTheirOwnTyping(t *testing.T) {
	w := running(t)
	first := w.browse("/new")
	first.fill("#id", "first")
	first.savedWith(w.site, "#id", "first")
	second := newTab(t, first.ctx, w.url)
	second.open(value[string](first, "location.pathname + location.search"))
	second.fill("#id", "second")
	second.savedWith(w.site, "#id", "second")
	first.savedWith(w.site, "#id", "first")
	first.fill("#id", "first-again")
	first.savedWith(w.site, "#id", "first-again")
	second.savedWith(w.site, "#id", "second")

	third := newTab(t, first.ctx, w.url)
	third.open("/new")
	third.await(`document.querySelectorAll("#drafts li").length === 2`)
	third.click("#drafts button")
	third.await(`document.querySelectorAll("#drafts li").length === 1`)
	equal(t, w.countAt("/new", "#drafts li"), 1)
}

func TestBrowserKeepsAPasteAndAPastedList(t *testing.T) {
	b := running(t).browse("/new")
	b.click("#paste-box summary")
	b.fill("#text", pastedScript+strings.ReplaceAll(pastedScript, "first", "second"))
	b.click("#read")
	b.has(".draft")
	b.leaveBy(`location.assign("/nodes")`)
	b.leaveBy("history.back()")
	b.await(`document.querySelectorAll(".draft").length === 2`)

	value[bool](b, element("#paste-box")+".open = true")
	b.fill("#text", pastedScript)
	b.click("#read")
	b.has("#create")
	b.leaveBy(`location.assign("/nodes")`)
	b.leaveBy("history.back()")
	b.shows(".notes", "--best-effortt")
	b.await(`tags.value === "ssh" && text.value.includes("effortt") && !document.querySelector("[name=tier]:checked")`)
}

func TestDraftsArePrivateOrderedAndBounded(t *testing.T) {
	m := newTeam(t)
	author, id := m.as(aResearcher), uuid.NewString()
	typed := func(draft string, revision int, name string) url.Values {
		return url.Values{
			"draft_self": {draft}, "draft_self_revision": {strconv.Itoa(revision)},
			"project": {project}, "zone": {zone}, "id": {name}, "type": {"v6e-8"}, "tier": {"spot"}, "metadata": {"token=s3cret"},
		}
	}
	equal(t, author.post("/new/drafts", typed(id, 2, "newer")).status, http.StatusNoContent)
	author.post("/new/drafts", typed(id, 1, "older"))
	admin := m.as(anAdmin)
	lacks(t, admin.do(http.MethodGet, "/new?draft="+id, "").body, "s3cret", "newer")
	admin.post("/new/drafts", typed(id, 9, "theirs"))
	admin.post("/new/drafts/"+id+"/delete", nil)
	author.wantAt("/new?draft="+id, "#id[value=newer]")

	equal(t, author.post("/new", typed(id, 3, "newer")).status, http.StatusSeeOther)
	author.post("/new/drafts", typed(id, 3, "newer")) // a save that the create overtook
	equal(t, author.textAt("/new?draft="+id, "#already-sent a"), "newer")
	lacks(t, author.body("/new?draft="+id), "s3cret")
	admin.wantAt("/new?draft="+id, "#draft-gone")

	for n := range fleet.MaxDrafts + 2 {
		id = uuid.NewString()
		author.post("/new/drafts", typed(id, 1, "run-"+strconv.Itoa(n)))
	}
	equal(t, author.countAt("/new", "#drafts li"), fleet.MaxDrafts)
	equal(t, author.textAt("/new", "#drafts li:last-child a"), "run-2")
	m.cloud.Advance(fleet.DraftLife + time.Hour)
	author.wantAt("/new?draft="+id, "#draft-gone")
	equal(t, author.countAt("/new", "#drafts li"), 0)
}

func TestBrowserKeepsUnreadTextInThePasteBox(t *testing.T) {
	b := running(t).browse("/new")
	b.click("#paste-box summary")
	b.fill("#text", "gcloud compute")
	b.do(chromedp.Reload())
	b.await(element("#text") + `.value === "gcloud compute"`)
}
