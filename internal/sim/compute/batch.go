package compute

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"tpuboard/internal/sim/history"
)

const (
	statusPending      = "PENDING"
	statusProvisioning = "PROVISIONING"
	statusStaging      = "STAGING"
	statusRunning      = "RUNNING"
	statusRepairing    = "REPAIRING"
	statusStopping     = "STOPPING"
	statusTerminated   = "TERMINATED"
)

// batch is VMs that get and lose their hardware together: a slice's, or a single one.
type batch struct {
	project *project
	group   *group // nil for a VM on its own
	props   *properties
	machine machine
	zones   []string // where it may run
	vms     []*vm

	status  string // that of its VMs, but for maintenance
	since   time.Time
	leaving bool   // its VMs are being deleted
	parked  bool   // it was seeded as waiting, and stays so until it is let go
	blocked *Error // why it waits
	ends    time.Time

	held, quota *stock
	heldChips   int

	insert      *operation   // of a VM on its own
	deletes     []*operation // that end when it has gone
	request     *resizeRequest
	step, limit timer
}

func (b *batch) chips() int { return len(b.vms) * b.machine.chips }

func (b *batch) up() bool { return b.status == statusRunning || b.status == statusRepairing }

func (b *batch) pending() bool { return b.status == statusPending }

func (b *batch) starting() bool {
	return b.status == statusPending || b.status == statusProvisioning || b.status == statusStaging
}

func (e *Engine) enter(b *batch, status string) {
	b.step.stop()
	e.leaveQueue(b)
	b.status, b.since = status, e.host.Now()
	for _, v := range b.vms {
		e.setStatus(v, status)
		if !b.up() {
			v.clearMaintenance()
		}
	}
}

// enqueue starts a batch if it can, and otherwise makes it wait.
func (e *Engine) enqueue(b *batch) {
	b.blocked = e.claim(b)
	if b.blocked == nil {
		e.boot(b)
		return
	}
	e.waiting = append(e.waiting, b)
}

// boot takes a batch that has its chips to RUNNING.
func (e *Engine) boot(b *batch) {
	b.limit.stop()
	e.enter(b, statusProvisioning)
	b.request.settle("SUCCEEDED")
	half := e.host.Timing().Provision / 2
	e.schedule(&b.step, half, func() {
		e.enter(b, statusStaging)
		e.schedule(&b.step, half, func() { e.run(b) })
	})
}

func (e *Engine) run(b *batch) {
	e.enter(b, statusRunning)
	e.finish(b.insert, nil)
	now := e.host.Now()
	for _, v := range b.vms {
		v.started = now
	}
	if runFor := b.props.Scheduling.MaxRun.value(); runFor > 0 {
		b.ends = now.Add(runFor)
	}
	r, reserved := e.reservationOf(b.project, b.vms[0].scope.name(), b.props)
	if reserved && !r.ends.IsZero() && (b.ends.IsZero() || r.ends.Before(b.ends)) {
		b.ends = r.ends
	}
	if !b.ends.IsZero() {
		e.schedule(&b.limit, b.ends.Sub(now), func() { e.expire(b) })
	}
}

func (b *batch) deletesOnEnd() bool { return b.props.Scheduling.Action == actionDelete }

func (e *Engine) expire(b *batch) {
	event := "compute.instances.deferredStop"
	if b.deletesOnEnd() {
		event = "compute.instances.deferredDelete"
	}
	for _, v := range b.vms {
		e.systemEvent(event, v)
	}
	if g := b.group; g != nil && b.deletesOnEnd() && !e.host.Quirks().KeepSizeAfterExpiry {
		g.size -= len(b.vms)
	}
	e.terminate(b)
}

func (e *Engine) preempt(b *batch) {
	e.recordPreemption(b)
	e.terminate(b)
}

