package compute

import (
	"cmp"
	"maps"
	"slices"
)

type quotaBucket struct {
	Limit      long              `json:"effectiveLimit,omitempty"` // Google leaves a zero out
	Dimensions map[string]string `json:"dimensions"`
}

type quotaLimit struct {
	Unit    string        `json:"unit"`
	Buckets []quotaBucket `json:"quotaBuckets"`
}

type quotaMetric struct {
	Metric string       `json:"metric"`
	Limits []quotaLimit `json:"consumerQuotaLimits"`
}

// listQuotas gives the limits that have been set, as Service Usage does.
func (e *Engine) listQuotas(c *Call) ([]byte, *Error) {
	quotas, limits := c.scope.project.quotas, map[string]quotaLimit{}
	for _, key := range slices.SortedFunc(maps.Keys(quotas), func(a, b stockKey) int {
		return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.family, b.family))
	}) {
		f, err := familyNamed(key.family)
		if err != nil || f.metric == "" || quotas[key].size == unlimited {
			continue
		}
		metric, unit, bucket := f.metric, "1/{project}/{region}", quotaBucket{long(quotas[key].size), map[string]string{"region": key.place}}
		if key.pool == poolPreemptible {
			metric = f.spotMetric
		} else if f.dimension != "" {
			unit, bucket.Dimensions["tpu_family"] = unit+"/{tpu_family}", f.dimension
		}
		limits[metric] = quotaLimit{unit, append(limits[metric].Buckets, bucket)}
	}
	var list struct {
		Metrics []quotaMetric `json:"metrics,omitempty"`
	}
	for _, metric := range slices.Sorted(maps.Keys(limits)) {
		list.Metrics = append(list.Metrics, quotaMetric{"compute.googleapis.com/" + metric, []quotaLimit{limits[metric]}})
	}
	return c.mask.apply(encode(list)), nil
}
