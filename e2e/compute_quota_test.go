package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
)

type chipQuota struct {
	Region, Family, Pool             string
	Running, Waiting, Dead, Reserved int
	Limit                            *int
}

func (w *world) chipQuotas(query string) []chipQuota {
	return get[list[chipQuota]](w.site, "/capacity?source=+Compute&"+query).Items
}

func TestComputeQuotaIsInChipsByRegionAndApartFromTheTPUAPIs(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Type: "v5p-8"})
	w.policy = &access.Policy{Limits: []fleet.Limit{{Family: "v5p", Pool: fleet.OnDemandPool, Value: 1000}}}
	engine, here := w.cloud.Compute, fleet.Location(project, zone)
	must(t, engine.SetQuota(project, "us-east5", "v5p", "on-demand", 64))
	must(t, engine.SetQuota(project, "us-east5", "v6e", "on-demand", 32))
	must(t, engine.SetQuota(project, "us-east5", "v6e", "preemptible", 128))
	must(t, engine.AddReservation(compute.Reservation{Project: project, Zone: zone, ID: "block", Family: "v5p", Chips: 32}))
	for _, seed := range []compute.Seed{
		{Name: here + "/instanceGroupManagers/slice", Type: "v5p-16"},
		{Name: here + "/instances/cheap", Type: "v5p-8", Tier: "spot"},
		{Name: here + "/instances/lost", Type: "v5p-8", Tier: "spot"},
		{Name: here + "/instanceGroupManagers/held", Type: "v5p-32", Tier: "reserved", Reservation: "block"},
		{Name: fleet.Location(project, "us-east5") + "/instanceGroupManagers/regional", Type: "v6e-16", Tier: "spot"},
		{Name: fleet.Location(project, "us-east5-b") + "/instanceGroupManagers/queued", Type: "v6e-32", Tier: "flex-start", State: "waiting"},
	} {
		must(t, engine.Put(seed))
	}
	must(t, engine.Preempt(here+"/instances/lost"))
	w.cloud.Advance(time.Second)
	w.start().synced()
	eventually(t, "limits and reservations are read", func() bool {
		first := w.chipQuotas("")[0]
		return first.Limit != nil && first.Reserved > 0
	})
	equal(t, w.chipQuotas("zone="+zone), []chipQuota{
		{"us-east5", "v5p", "on-demand", 12, 0, 4, 32, new(64)},
		{"us-east5", "v5p", "reserved", 16, 0, 0, 0, nil},
		{"us-east5", "v6e", "on-demand", 0, 0, 0, 0, new(32)},
		{"us-east5", "v6e", "preemptible", 16, 32, 0, 0, new(128)},
	})
	equal(t, len(w.chipQuotas("region=europe-west4")), 0)
	for _, query := range []string{"region=europe-west4,+US-east5", "region=" + zone, "zone=europe-west4-a&zone=" + zone, "project=other," + project, "project=other&project=" + project} {
		equal(t, w.chipQuotas(query), w.chipQuotas(""))
	}
	equal(t, get[list[account]](w.site, "/capacity").Items, []account{{project, zone, "v5p", "on-demand", 8, 0, 0, new(1000)}})
	equal(t, w.status("/api/v1/capacity?source=logs"), http.StatusBadRequest)

	const line = project + "/us-east5/v5p/on-demand"
	contains(t, w.textAt("/capacity?part=running&open="+url.QueryEscape(line), `[data-account="`+line+`"]`), "20 of 64 chips free", "12 running", "16 chips", "slice", "cheap")
	contains(t, w.textAt("/capacity", "#reservations"), "block", "16 of 32 chips")
	// The region's quota is shown once, and in no zone's row. A reservation is a zone's.
	equal(t, w.textAt("/capacity", "[data-cell='us-east5/v6e']"), "v6e Spot 80 of 128 free On demand 32 of 32 free")
	equal(t, w.countAt("/capacity", "[data-cell$='/v6e']"), 1)
	contains(t, w.textAt("/capacity", "[data-cell='"+zone+"/v5p']"), "Reserved 16 of 32 free", "On demand 496 of 500 free")

	advice := func(size, tier string) string {
		return textOf(w.post("/new/preview", computeForm("new", size, url.Values{"tier": {tier}})).html(t).Find(".advice"))
	}
	lacks(t, advice("v5p-32", "on-demand"), "Needs")
	contains(t, advice("v5p-64", "spot"), "Needs 32 chips", "has 20 free", "no preemptible quota")
	must(t, engine.Put(compute.Seed{Name: here + "/instances/more", Type: "v5p-8"}))
	eventually(t, "the new VM counts", func() bool { return w.chipQuotas("")[0].Running == 16 })
	contains(t, advice("v5p-32", "on-demand"), "Stopped VMs may hold 4")

	engine.SetUnreachable(project, "us-east5-b", true)
	eventually(t, "the region's lines are stale", func() bool { return w.countAt("/capacity", "[data-place=us-east5] .gauge.stale") == 3 })
}

func TestComputesCatalogueTakesOneListAndWaitsForTheFleet(t *testing.T) {
	w := newWorld(t)
	w.poll = time.Minute
	gate := w.gate(nil, "machineTypes")
	release := w.hold(sim.Fault{Method: "nodes.list"})
	w.start().feedIs("compute", "ok")
	w.page("/")
	equal(t, gate.calls.Load(), 0)
	release()
	eventually(t, "the zones' sizes are stored", func() bool {
		stored, err := w.db.Catalogues(t.Context(), fleet.ComputeSource, project)
		return err == nil && len(stored) > 5
	})
	for _, call := range w.cloud.Calls("") {
		if call.Method == "compute.machineTypes.list" {
			t.Errorf("a list for one zone: %s", call.Name)
		}
	}
	equal(t, gate.calls.Load() > 0, true)
}

func TestAZoneWhoseCatalogueIsNotReadYetStaysWithQueuedResources(t *testing.T) {
	w := newWorld(t)
	w.hold(sim.Fault{Method: "acceleratorTypes.list", Zone: zone})
	w.start().synced()
	preview := func() string {
		return w.post("/new/preview", computeForm("new", "v6e-8", url.Values{"api": {""}})).body
	}
	eventually(t, "other zones are read", func() bool { return w.cloud.CallCount("runtimeVersions.list") > 8 })
	contains(t, preview(), "queued-resources create")
}
