package sim_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"tpuboard/internal/sim"
)

func TestBadCreatesAreRefused(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const good = `{"tpu":{"nodeSpec":[{"parent":"` + here + `","node":{"acceleratorType":"v6e-8","runtimeVersion":"r"}}]}}`
	for _, c := range []struct{ version, old, with, want string }{
		{"v2", `"node":{`, `"node":{"colour":1,`, `Unknown name "colour" at 'queued_resource.tpu.node_spec[0].node': Cannot find field.`},
		{"v2", `"tpu"`, `"TPU"`, `Unknown name "TPU" at 'queued_resource'`},
		{"v2", `"tpu"`, `"bestEffort":{},"tpu"`, `Unknown name "bestEffort"`},
		{"v2alpha1", `"parent"`, `"multisliceParams":{},"parent"`, `Unknown name "multisliceParams"`},
		{"v2", `"parent"`, `"multisliceParams":{"nodeCount":2},"nodeId":"a","parent"`, `oneof field 'name_strategy'`},
		{"v2", `"parent"`, `"multisliceParams":{"nodeCount":1},"parent"`, `node count`},
		{"v2", `"tpu"`, `"spot":{},"guaranteed":{},"tpu"`, `oneof field 'tier'`},
		{"v2", `"tpu"`, `"queueingPolicy":{"validUntilDuration":"1h"},"tpu"`, `queueing_policy.valid_until_duration`},
		{"v2", `"tpu"`, `"queueingPolicy":{"validUntilDuration":"9s","validAfterDuration":"1s"},"tpu"`, `oneof`},
		{"v2alpha1", `"tpu"`, `"provisioningModel":"CHEAP","tpu"`, `provisioning_model`},
		{"v2alpha1", `"tpu"`, `"provisioningModel":"STANDARD","spot":{},"tpu"`, `STANDARD provisioning model is incompatible with spot requests`},
		{"v2alpha1", `"tpu"`, `"provisioningModel":"FLEX_START","runDuration":{"maxRunDuration":"604801s"},"tpu"`, `at most 7 days`},
		{"v2", `"node":{`, `"node":{"labels":{"m":"llama.3"},`, `value "llama.3" contains invalid character '.' at index 5 for key "m"`},
		{"v2", `"node":{`, `"node":{"networkConfig":{},"networkConfigs":[{}],`, `Only one of`},
		{"v2", `"node":{`, `"node":{"acceleratorConfig":{"type":"V6E","topology":"4x4"},`, `disagree`},
		{"v2", `"node":{`, `"node":{"acceleratorConfig":{"type":"V6E","topology":"1x8"},`, `was not found`},
		{"v2", `v6e-8`, `v4-8`, `the accelerator v4-8 was not found in zone us-east5-a`},
		{"v2", `v6e-8`, `v6e-12`, `was not found`},
		{"v2", `"r"`, `""`, `runtime version`},
		{"v2", zone, `us-east5-b`, `parent`},
		{"v2", `]}}`, ``, `Invalid JSON payload`},
	} {
		body := w.raw(http.MethodPost, "/"+c.version+"/"+here+"/queuedResources?queuedResourceId=a", strings.Replace(good, c.old, c.with, 1), 400)
		var reply struct {
			Error struct{ Message, Status string }
		}
		w.ok(json.Unmarshal([]byte(body), &reply))
		contains(t, reply.Error.Message, c.want)
		equal(t, reply.Error.Status, "INVALID_ARGUMENT")
	}
	w.raw(http.MethodPost, "/v2/"+here+"/queuedResources?queuedResourceId=a%20b", good, 400)
	w.raw(http.MethodPost, "/v2/"+here+"/queuedResources?queuedResourceId=a", strings.ReplaceAll(good, "nodeSpec", "node_spec"), 200)
}

func TestUnknownTargets(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	contains(t, w.raw(http.MethodGet, "/v2/projects/other/locations/-/nodes", "", 403), `"reason":"CONSUMER_INVALID"`)
	contains(t, w.raw(http.MethodGet, "/v2/projects/lab/locations/mars-1/nodes", "", 403), `"reason":"LOCATION_POLICY_VIOLATED"`)
	contains(t, w.raw(http.MethodDelete, "/v2/"+node("a")+"?requestId=1", "", 400), "Cannot bind query parameter")
	for _, target := range []string{"/", "/v1/" + here + "/nodes", "/v2/" + here + "/reservations", "/v2/" + qr("a") + ":getMaintenanceInfo"} {
		contains(t, w.raw(http.MethodGet, target, "", 404), "Method not found")
	}

	w.ok(w.Put(sim.Seed{Name: "projects/example.com:lab/locations/" + zone + "/queuedResources/a"}))
	w.raw(http.MethodPost, "/v2/projects/example.com:lab/locations/"+zone+"/queuedResources/a:reset", "{}", 200)
}
