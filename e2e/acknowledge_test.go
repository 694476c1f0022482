package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// acknowledgeDialog is the dialog's form for a subject, filled in.
func (w *world) acknowledgeDialog(subject string) url.Values {
	w.t.Helper()
	form := hiddenFields(w.page("/acknowledge?subject=" + url.QueryEscape(subject)))
	form.Set("note", "on it")
	form.Set("for", "1d")
	return form
}

func (w *world) acknowledgeFirst(subject string) {
	w.t.Helper()
	equal(w.t, w.post("/acknowledge", w.acknowledgeDialog(subject)).status, http.StatusSeeOther)
}

// wantRaised wants, after fresh reads, a line that needs attention to hold the text. With no text it wants no such line.
func (w *world) wantRaised(part string) {
	w.t.Helper()
	eventually(w.t, "the attention list reads "+part, func() bool {
		raised := w.textAt("/", "#attention > li:not(#known)")
		return strings.Contains(raised, part) && (part != "" || raised == "")
	})
}

func TestAnAcknowledgementLeavesOtherSlicesWorkersAndRelapsesRaised(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Type: "v6e-16", Slices: 2})
	raisedThenKnown := func(where string) {
		t.Helper()
		w.wantRaised(where)
		w.wantAt("/wall", ".tile.alarm")
		w.acknowledgeFirst(request("run"))
		w.wantRaised("")
		w.wantAt("/wall", ".tile.known")
	}
	must(t, w.cloud.SetHealth(node("run-0"), "TIMEOUT", ""))
	raisedThenKnown("run-0")
	must(t, w.cloud.SetHealth(node("run-1"), "TIMEOUT", ""))
	raisedThenKnown("run-1")
	must(t, w.cloud.AddSymptom(node("run-0"), 0, "OUT_OF_MEMORY", ""))
	raisedThenKnown("run-0, worker 0")
	must(t, w.cloud.AddSymptom(node("run-0"), 1, "OUT_OF_MEMORY", ""))
	raisedThenKnown("run-0, worker 1")
	w.wantAt("/nodes", row("run-1")+" [data-known]")

	w.cloud.Advance(step)
	must(t, w.cloud.AddSymptom(node("run-0"), 1, "OUT_OF_MEMORY", "")) // the same problem goes on
	must(t, w.cloud.SetHealth(node("run-1"), "HEALTHY", ""))
	w.polls(2)
	w.stop()
	must(t, w.cloud.SetHealth(node("run-1"), "TIMEOUT", ""))
	w.start()
	raisedThenKnown("run-1")
	equal(t, w.countAt("/", "#known [name=finding]"), 4)

	w.cloud.Advance(2 * time.Hour)
	must(t, w.cloud.AddSymptom(node("run-0"), 0, "OUT_OF_MEMORY", ""))
	raisedThenKnown("run-0, worker 0")
	w.post("/acknowledge", url.Values{"subject": {request("run")}, "withdraw": {"on"}, "finding": {w.page("/").Find("#known [name=finding]").AttrOr("value", "")}})
	equal(t, w.countAt("/", "#known [name=finding]"), 2)
}

func TestAnAcknowledgementCoversOnlyWhatItsDialogShowed(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Slices: 3})
	must(t, w.cloud.SetHealth(node("run-0"), "TIMEOUT", ""))
	w.wantRaised("run-0")
	form := w.acknowledgeDialog(request("run"))
	must(t, w.cloud.SetHealth(node("run-0"), "HEALTHY", ""))
	must(t, w.cloud.SetHealth(node("run-1"), "TIMEOUT", ""))
	must(t, w.cloud.SetHealth(node("run-2"), "TIMEOUT", ""))
	w.polls(2)
	refused := w.post("/acknowledge", form)
	page := refused.html(t)
	equal(t, []any{refused.status, page.Find("#changed").Length(), page.Find("#note").AttrOr("value", "")}, []any{http.StatusUnprocessableEntity, 1, "on it"})

	form = w.acknowledgeDialog(request("run"))
	form.Set("others", "on")
	must(t, w.cloud.SetHealth(node("run-0"), "TIMEOUT", ""))
	w.wantRaised("run-0")
	equal(t, w.post("/acknowledge", form).status, http.StatusSeeOther)
	w.wantRaised("run-0")
	equal(t, w.countAt("/", "#known [name=finding]"), 2)
}

func TestLosingAnotherNodeIsAnotherProblem(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Slices: 3})
	must(t, w.cloud.LoseNode(node("run-0")))
	w.polls(2)
	w.cloud.Advance(fleet.ShortfallGrace)
	w.wantRaised("only 2 of")
	w.acknowledgeFirst(request("run"))
	w.wantRaised("")
	must(t, w.cloud.LoseNode(node("run-1")))
	w.wantRaised("only 1 of")
}

func TestAnAcknowledgedOutageOutlastsARestartButNotARecovery(t *testing.T) {
	w := running(t, sim.Seed{Name: requestIn(project, otherZone, "far")})
	w.cloud.SetUnreachable(project, otherZone, true)
	w.wantRaised(otherZone)
	w.acknowledgeFirst(fleet.Location(project, otherZone))
	w.restart()
	w.polls(2)
	w.wantRaised("")
	w.cloud.Advance(step)
	w.cloud.SetUnreachable(project, otherZone, false)
	eventually(t, "the zone is read again", func() bool { return !w.find("far").Stale })
	w.cloud.SetUnreachable(project, otherZone, true)
	w.wantRaised(otherZone)
	w.wantAt("/wall", ".outages")
}

func TestBrowserAcknowledgesAPreemptedRequestButNotItsSuccessor(t *testing.T) {
	preempted := sim.Seed{Name: request("run"), Tier: "spot", State: "SUSPENDED"}
	w := running(t, preempted)
	b := w.browse(paneOf("run"))
	b.has("#attention .held")
	b.click("#pane .acknowledge")
	b.fill("dialog[open] #note", "kept for its spec")
	b.click("#go")
	b.has(row("run") + " [data-known]")
	b.lacks("#attention .held")
	w.cloud.Advance(step)
	w.put(preempted)
	b.has("#attention .held")
	b.lacks("#known")
}

func TestAReleasedAcknowledgementStillCoversItsProblem(t *testing.T) {
	w := format2AsStored(t)
	contains(t, w.textAt("/", "#known"), "train", "Batch size lowered")
	lacks(t, w.textAt("/", "#attention > li:not(#known)"), "Out of memory")
}
