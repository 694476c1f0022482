package compute

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	usage "google.golang.org/api/serviceusage/v1beta1"

	"tpuboard/client"
	"tpuboard/internal/computespec"
	"tpuboard/internal/fleet"
)

// Limits reads a project's TPU quotas, in chips by region, from the Service Usage API.
func (c *Client) Limits(ctx context.Context, project string) (limits []fleet.Limit, err error) {
	api, err := usage.NewService(ctx, c.caller.ServiceOptions()...)
	if err != nil {
		return nil, err
	}
	// Only the full view has the defaults that differ from one region to another. It is large, so it is taken a metric at a time.
	list := client.Paged(api.Services.ConsumerQuotaMetrics.List("projects/" + project + "/services/" + service.Name).View("FULL"))
	var unreadable error
	err = c.caller.EachItem(ctx, list, client.Items{
		Key: "metrics",
		Visit: func(document []byte, _ uint64, _ bool) {
			metric, err := client.Decode[usage.ConsumerQuotaMetric](document)
			limits, unreadable = append(limits, limitsOfMetric(metric)...), cmp.Or(unreadable, err)
		},
		EndPage: func(rest client.Reply) (string, error) {
			page, err := client.Decode[usage.ListConsumerQuotaMetricsResponse](rest.Body)
			return page.NextPageToken, cmp.Or(unreadable, err)
		},
	})
	if err != nil {
		return nil, err
	}
	return limits, nil
}

// quotasOfMetric says which quotas a metric holds. One metric serves the newer families, and tells them apart by a dimension.
func quotasOfMetric(metric string) (families []string, pool fleet.Pool) {
	name, preemptible := strings.CutPrefix(strings.ToLower(fleet.LastSegment(metric)), "preemptible_")
	pool = fleet.OnDemandPool
	if preemptible {
		pool = fleet.PreemptiblePool
	}
	return map[string][]string{
		"tpus_per_tpu_family": {"tpu7x", "v6e"}, "tpu7x": {"tpu7x"}, "tpu_v6e": {"v6e"}, "tpu_v5p": {"v5p"}, "tpu_lite_podslice_v5": {"v5e"},
	}[name], pool
}

func limitsOfMetric(metric usage.ConsumerQuotaMetric) (limits []fleet.Limit) {
	families, pool := quotasOfMetric(metric.Metric)
	for _, limit := range metric.ConsumerQuotaLimits {
		if limit == nil || !strings.Contains(limit.Unit, "{region}") {
			continue
		}
		for _, family := range families {
			values := valuesByRegion(limit.QuotaBuckets, family)
			usual, hasDefault := values[""]
			for _, region := range slices.Sorted(maps.Keys(values)) {
				if region == "" || !hasDefault || values[region] != usual { // most regions only repeat the default
					limits = append(limits, fleet.Limit{Family: family, Pool: pool, Regional: true, Place: region, Value: values[region]})
				}
			}
		}
	}
	return limits
}

// valuesByRegion has the default under the empty region. Google lists the least specific buckets first.
func valuesByRegion(buckets []*usage.QuotaBucket, family string) map[string]int {
	values := map[string]int{}
	for _, bucket := range buckets {
		if bucket == nil {
			continue
		}
		dimension := strings.ToLower(bucket.Dimensions["tpu_family"])
		if named, _ := computespec.FamilyOfMachine(dimension); dimension == "" || named.Name == family {
			values[bucket.Dimensions["region"]] = int(bucket.EffectiveLimit)
		}
	}
	return values
}
