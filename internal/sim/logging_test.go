package sim_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

const team = "nlp@example.org"

func TestTheAuditLogTellsWhoDidWhatToRequests(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("old"), Age: time.Hour, Creator: team}))
	w.ok(w.Put(sim.Seed{Name: qr("unknown"), Age: time.Hour}))
	w.create("a", "v6e-8", "")
	w.Advance(2 * time.Minute)
	w.raw(http.MethodDelete, "/v2/"+qr("a"), "", 400)
	w.control("reset", `{"name":"`+qr("old")+`","who":"rl@example.org"}`)
	host := w.Hosts(qr("a"))[0]
	w.ok(w.Preempt(qr("a")))
	w.Advance(time.Minute)
	w.ok(w.RemoveBy(qr("old"), team))
	equal(t, w.audit(""), []string{
		"-60 v2.Tpu.CreateQueuedResource old nlp first 0",
		"-59 v2.Tpu.CreateQueuedResource old nlp last 0",
		"0 v2alpha1.Tpu.CreateQueuedResource a tpuboard first 0",
		"1 v2alpha1.Tpu.CreateQueuedResource a tpuboard last 0",
		"2 v2.Tpu.DeleteQueuedResource a tpuboard alone 9",
		"2 v2.Tpu.ResetQueuedResource old rl both 0",
		"2 compute.instances.preempted " + host.Name + " system both 0",
		"2 tpu.nodes.terminate a system both 0",
		"3 v2.Tpu.DeleteQueuedResource old nlp both 0",
	})
	w.Advance(31 * 24 * time.Hour)
	equal(t, len(w.audit("")), 9)
	equal(t, w.scriptLines(host), nil)
	w.Advance(370 * 24 * time.Hour)
	equal(t, w.audit(""), nil)
}

func TestTheAuditLogTellsOfComputeEngine(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("g"), Pool: 1, Creator: team}))
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: mig("unknown")}))
	member, number := w.Hosts(mig("g"))[0].Name, sim.ProjectNumber("lab")
	w.ok(w.Compute.SetCapacity(zone, "v6e", 0))
	w.control("caller", `{"email":"ci@example.org","makesCalls":true}`)
	w.change(http.MethodPost, gceZone+"instances", vmJSON("vm", spotVM))
	w.Advance(2 * time.Minute)
	w.ok(w.RemoveBy(mig("g"), team))
	equal(t, w.audit(""), []string{
		"0 v1.compute.instanceGroupManagers.insert g nlp both 0",
		"0 v1.compute.instances.insert " + member + " " + number + " both 0",
		"0 v1.compute.instances.insert vm ci first 0",
		"1 v1.compute.instances.insert vm ci last 8",
		"2 v1.compute.instances.delete " + member + " " + number + " both 0",
		"2 v1.compute.instanceGroupManagers.delete g nlp both 0",
	})
}

func TestCallersAppearAsTheyAreDescribed(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: node("a"), Creator: team, Metadata: map[string]string{"token": "secret"}}))
	for fields, want := range map[string]string{
		`"redacted":true`:           `"authenticationInfo":{}`,
		`"subject":"principal://x"`: `"authenticationInfo":{"principalSubject":"principal://x"}`,
		`"via":["rl@example.org"]`:  `"serviceAccountDelegationInfo":[{"firstPartyPrincipal":{"principalEmail":"rl@example.org"}}]`,
		`"userAgent":"Terraform"`:   `"callerSuppliedUserAgent":"Terraform"`,
		`"alpha":false`:             `"metadata":{"token":"secret"}`,
	} {
		w.control("caller", `{"email":"`+team+`",`+fields+`}`)
		contains(t, w.raw(http.MethodPost, entriesURL, entriesBody(auditLogs, ""), 200), want)
	}
}

