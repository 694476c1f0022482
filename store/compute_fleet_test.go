package store

import (
	"slices"
	"strings"
	"testing"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

func (f computeFixture) mixedFleet() []fleet.Observation {
	regional := f.slice("regional", active, vmRunning)
	regional[0].Name.Zone, regional[0].Facts.RunsIn = "us-east1", "us-east1-d"
	for i := 1; i < len(regional); i++ {
		regional[i].Name.Zone, regional[i].Facts.PartOf = "us-east1-d", regional[0].Name
	}
	return slices.Concat(regional, f.slice("lost", slicePreempted, vmPreempted), f.slice("queued", sliceWaiting, fleet.State{}), f.slice("zero", sliceEmptied, fleet.State{}),
		[]fleet.Observation{
			f.pool(0), f.item(fleet.Instances, "pending", "v6e-4", vmWaiting), f.item(fleet.Instances, "taken", "v6e-1", vmPreempted),
			f.item(fleet.Requests, "request", "v6e-8", active), f.item(fleet.Nodes, "node", "v5p-8", fleet.State{Word: "READY", Stage: fleet.Up}),
		})
}

func TestFiltersFindTheSameOfEverySourceLiveAndDeleted(t *testing.T) {
	f := openCompute(t)
	items := f.mixedFleet()
	f.after(0, items...)
	both := map[string]string{
		"":                            "lost node pending pool queued regional request taken zero",
		"source=+TPU":                 "node request",
		"source=compute&phase=dead":   "lost taken zero",
		"phase=waiting":               "pending queued",
		"cause=preempted":             "lost taken",
		"cause=person,failed":         "zero",
		"state=waiting_for_resources": "pending queued",
		"state=suspended":             "lost taken zero",
		"state=failed":                "",
		"q=failed":                    "",
		"state=preempted":             "lost taken",
		"state=terminated&type=v6e-1": "taken",
		"state=active&type=v6e-16":    "regional",
		"zone=us-east1-d":             "regional",
		"zone=us-east1":               "regional",
		"q=preempted":                 "lost taken",
		"health=unhealthy":            "",
	}
	check := func(when, typed string, found []*fleet.Entry, want string) {
		if got := strings.Join(slices.Sorted(slices.Values(idsOf(found))), " "); got != want {
			t.Errorf("%s, %q finds %q, want %q", when, typed, got, want)
		}
	}
	snapshot, err := f.Snapshot(t.Context())
	must(t, err)
	for _, cases := range []map[string]string{both, {"q=lost-vm2": "lost", "q=10.0.8.3": "regional", "q=Serving+decode": "pool", "state=empty": "pool"}} {
		for typed, want := range cases {
			check("live", typed, snapshot.Table(query.Fleet, f.filter(typed), "", f.now), want)
		}
	}
	f.remove(items...)
	for typed, want := range both {
		found, _, err := f.Deleted(t.Context(), DeletedPage{Collection: query.Fleet, Projects: []string{"lab"}, Filter: f.filter(typed), Limit: 100})
		must(t, err)
		check("deleted", typed, found, want)
	}
	for _, limit := range []int{1, 100} { // a full page of recent rows, and the index
		for typed, want := range map[string]string{"lost": "lost", "lost-vm2": "lost-vm2", "10.0.4.1": "lost-vm1"} {
			found, err := f.SearchHistory(t.Context(), typed, Page{Projects: []string{"lab"}, Limit: limit})
			must(t, err)
			check("in history", typed, found, want)
		}
	}
}

func TestTotalsCountEachGroupOnceAndRowsMergeByState(t *testing.T) {
	f := openCompute(t)
	f.after(0, f.mixedFleet()...)
	snapshot, err := f.Snapshot(t.Context())
	must(t, err)
	totals := snapshot.Totals(f.now)
	got := []query.Tally{totals.Running, totals.Waiting, totals.Dead, totals.RaisedDead, totals.RaisedEnded}
	ended := query.Tally{Groups: 1, VMs: 1, Chips: 17, Cores: 17}
	want := []query.Tally{{Requests: 1, LoneNodes: 1, Groups: 1, Chips: 28, Cores: 32}, {Groups: 1, VMs: 1, Chips: 20, Cores: 20}, ended, {}, ended}
	if !slices.Equal(got, want) || totals.UnhealthyNodes+len(totals.Troubled) > 0 {
		t.Errorf("totals %+v", totals)
	}
	rows := snapshot.Table(query.Fleet, query.Filter{}, "", f.now)
	if !slices.Equal(rows, snapshot.Table(query.Fleet, query.Filter{}, "state", f.now)) {
		t.Errorf("the order is %v", idsOf(rows))
	}
}

func TestEachVMOfADegradedSliceCountsOnceAsUnhealthy(t *testing.T) {
	f := openCompute(t)
	degraded := f.slice("degraded", fleet.State{Word: "ACTIVE_DEGRADED", Stage: fleet.Up}, vmRunning)
	degraded[0].Facts.Node.Report = fleet.HealthReport{Level: fleet.Alarm, Text: "Degraded"}
	degraded[1].Facts.State = fleet.State{Word: "REPAIRING", Stage: fleet.Repairing}
	f.after(0, append(degraded, f.slice("fine", active, vmRunning)...)...)
	snapshot, err := f.Snapshot(t.Context())
	must(t, err)
	if totals := snapshot.Totals(f.now); totals.UnhealthyNodes != 4 || totals.Nodes != 8 {
		t.Errorf("%d of %d are unhealthy, want 4 of 8", totals.UnhealthyNodes, totals.Nodes)
	}
}
