package monitoring

import (
	"slices"
	"time"

	"tpuboard/internal/sim/filter"
)

const activeWindow = 25 * time.Hour

type wireDescriptor struct {
	Name        string       `json:"name"`
	Type        string       `json:"type"`
	Labels      []wireLabel  `json:"labels,omitempty"`
	MetricKind  string       `json:"metricKind"`
	ValueType   string       `json:"valueType"`
	Unit        string       `json:"unit"`
	Metadata    wireSampling `json:"metadata,omitzero"`
	LaunchStage string       `json:"launchStage"`
	Resources   []string     `json:"monitoredResourceTypes"`
}

type wireLabel struct {
	Key string `json:"key"`
}

type wireSampling struct {
	SamplePeriod string `json:"samplePeriod"`
	IngestDelay  string `json:"ingestDelay"`
}

// ListDescriptors answers metricDescriptors.list.
func (c *Call) ListDescriptors() ([]byte, *Error) {
	f, refusal := c.filter()
	if refusal != nil {
		return nil, refusal
	}
	for _, comparison := range f.Comparisons() {
		if comparison.Field != "metric.type" && comparison.Field != "resource.type" {
			return nil, invalid("Field filter had an invalid value: descriptors cannot be chosen by %s.", comparison.Field)
		}
	}
	size, refusal := c.pageSize(10_000)
	if refusal != nil {
		return nil, refusal
	}
	from, refusal := c.position()
	if refusal != nil {
		return nil, refusal
	}
	var page struct {
		Descriptors []wireDescriptor `json:"metricDescriptors,omitempty"`
		Token       string           `json:"nextPageToken,omitempty"`
	}
	var next *position
	for _, m := range catalog(c.Quirks) {
		if m.name < from.Key || !f.Matches(m.types) || (c.Query.Get("activeOnly") == "true" && !c.active(&m)) {
			continue
		}
		if len(page.Descriptors) == size {
			next = &position{Key: m.name}
			break
		}
		page.Descriptors = append(page.Descriptors, c.describe(m))
	}
	page.Token = c.token(next)
	return encode(page), nil
}

// types gives a filter the two fields that all of a metric's series share.
func (m *metric) types(path string) filter.Value {
	switch path {
	case "metric.type":
		return filter.Value{Text: m.name}
	case "resource.type":
		return filter.Value{Text: m.resource}
	}
	return filter.Value{Unknown: true}
}

func (c *Call) active(m *metric) bool {
	since := c.Now.Add(-activeWindow)
	return slices.ContainsFunc(c.sources(m, since), func(s source) (found bool) {
		s.samples(since.Unix(), c.newest(), func(int64, float64) { found = true })
		return found
	})
}

func (c *Call) describe(m metric) wireDescriptor {
	d := wireDescriptor{
		Name: "projects/" + c.Project.ID + "/metricDescriptors/" + m.name, Type: m.name, Resources: []string{m.resource},
		MetricKind: "GAUGE", ValueType: valueType(m.integer), Unit: m.unit, LaunchStage: "BETA", Metadata: wireSampling{"60s", "180s"},
	}
	if c.Quirks.BareDescriptors {
		d.LaunchStage, d.Metadata = "ALPHA", wireSampling{}
	}
	for _, key := range m.labels {
		d.Labels = append(d.Labels, wireLabel{key})
	}
	return d
}
