package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"tpuboard/internal/sim"
)

func (b *tab) wantSelection(count, tickedHere int) {
	b.t.Helper()
	b.await(fmt.Sprintf(`parseInt(%s.textContent) === %d && document.querySelectorAll("table [name=pick]:checked").length === %d`, element("#picked"), count, tickedHere))
}

func TestBrowserDeletesAllThatMatchExceptOne(t *testing.T) {
	w := running(t, append(numbered(71), sim.Seed{Name: request("live")})...)
	b := w.browse("/?state=dead&sort=name")
	b.click(row("run-0") + " [name=pick]")
	b.click("#pick-all")
	b.wantSelection(71, 50)
	b.click(row("run-3") + " [name=pick]")
	b.wantSelection(70, 49)
	b.shows("#left-out", "1")
	b.click("#next")
	b.wantSelection(70, 21)
	value[bool](b, "(history.back(), true)")
	b.wantSelection(70, 49)
	value[bool](b, "(window.old = true, location.reload(), true)")
	b.await("!window.old")
	b.wantSelection(70, 49)
	b.has("#pick-all:checked")
	b.filter("state", "running")
	b.wantSelection(70, 0)
	b.filter("state", "dead")
	b.wantSelection(70, 49)

	b.click("#bulk-delete")
	b.await(`document.querySelectorAll("#picks-idle li").length === 70`)
	b.click("#go")
	b.has(`#batch[data-total="70"]`)
	w.until("two are left", func() bool { return len(w.requests("")) == 2 })
	equal(t, ids(w.requests("")), []string{"live", "run-3"})
}

func TestBrowserSelectionLosesWhatIsGoneAndGainsNothingUnseen(t *testing.T) {
	w := running(t, numbered(52)...)
	b := w.browse("/?sort=name")
	b.click("#pick-page")
	b.click("#pick-all")
	b.wantSelection(52, 50)
	must(t, w.cloud.Remove(request("run-51"))) // on the next page
	b.wantSelection(51, 50)
	w.put(sim.Seed{Name: request("newcomer"), State: "FAILED"})
	b.wantSelection(51, 49)
	b.shows("#left-out", "1")
	b.click("#pick-all")
	b.wantSelection(0, 0)
}

func TestAllThatMatchIsRefusedPastTheLimitOfABulkAction(t *testing.T) {
	w := running(t, numbered(501)...)
	answer := decode[struct {
		Gone, Matching []string
		Refusal        string
	}](t, w.post("/bulk/selection", url.Values{"all": {"on"}, "pick": {"nonsense"}}), http.StatusOK)
	equal(t, [][]string{answer.Gone, answer.Matching}, [][]string{{"nonsense"}, {}})
	contains(t, answer.Refusal, "up to 500")
}
