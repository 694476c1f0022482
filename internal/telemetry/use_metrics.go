package telemetry

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"tpuboard/client/monitoring"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// Metrics is Cloud Monitoring.
type Metrics interface {
	Descriptors(ctx context.Context, project, prefix string) ([]monitoring.Descriptor, error)
	Each(ctx context.Context, q monitoring.Query, visit func(monitoring.Series)) (partial bool, err error)
}

// hardware is a kind of machine with metrics of its own.
type hardware int

const (
	tpuNodes hardware = iota
	computeVMs
	gkeNodes
	hardwareKinds
)

func hardwareOf(e *fleet.Entry) hardware {
	switch {
	case !e.InCompute():
		return tpuNodes
	case e.Managed():
		return gkeNodes
	}
	return computeVMs
}

// monitored is a type of monitored resource, with the labels that name one worker: its location first.
type monitored struct {
	resource string
	labels   []string
}

// family is where a kind of hardware has its metrics.
type family struct {
	title, prefix string
	monitored
}

func (h hardware) family() family {
	switch h {
	case tpuNodes:
		return family{"Cloud TPU API nodes", "tpu.googleapis.com/", monitored{"tpu.googleapis.com/GceTpuWorker", []string{"location", "worker_id"}}}
	case computeVMs:
		return family{"Compute Engine VMs", "compute.googleapis.com/instance/tpu/", monitored{"gce_instance", []string{"zone", "instance_id"}}}
	default:
		return family{"GKE nodes", "kubernetes.io/node/accelerator/", monitored{"k8s_node", []string{"location", "node_name", "cluster_name"}}}
	}
}

// byNodeName is the one resource whose labels name a node of the Cloud TPU API. It has no percentages.
func byNodeName() monitored { return monitored{"tpu_worker", []string{"zone", "worker_id", "node_id"}} }

// seriesKey has the values of a monitored's labels.
type seriesKey struct{ location, id, within string }

func (m monitored) key(labels map[string]string) seriesKey {
	var values [3]string
	for i, label := range m.labels {
		values[i] = labels[label]
	}
	return seriesKey{values[0], values[1], values[2]}
}

// metric is one that Google lists. The zero value is one that it does not.
type metric struct {
	monitored
	name    string
	combine monitoring.Function
	// scale turns its values into percentages.
	scale float64
	delay time.Duration
}

// familyMetrics are those that tell of a kind of hardware's use.
type familyMetrics struct {
	// tensorCore is there even when it is zero, so it also shows that a worker reports.
	tensorCore metric
	// dutyCycle usually has no series while nothing runs.
	dutyCycle metric
	// idleDuration is for workers that cannot be tied to the other two.
	idleDuration metric
}

// discover goes by the last part of a name, as Google does not document the rest for every kind.
func discover(ctx context.Context, api Metrics, project string, kind hardware) (familyMetrics, error) {
	f := kind.family()
	all, err := api.Descriptors(ctx, project, f.prefix)
	slices.SortFunc(all, func(a, b monitoring.Descriptor) int {
		return cmp.Or(len(a.Type)-len(b.Type), cmp.Compare(a.Type, b.Type))
	})
	find := func(ending string, on monitored, combine monitoring.Function) metric {
		for _, d := range all {
			numeric := d.Kind == "GAUGE" && (d.ValueType == "DOUBLE" || d.ValueType == "INT64")
			if !numeric || !strings.HasSuffix(d.Type, ending) || len(d.Resources) > 0 && !slices.Contains(d.Resources, on.resource) {
				continue
			}
			found := metric{on, d.Type, combine, 1, text.ReadDuration(d.Metadata.IngestDelay)}
			if d.Unit == "10^2.%" {
				found.scale = 100
			}
			return found
		}
		return metric{}
	}
	return familyMetrics{
		tensorCore:   find("/tensorcore_utilization", f.monitored, monitoring.Max),
		dutyCycle:    find("/duty_cycle", f.monitored, monitoring.Mean),
		idleDuration: find("/tensorcore/idle_duration", byNodeName(), monitoring.Min),
	}, err
}

func (m metric) query(project string, from, to fleet.Slot) monitoring.Query {
	return monitoring.Query{
		Project: project, Metric: m.name, Resource: m.resource, Start: from.Start(), End: to.Start(), Period: fleet.UsePeriod,
		Combine: m.combine, ByResource: m.labels,
	}
}

// CheckMetrics makes the calls that reading use needs, for about one billed series. It names the kinds of hardware that Google lists no use for.
func CheckMetrics(ctx context.Context, api Metrics, project string, scope fleet.Scope, now time.Time) (lacking []string, err error) {
	var probe metric
	for kind := range hardwareKinds {
		if kind == tpuNodes && !scope.Reads(fleet.TPUSource) || kind != tpuNodes && !scope.Reads(fleet.ComputeSource) {
			continue
		}
		found, err := discover(ctx, api, project, kind)
		switch {
		case err != nil:
			return nil, err
		case found.tensorCore.name == "":
			lacking = append(lacking, kind.family().title)
		case probe.name == "":
			probe = found.tensorCore
		}
	}
	if probe.name != "" {
		q := probe.query(project, fleet.SlotAt(now)-reread, fleet.SlotAt(now))
		q.ByResource = nil
		_, err = api.Each(ctx, q, func(monitoring.Series) {})
	}
	return lacking, err
}
