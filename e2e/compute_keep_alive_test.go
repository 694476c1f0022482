package e2e

import (
	"net/http"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func (w *world) keptAliveInCompute(target, grace string) rule {
	w.t.Helper()
	return decode[rule](w.t, w.postJSON("/keep-alives", object{"target": target, "grace": grace}), http.StatusCreated)
}

func (w *world) ruleSays(kept rule, reason string) {
	w.t.Helper()
	w.until("the keep-alive says "+reason, func() bool {
		kept = get[rule](w.site, "/keep-alives/"+kept.ID)
		if kept.Status != "running" && kept.Reason != reason {
			w.t.Fatalf("the keep-alive ended as %s, want %s", kept.Reason, reason)
		}
		return kept.Reason == reason
	})
}

// broughtBack waits for the rule's nth requeue to succeed, and for the target to run.
func (w *world) broughtBack(target string, n int) {
	w.t.Helper()
	w.until("it is requeued", func() bool {
		done := 0
		for _, a := range w.actions() {
			done += fleet.CountTrue(a.Verb == "requeue" && a.Status == "succeeded")
		}
		return done == n
	})
	w.reachesStage(target, fleet.Up)
}

func TestAKeptSliceComesBackEachTimeUntilAPersonStopsIt(t *testing.T) {
	target := fleet.Location(project, "us-east5") + "/instanceGroupManagers/regional"
	w := withCompute(t, sim.ComputeSeed{Name: target, Zone: zone, Tier: "spot"})
	kept := w.keptAliveInCompute(target, "0s")
	must(t, w.cloud.Preempt(target))
	w.broughtBack(target, 1)
	must(t, w.cloud.Preempt(target))
	w.ruleSays(kept, "backoff")
	w.cloud.Advance(time.Minute)
	w.broughtBack(target, 2)
	must(t, w.cloud.Compute.Stop(target))
	w.ruleSays(kept, "ended-by-person")
	equal(t, len(w.computeChanges()), 4)
}

func TestAKeepAliveFinishesTheResizeThatItLeftAtZero(t *testing.T) {
	w := withCompute(t, sim.ComputeSeed{Name: sliceTarget("train"), Tier: "spot"})
	kept := w.keptAliveInCompute(sliceTarget("train"), "0s")
	must(t, w.cloud.Preempt(sliceTarget("train")))
	release := w.hold(sim.Fault{Method: resizeGroupCall, After: true})
	w.until("it is resized to 0", func() bool { return w.applied(resizeGroupCall) == 1 })
	w.cloud.Inject(sim.Fault{Method: resizeGroupCall, Error: sim.Internal(), InOperation: true, Times: 1})
	release()
	contains(t, w.wantStatus(w.actions()[0], "failed", "other").Error.Message, "Requeue it")
	w.restart()
	w.ruleSays(kept, "backoff")
	w.cloud.Advance(time.Minute)
	w.broughtBack(sliceTarget("train"), 1)
}

func TestAKeptVMComesBackAfterItVanishesAndAfterAStockout(t *testing.T) {
	w := withCompute(t)
	w.madeAndRunning(createVMBody("solo", "spot"))
	kept := w.keptAliveInCompute(vmTarget("solo"), "0s")
	must(t, w.cloud.Compute.SetCapacity(zone, "v6e", 0))
	must(t, w.cloud.Preempt(vmTarget("solo")))
	eventually(t, "it is seen to end", func() bool { return w.storedEntry(vmTarget("solo")).State.Stage == fleet.Ending })
	w.until("it is asked for again", func() bool { return w.applied(insertVMCall) == 2 })
	w.wantStatus(w.actions()[0], "failed", "stockout")
	w.ruleSays(kept, "backoff")
	w.wantAt(computePage(vmTarget("solo")), ".callout[data-kind=stockout]")
	equal(t, w.countAt(computePage(vmTarget("solo")), "[data-retry]")+w.countAt("/activity", "[data-retry]"), 0) // it will try again by itself
	must(t, w.cloud.Compute.SetCapacity(zone, "v6e", 4))
	w.cloud.Advance(time.Minute)
	w.broughtBack(vmTarget("solo"), 1)

	w.cloud.Advance(time.Minute)
	must(t, w.cloud.Remove(vmTarget("solo")))
	w.ruleSays(kept, "deleted")
	equal(t, w.computeChanges(), []string{"instances.insert", "instances.insert", "instances.insert"})
}

func TestAKeepAliveUndoesNothingThatAPersonMayHaveDone(t *testing.T) {
	slice, vm := sliceTarget("train"), vmTarget("solo")
	for name, c := range map[string]struct {
		target, state, reason string
		after                 func(*world) error
	}{
		"a preempted slice is resized to 0": {slice, "preempted", "ended-by-person", func(w *world) error { return w.cloud.Compute.Resize(slice, 0, false) }},
		"a preempted slice is deleted":      {slice, "preempted", "deleted", func(w *world) error { return w.cloud.Remove(slice) }},
		"a preempted VM is deleted":         {vm, "preempted", "deleted", func(w *world) error { return w.cloud.Remove(vm) }},
		"a slice ends without a cause":      {slice, "stopped", "ended-by-unknown", func(*world) error { return nil }},
		"a VM ends without a cause":         {vm, "stopped", "ended-by-unknown", func(*world) error { return nil }},
	} {
		t.Run(name, func(t *testing.T) {
			w := withCompute(t, sim.ComputeSeed{Name: c.target, Tier: "spot", State: c.state})
			kept := w.keptAliveInCompute(c.target, "1h")
			must(t, c.after(w))
			w.cloud.Advance(time.Minute)
			w.ruleSays(kept, c.reason)
			equal(t, len(w.actions()), 0)
		})
	}
}

func TestBrowserCreatesATPU7xSliceSeesItComeBackAndDeletesIt(t *testing.T) {
	const zone7x = "us-central1-c"
	w, target := withCompute(t), fleet.Location(project, zone7x)+"/instanceGroupManagers/ironwood"
	must(t, w.cloud.Compute.SetCapacity(zone7x, "tpu7x", 0))
	b := w.browse("/new")
	b.fill("#zone", zone7x, "#id", "ironwood", "#type", "tpu7x-32")
	b.click("[name=tier][value=spot]")
	b.shows("#size", "16 chips, 4 workers")
	b.shows("#equal-command", "SPOT")
	b.click("#submit")
	b.has(inState(row("ironwood"), "ACTIVATING"))
	w.reachesStage(target, fleet.Queued)

	must(t, w.cloud.Compute.SetCapacity(zone7x, "tpu7x", 16))
	b.has(inState(row("ironwood"), "ACTIVE"))
	b.click("#more-actions > summary")
	b.has("#no-reset")
	b.click("#do-keep")
	b.fill("dialog[open] #grace", "90s")
	b.click("#go")
	b.has(keptAlive)

	must(t, w.cloud.Preempt(target))
	b.has(row("ironwood") + " [data-cause=preempted]")
	b.has("#rule[data-reason=grace]")
	w.cloud.Advance(90 * time.Second)
	b.hasEvent("#timeline [data-verb=requeue][data-status=succeeded]")
	b.has(inState(row("ironwood"), "ACTIVE"))

	b.click("#do-delete")
	b.shows("#consequence", "16 chips, 4 workers")
	b.click("#force")
	b.confirm("ironwood")
	b.lacks(row("ironwood"))
	b.hasEvent(succeeded("delete") + "[data-force]")
	equal(t, w.leftInCompute(), nothingInCompute())
}
