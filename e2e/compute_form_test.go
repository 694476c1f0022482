package e2e

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"tpuboard/internal/fleet"
)

const tpu7xZone = "us-central1-c"

func computeForm(id, acceleratorType string, more url.Values) url.Values {
	values := url.Values{"project": {project}, "zone": {zone}, "id": {id}, "type": {acceleratorType}, "tier": {"spot"}, "api": {"compute"}, "slices": {"1"}}
	maps.Copy(values, more)
	return values
}

// createdByForm sends the form, and waits until what it made is listed.
func (w *world) createdByForm(as site, values url.Values) (path string) {
	w.t.Helper()
	if reply := as.post("/new", values); reply.status != http.StatusSeeOther {
		w.t.Fatalf("the form was refused: %s", textOf(reply.html(w.t).Find(".fault, .callout")))
	}
	made := w.wantStatus(w.actions()[0], "succeeded", "")
	w.until("it is listed", func() bool { return w.do(http.MethodGet, "/api/v1/fleet/"+made.Target, "").status == http.StatusOK })
	name, err := fleet.ParseName(made.Target)
	must(w.t, err)
	section := map[fleet.Collection]string{fleet.Instances: "instances", fleet.Groups: "instance-groups"}[name.Collection]
	return strings.Join([]string{section, name.Project, name.Zone, name.ID}, "/")
}

func TestThePreviewOfATPU7xSliceHasItsSizeCostAndThreeCommands(t *testing.T) {
	w := running(t)
	preview := w.post("/new/preview", computeForm("big", " TPU7x-128", url.Values{"api": {""}, "zone": {tpu7xZone}, "tier": {"on-demand"}})).html(t)
	equal(t, preview.Find("#route").AttrOr("data-collection", ""), "instanceGroupManagers")
	contains(t, textOf(preview.Find("#preview")), "64 chips, 16 workers", "4x4x4", "$768")
	equal(t, strings.Count(preview.Find("#equal-command pre").Text(), "gcloud compute "), 3)
	equal(t, preview.Find("[data-zone="+tpu7xZone+"][aria-current]").Length(), 1)

	queued := w.post("/new/preview", computeForm("big", "", url.Values{"api": {"tpu"}, "zone": {tpu7xZone}})).html(t)
	equal(t, queued.Find("option[value^=tpu7x]").Length()+w.countAt("/new", "#family [value=tpu7x]"), 0)
}

func TestAFormWithoutJavaScriptKeepsWhatComputeCannotTake(t *testing.T) {
	w := running(t)
	reply := w.post("/new", computeForm("vm", "v6e-4", url.Values{"data_disks": {"datasets"}, "race_zones": {otherZone}}))
	page := reply.html(t)
	equal(t, []int{reply.status, len(w.actions()), page.Find(".fault").Length()}, []int{http.StatusUnprocessableEntity, 0, 2})
	equal(t, []string{page.Find("#data_disks[data-refused]").Text(), page.Find("#race_zones[data-refused]").AttrOr("value", "")}, []string{"datasets", otherZone})
	w.createdByForm(w.site, computeForm("vm", "v6e-4", nil))
}

func TestAFormThatNamedOneAPIIsNotSentToTheOther(t *testing.T) {
	w := running(t)
	values := computeForm("vm", "v6e-4", url.Values{"api": {""}})
	stamp := w.post("/new/preview", values).html(t).Find("[name=draft_route]").AttrOr("value", "")
	values.Set("draft_route", strings.Replace(stamp, "tpu", "compute", 1))
	page := w.post("/new", values).html(t)
	equal(t, []int{page.Find("#note-api .fault").Length(), len(w.actions())}, []int{1, 0})
	equal(t, page.Find("[name=draft_route]").AttrOr("value", ""), stamp)
}

