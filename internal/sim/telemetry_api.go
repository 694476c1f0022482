package sim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"tpuboard/internal/sim/compute"
	"tpuboard/internal/sim/logging"
	"tpuboard/internal/sim/monitoring"
)

// The methods of Monitoring and Logging, as faults and Calls name them.
const (
	MethodSeries      = monitoring.MethodSeries
	MethodDescriptors = monitoring.MethodDescriptors
	MethodEntries     = logging.MethodList
)

const logReadsPerMinute = 60

// matchMonitoring returns nil for a path that Monitoring does not have.
func (s *Sim) matchMonitoring(r *http.Request) *call {
	rest, ok := strings.CutPrefix(r.URL.Path, "/v3/projects/")
	if !ok || r.Method != http.MethodGet {
		return nil
	}
	project, collection, _ := strings.Cut(rest, "/")
	c := &call{projectID: project, query: r.URL.Query()}
	switch collection {
	case "timeSeries":
		c.route = &route{
			method: MethodSeries, read: s.readMonitoring((*monitoring.Call).ListSeries),
			params: "filter interval.startTime interval.endTime view orderBy pageSize pageToken " +
				"aggregation.alignmentPeriod aggregation.perSeriesAligner aggregation.crossSeriesReducer aggregation.groupByFields",
		}
	case "metricDescriptors":
		c.route = &route{method: MethodDescriptors, params: "filter activeOnly pageSize pageToken", read: s.readMonitoring((*monitoring.Call).ListDescriptors)}
	default:
		return nil
	}
	return c
}

func (s *Sim) readMonitoring(method func(*monitoring.Call) ([]byte, *monitoring.Error)) func(*call) ([]byte, *Status) {
	return func(c *call) ([]byte, *Status) {
		read := &monitoring.Call{
			Project: s.history.Project(c.projectID), Query: c.query, Now: s.now,
			Quirks: s.quirks.Monitoring, Partial: c.project.partial, RepeatToken: c.faults.RepeatToken,
		}
		body, refusal := method(read)
		if refusal != nil {
			return nil, &Status{Code: refusal.Code, Message: refusal.Message}
		}
		s.billed += read.Billed
		return c.selectFields(body)
	}
}

// matchLogging returns nil for any path but that of entries.list. The call belongs to the first project that it names.
func (s *Sim) matchLogging(r *http.Request, body []byte) *call {
	if r.Method != http.MethodPost || r.URL.Path != "/v2/entries:list" {
		return nil
	}
	c := &call{route: &route{method: MethodEntries, params: "pageToken", read: s.listEntries}, query: r.URL.Query()}
	var request logging.Request
	_ = json.Unmarshal(body, &request) // A bad body is refused later.
	if projects, err := request.Projects(); err == nil {
		c.projectID = projects[0]
	}
	c.query.Set("pageToken", request.PageToken) // Faults look for it there.
	return c
}

func (s *Sim) listEntries(c *call) ([]byte, *Status) {
	request, refusal := decode[logging.Request](c, "")
	if refusal != nil {
		return nil, refusal
	}
	ids, err := request.Projects()
	if err != nil {
		return nil, &Status{Code: codeInvalid, Message: err.Error()}
	}
	read := &logging.Call{Request: request, Callers: s.history.Callers, Now: s.now, Quirks: s.quirks.Logging, RepeatToken: c.faults.RepeatToken}
	for _, id := range ids {
		p := s.projects[id]
		if p == nil {
			return nil, unknownProject(id)
		}
		if refusal := (&call{route: c.route, project: p}).checkAccess(); refusal != nil {
			return nil, refusal
		}
		if record := s.history.Project(p.id); !slices.Contains(read.Projects, record) {
			read.Projects = append(read.Projects, record)
		}
	}
	if !c.project.logReads.allow(s.now, cmp.Or(s.quirks.Logging.ReadsPerMinute, logReadsPerMinute)) {
		return nil, RateLimited()
	}
	body, err := read.List()
	if err != nil {
		return nil, &Status{Code: codeInvalid, Message: err.Error()}
	}
	return c.selectFields(body)
}

func (c *call) selectFields(body []byte) ([]byte, *Status) {
	body, ok := compute.Select(c.query.Get("fields"), body)
	if !ok {
		return nil, &Status{Code: codeInvalid, Message: "Invalid field selection " + c.query.Get("fields")}
	}
	return body, nil
}

// forTelemetry says the same as the status in Monitoring's or Logging's words. It leaves other APIs' alone.
func (st *Status) forTelemetry(c *call) *Status {
	api := apiOf(c.method)
	title, ok := map[API]string{MonitoringAPI: "Cloud Monitoring API", LoggingAPI: "Cloud Logging API"}[api]
	if !ok {
		return st
	}
	service, denied := string(api)+".googleapis.com", st.Code == codeDenied && strings.HasPrefix(st.Message, "Permission '")
	switch {
	case denied && api == LoggingAPI:
		return &Status{Code: codeDenied, Message: "Permission denied for all log views"}
	case denied:
		return &Status{Code: codeDenied, Message: "Permission " + strings.Replace(c.method, ".projects", "", 1) + " denied (or the resource may not exist)."}
	case len(st.Details) > 0 && st.Details[0].Reason == "RATE_LIMIT_EXCEEDED":
		consumer := ProjectNumber(c.projectID)
		st = withReason(codeExhausted, "RATE_LIMIT_EXCEEDED",
			"Quota exceeded for quota metric 'Read requests' and limit 'Read requests per minute' of service '"+service+"' for consumer 'project_number:"+consumer+"'.",
			map[string]string{"quota_metric": service + "/read_requests", "quota_limit": "ReadRequestsPerMinutePerProject", "consumer": "projects/" + consumer})
	case len(st.Details) == 0:
		return st
	}
	renamed := &Status{EID: st.EID}
	text := strings.NewReplacer("Cloud TPU API", title, "tpu.googleapis.com", service).Replace(string(encode(st)))
	_ = json.Unmarshal([]byte(text), renamed) // It was a status a moment ago.
	return renamed
}
