package telemetry

import (
	"fmt"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/text"
	"tpuboard/store"
)

func someNodes(count int) (seeds []sim.Seed) {
	for i := range count {
		seeds = append(seeds, sim.Seed{Name: labNode(fmt.Sprint("n", i)), Type: "v6e-16", Age: time.Hour})
	}
	return seeds
}

func TestWorkersAreTiedWithACallForEachNodeAndOneForAllIDs(t *testing.T) {
	r := newHostRig(t, append(someNodes(28), sim.Seed{Name: labRequest("multi"), Type: "v6e-16", Slices: 2, Age: time.Hour})...)
	vm := inLab(fleet.Instances, "vm").String()
	r.must(r.cloud.Compute.Put(sim.ComputeSeed{Name: vm}))
	r.pass(time.Second)
	r.wantGap("n0", fleet.HostPending)
	r.ticks(1)
	r.want(r.cloud.CallCount(guestAttributes), namesPerTick)
	r.search()
	for _, name := range []string{labNode("n0"), labNode("n27"), labRequest("multi"), vm} {
		r.wantTied(name)
	}

	r.stop()
	r.start()
	r.wantTied(labRequest("multi"))
	r.pass(time.Hour)
	r.search()
	r.want([]int{r.cloud.CallCount(guestAttributes), r.cloud.CallCount(sim.MethodEntries)}, []int{30, 1})
}

func TestNoHostIsAskedForUnlessLogsOrMetricsCanBeRead(t *testing.T) {
	r := newHostRig(t, someNodes(1)...)
	r.setFeed(fleet.LogsSource, &fleet.Error{Kind: fleet.APIDisabled})
	r.search()
	r.want(r.cloud.CallCount(guestAttributes), 0)

	r.setFeed(fleet.MetricsSource, nil)
	r.search()
	r.stop()
	r.start()
	r.wantGap("n0", fleet.HostLogsOff)
	r.want(r.cloud.CallCount(sim.MethodEntries), 0)

	r.setFeed(fleet.LogsSource, nil)
	r.pass(lookUpGap)
	r.search()
	r.wantTied(labNode("n0"))
}

func TestAProjectThatBlocksGuestAttributesIsSeldomAsked(t *testing.T) {
	r := newHostRig(t, someNodes(20)...)
	r.cloud.SetProjectQuirks("lab", sim.ProjectQuirks{BlockGuestAttributes: true})
	for range 7 {
		r.search()
		r.pass(5 * time.Minute)
	}
	r.wantGap("n19", fleet.HostBlocked)
	r.want(r.cloud.CallCount(guestAttributes), namesPerTick+2)

	r.cloud.SetProjectQuirks("lab", sim.ProjectQuirks{})
	r.pass(longestPause)
	r.search()
	r.wantTied(labNode("n19"))
}

func TestARateLimitStopsAndThenSlowsTheCallsForNames(t *testing.T) {
	r := newHostRig(t, someNodes(20)...)
	r.cloud.Inject(sim.Fault{Method: guestAttributes, Error: sim.RateLimited(), Times: namesPerTick})
	r.search()
	r.want(r.cloud.CallCount(guestAttributes), namesPerTick)
	r.pass(2 * time.Minute)
	r.ticks(10)
	r.want(r.cloud.CallCount(guestAttributes), namesPerTick+10)
}

func TestHostsAreFoundAgainAfterARepairOrARecreation(t *testing.T) {
	r := newHostRig(t, someNodes(2)...)
	r.search()
	r.must(r.cloud.Repair(labNode("n0")))
	r.pass(time.Second)
	r.must(r.cloud.Put(sim.Seed{Name: labNode("n1"), Type: "v6e-16"}))
	r.pass(2 * time.Minute)
	r.wantGap("n0", fleet.HostPending)
	r.wantGap("n1", fleet.HostPending)
	r.search()
	r.wantTied(labNode("n0"))
	r.wantTied(labNode("n1"))

	// This repair begins and ends between two polls.
	r.stop()
	r.must(r.cloud.Repair(labNode("n0")))
	r.cloud.Advance(namesLast)
	r.start()
	r.search()
	r.wantTied(labNode("n0"))
}

func TestWithoutARecordOfBothNameAndIDThereIsNoTie(t *testing.T) {
	r := newHostRig(t, someNodes(1)...)
	r.cloud.SetProjectQuirks("lab", sim.ProjectQuirks{NoScriptLines: true})
	r.search()
	r.wantGap("n0", fleet.HostNoRecord)

	// An interruption leaves a system event, which has both.
	r.must(r.cloud.Repair(labNode("n0")))
	host := r.cloud.Hosts(labNode("n0"))[3]
	records, err := r.finder.Logs.HostRecords(t.Context(), "lab", []string{host.Name}, r.db.Now().Add(-time.Hour))
	r.must(err)
	found := hostRecords{}
	found.add(records)
	r.want(found.idsOf(r.entry(labNode("n0")), fleet.Host{Name: host.Name}), []string{host.InstanceID})
}

