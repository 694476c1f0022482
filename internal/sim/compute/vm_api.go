package compute

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"
)

func (e *Engine) insertVM(c *Call) (*operation, *Error) {
	body, refusal := decode[vmBody](c.body)
	if refusal != nil {
		return nil, refusal
	}
	props, zone := &body.properties, c.scope.name()
	refusal = cmp.Or(checkName(body.Name), checkProperties(props, "resource"), checkLinks(props, c.scope), checkWait(body))
	if refusal != nil {
		return nil, refusal
	}
	props.fillDefaults()
	if refusal := cmp.Or(e.checkMachine(c.scope.project, zone, props), checkScheduling(props), c.checkFree()); refusal != nil {
		return nil, refusal
	}
	b := &batch{project: c.scope.project, props: props, machine: machineNamed(lastPart(props.MachineType)), zones: []string{zone}, status: statusProvisioning}
	if props.Scheduling.Model == modelFlex {
		b.status = statusPending
	}
	v := e.newVM(b, c.scope, body.Name, 0)
	v.protected, b.insert = body.DeletionProtection, e.begin("insert", &v.meta)
	describeRequest(b.insert.event, props)
	e.schedule(&b.step, e.host.Timing().Admit, func() { e.admit(b, body.Params.ValidFor.value()) })
	return b.insert, nil
}

// checkLinks holds a VM to links for its machine and disk types, where a template takes bare names.
func checkLinks(p *properties, zone *scope) *Error {
	if !strings.Contains(p.MachineType, zone.path+"/machineTypes/") {
		return invalid("resource.machineType", p.MachineType, "The URL is malformed, or is of another zone.")
	}
	for _, d := range p.Disks {
		if d.Params.Type != "" && !strings.Contains(d.Params.Type, zone.path+"/diskTypes/") {
			return invalid("resource.disks[0].initializeParams.diskType", d.Params.Type, "The URL is malformed, or is of another zone.")
		}
	}
	return nil
}

func checkWait(body vmBody) *Error {
	const field = "resource.params.requestValidForDuration"
	switch wait := body.Params.ValidFor.value(); {
	case wait == 0:
		return nil
	case body.Scheduling.Model != modelFlex:
		return invalid(field, strconv.Itoa(int(wait.Seconds())), "It is only supported with the FLEX_START provisioning model.")
	case wait < 90*time.Second || wait > 2*time.Hour:
		return invalid(field, strconv.Itoa(int(wait.Seconds())), "It must be 0, or between 90 and 7200 seconds.")
	}
	return nil
}

func (c *Call) checkFree() *Error {
	if _, taken := c.scope.table(c.kind).byName[c.id]; taken {
		return alreadyExists(c.relative())
	}
	return nil
}

// target returns the resource that a call names.
func target[T resource](e *Engine, c *Call) (T, *Error) {
	r, ok := find[T](c.scope, c.kind, c.id)
	if !ok || !e.visible(r) {
		return r, notFound(c.relative())
	}
	return r, nil
}

func (v *vm) inSlice() bool { return v.batch.group != nil && v.batch.group.topology() != "" }

func (e *Engine) deleteVM(c *Call) (*operation, *Error) {
	v, refusal := target[*vm](e, c)
	switch {
	case refusal != nil:
		return nil, refusal
	case v.protected:
		return nil, invalid("resource.deletionProtection", "true", "Resource cannot be deleted if it's protected against deletion.")
	}
	op, b := e.begin("delete", &v.meta), v.batch
	if len(b.vms) > 1 && !b.leaving {
		e.after(e.host.Timing().Delete, func() {
			e.loseMember(v)
			e.finish(op, nil)
		})
		return op, nil
	}
	b.deletes = append(b.deletes, op)
	e.dismiss(b, e.host.Timing().Delete)
	return op, nil
}

func (e *Engine) resetVM(c *Call) (*operation, *Error) {
	v, refusal := target[*vm](e, c)
	switch {
	case refusal != nil:
		return nil, refusal
	case v.inSlice():
		return e.refuse(c, unsupported("Reset is not supported for instances of a multi-host TPU slice."))
	case v.status != statusRunning:
		return nil, NotReady(v.relative())
	}
	e.reboot(v)
	// A VM stays RUNNING through a reset, so only the operation tells of it.
	return e.finishAfter(e.host.Timing().Reset, e.begin("reset", &v.meta)), nil
}

func (e *Engine) refusePowerChange(c *Call) (*operation, *Error) {
	v, refusal := target[*vm](e, c)
	switch {
	case refusal != nil:
		return nil, refusal
	case v.batch.machine.chips == 0:
		return nil, failure(http.StatusNotImplemented, "notImplemented", "", "The simulator does not %s VMs without TPUs.", c.verb())
	}
	return e.refuse(c, unsupported("The "+c.verb()+" operation is not supported for instances with TPUs."))
}
