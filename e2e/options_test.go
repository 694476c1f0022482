package e2e

import (
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
	"tpuboard/internal/tpuspec"
)

func underBothQuirks(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for name, quirks := range map[string]sim.Quirks{"plain": {}, "harsh": sim.Harsh()} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.cloud.SetQuirks(quirks)
			test(t, w)
		})
	}
}

func TestGoogleAcceptsEveryOptionThatIsOffered(t *testing.T) {
	underBothQuirks(t, func(t *testing.T, w *world) {
		w.scope.Zones = []string{zone, "us-central1-c", "us-central2-b", "europe-west4-b"}
		w.cloud.AddReservation(project, zone, "year", "v5p", 64)
		must(t, w.cloud.Compute.AddReservation(compute.Reservation{Project: project, Zone: "us-central1-c", ID: "block", Family: "tpu7x", Chips: 64}))
		w.start().synced()
		all := w.optionsOnceRead("chips=8&id=try", func(all []option) bool { return len(all) == 26 })
		var sent []action
		for i, o := range all {
			sent = append(sent, w.requestOption(o, strconv.Itoa(i)))
		}
		for i, a := range sent {
			w.endsAs(a, "succeeded", "")
			made := w.storedEntry(a.Target)
			equal(t, []string{made.Shape.Type, string(made.Tier)}, []string{all[i].AcceleratorType, all[i].Tier})
			if w.cloud.State(a.Target) == "FAILED" {
				t.Errorf("%s failed", all[i])
			}
		}
	})
}

func TestWhetherAnOptionFitsAgreesWithGooglesQuota(t *testing.T) {
	underBothQuirks(t, func(t *testing.T, w *world) {
		w.scope.Zones = []string{zone}
		w.put(sim.Seed{Name: request("run"), Type: "v5p-8", Tier: "spot"}, sim.Seed{Name: request("ended"), Type: "v5p-16", Tier: "spot", State: "FAILED"})
		w.cloud.SetQuota(project, zone, "v5p", "preemptible", 32)
		must(t, w.cloud.Compute.SetQuota(project, "us-east5", "v5p", "preemptible", 0))
		w.start().synced()
		all := w.wantOptions("chips=16&min=4&family=v5p&tier=spot&id=try",
			"lab us-east5-a tpu v5p-8 spot: yes", "lab us-east5-a tpu v5p-16 spot: after-reclaim",
			"lab us-east5-a tpu v5p-32 spot: no", "lab us-east5-a compute v5p-32 spot: no", "lab us-east5-a compute v5p-16 spot: no", "lab us-east5-a compute v5p-8 spot: no")
		equal(t, []int{*all[0].Free, *all[5].Free}, []int{4, 0})
		equal(t, all[1].Reclaim, []string{request("ended")})

		w.endsAs(w.requestOption(all[5], "-vm"), "failed", "quota")
		w.endsAs(w.requestOption(all[0], "-small"), "succeeded", "")
		w.endsAs(w.submit(verb("delete", request("ended"))), "succeeded", "")
		w.endsAs(w.requestOption(all[1], "-medium"), "succeeded", "")
		full := w.optionsOnceRead("chips=4&family=v5p&tier=spot&id=try", func(all []option) bool { return all[0].Fit == "no" })
		w.endsAs(w.requestOption(full[0], "-more"), "failed", "quota")
	})
}

func TestOptionsAreThePersonsOwn(t *testing.T) {
	m := newTeamWith(t, func(w *world) {
		w.scope.Zones, w.scope.Sources = []string{zone}, []fleet.Source{fleet.TPUSource}
		w.put(sim.Seed{Name: request("owned"), Type: "v6e-16", Tier: "spot", State: "FAILED"})
		w.cloud.SetQuota(project, zone, "v6e", "preemptible", 16)
		w.cloud.SetQuota(nextDoor, zone, "v6e", "preemptible", 64)
		w.policy.PersonLimits = []access.LimitEntry{{Who: []string{"capped@lab.example"}, Limit: access.Limit{Chips: 8, Capped: true, Tiers: []fleet.Tier{fleet.Spot}, Projects: []string{nextDoor}}}}
	})
	const query, elsewhere = "chips=16&family=v6e&tier=spot", "next-auth us-east5-a tpu v6e-16 spot: yes"
	m.as(anOwner).wantOptions(query, elsewhere, "lab us-east5-a tpu v6e-16 spot: after-reclaim")
	m.as(aResearcher).wantOptions(query, elsewhere, "lab us-east5-a tpu v6e-16 spot: no")
	m.as(aNeighbour).wantOptions(query, elsewhere)
	m.as(aViewer).wantOptions(query)
	capped := m.as("capped@lab.example").wantOptions("chips=16&min=8&family=v6e", "next-auth us-east5-a tpu v6e-8 spot: yes", "next-auth us-east5-a tpu v6e-16 spot: no")
	contains(t, capped[1].Why, "The limit for capped@lab.example is 8 chips")

	m.cloud.SetUnreachable(nextDoor, zone, true)
	stale := m.wantOptions(query+"&project=+NEXT-auth", "next-auth us-east5-a tpu v6e-16 spot: unknown")
	equal(t, stale[0].Free, nil)
}

