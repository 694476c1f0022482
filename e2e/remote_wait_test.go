package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestWaitFollowsARaceToADelayedWinnerOfAnotherIDAndSource(t *testing.T) {
	w := withCompute(t)
	w.cloud.SetCapacity(zone, "v6e", 0)
	w.cloud.SetCapacity(otherZone, "v6e", 0)
	slice := createSliceBody("fallback", "spot")
	started := decode[rule](t, w.postJSON("/races", object{"queuedResourceId": "big", "entrants": []object{
		{"target": requestIn(project, otherZone, "first"), "spec": spec("v6e-8"), "after": "1s"},
		{"target": slice["target"], "spec": slice["spec"], "after": "2s"},
	}}), http.StatusCreated)
	names := []string{"big", started.ID, "first", requestIn(project, otherZone, "first")}
	var waits []*remoteCall
	for _, name := range names {
		call := w.startWait(name)
		eventually(t, "it waits for what does not exist yet", call.says("Not requested yet"))
		waits = append(waits, call)
	}
	w.wantExit(w.ips("big"), 1, "", "no winner yet", "tpuboard wait big")

	release := w.hold(sim.Fault{Method: "queuedResources.delete"})
	w.cloud.Advance(time.Second)
	w.until("the first option waits", w.sees("first", "WAITING_FOR_RESOURCES"))
	w.cloud.SetCapacity(zone, "v6e", 1000)
	w.cloud.Advance(time.Second)
	for _, call := range waits {
		w.until("the wait ends", call.ended)
		w.wantExit(call.outcome(), 0, sliceTarget("fallback")+"\n")
	}
	equal(t, w.find("first").State, "WAITING_FOR_RESOURCES")
	for _, name := range names {
		w.wantWorkers(name, sliceTarget("fallback"), 4)
	}
	release()
	w.until("the race is over", func() bool { return get[list[rule]](w.site, "/races").Total == 0 })
	for _, name := range append(names, "fallback", " BIG\n") {
		w.wantWorkers(name, sliceTarget("fallback"), 4)
	}
}

func TestWaitFollowsARaceThatRacesAgain(t *testing.T) {
	w := running(t)
	w.cloud.SetCapacity(otherZone, "v6e", 0)
	spot := spec("v6e-8")
	spot["spot"] = object{}
	other := requestIn(project, otherZone, "run")
	decode[rule](t, w.postJSON("/races", object{"again": true, "entrants": []object{{"target": request("run"), "spec": spot}, {"target": other, "spec": spot}}}), http.StatusCreated)
	first := w.startWait("run")
	w.until("the first round is won", func() bool { return first.ended() && w.cloud.State(other) == "" })
	w.wantExit(first.outcome(), 0, request("run")+"\n")

	w.cloud.SetCapacity(zone, "v6e", 0)
	must(t, w.cloud.Preempt(request("run")))
	eventually(t, "the preemption is seen", func() bool { return w.ips("run").code == 1 })
	second := w.startWait("run")
	w.cloud.SetCapacity(otherZone, "v6e", 8)
	w.until("the second round is won", second.ended)
	w.wantExit(second.outcome(), 0, other+"\n")
	w.wantWorkers("run", other, 1)
}

func TestWaitEndsWithOneWhenNothingWillBringItBack(t *testing.T) {
	w := running(t, sim.Seed{Name: request("lost"), Tier: "spot", State: "SUSPENDED"}, sim.Seed{Name: request("broken"), State: "FAILED"})
	w.wantExit(w.startWait("lost").outcome(), 1, "", "was preempted")
	w.wantExit(w.startWait("broken").outcome(), 1, "", "has failed")
	w.wantExit(w.startWait("typo").outcome(), 1, "", "Nothing is named typo", "tpuboard ls")
	w.wantExit(w.startWait(request("typo")).outcome(), 1, "", "Nothing is named")

	w.cloud.SetQuota(project, zone, "v6e", "on-demand", 0)
	w.cloud.SetQuota(project, otherZone, "v6e", "on-demand", 0)
	w.wantStatus(w.submit(create("refused")), "failed", "quota")
	w.wantExit(w.startWait("refused").outcome(), 1, "", "could not be created")
	decode[rule](t, w.postJSON("/races", race("hopeless", zone, otherZone)), http.StatusCreated)
	call := w.startWait("hopeless")
	w.until("the race fails", call.ended)
	w.wantExit(call.outcome(), 1, "", "no option started", "quota")
}