func (e *Engine) recordPreemption(b *batch) {
	told := b.vms
	if e.host.Quirks().OnePreemptionEvent {
		told = told[len(told)-1:]
	}
	for _, v := range told {
		e.systemEvent(eventPreempted, v)
	}
}

// terminate ends a batch by its termination action.
func (e *Engine) terminate(b *batch) {
	if b.deletesOnEnd() {
		e.dismiss(b, e.host.Timing().Suspend)
	} else {
		e.stop(b)
	}
}

func (e *Engine) stop(b *batch) {
	b.limit.stop()
	e.enter(b, statusStopping)
	e.schedule(&b.step, e.host.Timing().Suspend, func() {
		e.halt(b)
		if b.group != nil && b.group.repairs() {
			e.schedule(&b.step, e.host.Timing().StopStart, func() { e.discard(b) })
		}
	})
}

func (e *Engine) halt(b *batch) {
	e.enter(b, statusTerminated)
	b.ends = time.Time{}
	for _, v := range b.vms {
		v.stopped = e.host.Now()
	}
	e.release(b, e.host.Quirks().StoppedHoldQuota)
}

// dismiss deletes a batch's VMs, which takes a while. Those that never had hardware stay PENDING until they go.
func (e *Engine) dismiss(b *batch, takes time.Duration) {
	if b.leaving {
		return
	}
	b.leaving, b.blocked = true, nil
	b.limit.stop()
	b.request.settle("CANCELLED")
	if b.status == statusPending || b.status == statusTerminated {
		e.enter(b, b.status)
	} else {
		e.enter(b, statusStopping)
	}
	e.schedule(&b.step, takes, func() { e.discard(b) })
}

// discard removes a batch at once.
func (e *Engine) discard(b *batch) {
	b.limit.stop()
	e.enter(b, statusTerminated)
	b.request.settle("CANCELLED")
	for _, v := range b.vms {
		drop(v)
		v.past.End(e.host.Now())
		if b.group != nil && b.group.size == 0 && v.scope.zonal() && b.ends.IsZero() {
			e.log(b.project.groupAccount(), "delete", &v.meta, e.host.Now()).Finish(e.host.Now(), nil)
		}
	}
	e.finish(b.insert, failure(http.StatusBadRequest, "", "OPERATION_CANCELED_BY_USER", "The instance was deleted before it was created."))
	for _, op := range b.deletes {
		e.finish(op, nil)
	}
	e.release(b, false)
	if g := b.group; g != nil {
		g.batches = slices.DeleteFunc(g.batches, func(other *batch) bool { return other == b })
		e.afterLoss(g)
	}
}

// admit decides the fate of a VM on its own. Only flex-start can wait.
func (e *Engine) admit(b *batch, waitFor time.Duration) {
	e.enqueue(b)
	if b.blocked == nil {
		return
	}
	giveUp := func() {
		refusal := b.blocked
		if refusal.Code != codeQuota {
			refusal = e.stockout(b)
		}
		if code := e.host.Quirks().ExpiredWaitCode; waitFor > 0 && code != "" {
			refusal = failure(refusal.HTTP, "", code, "The request was not fulfilled in time.")
		}
		e.finish(b.insert, refusal)
		e.discard(b)
	}
	if waitFor == 0 {
		giveUp()
		return
	}
	e.schedule(&b.limit, waitFor, giveUp)
}

// breakHost repairs a batch after a fault of one VM's host. Spot VMs are not restarted.
func (e *Engine) breakHost(v *vm) {
	b := v.batch
	e.systemEvent(history.HostError, v)
	if restart := cmp.Or(b.props.Scheduling.AutomaticRestart, new(true)); !*restart {
		e.stop(b)
		return
	}
	e.enter(b, statusRepairing)
	e.schedule(&b.step, e.host.Timing().Maintain, func() {
		e.enter(b, statusRunning)
		for _, v := range b.vms {
			v.started = e.host.Now()
			e.systemEvent("compute.instances.automaticRestart", v)
		}
	})
}
