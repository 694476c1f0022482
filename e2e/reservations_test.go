package e2e

import (
	"cmp"
	"net/url"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/gcloud"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
)

func anyReservationOf(host, zone string) string {
	return fleet.Location(host, zone) + "/reservations/-"
}

func createWith(id, field string, value string) object {
	body := spec("v6e-8")
	body[field] = value
	return object{"verb": "create", "target": request(id), "spec": body}
}

func TestASharedReservationKeepsItsHostAndOurOwnFollowsTheForm(t *testing.T) {
	shared := anyReservationOf("host", zone)
	for _, api := range []tpuspec.API{tpuspec.V2Alpha1, tpuspec.V2} {
		t.Run(string(api), func(t *testing.T) {
			w := newWorld(t)
			w.api = api
			w.cloud.AddReservation(project, zone, "pool", "v6e", 64)
			w.cloud.AddReservation("host", zone, "pool", "v6e", 64)
			w.start().synced()
			for _, c := range []struct{ id, sent, inForm, flag string }{
				{"shared", shared, shared, "--reservation-host-project=host"},
				{"numbered", anyReservationOf(sim.ProjectNumber(project), zone), "", "--reserved"},
			} {
				w.wantStatus(w.submit(createWith(c.id, "reservationName", c.sent)), "succeeded", "")
				equal(t, w.sent().ReservationName, c.sent)
				w.until("it runs", w.sees(c.id, "ACTIVE"))
				equal(t, w.page("/new?clone="+project+"/"+zone+"/"+c.id).Find("#reservation").AttrOr("value", "missing"), c.inForm)
				page := w.textOpened(pageOf(c.id), "main")
				contains(t, page, c.flag, cmp.Or(c.inForm, "Any in this project"))
				equal(t, strings.Contains(page, "--reservation-host"), c.inForm != "")
			}
			must(t, w.cloud.Fail(request("shared"), 13, "internal", false))
			w.until("it fails, and its node is gone", func() bool { return w.sees("shared", "FAILED")() && len(w.nodes("q=shared")) == 0 })
			w.wantStatus(w.submit(verb("requeue", request("shared"))), "succeeded", "")
			equal(t, w.sent().ReservationName, shared)
		})
	}
}

func TestAPastedSharedReservationSurvivesTheFormAndARace(t *testing.T) {
	shared, now := anyReservationOf("host", zone), time.Date(2031, 5, 2, 12, 0, 0, 0, time.UTC)
	command := "gcloud compute tpus queued-resources create run --zone=" + zone + " --accelerator-type=v6e-8 --runtime-version=rt "
	described := func(reservation string) string {
		return "name: " + request("run") + "\nreservationName: " + reservation + "\ntpu:\n  nodeSpec:\n  - parent: " + fleet.Location("123", zone) +
			"\n    node: {acceleratorType: v6e-8, runtimeVersion: rt}\n"
	}
	curl := "curl -X POST 'https://tpu.googleapis.com/v2/" + fleet.Location(project, zone) + `/queuedResources?queued_resource_id=run' -d '{"reservationName": "` +
		shared + `", "tpu": {"nodeSpec": [{"node": {"acceleratorType": "v6e-8", "runtimeVersion": "rt"}}]}}'`
	for pasted, want := range map[string]string{
		command + "--reserved --reservation-host-project=host": shared,
		command + "--reservation-host-folder=42":               "folders/42/locations/" + zone + "/reservations/-",
		command + "--reservation-host-project=" + project:      "",
		curl:                                     shared,
		described(shared):                        shared,
		described(anyReservationOf("456", zone)): anyReservationOf("456", zone),
		described(anyReservationOf("123", zone)): "",
		described("projects/host/zones/" + zone + "/reservations/-"): "projects/host/zones/" + zone + "/reservations/-",
	} {
		read := gcloud.Read(pasted, gcloud.Options{Project: project, Now: now}).Requests[0]
		draft, lost := form.Fill(read.Target, read.Spec, tpuspec.V2Alpha1)
		built, problems := draft.Spec(form.Clock{Now: now})
		if len(read.Problems)+len(lost)+len(problems) > 0 {
			t.Fatal(pasted, read.Problems, lost, problems)
		}
		equal(t, built.ReservationName, want)
		equal(t, built.Guaranteed != nil && built.Guaranteed.Reserved, want == "")

		printed, _ := gcloud.Command(read.Target, built, false)
		equal(t, tpuspec.Equivalent(gcloud.Read(printed, gcloud.Options{Now: now}).Requests[0].Spec, built), true)
		own := gcloud.Read(command+"--reserved --node-id=run", gcloud.Options{Project: project, Now: now}).Requests[0].Spec
		own.Tpu = built.Tpu
		equal(t, tpuspec.Equivalent(own, built), want == "")

		raw, _ := tpuspec.Specs{}.ForRace(tpuspec.NewRace(project, "run", []string{otherZone}, built, time.Time{}, now), fleet.Name{Project: project, Zone: otherZone, Collection: fleet.Requests, ID: "run"}, now)
		entrant, err := tpuspec.Read(raw)
		must(t, err)
		equal(t, entrant.ReservationName, strings.Replace(want, zone, otherZone, 1))
	}
}

