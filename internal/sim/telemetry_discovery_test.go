package sim_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestTelemetryRepliesFitTheDiscoveryDocuments(t *testing.T) {
	w := newWorld(t, sim.Quirks{Monitoring: sim.MonitoringQuirks{HostNameLabel: true}})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Age: time.Hour, Creator: team}))
	w.ok(w.Repair(node("a")))
	w.Advance(2 * time.Minute)
	fits := func(all schemas, name, reply, wants string) {
		t.Helper()
		all.fit(t, schema{Ref: name}, []byte(reply), name)
		for want := range strings.FieldsSeq(wants) {
			contains(t, reply, want)
		}
	}
	const series = "ListTimeSeriesResponse"
	monitoring, read := discoveryOf(t, "monitoring", "v3"), w.seriesURL(tensorCore, 10*time.Minute)
	fits(monitoring, "ListMetricDescriptorsResponse", w.read("/v3/projects/lab/metricDescriptors?pageSize=20"), "ingestDelay labels nextPageToken")
	w.SetPartial("lab", sim.Partial{Zone: "us-east1-d"})
	fits(monitoring, series, w.read(read+"&pageSize=3"), "doubleValue nextPageToken unreachable")
	w.SetPartial("lab", sim.Partial{Zone: "us-east1-d", ExecutionError: true})
	fits(monitoring, series, w.read(read+perWorker+"&aggregation.groupByFields=metadata.system_labels.name"), "systemLabels executionErrors")
	fits(monitoring, series, w.read(w.seriesURL("tpu.googleapis.com/memory/usage", time.Hour)), "int64Value")

	entries := w.raw(http.MethodPost, entriesURL, entriesBody("", `,"pageSize":8`), 200)
	fits(discoveryOf(t, "logging", "v2"), "ListLogEntriesResponse", entries, "protoPayload jsonPayload textPayload operation nextPageToken")
	fits(discovery(t, "v2"), "GetGuestAttributesResponse", w.raw(http.MethodPost, "/v2/"+node("a")+":getGuestAttributes", "{}", 200), "t1v-n-")

	// Logging's document leaves the payload open. Service Control's describes it.
	audit := discoveryOf(t, "servicecontrol", "v1")
	for _, e := range parsed[struct {
		Entries []struct{ ProtoPayload json.RawMessage }
	}](w, w.raw(http.MethodPost, entriesURL, entriesBody(auditLogs, ""), 200)).Entries {
		fits(audit, "AuditLog", strings.Replace(string(e.ProtoPayload), `"@type":"type.googleapis.com/google.cloud.audit.AuditLog",`, "", 1), "methodName")
	}
}
