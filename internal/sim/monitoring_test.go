package sim_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestPointsFollowEachWorkersUse(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Type: "v6e-16", Age: 25 * time.Minute}))
	w.ok(w.SetUse(qr("a"), sim.Use{State: sim.Idle, Ago: 15 * time.Minute}))
	w.ok(w.SetUse(node("a"), sim.Use{State: sim.Busy, Ago: 5 * time.Minute, Workers: []int{1}}))
	w.control("use", `{"name":"`+qr("a")+`","state":"silent","workers":[2],"ago":"10m","for":"5m"}`)
	w.ok(w.SetUse(qr("a"), sim.Use{State: sim.Silent, Ago: time.Hour, Workers: []int{3}}))
	h := w.Hosts(qr("a"))
	equal(t, w.use(tensorCore), map[string]string{h[0].InstanceID: ".##000", h[1].InstanceID: ".##00#", h[2].InstanceID: ".##0.0"})
	equal(t, w.use(dutyCycle), map[string]string{h[0].InstanceID: ".##...", h[1].InstanceID: ".##..#", h[2].InstanceID: ".##..."})
	equal(t, w.BilledSeries(), 6)
	var idleFor []float64
	for _, s := range w.series(idleDuration, time.Minute, perWorker) {
		idleFor = append(idleFor, s.Points[0].Value.DoubleValue)
	}
	equal(t, idleFor, []float64{900, 0, 900})
}

func TestAnEarlierIncarnationAndOldHostsLeaveTheirPoints(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Age: time.Hour}))
	first := w.Hosts(qr("a"))[0]
	w.ok(w.Remove(qr("a")))
	w.create("a", "v6e-8", "")
	w.ok(w.SetUse(qr("a"), sim.Use{State: sim.Idle}))
	w.Advance(10 * time.Minute)
	second := w.Hosts(qr("a"))[0]
	w.ok(w.Repair(node("a")))
	w.Advance(10 * time.Minute)
	third := w.Hosts(qr("a"))[0]
	equal(t, w.use(tensorCore), map[string]string{first.InstanceID: "##....", second.InstanceID: "..00..", third.InstanceID: "....00"})
	equal(t, w.use("tpu.googleapis.com/memory/usage"), map[string]string{"0": "######"})

	broken := w.series("tpu.googleapis.com/instance/interruption_count", time.Hour, "")
	equal(t, len(broken), 1)
	equal(t, broken[0].Metric.Labels, map[string]string{"instance_name": second.Name, "interruption_type": "TerminationEvent", "interruption_reason": "HostError"})

	target, query := "/v2/"+node("a")+":getGuestAttributes", `{"queryPath":"deviceInfo/hostname"}`
	contains(t, w.raw(http.MethodPost, target, query, 200), `"value":"`+third.Name+`"`)
	w.control("project-quirks", `{"project":"lab","blockGuestAttributes":true,"otherWorkerIDs":true}`)
	contains(t, w.raw(http.MethodPost, target, query, 400), "disableGuestAttributesAccess")
	use := w.use(tensorCore)
	equal(t, len(use), 3)
	equal(t, use[third.InstanceID], "")
}

func TestAPageCountsPointsAndSplitsASeries(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Type: "v6e-4", Age: time.Hour}))
	whole, pieces := w.series(tensorCore, 5*time.Minute, ""), w.series(tensorCore, 5*time.Minute, "&pageSize=7")
	var sizes []int
	for _, s := range pieces {
		sizes = append(sizes, len(s.Points))
	}
	equal(t, sizes, []int{5, 2, 3, 4, 1, 5})
	equal(t, append(pieces[1].Points, pieces[2].Points...), whole[1].Points)
	equal(t, whole[0].Points[0].Interval.EndTime, epoch())
	equal(t, w.BilledSeries(), 8)
	headers := w.series(tensorCore, 5*time.Minute, "&view=HEADERS&pageSize=3")
	equal(t, len(headers), 4)
	equal(t, len(headers[0].Points), 0)

	sum := w.series(tensorCore, 5*time.Minute, "&aggregation.alignmentPeriod=300s&aggregation.perSeriesAligner=ALIGN_COUNT&aggregation.crossSeriesReducer=REDUCE_SUM")
	equal(t, sum[0].Points[0].Value.Int64Value, 20)
	equal(t, sum[0].Resource.Labels, map[string]string{"project_id": "lab"})
}

func TestVMsAndGKENodesHaveSeriesOfTheirOwn(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: instance("vm"), Type: "v6e-1", Age: time.Hour}))
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("pool"), Type: "v6e-1", Pool: 2, Cluster: "c", Age: time.Hour}))
	w.ok(w.SetUse(mig("pool"), sim.Use{State: sim.Idle, Ago: time.Hour, Workers: []int{1}}))
	w.ok(w.Preempt(instance("vm")))
	w.Advance(5 * time.Minute)
	vm := w.series("compute.googleapis.com/instance/tpu/accelerator/tensorcore_utilization", 10*time.Minute, "")
	equal(t, len(vm), 1)
	equal(t, len(vm[0].Points), 5)
	equal(t, vm[0].Resource.Labels["instance_id"], w.Hosts(instance("vm"))[0].InstanceID)
	busy, hosts := map[string]bool{}, w.Hosts(mig("pool"))
	for _, s := range w.series("kubernetes.io/node/accelerator/tensorcore_utilization", time.Minute, "") {
		busy[s.Resource.Labels["node_name"]] = s.Points[0].Value.DoubleValue > 0
	}
	equal(t, busy, map[string]bool{hosts[0].Name: true, hosts[1].Name: false})
}

