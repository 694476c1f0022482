package monitoring

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// series is one series of a reply.
type series struct {
	key    string
	inputs [][]*source // the series that are reduced to it, each with its sources
}

// ListSeries answers timeSeries.list.
func (c *Call) ListSeries() ([]byte, *Error) {
	q, refusal := c.readQuery()
	if refusal != nil {
		return nil, refusal
	}
	room, refusal := c.pageSize(100_000)
	if refusal != nil {
		return nil, refusal
	}
	from, refusal := c.position()
	if refusal != nil {
		return nil, refusal
	}
	w, g := newWriter(q), q.grid(c.newest())
	var next *position
	for _, s := range c.series(q) {
		if s.key < from.Key {
			continue
		}
		points, continued := g.pointsOf(s), s.key == from.Key && from.Before != 0
		if continued {
			points = slices.DeleteFunc(points, func(p point) bool { return p.at >= from.Before })
		}
		if len(points) == 0 {
			continue
		}
		if room == 0 {
			next = &position{Key: s.key}
			break
		}
		c.bill(s, continued)
		if q.headers {
			points = points[:1]
		}
		sent := points[:min(room, len(points))]
		w.add(s, sent)
		room -= len(sent)
		if len(sent) < len(points) {
			next = &position{Key: s.key, Before: sent[len(sent)-1].at}
			break
		}
	}
	if from.Query == 0 {
		c.Billed = max(c.Billed, 1)
	}
	return w.finish(c.token(next), c.Partial), nil
}

func (c *Call) bill(s *series, continued bool) {
	if c.Quirks.BillEverySeries {
		c.Billed += len(s.inputs)
	} else if !continued {
		c.Billed++
	}
}

// series groups the sources that match a query, in the order of their labels.
func (c *Call) series(q *query) []*series {
	type input struct {
		series *series
		index  int
	}
	byKey, inputs, everyField := map[string]*series{}, map[string]input{}, q.metric.fields()
	sources := c.sources(q.metric, time.Unix(q.start-q.period, 0))
	for i := range sources {
		s := &sources[i]
		if s.machine.Zone == c.Partial.Zone || !q.filter.Matches(s.field) {
			continue
		}
		identity := s.key(everyField)
		in, known := inputs[identity]
		if !known {
			key := s.key(q.fields)
			if byKey[key] == nil {
				byKey[key] = &series{key: key}
			}
			in = input{byKey[key], len(byKey[key].inputs)}
			inputs[identity], in.series.inputs = in, append(in.series.inputs, nil)
		}
		in.series.inputs[in.index] = append(in.series.inputs[in.index], s)
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *series) int { return cmp.Compare(a.key, b.key) })
}

func (s *source) key(fields []string) string {
	var key strings.Builder
	for _, path := range fields {
		key.WriteString(s.field(path).Text)
		key.WriteByte(' ')
	}
	return key.String()
}

type wireHeader struct {
	Metric   wireLabelled `json:"metric"`
	Resource wireLabelled `json:"resource"`
	Metadata struct {
		SystemLabels struct {
			Name string `json:"name"`
		} `json:"systemLabels"`
	} `json:"metadata,omitzero"`
	MetricKind string `json:"metricKind"`
	ValueType  string `json:"valueType"`
}

type wireLabelled struct {
	Type   string            `json:"type"`
	Labels map[string]string `json:"labels,omitempty"`
}

type wireStatus struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// pointSize is about the most bytes that a point takes.
const pointSize = 128

// writer builds a page. It writes the points by hand, because a back-fill has millions.
type writer struct {
	*query
	body      []byte
	intervals map[int64]string
}

func newWriter(q *query) *writer { return &writer{query: q, intervals: map[int64]string{}} }

func (w *writer) header(s *source) wireHeader {
	h := wireHeader{
		Metric: wireLabelled{w.metric.name, map[string]string{}}, MetricKind: "GAUGE", ValueType: valueType(w.integer()),
		Resource: wireLabelled{w.metric.resource, map[string]string{"project_id": s.call.Project.ID}},
	}
	for _, path := range w.fields {
		if key, ok := strings.CutPrefix(path, resourcePrefix); ok {
			h.Resource.Labels[key] = s.label(key)
		} else if key, ok := strings.CutPrefix(path, metricPrefix); ok {
			h.Metric.Labels[key] = s.label(key)
		} else if path == hostNameField {
			h.Metadata.SystemLabels.Name = s.field(path).Text
		}
	}
	return h
}

func (w *writer) add(s *series, points []point) {
	if w.body == nil {
		w.body = []byte(`{"timeSeries":[`)
	}
	if need := (len(points) + 4) * pointSize; cap(w.body)-len(w.body) < need {
		w.body = slices.Grow(w.body, need+3*len(w.body)) // Append alone would copy a full page some twenty times.
	}
	b := w.body
	b = append(b, encode(w.header(s.inputs[0][0]))...)
	if !w.headers {
		b = append(b[:len(b)-1], `,"points":[`...)
		integer := w.integer()
		for _, p := range points {
			b = append(b, w.interval(p.at)...)
			if integer {
				b = append(strconv.AppendInt(append(b, `"int64Value":"`...), int64(p.value), 10), '"')
			} else {
				b = strconv.AppendFloat(append(b, `"doubleValue":`...), math.Round(p.value*1e6)/1e6, 'f', -1, 64)
			}
			b = append(b, "}},"...)
		}
		b = append(b[:len(b)-1], "]}"...)
	}
	b = append(b, ',')
	w.body = b
}

// interval is a point's JSON up to its value.
func (w *writer) interval(at int64) string {
	text, ok := w.intervals[at]
	if !ok {
		stamp := time.Unix(at, 0).UTC().Format(time.RFC3339)
		text = `{"interval":{"startTime":"` + stamp + `","endTime":"` + stamp + `"},"value":{`
		w.intervals[at] = text
	}
	return text
}

func (w *writer) finish(token string, partial Partial) []byte {
	rest := struct {
		Token       string       `json:"nextPageToken,omitempty"`
		Errors      []wireStatus `json:"executionErrors,omitempty"`
		Unreachable []string     `json:"unreachable,omitempty"`
		Unit        string       `json:"unit"`
	}{Token: token, Unit: w.metric.unit}
	if partial.ExecutionError {
		rest.Errors = []wireStatus{{codeUnavailable, "Some of the data could not be read, so the results may be incomplete."}}
	} else if partial.Zone != "" {
		rest.Unreachable = []string{regionOf(partial.Zone)}
	}
	if w.body == nil {
		return encode(rest)
	}
	return append(append(w.body[:len(w.body)-1], "],"...), encode(rest)[1:]...)
}