func TestOptionsKnowReservationsGrantsAndPrices(t *testing.T) {
	w := newWorld(t)
	w.scope.Zones, w.scope.Sources = []string{zone, "us-east1-d", "us-east5-b"}, []fleet.Source{fleet.TPUSource}
	w.cloud.AddReservation(project, zone, "year", "v6e", 48)
	for _, z := range w.scope.Zones {
		w.cloud.SetQuota(project, z, "v6e", "preemptible", 64)
	}
	w.cloud.SetQuota(project, "us-east5-b", "v6e", "on-demand", 64)
	w.policy = &access.Policy{Allowances: []fleet.Allowance{{Project: project, Zones: []string{"us-east5-b"}, Until: w.cloud.Now().Add(time.Hour)}}}
	w.start().synced()
	all := w.wantOptions("chips=+32+chips&family=V6E&tier=Spot,+reserved&tier=on+demand&region=US+East&id=try",
		"lab us-east5-a tpu v6e-32 reserved: yes", "lab us-east5-b tpu v6e-32 spot: yes", "lab us-east5-b tpu v6e-32 on-demand: yes",
		"lab us-east5-a tpu v6e-32 spot: yes", "lab us-east1-d tpu v6e-32 spot: yes",
		"lab us-east1-d tpu v6e-32 on-demand: unknown", "lab us-east5-a tpu v6e-32 on-demand: unknown")
	equal(t, []string{all[0].Billing, all[1].Billing, all[3].Billing, all[4].Billing}, []string{"prepaid", "grant", "billed", "unknown"})
	equal(t, []*float64{all[1].USDPerHour, all[3].USDPerHour, all[4].USDPerHour}, []*float64{new(0.0), new(44.9056), nil})
	equal(t, slices.DeleteFunc(slices.Clone(all), func(o option) bool { return !o.Suggested }), []option{all[0], all[1], all[4]})

	w.wantStatus(w.requestOption(all[0], ""), "succeeded", "")
	left := w.wantOptions("chips=32&min=16&tier=reserved", "lab us-east5-a tpu v6e-16 reserved: yes", "lab us-east5-a tpu v6e-32 reserved: no")
	equal(t, left[1].Why, "The reservation year has 16 chips free of 48.")

	first := get[list[option]](w.site, "/options?chips=32&min=16&tier=reserved&limit=1")
	equal(t, get[list[option]](w.site, "/options?chips=32&min=16&tier=reserved&cursor="+first.Next).Items, left[1:])
	for query, want := range map[string]string{"": "how many chips", "chips=8&min=16": "is more than", "chips=8&family=v9": "not a generation", "chips=8&id=a/b": "not an id"} {
		refusal := w.do(http.MethodGet, "/api/v1/options?"+query, "")
		equal(t, refusal.status, http.StatusBadRequest)
		contains(t, refusal.body, want)
	}
}

func TestAReservedOptionFollowsItsReservationsUseAndDoubtsQuota(t *testing.T) {
	w := newWorld(t)
	w.scope.Zones, w.scope.Sources = []string{zone}, []fleet.Source{fleet.TPUSource}
	w.cloud.AddReservation(project, zone, "year", "v5p", 16)
	w.cloud.SetQuota(project, zone, "v5p", "on-demand", 16)
	w.put(sim.Seed{Name: request("held"), Type: "v5p-32", Tier: "reserved"})
	w.start().synced()
	const query = "chips=16&min=8&tier=reserved"
	w.wantOptions(query, "lab us-east5-a tpu v5p-32 reserved: no", "lab us-east5-a tpu v5p-16 reserved: no")

	must(t, w.cloud.Remove(request("held")))
	w.cloud.Advance(5 * time.Minute)
	w.restart() // the wait until the next read is in real time
	all := w.wantOptions(query, "lab us-east5-a tpu v5p-16 reserved: yes", "lab us-east5-a tpu v5p-32 reserved: unknown")
	contains(t, all[1].Why, "may draw on on-demand quota")
}

func TestOptionsLeaveOutWhatThisServerCannotAskFor(t *testing.T) {
	w := newWorld(t)
	w.api, w.scope.Zones, w.scope.Sources = tpuspec.V2, []string{zone}, []fleet.Source{fleet.TPUSource}
	w.start().synced()
	w.wantOptions("chips=8&family=v6e&tier=flex-start,best-effort,guaranteed", "lab us-east5-a tpu v6e-8 guaranteed: unknown")
}

func TestTheFullFormFoldsRareTiersUnlessOneIsChosen(t *testing.T) {
	w := running(t, sim.Seed{Name: request("old"), Tier: "best-effort"})
	w.wantAt("/new", "#more-tiers:not([open]) [value=guaranteed]", "#more-tiers [value=best-effort]")
	w.wantAt("/new?clone=lab/"+zone+"/old", "#more-tiers[open] [value=best-effort][checked]")
}
