package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func (s site) textsAt(path, selector string) []string {
	return s.page(path).Find(selector).Map(func(_ int, found *goquery.Selection) string { return textOf(found) })
}

func TestTheGridAddsUpProjectsInChipsAndOpensToOwners(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("big"), Type: "v5p-64", Labels: map[string]string{"owner": "vision"}},
		sim.Seed{Name: request("ended"), Type: "v5p-16", State: "FAILED"}, sim.Seed{Name: requestIn(nextDoor, zone, "theirs"), Type: "v5p-8"},
		sim.Seed{Name: request("cheap"), Tier: "spot"}, sim.Seed{Name: requestIn(nextDoor, zone, "unbounded"), Tier: "spot"},
		sim.Seed{Name: requestIn(project, otherZone, "far"), Type: "v4-8"})
	w.scope.Projects = []string{project, nextDoor}
	w.cloud.AddReservation(project, zone, "block", "v5p", 64)
	w.policy = &access.Policy{Limits: []fleet.Limit{
		{Family: "v5p", Pool: fleet.OnDemandPool, Value: 128}, {Project: project, Family: "v6e", Pool: fleet.PreemptiblePool, Value: 32},
		{Family: fleet.RequestCount, Value: 3},
	}}
	w.start().synced()
	cell := func(query, place, generation string) string {
		return w.textAt("/capacity?"+query, "[data-cell='"+place+"/"+generation+"']")
	}
	eventually(t, "the reservation is read", func() bool { return strings.Contains(cell("", zone, "v5p"), "Reserved 64 of 64 free") })
	equal(t, w.textsAt("/capacity", "#grid thead th"), []string{"Zone", "v6e", "v5p", "v4"})
	contains(t, cell("", zone, "v5p"), "On demand 84 of 128 free")
	contains(t, cell("project="+project, zone, "v5p"), "On demand 24 of 64 free")
	contains(t, cell("", zone, "v6e"), "24 or more free", "1 limit unknown")
	contains(t, cell("", otherZone, "v4"), "4 used", "Limit unknown")
	equal(t, w.textsAt("/capacity", "#grid th [data-cap]"), []string{"3 of 3 requests in " + project})

	opened := "/capacity?open=" + zone + "/V5P"
	equal(t, w.textsAt(opened, "#cell-details dt"), []string{"vision 32 chips", "No owner 8 chips", "No owner 4 chips"})
	contains(t, w.textAt(opened, "#cell-details"), "Limit: 64 chips (128 cores)", "Reservation block")
	equal(t, w.countAt(opened, ".reclaim-these"), 1)
}

func TestAReclaimDeletesWhatIsTickedAndIsNotOfferedForNothing(t *testing.T) {
	w := running(t, sim.Seed{Name: request("older"), Type: "v5p-32", State: "FAILED"}, sim.Seed{Name: request("newer"), Tier: "spot"})
	w.cloud.Advance(time.Minute)
	w.preempt("newer")
	eventually(t, "both can be reclaimed", func() bool { return w.countAt("/reclaim", "[name=idle]") == 2 })
	equal(t, w.textsAt("/reclaim", "#reclaimable b"), []string{"older", "newer"})
	contains(t, w.textAt("/reclaim", "#reclaim-total"), "24 chips")

	page := w.page("/reclaim")
	form := hiddenFields(page)
	contains(t, w.post("/reclaim", form).body, "Tick at least one")
	form.Set("idle", page.Find("[name=idle]").AttrOr("value", ""))
	form.Set("reason", strings.Repeat("x", fleet.MaxNote+1))
	refused := w.post("/reclaim", form).html(t)
	equal(t, []int{refused.Find("[name=idle]").Length(), refused.Find("[name=idle][checked]").Length(), len(w.actions())}, []int{2, 1, 0})

	form.Set("reason", "tidying")
	for range 2 {
		equal(t, w.post("/reclaim", form).status, http.StatusSeeOther)
	}
	w.until("the results are in", func() bool {
		return w.textAt("/reclaim/progress?batch="+url.QueryEscape(form.Get("batch")), "#reclaim-summary") == "1 of 1 request deleted. That freed 16 chips of quota."
	})
	w.until("it is gone", w.sees("older", ""))
	equal(t, w.countAt("/capacity", "#reclaim"), 1)

	equal(t, w.postJSON("/keep-alives", object{"target": request("newer"), "grace": "1h"}).status, http.StatusCreated)
	contains(t, w.textAt("/capacity", "#ended-requests"), "1 ended request holds 8 chips")
	equal(t, w.countAt("/capacity?open="+zone+"/v6e", "#reclaim, .reclaim-these"), 0)
}

