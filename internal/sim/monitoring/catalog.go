package monitoring

import (
	"slices"
	"strings"
)

// The monitored resources.
const (
	onWorkerVM = "tpu.googleapis.com/GceTpuWorker"
	onWorker   = "tpu_worker"
	onInstance = "gce_instance"
	onGKENode  = "k8s_node"
)

var resourceLabels = map[string][]string{
	onWorkerVM: {"project_id", "location", "worker_id"},
	onWorker:   {"project_id", "zone", "node_id", "worker_id"},
	onInstance: {"project_id", "zone", "instance_id"},
	onGKENode:  {"project_id", "location", "cluster_name", "node_name"},
}

// measure is what a metric tells, whichever name it has.
type measure int

const (
	tensorCore measure = iota
	bandwidth
	dutyCycle
	chipMemoryUsed
	chipMemoryTotal
	idleDuration
	scheduledChips
	activeChips
	hostMemory
	cpuPercent
	cpuFraction
	uptime
	interruptions
	nothing // it is documented, and has no series
)

// ofChips reports whether the measure comes from the TPU, and not from its host.
func (m measure) ofChips() bool { return m <= activeChips }

// needsRuntime reports whether only a process that has opened the TPU sends the measure.
func (m measure) needsRuntime() bool {
	return m == dutyCycle || m == chipMemoryUsed || m == chipMemoryTotal
}

type metric struct {
	name, resource string
	measure        measure
	unit           string
	integer        bool
	labels         []string
}

// catalog returns the metrics in the order of their names.
func catalog(q Quirks) (all []metric) {
	add := func(name, resource string, m measure, unit, labels string) {
		integer := unit == "By" || unit == "1" || (unit == "%" && q.IntegerValues)
		all = append(all, metric{name, resource, m, unit, integer, strings.Fields(labels)})
	}
	percentages := func(prefix, resource, labels string) {
		add(prefix+"tensorcore_utilization", resource, tensorCore, "%", labels)
		add(prefix+"memory_bandwidth_utilization", resource, bandwidth, "%", labels)
		add(prefix+"duty_cycle", resource, dutyCycle, "%", labels)
	}
	memory := func(prefix, resource, labels string) {
		add(prefix+"memory_used", resource, chipMemoryUsed, "By", labels)
		add(prefix+"memory_total", resource, chipMemoryTotal, "By", labels)
	}
	const (
		tpu, compute, gke = "tpu.googleapis.com/", "compute.googleapis.com/instance/", "kubernetes.io/node/"
		chip, gkeChip     = "accelerator_id", "make model accelerator_id tpu_topology"
		why               = "interruption_type interruption_reason"
	)
	percentages(tpu+"accelerator/", onWorkerVM, chip)
	memory(tpu+"accelerator/", onWorkerVM, chip)
	add(tpu+"instance/interruption_count", onWorkerVM, interruptions, "1", "instance_name "+why)
	add(tpu+"tpu/tensorcore/idle_duration", onWorker, idleDuration, "s", "chip")
	add(tpu+"tpu/mxu/utilization", onWorker, nothing, "%", "")
	add(tpu+"memory/usage", onWorker, hostMemory, "By", "")
	add(tpu+"cpu/utilization", onWorker, cpuPercent, "%", "core")
	if q.UptimeByNode {
		add(tpu+"instance/uptime_total", onWorker, uptime, "s", "")
	} else {
		add(tpu+"instance/uptime_total", onWorkerVM, uptime, "s", "")
	}

	switch q.ComputeNames {
	case "":
		percentages(compute+"tpu/accelerator/", onInstance, chip)
	case "other":
		percentages(compute+"tpu/chip/", onInstance, chip)
	}
	memory(compute+"tpu/accelerator/", onInstance, chip)
	add(compute+"tpu/scheduled_chips", onInstance, scheduledChips, "1", "accelerator_type")
	add(compute+"tpu/active_chips", onInstance, activeChips, "1", "accelerator_type")
	add(compute+"cpu/utilization", onInstance, cpuFraction, "10^2.%", "instance_name")
	add(compute+"uptime_total", onInstance, uptime, "s", "instance_name")

	percentages(gke+"accelerator/", onGKENode, gkeChip)
	memory(gke+"accelerator/", onGKENode, gkeChip)
	add(gke+"interruption_count", onGKENode, interruptions, "1", why)

	slices.SortFunc(all, func(a, b metric) int { return strings.Compare(a.name, b.name) })
	return all
}

// fields returns the paths of the labels that each of the metric's series has.
func (m *metric) fields() (paths []string) {
	for _, key := range resourceLabels[m.resource] {
		paths = append(paths, resourcePrefix+key)
	}
	for _, key := range m.labels {
		paths = append(paths, metricPrefix+key)
	}
	return paths
}

func valueType(integer bool) string {
	if integer {
		return "INT64"
	}
	return "DOUBLE"
}
