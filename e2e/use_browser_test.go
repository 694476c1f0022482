package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"tpuboard/internal/sim"
)

func TestUseIsAccessibleAndNeverClipsTheTable(t *testing.T) {
	axe, err := os.ReadFile(os.Getenv("AXE_CORE"))
	if err != nil {
		skipOutsideCI(t, "set AXE_CORE to the path of axe-core's axe.min.js")
	}
	w := newWorld(t, sim.Seed{Name: requestIn(project, otherZone, strings.Repeat("long-", 12)), Type: "v5litepod-256", Slices: 2, Tier: "flex-start", State: "SUSPENDED"})
	measuredFleet(w)
	b := w.start().synced().measured().browse("/")
	for _, path := range []string{paneOf("forgotten"), pageOf("training"), "/wall"} {
		b.open(path)
		b.audit(axe, path)
	}
	for _, width := range []int64{1280, 390} {
		b.do(chromedp.EmulateViewport(width, 800))
		b.open(map[int64]string{1280: paneOf("forgotten"), 390: "/"}[width])
		b.shows(row("forgotten")+" .c-use", "Idle 9h")
		equal(t, value[[]string](b, `[...document.querySelectorAll("html, .scroll, #pane")].filter(e => e.scrollWidth > e.clientWidth).map(e => e.className)`), []string{})
	}
}