func TestAZoneChoosesComputeOnlyOnceTheTPUAPIHasAnsweredForIt(t *testing.T) {
	w := running(t)
	route := func(zone string) string {
		preview := w.post("/new/preview", computeForm("vm", "v6e-4", url.Values{"api": {""}, "zone": {zone}}))
		return preview.html(t).Find("#route").AttrOr("data-collection", "")
	}
	eventually(t, "the catalogues are read", func() bool {
		queued, errQueued := w.db.Catalogues(t.Context(), fleet.TPUSource, project)
		compute, errCompute := w.db.Catalogues(t.Context(), fleet.ComputeSource, project)
		must(t, errors.Join(errQueued, errCompute))
		equal(t, route(zone), "queuedResources")
		return len(queued) > 0 && queued[0].Zone == fleet.AllZones && len(compute) > 0
	})
	place := fleet.Place{Source: fleet.ComputeSource, Project: project, Zone: "me-west1-a"}
	equal(t, route(place.Zone), "queuedResources")
	must(t, w.db.SaveCatalogue(t.Context(), place, fleet.Catalogue{Types: []string{"v6e-4"}}))
	equal(t, route(place.Zone), "instances")
}

func TestCopiesOfASliceKeepItsAPIAndShowItsSecretsOnlyToItsOwner(t *testing.T) {
	m := newTeam(t)
	values := computeForm("pair", "v6e-8", url.Values{"two_vms": {"on"}, "metadata": {"token=s3cret"}, "boot_size": {"200 GB"}})
	path := m.createdByForm(m.as(anOwner), values)
	created := m.actions()[0]
	m.as(anOwner).post("/templates", computeForm("pair", "v6e-8", url.Values{"template_name": {"pair"}, "two_vms": {"on"}, "metadata": {"token=s3cret"}}))
	for _, page := range []string{"/new?clone=" + path, "/new?retry=" + created.ID, "/new?template=1"} {
		own, other := m.as(anOwner).page(page), m.as(aResearcher).page(page)
		equal(t, []string{own.Find("#route").AttrOr("data-collection", ""), own.Find("#metadata").Text()}, []string{"instanceGroupManagers", "token=s3cret"})
		lacks(t, other.Text(), "s3cret")
		contains(t, textOf(other.Find(".notes")), "token")
	}
	equal(t, m.page("/new?clone="+path).Find("#id").AttrOr("value", ""), "pair-copy1")
	contains(t, m.as(anOwner).textAt("/"+path+"/parts/command", "#part"), "token=s3cret", "--boot-disk-size=200GB")
	lacks(t, m.as(aResearcher).textAt("/"+path+"/parts/command", "#part"), "s3cret")

	m.wantStatus(m.submit(object{"verb": "delete", "target": created.Target, "force": true}), "succeeded", "")
	m.until("its name is free", func() bool { return m.page("/new?clone="+path).Find("#id").AttrOr("value", "") == "pair" })
	equal(t, m.page("/new?clone="+path).Find("#boot_size").AttrOr("value", ""), "200")
}

func TestBrowserSwitchesTheFormBetweenTheAPIsAndLosesNothing(t *testing.T) {
	w := running(t)
	b := w.browse("/new")
	b.fill("#zone", zone, "#id", "switched", "#type", "v6e-16", "#node_id", "trainer")
	b.has("#route[data-collection=queuedResources]")
	b.choose("#api", "compute")
	b.has("#route[data-collection=instanceGroupManagers]")
	b.lacks("#runtime")
	b.lacks("[name=tier][value=guaranteed]")
	b.has("#note-node_id .fault")
	b.shows("#summary-network", "network, subnetwork, tags")

	b.choose("#api", "")
	b.has("#runtime")
	b.shows("#summary-network", "CIDR block")
	b.shows("#equal-command", "--node-id=trainer")

	b.fill("#node_id", "", "#zone", tpu7xZone, "#type", "tpu7x-16")
	b.shows("#equal-command", "--accelerator-topology=2x2x2")
	b.lacks("#node_id")
	b.click("#submit")
	w.until("it is sent", func() bool { return len(w.actions()) == 1 })
	equal(t, w.wantStatus(w.actions()[0], "succeeded", "").Target, fleet.Location(project, tpu7xZone)+"/instanceGroupManagers/switched")
}
