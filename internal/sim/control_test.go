package sim_test

import (
	"context"
	"net/http"
	"runtime"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func (w *world) control(action, body string) {
	w.t.Helper()
	w.raw(http.MethodPost, "/control/"+action, body, http.StatusOK)
}

func TestControlSetsLimitsAndTiming(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.control("quota", `{"project":"lab","zone":"`+zone+`","family":"v6e","pool":"preemptible","cores":0}`)
	_, err := w.submit("a", w.spec("v6e-8", `"spot":{}`))
	refused(t, err, 429, "Limit: 0")
	w.control("reservation", `{"project":"lab","zone":"`+zone+`","id":"ours","family":"v6e","chips":8}`)
	w.control("timing", `{"provision":"2m"}`)
	w.create("a", "v6e-8", `"guaranteed":{"reserved":true}`)
	equal(t, w.states(qr("a"), 3), []string{"CREATING", "PROVISIONING", "PROVISIONING", "ACTIVE"})
	w.control("fail", `{"name":"`+qr("a")+`","error":"compute-quota","quota":"FIREWALLS","keepNodes":true}`)
	contains(t, w.request("a").State.FailedData.Error.Message, "You have reached FIREWALLS limit. Please request an increase")
	equal(t, w.State(node("a")), "READY")
}

func TestControlLaysQuirksOverThePresentOnes(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	list := func(status int) { w.raw(http.MethodGet, "/v2/"+everywhere+"/nodes", "", status) }
	w.control("quirks", `{"harsh":true,"hiddenAfterCreate":"90s"}`)
	list(400)
	w.control("quirks", `{"refuseWildcard":false}`)
	list(200)
	w.raw(http.MethodPost, "/control/quirks", `{"refuseWildcard":true,"lingerState":"ASLEEP"}`, 400)
	list(200)
	op := w.create("a", "v6e-8", "")
	w.Advance(89 * time.Second)
	w.raw(http.MethodGet, "/v2/"+qr("a"), "", 404)
	equal(t, w.poll(op).Done, false)
	w.control("quirks", `{"reset":true}`)
	equal(t, w.finish(w.submit("b", w.spec("v6e-8", ""))).Error, nil)
}

func TestControlInjectsErrors(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	const list = "/v2/" + here + "/nodes"
	for _, c := range []struct {
		fields string
		status int
		text   string
	}{
		{`"error":"aborted"`, 409, `"ABORTED"`},
		{`"error":"api-disabled"`, 403, "projects/" + sim.ProjectNumber("lab")},
		{`"error":"api-disabled","consumer":"billing"`, 403, `"consumer":"projects/billing"`},
		{`"error":"compute-quota"`, 429, "You have reached IN_USE_ADDRESSES limit."},
		{`"error":"no-queue","type":"v5p-8"`, 403, `into this queue for accelerator type \"v5p-8\" in location ` + zone},
		{`"error":"outside-perimeter"`, 403, "SECURITY_POLICY_VIOLATED"},
		{`"error":"rate-limited"`, 429, "Maximum number of CreateNode requests per minute"},
		{`"error":"scope-insufficient"`, 403, "ACCESS_TOKEN_SCOPE_INSUFFICIENT"},
		{`"error":"service-agent-denied"`, 403, "access the customer project"},
		{`"error":"zero-quota"`, 429, "Limit: 0 in region us-east5."},
		{`"code":9,"message":"not now"`, 400, "not now"},
		{`"error":{"code":14,"message":"later"}`, 503, "later"},
	} {
		w.control("fault", `{"method":"nodes.list","project":"lab","zone":"`+zone+`","times":1,`+c.fields+`}`)
		contains(t, w.raw(http.MethodGet, list, "", c.status), c.text)
		w.read(list)
	}
	w.control("fault", `{"error":"unavailable"}`)
	w.control("fault", `{"inOperation":true,"error":"no-queue"}`)
	w.raw(http.MethodGet, list, "", 503)
	w.control("clear-faults", "")
	equal(t, w.finish(w.submit("a", w.spec("v6e-8", ""))).Error, nil)
}

func TestDelayHoldsACallUntilItsCallerLeaves(t *testing.T) {
	for after, want := range map[string]string{"false": "FAILED", "true": "DELETING"} {
		w := newWorld(t, sim.Quirks{})
		w.ok(w.Put(sim.Seed{Name: qr("a"), State: "FAILED"}))
		w.control("fault", `{"delay":"1h","after":`+after+`}`)
		ctx, leave := context.WithCancel(t.Context())
		done := make(chan error, 1)
		go func() {
			_, err := w.api.QueuedResources.Delete(qr("a")).Context(ctx).Do()
			done <- err
		}()
		for len(w.Calls("")) == 0 || w.State(qr("a")) != want {
			runtime.Gosched()
		}
		leave()
		equal(t, <-done != nil, true)
		w.server.Close() // It waits for the handler.
		equal(t, w.State(qr("a")), want)
	}
}

func TestDelayedCallIsAnswered(t *testing.T) {
	const delay = 20 * time.Millisecond
	w := newWorld(t, sim.Quirks{})
	w.Inject(sim.Fault{Delay: delay})
	began := time.Now()
	w.read("/v2/" + here + "/nodes")
	equal(t, time.Since(began) >= delay, true)
}

func TestControlSaysWhatIsWrong(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.ok(w.Put(sim.Seed{Name: qr("a"), State: "FAILED"}))
	w.ok(w.Put(sim.Seed{Name: node("lone")}))
	const site = `{"project":"lab","zone":"` + zone + `",`
	for _, c := range [][3]string{
		{"quota", `{}`, "a project id and one zone"},
		{"quota", site + `"family":"v9"}`, "family"},
		{"quota", site + `"family":"v6e","pool":"spot"}`, "pool"},
		{"quota", site + `"family":"v6e","pool":"on-demand"}`, "cores"},
		{"reservation", site + `"family":"v6e","chips":8}`, "an id"},
		{"reservation", site + `"id":"r","family":"v6e","chips":-8}`, "chips"},
		{"fault", `{"times":1}`, "a fault needs"},
		{"fault", `{"error":"gremlins"}`, "rate-limited"},
		{"fault", `{"code":503,"message":"down"}`, "rpc code"},
		{"fault", `{"error":"aborted","code":8}`, "either"},
		{"fault", `{"method":"create","drop":true}`, "queuedResources.create"},
		{"fault", `{"times":-1,"drop":true}`, "times"},
		{"fault", `{"drop":true} {"drop":true}`, "one JSON object"},
		{"clear-faults", `{"method":"nodes.list"}`, "unknown field"},
		{"quirks", ``, "JSON object"},
		{"quirks", `{"dropLabel":true}`, "dropLabel"},
		{"quirks", `{"nodesLinger":"90"}`, "missing unit"},
		{"quirks", `{"omitCreateTime":-1}`, "negative"},
		{"timing", `{"admit":"-1s"}`, "negative"},
		{"fail", `{"name":"` + qr("a") + `"}`, "an error needs"},
		{"lose-node", `{"node":"` + node("lone") + `"}`, "no queued resource"},
		{"preempt-nodes", `{"name":"` + qr("a") + `"}`, "not ACTIVE"},
		{"put", `{"name":"` + qr("b") + `","interfaces":99}`, "interfaces"},
	} {
		contains(t, w.raw(http.MethodPost, "/control/"+c[0], c[1], 400), c[2])
	}
}
