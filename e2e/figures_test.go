package e2e

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/access"
	"tpuboard/internal/capacity"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
)

func TestTheLedgerShowsSharedCapsAndWhatIsNotRunning(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")}, sim.Seed{Name: requestIn(project, "us-east5-b", "near")},
		sim.Seed{Name: node("stopped"), State: "STOPPED"}, sim.Seed{Name: node("taken"), State: "PREEMPTED"})
	cores := func(project, place string, value int) fleet.Limit {
		return fleet.Limit{Project: project, Family: "v6e", Pool: fleet.OnDemandPool, Place: place, Value: value}
	}
	w.policy = &access.Policy{Limits: []fleet.Limit{
		cores(project, zone, 64), cores(project, "", 128), cores("", zone, 256), cores("", "us-east5-b", 512), cores("", "", 1024),
		{Family: "v6e", Pool: fleet.OnDemandPool, Regional: true, Value: 40}, {Family: fleet.RequestCount, Value: 5},
	}}
	w.start().synced()
	type shared struct{ Used, Limit int }
	type line struct {
		Zone                        string
		Running, Dead, Other, Limit int
		Region, Requests            shared
	}
	equal(t, get[list[line]](w.site, "/capacity").Items, []line{
		{zone, 8, 0, 16, 64, shared{32, 40}, shared{1, 5}},
		{"us-east5-b", 8, 0, 0, 128, shared{32, 40}, shared{1, 5}},
	})
	equal(t, get[list[line]](w.site, "/capacity?zone=us-east5-b").Items[0].Region, shared{32, 40})
	contains(t, w.textAt("/capacity", "[data-cell='"+zone+"/v6e']"), "8 of 64 free", "Region's limit applies")
	contains(t, w.textAt("/capacity?open="+zone+"/v6e", "[data-cap=region]"), "32 of 40")
	contains(t, w.textAt("/capacity?open="+zone+"/v6e", "[data-cap=requests]"), "1 of 5")
}

func TestCostsFollowGrantsAndTheProjectsOwnPrices(t *testing.T) {
	r := newWorld(t, sim.Seed{Name: request("granted")}, sim.Seed{Name: request("cheap"), Tier: "spot"},
		sim.Seed{Name: request("unpriced"), Type: "v5p-8", Tier: "spot"}).record(30 * time.Minute)
	began := r.cloud.Now()
	r.watch(4 * time.Hour)
	r.stop()
	r.policy = &access.Policy{
		Allowances: []fleet.Allowance{{Project: project, Tiers: []fleet.Tier{fleet.OnDemand}, Until: began.Add(3 * time.Hour)}},
		Prices: []fleet.Price{
			{Family: "v6e", Region: "us-east5", Tier: fleet.Spot, USD: 9}, {Project: "other", Family: "v6e", Tier: fleet.Spot, USD: 7},
			{Project: project, Family: "v6e", Tier: fleet.Spot, USD: 1},
		},
	}
	today := "since=" + began.UTC().Format(time.DateOnly) + "&until=" + r.cloud.Now().UTC().Format(time.DateOnly)
	rows, err := csv.NewReader(strings.NewReader(r.start().synced().do(http.MethodGet, "/capacity/use.csv?"+today, "").body)).ReadAll()
	must(t, err)
	var got []string
	for _, row := range rows[1:] {
		got = append(got, strings.Join(append(row[4:9:9], row[11]), " "))
	}
	equal(t, got, []string{"v6e on-demand 32.00 21.60 0.00 24.00", "v6e spot 32.00 32.00 0.00 0.00", "v5p spot 16.00  16.00 0.00"})
	contains(t, r.textAt("/capacity/use", "#missing-prices"), "{family: v5p, tier: spot, region: us-east5, usd: PRICE}")
}

func TestADateAsUntilIncludesThatDayInActivity(t *testing.T) {
	w := running(t)
	w.finished(w.submit(create("today")))
	export := func(day time.Time) string {
		return w.do(http.MethodGet, "/activity.csv?show=actions&until="+day.UTC().Format(time.DateOnly), "").body
	}
	contains(t, export(w.cloud.Now()), "today")
	lacks(t, export(w.cloud.Now().Add(-2*text.Day)), "today")
}

func TestWaitsCountFailuresAndOnlyTheLastThirtyDays(t *testing.T) {
	r := newWorld(t).record(6 * time.Hour)
	r.cloud.SetCapacity(zone, "v6e", 0)
	for i := range 5 {
		r.put(sim.Seed{Name: request(fmt.Sprint("run-", i)), State: "WAITING_FOR_RESOURCES"})
	}
	r.watch(r.poll)
	for i := range 5 {
		must(t, r.cloud.Fail(request(fmt.Sprint("run-", i)), 8, "There is no more capacity in the zone", false))
	}
	r.read()
	experiences := func() []capacity.WaitStats {
		all, err := (&capacity.Advisor{Store: r.db}).WaitStatsByKind(t.Context(), []string{project})
		must(t, err)
		return all.Sorted()
	}
	equal(t, experiences()[0].Wait.Median(), capacity.Figure{Failed: true})
	r.cloud.Advance(fleet.Recent + time.Hour)
	r.read()
	equal(t, len(experiences()), 0)
}

func TestTheFormGoesByTheRegionsLimitAndARacesDearestZone(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Tier: "spot"})
	w.policy = &access.Policy{
		Limits: []fleet.Limit{
			{Family: "v6e", Pool: fleet.PreemptiblePool, Value: 512}, {Family: "v6e", Pool: fleet.PreemptiblePool, Regional: true, Place: "us-east5", Value: 100},
		},
		Allowances: []fleet.Allowance{{Project: project, Zones: []string{zone}}},
	}
	w.start().synced()
	preview := func(raceZones string) *goquery.Document {
		form := url.Values{"project": {project}, "zone": {zone}, "id": {"new"}, "type": {"v6e-8"}, "tier": {"spot"}, string(fleet.FieldRaceZones): {raceZones}}
		return w.post("/new/preview", form).html(t)
	}
	eventually(t, "the zones are compared", func() bool { return preview("").Find("[data-zone="+zone+"]").Length() > 0 })
	contains(t, textOf(preview("").Find("[data-zone="+zone+"]")), "92")
	contains(t, textOf(preview("").Selection), "About $0.00 an hour")
	contains(t, textOf(preview("europe-west4-a").Selection), "Up to about $14.24 an hour")
}
