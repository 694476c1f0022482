package e2e

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

type lease struct {
	ID, Target, Status, Reason string
	Until                      time.Time
}

func (s site) leases() []lease { return get[list[lease]](s, "/leases").Items }

func (s site) lease(target, until string) reply {
	return s.postJSON("/leases", object{"target": target, "until": until})
}

func TestGuarantee7ALeaseDeletesEachKindButNoMember(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")}, sim.Seed{Name: request("waits"), State: "WAITING_FOR_RESOURCES"}, sim.Seed{Name: node("lone")})
	slice := w.madeAndRunning(createSliceBody("slice", "spot"))
	w.madeAndRunning(createVMBody("vm", "spot"))
	for _, member := range []string{node("run"), slice.Nodes[0].Name.String()} {
		equal(t, w.lease(member, "2h").status, http.StatusBadRequest)
	}
	for _, target := range []string{request("run"), request("waits"), node("lone"), sliceTarget("slice"), vmTarget("vm")} {
		equal(t, decode[lease](t, w.lease(target, "1h"), http.StatusCreated).Status, "running")
	}
	first := w.leases()[0]
	w.cloud.Advance(time.Hour)
	w.until("every lease has ended", func() bool { return len(w.leases()) == 0 })
	equal(t, get[lease](w.site, "/leases/"+first.ID).Status, "ended")
	equal(t, []string{w.cloud.State(request("run")), w.cloud.State(request("waits")), w.cloud.State(node("lone"))}, []string{"", "", ""})
	equal(t, w.leftInCompute(), nothingInCompute())
}

func TestGuarantee7ALeaseDeletesARegionalGroupButNoPartMadeElsewhere(t *testing.T) {
	target := fleet.Location(project, "us-east5") + "/instanceGroupManagers/regional"
	w := withCompute(t, sim.ComputeSeed{Name: target, Zone: zone})
	equal(t, w.lease(target, "1h").status, http.StatusCreated)
	w.cloud.Advance(time.Hour)
	w.until("the lease has ended", func() bool { return len(w.leases()) == 0 })
	equal(t, w.leftInCompute(), map[string]int{"instanceTemplates": 1, "resourcePolicies": 1})
}

func TestGuarantee7WhatGKEManagesTakesNoLease(t *testing.T) {
	gke := withCompute(t, sim.ComputeSeed{Name: sliceTarget("pool"), Cluster: "lab"})
	equal(t, gke.lease(sliceTarget("pool"), "2h").status, http.StatusConflict)
}

func TestAnOwnerIsToldOfALeaseAndExtendsItOnce(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")})
	admin, owner, page := m.as(anAdmin), m.as(anOwner), pageOf("owned")
	refused := admin.post(page+"/lease", url.Values{"lease": {"30 Minutes"}}).html(t)
	equal(t, []string{refused.Find("input#lease").AttrOr("value", ""), textOf(refused.Find(".fault"))}, []string{"30 Minutes", "On hardware that is not your own, the end is at least an hour away."})
	contains(t, textOf(owner.post(page+"/lease", url.Values{"lease": {"5s"}}).html(t).Find(".fault")), "only 5s from now", "at least 5m")
	equal(t, admin.post(page+"/lease", url.Values{"lease": {"nonsense"}, "quick": {"1d"}}).status, http.StatusSeeOther)
	contains(t, owner.textAt("/", "#lease-warnings"), "owned", "set by "+anAdmin)
	equal(t, admin.countAt("/", "#lease-warnings")+m.as(aResearcher).countAt(page, ".extend-lease"), 0)

	set := m.leases()[0]
	moved := decode[lease](t, owner.lease(request("owned"), " In 1 Hour"), http.StatusCreated)
	equal(t, []any{moved.ID, moved.Until.Sub(m.cloud.Now())}, []any{set.ID, time.Hour})
	contains(t, owner.textAt("/", "[data-lease]"), "Lease ends in 1h")
	extend := owner.page("/").Find("#lease-warnings form")
	for range 2 {
		equal(t, owner.post(extend.AttrOr("action", ""), url.Values{"revision": {extend.Find("[name=revision]").AttrOr("value", "")}}).status, http.StatusSeeOther)
	}
	equal(t, m.leases()[0].Until.Sub(moved.Until), fleet.LeaseExtension)
	equal(t, []int{owner.countAt("/", "#lease-warnings"), owner.countAt("/autopilot", "#leases [data-kind=lease]")}, []int{0, 1})

	equal(t, decode[lease](t, owner.do(http.MethodDelete, "/api/v1/leases/"+set.ID, ""), http.StatusOK).Status, "stopped")
	for path, selector := range map[string]string{page: "#timeline", "/activity": "tbody"} {
		contains(t, owner.textAt(path, selector), "Set a lease until", "Moved the lease's end", "Extended the lease", anOwner+" removed it")
	}
}

func TestTheCreateFormSetsALeaseOnWhatItMakes(t *testing.T) {
	w := running(t)
	for _, typed := range []string{"soon", "2m", "2001-01-01 10:00 UTC"} {
		page := w.post("/new", computeForm("vm", "v6e-4", url.Values{"lease": {typed}})).html(t)
		equal(t, []any{page.Find("#lease[data-refused]").AttrOr("value", ""), len(w.actions())}, []any{typed, 0})
	}
	for id, more := range map[string]url.Values{"vm": {}, "queued": {"api": {"tpu"}}, "raced": {"api": {"tpu"}, "race_zones": {otherZone}}} {
		more.Set("lease", "3h")
		more.Set("key", id)
		for range 2 {
			equal(t, w.post("/new", computeForm(id, "v6e-4", more)).status, http.StatusSeeOther)
		}
	}
	w.until("each row shows its lease", func() bool { return w.countAt("/", "[data-lease]") == 3 })
	equal(t, len(w.leases()), 3)
}

func TestTryingAFailedCreateAgainKeepsItsLease(t *testing.T) {
	w := running(t)
	w.cloud.SetQuota(project, zone, "v6e", "on-demand", 0)
	w.post("/new", computeForm("run", "v6e-4", url.Values{"api": {"tpu"}, "tier": {"on-demand"}, "lease": {"2091-05-02 17:00 +02:00"}}))
	failed := w.wantStatus(w.actions()[0], "failed", "quota")
	w.until("its lease ends", func() bool { return len(w.leases()) == 0 })
	equal(t, w.page("/new?retry="+failed.ID).Find("#lease").AttrOr("value", ""), "2091-05-02 15:00 UTC")
}

func TestAReadOnlyServerChangesNoLease(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	set := decode[lease](t, w.lease(request("run"), "2h"), http.StatusCreated)
	w.readOnly = true
	w.restart()
	equal(t, w.lease(request("run"), "3h").status, http.StatusForbidden)
	equal(t, w.post("/autopilot/rules/"+set.ID+"/extend", url.Values{"revision": {"1"}}).status, http.StatusForbidden)
	equal(t, w.do(http.MethodDelete, "/api/v1/leases/"+set.ID, "").status, http.StatusForbidden)
	w.until("it says that it is held back", func() bool { return w.leases()[0].Reason == "read-only" })
}
