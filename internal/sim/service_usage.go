package sim

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const methodQuotaMetrics = "consumerQuotaMetrics.list"

type quotaBucket struct {
	EffectiveLimit string            `json:"effectiveLimit,omitempty"`
	Dimensions     map[string]string `json:"dimensions,omitempty"`
}

type quotaLimit struct {
	Unit         string        `json:"unit"`
	QuotaBuckets []quotaBucket `json:"quotaBuckets"`
}

type quotaMetric struct {
	Metric              string       `json:"metric"`
	ConsumerQuotaLimits []quotaLimit `json:"consumerQuotaLimits"`
}

// matchServiceUsage returns nil for any path but that of the TPU API's quota metrics.
func (s *Sim) matchServiceUsage(r *http.Request) *call {
	rest, inAPI := strings.CutPrefix(r.URL.Path, "/v1beta1/projects/")
	project, ofTPU := strings.CutSuffix(rest, "/services/tpu.googleapis.com/consumerQuotaMetrics")
	if !inAPI || !ofTPU || r.Method != http.MethodGet {
		return nil
	}
	list := &route{method: methodQuotaMetrics, params: "pageSize pageToken view", read: listQuotaMetrics}
	return &call{route: list, projectID: project, query: r.URL.Query()}
}

// listQuotaMetrics gives the limits that have been set. The names of the metrics for v2 to v4 are not known, so those are left out.
func listQuotaMetrics(c *call) ([]byte, *Status) {
	stems := map[string]string{"v5e": "tpu-v5s-litepod", familyServing: "tpu-v5s-litepod-serving", "v5p": "tpu-v5p", "v6e": "tpu-v6e"}
	buckets := map[string][]quotaBucket{}
	for _, zone := range slices.Sorted(maps.Keys(c.project.sites)) {
		for key, q := range c.project.sites[zone].quotas {
			if stems[key.family] == "" || q.limit == unlimited {
				continue
			}
			metric, bucket := "tpu.googleapis.com/"+stems[key.family], quotaBucket{Dimensions: map[string]string{"zone": zone}}
			if key.pool == poolPreemptible {
				metric += "-preemptible"
			}
			if q.limit != 0 { // Google leaves a zero out.
				bucket.EffectiveLimit = strconv.Itoa(q.limit)
			}
			buckets[metric] = append(buckets[metric], bucket)
		}
	}
	var list struct {
		Metrics []quotaMetric `json:"metrics,omitempty"`
	}
	for _, metric := range slices.Sorted(maps.Keys(buckets)) {
		list.Metrics = append(list.Metrics, quotaMetric{metric, []quotaLimit{{"1/{project}/{zone}", buckets[metric]}}})
	}
	return encode(list), nil
}