func TestLogFilters(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	for i, id := range []string{"a", "b", "c"} {
		w.ok(w.Put(sim.Seed{Name: qr(id), State: waiting, Age: time.Duration(3-i) * time.Hour, Creator: id + "@example.org"}))
	}
	const name, who = "protoPayload.resourceName", "protoPayload.authenticationInfo.principalEmail"
	for filter, want := range map[string]string{
		name + `:"RESOURCES/B"`:                               "b",
		name + `=~"/[ac]$"`:                                   "ac",
		name + `!~"/\w$"`:                                     "",
		who + `=("a@example.org" OR "c@example.org")`:         "ac",
		who + `!="a@example.org" AND NOT ` + who + `:"b@"`:    "c",
		`-(` + who + `:"a@" OR ` + who + `:"b@")`:             "c",
		who + `:"a@" OR ` + who + `:"b@" AND ` + who + `:"b"`: "b",
		`timestamp>="2026-03-01T10:00:00Z"`:                   "bc",
		`timestamp<"2026-03-01T11:00:00+01:00"`:               "a",
		`severity>=ERROR`:                                     "",
		`resource.labels."project_id"=lab severity>info`:      "abc",
		`log_id("cloudaudit.googleapis.com/activity")`:        "abc",
		`protoPayload.status:*`:                               "",
	} {
		var got strings.Builder
		for _, line := range w.audit("operation.first=true AND " + filter) {
			got.WriteString(strings.Fields(line)[2])
		}
		equal(t, filter+" "+got.String(), filter+" "+want)
	}
	for _, filter := range []string{`(severity=INFO`, `severity=`, `logName="a`, `a.b="c"`, `timestamp>"noon"`, `logName=~"("`, `logName="a" AND`, `)`} {
		contains(t, w.raw(http.MethodPost, entriesURL, entriesBody(filter, ""), 400), "INVALID_ARGUMENT")
	}
}

func TestLogPagesOrdersAndLimits(t *testing.T) {
	w := newWorld(t, sim.Quirks{Logging: sim.LoggingQuirks{EmptyPages: true}})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Type: "v6e-16", Age: time.Hour, Creator: team}))
	all, newest := w.entries("", ""), w.entries("", `,"orderBy":"timestamp desc","pageSize":4`)
	slices.Reverse(newest)
	equal(t, len(all), 14)
	equal(t, newest, all)
	equal(t, w.CallCount(sim.AnyLogging), 10)
	token := parsed[entriesPage](w, w.raw(http.MethodPost, entriesURL, entriesBody("", ""), 200)).NextPageToken
	w.raw(http.MethodPost, entriesURL, entriesBody(auditLogs, `,"pageToken":"`+token+`"`), 400)
	for range 48 {
		w.raw(http.MethodPost, entriesURL, entriesBody("", ""), 200)
	}
	contains(t, w.raw(http.MethodPost, entriesURL, entriesBody("", ""), 429), `"quota_limit":"ReadRequestsPerMinutePerProject"`)
	w.Advance(time.Minute)
	equal(t, w.entries("", ""), all)
	w.SetAccess("lab", sim.LoggingAPI, sim.Forbidden)
	contains(t, w.raw(http.MethodPost, entriesURL, entriesBody("", ""), 403), "Permission denied for all log views")
	w.SetAccess("lab", sim.LoggingAPI, sim.Off)
	contains(t, w.raw(http.MethodPost, entriesURL, entriesBody("", ""), 403), "Cloud Logging API has not been used")
}

