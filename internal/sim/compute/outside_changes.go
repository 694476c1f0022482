package compute

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

func (e *Engine) lookUp(name string) (resource, error) {
	n, err := parseName(name)
	if err != nil {
		return nil, err
	}
	if p := e.projects[n.project]; p != nil {
		if r, ok := p.location(n.location).table(n.kind).byName[n.id]; ok {
			return r, nil
		}
	}
	return nil, fmt.Errorf("%s does not exist", name)
}

// eachBatch acts on those batches of a VM or a group that pass a test, with the VM that was named or else the batch's first.
func (e *Engine) eachBatch(name, state string, test func(*batch) bool, act func(*batch, *vm)) error {
	defer e.edit()()
	r, err := e.lookUp(name)
	if err != nil {
		return err
	}
	var chosen []*vm
	switch r := r.(type) {
	case *vm:
		chosen = append(chosen, r)
	case *group:
		for _, b := range r.batches {
			chosen = append(chosen, b.vms[0])
		}
	}
	chosen = slices.DeleteFunc(chosen, func(v *vm) bool { return v.batch.leaving || !test(v.batch) })
	if len(chosen) == 0 {
		return fmt.Errorf("%s is not %s", name, state)
	}
	for _, v := range chosen {
		act(v.batch, v)
	}
	return nil
}

// Preempt takes back a running VM, its whole slice, or every VM of a group. The termination action decides whether they stop or go.
func (e *Engine) Preempt(name string) error {
	return e.eachBatch(name, Running, (*batch).up, func(b *batch, _ *vm) { e.preempt(b) })
}

// Stop is a person shutting a VM down from inside, which ends its slice too.
func (e *Engine) Stop(name string) error {
	return e.eachBatch(name, Running, (*batch).up, func(b *batch, v *vm) {
		e.systemEvent(eventGuestStop, v)
		e.stop(b)
	})
}

// HostFault breaks a VM's host. The VM and its slice are repaired, unless they are spot.
func (e *Engine) HostFault(name string) error {
	return e.eachBatch(name, Running, (*batch).up, func(_ *batch, v *vm) { e.breakHost(v) })
}

// ScheduleMaintenance announces maintenance of a VM and the rest of its slice, which starts by itself when it is due.
func (e *Engine) ScheduleMaintenance(name string, in time.Duration) error {
	return e.eachBatch(name, Running, (*batch).up, func(b *batch, _ *vm) {
		for _, v := range b.vms {
			e.setStatus(v, b.status)
			e.scheduleMaintenance(v, in)
		}
	})
}

// Grant gives what waits its chips, ignoring quota and capacity.
func (e *Engine) Grant(name string) error {
	return e.eachBatch(name, Waiting, (*batch).pending, func(b *batch, _ *vm) { e.grant(b) })
}

func (e *Engine) grant(b *batch) {
	e.hold(b, b.zones[0])
	e.boot(b)
}

// Resize is a group's owner, such as GKE, changing its size. With wait, the new VMs wait until Grant or SetCapacity.
func (e *Engine) Resize(name string, size int, wait bool) error {
	defer e.edit()()
	r, err := e.lookUp(name)
	if err != nil {
		return err
	}
	g, ok := r.(*group)
	if !ok || g.deleting() || size < 0 || size > maxGroupSize || g.checkSize(size) != nil {
		return fmt.Errorf("%s cannot have the size %d", name, size)
	}
	op := e.record("operation", "compute.instanceGroupManagers.resize", Outsider, &g.meta)
	e.finish(e.audited(op, Outsider), nil)
	g.size = size
	e.fit(g)
	for _, b := range g.batches {
		b.parked = b.parked || (wait && b.status == statusPending)
	}
	return nil
}

// Remove is somebody else's delete, which takes no time. A group's template and policy stay, and a slice that loses a VM fails.
func (e *Engine) Remove(name string) error { return e.RemoveBy(name, Outsider) }

// RemoveBy is Remove, with who the audit log says did it. With "" it has no entry.
func (e *Engine) RemoveBy(name, who string) error {
	defer e.edit()()
	r, err := e.lookUp(name)
	if err != nil {
		return err
	}
	verb := "delete"
	switch r := r.(type) {
	case *group:
		verb = "compute.instanceGroupManagers.delete"
		e.removeGroup(r)
	case *vm:
		if r.batch.group == nil {
			e.discard(r.batch)
		} else {
			e.loseMember(r)
		}
	}
	e.recordOutside(who, verb, r.info())
	return nil
}

// ResetBy is somebody else's reset of a running VM, or of the first VM of each of a group's batches.
func (e *Engine) ResetBy(name, who string) error {
	return e.eachBatch(name, Running, (*batch).up, func(_ *batch, v *vm) {
		e.reboot(v)
		e.recordOutside(who, "reset", &v.meta)
	})
}

func (e *Engine) recordOutside(who, verb string, target *meta) {
	op := e.record("operation", verb, cmp.Or(who, Outsider), target)
	if who != "" {
		e.audited(op, who)
	}
	e.finish(op, nil)
}
