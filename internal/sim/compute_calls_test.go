package sim_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestComputeRefusesWhatGoogleRefuses(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.SetCapacity(zone, "v5e", 64))
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: instance("taken")}))
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("slice")}))
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("deletes"), Tier: "spot", Action: "DELETE", State: "empty"}))
	w.makeParts("")
	vm := func(old, changed string) string { return strings.Replace(vmJSON("a", ""), old, changed, 1) }
	group := func(old, changed string) string { return strings.Replace(groupJSON, old, changed, 1) }
	for _, c := range []struct {
		target, body string
		status       int
		want         string
	}{
		{"instances", vm("ct6e-standard", "ct5lp-hightpu"), 403, "not allowed to use the machine type"},
		{"instances", vm("ct6e", "tpu7x"), 400, "does not exist in zone"},
		{"instances", vm("hyperdisk", "pd"), 400, "disk type cannot be used"},
		{"instances", vm("-4t", "-8t"), 400, "threadsPerCore"},
		{"instances", vm("TERMINATE", "MIGRATE"), 400, "live migration"},
		{"instances", vm("zones/"+zone+"/machineTypes/", ""), 400, "URL is malformed"},
		{"instances", vm(`"boot"`, `"bootable"`), 400, "unknown field"},
		{"instances", vmJSON("A", ""), 400, "resource.name"},
		{"instances", vmJSON("a", strings.Replace(flexVM, "DELETE", "STOP", 1)), 400, "must be DELETE"},
		{"instances", vmJSON("taken", ""), 409, "already exists"},
		{"instances?requestId=7", vmJSON("a", ""), 400, "UUID"},
		{"instances/taken/stop", "", 400, "not supported"},
		{"instances/none/reset", "", 404, "notFound"},
		{strings.TrimPrefix(w.Compute.Members(mig("slice"))[0], here+"/") + "/reset", "", 400, "multi-host"},
		{"instanceGroupManagers", group("BULK", "INDIVIDUAL"), 400, "require BULK mode"},
		{"instanceGroupManagers", group(":4", ":3"), 400, "size of 0 or 4"},
		{"instanceGroupManagers", group("Templates/s", "Templates/deletes"), 400, "termination action DELETE"},
		{"instanceGroupManagers", group("projects/lab/regions/us-east5/resourcePolicies/", ""), 400, "URL is malformed"},
		{"instanceGroupManagers/slice/resize?size=2", "", 400, "size of 0 or 4"},
		{"instanceGroupManagers/slice/resizeRequests", "{}", 400, "not supported"},
	} {
		contains(t, w.raw(http.MethodPost, gceZone+c.target, c.body, c.status), c.want)
	}
	w.computeQuirks(sim.ComputeQuirks{RefuseInOperation: true, VagueRefusals: true})
	op := w.change(http.MethodPost, gceZone+"instances/taken/stop", "")
	w.Advance(time.Minute)
	contains(t, w.read(op), `"code":"UNSUPPORTED_OPERATION","message":"The request is not supported`)
	for _, call := range w.Calls("compute.instances.stop") {
		equal(t, call.Applied, false)
	}
}

func TestComputeRemembersARequestID(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const insert = gceZone + "instances?requestId=6f1c1a52-7d0e-4c57-9a3b-0d6f1f2b9c11"
	op := w.change(http.MethodPost, insert, vmJSON("a", ""))
	equal(t, w.change(http.MethodPost, insert, vmJSON("b", "")), op)
	contains(t, w.read(op), `"clientOperationId":"6f1c1a52`)
	w.computeQuirks(sim.ComputeQuirks{RefuseChangedReplay: true, ForgetRequestIDs: true})
	w.raw(http.MethodPost, insert, vmJSON("b", ""), 400)
	w.Advance(time.Minute)
	w.raw(http.MethodPost, insert, vmJSON("a", ""), 409)
	equal(t, w.Compute.Left("lab"), []string{instance("a")})
}

func TestAggregatedListsPageFilterAndMask(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.PutOthers("lab", "us-east1-d", 1100))
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: instance("a"), Labels: map[string]string{"team": "x"}}))
	equal(t, w.listVMs(""), []int{500, 500, 101})
	equal(t, w.listVMs(tpusOnly), []int{1})
	equal(t, w.listVMs(`machineType eq "ct6e.*"`), []int{0}) // The whole link must match.
	equal(t, w.listVMs(`(labels.team = x) AND (status = STOPPING OR name = "a")`), []int{1})
	w.raw(http.MethodGet, gce+"aggregated/instances?filter="+url.QueryEscape(`(name eq a) (status = RUNNING)`), "", 400)
	equal(t, w.read(gceZone+"instances?fields=items(name,scheduling/provisioningModel)"), `{"items":[{"name":"a","scheduling":{"provisioningModel":"STANDARD"}}]}`)
	w.raw(http.MethodGet, gceZone+"instances?fields=items(name", "", 400)
	for quirks, want := range map[sim.ComputeQuirks][]int{
		{SparsePages: true}: {0, 0, 0, 1}, {MachineFilter: "ignored"}: {500, 500, 101}, {MachineFilter: "nothing"}: {0},
	} {
		w.computeQuirks(quirks)
		equal(t, w.listVMs(tpusOnly), want)
	}
}

func TestAnUnreachableZoneIsAWarningOnlyForThoseWhoAsk(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const list = gce + "aggregated/instances"
	w.Compute.SetUnreachable("lab", zone, true)
	w.raw(http.MethodGet, list, "", 503)
	w.raw(http.MethodGet, gceZone+"instances", "", 503)
	contains(t, w.read(list+"?returnPartialSuccess=true"), `"unreachables":["zones/us-east5-a"]`)
	contains(t, w.read(list+"?$apiVersion=2026-11-01"), `"code":"UNREACHABLE"`)
	w.raw(http.MethodGet, list+"?$apiVersion=2026-11-01&returnPartialSuccess=true", "", 400)
	w.computeQuirks(sim.ComputeQuirks{UnreachablesAs: "bare"})
	contains(t, w.read(list+"?returnPartialSuccess=true"), `"unreachables":["us-east5-a"]`)
}

