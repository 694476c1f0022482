package e2e

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"tpuboard/handlers"
	"tpuboard/internal/sim"
)

func TestTheOpenAPIDescriptionHoldsForEveryRealReply(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Labels: map[string]string{"owner": "rl"}}, sim.Seed{Name: request("dead"), State: "FAILED"},
		sim.Seed{Name: request("novel"), Type: "v9z-8"}, sim.Seed{Name: node("lone")})
	w.wantStatus(w.submit(computeCreate("vm")), "succeeded", "")
	must(t, w.cloud.AddSymptom(node("run"), 0, "OUT_OF_MEMORY", "details"))
	w.wantStatus(w.submit(verb("delete", node("lone"))), "succeeded", "")
	w.hold(sim.Fault{Method: "queuedResources.reset"})

	api, err := openapi3.NewLoader().LoadFromData([]byte(w.do(http.MethodGet, "/api/v1/openapi.json", "").body))
	must(t, err)
	must(t, api.Validate(t.Context()))
	// Clients are told to expect new fields. Here each must be described.
	for _, schema := range api.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.AdditionalProperties.Has = new(false)
		}
	}
	tried := map[string]bool{"GET /api/v1/openapi.json": true}
	try := func(method, route, id string, body any, status int) string {
		t.Helper()
		route, query, _ := strings.Cut(route, "?")
		operation := api.Paths.Value(route).GetOperation(method)
		sent, isText := body.(string)
		if !isText {
			encoded, err := json.Marshal(body)
			must(t, err)
			sent = string(encoded)
			must(t, operation.RequestBody.Value.Content.Get("application/json").Schema.Value.VisitJSON(decode[any](t, reply{body: sent}, 0)))
		}
		path := strings.NewReplacer("{id}", id, "{project}", project, "{zone}", zone, "{collection}", "queuedResources").Replace(route)
		got := decode[object](t, w.do(method, "/api/v1"+path+"?"+query, sent), status)
		described := operation.Responses.Value(strconv.Itoa(status))
		if status >= 400 {
			described = operation.Responses.Default()
		}
		if err := described.Value.Content.Get("application/json").Schema.Value.VisitJSON(got); err != nil || got["total"] == 0.0 {
			t.Errorf("%s %s: %v in %v", method, route, err, got)
		}
		tried[method+" /api/v1"+strings.NewReplacer("{", ":", "}", "").Replace(route)] = true
		made, _ := got["id"].(string)
		return made
	}

	ask := try("POST", "/asks", "", object{"target": request("run"), "message": "for a deadline"}, 201)
	try("POST", "/asks", "", object{"target": request("run"), "message": "for a deadline"}, 200)
	try("POST", "/asks/{id}/answer", ask, object{"answer": "keep", "reason": "training"}, 200)
	try("DELETE", "/asks/{id}", try("POST", "/asks", "", object{"target": request("novel"), "message": "please"}, 201), "", 200)
	try("GET", "/asks/{id}", ask, "", 200)
	try("GET", "/asks", "", "", 200)
	action := try("POST", "/actions", "", verb("reset", request("run")), 202)
	try("POST", "/actions", "", verb("reset", request("dead")), 409)
	try("GET", "/fleet/projects/{project}/locations/{zone}/{collection}/{id}", "run", "", 200)
	try("GET", "/lookup?name=novel&wait=running&timeout=0s", "", "", 200)
	try("GET", "/lookup?name=dead", "", "", 200)
	try("GET", "/ssh-config", "", "", 200)
	try("GET", "/actions/{id}", action, "", 200)
	try("POST", "/actions/{id}/abandon", action, "", 200)
	try("POST", "/import", "", "gcloud compute tpus queued-resources create x --zone=us-east5-a --accelerator-type=v6e-8 --nonsense", 200)
	for route, body := range map[string]object{"/keep-alives": {"target": request("run"), "perDay": 3}, "/leases": {"target": request("run"), "until": "2d"}, "/races": race("racer", zone, otherZone)} {
		id := try("POST", route, "", body, 201)
		try("GET", route, "", "", 200)
		try("GET", route+"/{id}", id, "", 200)
		try("DELETE", route+"/{id}", id, "", 200)
		try("GET", route+"/{id}", "nothing", "", 404)
	}
	w.optionsOnceRead("chips=8", func(all []option) bool { return len(all) > 0 })
	try("GET", "/options?chips=8&id=new", "", "", 200)
	for _, route := range []string{"/fleet?deleted=true", "/queued-resources", "/nodes?deleted=true", "/sources", "/capacity", "/capacity?source=compute", "/actions?limit=2"} {
		try("GET", route, "", "", 200)
	}

	server, err := handlers.New(context.Background(), handlers.Options{Store: w.db, Log: slog.Default()})
	must(t, err)
	routes := slices.DeleteFunc(server.Routes(), func(route string) bool { return !strings.Contains(route, " /api/") })
	equal(t, slices.Sorted(maps.Keys(tried)), slices.Sorted(slices.Values(routes)))
}
