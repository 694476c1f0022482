package sim_test

import (
	"net/http"
	"runtime"
	"testing"

	"tpuboard/internal/sim"
)

func TestFaultsChooseTheirCallsAndPlayInOrder(t *testing.T) {
	w := threeZones(t, sim.Quirks{})
	for _, status := range []*sim.Status{sim.RateLimited(), sim.Unauthenticated(), sim.APIDisabled("lab"), sim.Internal()} {
		w.Inject(sim.Fault{Method: "nodes.list", Project: "lab", Zone: "-", Times: 1, Error: status})
	}
	w.read("/v2/" + here + "/nodes")
	w.read("/v2/" + everywhere + "/queuedResources")
	list := "/v2/" + everywhere + "/nodes"
	contains(t, w.raw(http.MethodGet, list, "", 429), "RATE_LIMIT_EXCEEDED")
	contains(t, w.raw(http.MethodGet, list, "", 401), "UNAUTHENTICATED")
	contains(t, w.raw(http.MethodGet, list, "", 403), "SERVICE_DISABLED")
	contains(t, w.raw(http.MethodGet, list, "", 500), "[EID: 0x")
	w.read(list)
	equal(t, w.Calls("")[1], sim.Call{Method: "queuedResources.list", Name: everywhere, Authorization: "Bearer anything", Body: []byte{}})
}

func TestListFaults(t *testing.T) {
	w := threeZones(t, sim.Quirks{})
	remove := w.Inject(sim.Fault{Omit: qr("c")})
	equal(t, w.pages(here, 0), [][]string{{"b", "d"}})
	equal(t, w.request("c").Name, qr("c"))
	remove()

	w.Inject(sim.Fault{LaterPages: true, Times: 1, Error: sim.Unavailable()})
	w.Inject(sim.Fault{LaterPages: true, RepeatToken: true})
	list := w.api.QueuedResources.List(here).PageSize(2)
	first, err := list.Do()
	w.ok(err)
	_, err = list.PageToken(first.NextPageToken).Do()
	refused(t, err, 503, "UNAVAILABLE")
	second, err := list.Do()
	w.ok(err)
	equal(t, second.NextPageToken, first.NextPageToken)
}

func TestLostReplies(t *testing.T) {
	for name, c := range map[string]struct {
		fault sim.Fault
		want  string
	}{
		"error":       {sim.Fault{Error: sim.Unavailable()}, ""},
		"error after": {sim.Fault{Error: sim.Unavailable(), After: true}, "CREATING"},
		"drop":        {sim.Fault{Drop: true}, ""},
		"drop after":  {sim.Fault{Drop: true, After: true}, "CREATING"},
		"truncate":    {sim.Fault{Truncate: true}, "CREATING"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sim.Quirks{})
			w.Inject(c.fault)
			if _, err := w.submit("a", w.spec("v6e-8", "")); err == nil {
				t.Error("the call succeeded")
			}
			equal(t, w.State(qr("a")), c.want)
			equal(t, w.Calls("")[0].Applied, c.want != "")
		})
	}
}

func TestDropIsNotHiddenByTheTransportsRetry(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.read("/v2/" + here + "/nodes")
	w.Inject(sim.Fault{Drop: true, Times: 1})
	if _, _, err := w.try(http.MethodGet, "/v2/"+here+"/nodes", ""); err == nil {
		t.Error("the call succeeded")
	}
}

func TestFaultInOperation(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	w.Inject(sim.Fault{InOperation: true, Error: sim.Stockout(zone)})
	op := w.finish(w.submit("a", w.spec("v6e-8", "")))
	equal(t, op.Error.Code, 8)
	equal(t, w.poll(op).Error.Message, op.Error.Message)
	equal(t, w.State(qr("a")), "")
}

func TestHold(t *testing.T) {
	for after, meanwhile := range map[bool]string{false: "SUSPENDED", true: "DELETING"} {
		w := newWorld(t, sim.Quirks{})
		w.ok(w.Put(sim.Seed{Name: qr("a"), State: "SUSPENDED"}))
		hold, done := make(chan struct{}), make(chan error, 1)
		w.Inject(sim.Fault{Hold: hold, After: after})
		go func() {
			_, err := w.api.QueuedResources.Delete(qr("a")).Do()
			done <- err
		}()
		for len(w.Calls("")) == 0 || w.Calls("")[0].Applied != after {
			runtime.Gosched()
		}
		equal(t, w.State(qr("a")), meanwhile)
		equal(t, len(done), 0)
		close(hold)
		w.ok(<-done)
		equal(t, w.State(qr("a")), "DELETING")
	}
}

func TestControlRoutes(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	control := func(action, body string) string { return w.raw(http.MethodPost, "/control/"+action, body, 200) }
	control("capacity", `{"zone":"`+zone+`","family":"v6e","chips":16}`)
	control("put", `{"name":"`+qr("a")+`","type":"v6e-16","tier":"spot","nodeId":"vm","labels":{"owner":"rl"},"age":"1h"}`)
	control("put", `{"name":"`+qr("b")+`","state":"`+waiting+`"}`)
	control("symptom", `{"node":"`+node("vm")+`","worker":2,"type":"LOW_MEMORY","details":"low"}`)
	control("health", `{"node":"`+node("vm")+`","health":"TIMEOUT","description":"silent"}`)
	control("maintenance", `{"node":"`+node("vm")+`","in":"5h"}`)
	n := w.node("vm")
	equal(t,
		[]string{n.CreateTime, n.Labels["owner"], n.Symptoms[0].SymptomType, n.Health, n.UpcomingMaintenance.WindowStartTime},
		[]string{"2026-03-01T11:00:00Z", "rl", "LOW_MEMORY", "TIMEOUT", "2026-03-01T17:00:00Z"})

	control("preempt", `{"name":"`+qr("a")+`"}`)
	equal(t, control("advance", `{"by":"90s"}`), `{"now":"2026-03-01T12:01:30Z","calls":1}`)
	control("remove", `{"name":"`+qr("a")+`"}`)
	equal(t, []string{w.State(qr("a")), w.State(qr("b"))}, []string{"", "PROVISIONING"})
	control("unreachable", `{"project":"lab","zone":"`+zone+`","down":true}`)
	w.raw(http.MethodGet, "/v2/"+qr("b"), "", 503)

	for action, body := range map[string]string{"advance": `{"for":"1s"}`, "remove": `{"name":"` + qr("a") + `"}`, "capacity": `{}`, "dance": `{}`} {
		w.raw(http.MethodPost, "/control/"+action, body, 400)
	}
}
