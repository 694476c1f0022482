package monitoring

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/sim/filter"
	"tpuboard/internal/sim/history"
)

const (
	resourcePrefix = "resource.labels."
	metricPrefix   = "metric.labels."
	hostNameField  = "metadata.system_labels.name"

	hostCores = 180
)

// source is what one machine adds to one series. Machines that had a name in turn add to the same series of tpu_worker.
type source struct {
	call      *Call
	metric    *metric
	machine   *history.Machine
	worker    int
	part      int // the chip, the core or the interruption
	stretches []history.Stretch
}

// sources returns those of a metric whose machines have run since a time.
func (c *Call) sources(m *metric, since time.Time) (all []source) {
	for _, machine := range c.Project.Machines {
		parts := c.parts(m, machine)
		// An interruption is counted in the sample that follows the end of the run.
		if parts == 0 || !machine.RanAfter(since.Add(-samplePeriod*time.Second)) {
			continue
		}
		for worker := range machine.Workers {
			stretches := machine.Stretches(worker)
			for part := range parts {
				all = append(all, source{c, m, machine, worker, part, stretches})
			}
		}
	}
	return all
}

// parts returns how many series of a metric each of a machine's workers has.
func (c *Call) parts(m *metric, machine *history.Machine) int {
	switch q := &c.Quirks; {
	case !m.covers(machine), m.measure == nothing:
		return 0
	case m.resource == onWorker && (q.NoHostMetrics || machine.Name == ""):
		return 0
	case m.measure.needsRuntime() && q.NoDutyCycle, m.measure == idleDuration && q.IdleDuration == "absent":
		return 0
	case m.measure.ofChips() && slices.Contains(strings.Fields(q.SilentFamilies), machine.Family):
		return 0
	case m.measure <= idleDuration:
		return machine.Chips
	case m.measure == cpuPercent:
		return hostCores
	case m.measure == interruptions && !q.InterruptionZeros:
		return len(machine.Interruptions)
	case m.measure == interruptions:
		return len(machine.Interruptions) + 1
	}
	return 1
}

func (m *metric) covers(machine *history.Machine) bool {
	switch machine.Kind {
	case history.Node:
		return m.resource == onWorkerVM || m.resource == onWorker
	case history.GKENode:
		return m.resource == onGKENode || (m.resource == onInstance && !m.measure.ofChips())
	}
	return m.resource == onInstance
}

func (s *source) field(path string) filter.Value {
	switch path {
	case "metric.type", "resource.type":
		return s.metric.types(path)
	case hostNameField:
		if s.call.Quirks.HostNameLabel || s.metric.resource == onInstance {
			return filter.Value{Text: s.machine.HostName(s.worker)}
		}
	}
	if strings.HasPrefix(path, "metadata.") {
		return filter.Value{}
	}
	return filter.Value{Text: s.label(path[strings.LastIndexByte(path, '.')+1:])}
}

func (s *source) label(key string) string {
	switch m := s.machine; key {
	case "project_id":
		return s.call.Project.ID
	case "zone", "location":
		if s.metric.resource == onGKENode { // It is the cluster's, and the simulated clusters are regional.
			return regionOf(m.Zone)
		}
		return m.Zone
	case "node_id", "node_name":
		return m.Name
	case "cluster_name":
		return m.Cluster
	case "worker_id":
		return s.workerID()
	case "instance_id":
		return strconv.FormatUint(m.ID, 10)
	case "instance_name":
		return m.HostName(s.worker)
	case "accelerator_id":
		return s.acceleratorID()
	case "chip", "core":
		return strconv.Itoa(s.part)
	case "make":
		return "cloud-tpu"
	case "model", "accelerator_type":
		return m.Family
	case "tpu_topology":
		return m.Topology
	case "interruption_type":
		return cmp.Or(s.interruption().Type, "TerminationEvent")
	case "interruption_reason":
		return cmp.Or(s.interruption().Reason, "Other")
	}
	return ""
}

func regionOf(zone string) string { return zone[:max(strings.LastIndexByte(zone, '-'), 0)] }

func (s *source) workerID() string {
	if s.metric.resource == onWorker {
		return strconv.Itoa(s.worker)
	}
	id := s.machine.InstanceID(s.worker)
	if s.call.Quirks.OtherWorkerIDs || s.call.Project.Quirks.OtherWorkerIDs {
		id = 1e17 + history.Mix(id, 0)%9e18
	}
	return strconv.FormatUint(id, 10)
}

func (s *source) acceleratorID() string {
	switch {
	case s.machine.Kind != history.Node:
		return strconv.FormatUint(s.machine.ID, 10) + "-" + strconv.Itoa(s.part)
	case s.metric.measure.needsRuntime(): // The runtime numbers the chips across the slice.
		return strconv.Itoa(s.worker*s.machine.Chips + s.part)
	}
	return strconv.Itoa(s.part)
}

// interruption is the zero value for the series that holds only zeros.
func (s *source) interruption() (i history.Interruption) {
	if s.part < len(s.machine.Interruptions) {
		i = s.machine.Interruptions[s.part]
	}
	return i
}
