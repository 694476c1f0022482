package sim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"tpuboard/internal/sim"
)

const (
	tensorCore   = "tpu.googleapis.com/accelerator/tensorcore_utilization"
	dutyCycle    = "tpu.googleapis.com/accelerator/duty_cycle"
	idleDuration = "tpu.googleapis.com/tpu/tensorcore/idle_duration"
	perWorker    = "&aggregation.alignmentPeriod=300s&aggregation.perSeriesAligner=ALIGN_MAX&aggregation.crossSeriesReducer=REDUCE_MAX" +
		"&aggregation.groupByFields=resource.label.%22worker_id%22"

	auditLogs  = `logName=("projects/lab/logs/cloudaudit.googleapis.com%2Factivity" OR "projects/lab/logs/cloudaudit.googleapis.com%2Fsystem_event")`
	entriesURL = "/v2/entries:list"
)

type labelled struct {
	Type   string
	Labels map[string]string
}

type timeSeries struct {
	Metric, Resource labelled
	ValueType        string
	Points           []struct {
		Interval struct{ EndTime time.Time }
		Value    struct {
			DoubleValue float64
			Int64Value  int64 `json:",string"`
		}
	}
}

type seriesPage struct {
	TimeSeries    []timeSeries
	NextPageToken string
}

func (w *world) seriesURL(metric string, span time.Duration) string {
	return "/v3/projects/lab/timeSeries?" + url.Values{
		"filter":             {`metric.type="` + metric + `"`},
		"interval.startTime": {w.Now().Add(-span).Format(time.RFC3339)}, "interval.endTime": {w.Now().Format(time.RFC3339)},
	}.Encode()
}

// series follows the pages, and leaves a split series in pieces.
func (w *world) series(metric string, span time.Duration, more string) (all []timeSeries) {
	w.t.Helper()
	for token := ""; ; {
		page := parsed[seriesPage](w, w.read(w.seriesURL(metric, span)+more+"&pageToken="+token))
		all, token = append(all, page.TimeSeries...), page.NextPageToken
		if token == "" {
			return all
		}
	}
}

// use draws each worker's last half hour, oldest first: # is busy, 0 idle and a dot no point.
func (w *world) use(metric string) map[string]string {
	w.t.Helper()
	drawn := map[string]string{}
	for _, s := range w.series(metric, 30*time.Minute, perWorker) {
		row := []byte("......")
		for _, p := range s.Points {
			i := 5 - w.Now().Sub(p.Interval.EndTime)/(5*time.Minute)
			row[i] = '0'
			if p.Value.DoubleValue > 0 || p.Value.Int64Value > 0 {
				row[i] = '#'
			}
		}
		drawn[s.Resource.Labels["worker_id"]] = string(row)
	}
	return drawn
}

type logEntry struct {
	Timestamp    time.Time
	InsertID     string
	Resource     labelled
	Labels       map[string]string
	Operation    struct{ First, Last bool }
	JSONPayload  struct{ Message string }
	ProtoPayload struct {
		MethodName, ResourceName string
		Status                   struct{ Code int }
		AuthenticationInfo       struct{ PrincipalEmail string }
	}
}

type entriesPage struct {
	Entries       []logEntry
	NextPageToken string
}

func entriesBody(filter, more string) string {
	quoted, _ := json.Marshal(filter)
	return `{"resourceNames":["projects/lab"],"filter":` + string(quoted) + more + "}"
}

func (w *world) entries(filter, more string) (all []logEntry) {
	w.t.Helper()
	for token := ""; ; {
		page := parsed[entriesPage](w, w.raw(http.MethodPost, entriesURL, entriesBody(filter, more+`,"pageToken":"`+token+`"`), 200))
		all, token = append(all, page.Entries...), page.NextPageToken
		if token == "" {
			return all
		}
	}
}

// audit gives each entry as its minute, method, resource, caller, place in its operation and rpc code.
func (w *world) audit(filter string) (lines []string) {
	w.t.Helper()
	for _, e := range w.entries(auditLogs+" "+filter, "") {
		p := e.ProtoPayload
		who, _, _ := strings.Cut(p.AuthenticationInfo.PrincipalEmail, "@")
		place := map[[2]bool]string{{true, false}: "first", {false, true}: "last", {true, true}: "both", {}: "alone"}[[2]bool{e.Operation.First, e.Operation.Last}]
		lines = append(lines, fmt.Sprintln(int(e.Timestamp.Sub(epoch()).Minutes()), strings.TrimPrefix(p.MethodName, "google.cloud.tpu."), path.Base(p.ResourceName), who, place, p.Status.Code))
		lines[len(lines)-1] = strings.TrimSpace(lines[len(lines)-1])
	}
	return lines
}

func (w *world) scriptLines(host sim.Host) (lines []string) {
	w.t.Helper()
	for _, e := range w.entries(`resource.type="gce_instance" labels.instance_name="`+host.Name+`"`, "") {
		equal(w.t, e.Resource.Labels["instance_id"], host.InstanceID)
		lines = append(lines, e.JSONPayload.Message)
	}
	return lines
}
