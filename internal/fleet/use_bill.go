package fleet

import "tpuboard/internal/text"

// Cloud Monitoring's list price for reads, and what each billing account gets free in a month.
const (
	usdPerSeries = 0.50 / 1_000_000
	freeSeries   = 1_000_000
)

// MetricsBill is about what 30 days of reading metrics cost, at list price.
type MetricsBill struct {
	Series int
	// USD counts on the free allowance.
	USD float64
	// MostUSD is for an allowance that other tools have spent, and for nodes that must also be read by name.
	MostUSD float64
}

// EstimateMetricsBill takes the running workers of the Cloud TPU API's nodes, and the running VMs of Compute Engine and GKE.
func EstimateMetricsBill(nodeWorkers, vms int) MetricsBill {
	const reads = int(30 * text.Day / UsePeriod)
	series := 2 * (nodeWorkers + vms) * reads // TensorCore use and duty cycle
	return MetricsBill{Series: series, USD: float64(max(series-freeSeries, 0)) * usdPerSeries, MostUSD: float64(series+nodeWorkers*reads) * usdPerSeries}
}
