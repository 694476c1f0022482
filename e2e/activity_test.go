package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func TestAPreemptionAndItsReturnAreOneRowAndItsNoticeSaysWhatFollows(t *testing.T) {
	w, box := newWorld(t, sim.Seed{Name: request("kept"), Tier: "spot"}, sim.Seed{Name: request("left"), Tier: "spot"}, sim.Seed{Name: request("scripted"), Tier: "spot"}), newInbox(t)
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "lab", URL: box.url}}}
	w.start().synced()
	equal(t, w.postJSON("/keep-alives", object{"target": request("kept"), "grace": "20m"}).status, http.StatusCreated)
	w.cloud.Advance(time.Minute)
	w.polls(2)
	for _, id := range []string{"kept", "left", "scripted"} {
		must(t, w.cloud.Preempt(request(id)))
	}
	told := func(event, id string) string {
		w.until(event+" "+id+" is told", box.has(event+" "+id))
		for _, got := range box.all() {
			for _, e := range got.Events {
				if e.Event == event && e.Name == request(id) {
					return e.Text
				}
			}
		}
		return ""
	}
	contains(t, told("preempted", "kept"), "was preempted. It ran for ", "Auto-requeue will try")
	contains(t, told("preempted", "left"), "unless someone requeues it")

	w.put(sim.Seed{Name: request("scripted"), Tier: "spot"})
	w.cloud.Advance(20 * time.Minute)
	contains(t, told("granted", "kept"), "has started")
	cycle := func(id, outcome string) string { return "tr[data-id=" + id + "][data-cycle=" + outcome + "]" }
	w.wantAt("/activity", cycle("kept", "back")+" "+preemptionEvent, cycle("kept", "back")+" tr[data-verb=requeue]", cycle("left", "down"), cycle("scripted", "back"))
	contains(t, w.textAt("/activity", cycle("kept", "back")+" summary"), "Preempted after", "requeued", "Running again")
	contains(t, w.textAt("/activity", cycle("scripted", "back")+" summary"), "requeued")

	const rows = ".trail > tbody > tr"
	for query, want := range map[string]int{"q=left": 1, "q=kept&show=changes": 1, "kind=+Preempted": 3, "kind=started": 2, "kind=maintenance,health": 0} {
		if got := w.countAt("/activity?"+query, rows); got != want {
			t.Errorf("%s has %d rows, want %d: %s", query, got, want, w.textAt("/activity?"+query, "main"))
		}
	}
	equal(t, len(csvRows(t, w.body("/activity.csv?kind=preempted"))), 1+3)
	equal(t, w.status("/activity?kind=weather"), http.StatusBadRequest)
	w.wantAt("/activity?q=kept", `#activity-switch a[href="/history?q=kept"]`)
}

func TestACreateAndADeleteAreOneRowEach(t *testing.T) {
	w := running(t)
	w.wantStatus(w.submit(create("run")), "succeeded", "")
	w.until("it runs", w.sees("run", "ACTIVE"))
	w.cloud.Advance(time.Second)
	w.wantStatus(w.submit(forceDelete("run")), "succeeded", "")
	w.polls(2)
	w.wantAt("/activity", "[data-cycle=started] [data-verb=create]", "[data-cycle=deleted] [data-verb=delete]")
	equal(t, w.countAt("/activity", ".trail > tbody > tr"), 2)
}

func TestAutoRequeueIsNotPromisedForARunTimeThatIsUp(t *testing.T) {
	w, box := newWorld(t, sim.Seed{Name: request("flex"), Tier: "flex-start", RunFor: 2 * time.Hour}), newInbox(t)
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "lab", URL: box.url}}}
	w.start().synced()
	equal(t, w.postJSON("/keep-alives", object{"target": request("flex")}).status, http.StatusCreated)
	w.cloud.Advance(61 * time.Minute)
	w.until("its end is announced", box.has("ending flex"))
	contains(t, box.all()[0].Events[0].Text, "does not renew a run time", "will stay down")
}

func TestALeaseThatAnswersAnAskIsOneLine(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")})
	asked := decode[ask](t, m.as(aResearcher).postJSON("/asks", object{"target": request("owned"), "message": "for a deadline"}), http.StatusCreated)
	equal(t, m.as(anOwner).answers(asked, object{"answer": "lease", "until": "6h"}).status, http.StatusOK)
	lines := slices.DeleteFunc(strings.Split(m.body("/activity.csv"), "\n"), func(line string) bool { return !strings.Contains(line, "lease") })
	equal(t, len(lines), 1)
	contains(t, lines[0], anOwner, "Answered the ask. Set a lease until")
}

func TestBrowserKeepsACycleOpenAsItMovesOn(t *testing.T) {
	w := running(t, sim.Seed{Name: request("first"), Tier: "spot"}, sim.Seed{Name: request("second"), Tier: "spot"})
	for _, id := range []string{"first", "second"} {
		must(t, w.cloud.Preempt(request(id)))
		w.until(id+" has ended", w.sees(id, "SUSPENDED"))
	}
	w.cloud.Advance(time.Second)
	b := w.browse("/activity")
	b.click("[data-id=first] summary")
	w.submit(verb("requeue", request("first")))
	b.has("[data-id=first][data-cycle=back]:first-child details[open]")
	b.has("[data-id=second] details:not([open])")
	b.has("[data-id=first] summary:focus")
}
