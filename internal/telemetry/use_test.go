package telemetry

import (
	"context"
	"sync"
	"testing"
	"time"

	"tpuboard/client/monitoring"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
)

func TestGuarantee11TheFirstReadFindsIdleHardwareOfEveryKind(t *testing.T) {
	for title, quirks := range map[string]sim.MonitoringQuirks{"plain": {}, "harsh": sim.Harsh().Monitoring, "duty cycle when idle": {IdleDutyCycle: true}} {
		t.Run(title, func(t *testing.T) {
			r := newUseRig(t)
			r.quirks(quirks)
			names := []fleet.Name{r.request("multislice", 2), named(fleet.Nodes, "node")}
			r.must(r.cloud.Put(sim.Seed{Name: names[1].String(), Age: week}))
			for id, seed := range map[string]compute.Seed{"vm": {}, "slice": {}, "pool": {Pool: 3}, "gke": {Cluster: "training"}} {
				name := named(map[bool]fleet.Collection{true: fleet.Instances, false: fleet.Groups}[id == "vm"], id)
				seed.Name, seed.Age, names = name.String(), week, append(names, name)
				r.must(r.cloud.Compute.Put(seed))
			}
			for _, name := range names {
				r.idleFor(name, 9*time.Hour)
			}
			busy := r.request("busy", 1)
			r.pass(0)
			for _, name := range names {
				r.want(name.ID+" "+r.verdict(name), name.ID+" idle 9h0m0s")
				r.want(r.periodsWithoutData(name), 0)
				r.want(r.entry(name).Use.QuietAtLeast, false)
			}
			r.want(r.verdict(busy), "busy")
			r.want(len(r.entry(names[0]).Use.Workers), 8)
			r.want(r.toldIdle(), []string(nil))
		})
	}
}

func TestGuarantee11OneWorkerKeepsASliceFromBeingIdle(t *testing.T) {
	r := newUseRig(t)
	want := map[fleet.Name]string{}
	for id, c := range map[string]struct {
		use     sim.Use
		verdict string
	}{
		"barely-used": {sim.Use{State: sim.Busy, Percent: 0.002, Ago: 9 * time.Hour}, "busy"},
		"used-once":   {sim.Use{State: sim.Busy, Ago: time.Hour, For: time.Minute}, "quiet"},
		"silent":      {sim.Use{State: sim.Silent, Ago: time.Hour}, "silent"},
		"gap":         {sim.Use{State: sim.Silent, Ago: time.Hour, For: 10 * time.Minute}, "quiet"},
	} {
		name := r.request(id, 2)
		r.idleFor(name, 9*time.Hour)
		c.use.Workers, want[name] = []int{3}, c.verdict
		r.set(named(fleet.Nodes, id+"-1"), c.use)
	}
	r.pass(0)
	for name, verdict := range want {
		r.want(name.ID+" "+r.verdict(name), name.ID+" "+verdict)
	}
	r.want(r.entry(named(fleet.Requests, "gap")).Use.QuietAtLeast, true)
}

func TestGuarantee11TroubleGivesNoDataAndItsGapIsFilledAfterwards(t *testing.T) {
	for reason, trouble := range map[string]func(*useRig){
		"partial":  func(r *useRig) { r.cloud.SetPartial("lab", sim.Partial{Zone: "us-west4-a", ExecutionError: true}) },
		"silent":   func(r *useRig) { r.quirks(sim.MonitoringQuirks{Late: 12 * time.Minute}) },
		"outdated": func(r *useRig) { r.cloud.Inject(sim.Fault{Method: listSeries, Error: sim.Internal()}) },
	} {
		t.Run(reason, func(t *testing.T) {
			r := newUseRig(t)
			name := r.request("a", 1)
			r.idleFor(name, 9*time.Hour)
			r.pass(0)
			trouble(r)
			r.want(r.try(5*time.Hour) != nil, reason == "outdated")
			r.want(r.verdict(name), reason)
			r.want(r.db.Feeds().Stale(name, r.db.Now()), false)
			r.cloud.SetPartial("lab", sim.Partial{})
			r.quirks(sim.MonitoringQuirks{})
			r.cloud.ClearFaults()
			r.pass(5 * time.Minute)
			r.want(r.verdict(name), "idle 14h5m0s")
		})
	}
}

