package monitoring

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"tpuboard/internal/sim/filter"
	"tpuboard/internal/sim/history"
)

// query is a call of timeSeries.list that has been checked.
type query struct {
	metric     *metric
	filter     *filter.Filter
	start, end int64 // Unix seconds
	period     int64
	aligner    string // such as MEAN; "" is none
	reducer    string
	fields     []string // the labels that the reply keeps
	headers    bool
}

func noSuchCombination() *Error {
	return invalid("The supplied filter does not specify a valid combination of metric and monitored resource descriptors. " +
		"The query will not return any time series.")
}

// canonical gives the one spelling of a path that has several.
var canonical = strings.NewReplacer("resource.label.", resourcePrefix, "metric.label.", metricPrefix, "metadata.systemLabels.", "metadata.system_labels.").Replace

func (c *Call) filter() (*filter.Filter, *Error) {
	f, err := filter.Parse(c.Query.Get("filter"))
	if err != nil {
		return nil, invalid("Field filter had an invalid value of %.200q: %v", c.Query.Get("filter"), err)
	}
	for _, comparison := range f.Comparisons() {
		if comparison.Field = canonical(comparison.Field); comparison.Field == "project" {
			comparison.Field = resourcePrefix + "project_id"
		}
	}
	return f, nil
}

func (c *Call) readQuery() (*query, *Error) {
	f, refusal := c.filter()
	if refusal != nil {
		return nil, refusal
	}
	name, metrics := f.Required("metric.type"), catalog(c.Quirks)
	i := slices.IndexFunc(metrics, func(m metric) bool { return m.name == name })
	view := cmp.Or(c.Query.Get("view"), "FULL")
	switch {
	case name == "":
		return nil, invalid("Field filter had an invalid value of %.200q: it must specify a single metric type.", c.Query.Get("filter"))
	case i < 0:
		return nil, &Error{codeNotFound, `Cannot find metric(s) that match type = "` + name + `". If a metric was created recently, it could take up to 10 minutes to become available.`}
	case view != "FULL" && view != "HEADERS":
		return nil, invalid("Invalid value at 'view', %q", view)
	case c.Query.Get("orderBy") != "":
		return nil, invalid("Field orderBy is unsupported, and must be left blank.")
	}
	q := &query{metric: &metrics[i], filter: f, headers: view == "HEADERS"}
	if !f.Matches(q.metric.types) || slices.ContainsFunc(f.Comparisons(), func(c *filter.Filter) bool { return !q.metric.has(c.Field) }) {
		return nil, noSuchCombination()
	}
	return q, cmp.Or(q.readInterval(c), q.readAggregation(c))
}

func (m *metric) has(path string) bool {
	return path == "metric.type" || path == "resource.type" || strings.HasPrefix(path, "metadata.") || slices.Contains(m.fields(), path)
}

func (q *query) readInterval(c *Call) *Error {
	endText := c.Query.Get("interval.endTime")
	end, err := time.Parse(time.RFC3339, endText)
	if err != nil {
		return invalid("Field interval.endTime had an invalid value of %q: a time in RFC 3339 is required.", endText)
	}
	startText := cmp.Or(c.Query.Get("interval.startTime"), endText)
	start, err := time.Parse(time.RFC3339, startText)
	if err != nil || start.After(end) {
		return invalid("Field interval.startTime had an invalid value of %q: it must be a time in RFC 3339, and not after the end.", startText)
	}
	// An interval without a length holds the point at its end.
	q.start, q.end = min(start.Unix(), end.Unix()-1), end.Unix()
	q.start = max(q.start, c.Now.Add(-history.MetricRetention).Unix())
	return nil
}

func (q *query) readAggregation(c *Call) (refusal *Error) {
	q.fields, q.period = q.metric.fields(), samplePeriod
	if q.aligner, refusal = c.function("perSeriesAligner", "ALIGN_", "NEXT_OLDER"); refusal != nil {
		return refusal
	}
	if q.reducer, refusal = c.function("crossSeriesReducer", "REDUCE_"); refusal != nil {
		return refusal
	}
	if q.aligner == "" && q.reducer != "" {
		return invalid("Field aggregation.perSeriesAligner had an invalid value of \"ALIGN_NONE\": a reducer needs an aligner.")
	}
	if q.aligner != "" {
		text := c.Query.Get("aggregation.alignmentPeriod")
		period, err := time.ParseDuration(text)
		if err != nil || period < time.Minute || strings.Trim(text, "0123456789.") != "s" {
			return invalid("Field aggregation.alignmentPeriod had an invalid value of %q: it must be a number of seconds, and at least 60s.", text)
		}
		q.period = int64(period / time.Second)
	}
	if q.reducer == "" {
		return nil
	}
	q.fields = nil
	for _, field := range c.Query["aggregation.groupByFields"] {
		path := canonical(strings.ReplaceAll(field, `"`, ""))
		if !q.metric.has(path) {
			return noSuchCombination()
		}
		q.fields = append(q.fields, path)
	}
	return nil
}

// function returns an aligner or a reducer without its prefix, and "" for none.
func (c *Call) function(parameter, prefix string, others ...string) (string, *Error) {
	text := cmp.Or(c.Query.Get("aggregation."+parameter), prefix+"NONE")
	switch name, ok := strings.CutPrefix(text, prefix); {
	case ok && name == "NONE":
		return "", nil
	case ok && slices.Contains(append(others, "MEAN", "MAX", "MIN", "SUM", "COUNT"), name):
		return name, nil
	}
	return "", invalid("Field aggregation.%s had an invalid value of %q: the simulator cannot apply it to a gauge.", parameter, text)
}

// integer reports whether the reply's values are INT64.
func (q *query) integer() bool {
	integer := q.metric.integer
	for _, function := range []string{q.aligner, q.reducer} {
		integer = function == "COUNT" || (integer && function != "MEAN")
	}
	return integer
}
