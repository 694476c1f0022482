package e2e

import (
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

type account struct {
	Project, Zone, Family, Pool string
	Running, Waiting, Dead      int
	Limit                       *int
}

func TestTheLedgerCountsCoresByPoolWithLimitsFromGoogleOrTheConfig(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Type: "v5p-16"}, sim.Seed{Name: node("lone"), Type: "v5p-8"},
		sim.Seed{Name: request("dead"), Type: "v5p-32", State: "SUSPENDED"}, sim.Seed{Name: request("cheap"), Tier: "spot"},
		sim.Seed{Name: requestIn(project, otherZone, "far"), State: "PROVISIONING"})
	w.cloud.SetQuota(project, zone, "v5p", "on-demand", 128)
	w.policy = &access.Policy{Limits: []fleet.Limit{{Family: "v6e", Pool: fleet.PreemptiblePool, Place: zone, Value: 64}}}
	w.start().synced()
	eventually(t, "Google's limits are read", func() bool { return get[list[account]](w.site, "/capacity").Items[1].Limit != nil })
	equal(t, get[list[account]](w.site, "/capacity").Items, []account{
		{project, otherZone, "v6e", "on-demand", 0, 8, 0, nil},
		{project, zone, "v5p", "on-demand", 24, 0, 32, new(128)},
		{project, zone, "v6e", "preemptible", 8, 0, 0, new(64)},
	})
	contains(t, w.textAt("/", "#attention"), "1 ended request holds 16 chips")
}

func TestTheFormWarnsOfLimitsAddressesAndGrants(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")})
	w.policy = &access.Policy{
		Limits: []fleet.Limit{{Family: "v6e", Pool: fleet.OnDemandPool, Regional: true, Value: 64}, {Family: fleet.RequestCount, Value: 1}},
		Allowances: []fleet.Allowance{
			{Project: project, Types: []string{"v6e"}, Tiers: []fleet.Tier{fleet.Spot}},
			{Project: project, Tiers: []fleet.Tier{fleet.OnDemand}, Until: time.Date(2020, 1, 31, 0, 0, 0, 0, time.UTC)},
		},
	}
	w.start().synced()
	warnings := func(tier string) string {
		form := url.Values{"project": {project}, "zone": {zone}, "id": {"new"}, "type": {"v6e-64"}, "tier": {tier}, "external_ips": {"on"}}
		return textOf(w.post("/new/preview", form).html(t).Find(".advice"))
	}
	contains(t, warnings("on-demand"), "the region us-east5 has 56 free", "allows 1 request", "16 external IP addresses", "ended on 2020-01-31")
	contains(t, warnings("guaranteed"), "No grant of lab covers")
	lacks(t, warnings("spot"), "billed", "the region")
}

func TestGuarantee7ReclaimLeavesWhatIsStaleOrStillHasANode(t *testing.T) {
	w := running(t, sim.Seed{Name: request("dead"), State: "FAILED"}, sim.Seed{Name: request("half-alive"), Slices: 2},
		sim.Seed{Name: requestIn(project, otherZone, "unseen"), State: "FAILED"})
	must(t, w.cloud.Fail(request("half-alive"), 13, "internal", true))
	w.cloud.SetUnreachable(project, otherZone, true)
	w.polls(2)
	preview := w.page("/reclaim")
	equal(t, preview.Find("[name=idle], [name=running]").Length(), 1)
	contains(t, preview.Find("[name=idle]").AttrOr("value", ""), "/dead")
	contains(t, textOf(preview.Selection), "It still has 2 nodes", "Its zone is stale")
}

func TestBrowserGoesFromAQuotaWarningThroughReclaimToACreate(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Type: "v6e-32"},
		sim.Seed{Name: request("dead-1"), Type: "v6e-32", State: "FAILED"}, sim.Seed{Name: request("dead-2"), Type: "v6e-32", State: "SUSPENDED"})
	w.cloud.SetQuota(project, zone, "v6e", "on-demand", 128)
	w.start().synced()
	eventually(t, "Google's limits are read", func() bool { return get[list[account]](w.site, "/capacity").Items[0].Limit != nil })

	b := w.browse("/new")
	b.fill("#zone", zone, "#id", "wanted", "#type", "v6e-64")
	b.shows(".advice", "Needs 64 cores, 32 are free; 2 ended requests hold 64.")
	b.click(".reclaim-link")
	b.shows("#reclaim-total", "Deleting 2 frees 64 chips")
	b.click("#reclaimable [name=idle]")
	b.shows("#reclaim-total", "Deleting 1 frees 32 chips")
	b.click("#reclaim-all")
	b.shows("#reclaim-total", "Deleting 2 frees 64 chips")
	b.click("#go")
	b.shows("dialog[open] #reclaim-summary", "That freed 64 chips")
	b.click("dialog [data-cancel]")
	b.lacks("dialog[open]")
	b.lacks(".reclaim-link")
	b.click("#submit")
	b.has(inState(row("wanted"), "ACTIVE"))
	equal(t, ids(w.requests("")), []string{"run", "wanted"})
}
