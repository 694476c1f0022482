package e2e

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tpuboard/internal/sim"
)

// hasEvent waits for a line among the events of the details, which are folded.
func (b *tab) hasEvent(selector string) {
	b.t.Helper()
	b.await(element(selector))
}

func TestBrowserClosingTheDetailsKeepsThePlaceTheTicksAndTheFocus(t *testing.T) {
	var seeds []sim.Seed
	for i := range 40 {
		seeds = append(seeds, sim.Seed{Name: request(fmt.Sprint("run-", i)), Type: "v6e-16"})
	}
	b := running(t, seeds...).browse("/")
	b.whileWaiting = func() {}
	link := row("run-25") + " a.name"
	top := "Math.round(" + element(row("run-25")) + ".getBoundingClientRect().top)"
	b.click(row("run-24") + " [name=pick]")
	value[bool](b, "window.neverReloaded = true")
	closers := []func(){
		func() { value[bool](b, element("#close-pane")+".click(), true") }, // click would scroll the page to centre it
		func() { b.press(kb.Escape) },
		func() { value[bool](b, "history.back(), true") },
	}
	for _, width := range []int64{390, 1280} {
		b.do(chromedp.EmulateViewport(width, 500))
		for _, closePane := range closers {
			was := value[int](b, element(link)+`.scrollIntoView({block: "center"}), `+top)
			b.click(link)
			b.await(`document.activeElement.id === "pane" && document.elementFromPoint(innerWidth - 60, 140).closest("#pane") && pane.querySelector("h2").getBoundingClientRect().top > 0`)
			closePane()
			b.await(fmt.Sprintf(`!document.querySelector("#pane") && document.activeElement === %s && Math.abs(%s - %d) <= 1`, element(link), top, was))
			equal(t, value[bool](b, "neverReloaded && !location.search && "+element(row("run-24")+" [name=pick]")+".checked"), true)
		}
	}

	b.click(link)
	b.click("#more-facts > summary")
	b.await("pane.scrollTop > 0")
	b.click(row("run-26") + " a.name")
	b.shows("#pane h2", "run-26")
	equal(t, value[int](b, "pane.scrollTop"), 0)
}

func TestBrowserChoosesAWorkerByMouseAndByKeyboard(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Type: "v6e-256", Slices: 3}, sim.Seed{Name: request("other"), Type: "v6e-16"})
	b := w.browse("/")
	b.click(row("run") + " a.name")
	b.click("#pick-worker-block [value$='run-2/0']")
	b.shows("#worker", "Worker 0 of slice 2")
	b.click(".workers [value$='run-2/10']")
	b.press(kb.ArrowRight)
	b.shows("#worker", "Worker 11 of slice 2")
	b.shows("#worker-script", "Logs are not read")

	must(t, w.cloud.AddSymptom(node("run-2"), 5, "OUT_OF_MEMORY", ""))
	b.has(".workers .alarm [value$='run-2/5']")
	b.await(`location.search.endsWith("run,run-2/11") && document.activeElement.matches(":checked[value$='/11']")`)
	b.press(kb.Tab)
	b.await(`document.activeElement.matches("#worker [data-copy*='--worker=11']")`)

	b.click("#more-actions > summary")
	b.press(kb.Escape)
	b.lacks("#do-delete")
	b.click(row("other") + " a.name")
	b.await(`location.search.endsWith("/other") && document.querySelector(".workers :checked").value.endsWith("other,0")`)
	value[bool](b, "history.back(), true")
	b.shows("#worker", "Worker 11 of slice 2")
	value[bool](b, "history.back(), true") // the workers were no steps of their own
	b.lacks("#pane")
}
