package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

// report runs check --report against a handler, and fails the test on any call but a GET.
func report(t *testing.T, google http.Handler, args ...string) (output string, ok bool) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			t.Errorf("the report sent %s %s", r.Method, r.URL)
		}
		google.ServeHTTP(w, r)
	}))
	defer server.Close()
	output, ok = run(t, nil, append([]string{"check", "--report", "--no-credentials", "--endpoint", server.URL}, args...)...)
	t.Log(output)
	return regexp.MustCompile(` {2,}`).ReplaceAllString(output, "|"), ok
}

// secretFleet has the word "secret" in everything that a user can name.
func secretFleet(t *testing.T, quirks sim.Quirks) *world {
	w := newWorld(t)
	w.cloud.SetQuirks(quirks)
	w.cloud.AddProject("secret-lab")
	name := func(id string) string { return requestIn("secret-lab", zone, "secret-"+id) }
	pairs := map[string]string{"secretkey": "secretvalue"}
	w.put(sim.Seed{Name: name("run"), Labels: pairs, Metadata: pairs, ValidFor: time.Hour, Runtime: "secret-runtime"},
		sim.Seed{Name: name("multi"), Slices: 2, NodeID: "secret-part"},
		sim.Seed{Name: name("gone"), Tier: "spot"}, sim.Seed{Name: name("going"), Tier: "spot"},
		sim.Seed{Name: name("failed"), State: "FAILED", Error: sim.Stockout(zone)},
		sim.Seed{Name: name("odd"), State: "HIBERNATING"})
	body := `{"tpu":{"nodeSpec":[{"parent":"projects/secret-lab/locations/` + zone + `","nodeId":"secret-made","node":{"acceleratorType":"v6e-8",
		"runtimeVersion":"v2-alpha-tpuv6e","networkConfigs":[{"network":"secret-a"},{"network":"secret-b"}]}}]}}`
	reply, err := http.Post(w.endpoint+"/v2alpha1/projects/secret-lab/locations/"+zone+"/queuedResources?queuedResourceId=secret-made", "application/json", strings.NewReader(body))
	must(t, err)
	must(t, reply.Body.Close())
	equal(t, reply.StatusCode, http.StatusOK)
	must(t, w.cloud.Preempt(name("gone")))
	w.cloud.Advance(time.Minute)
	must(t, w.cloud.Preempt(name("going")))
	return w
}

func lacksSecrets(t *testing.T, output string) {
	t.Helper()
	lacks(t, strings.ToLower(output), "secret", "us-east5", "europe", "projects/", "v6e", "127.0.0.1", "10.", "no more capacity", sim.ProjectNumber("secret-lab"))
}

func TestTheReportTellsAKindGoogleFromAHarshOneAndNamesNothing(t *testing.T) {
	for _, api := range []string{"v2alpha1", "v2"} {
		t.Run("kind "+api, func(t *testing.T) {
			w := secretFleet(t, sim.Quirks{})
			w.cloud.SetUnreachable("secret-lab", otherZone, true)
			output, ok := report(t, w.cloud, "--project", "secret-lab,"+project, "--api", api)
			equal(t, ok, true)
			lacksSecrets(t, output)
			first, second, _ := strings.Cut(output, "project 2: 0 requests")
			contains(t, first, "project 1: 7 requests", "simulated",
				"|seen|2 of 2|a list of locations/- is accepted", "unreachable locations: as a zone (", "3 items and a token",
				"|not seen|0 of 1|a started request lacks the labels", "|not seen|0 of 1|a SUSPENDED request still has nodes",
				"validUntilDuration (1)", "by project number", "name their nodes or repeat the parameters: nodeId (1)",
				"|not seen|0 of 1|the create of an ACTIVE", "|seen|1 of 1|a node with several interfaces", "verb: create (1)",
				"code 8 classed as stockout (1)", "QueuedResourceState.state=HIBERNATING (1)")
			contains(t, second, "|nothing to tell by|a READY node has no health")
		})
	}
	t.Run("harsh", func(t *testing.T) {
		output, ok := report(t, secretFleet(t, sim.Harsh()).cloud, "--project", "secret-lab")
		equal(t, ok, true)
		lacksSecrets(t, output)
		contains(t, output, "|not seen|0 of 2|a list of locations/- is accepted", "validUntilTime (1)", "by project id", "TERMINATED (1)",
			"|not seen|0 of 1|a multislice has its workloadType")
		for _, behaviour := range []string{
			"an empty page", "a request or a node lacks createTime", "a started request lacks the labels", "a started request lacks the metadata",
			"a request has both networkConfig", "a node has both networkConfig", "a request has both acceleratorType", "an ACTIVE request has preempted",
			"a READY node has no health", "a pending operation says done: false", "the create of an ACTIVE request",
		} {
			if !regexp.MustCompile(`\|seen\|\d+ of \d+\|` + behaviour).MatchString(output) {
				t.Errorf("not seen: %s", behaviour)
			}
		}
	})
}

func TestTheReportNamesNewFieldsButNoKeysOfTheUsers(t *testing.T) {
	t.Parallel()
	const location = "projects/secret-lab/locations/" + zone
	output, ok := report(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasSuffix(r.URL.Path, "/nodes"):
			fmt.Fprintf(w, `{"unreachable":["projects/secret-lab/locations/europe-west4"],"nodes":[{"name":"%s/nodes/secret","state":"secret state","useTpuVm":true,
				"secret-lab/key":1,"resourceTags":{"secretKey":"secret"},"labels":{"secretKey":"secret"},"networkConfig":{"stackType":"secret"}}]}`, location)
		case strings.HasSuffix(r.URL.Path, "/operations"):
			fmt.Fprint(w, `{"operations":[{"name":"secret","done":true,"metadata":{"verb":"delete secret"},"error":{"code":7,"message":"secret"}}]}`)
		default:
			fmt.Fprintf(w, `{"queuedResources":[{"name":"%s/queuedResources/secret","state":{"state":"ACTIVE"},"tpu":{"nodeSpec":[{"node":{"acceleratorType":"v6e-8"}}]}}]}`, location)
		}
	}), "--project", "secret-lab")
	equal(t, ok, true)
	lacksSecrets(t, output)
	lacks(t, output, "simulated")
	contains(t, output, "Node.useTpuVm (1)", "Node.resourceTags (1)", "NetworkConfig.stackType (1)", "Node.<withheld> (1)", "Node.state=<withheld>",
		"code 7 classed as permission", "as something other than a zone with its path", "|seen|1 of 1|an ACTIVE request has too few nodes")
}

func TestTheReportDrawsNoConclusionFromAFailedList(t *testing.T) {
	w := secretFleet(t, sim.Quirks{})
	w.cloud.Inject(sim.Fault{Method: "nodes.list", Error: sim.APIDisabled("secret-lab")})
	output, ok := report(t, w.cloud, "--project", "secret-lab")
	equal(t, ok, false)
	lacksSecrets(t, output)
	contains(t, output, "not fully read", "classed as api-disabled", "|nothing to tell by|an ACTIVE request has too few nodes", "|seen|1 of 1|a list of locations/-")
}
