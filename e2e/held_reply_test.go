package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptrace"
	"sync"
	"testing"

	"tpuboard/internal/access"
	"tpuboard/internal/sim"
)

type heldReply struct {
	status    int
	Phase     string
	Addresses []workerAddress
}

// holdFor sends a call that waits, and returns once it has been written.
func (s site) holdFor(name string) <-chan heldReply {
	sent, result := make(chan struct{}), make(chan heldReply, 1)
	wrote := sync.OnceFunc(func() { close(sent) })
	ctx := httptrace.WithClientTrace(s.t.Context(), &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { wrote() }})
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url+"/api/v1/fleet/"+name+"?wait=running&timeout=60s", nil)
	must(s.t, err)
	s.present(request, nil)
	go func() {
		var got heldReply
		if response, err := http.DefaultTransport.RoundTrip(request); err == nil {
			got.status = response.StatusCode
			_ = json.NewDecoder(response.Body).Decode(&got)
			response.Body.Close()
		}
		wrote()
		result <- got
	}()
	<-sent
	return result
}

func TestAHundredRepliesAreHeldFromBeforeTheCreateIsListed(t *testing.T) {
	w := running(t)
	w.cloud.SetQuirks(sim.Quirks{HiddenAfterCreate: 3 * step})
	w.submit(create("run"))
	var held []<-chan heldReply
	for range 100 {
		held = append(held, w.holdFor(request("run")))
	}
	w.until("it runs", w.sees("run", "ACTIVE"))
	for _, result := range held {
		got := <-result
		equal(t, []any{got.status, got.Phase, len(got.Addresses)}, []any{http.StatusOK, "running", 1})
	}
}

func TestAHeldReplyEndsWithItsTimeItsResourceOrTheServer(t *testing.T) {
	w := newWorld(t)
	w.cloud.SetCapacity(zone, "v6e", 0)
	w.put(sim.Seed{Name: request("a"), State: "WAITING_FOR_RESOURCES"}, sim.Seed{Name: request("b"), State: "WAITING_FOR_RESOURCES"})
	w.start().synced()
	path := "/fleet/" + request("a")
	equal(t, get[heldReply](w.site, path+"?wait=Running&timeout=10ms").Phase, "waiting")
	for _, query := range []string{"wait=done", "wait=running&timeout=61s", "wait=running&timeout=-1s", "wait=running&timeout=soon"} {
		equal(t, w.do(http.MethodGet, "/api/v1"+path+"?"+query, "").status, http.StatusBadRequest)
	}
	equal(t, (<-w.holdFor(request("typo"))).status, http.StatusNotFound)

	failing, lasting := w.holdFor(request("a")), w.holdFor(request("b"))
	must(t, w.cloud.Fail(request("a"), 8, "no capacity", false))
	equal(t, (<-failing).Phase, "dead")
	w.stop()
	equal(t, (<-lasting).status, http.StatusServiceUnavailable)
}

func TestAHeldReplyEndsWithTheCallersRole(t *testing.T) {
	m := newTeamWith(t, func(w *world) {
		w.cloud.SetCapacity(zone, "v6e", 0)
		w.put(sim.Seed{Name: request("run"), State: "WAITING_FOR_RESOURCES"})
	})
	neighbour := m.as(aNeighbour)
	for _, name := range []string{"run", request("run")} {
		equal(t, neighbour.do(http.MethodGet, "/api/v1/lookup?name="+name, "").status, http.StatusNotFound)
	}
	held := m.as(aViewer).holdFor(request("run"))
	m.polls(1)
	m.db.SetPolicy(&access.Policy{})
	equal(t, (<-held).status, http.StatusForbidden)
}
