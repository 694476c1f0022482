package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
)

// shownItem is an item of /fleet.
type shownItem struct {
	Name, ID, Zone, RunsIn, Source, Kind, Phase, Cause, AcceleratorType, ManagedBy, Cluster, Pool, Creator string

	Chips, Workers int
	Addresses      []struct {
		Node, Internal, External string
		Worker                   int
	}
	Use *object
}

func shownGroup(id string) string {
	return fleet.Location(project, zone) + "/instanceGroupManagers/" + id
}

func shownVM(id string) string { return fleet.Location(project, zone) + "/instances/" + id }

func shownGroupPage(id string) string { return "/instance-groups/lab/" + zone + "/" + id }

func shownVMPage(id string) string { return "/instances/lab/" + zone + "/" + id }

// shows seeds Compute Engine, and waits until a whole read has come after that.
func (w *world) shows(seeds ...compute.Seed) {
	w.t.Helper()
	for _, seed := range seeds {
		must(w.t, w.cloud.Compute.Put(seed))
	}
	w.isRead(fleet.ComputeSource)
}

func (w *world) isRead(source fleet.Source) {
	w.t.Helper()
	for range 2 {
		w.cloud.Advance(time.Nanosecond) // so that the next read has a later time
		now := w.cloud.Now()
		eventually(w.t, source.Label()+" is read", func() bool { return !w.db.Feeds().StatusOf(source, project, now).LastSuccess.Before(now) })
	}
}

func TestOneIDInFourCollectionsIsFourRowsWithTheirOwnPanes(t *testing.T) {
	w := running(t, sim.Seed{Name: request("same"), NodeID: "its-node"}, sim.Seed{Name: node("same"), Type: "v5p-8"})
	w.shows(compute.Seed{Name: shownGroup("same"), Type: "v6e-16"}, compute.Seed{Name: shownVM("same"), Type: "v6e-1"})
	page, shapes := w.page("/?sort=-chips"), []string{}
	for _, link := range page.Find("a.name").EachIter() {
		shapes = append(shapes, strings.Fields(w.textAt(link.AttrOr("hx-get", ""), "#pane #size"))[0])
		equal(t, w.status(link.AttrOr("href", "")+"/parts/raw"), http.StatusOK)
	}
	equal(t, shapes, []string{"v6e-16", "v6e-8", "v5p-8", "v6e-1"})
	equal(t, page.Find("[data-mark=compute]").Length(), 2)
	equal(t, w.textAt("/", "#total-running b"), "29")
	equal(t, len(csvRows(t, w.do(http.MethodGet, page.Find("#export").AttrOr("href", ""), "").body)), 5)

	equal(t, []int{len(w.requests("")), len(w.nodes("")), len(listed(w.page("/nodes")))}, []int{1, 2, 2})
	equal(t, len(csvRows(t, w.do(http.MethodGet, "/queued-resources.csv", "").body)), 2)
	metrics := w.do(http.MethodGet, "/metrics", "").body
	contains(t, metrics, `tpuboard_chips{phase="running",project="lab",state="ACTIVE",tier="on-demand",zone="us-east5-a"} 8`,
		`tpuboard_compute_chips{cause="",managed_by="",phase="running",project="lab",tier="on-demand",zone="us-east5-a"} 17`)
	lacks(t, metrics, `state="RUNNING"`)
}

