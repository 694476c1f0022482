package monitoring

import (
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"sync/atomic"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// stub is a client whose server keeps the last filter.
type stub struct {
	*Client
	filter atomic.Pointer[string]
}

// answering gives each page token its body.
func answering(t *testing.T, status int, pages map[string]string) *stub {
	t.Helper()
	s := &stub{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.filter.Store(new(r.URL.Query().Get("filter")))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, pages[r.URL.Query().Get("pageToken")])
	}))
	t.Cleanup(server.Close)
	c, err := New(t.Context(), client.Options{Endpoint: server.URL, NoCredentials: true})
	if err != nil {
		t.Fatal(err)
	}
	s.Client = c
	return s
}

func seriesOf(worker, minute, value string) string {
	return `{"resource":{"labels":{"worker_id":"` + worker + `"}},"points":[{"interval":{"endTime":"2026-07-08T18:` + minute + `:00Z"},"value":{` + value + `}}]}`
}

func TestASeriesGoesOnOverPages(t *testing.T) {
	c := answering(t, http.StatusOK, map[string]string{
		"":  `{"timeSeries":[` + seriesOf("1", "15", `"doubleValue":0.002`) + `],"nextPageToken":"b"}`,
		"b": `{"nextPageToken":"c","unreachable":["us-east5"]}`,
		"c": `{"timeSeries":[` + seriesOf("1", "10", `"int64Value":"7"`) + "," + seriesOf("2", "15", `"doubleValue":"NaN"`) + "," +
			seriesOf("2", "10", ``) + "," + seriesOf("1", "05", `"doubleValue":0`) + `]}`,
	})
	var all []Series
	partial, err := c.Each(t.Context(), Query{Project: "lab"}, func(s Series) { all = append(all, s) })
	at := func(minute int) time.Time { return time.Date(2026, 7, 8, 18, minute, 0, 0, time.UTC) }
	want := []Series{
		{Resource: map[string]string{"worker_id": "1"}, Points: []Point{{at(15), 0.002}, {at(10), 7}}},
		{Resource: map[string]string{"worker_id": "2"}},
		{Resource: map[string]string{"worker_id": "1"}, Points: []Point{{at(5), 0}}},
	}
	if err != nil || !partial || !reflect.DeepEqual(all, want) {
		t.Errorf("got %+v, partial %v, %v", all, partial, err)
	}
}

func TestFailuresHaveAKindAndAFix(t *testing.T) {
	refusal := func(message string) string { return `{"error":{"message":"` + message + `"}}` }
	for _, c := range []struct {
		status  int
		body    string
		kind    fleet.Kind
		off     bool
		command string
	}{
		{403, refusal("Permission monitoring.timeSeries.list denied (or the resource may not exist)."), fleet.Permission, true, fleet.GrantCommand("lab", "MEMBER", Role)},
		{403, refusal("Cloud Monitoring API has not been used in project lab before"), fleet.APIDisabled, true, "gcloud services enable monitoring.googleapis.com --project=lab"},
		{404, refusal("Cannot find metric(s) that match type"), fleet.Invalid, false, ""},
		{429, refusal("Quota exceeded for quota metric"), fleet.RateLimit, false, ""},
		{200, `{"timeSeries":[` + seriesOf("1", "15", `"doubleValue":"much"`) + `]}`, fleet.Unavailable, false, ""},
	} {
		_, err := answering(t, c.status, map[string]string{"": c.body}).Each(t.Context(), Query{Project: "lab"}, func(Series) {})
		if failure := fleet.AsError(err); failure == nil || failure.Kind != c.kind || failure.ShutsOut() != c.off || Advise(failure, "lab").Command != c.command {
			t.Errorf("%s gave %+v", c.body, failure)
		}
	}
}

func TestOnlyTheProjectsOwnSeriesAreAskedFor(t *testing.T) {
	list := answering(t, http.StatusOK, map[string]string{"": `{}`})
	if _, err := list.Each(t.Context(), Query{Project: "example.com:lab", Metric: `a"b`, Resource: "r"}, func(Series) {}); err != nil {
		t.Fatal(err)
	}
	if want := `project = "example.com:lab" AND metric.type = "a\"b" AND resource.type = "r"`; *list.filter.Load() != want {
		t.Errorf("got %s, want %s", *list.filter.Load(), want)
	}
}
