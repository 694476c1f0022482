package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/sim"
)

func TestTheButtonsInFrontFitTheState(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")}, sim.Seed{Name: request("ended"), State: "SUSPENDED"}, sim.Seed{Name: request("waits"), State: "WAITING_FOR_RESOURCES"})
	for id, want := range map[string]string{"run": "Reset, Clone", "ended": "Requeue, Clone, Delete", "waits": "Try more options, Clone"} {
		front := w.page(pageOf(id)).Find(".detail header .actions").Find(".button").Not("#more-actions .button")
		equal(t, strings.Join(front.Map(func(_ int, s *goquery.Selection) string { return textOf(s) }), ", "), want)
	}
	w.wantAt(pageOf("run"), "#more-actions #do-delete")
	w.wantAt(pageOf("waits"), "#more-actions #no-reset button[disabled]", "#more-actions #why-reset")
}

func TestAChosenWorkerShowsItsOwnAddressAndScript(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Type: "v6e-16", Slices: 2, Age: time.Hour})
	w.readingLogs("run")
	equal(t, w.countAt(paneOf("run"), "#worker-script"), 0) // nobody has asked for the logs yet
	for key, outcome := range map[string]string{"run-1/2": "Failed with exit status 2", "run-0/3": "Finished"} {
		machine, index, _ := strings.Cut(key, "/")
		address := w.storedEntry(node(machine)).Node.Workers[index[0]-'0'].InternalIP
		for _, path := range []string{paneOf("run") + "," + key, pageOf("run") + "?worker=" + key} {
			page := w.page(path)
			contains(t, textOf(page.Find("#worker[data-chosen]")), address)
			contains(t, page.Find("#worker .button").AttrOr("data-copy", ""), "ssh "+machine, "--worker="+index)
			contains(t, page.Find(".workers [checked]").AttrOr("value", ""), key)
			contains(t, w.textAt(page.Find("#worker-script .part-link").AttrOr("href", ""), "#part"), outcome)
		}
	}
	contains(t, w.textAt(paneOf("run")+",run-7/<b>", "#no-such-worker"), "run-7/<b>")
	equal(t, w.status(pageOf("run")+"/parts/worker-script?worker=9"), http.StatusNotFound)
}

func TestGooglesReasonTakesThePlaceOfAGuess(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Tier: "spot", Age: time.Hour})
	withLogs(w)
	w.cloud.SetQuirks(sim.Quirks{Logging: sim.LoggingQuirks{TerminateReason: "HOST_ERROR"}})
	w.start().synced()
	must(t, w.cloud.Preempt(request("run")))
	w.until("it has ended", w.sees("run", "SUSPENDED"))
	w.readsLog()
	standing := strings.ToLower(w.textAt(pageOf("run"), ".callout #standing"))
	contains(t, standing, "preempted", "google's reason: host")
	lacks(t, standing, "likely")
}
