package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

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
	w.scope.Projects = append(w.scope.Projects, "lab-research")
	w.put(sim.Seed{Name: requestIn("lab-research", otherZone, "ending"), Type: "v5litepod-16", Tier: "flex-start", Age: 300 * time.Hour, Labels: map[string]string{"owner": strings.Repeat("team", 9)}})
	must(t, w.cloud.AddSymptom(node("training"), 1, "OUT_OF_MEMORY", "details"))
	b := w.start().synced().measured().browse(paneOf("forgotten"))
	b.audit(axe, "the details of idle hardware")
	b.clipsNothing("the fleet with the details")
	b.open("/")
	b.clipsNothing("the fleet")
	b.open("/nodes?group=type")
	b.clipsNothing("the nodes in groups")
}

func (b *tab) clipsNothing(where string) {
	b.t.Helper()
	for _, width := range []int64{390, 1280, 1920} {
		b.do(chromedp.EmulateViewport(width, 800))
		for _, clipped := range value[[]string](b, `[...document.querySelectorAll("html, .scroll, #pane, td.c-name")].filter(e => e.scrollWidth > e.clientWidth)
			.map(e => (e.className || e.tagName) + " by " + (e.scrollWidth - e.clientWidth))`) {
			b.t.Errorf("%s at %d px clips %s", where, width, clipped)
		}
	}
}