func TestGuarantee11AFailedMatchIsNeverGuessed(t *testing.T) {
	r := newUseRig(t)
	r.quirks(sim.MonitoringQuirks{OtherWorkerIDs: true, IdleDuration: "zero"})
	name := r.request("the-only-one", 1)
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	r.want(r.verdict(name), "unmatched")
	snapshot, err := r.db.Snapshot(t.Context())
	r.must(err)
	asOf := r.entry(name).Use.AsOf
	r.want(snapshot.UnmatchedUse("lab", r.db.Now()), []fleet.UnmatchedUse{{Zone: useZone, AsOf: asOf, FreshUntil: asOf.Add(useLasts), Workers: 4}})
}

func TestGuarantee11AnIdleDurationProvesIdlenessButNotUse(t *testing.T) {
	r := newUseRig(t)
	r.untied = true
	idle, busy := r.request("idle", 1), r.request("busy", 1)
	r.idleFor(idle, 9*time.Hour)
	r.pass(0)
	r.want([]string{r.verdict(idle), r.verdict(busy)}, []string{"idle 8h55m0s", "unmatched"})
	r.set(idle, sim.Use{State: sim.Busy, For: time.Minute, Workers: []int{1}})
	r.pass(20 * time.Minute)
	r.want(r.verdict(idle), "quiet")
}

func TestGuarantee11AnEarlierIncarnationCountsForNothing(t *testing.T) {
	r := newUseRig(t)
	r.untied = true // so that the series of both have the same labels
	name := r.request("a", 1)
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	r.must(r.cloud.Put(sim.Seed{Name: name.String(), Type: "v6e-16"}))
	r.set(name, sim.Use{State: sim.Idle})
	r.pass(0)
	r.want(r.verdict(name), "not-read")
	r.pass(time.Hour)
	r.want(r.verdict(name), "quiet")
	r.want(r.periodsWithoutData(name), 288-11)
}

func TestGuarantee11AnEarlierRunOfASliceCountsForNothing(t *testing.T) {
	r := newUseRig(t)
	name := named(fleet.Groups, "slice")
	r.must(r.cloud.Compute.Put(compute.Seed{Name: name.String(), Age: week}))
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	for _, size := range []int{0, 4} {
		r.must(r.cloud.Compute.Resize(name.String(), size, false))
		r.cloud.Advance(15 * time.Minute)
	}
	r.set(name, sim.Use{State: sim.Idle, Ago: time.Hour})
	r.pass(0)
	r.pass(time.Hour)
	r.want(r.verdict(name), "quiet")
	r.want(r.periodsWithoutData(name) > 288-16, true)
}

func TestGuarantee11ARequestThatLacksASliceIsNotIdle(t *testing.T) {
	r := newUseRig(t)
	name := r.request("a", 2)
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	r.must(r.cloud.LoseNode(named(fleet.Nodes, "a-1").String()))
	r.pass(time.Minute)
	r.want(r.entry(name).Use.Idle(r.db.Now()), false)
}

func TestHardwareWithoutAMetricSaysSo(t *testing.T) {
	r := newUseRig(t)
	r.quirks(sim.MonitoringQuirks{ComputeNames: "none"})
	name := named(fleet.Instances, "vm")
	r.must(r.cloud.Compute.Put(compute.Seed{Name: name.String(), Age: week}))
	r.pass(0)
	r.want(r.verdict(name), "no-metric")
	r.want(r.cloud.BilledSeries(), 0)
}

func TestALateTieGetsItsWholeDay(t *testing.T) {
	r := newUseRig(t)
	r.quirks(sim.MonitoringQuirks{IdleDuration: "absent"})
	r.untied = true
	name := r.request("a", 1)
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	r.pass(time.Hour)
	r.want(r.verdict(name), "unmatched")
	r.untied = false
	r.pass(0)
	r.want(r.verdict(name), "idle 10h0m0s")
	r.want(r.periodsWithoutData(name), 0)
	r.want(r.toldIdle(), []string(nil))
}