func TestComputeRateQuotasAnswer403AndRefill(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.PutOthers("lab", zone, 30_000))
	list := gce + "aggregated/instances?filter=" + url.QueryEscape(tpusOnly)
	for range 25 {
		w.read(list)
	}
	contains(t, w.raw(http.MethodGet, list, "", 403), "filtered_list_cost_overhead")
	w.computeQuirks(sim.ComputeQuirks{OverheadAsWarning: true})
	contains(t, w.read(list), "LIST_OVERHEAD_QUOTA_EXCEED")
	w.Advance(time.Minute)
	w.computeQuirks(sim.ComputeQuirks{ReadsPerMinute: 1})
	w.read(list)
	contains(t, w.raw(http.MethodGet, list, "", 403), `"reason":"rateLimitExceeded"`)
}

func TestFaultsAndAccessTellTheTwoAPIsApart(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const nodes, vms = "/v2/" + here + "/nodes", gceZone + "instances"
	remove := w.Inject(sim.Fault{Error: sim.RateLimited()})
	w.raw(http.MethodGet, nodes, "", 429)
	contains(t, w.raw(http.MethodGet, vms, "", 403), "rateLimitExceeded")
	remove()
	w.Inject(sim.Fault{API: sim.TPUAPI, Error: sim.Unavailable()})
	w.read(vms)
	w.ClearFaults()
	equal(t, []int{w.CallCount(""), w.CallCount(sim.AnyCompute)}, []int{1, 2})

	w.Inject(sim.Fault{Method: "compute.instances.insert", InOperation: true, Error: sim.Stockout(zone)})
	op := w.change(http.MethodPost, vms, vmJSON("a", ""))
	w.Advance(time.Minute)
	contains(t, w.read(op), `"code":"ZONE_RESOURCE_POOL_EXHAUSTED"`)

	w.SetAccess("lab", sim.ComputeAPI, sim.Off)
	contains(t, w.raw(http.MethodGet, vms, "", 403), "accessNotConfigured")
	w.read(nodes)
	w.SetAccess("lab", sim.ComputeAPI, sim.Forbidden)
	contains(t, w.raw(http.MethodGet, vms, "", 403), "Required 'compute.instances.list' permission")
	w.SetAccess("lab", sim.ComputeAPI, sim.ReadOnly)
	w.SetAccess("lab", sim.TPUAPI, sim.Off)
	w.read(vms)
	w.raw(http.MethodDelete, vms+"/a", "", 403)
	contains(t, w.raw(http.MethodGet, nodes, "", 403), "SERVICE_DISABLED")
}

func TestControlRoutesSeedAndChangeCompute(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	control := func(route, body string, status int) string {
		t.Helper()
		return w.raw(http.MethodPost, "/control/"+route, body, status)
	}
	named, at := `{"name":"`+mig("s")+`"`, `{"project":"lab","zone":"`+zone+`"`
	for _, step := range [][3]string{
		{"put", named + `,"type":"tpu7x-16","state":"waiting","age":"1h"}`, "ACTIVATING"},
		{"capacity", `{"zone":"` + zone + `","family":"tpu7x","chips":8}`, "ACTIVE"},
		{"quota", `{"project":"lab","region":"us-east5","family":"tpu7x","pool":"on-demand","chips":8}`, "ACTIVE"},
		{"reservation", at + `,"id":"r","family":"tpu7x","chips":8}`, "ACTIVE"},
		{"others", at + `,"count":3}`, "ACTIVE"},
		{"host-fault", named + "}", "ACTIVE"},
		{"maintenance", named + `,"in":"30s"}`, "REACTIVATING"},
		{"stop", named + "}", "FAILED"},
		{"resize", named + `,"size":0}`, "INCOMPLETE"},
		{"remove", named + "}", ""},
	} {
		control("compute/"+step[0], step[1], 200)
		w.Advance(time.Minute)
		equal(t, step[0]+" "+w.State(mig("s")), step[0]+" "+step[2])
	}
	const region = "projects/lab/locations/us-east5/"
	equal(t, control("compute/left", "{}", 200), `{"left":["`+region+`instanceTemplates/s","`+region+`resourcePolicies/s"]}`)
	contains(t, control("compute/put", named+`,"type":"v6e-4"}`, 400), "not a slice")
	contains(t, control("compute/preempt", named+"}", 400), "does not exist")
	control("compute/capacity", `{"zone":"`+zone+`","family":"tpu7x"}`, 400)
	control("quirks", `{"compute":{"machineFilter":"odd"}}`, 400)
	control("quirks", `{"compute":{"pageSize":2}}`, 200)
	equal(t, w.listVMs(""), []int{2, 1})
	control("access", `{"project":"lab","api":"compute","access":"off"}`, 200)
	w.raw(http.MethodGet, gceZone+"instances", "", 403)
}

func TestASizedComputeFleet(t *testing.T) {
	w := serve(t, sim.Options{})
	w.ok(w.PopulateCompute(2, 100))
	count := 0
	for _, name := range w.Compute.Left("") {
		if id := name[strings.LastIndex(name, "-")+1:]; len(id) == 6 && w.State(name) != "" {
			count++
		}
	}
	equal(t, count, 100)
	equal(t, w.Projects(), []string{"sim-project-1", "sim-project-2"})
}
