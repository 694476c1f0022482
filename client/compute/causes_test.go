package compute_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

func (w *watch) pollUntilOver(name fleet.Name) {
	w.t.Helper()
	w.pollUntil(name.ID+" has ended", func() bool { return w.row(name).Deleted() || w.row(name).State.Stage == fleet.Ended })
}

func (w *watch) wantRunsEndedBy(name fleet.Name, causes ...fleet.Cause) {
	w.t.Helper()
	var got []fleet.Cause
	for _, run := range w.runs(name) {
		got = append(got, run.EndCause)
	}
	if !slices.Equal(got, causes) {
		w.t.Errorf("the runs of %s ended by %q, want %q; it is %+v", name.ID, got, causes, w.row(name).State)
	}
}

func TestEachEndHasItsCauseAndKeepsIt(t *testing.T) {
	plainAndHarsh(t, func(w *watch) {
		engine, spot := w.cloud.Compute, sim.ComputeSeed{Tier: "spot"}
		timed := sim.ComputeSeed{Tier: "flex-start", RunFor: time.Minute}
		stopMember := func(group string) error { return engine.Stop(engine.Members(group)[0]) }
		cases := []struct {
			name  fleet.Name
			seed  sim.ComputeSeed
			end   func(string) error
			cause fleet.Cause
		}{
			{vmNamed("preempted"), spot, engine.Preempt, fleet.Preempted},
			{vmNamed("vanishes"), sim.ComputeSeed{Tier: "spot", Action: "DELETE"}, engine.Preempt, fleet.Preempted},
			{vmNamed("stopped"), spot, engine.Stop, fleet.ByPerson},
			{vmNamed("deleted"), spot, engine.Remove, fleet.ByPerson},
			{vmNamed("timed"), timed, nil, fleet.ByGoogle},
			{groupNamed(labZone, "preempted-slice"), spot, engine.Preempt, fleet.Preempted},
			{groupNamed(labRegion, "regional"), spot, engine.Preempt, fleet.Preempted},
			{groupNamed(labZone, "stopped-slice"), spot, stopMember, fleet.ByPerson},
			{groupNamed(labZone, "timed-slice"), timed, nil, fleet.ByGoogle},
		}
		for _, c := range cases {
			w.put(c.name, c.seed)
		}
		w.poll()
		for _, c := range cases {
			if c.end != nil {
				w.must(c.end(c.name.String()))
			}
		}
		for _, c := range cases {
			w.pollUntilOver(c.name)
			w.wantRunsEndedBy(c.name, c.cause)
		}
		engine.ForgetOperations()
		w.restart()
		w.poll()
		w.poll()
		for _, c := range cases {
			w.wantRunsEndedBy(c.name, c.cause)
			if e := w.row(c.name); e.State.Cause != c.cause && c.name.ID != "deleted" {
				t.Errorf("after a restart %s is %+v", c.name.ID, e.State)
			}
		}
		if told := w.announced(fleet.TopicPreempted); told != 6 {
			t.Errorf("Google's six endings were announced %d times", told)
		}
	})
}

func TestWhatVanishedWhileNobodyWatchedGetsItsCause(t *testing.T) {
	plainAndHarsh(t, func(w *watch) {
		timed := sim.ComputeSeed{Tier: "flex-start", RunFor: time.Minute}
		vm, slice := w.put(vmNamed("one"), timed), w.put(groupNamed(labZone, "slice"), timed)
		queued := w.put(vmNamed("queued"), sim.ComputeSeed{Tier: "flex-start", State: "waiting", Type: "v5p-8"})
		w.poll()
		w.cloud.Advance(20 * time.Minute)
		w.restart()
		w.poll()
		w.wantState(vm, fleet.Ended, fleet.ByGoogle)
		w.wantState(slice, fleet.Ended, fleet.ByGoogle)
		w.must(w.cloud.Compute.Remove(queued.String()))
		w.poll()
		if !w.row(vm).Deleted() || !w.row(queued).Deleted() || w.row(queued).State.HasFailed() {
			t.Errorf("the VMs are %+v and %+v", w.row(vm).Resource, w.row(queued).Resource)
		}
	})
}

func TestAWaitThatRunsOutIsAFailure(t *testing.T) {
	plainAndHarsh(t, func(w *watch) {
		w.must(w.cloud.Compute.SetCapacity(labZone, "v6e", 0))
		w.post("zones/"+labZone+"/instances", `{"name": "one", "machineType": "zones/us-east5-a/machineTypes/ct6e-standard-4t",
			"disks": [{"boot": true, "initializeParams": {"diskType": "zones/us-east5-a/diskTypes/hyperdisk-balanced",
				"sourceImage": "projects/ubuntu-os-accelerator-images/global/images/family/ubuntu-accel-2204-amd64-tpu-v5e-v5p-v6e"}}],
			"networkInterfaces": [{"network": "global/networks/default"}], "params": {"requestValidForDuration": {"seconds": "120"}},
			"scheduling": {"onHostMaintenance": "TERMINATE", "provisioningModel": "FLEX_START", "instanceTerminationAction": "DELETE", "maxRunDuration": {"seconds": "3600"}}}`)
		w.pollUntilOver(vmNamed("one"))
		w.wantState(vmNamed("one"), fleet.Ended, fleet.Expired)
		if e := w.row(vmNamed("one")); !e.Deleted() || e.Request.Failure == nil || w.announced(fleet.TopicFailed) != 1 || w.announced(fleet.TopicDeleted) != 0 {
			t.Errorf("it is %+v", e.Resource)
		}
	})
}