func TestTheScriptRunnerSpeaksForEachWorker(t *testing.T) {
	const start, output, end = `Running metadata script runner for "startup" event`, `Metadata key("startup-script"), command("/bin/bash"): hello`, "Finished running startup scripts"
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Type: "v6e-32", Age: time.Hour}))
	w.ok(w.SetScript(qr("a"), sim.Script{Outcome: sim.ScriptRunning, Lines: []string{"hello"}, Workers: []int{0, 1, 2}}))
	w.control("script", `{"name":"`+qr("a")+`","outcome":"failed","status":3,"workers":[1]}`)
	w.ok(w.SetScript(qr("a"), sim.Script{Outcome: sim.ScriptFinished, Workers: []int{2}}))
	w.ok(w.SetScript(qr("a"), sim.Script{Outcome: sim.ScriptSilent, Workers: []int{3}}))
	hosts := w.Hosts(qr("a"))
	w.ok(w.Preempt(qr("a")))
	w.Advance(time.Hour)
	for worker, want := range [][]string{
		{start, output}, {start, output, `Script "startup-script" failed with error: exit status 3`, end}, {start, output, end}, nil, {start, "No startup scripts to run"},
	} {
		equal(t, w.scriptLines(hosts[worker]), want)
	}
	w.SetQuirks(sim.Quirks{Logging: sim.LoggingQuirks{Runner: "older"}})
	equal(t, w.scriptLines(hosts[2])[1:], []string{"startup-script: hello", "startup-script exit status 0", end + "."})
}

func TestLoggingQuirks(t *testing.T) {
	for quirk, c := range map[string]struct{ appears, vanishes string }{
		`"late":"1h"`:            {vanishes: "tpu.nodes.terminate"},
		`"pageSize":2`:           {appears: "nextPageToken"},
		`"projectNumbers":true`:  {appears: `"resourceName":"projects/` + sim.ProjectNumber("lab")},
		`"emptyRequest":true`:    {vanishes: "accelerator_type"},
		`"callerOnlyFirst":true`: {appears: `"authenticationInfo":{}`},
		`"terminateReason":"X"`:  {appears: `"terminateReason":"X"`, vanishes: "UNKNOWN"},
		`"expiryEntry":"none"`:   {vanishes: "tpu.nodes.terminate"},
		`"expiryEntry":"delete"`: {appears: "DeleteNode"},
		`"nodeEntries":"agent"`:  {appears: "@cloud-tpu.iam"},
		`"nodeEntries":"caller"`: {appears: "CreateNode"},
		`"runner":"oldest"`:      {appears: "Return code 0."},
		`"noScriptLines":true`:   {vanishes: "instance_name"},
		`"workerSyslog":true`:    {appears: "logs/syslog"},
	} {
		w := newWorld(t, sim.Quirks{})
		w.changes("logging", quirk, c.appears, c.vanishes, func() string {
			since := w.Now().Add(time.Second).Format(time.RFC3339)
			w.Advance(time.Minute)
			w.ok(w.Put(sim.Seed{Name: qr("a"), Tier: "flex-start", RunFor: time.Minute, Age: time.Second, Creator: team, Metadata: map[string]string{"startup-script": "true"}}))
			w.Advance(5 * time.Minute)
			return w.raw(http.MethodPost, entriesURL, entriesBody(`timestamp>"`+since+`"`, ""), 200)
		})
	}
}

func TestFieldsChoosesWhatAnEntryHolds(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), Creator: team}))
	got := w.raw(http.MethodPost, entriesURL+"?fields=entries(severity,protoPayload/serviceName)", entriesBody(auditLogs, ""), 200)
	equal(t, got, `{"entries":[{"protoPayload":{"serviceName":"tpu.googleapis.com"},"severity":"NOTICE"}]}`)
}

func TestTheSerialPortHasTheScriptsLinesOfEachBoot(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Compute.Put(sim.ComputeSeed{Name: instance("vm"), Age: time.Hour}))
	w.ok(w.ResetBy(instance("vm"), team))
	w.ok(w.SetScript(instance("vm"), sim.Script{Outcome: sim.ScriptRunning, Lines: []string{"hello"}}))
	console := func(start string) string {
		return parsed[struct{ Contents string }](w, w.read(gceZone+"instances/vm/serialPort?start="+start)).Contents
	}
	contains(t, console("0"), "Mar  1 11:00:00 vm google_metadata_script_runner[1021]: No startup scripts to run\r\nMar  1 12:00:00")
	equal(t, console("-7"), "hello\r\n")
}
