package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
)

// twoMonths plays this from the start of a month, and returns that start. The month before has only "steady", for its last four days.
//
//	steady  vision  v6e-16 on demand  runs throughout; a grant covers it until hour 24
//	spot    speech  v6e-8 spot        runs from hour 0, is preempted at 12, requeued at 18, runs from 24, and is preempted at 36 and left
//	block   nobody  v5p-8 reserved    runs from hour 0 to 48, on a reservation of 8 chips from hour 12, and of 16 from hour 36
//
// It ends at hour 72.
func twoMonths(t *testing.T) (recorder, time.Time) {
	w := newWorld(t)
	year, month, _ := w.cloud.Now().UTC().Date()
	start := time.Date(year, month+2, 1, 0, 0, 0, 0, time.UTC)
	w.scope.Sources = []fleet.Source{fleet.TPUSource}
	w.cloud.Advance(start.Add(-4 * text.Day).Sub(w.cloud.Now()))
	w.put(sim.Seed{Name: request("steady"), Type: "v6e-16", Labels: map[string]string{"owner": "vision"}})
	r := w.record(6 * time.Hour)
	r.watch(4 * text.Day)

	spot := func(state string) {
		r.put(sim.Seed{Name: request("spot"), Tier: "spot", State: state, Labels: map[string]string{"owner": "speech"}})
		r.read()
	}
	preempt := func() {
		must(t, r.cloud.Preempt(request("spot")))
		r.read()
	}
	reserve := func(cores int) {
		reservations := []fleet.Reservation{{ID: "ours", State: "ACTIVE", Type: "v5p", Size: cores, Unit: "CORES"}}
		must(t, r.db.SaveCatalogue(t.Context(), fleet.Place{Source: fleet.TPUSource, Project: project, Zone: otherZone}, fleet.Catalogue{Reservations: reservations}))
	}
	block := requestIn(project, otherZone, "block")
	r.cloud.AddReservation(project, otherZone, "ours", "v5p", 16)
	r.put(sim.Seed{Name: block, Type: "v5p-8", Tier: "reserved"})
	spot("ACTIVE")
	r.watch(12 * time.Hour)
	preempt()
	reserve(16)
	r.watch(6 * time.Hour)
	r.cloud.SetCapacity(zone, "v6e", 0)
	spot("WAITING_FOR_RESOURCES")
	r.cloud.Advance(6*time.Hour - time.Second)
	r.cloud.SetCapacity(zone, "v6e", 64)
	r.cloud.Advance(time.Second)
	r.read()
	r.watch(12 * time.Hour)
	preempt()
	reserve(32)
	r.watch(12 * time.Hour)
	must(t, r.cloud.Remove(block))
	r.read()
	r.watch(24 * time.Hour)
	r.stop()
	r.policy = &access.Policy{
		Allowances: []fleet.Allowance{{Project: project, Tiers: []fleet.Tier{fleet.OnDemand}, Until: start.Add(24*time.Hour - time.Second)}},
		Prices:     []fleet.Price{{Family: "v6e", Tier: fleet.Spot, USD: 1}, {Family: "v6e", Tier: fleet.OnDemand, USD: 2}},
	}
	r.start().synced()
	must(t, r.db.RollUp(t.Context()))
	return r, start
}

func tableRows(page *goquery.Document, table string) []string {
	return page.Find(table).Find("tbody tr, tfoot tr").Map(func(_ int, row *goquery.Selection) string {
		return strings.Join(row.Find("td").Map(func(_ int, cell *goquery.Selection) string { return textOf(cell) }), "|")
	})
}

// chartColumns has the tooltip of each column, without its time.
func chartColumns(page *goquery.Document, chart string) []string {
	return page.Find("#chart-" + chart + " .column").Map(func(_ int, column *goquery.Selection) string {
		_, figures, _ := strings.Cut(textOf(column), "UTC: ")
		return figures
	})
}