func (w *watch) post(path, body string) {
	w.t.Helper()
	reply := httptest.NewRecorder()
	w.cloud.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/compute/v1/projects/lab/"+path, strings.NewReader(body)))
	if reply.Code != http.StatusOK {
		w.t.Fatalf("%s: %s", path, reply.Body)
	}
}

func TestALateOperationImprovesAnUnknownCause(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	names := []fleet.Name{w.put(vmNamed("stays"), sim.ComputeSeed{Tier: "spot"}), w.put(groupNamed(labZone, "slice"), sim.ComputeSeed{Tier: "spot"}),
		w.put(vmNamed("vanishes"), sim.ComputeSeed{Tier: "spot", Action: "DELETE"})}
	w.poll()
	w.answer("/operations", http.StatusOK, `{}`)
	for _, name := range names {
		w.must(w.cloud.Compute.Preempt(name.String()))
	}
	for _, name := range names {
		w.pollUntilOver(name)
		w.wantState(name, fleet.Ended, fleet.UnknownCause)
	}
	unexplained := w.announced(fleet.TopicFailed)
	w.interceptWith(nil)
	w.pollUntil("the slice has a cause", func() bool { return w.row(names[1]).State.Cause == fleet.Preempted })
	for _, name := range names {
		w.wantState(name, fleet.Ended, fleet.Preempted)
		w.wantRunsEndedBy(name, fleet.Preempted)
	}
	if unexplained != 3 || w.announced(fleet.TopicFailed) != 3 {
		t.Errorf("three unexplained ends were announced %d times, and then %d", unexplained, w.announced(fleet.TopicFailed))
	}
	if told := w.announced(fleet.TopicPreempted); told != 3 || !w.row(names[2]).Deleted() {
		t.Errorf("three preemptions were announced %d times, and the VM is %+v", told, w.row(names[2]).Resource)
	}
}

func TestWithoutOperationsTheCauseIsUnknown(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	// The earlier VM of this name was preempted, which says nothing of this one.
	w.put(vmNamed("stays"), sim.ComputeSeed{Tier: "spot", State: "preempted"})
	w.cloud.Advance(time.Second)
	stays := w.put(vmNamed("stays"), sim.ComputeSeed{Tier: "spot", State: "stopped"})
	gone := w.put(vmNamed("gone"), sim.ComputeSeed{Tier: "spot"})
	w.poll()
	w.wantState(stays, fleet.Ended, fleet.UnknownCause)
	w.must(w.cloud.Compute.Remove(gone.String()))

	w.answer("/operations", http.StatusServiceUnavailable, `{"error": {"message": "down"}}`)
	w.poll()
	if w.row(gone).Deleted() || !w.stale(gone) {
		t.Error("it was judged while its operations could not be read")
	}
	w.answer("/operations", http.StatusForbidden, `{"error": {"message": "Required 'compute.zoneOperations.list' permission"}}`)
	for range store.CauseGrace/pollInterval + 1 {
		w.poll()
	}
	w.wantRunsEndedBy(gone, fleet.UnknownCause)
	calls := 0
	for range 20 {
		calls += len(w.poll())
	}
	if !w.row(gone).Deleted() || w.stale(gone) || calls > 42 {
		t.Errorf("20 polls made %d calls, and the VM is %+v", calls, w.row(gone).Resource)
	}
}