func TestReservedRequestsDrawOnOnDemandQuotaUnlessTheyAreCalendarOnes(t *testing.T) {
	w := newWorld(t)
	w.cloud.AddReservation(project, zone, "pool", "v6e", 256)
	w.put(sim.Seed{Name: request("plain")}, sim.Seed{Name: request("held"), Type: "v6e-16", Tier: "reserved"},
		sim.Seed{Name: request("dead"), Type: "v6e-32", Tier: "reserved", State: "FAILED"}, sim.Seed{Name: request("cheap"), Tier: "spot", State: "FAILED"})
	w.policy = &access.Policy{Limits: []fleet.Limit{
		{Family: "v6e", Pool: fleet.OnDemandPool, Value: 64}, {Family: "v6e", Pool: fleet.OnDemandPool, Regional: true, Value: 68},
	}}
	w.start().synced()
	w.wantStatus(w.submit(createWith("calendar", "provisioningModel", "RESERVATION_BOUND")), "succeeded", "")
	w.until("it runs", w.sees("calendar", "ACTIVE"))

	type line struct {
		Pool                    string
		Running, Dead, Reserved int
	}
	equal(t, get[list[line]](w.site, "/capacity").Items, []line{{"on-demand", 8, 0, 48}, {"preemptible", 0, 8, 0}, {"reserved", 24, 32, 0}})
	contains(t, w.textAt("/capacity?open="+zone+"/v6e", `[data-account$="/on-demand"]`), "48 reserved", "8 of 64")
	contains(t, w.textAt("/capacity", ".reclaim"), "2 ended requests hold 40 chips")

	advice := func(tier, bound string) *goquery.Selection {
		typed := url.Values{"project": {project}, "zone": {zone}, "id": {"new"}, "type": {"v6e-16"}, "tier": {tier}, string(fleet.FieldBound): {bound}}
		return w.post("/new/preview", typed).html(t).Selection
	}
	for _, tier := range []string{"on-demand", "reserved"} {
		contains(t, textOf(advice(tier, "").Find(".advice")), "8 are free; 1 ended request holds 32", "has 12 free")
	}
	lacks(t, textOf(advice("reserved", "on").Find(".advice")), "Needs")

	picked := func(path string) int { return w.page(path).Find("[name=idle]").Length() }
	equal(t, picked(advice("on-demand", "").Find(".reclaim-link").AttrOr("href", "")), 1)
	equal(t, []int{picked("/reclaim"), picked("/reclaim?reserved=on"), picked("/reclaim?pool=on-demand"), picked("/reclaim?pool=reserved")}, []int{2, 2, 0, 1})
}

func TestRealGcloudSendsWhatAPrintedStableCommandStandsFor(t *testing.T) {
	if _, err := exec.LookPath("gcloud"); err != nil {
		t.Skip("no gcloud on PATH")
	}
	w := newWorld(t)
	w.cloud.AddReservation(project, zone, "pool", "v6e", 64)
	for id, document := range map[string]string{
		"shared": `{"reservationName": "` + anyReservationOf("host", zone) + `", "queueingPolicy": {"validUntilDuration": "3600s"},
			"tpu": {"nodeSpec": [{"nodeId": "n", "node": {"acceleratorType": "v6e-8", "runtimeVersion": "v2-alpha-tpuv6e", "description": "d",
			"labels": {"a": "b"}, "metadata": {"k": "v"}, "tags": ["t"], "cidrBlock": "10.1.2.0/29", "networkConfig": {"network": "n", "subnetwork": "s"},
			"serviceAccount": {"email": "run@lab.iam.gserviceaccount.com", "scope": ["https://www.googleapis.com/auth/cloud-platform"]},
			"dataDisks": [{"sourceDisk": "projects/lab/zones/us-east5-a/disks/d", "mode": "READ_ONLY"}], "shieldedInstanceConfig": {"enableSecureBoot": true}}}]}}`,
		"slices": `{"guaranteed": {"minDuration": "3600s"}, "queueingPolicy": {"validAfterDuration": "60s"},
			"tpu": {"nodeSpec": [{"multiNodeParams": {"nodeCount": 2, "nodeIdPrefix": "p"}, "node": {"acceleratorType": "v6e-8", "runtimeVersion": "v2-alpha-tpuv6e"}}]}}`,
	} {
		want, err := tpuspec.Parse([]byte(document))
		must(t, err)
		printed, _ := gcloud.Command(fleet.Name{Zone: zone, ID: id}, want, false)
		args, stable := strings.CutPrefix(strings.ReplaceAll(printed, "\\\n", ""), "gcloud compute tpus queued-resources ")
		equal(t, stable, true)
		w.gcloud(strings.ReplaceAll(args, "'", "") + " --async")
		if !tpuspec.Equivalent(w.sent(), want) {
			t.Errorf("%s\nsent %s", printed, w.cloud.Calls("queuedResources.create")[w.cloud.CallCount("queuedResources.create")-1].Body)
		}
	}
}
