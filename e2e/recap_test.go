package e2e

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/sim"
)

func (w *world) preemptAndSee(ids ...string) {
	w.t.Helper()
	w.polls(1)
	w.cloud.Advance(step)
	for _, id := range ids {
		must(w.t, w.cloud.Preempt(request(id)))
	}
	w.until("they have ended", w.sees(ids[len(ids)-1], "SUSPENDED"))
}

func (s site) recapped() []string {
	s.t.Helper()
	return s.page("/").Find("#recap [data-id]").Map(func(_ int, loss *goquery.Selection) string { return loss.AttrOr("data-id", "") })
}

func TestTheRecapStaysUntilDismissedAndLeavesOutWhatWasWatched(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("first-night")}, sim.Seed{Name: request("watched")}, sim.Seed{Name: request("second-night")})
	reader := m.as(aViewer)
	reader.page("/")
	m.preemptAndSee("first-night")
	m.cloud.Advance(9 * time.Hour)
	reader.page("/capacity")
	m.preemptAndSee("watched")
	m.cloud.Advance(time.Minute)
	equal(t, reader.recapped(), []string{"first-night"})
	shown := url.Values{"through": {reader.page("/").Find("#recap [name=through]").AttrOr("value", "")}}

	m.preemptAndSee("second-night")
	for range 2 { // an unattended tab reconnects, and reloads itself after an upgrade
		m.cloud.Advance(30 * time.Minute)
		reader.follow("/")
		reader.do("GET", "/", "", "Sec-Fetch-Mode", "navigate")
	}
	m.cloud.Advance(30 * time.Minute)
	equal(t, reader.recapped(), []string{"second-night", "first-night"})
	reader.post("/recap/dismiss", shown)
	equal(t, reader.recapped(), []string{"second-night"})
}

func TestTheRecapHasAllOfTheReadersOwnFirstAndThenTheNewest(t *testing.T) {
	var own []string
	seeds := []sim.Seed{{Name: request("owned-deleted")}, {Name: request("owned-finished")}, {Name: request("newest")}}
	for i := range 31 {
		own = append(own, fmt.Sprint("owned-", i))
		seeds = append(seeds, sim.Seed{Name: request(own[i])})
	}
	m := newTeam(t, seeds...)
	owner, other := m.as(anOwner), m.as(aViewer)
	owner.page("/")
	other.page("/")
	m.preemptAndSee(own...)
	m.wantStatus(owner.submit(forceDelete("owned-finished")), "succeeded", "")
	m.wantStatus(m.submit(forceDelete("owned-deleted")), "succeeded", "")
	m.preemptAndSee("newest")
	m.cloud.Advance(2 * time.Hour)

	owner.wantAt("/", "#recap [data-id=owned-deleted][data-ended-by=admin]")
	equal(t, []int{owner.countAt("/", "#recap [data-mine]"), len(owner.recapped())}, []int{32, 32})
	listed := other.recapped()
	equal(t, []any{len(listed), listed[:2]}, []any{30, []string{"newest", "owned-deleted"}})
}

func TestBrowserShowsTheRecapWhenSomeoneReturnsToAnOpenTab(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	b := w.browse("/")
	w.preemptAndSee("run")
	w.cloud.Advance(9 * time.Hour)
	b.press("x")
	b.has("#recap [data-id=run]")
	b.click("#dismiss-recap")
	b.lacks("#recap")
}