func TestASliceResizedToNothingAndBackRunsAgain(t *testing.T) {
	plainAndHarsh(t, func(w *watch) {
		engine := w.cloud.Compute
		slice := w.put(groupNamed(labZone, "slice"), sim.ComputeSeed{Tier: "spot", Age: time.Hour})
		resize := "zones/" + labZone + "/instanceGroupManagers/slice/resize?size="
		emptied := func() bool { return w.row(slice).State.Word == "INCOMPLETE" && len(w.row(slice).Nodes) == 0 }
		w.poll()
		key := w.row(slice).Key
		w.must(engine.Preempt(slice.String()))
		w.pollUntilOver(slice)
		w.post(resize+"0", "")
		w.pollUntil("it is empty", emptied)
		w.wantState(slice, fleet.Ended, fleet.Preempted)

		w.must(engine.Resize(slice.String(), 4, true))
		w.pollUntilStage(slice, fleet.Queued)
		since := w.db.Now()
		w.poll()
		w.restart()
		w.poll()
		if e := w.row(slice); !e.StateSince.Equal(since) || e.State.Cause != "" {
			t.Errorf("it waits again since %v, not %v: %+v", e.StateSince, since, e.State)
		}
		w.must(engine.Grant(slice.String()))
		w.pollUntilStage(slice, fleet.Provisioning)
		w.pollUntilStage(slice, fleet.Up)
		if e := w.row(slice); e.Key != key || !e.ShortSince.IsZero() || len(e.Nodes) != 4 || e.Request.WaitReason != nil {
			t.Errorf("it runs again as %+v", e.Resource)
		}
		w.post(resize+"0", "")
		w.pollUntil("it is empty again", emptied)
		w.wantState(slice, fleet.Ended, fleet.ByPerson)
		w.wantRunsEndedBy(slice, fleet.Preempted, fleet.ByPerson)
		if w.announced(fleet.TopicPreempted) != 1 || w.announced(fleet.TopicGranted) != 1 || w.announced(fleet.TopicUnhealthy) != 0 {
			t.Error("it should have announced one preemption and one start")
		}
	})
}

func TestAPoolScalesWithoutAlarm(t *testing.T) {
	plainAndHarsh(t, func(w *watch) {
		pool := w.put(groupNamed(labZone, "pool"), sim.ComputeSeed{Cluster: "c", Pool: 2, Tier: "spot"})
		w.poll()
		w.must(w.cloud.Compute.Resize(pool.String(), 5, true))
		w.poll()
		w.cloud.Advance(2 * fleet.ShortfallGrace)
		w.poll()
		if e := w.row(pool); e.Phase() != fleet.Running || e.Shape.Chips != 8 || e.Health(w.db.Now()).Level >= fleet.Notice {
			t.Errorf("while it grows it is %+v", e.Resource)
		}
		w.must(w.cloud.Compute.Grant(pool.String()))
		w.pollUntil("it has grown", func() bool { return w.row(pool).Shape.Chips == 20 })
		w.must(w.cloud.Compute.Preempt(w.cloud.Compute.Members(pool.String())[0]))
		w.pollUntil("it has lost a VM", func() bool { return w.row(pool).Shape.Chips == 16 })
		w.must(w.cloud.Compute.Resize(pool.String(), 0, false))
		w.pollUntilStage(pool, fleet.Stopped)
		if !w.row(pool).EmptyPool() || w.announced(fleet.TopicPreempted) != 1 || w.announced(fleet.TopicUnhealthy)+w.announced(fleet.TopicFailed) != 0 {
			t.Errorf("it is %+v, after %d preemptions were announced", w.row(pool).Resource, w.announced(fleet.TopicPreempted))
		}
	})
}

func TestADeleteUnderWayIsShown(t *testing.T) {
	plainAndHarsh(t, func(w *watch) {
		for _, name := range []fleet.Name{w.put(vmNamed("one"), sim.ComputeSeed{}), w.put(groupNamed(labZone, "slice"), sim.ComputeSeed{})} {
			w.poll()
			path := "/compute/v1/projects/lab/zones/" + labZone + "/" + string(name.Collection) + "/" + name.ID
			w.cloud.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodDelete, path, nil))
			w.poll()
			w.wantState(name, fleet.Deleting, "")
			w.pollUntilOver(name)
			w.wantRunsEndedBy(name, fleet.ByPerson)
		}
		if left := w.live(); len(left) != 0 {
			t.Errorf("%s is left", left[0].Name)
		}
	})
}

func TestADegradedSliceRunsAndIsAnnouncedAsUnhealthy(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	slice := w.put(groupNamed(labZone, "slice"), sim.ComputeSeed{})
	w.poll()
	w.interceptWith(func(to http.ResponseWriter, r *http.Request) bool {
		reply := httptest.NewRecorder()
		r.Header.Del("Accept-Encoding")
		w.cloud.ServeHTTP(reply, r)
		_, _ = to.Write([]byte(strings.ReplaceAll(reply.Body.String(), `"ACTIVE"`, `"ACTIVE_DEGRADED"`)))
		return true
	})
	w.poll()
	e := w.row(slice)
	if e.State.Word != "ACTIVE_DEGRADED" || e.Phase() != fleet.Running || e.Health(w.db.Now()).Level != fleet.Alarm {
		t.Errorf("it is %+v", e.Resource)
	}
	if w.google.Refusal(slice, e.Facts, fleet.Delete, false) == nil || w.google.Refusal(slice, e.Facts, fleet.Requeue, false) == nil {
		t.Error("it could be ended without force")
	}
	w.interceptWith(nil)
	w.poll()
	if w.announced(fleet.TopicUnhealthy) != 1 || w.announced(fleet.TopicGranted) != 0 || len(w.runs(slice)) != 1 {
		t.Errorf("it had %d runs, and was announced as unhealthy %d times", len(w.runs(slice)), w.announced(fleet.TopicUnhealthy))
	}
}
