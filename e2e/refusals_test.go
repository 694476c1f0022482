package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"

	"tpuboard/internal/sim"
	"tpuboard/store"
)

func TestAClearRefusalIsAFailureAndGooglesTextIsAlwaysKept(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	for _, c := range []struct {
		status       *sim.Status
		result, kind string
	}{{sim.Aborted(), "failed", "state"}, {&sim.Status{Code: 13, Message: "it broke [EID: 0x1f]"}, "unknown", "unavailable"}} {
		w.cloud.Inject(sim.Fault{Method: "queuedResources.reset", Error: c.status, Times: 1})
		contains(t, w.wantStatus(w.submit(verb("reset", request("run"))), c.result, c.kind).Error.Message, c.status.Message)
		contains(t, w.textAt(pageOf("run"), ".callout .quoted"), c.status.Message)
	}
	equal(t, w.cloud.CallCount("queuedResources.reset"), 2)
}

func TestAFailedRequeueSaysEverywhereThatTheOriginalIsGone(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), State: "FAILED"})
	w.cloud.SetQuota(project, zone, "v6e", "on-demand", 4)
	failed := w.wantStatus(w.submit(verb("requeue", request("run"))), "failed", "quota")
	contains(t, failed.Error.Message, "original request is deleted")
	for _, path := range []string{"/", pageOf("run"), "/activity", "/activity.csv"} {
		contains(t, w.do(http.MethodGet, path, "").body, " is deleted")
	}
}

// stall holds an action at its fresh read, which comes before any call.
func (w *world) stall(submit func()) (release func()) {
	w.t.Helper()
	before := w.cloud.CallCount("queuedResources.get")
	release = w.hold(sim.Fault{Method: "queuedResources.get"})
	submit()
	eventually(w.t, "the action reads its target", func() bool { return w.cloud.CallCount("queuedResources.get") > before })
	return release
}

func TestGuarantee5ARestoredDatabaseSendsNothingTwice(t *testing.T) {
	backup := func(w *world, to string) { must(w.t, store.Backup(w.t.Context(), w.dbPath, to)) }
	plainCopy := func(w *world, to string) {
		w.stop()
		content, err := os.ReadFile(w.dbPath)
		must(w.t, err)
		must(w.t, os.WriteFile(to, content, 0o600))
		w.start()
	}
	for name, c := range map[string]struct {
		copy         func(*world, string)
		intent       object
		method       string
		forget       bool
		result, kind string
	}{
		"reset":                   {backup, verb("reset", request("run")), "queuedResources.reset", false, "unknown", "unavailable"},
		"reset, with no trace":    {backup, verb("reset", request("run")), "queuedResources.reset", true, "unknown", "unavailable"},
		"reset, by a copied file": {plainCopy, verb("reset", request("run")), "queuedResources.reset", false, "unknown", "unavailable"},
		"create":                  {backup, create("new"), createCall, true, "succeeded", ""},
		"requeue":                 {backup, verb("requeue", request("dead")), createCall, true, "succeeded", ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := running(t, sim.Seed{Name: request("run")}, sim.Seed{Name: request("dead"), State: "FAILED"})
			var pending action
			release := w.stall(func() { pending = w.submit(c.intent) })
			older := filepath.Join(t.TempDir(), "older.db")
			c.copy(w, older)
			release()
			w.wantStatus(pending, "succeeded", "")
			w.stop()

			w.cloud.SetQuirks(sim.Quirks{IgnoreRequestID: true, ForgetOperations: c.forget, DropLabels: true})
			w.cloud.Advance(10 * time.Minute)
			w.dbPath = older
			w.start().wantStatus(pending, c.result, c.kind)
			equal(t, w.cloud.CallCount(c.method), 1)
		})
	}
}

func TestGuarantee7WhatAReclaimPromisedIsCheckedAgainBeforeEachCall(t *testing.T) {
	w := running(t, sim.Seed{Name: request("before-the-click"), State: "FAILED"}, sim.Seed{Name: request("after-the-click"), State: "FAILED"},
		sim.Seed{Name: request("unwanted"), State: "FAILED"})
	form := url.Values{"verb": {"delete"}, "reclaim": {"on"}, "batch": {uuid.NewString()}}
	for _, pick := range w.page("/reclaim").Find("[name=idle]").EachIter() {
		form.Add("idle", pick.AttrOr("value", ""))
	}
	keep := func(id string) {
		equal(t, w.postJSON("/keep-alives", object{"target": request(id), "grace": "1h"}).status, http.StatusCreated)
	}
	keep("before-the-click")
	release := w.stall(func() { equal(t, w.post("/bulk/run", form).status, http.StatusSeeOther) })
	keep("after-the-click")
	release()
	for _, a := range w.actions() {
		w.finished(a)
	}
	equal(t, ids(w.requests("")), []string{"after-the-click", "before-the-click"})
}

func TestGuarantee7ADeleteOfWhatRanNothingSparesANodeThatHasAppeared(t *testing.T) {
	w := running(t)
	w.cloud.Inject(sim.Fault{Method: "nodes.list", Zone: "-", Omit: node("run")})
	w.put(sim.Seed{Name: request("run")})
	must(t, w.cloud.Fail(request("run"), 13, "internal", true))
	eventually(t, "it fails", w.sees("run", "FAILED"))
	w.wantStatus(w.submit(verb("delete", request("run"))), "failed", "state")
	equal(t, w.cloud.CallCount("queuedResources.delete"), 0)
}

func TestProtectionStopsMaintenanceAndAForcedRequeue(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Slices: 2})
	must(t, w.cloud.ScheduleMaintenance(node("run-0"), 24*time.Hour))
	must(t, w.cloud.LoseNode(node("run-1")))
	equal(t, w.post(pageOf("run")+"/edit", url.Values{"protected": {"on"}}).status, http.StatusSeeOther)
	w.refused(verb("maintain", request("run")), http.StatusForbidden, "permission")
	w.refused(object{"verb": "requeue", "target": request("run"), "force": true}, http.StatusForbidden, "permission")
}