func TestACountOfInterruptionsTiesAWorkerAndIsReadHourly(t *testing.T) {
	r := newHostRig(t, someNodes(1)...)
	r.cloud.SetProjectQuirks("lab", sim.ProjectQuirks{NoScriptLines: true})
	r.setFeed(fleet.MetricsSource, nil)
	for range 3 {
		r.search()
		r.pass(seriesGap / 3)
	}
	r.wantGap("n0", fleet.HostNoRecord)
	r.want(r.cloud.CallCount(sim.MethodSeries), 1)

	r.cloud.SetQuirks(sim.Quirks{Monitoring: sim.MonitoringQuirks{InterruptionZeros: true}})
	r.search()
	r.wantTied(labNode("n0"))
}

func TestNoSeriesIsPaidForWhileTheLogsHaveYetToAnswer(t *testing.T) {
	r := newHostRig(t, someNodes(1)...)
	loading, _ := r.db.Feeds().TelemetryOf(fleet.LogsSource, "lab")
	loading.LastSuccess = time.Time{}
	r.must(r.db.SaveTelemetryFeed(t.Context(), loading))
	r.setFeed(fleet.MetricsSource, nil)
	r.search()
	r.want(r.cloud.CallCount(sim.MethodSeries), 0)
	r.setFeed(fleet.LogsSource, nil)
	r.search()
	r.wantTied(labNode("n0"))
}

func TestTheSeriesOfPastWorkersArePaidForOnce(t *testing.T) {
	r := newHostRig(t, someNodes(5)...)
	r.cloud.SetQuirks(sim.Quirks{Monitoring: sim.MonitoringQuirks{InterruptionZeros: true}})
	r.setFeed(fleet.MetricsSource, nil)
	for i := 1; i < 5; i++ {
		r.must(r.cloud.Remove(labNode(fmt.Sprint("n", i))))
	}
	r.pass(3 * seriesGap)
	r.finder.readSeries(t.Context(), r.entry(labNode("n0")).CreateTime, r.db.Now())
	r.want(r.cloud.BilledSeries(), 5*4)
	r.pass(seriesGap)
	r.finder.readSeries(t.Context(), r.entry(labNode("n0")).CreateTime, r.db.Now())
	r.want(r.cloud.BilledSeries(), 5*4+4)
}

func TestRecordsThatConflictGiveNoTie(t *testing.T) {
	r := &hostRig{T: t}
	made := time.Unix(1000, 0)
	node := &fleet.Entry{Resource: &fleet.Resource{Name: inLab(fleet.Nodes, "n"), CreateTime: made}}
	record := func(id string) fleet.HostRecord {
		return fleet.HostRecord{Zone: node.Name.Zone, Name: "h", ID: id, Time: made}
	}
	elsewhere, earlier := record("2"), record("2")
	elsewhere.Zone, earlier.Time = "europe-west4-a", made.Add(-time.Second)
	for _, c := range []struct {
		before  fleet.Host
		records []fleet.HostRecord
		want    string
	}{
		{fleet.Host{}, []fleet.HostRecord{record("1"), record("1"), elsewhere, earlier}, "1"},
		{fleet.Host{}, []fleet.HostRecord{record("1"), record("2")}, "conflict"},
		{fleet.Host{ID: "1"}, []fleet.HostRecord{record("2")}, "conflict"},
		{fleet.Host{}, []fleet.HostRecord{elsewhere, earlier}, "no-record"},
		{fleet.Host{Former: []string{"1"}}, []fleet.HostRecord{record("1"), record("2")}, "2"},
		{fleet.Host{Former: []string{"1", "2"}}, []fleet.HostRecord{record("1"), record("2")}, "2"},
		{fleet.Host{Former: []string{"1"}}, nil, "1"},
	} {
		c.before.Name = "h"
		records := hostRecords{}
		records.add(c.records)
		host := records.tied(node, &fleet.Hosts{Workers: []fleet.Host{c.before}}, fleet.HostNoRecord).Workers[0]
		r.want(host.ID+string(host.Gap), c.want)
	}
	r.want(inWorkerOrder([]string{"a-w-2", "", "a-w-1", "b-w-1", "a-w-9"}, 3), []string{"", "", "a-w-2"})
}

func TestHostsOutlastTheirNodeForAsLongAsItsLogs(t *testing.T) {
	r := newHostRig(t, someNodes(1)...)
	r.search()
	host := r.cloud.Hosts(labNode("n0"))[2].Name
	r.must(r.cloud.Remove(labNode("n0")))
	r.pass(2 * time.Minute)
	r.await("the deletion", func() bool { return r.entry(labNode("n0")).Deleted() })
	for _, want := range []error{nil, store.ErrNotFound} {
		r.cloud.Advance(16 * text.Day)
		r.must(r.db.Prune(t.Context(), r.db.Now().Add(-365*text.Day)))
		_, err := r.db.NodeOfHost(t.Context(), "lab", "us-east5-a", host)
		r.want(err, want)
	}
}