func TestAReadCostsTwoSeriesForEachWorkerAndAnUnchangedOneNothing(t *testing.T) {
	r := newUseRig(t)
	name := r.request("a", 2)
	r.request("b", 1)
	r.pass(0)
	r.pass(5 * time.Minute)
	shown := r.entry(name).Use
	r.pass(time.Minute)
	r.want([]int{r.cloud.CallCount(listSeries), r.cloud.BilledSeries(), r.cloud.CallCount("monitoring.projects.metricDescriptors.list")}, []int{4, 2 * 2 * 12, 1})
	r.want(r.entry(name).Use == shown, true)
	r.want(fleet.EstimateMetricsBill(12, 0).Series, 2*12*8640)
}

func TestIdlenessOutlastsThePointsAndRestarts(t *testing.T) {
	r := newUseRig(t)
	name := r.request("a", 1)
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	for range 8 {
		r.restart()
		r.pass(20 * time.Hour)
		r.must(r.db.Prune(t.Context(), r.db.Now().Add(-week)))
	}
	r.want(r.verdict(name), "idle 169h0m0s")
	r.want(r.entry(name).Use.QuietAtLeast, false)
	r.restart()
	r.pass(25 * time.Hour)
	r.want(r.verdict(name), "idle 24h0m0s")
	r.want(r.entry(name).Use.QuietAtLeast, true)
}

func TestTheOwnerIsToldOnceForEachIdleStretch(t *testing.T) {
	r := newUseRig(t)
	name := r.request("a", 1)
	r.idleFor(name, time.Hour)
	r.pass(0)
	r.pass(55 * time.Minute)
	r.want(r.toldIdle(), []string(nil))
	r.pass(5 * time.Minute)
	r.want(r.toldIdle(), []string{"a"})
	r.restart()
	r.set(name, sim.Use{State: sim.Silent, For: time.Hour})
	r.pass(30 * time.Minute)
	r.pass(4 * time.Hour)
	r.want(r.entry(name).Use.Idle(r.db.Now()), true)
	r.want(r.toldIdle(), []string{"a"})
	r.set(name, sim.Use{State: sim.Busy, For: time.Minute})
	r.pass(3 * time.Hour)
	r.want(r.toldIdle(), []string{"a", "a"})
	actions, err := r.db.UnfinishedActions(t.Context())
	r.must(err)
	r.want(len(actions), 0)
}

func TestGuarantee11ADutyCycleAloneIsUse(t *testing.T) {
	r := newUseRig(t)
	r.reader.Metrics = rewritten{r.reader.Metrics, "/tensorcore_utilization", func(p *monitoring.Point) { p.Value = 0 }}
	name := r.request("a", 1)
	r.pass(0)
	r.want(r.verdict(name), "busy")
}

func TestANewTieIsShownWithoutWaitingForTheNextPeriod(t *testing.T) {
	r := newUseRig(t)
	r.quirks(sim.MonitoringQuirks{IdleDuration: "absent"})
	r.untied = true
	name := r.request("a", 1)
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { r.reader.Run(ctx, time.Millisecond) })
	await := func(done func() bool) {
		for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
			r.want(time.Now().Before(deadline), true)
		}
	}
	await(func() bool {
		feed, _ := r.db.Feeds().TelemetryOf(fleet.MetricsSource, "lab")
		return !feed.Loading()
	})
	r.untied = false
	r.tie()
	await(func() bool { return r.verdict(name) == "idle 9h0m0s" })
}

func TestCheckingMetricsTriesAReadAndNamesWhatHasNone(t *testing.T) {
	r := newUseRig(t)
	r.quirks(sim.MonitoringQuirks{ComputeNames: "none"})
	r.request("a", 2)
	lacking, err := CheckMetrics(t.Context(), r.reader.Metrics, "lab", r.db.Scope(), r.db.Now())
	r.must(err)
	r.want(lacking, []string{"Compute Engine VMs"})
	r.want(r.cloud.BilledSeries(), 1)
	r.cloud.Inject(sim.Fault{Method: listSeries, Error: sim.Internal()})
	_, err = CheckMetrics(t.Context(), r.reader.Metrics, "lab", r.db.Scope(), r.db.Now())
	r.want(err != nil, true)
}
