package telemetry

import (
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
)

// truth is what each worker of a slice did in the minutes since a test began, by the samples that end them.
type truth struct {
	start   time.Time
	minutes [4][]sim.Use
}

// quietFrom is the start of the periods up to a time in which every worker reported, and none was busy.
func (tr *truth) quietFrom(end time.Time) time.Time {
	for ; end.After(tr.start); end = end.Add(-fleet.UsePeriod) {
		last := int(end.Sub(tr.start) / time.Minute)
		for _, minutes := range tr.minutes {
			reported := false
			for _, minute := range minutes[last-5 : last] {
				if minute.State == sim.Busy {
					return end
				}
				reported = reported || minute.State == sim.Idle
			}
			if !reported {
				return end
			}
		}
	}
	return end
}

// live sets what the workers do for some minutes: mostly nothing.
func (tr *truth) live(r *useRig, name fleet.Name, random *rand.Rand, minutes int) {
	r.set(name, sim.Use{State: sim.Idle})
	odd := sim.Use{State: sim.Idle}
	if random.IntN(4) == 0 {
		odd = []sim.Use{{State: sim.Busy, Percent: 0.01}, {State: sim.Silent}}[random.IntN(2)]
		odd.Workers, odd.For = []int{random.IntN(4)}, time.Duration(1+random.IntN(min(minutes, 15)))*time.Minute
		r.set(name, odd)
	}
	for worker := range tr.minutes {
		for minute := range minutes {
			use := sim.Use{State: sim.Idle}
			if time.Duration(minute)*time.Minute < odd.For && odd.Workers[0] == worker {
				use = odd
			}
			tr.minutes[worker] = append(tr.minutes[worker], use)
		}
	}
}

func TestGuarantee11HoldsInRandomHistories(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			r, random := newUseRig(t), rand.New(rand.NewPCG(seed, 11))
			r.cloud.Advance(time.Minute)
			truths := map[fleet.Name]*truth{}
			names := []fleet.Name{r.request("request", 1), named(fleet.Groups, "slice"), named(fleet.Groups, "gke")}
			r.must(r.cloud.Compute.Put(compute.Seed{Name: names[1].String(), Age: week}))
			r.must(r.cloud.Compute.Put(compute.Seed{Name: names[2].String(), Age: week, Cluster: "training"}))
			for _, name := range names {
				truths[name] = &truth{start: r.db.Now()}
			}
			idle := 0
			for step := range 30 {
				minutes, trouble := 5+random.IntN(120), random.IntN(10)
				for _, name := range names {
					truths[name].live(r, name, random, minutes)
				}
				r.makeTrouble(trouble)
				err := r.try(time.Duration(minutes) * time.Minute)
				for _, name := range names {
					use := r.entry(name).Use
					sound := trouble > 3 && err == nil
					if !use.Idle(r.db.Now()) && !sound {
						continue
					}
					// Without trouble it must find all that there is to find. With trouble it may find less, but never more.
					from := truths[name].quietFrom(use.AsOf)
					if use.AsOf.Sub(from) < fleet.DefaultIdleAfter {
						from = time.Time{}
					}
					if sound && !use.IdleSince.Equal(from) || !use.IdleSince.IsZero() && (from.IsZero() || use.IdleSince.Before(from)) {
						t.Fatalf("step %d, trouble %d: %s is shown as idle since %v, and has been since %v", step, trouble, name.ID, use.IdleSince, from)
					}
					idle += fleet.CountTrue(use.Idle(r.db.Now()))
				}
			}
			r.want(idle > 10, true)
		})
	}
}

// makeTrouble ends the last trouble. Those up to 3 can hide something.
func (r *useRig) makeTrouble(trouble int) {
	r.cloud.ClearFaults()
	r.cloud.SetPartial("lab", sim.Partial{})
	r.quirks(sim.MonitoringQuirks{})
	switch trouble {
	case 0:
		r.cloud.Inject(sim.Fault{Method: listSeries, Error: sim.Internal()})
	case 1:
		r.cloud.SetPartial("lab", sim.Partial{Zone: useZone})
	case 2:
		r.quirks(sim.MonitoringQuirks{PageSize: 30})
		r.cloud.Inject(sim.Fault{Method: listSeries, LaterPages: true, Truncate: true})
	case 3:
		r.quirks(sim.MonitoringQuirks{Late: 14 * time.Minute})
	case 4:
		r.restart()
	case 5:
		r.quirks(sim.MonitoringQuirks{PageSize: 100, Late: 3 * time.Minute, IntegerValues: true, NoDutyCycle: true})
	}
}
