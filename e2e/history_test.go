package e2e

import (
	"encoding/csv"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/client"
	"tpuboard/internal/access"
	"tpuboard/internal/app"
	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
	"tpuboard/internal/tpuspec"
	"tpuboard/store"
)

// recorder reads the simulator into a world's database by hand, so that a test decides when each poll happens.
type recorder struct {
	*world
	readers []*poller.Poller
}

func (w *world) record(every time.Duration) recorder {
	google, err := app.Connect(w.t.Context(), tpuspec.V2Alpha1, client.Options{Endpoint: w.endpoint, NoCredentials: true})
	must(w.t, err)
	w.poll = every
	db, err := store.Open(w.t.Context(), store.Options{Path: w.dbPath, Scope: w.scope, Interval: every, Now: w.cloud.Now, Disposable: true})
	must(w.t, err)
	w.db, w.stop = db, func() { _ = db.Close() }
	log := slog.New(slog.DiscardHandler)
	r := recorder{w, []*poller.Poller{poller.New(fleet.TPUSource, google.TPU, db, log)}}
	if db.Scope().Reads(fleet.ComputeSource) {
		r.readers = append(r.readers, poller.New(fleet.ComputeSource, google.Compute, db, log))
	}
	r.read()
	return r
}

func (r recorder) read() {
	for _, reader := range r.readers {
		must(r.t, reader.ReadOnce(r.t.Context()))
	}
}

func (r recorder) watch(d time.Duration) {
	for range d / r.poll {
		r.cloud.Advance(r.poll)
		r.read()
	}
}

func TestWaitsRecoverAKnownDistributionWithAThirdCensored(t *testing.T) {
	// Waits are exponential with a mean of 60 minutes, and patience with one of 120, so a third give up first.
	const requests, mean = 600, float64(time.Hour)
	r, luck := newWorld(t).record(2*time.Minute), rand.New(rand.NewPCG(1, 2))
	type fate struct {
		name    string
		at      time.Duration
		granted bool
	}
	var fates []fate
	// Each zone has room for one request, which it gets when its time comes.
	for i := range requests {
		wait, patience := time.Duration(luck.ExpFloat64()*mean), time.Duration(luck.ExpFloat64()*2*mean)
		place := fmt.Sprintf("us-east%d-a", i)
		r.cloud.SetCapacity(place, "v6e", 0)
		r.put(sim.Seed{Name: requestIn(project, place, "run"), State: "WAITING_FOR_RESOURCES"})
		fates = append(fates, fate{requestIn(project, place, "run"), min(wait, patience), wait < patience})
	}
	slices.SortFunc(fates, func(a, b fate) int { return int(a.at - b.at) })
	r.read()
	for elapsed, done := r.poll, []string{}; len(fates) > 0; elapsed += r.poll {
		for _, name := range done {
			must(t, r.cloud.Remove(name))
		}
		for done = nil; len(fates) > 0 && fates[0].at < elapsed; fates = fates[1:] {
			if next := fates[0]; next.granted {
				r.cloud.SetCapacity(strings.Split(next.name, "/")[3], "v6e", 8)
				done = append(done, next.name)
			} else {
				must(t, r.cloud.Remove(next.name))
			}
		}
		r.watch(r.poll)
	}

	var pooled capacity.Tally
	must(t, r.db.RollUp(t.Context()))
	must(t, r.db.ReadReport(t.Context(), []string{project}, func(report *store.Report) error {
		return report.EachTiming(t.Context(), func(_ *fleet.Group, wait fleet.Timing) {
			pooled.Add([]capacity.Spell{{To: wait.Length(), Ended: wait.Outcome == fleet.Reached}})
		})
	}))
	curve := pooled.Curve()
	within := func(what string, got, want, tolerance float64) {
		if t.Logf("%s: %.3g for %.3g", what, got, want); math.Abs(got/want-1) > tolerance {
			t.Errorf("%s is off by more than %.0f%%", what, 100*tolerance)
		}
	}
	equal(t, curve.Subjects, requests)
	within("the censored share", 1-float64(curve.Ended)/requests, 1./3, .15)
	// Leaving the censored out, or taking them as granted, would give two thirds of each.
	within("the median", curve.Median().Value.Minutes(), 60*math.Ln2, .12)
	within("the 90th percentile", curve.P90().Value.Minutes(), 60*math.Ln10, .15)
}