func TestMonitoringRefusesAsGoogleDoes(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	good := w.seriesURL(tensorCore, time.Hour)
	contains(t, w.raw(http.MethodGet, w.seriesURL("tpu.googleapis.com/none", time.Hour), "", 404), "Cannot find metric(s)")
	for target, want := range map[string]string{
		w.seriesURL(tensorCore+`" AND resource.type="tpu_worker`, time.Hour):    "valid combination",
		w.seriesURL(tensorCore+`" AND resource.labels.node_id="a`, time.Hour):   "valid combination",
		w.seriesURL(tensorCore+`" OR metric.type="`+dutyCycle, time.Hour):       "single metric type",
		w.seriesURL(tensorCore, -time.Hour):                                     "interval.startTime",
		good + "&aggregation.crossSeriesReducer=REDUCE_MAX":                     "needs an aligner",
		good + strings.Replace(perWorker, "300s", "5m", 1):                      "alignmentPeriod",
		good + perWorker + "&aggregation.groupByFields=resource.labels.node_id": "valid combination",
		good + "&pageToken=x": "page token",
	} {
		contains(t, w.raw(http.MethodGet, target, "", 400), want)
	}
	w.SetAccess("lab", sim.MonitoringAPI, sim.Forbidden)
	contains(t, w.raw(http.MethodGet, good, "", 403), "Permission monitoring.timeSeries.list denied")
	w.control("access", `{"project":"lab","api":"monitoring","access":"off"}`)
	contains(t, w.raw(http.MethodGet, good, "", 403), `"service":"monitoring.googleapis.com"`)
	w.SetAccess("lab", sim.MonitoringAPI, sim.On)
	w.control("fault", `{"method":"`+sim.MethodSeries+`","error":"unavailable","times":1}`)
	w.raw(http.MethodGet, good, "", 503)

	w.control("stray", `{"project":"lab","zone":"`+zone+`","state":"busy"}`)
	equal(t, len(w.use(tensorCore)), 1)
	w.control("partial", `{"project":"lab","zone":"`+zone+`"}`)
	equal(t, w.read(good), `{"unreachable":["us-east5"],"unit":"%"}`)
	equal(t, w.CallCount(""), 0)
}

func TestMonitoringQuirks(t *testing.T) {
	const descriptors = "/v3/projects/lab/metricDescriptors?activeOnly=true&filter="
	for quirk, c := range map[string]struct{ metric, more, appears, vanishes string }{
		`"noDutyCycle":true`:       {metric: dutyCycle, vanishes: "points"},
		`"idleDutyCycle":true`:     {metric: dutyCycle, appears: `"doubleValue":0}`},
		`"idleDuration":"absent"`:  {metric: idleDuration, vanishes: "points"},
		`"idleDuration":"zero"`:    {metric: idleDuration, vanishes: `"doubleValue":300}`},
		`"noHostMetrics":true`:     {metric: "tpu.googleapis.com/memory/usage", vanishes: "points"},
		`"uptimeByNode":true`:      {metric: "tpu.googleapis.com/instance/uptime_total", appears: "node_id"},
		`"interruptionZeros":true`: {metric: "tpu.googleapis.com/instance/interruption_count", appears: "t1v-n-"},
		`"alwaysActive":true`:      {metric: "compute.googleapis.com/instance/tpu/active_chips", vanishes: `"int64Value":"0"`},
		`"silentFamilies":"v6e"`:   {metric: tensorCore, vanishes: "points"},
		`"integerValues":true`:     {metric: tensorCore, appears: "int64Value"},
		`"late":"3m"`:              {metric: tensorCore, vanishes: "11:58:00Z"},
		`"pageSize":3`:             {metric: tensorCore, appears: "nextPageToken"},
		`"hostNameLabel":true`:     {metric: tensorCore, more: perWorker + "&aggregation.groupByFields=metadata.system_labels.name", appears: "t1v-n-"},
		`"computeNames":"other"`:   {appears: "tpu/chip/duty_cycle", vanishes: "tpu/accelerator/duty_cycle"},
		`"computeNames":"none"`:    {vanishes: "duty_cycle"},
		`"bareDescriptors":true`:   {appears: "ALPHA", vanishes: "ingestDelay"},
	} {
		w := newWorld(t, sim.Quirks{})
		w.ok(w.Put(sim.Seed{Name: qr("a"), Age: time.Hour}))
		w.ok(w.Compute.Put(sim.ComputeSeed{Name: instance("vm"), Age: time.Hour}))
		for _, name := range []string{qr("a"), instance("vm")} {
			w.ok(w.SetUse(name, sim.Use{State: sim.Idle, Ago: 5 * time.Minute}))
		}
		target := descriptors + url.QueryEscape(`metric.type = starts_with("compute.googleapis.com/")`)
		if c.metric != "" {
			target = w.seriesURL(c.metric, 10*time.Minute) + c.more
		}
		w.changes("monitoring", quirk, c.appears, c.vanishes, func() string { return w.read(target) })
	}
}

// changes checks what a quirk adds to a reply, and what it takes away.
func (w *world) changes(api, quirk, appears, vanishes string, read func() string) {
	w.t.Helper()
	before := read()
	w.control("quirks", `{"`+api+`":{`+quirk+`}}`)
	after := read()
	if appears != "" && (strings.Contains(before, appears) || !strings.Contains(after, appears)) {
		w.t.Errorf("%s does not make %s appear in %.600s", quirk, appears, after)
	}
	if vanishes != "" && (!strings.Contains(before, vanishes) || strings.Contains(after, vanishes)) {
		w.t.Errorf("%s does not make %s vanish from %.600s", quirk, vanishes, before)
	}
}