func TestTheFleetInJSONHasEverySourceLiveAndDeleted(t *testing.T) {
	w := running(t)
	w.wantStatus(w.submit(create("made")), "succeeded", "")
	regional := fleet.Location(project, "us-east5") + "/instanceGroupManagers/regional"
	w.shows(compute.Seed{Name: regional, Zone: zone}, compute.Seed{Name: shownGroup("queued"), State: compute.Waiting, Tier: "flex-start"},
		compute.Seed{Name: shownGroup("pool"), Pool: 2, Cluster: "serving", NodePool: "decode"}, compute.Seed{Name: shownVM("gone")})
	must(t, w.cloud.Compute.Remove(shownVM("gone")))
	w.isRead(fleet.ComputeSource)

	var got []string
	for cursor := ""; len(got) == 0 || cursor != ""; {
		page := get[list[shownItem]](w.site, "/fleet?deleted=true&limit=2&zone="+zone+"&cursor="+cursor)
		for _, item := range page.Items {
			got = append(got, fmt.Sprint(item.ID, " ", item.Source, " ", item.Kind, " ", item.Chips, " ", item.ManagedBy, item.Cluster, item.Creator))
		}
		cursor = page.Next
	}
	slices.Sort(got)
	equal(t, got, []string{
		"gone compute instance 4 ", "made tpu queued-resource 8 admin", "pool compute instance-group 8 gkeserving", "queued compute instance-group 16 ", "regional compute instance-group 16 ",
	})
	item := get[shownItem](w.site, "/fleet/"+regional)
	equal(t, []string{item.Zone, item.RunsIn, item.Phase, item.AcceleratorType}, []string{"us-east5", zone, "running", "v6e-16"})
	for i, vm := range w.cloud.Compute.Members(regional) {
		address := item.Addresses[i]
		equal(t, []any{address.Node, address.Worker}, []any{fleet.LastSegment(vm), i})
		equal(t, listed(w.page("/?q="+address.Internal)), []string{"regional"})
	}
	for _, name := range []string{shownVM("gone"), shownVM("regional"), fleet.Location(project, zone) + "/disks/x", requestIn("other", zone, "made")} {
		equal(t, w.status("/api/v1/fleet/"+name), http.StatusNotFound)
	}
	for _, name := range []string{"regional", strings.ReplaceAll(regional, "/", "%2F"), strings.Replace(regional, "locations", "regions", 1)} {
		equal(t, w.status("/api/v1/fleet/"+name), http.StatusBadRequest)
	}
	for _, query := range []string{"source=gce", "phase=asleep", "cause=bored"} {
		equal(t, w.status("/api/v1/fleet?"+query), http.StatusBadRequest)
	}

	w.wantAt(shownGroupPage("queued"), "#wait-reason.wait[data-wait-reason=stockout]", "#queueing", "#console")
	equal(t, w.countAt(shownGroupPage("queued"), ".detail .callout.bad"), 0)
	w.wantAt(shownGroupPage("pool"), "#managed[data-cluster=serving][data-pool=decode]", "[data-mark=gke]", "#workers [data-node] [data-copy]")
	equal(t, listed(w.page("/history")), []string{"gone"})
	contains(t, w.textAt("/wall", "#panels"), "regional", "1 waiting · 16 chips")
	equal(t, w.countAt("/wall", ".panel"), 1)
}

func TestGuarantee9ComputeMetadataReachesOnlyItsOwner(t *testing.T) {
	m, secret := newTeam(t), map[string]string{"startup-script": "hush"}
	m.shows(compute.Seed{Name: shownGroup("owned"), Metadata: secret}, compute.Seed{Name: shownVM("owned-vm"), Metadata: secret})
	member := shownVMPage(fleet.LastSegment(m.cloud.Compute.Members(shownGroup("owned"))[0]))
	other, owner := m.as(aResearcher), m.as(anOwner)
	for _, page := range []string{shownGroupPage("owned"), shownVMPage("owned-vm"), member} {
		for _, part := range []string{"", "/parts/raw", "/parts/metadata", "/parts/workers", "/parts/command"} {
			lacks(t, other.do(http.MethodGet, page+part, "").body, "hush")
		}
	}
	for _, page := range []string{shownGroupPage("owned"), shownVMPage("owned-vm")} {
		contains(t, other.textAt(page+"/parts/metadata", "#part"), "startup-script")
		contains(t, owner.textAt(page+"/parts/metadata", "#part"), "hush")
	}
}

