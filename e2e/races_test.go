package e2e

import (
	"testing"
	"time"

	"tpuboard/internal/sim"
)

// These are the narrow ways in which Google's own races could make an action lie about its result.

const createCall = "queuedResources.create"

func TestGuarantee5A404ForANewRequestDoesNotEndItsDelete(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	w.cloud.Inject(sim.Fault{Method: "queuedResources.get", Error: sim.NotFound(request("run")), Times: 1})
	w.wantStatus(w.submit(forceDelete("run")), "succeeded", "")
	equal(t, w.cloud.State(request("run")), "")
}

func TestGuarantee5ACreateIsNotRepeatedWhileItsOperationCannotBeLookedFor(t *testing.T) {
	w := running(t)
	w.cloud.SetQuirks(sim.Quirks{IgnoreRequestID: true})
	w.deafen()
	release := w.hold(sim.Fault{Method: createCall, After: true})
	sent := w.submit(create("run"))
	eventually(t, "it is made", func() bool { return w.applied(createCall) == 1 })
	w.stop()
	release()
	w.cloud.Advance(time.Second)
	must(t, w.cloud.Remove(request("run")))
	w.cloud.Inject(sim.Fault{Method: "operations.list", Error: sim.Unavailable(), Times: 2})
	w.start()
	eventually(t, "its operation is found", func() bool { return w.action(sent.ID).Operation != "" })
	equal(t, w.applied(createCall), 1)
}

func TestGuarantee5A409ForOurOwnCreateIsASuccess(t *testing.T) {
	w := running(t)
	w.cloud.SetQuirks(sim.Quirks{HiddenAfterCreate: 10 * step, ForgetOperations: true, IgnoreRequestID: true})
	w.cloud.Inject(sim.Fault{Method: createCall, After: true, Error: &sim.Status{Code: 6, Message: "already exists"}, Times: 1})
	w.wantStatus(w.submit(create("run")), "succeeded", "")
	equal(t, w.applied(createCall), 1)
}

func TestGuarantee5SomeoneElsesCreateIsNotOurSuccess(t *testing.T) {
	w := running(t)
	w.cloud.Inject(sim.Fault{Method: createCall, Drop: true})
	sent := w.submit(create("run"))
	eventually(t, "it is sent", func() bool { return w.cloud.CallCount(createCall) > 0 })
	w.put(sim.Seed{Name: request("run")})
	w.wantStatus(sent, "failed", "exists")
	equal(t, w.find("run").Owner, "")
}

func TestGuarantee5OneErrorAfterLongDowntimeLosesNoResult(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	sent := w.submit(forceDelete("run"))
	eventually(t, "it is sent", func() bool { return w.action(sent.ID).Operation != "" })
	w.stop()
	w.cloud.Advance(4 * time.Hour)
	w.cloud.Inject(sim.Fault{Method: "operations.get", Error: sim.Unavailable(), Times: 1})
	w.start()
	w.wantStatus(sent, "succeeded", "")
}
