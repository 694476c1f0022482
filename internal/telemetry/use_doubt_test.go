package telemetry

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/client/monitoring"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
	"tpuboard/store"
)

func TestGuarantee11APoolIsNotIdleForTheTimeOfVMsThatHaveLeft(t *testing.T) {
	for title, c := range map[string]struct{ silent, stopped bool }{"one was silent": {silent: true}, "tpuboard was stopped": {stopped: true}} {
		t.Run(title, func(t *testing.T) {
			r := newUseRig(t)
			name := named(fleet.Groups, "pool")
			r.must(r.cloud.Compute.Put(compute.Seed{Name: name.String(), Pool: 1, Age: week}))
			r.idleFor(name, 9*time.Hour)
			r.pass(0)
			r.must(r.cloud.Compute.Resize(name.String(), 3, false))
			r.cloud.Advance(time.Hour)
			r.set(name, sim.Use{State: sim.Idle})
			r.pass(time.Hour)
			vms := slices.SortedFunc(slices.Values(r.entry(name).Nodes), func(a, b *fleet.Entry) int { return a.CreateTime.Compare(b.CreateTime) })
			r.set(vms[1].Name, sim.Use{State: sim.Busy})
			if c.silent {
				r.set(vms[2].Name, sim.Use{State: sim.Silent})
			}
			r.cloud.Advance(3 * time.Hour)
			if c.stopped {
				r.restart()
			} else {
				r.pass(0)
			}
			r.must(r.cloud.Compute.Resize(name.String(), 1, false))
			r.pass(15 * time.Minute)
			r.want(r.entry(name).Nodes[0].Name, vms[0].Name)
			r.want(r.verdict(name), "not-read")
			r.restart()
			r.pass(time.Hour)
			r.want(r.verdict(name), "quiet")
			r.pass(2 * time.Hour)
			r.want(r.verdict(name), "idle 2h55m0s")
		})
	}
}

// rewritten changes the points of one metric.
type rewritten struct {
	Metrics
	ending string
	change func(*monitoring.Point)
}

func (m rewritten) Each(ctx context.Context, q monitoring.Query, visit func(monitoring.Series)) (bool, error) {
	return m.Metrics.Each(ctx, q, func(s monitoring.Series) {
		for i := range s.Points {
			if strings.HasSuffix(q.Metric, m.ending) {
				m.change(&s.Points[i])
			}
		}
		visit(s)
	})
}

func TestGuarantee11AnIdleDurationThatFallsEndsTheStretch(t *testing.T) {
	r := newUseRig(t)
	r.untied = true
	// As if the sample just after each use were lost.
	r.reader.Metrics = rewritten{r.reader.Metrics, "/idle_duration", func(p *monitoring.Point) { p.Value += 90 }}
	name := r.request("a", 1)
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	r.set(name, sim.Use{State: sim.Busy, For: time.Minute})
	for range 6 {
		r.pass(5 * time.Minute)
		r.want(r.entry(name).Use.Idle(r.db.Now()), false)
	}
	r.want(r.verdict(name), "quiet")
}

func TestGuarantee11FiguresFromAfterAClockWasSetBackAreNotCurrent(t *testing.T) {
	r := newUseRig(t)
	name := r.request("a", 1)
	r.idleFor(name, 9*time.Hour)
	r.pass(0)
	r.want(r.entry(name).Use.MissingAt(r.db.Now().Add(-time.Hour)), fleet.UseOutdated)
}

func TestATieThatStaysPendingIsReadByName(t *testing.T) {
	r := newUseRig(t)
	name := r.request("a", 1)
	r.idleFor(name, 9*time.Hour)
	r.must(r.pollers[0].ReadOnce(t.Context()))
	node := r.entry(name).Nodes[0]
	hosts := &fleet.Hosts{Run: node.StateSince}
	for _, host := range r.cloud.Hosts(name.String()) {
		hosts.Workers = append(hosts.Workers, fleet.Host{Name: host.Name, Gap: fleet.HostPending})
	}
	r.must(r.db.SaveHosts(t.Context(), []store.NodeHosts{{Node: node.Resource, Hosts: hosts}}))
	r.pass(0)
	r.want([]any{r.verdict(name), r.cloud.BilledSeries()}, []any{"unmatched", 4})
	r.pass(15 * time.Minute)
	r.want(r.verdict(name), "idle 9h10m0s")
}

func TestNoPeriodIsPaidForTwiceWhenTiesComeAndGo(t *testing.T) {
	r := newUseRig(t)
	r.request("a", 1)
	for range 4 {
		r.untied = !r.untied
		r.pass(0)
	}
	r.want(r.cloud.BilledSeries(), 3*4)
}