func TestEveryControlOfUsageMovesTheChartsAndTheTables(t *testing.T) {
	r, start := twoMonths(t)
	days := "since=" + start.Format(time.DateOnly)

	page := r.page("/usage?" + days)
	equal(t, tableRows(page, "#usage"), []string{"vision|1,152|$1,536|384|–", "No owner|192|unknown|–|192", "speech|192|$192|–|–", "Total|1,536|at least $1,728|384|192"})
	equal(t, chartColumns(page, "running"), []string{"24 chips vision: 16 No owner: 4 speech: 4", "24 chips vision: 16 No owner: 4 speech: 4", "16 chips vision: 16"})
	// It lost 12 hours, and then the one day for which something left preempted counts. It lay ended for 6 hours and 36.
	equal(t, tableRows(page, "#downtime"), []string{"speech|2|288|48|336", "Total|2|288|48|336"})
	equal(t, chartColumns(page, "lost"), []string{"4 chips speech: 4", "4 chips speech: 4", "4 chips speech: 4"})
	equal(t, chartColumns(page, "preemptions"), []string{"1 preemption speech: 1", "1 preemption speech: 1", "0 preemptions"})

	page = r.page("/usage?by=Tier&family=V6E&" + days + "&until=" + start.Format(time.DateOnly))
	equal(t, tableRows(page, "#usage"), []string{"On demand|384|$0|384", "Spot|96|$96|–", "Total|480|$96|384"})
	equal(t, chartColumns(page, "running")[23:25], []string{"24 chips On demand: 16 Spot: 8", "16 chips On demand: 16"})
	equal(t, chartColumns(page, "waiting")[35:37], []string{"0 chips", "8 chips Spot: 8"})
	export := csvRows(t, r.body(page.Find("#export").AttrOr("href", "")))
	equal(t, []string{export[0][2], export[1][2], export[1][3], export[2][2], export[2][3]}, []string{"tier", "on-demand", "384.00", "spot", "96.00"})
	equal(t, export[2][13:], []string{"1", "96.00", "48.00", "48.00", "96.00", ""})
	equal(t, []string{export[1][4], export[1][17]}, []string{"0.00", "0.00"}) // the grant lasts through its last second
	equal(t, textOf(page.Find("#chosen-filters")), "Filtered to: v6e")
	equal(t, csvRows(t, r.body("/capacity/use.csv?by=tier&"+days))[0][2:7], []string{"owner", "project", "family", "tier", "chip_hours"})

	for query, total := range map[string]string{
		"range=day": "384", "range=year": "3,072", "owner=(none)": "192", "owner=+Speech,vision": "2,880", "zone=" + otherZone: "192", "tier=On+demand": "2,688",
	} {
		equal(t, query+" "+r.textAt("/usage?"+query, "#usage tfoot [data-chip-hours]"), query+" "+total)
	}
	contains(t, r.textAt("/usage?owner=nobody", ".usage .empty"), "Nothing ran")
	contains(t, r.textAt("/usage?project=other", ".usage .empty"), "No history")
	// Each day's label stands under the middle of its bar.
	label := r.page("/usage?" + days).Find("#chart-running .time-axis text").Eq(1)
	equal(t, []string{label.Text(), label.AttrOr("x", "")}, []string{start.Format("Jan") + " 2", "50.00%"})
	contains(t, r.textAt("/usage?since=10d", ".unwatched"), "History begins on "+start.AddDate(0, 0, -4).Format("Jan 2"))
	// Only the four days before the month were watched.
	equal(t, r.countAt("/usage?since=10d", "#chart-running .gap"), 3)

	for _, query := range []string{"range=decade", "by=colour", "since=soon", "since=1d&until=2d"} {
		refused := r.do(http.MethodGet, "/usage?"+query, "")
		equal(t, []int{refused.status, refused.html(t).Find("#filters, .usage .callout.bad").Length()}, []int{http.StatusBadRequest, 2})
	}
	contains(t, r.do(http.MethodGet, "/usage?since=3d&until=friday", "").body, "friday&#34; is not a date")
	equal(t, r.status("/usage.csv?group=colour"), http.StatusBadRequest)
}

func TestTheMonthlyReportMatchesAScriptedScenario(t *testing.T) {
	r, start := twoMonths(t)
	page := r.page("/usage/report")
	equal(t, tableRows(page, "#owners"), []string{
		"vision|$1,536|1,152|384|768|–", "No owner|unknown|192|–|192|–", "speech|$192|192|–|192|288", "Total|at least $1,728|1,536|384|1,152|288",
	})
	// 8 chips for 24 hours and 16 for 36 were reserved. 4 chips ran for 36 of those hours, and for 12 before them.
	equal(t, tableRows(page, "#reservation-use"), []string{"ours v5p in " + otherZone + ", lab|768|144|19%|48"})
	contains(t, textOf(page.Find("#report header")), "month under way", "UTC", "too little history")

	// The clock moves on to the same moment of the next month. Only "steady" runs meanwhile.
	next := start.AddDate(0, 1, 0)
	r.cloud.Advance(next.Add(72 * time.Hour).Sub(r.cloud.Now()))
	r.restart()
	r.synced()
	r.cloud.Advance(time.Second) // a watched moment, which shows that it ran through the gap
	page = r.page("/usage/report")
	contains(t, textOf(page.Find("#comparison")), "under way", "compared with the first 3d 0h of "+start.Format("January"))
	contains(t, textOf(page.Find(".unwatched")), "not watched for 3d 0h of "+next.Format("January"))
	equal(t, tableRows(page, "#summary"), []string{
		"All chip-hours|1,152||1,536|−25%", "Grant-funded|0|0%|384|−100%", "Paid|1,152|100%|1,152|0%", "Paid, but not in the cost: price unknown|–||192|–",
		"Estimated cost|$2,304||$1,728|+33%",
		"No metrics|1,152|100%|1,536|−25%",
		"Reserved chip-hours|1,152||768|+50%", "Used|0|0%|144|−100%", "Unused|1,152|100%|624|+85%", "Used, reservation not seen|–||48|–",
		"Number of preemptions|0|2|−100%", "Chip-hours lost|0|288|−100%", "Chip-hours lost per preemption|–|144|–",
	})
	contains(t, strings.Join(tableRows(page, "#owners"), "\n"), "vision|$2,304|1,152|0%|", "No owner|$0|0|−100%|", "speech|$0|0|−100%|")

	// A month that is over is not compared with one that has only four days of history.
	page = r.page("/usage/report?month=" + strings.ToLower(start.Format("Jan+2006")))
	whole := 16*int(next.Sub(start).Hours()) + 192 + 192
	equal(t, tableRows(page, "#summary")[0], "All chip-hours|"+text.Number(whole)+"|")
	lacks(t, textOf(page.Find("#report header")), "under way")

	// The next is compared with the whole of it.
	r.cloud.Advance(31 * text.Day)
	r.restart()
	r.synced()
	r.cloud.Advance(time.Second)
	contains(t, tableRows(r.page("/usage/report?month="+next.Format("2006-01")), "#summary")[0], "||"+text.Number(whole)+"|")

	contains(t, r.textAt("/usage/report?month=2001-05", "#report"), "No history of May 2001. It begins on")
	equal(t, []int{r.status("/usage/report?month=2001-13"), r.status("/usage/report?month=2190-01")}, []int{http.StatusBadRequest, http.StatusBadRequest})
}