func TestWaitFollowsAnAutoRequeueWhileNothingHasTheName(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Tier: "spot", Type: "v6e-16"})
	decode[rule](t, w.postJSON("/keep-alives", object{"target": request("run"), "grace": "0s"}), http.StatusCreated)
	release := w.hold(sim.Fault{Method: createCall})
	must(t, w.cloud.Preempt(request("run")))
	eventually(t, "the preemption is seen", func() bool { return w.ips("run").code == 1 })
	early := w.startWait("run")
	w.until("it is deleted, and not made yet", func() bool { return w.cloud.CallCount(createCall) > 0 && w.find("run").ID == "" })
	late := w.startWait("run")
	eventually(t, "the late one waits", late.says("Requeue"))
	between := w.do(http.MethodGet, "/api/v1/fleet/"+request("run")+"?wait=running&timeout=1ms", "")
	equal(t, []any{between.status, between.header.Get("Retry-After")}, []any{http.StatusNotFound, "1"})
	release()
	for _, call := range []*remoteCall{early, late} {
		w.until("it runs again", call.ended)
		w.wantExit(call.outcome(), 0, request("run")+"\n")
	}
	w.wantWorkers("run", request("run"), 4)
}

func TestWaitOutlastsARestartAndNeverTrustsStaleData(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	w.address = strings.TrimPrefix(w.url, "http://")
	target, err := url.Parse(w.url)
	must(t, err)
	relay := httputil.NewSingleHostReverseProxy(target)
	relay.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy := httptest.NewServer(relay)
	t.Cleanup(proxy.Close)

	w.cloud.SetUnreachable(project, zone, true)
	eventually(t, "it is stale", func() bool { return w.find("run").Stale })
	w.wantExit(w.ips("run"), 1, "", "stale")
	direct, proxied := w.startWait("run"), site{t: t, url: proxy.URL, token: w.token}.startWait("run")
	eventually(t, "both wait", func() bool { return direct.says("stale")() && proxied.says("stale")() })
	w.stop()
	eventually(t, "both notice", func() bool { return direct.says("Cannot reach")() && proxied.says("answered 502")() })

	w.cloud.Advance(time.Hour)
	w.cloud.SetUnreachable(project, zone, false)
	w.put(sim.Seed{Name: request("meanwhile")})
	release := w.hold(sim.Fault{Method: "queuedResources.list"})
	w.start()
	unseen := w.startWait("meanwhile")
	eventually(t, "it is back, with old data", func() bool {
		return strings.Count(direct.errs.String(), "is stale") == 2 && strings.Count(proxied.errs.String(), "is stale") == 2 && unseen.says("still reading")()
	})
	release()
	w.wantExit(direct.outcome(), 0, request("run")+"\n")
	w.wantExit(proxied.outcome(), 0, request("run")+"\n")
	w.wantExit(unseen.outcome(), 0, request("meanwhile")+"\n")
}

func TestWaitFollowsASliceThatIsRequeuedInPlace(t *testing.T) {
	w, slice := withCompute(t), sliceTarget("run")
	w.madeAndRunning(createSliceBody("run", "spot"))
	before := w.workersOf(slice)
	decode[rule](t, w.postJSON("/keep-alives", object{"target": slice}), http.StatusCreated)
	must(t, w.cloud.Preempt(slice))
	w.until("the preemption is seen", func() bool { return w.ips("run").code == 1 })
	call := w.startWait("run")
	w.until("it runs again", call.ended)
	w.wantExit(call.outcome(), 0, slice+"\n")
	w.wantWorkers("run", slice, 4)
	lacks(t, fmt.Sprint(w.workersOf(slice)), before[0].Node)
}

func TestWaitFollowsARequestThatIsWidenedIntoARaceMeanwhile(t *testing.T) {
	w := newWorld(t)
	w.cloud.SetCapacity(zone, "v6e", 0)
	w.put(sim.Seed{Name: request("run"), State: "WAITING_FOR_RESOURCES"})
	w.start().synced()
	call, other := w.startWait("run"), requestIn(project, otherZone, "run")
	eventually(t, "it waits", call.says("is waiting"))
	decode[rule](t, w.postJSON("/races", object{"entrants": []object{{"target": request("run")}, {"target": other, "spec": spec("v6e-8")}}}), http.StatusCreated)
	w.until("the other option starts", call.ended)
	w.wantExit(call.outcome(), 0, other+"\n")
	w.wantWorkers("run", other, 1)
}
