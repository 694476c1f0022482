package compute

import (
	"time"

	"tpuboard/internal/sim/history"
)

const maintenanceWindow = 4 * time.Hour

func (e *Engine) scheduleMaintenance(v *vm, in time.Duration) {
	start, b := e.host.Now().Add(in).Truncate(time.Second), v.batch
	name := b.machine.family.name
	v.maintenance = &maintenance{
		Type: "SCHEDULED", Status: statusPending, Reasons: []string{"PLANNED_UPDATE"},
		CanReschedule: name == "tpu7x" || name == "v5p" || (name == "v6e" && b.chips() >= 8),
		Start:         utcStamp(start), LatestStart: utcStamp(start), End: utcStamp(start.Add(maintenanceWindow)),
	}
	e.log(history.System, "compute.instances.upcomingMaintenance", &v.meta, e.host.Now()).Finish(e.host.Now(), nil)
	e.schedule(&v.upkeep, in, func() { e.startMaintenance(v) })
}

func (e *Engine) startMaintenance(v *vm) {
	v.maintenance.Status, v.maintenance.CanReschedule = "ONGOING", false
	e.systemEvent(history.Maintenance, v)
	e.setStatus(v, statusRepairing)
	e.schedule(&v.upkeep, e.host.Timing().Maintain, func() {
		e.setStatus(v, v.batch.status)
		v.maintenance, v.started = nil, e.host.Now()
		e.systemEvent("compute.instances.automaticRestart", v)
	})
}

func (v *vm) clearMaintenance() {
	v.upkeep.stop()
	v.maintenance = nil
}

func (v *vm) reschedulable() bool { return v.maintenance != nil && v.maintenance.CanReschedule }

func (e *Engine) maintainVM(c *Call) (*operation, *Error) {
	v, refusal := target[*vm](e, c)
	switch {
	case e.host.Quirks().DenyMaintenance:
		return nil, Forbidden(c.Permission(), c.Project)
	case refusal != nil:
		return nil, refusal
	case !v.reschedulable():
		return nil, unsupported("There is no reschedulable upcoming maintenance.")
	}
	for _, member := range v.batch.vms {
		if member == v || (member.reschedulable() && !e.host.Quirks().MaintainOneVM) {
			e.startMaintenance(member)
		}
	}
	return e.finishAfter(e.host.Timing().Admit, e.begin("performMaintenance", &v.meta)), nil
}