func TestAWideGridGivesSmallSlicesAColumnAndFoldsWhatHasNoLimit(t *testing.T) {
	w := newWorld(t)
	for _, accelerator := range []string{"v6e-8", "v5litepod-16", "v5litepod-4", "v4-8", "v3-8", "v3-32"} {
		w.put(sim.Seed{Name: request("run-" + accelerator), Type: accelerator})
	}
	w.policy = &access.Policy{Limits: []fleet.Limit{{Family: "v5e", Pool: fleet.OnDemandPool, Value: 64}, {Family: "v5e-serving", Pool: fleet.OnDemandPool, Value: 8}}}
	w.start().synced()
	equal(t, w.textsAt("/capacity", "#grid thead th"), []string{"Zone", "v5e", "v5e slices of up to 8 chips", "Limit unknown"})
	equal(t, w.textsAt("/capacity", ".folded .cell"), []string{"v6e 8 used", "v4 4 used", "v3 4 used", "v3 Pod 16 used"})
	equal(t, w.textsAt("/capacity?open="+zone+"/v5e-serving", ".holders dd a"), []string{"run-v5litepod-4"})
}

func TestAReclaimSaysInEachRowWhatChangedSinceItsPreview(t *testing.T) {
	w := running(t, sim.Seed{Name: request("gone"), State: "FAILED"}, sim.Seed{Name: request("wanted"), State: "FAILED"})
	page := w.page("/reclaim")
	form := hiddenFields(page)
	form["idle"] = page.Find("[name=idle]").Map(func(_ int, box *goquery.Selection) string { return box.AttrOr("value", "") })
	w.wantStatus(w.submit(verb("delete", request("gone"))), "succeeded", "")
	w.wantStatus(w.submit(verb("requeue", request("wanted"))), "succeeded", "")
	w.post("/reclaim", form)
	results := "/reclaim/progress?batch=" + form.Get("batch")
	contains(t, w.textAt(results, "#reclaim-results"), "Already gone", "deleted and made again", "Left alone")
	equal(t, w.countAt(results, ".callout"), 0)
}

func TestWaitsAreSortedAndFilteredByTheURL(t *testing.T) {
	w := format2AsStored(t)
	zonesAndWaits := func(query string) []string {
		return w.textsAt("/capacity/waits?"+query, "td:nth-child(3), td:nth-child(4)")
	}
	known, unknown := []string{zone, "6m"}, []string{otherZone, "No history", zone, "No history"}
	eventually(t, "the waits are worked out", func() bool { return len(zonesAndWaits("")) > 0 })
	equal(t, zonesAndWaits(""), append(known, unknown...))
	for _, order := range []string{"wait", "-wait", "+-Requests"} {
		equal(t, zonesAndWaits("sort=" + order)[:2], known)
	}
	equal(t, w.page("/capacity/waits?sort=wait&type=v6e").Find("[aria-sort=ascending] a").AttrOr("href", ""), "/capacity/waits?sort=-wait&type=v6e")
	equal(t, zonesAndWaits("type=V6E"), known)
	equal(t, zonesAndWaits("type=v5p-8&zone="+otherZone), unknown[:2])
	contains(t, w.textAt("/capacity/waits?tier=flex-start", "#waits"), "No history for this filter")
	equal(t, w.status("/capacity/waits?sort=colour"), http.StatusBadRequest)
}