func TestChipHoursMatchAScriptedScenario(t *testing.T) {
	vision := map[string]string{"owner": "vision"}
	r := newWorld(t, sim.Seed{Name: request("steady"), Type: "v6e-16", Labels: vision}, sim.Seed{Name: node("lone"), Type: "v5p-8"},
		sim.Seed{Name: request("dead"), Type: "v6e-256", State: "FAILED"}).record(30 * time.Minute)
	began := r.cloud.Now()
	r.watch(time.Hour)
	r.put(sim.Seed{Name: request("spot"), Tier: "spot", Slices: 2, Labels: vision})
	r.read()
	r.watch(2 * time.Hour)
	must(t, r.cloud.Preempt(request("spot")))
	r.read()
	r.cloud.Advance(4 * time.Hour) // unwatched
	r.read()
	r.watch(time.Hour)
	r.stop()

	r.policy = &access.Policy{Prices: []fleet.Price{{Family: "v6e", Tier: fleet.Spot, USD: 1}}}
	export := r.start().synced().do(http.MethodGet, "/capacity/use.csv?since="+text.GoogleTime(began), "")
	rows, err := csv.NewReader(strings.NewReader(export.body)).ReadAll()
	must(t, err)
	var got []string
	for _, row := range rows[1:] {
		got = append(got, strings.Join(row[2:11], " "))
	}
	equal(t, got, []string{
		"vision lab v6e on-demand 128.00 345.60 0.00 0.00 4.00", // 16 chips for all 8 hours, at the list price of 2.70
		"vision lab v6e spot 32.00 32.00 0.00 0.00 4.00",        // 2 slices of 8 for 2 hours
		" lab v5p on-demand 16.00 67.20 0.00 0.00 4.00",         // 4 chips for the 4 hours that were watched
	})

	page := r.page("/usage?since=20h") // in half hours
	gaps := page.Find("#chart-running .column").Slice(-16, goquery.ToEnd).Filter(".gap").Length()
	preemptions := textOf(page.Find("#downtime tfoot td").Eq(1))
	if gaps < 7 || gaps > 8 || preemptions != "1" {
		t.Errorf("the chart has %d half hours of gap and %s preemptions", gaps, preemptions)
	}
}

func TestWhatWasDeletedIsFoundByNameOrAddressUntilItIsPruned(t *testing.T) {
	w := running(t, sim.Seed{Name: request("Old_Run")}, sim.Seed{Name: request("stays")})
	address := w.workersOf(request("Old_Run"))[0].Internal
	must(t, w.cloud.Remove(request("Old_Run")))
	eventually(t, "it is gone", func() bool { return len(w.nodes("")) == 1 && len(w.requests("")) == 1 })

	contains(t, address, "10.")
	for _, query := range []string{"old_r", address, request("Old_Run")} {
		found := w.textAt("/history?q="+query, "tbody")
		contains(t, found, "Old_Run")
		lacks(t, found, "stays")
	}
	w.wantAt(pageOf("Old_Run"), "#timeline "+deletionEvent)

	must(t, w.db.Prune(t.Context(), w.cloud.Now().Add(time.Second)))
	equal(t, w.status(pageOf("Old_Run")), http.StatusNotFound)
	equal(t, ids(w.requests("deleted=true")), []string{"stays"})
}

func TestHistoryPagesReachEverythingThatWasDeleted(t *testing.T) {
	var seeds []sim.Seed
	for i := range 203 {
		seeds = append(seeds, sim.Seed{Name: request(fmt.Sprint("old-", i)), State: "FAILED"})
	}
	w := running(t, seeds...)
	for _, seed := range seeds {
		must(t, w.cloud.Remove(seed.Name))
	}
	eventually(t, "all are gone", func() bool { return len(w.requests("")) == 0 })

	first := w.page("/history?q=old")
	second := w.page(first.Find("a[rel=next]").AttrOr("href", "/none"))
	equal(t, []int{len(listed(first)), len(listed(second)), second.Find("a[rel=next]").Length()}, []int{200, 3, 0})
	equal(t, len(slices.Compact(slices.Sorted(slices.Values(append(listed(first), listed(second)...))))), len(seeds))
	equal(t, w.status("/history?cursor=x"), http.StatusBadRequest)
}

func TestAnUnwatchedPeriodHasNoCost(t *testing.T) {
	contains(t, running(t, sim.Seed{Name: request("run")}).textAt("/capacity/use?since=2020-01-01&until=2020-01-05", ".usage .empty"), "No history of this period")
}
