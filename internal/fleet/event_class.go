package fleet

// EventClass is a kind of event as people ask for it. The steps in between, such as provisioning, have none.
type EventClass string

const (
	ClassPreempted   EventClass = "preempted"
	ClassStarted     EventClass = "started"
	ClassFailed      EventClass = "failed"
	ClassEnded       EventClass = "ended" // in any other way, or stopped
	ClassCreated     EventClass = "created"
	ClassDeleted     EventClass = "deleted"
	ClassHealth      EventClass = "health"
	ClassMaintenance EventClass = "maintenance"
)

func EventClasses() []EventClass {
	return []EventClass{ClassPreempted, ClassStarted, ClassFailed, ClassEnded, ClassCreated, ClassDeleted, ClassHealth, ClassMaintenance}
}

// Is reports whether the event is of a class. One that is first seen running is both created and started.
func (e Event) Is(class EventClass) bool {
	inState := e.Kind == StateChanged || e.Kind == Appeared
	switch class {
	case ClassPreempted:
		return e.endsRun() && e.Cause == Preempted || e.Kind == ShortfallChanged && e.To == string(NodesPreempted)
	case ClassStarted:
		return inState && e.Stage == Up && e.FromStage.Phase() != Running
	case ClassFailed:
		return inState && e.Stage == Ended && e.State().HasFailed()
	case ClassEnded:
		return inState && (e.Stage == Stopped || e.Stage == Ended && e.Cause != Preempted && !e.State().HasFailed())
	case ClassCreated:
		return e.Kind == Appeared
	case ClassDeleted:
		return e.Kind == Disappeared
	case ClassHealth:
		return e.Kind == HealthChanged || e.Kind == SymptomSeen || e.Kind == ShortfallChanged && e.To != string(NodesPreempted) || inState && e.Stage == Repairing
	case ClassMaintenance:
		return e.Kind == MaintenanceChanged
	}
	return false
}

// endsRun reports the first step of an end. What begins to end without having run is about to fail, so that does not count.
func (e Event) endsRun() bool {
	from := e.FromStage.Phase()
	return e.Kind == StateChanged && (from == Running && e.Stage.Phase() != Running || e.Stage == Ended && from != Dead)
}
