package telemetry

import (
	"strconv"
	"time"

	"tpuboard/internal/fleet"
)

// worker is one that an entry should have, with the keys of its series.
type worker struct {
	machine *fleet.Entry
	number  int
	// key is zero for a worker that is tied to no VM, and pending is then set while one is being looked up.
	key     seriesKey
	pending bool
	// from is the first period that lies wholly in its present run.
	from fleet.Slot
}

func (w worker) nameKey() seriesKey {
	return seriesKey{w.machine.Name.Zone, strconv.Itoa(w.number), w.machine.Name.ID}
}

// runningSince is the latest time that is known to have begun a run. Before an unwitnessed one, the gap in its series tells.
func runningSince(e *fleet.Entry) time.Time {
	if e.Witnessed {
		return fleet.Later(e.CreateTime, e.StateSince)
	}
	return e.CreateTime
}

// machinesOf leaves out the VMs of a pool that do not run, as a pool does without them.
func machinesOf(e *fleet.Entry) (machines []*fleet.Entry) {
	for _, machine := range e.Members() {
		if !e.Pool || machine.Phase() == fleet.Running {
			machines = append(machines, machine)
		}
	}
	return machines
}

// lacksWorkers reports an entry that may have workers that tpuboard cannot list.
func lacksWorkers(e *fleet.Entry) bool {
	machines := machinesOf(e)
	for _, machine := range machines {
		if machine.Name.Collection == fleet.Nodes && !machine.Shape.Known() && len(machine.Node.Workers) == 0 {
			return true
		}
	}
	return len(machines) == 0 || !e.Name.HasWorkers() && len(machines) < e.Shape.Members()
}

// workersOf takes the hosts of each of machinesOf.
func workersOf(e *fleet.Entry, hosts []*fleet.Hosts) (workers []worker) {
	for i, machine := range machinesOf(e) {
		from := fleet.SlotFrom(fleet.Later(runningSince(e), runningSince(machine)))
		for number := range machine.WorkerCount() {
			host := hosts[i].Of(machine.Resource, number)
			w := worker{machine: machine, number: number, from: from, pending: host.Gap == fleet.HostPending}
			switch manager := machine.Manager; {
			case hardwareOf(e) == gkeNodes && manager.Cluster != "":
				w.key = seriesKey{manager.Location, machine.Name.ID, manager.Cluster}
			case hardwareOf(e) != gkeNodes && host.ID != "":
				w.key = seriesKey{location: machine.Name.Zone, id: host.ID}
			}
			workers = append(workers, w)
		}
	}
	return workers
}

// kindUse is what has been read of one kind of hardware in a project.
type kindUse struct {
	metrics                             familyMetrics
	discovered                          time.Time
	tensorCore, dutyCycle, idleDuration window
	// end is the period up to which every metric that is needed has been answered. It is zero before that.
	end fleet.Slot
}

// reporter is a worker with its series, any of which may be nil.
type reporter struct {
	worker
	tensorCore, dutyCycle, idleDuration *line
}

// tie accepts a worker's key only if a series has it.
func (k *kindUse) tie(w worker) reporter {
	r := reporter{worker: w}
	keys := []seriesKey{w.key}
	if w.key.location == "" { // a cluster is in the zone of its node, or in the region
		zone := w.machine.Name.Zone
		keys = []seriesKey{{zone, w.key.id, w.key.within}, {fleet.Region(zone), w.key.id, w.key.within}}
	}
	for _, key := range keys {
		if key.id != "" && !r.tied() {
			r.tensorCore, r.dutyCycle = k.tensorCore.lines[key], k.dutyCycle.lines[key]
		}
	}
	if r.tensorCore != nil {
		r.tensorCore.claimed = k.tensorCore.end
	} else if !w.machine.InCompute() {
		r.idleDuration = k.idleDuration.lines[w.nameKey()]
	}
	return r
}

func (r reporter) tied() bool { return r.tensorCore != nil || r.dutyCycle != nil }

// point is the larger of the two percentages. It is zero only if TensorCore use is, and the duty cycle has been read and is zero or absent.
func (k *kindUse) point(r *reporter, slot fleet.Slot) fleet.UsePoint {
	tensorCore, dutyCycle := k.tensorCore.at(r.tensorCore, slot), k.dutyCycle.at(r.dutyCycle, slot)
	switch {
	case slot < r.from:
		return fleet.NoData
	case tensorCore > 0 || dutyCycle > 0:
		return max(tensorCore, dutyCycle)
	case r.tensorCore == nil:
		return k.idleDuration.at(r.idleDuration, slot)
	case !k.dutyCycle.covers(slot):
		return fleet.NoData
	}
	return tensorCore
}

// latest is a worker's use in the last period that was read.
func (k *kindUse) latest(r *reporter) fleet.WorkerUse {
	use := fleet.WorkerUse{Machine: r.machine.Name, Worker: r.number}
	switch slot := k.end - 1; {
	case r.machine.State.Stage != fleet.Up:
		use.Missing = fleet.UseSilent
	case slot < r.from:
		use.Missing = fleet.UseNotRead
	case k.partial():
		use.Missing = fleet.UsePartial
	case k.point(r, slot) >= 0:
		use.Percent = float64(k.point(r, slot))
	case r.tensorCore != nil && !k.dutyCycle.covers(slot):
		use.Missing = fleet.UseNotRead
	case k.metrics.tensorCore.name == "":
		use.Missing = fleet.UseNoMetric
	case r.tied() || r.machine.InCompute() && r.key.id != "":
		use.Missing = fleet.UseSilent
	default:
		use.Missing = fleet.UseUnmatched
	}
	return use
}

func (k *kindUse) partial() bool {
	return k.tensorCore.end < k.end || k.dutyCycle.answered != 0 && k.dutyCycle.end < k.end
}
