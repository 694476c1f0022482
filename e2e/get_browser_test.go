package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

func optionAt(key, part string) string { return fmt.Sprintf("[data-option=%q] %s", key, part) }

func TestBrowserGetsTheDelayedFallbackInAnotherProjectWhileAScriptWaits(t *testing.T) {
	w := newWorld(t)
	w.cloud.AddProject(nextDoor)
	w.scope.Projects = []string{project, nextDoor}
	w.cloud.SetQuota(project, zone, "v6e", "preemptible", 0)
	w.cloud.SetQuota(nextDoor, zone, "v6e", "preemptible", 64)
	fallback := optionKey(nextDoor, zone, "v6e-16", "spot")
	w.start().synced()
	eventually(t, "the quotas are read", func() bool {
		g := w.openGet(getSpot+"&region=us-east5", spotHere, fallback)
		return g.row(spotHere).AttrOr("data-fit", "") == "no" && g.row(fallback).AttrOr("data-fit", "") == "yes"
	})

	b := w.browse("/")
	b.click("header a[href='/get']")
	b.click("#request")
	b.shows("#refusal", "Give it a name")
	b.fill("#id", "final", "#startup_script", "echo s3cret", "#chips", "16")
	b.await("!" + element("#refusal"))
	b.press(kb.Enter) // which must not buy anything
	b.click("[name=family][value=v6e]")
	b.click("[name=tier][value=spot]")
	b.choose("#region", "us-east5")
	b.await(`location.search.includes("region=us-east5")`)
	b.has(optionAt(fallback, ":checked"))
	others := fmt.Sprintf("[data-option]:not([data-option=%q]) [type=checkbox]:checked", fallback)
	for value[bool](b, "!!"+element(others)) {
		b.click(others)
	}
	b.click("#unfit-fold summary")
	b.shows(optionAt(spotHere, ".o-fit"), "Not enough quota")
	b.click(optionAt(spotHere, "[type=checkbox]"))
	b.choose(optionAt(fallback, "select"), "5m")
	b.shows("#what-happens", "One is requested now, one after 5m")

	b.leaveBy("location.reload()")
	b.shows("#what-happens", "One is requested now, one after 5m")
	equal(t, value[string](b, element("#startup_script")+".value"), "echo s3cret")
	lacks(t, value[string](b, "location.href"), "s3cret")
	b.clipsNothing("Get chips")
	b.click("#request")
	b.shows("#pane", "final")
	b.shows("#for-a-script", "tpuboard wait")

	server := []string{"TPUBOARD_SERVER=" + w.url, "TPUBOARD_TOKEN=" + w.token}
	var printed, progress syncBuffer
	wait := binary(t, server, "wait", "final")
	wait.Stdout, wait.Stderr = &printed, &progress
	must(t, wait.Start())
	t.Cleanup(func() { _ = wait.Process.Kill() })
	w.until("the first choice is refused while the script waits", func() bool {
		sent := w.actions()
		return len(sent) == 1 && sent[0].Error.Kind == "quota" && progress.String() != ""
	})

	b.leaveBy("history.back()")
	b.shows("#already-sent", "already requested")
	b.click("#request")
	b.shows("#pane", "final")
	equal(t, []int{get[list[rule]](w.site, "/races").Total, len(w.requests(""))}, []int{1, 0})

	w.cloud.Advance(5 * time.Minute)
	w.until("the script's wait ends", func() bool { return printed.String() != "" })
	must(t, wait.Wait())
	winner, left := requestIn(nextDoor, zone, "final"), w.requests("")
	equal(t, printed.String(), winner+"\n")
	equal(t, len(left), 1)
	equal(t, []string{left[0].Name, left[0].State}, []string{winner, "ACTIVE"})
	b.has(inState(row("final"), "ACTIVE"))

	addresses, ok := run(t, server, "ips", "final")
	var want []string
	for _, worker := range get[struct{ Addresses []struct{ Internal string } }](w.site, "/fleet/"+winner).Addresses {
		want = append(want, worker.Internal)
	}
	equal(t, ok, true)
	equal(t, len(want), 4)
	equal(t, strings.Fields(addresses), want)
}