func TestASliceOf256VMsHasASmallPageAndSendsOneEventForEachChange(t *testing.T) {
	w, box, name := newWorld(t), newInbox(t), shownGroup("big")
	w.policy, w.poll = &access.Policy{Webhooks: []fleet.Webhook{{Name: "plain", URL: box.url, Secret: "s"}}}, 500*time.Millisecond
	w.start().synced().isRead(fleet.ComputeSource)
	w.shows(compute.Seed{Name: name, Type: "tpu7x-2048", Tier: "spot"})
	must(t, w.cloud.Compute.ScheduleMaintenance(w.cloud.Compute.Members(name)[0], time.Hour))
	w.isRead(fleet.ComputeSource)
	for _, path := range []string{shownGroupPage("big"), "/?open=instance-groups/lab/" + zone + "/big", shownGroupPage("big") + "/parts/workers", shownGroupPage("big") + "/problems"} {
		if page := w.do(http.MethodGet, path, ""); page.status != http.StatusOK || len(page.body) > 300_000 {
			t.Errorf("%s: status %d, %d bytes", path, page.status, len(page.body))
		}
	}
	equal(t, w.countAt(shownGroupPage("big")+"/parts/workers", "[data-node]"), 256)

	must(t, w.cloud.Compute.Preempt(name))
	w.until("it has ended", func() bool { return get[shownItem](w.site, "/fleet/"+name).Cause == "preempted" })
	w.isRead(fleet.ComputeSource)
	eventually(t, "it is told", func() bool {
		w.cloud.Advance(100 * time.Millisecond)
		return box.has("preempted big")()
	})
	equal(t, box.events(), []string{"granted big", "maintenance big", "preempted big"})
	contains(t, string(box.all()[0].body), `"acceleratorType":"tpu7x-2048","chips":1024`)
	w.wantAt(shownGroupPage("big"), "#timeline [data-event=appeared]", "#timeline [data-cause=preempted]")
}

func TestOnlyADeletionElsewhereIsAnnouncedAndARequeueKeepsTheCreator(t *testing.T) {
	w, box := newWorld(t), newInbox(t)
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "plain", URL: box.url, Secret: "s", Topics: []fleet.Topic{fleet.TopicDeleted, fleet.TopicFailed, fleet.TopicPreempted}}}}
	w.start().synced().isRead(fleet.ComputeSource)
	w.shows(compute.Seed{Name: shownGroup("ours")}, compute.Seed{Name: shownGroup("theirs")}, compute.Seed{Name: shownGroup("pool"), Pool: 2, Cluster: "serving"})
	vm := shownVM("made")
	w.wantStatus(w.submit(object{"verb": "create", "target": vm, "spec": object{"acceleratorType": "v6e-4", "tier": "spot"}}), "succeeded", "")
	w.until("it runs", func() bool { return get[shownItem](w.site, "/fleet/"+vm).Phase == "running" })
	w.wantAt(w.page(shownGroupPage("ours")).Find("#do-clone").AttrOr("href", ""), "[name=id]")
	must(t, w.cloud.Compute.Preempt(vm))
	eventually(t, "it has ended", func() bool {
		w.cloud.Advance(step)
		return len(get[list[shownItem]](w.site, "/fleet?deleted=true&cause=preempted&q=made").Items) == 1
	})
	w.isRead(fleet.ComputeSource)
	w.wantStatus(w.submit(verb("requeue", vm)), "succeeded", "")
	equal(t, get[shownItem](w.site, "/fleet/"+vm).Creator, "admin")

	must(t, w.cloud.Compute.Resize(shownGroup("pool"), 0, false))
	w.wantStatus(w.submit(object{"verb": "delete", "target": shownGroup("ours"), "force": true}), "succeeded", "")
	w.isRead(fleet.ComputeSource)
	must(t, w.cloud.Compute.Remove(shownGroup("theirs")))
	w.until("it is told", box.has("deleted theirs"))
	equal(t, box.events(), []string{"preempted made", "deleted theirs"})
	equal(t, listed(w.page("/?state=empty")), []string{"pool"})
	w.wantAt(shownGroupPage("pool"), "#timeline [data-event=size]")
}

func TestASliceOffersSSHOnlyWhileItRunsAndExplainsItsStateOnce(t *testing.T) {
	w := withCompute(t, compute.Seed{Name: shownGroup("up"), Type: "v6e-16"}, compute.Seed{Name: shownGroup("lost"), Type: "v6e-16", Tier: "spot", State: "preempted"})
	w.isRead(fleet.ComputeSource)
	equal(t, []int{w.opened(shownGroupPage("up")).Find("#worker-list [data-copy*=ssh]").Length(), w.opened(shownGroupPage("lost")).Find("#workers [data-copy]").Length()}, []int{4, 0})
	equal(t, []int{w.countAt(shownGroupPage("up"), "#google-state + .dim"), w.countAt(shownGroupPage("lost"), "#google-state + .dim")}, []int{0, 1})
}
