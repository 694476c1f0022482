package tpu

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	usage "google.golang.org/api/serviceusage/v1beta1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// Limits reads a project's TPU quotas from the Service Usage API.
func (c *Client) Limits(ctx context.Context, project string) ([]fleet.Limit, error) {
	var limits []fleet.Limit
	// Only the full view has the defaults that differ from one zone to another.
	list := client.Paged(c.usage.Services.ConsumerQuotaMetrics.List("projects/" + project + "/services/tpu.googleapis.com").View("FULL"))
	err := c.eachPage(ctx, list, list, func(p page) error {
		for _, metric := range p.Metrics {
			for _, limit := range metric.ConsumerQuotaLimits {
				limits = append(limits, readLimit(metric.Metric, limit)...)
			}
		}
		return nil
	})
	return limits, err
}

func readLimit(metric string, wire *usage.ConsumerQuotaLimit) (limits []fleet.Limit) {
	limit := limitOfMetric(metric)
	if wire == nil || limit.Family == "" || wire.Unit != "1/{project}/{zone}" && wire.Unit != "1/{project}/{region}" {
		return nil
	}
	limit.Regional = strings.HasSuffix(wire.Unit, "{region}")
	for _, bucket := range wire.QuotaBuckets {
		if bucket == nil {
			continue
		}
		limit.Place, limit.Value = cmp.Or(bucket.Dimensions["zone"], bucket.Dimensions["region"]), int(bucket.EffectiveLimit)
		// The default comes first, and most places only repeat it.
		if len(limits) == 0 || limits[0].Place != "" || limits[0].Value != limit.Value {
			limits = append(limits, limit)
		}
	}
	return limits
}

var generation = regexp.MustCompile(`v(2|3|4|5s|5e|5p|6e)`)

// limitOfMetric infers the family and pool from the words in a metric's name, since Google documents none of
// the names. The family is empty for a metric that it does not recognise.
func limitOfMetric(metric string) fleet.Limit {
	name := strings.ToLower(fleet.LastSegment(metric))
	has := func(word string) bool { return strings.Contains(name, word) }
	limit := fleet.Limit{Family: strings.Replace(generation.FindString(name), "v5s", "v5e", 1), Pool: fleet.OnDemandPool}
	if has("preemptible") {
		limit.Pool = fleet.PreemptiblePool
	}
	switch {
	case has("queued"):
		return fleet.Limit{Family: fleet.RequestCount}
	case has("reserved"), has("device"):
		return fleet.Limit{}
	case limit.Family == "v5e" && has("serving"):
		limit.Family += "-serving"
	case (limit.Family == "v2" || limit.Family == "v3") && has("pod"):
		limit.Family += "-pod"
	}
	return limit
}
