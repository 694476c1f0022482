package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

type EventKind string

const (
	Appeared           EventKind = "appeared"
	StateChanged       EventKind = "state"
	HealthChanged      EventKind = "health"
	SymptomSeen        EventKind = "symptom"
	MaintenanceChanged EventKind = "maintenance"
	AddressesChanged   EventKind = "addresses"
	Disappeared        EventKind = "gone"
	ShortfallChanged   EventKind = "shortfall"
	// Resized has a group's shapes, as JSON, in From and To.
	Resized EventKind = "size"
	// ResetOutside comes from the audit log, since a reset need not change any state. See ResetEvent.
	ResetOutside EventKind = "reset"
)

// Event is one observed change. Google keeps no history, so events are the only record of the past.
type Event struct {
	Key         int64
	ResourceKey int64
	Name        Name
	Time        time.Time
	Kind        EventKind
	From, To    string // Google's words
	Detail      string
	// FromStage, Stage and Cause are set for a change of state.
	FromStage, Stage Stage
	Cause            Cause
	// FromCause is not stored. It keeps one end from being announced at each of its steps.
	FromCause Cause
	// Report is the new health, or the last one where Google has stopped reporting any. For a symptom it has its label.
	// For an ending it has the Reason.
	Report HealthReport
	// Witnessed is false when it happened at some unknown point before Time.
	Witnessed bool
	// LastRead is the good read before the one that found it.
	LastRead time.Time
	Origin   Origin
	// By is who brought it about outside tpuboard, where the audit log says.
	By *Caller
}

// Changes lists what differs between two sightings of an incarnation. before is nil for the first.
func Changes(before *Facts, after Facts) []Event {
	var events []Event
	switch {
	case before == nil:
		events = append(events, stateEvent(Appeared, State{}, after))
		before = &Facts{}
	case before.State.MovedOn(after.State):
		events = append(events, stateEvent(StateChanged, before.State, after))
	}
	was, is := before.Node, after.Node
	// A node's first report of being healthy is not news.
	if was.Health != is.Health && (was.Health != "" || is.Report.Level != Fine) {
		events = append(events, Event{Kind: HealthChanged, From: was.Health, To: is.Health, Detail: is.HealthDescription, Report: cmp.Or(is.Report, was.Report)})
	}
	for _, symptom := range is.Symptoms {
		if !slices.ContainsFunc(was.Symptoms, symptom.same) {
			events = append(events, Event{Kind: SymptomSeen, To: symptom.Type, Detail: symptom.Where(), Time: symptom.Time, Report: HealthReport{Text: symptom.Label}})
		}
	}
	// Old addresses are kept, as a log line may be all that someone has of a node.
	if len(was.Workers) > 0 && !slices.Equal(was.Workers, is.Workers) && addresses(was.Workers) != addresses(is.Workers) {
		events = append(events, Event{Kind: AddressesChanged, From: addresses(was.Workers), To: addresses(is.Workers)})
	}
	if from, to := was.Maintenance.status(), is.Maintenance.status(); from != to {
		events = append(events, Event{Kind: MaintenanceChanged, From: from, To: to})
	}
	return events
}

func addresses(workers []Worker) string {
	var all []string
	for _, worker := range workers {
		all = append(all, worker.Addresses()...)
	}
	return strings.Join(all, " ")
}

func (s Symptom) same(other Symptom) bool {
	return s.Type == other.Type && s.Worker == other.Worker && s.Time.Equal(other.Time)
}

// The values of a MaintenanceChanged event. The empty one means that there is none.
const (
	MaintenancePending = "PENDING"
	MaintenanceOngoing = "ONGOING"
)

func (m *Maintenance) status() string {
	switch {
	case m == nil:
		return ""
	case m.Ongoing:
		return MaintenanceOngoing
	}
	return MaintenancePending
}

// stateEvent has as its detail the kind of a failure, or else Google's word for who ended it.
func stateEvent(kind EventKind, from State, to Facts) Event {
	event := Event{Kind: kind, From: from.Word, FromStage: from.Stage, FromCause: from.Cause, To: to.State.Word, Stage: to.State.Stage, Cause: to.State.Cause}
	switch {
	case to.Request.Failure != nil:
		event.Detail = string(to.Request.Failure.Kind)
	case to.State.Cause != "" && !to.State.HasFailed():
		event.Detail = to.Request.Initiator
	}
	return event
}

// State is the one that the event led to.
func (e Event) State() State { return State{e.To, e.Stage, e.Cause} }

// Preempted reports the end of a run by preemption.
func (e Event) Preempted() bool { return e.FromStage.Phase() == Running && e.Cause == Preempted }

// Text describes the event without naming the resource.
func (e Event) Text() string {
	switch e.Kind {
	case Appeared:
		if e.Witnessed && e.State().InQueue() {
			return "Created"
		}
		return "First seen: " + e.stateText()
	case StateChanged:
		return e.stateText()
	case HealthChanged:
		if e.To == "" {
			return "Health no longer reported"
		}
		return e.Report.Text
	case SymptomSeen:
		return headline(e.Report.Text, e.Detail)
	case MaintenanceChanged:
		return map[string]string{MaintenancePending: "Maintenance announced", MaintenanceOngoing: "Maintenance began", "": "Maintenance over"}[e.To]
	case ShortfallChanged:
		if e.To == "" {
			return "All " + e.Name.Source().MachineNoun() + "s are back"
		}
		return Shortfall(e.To).LabelIn(e.Name.Source()) + ", though still active"
	case Resized:
		return resizeText(e)
	case AddressesChanged:
		return "Addresses changed"
	case Disappeared:
		return "Deleted"
	case ResetOutside:
		return "Reset"
	}
	return string(e.Kind)
}

// Headline is Text in the words of the pages, which are the same for every source. Exports keep to Text.
func (e Event) Headline() string {
	switch {
	case e.Kind == ShortfallChanged && e.To != "":
		return Shortfall(e.To).LabelIn(e.Name.Source())
	case e.Kind != StateChanged && e.Kind != Appeared, !e.State().Known():
		return e.Text()
	case e.Kind == Appeared && e.Witnessed && e.Stage.Phase() == Waiting:
		return "Created"
	case e.Kind == Appeared:
		return "First seen: " + e.stateHeadline()
	case e.Is(ClassStarted):
		return "Started"
	}
	return e.stateHeadline()
}

func (e Event) stateHeadline() string {
	if e.Cause == ByGoogle && e.Stage != Stopped {
		return e.State().PlainLabel() + ", not preempted"
	}
	return e.computeStateText()
}

// OtherEnds are the causes that ByGoogle stands for. Google seldom says which it was.
const OtherEnds = "a time limit, maintenance or a host fault"

func (e Event) stateText() string {
	if e.Name.Source() == ComputeSource {
		return e.computeStateText()
	}
	label := e.State().Label()
	if e.Stage == Ending && e.Detail != "" {
		label = "Being suspended"
	}
	switch {
	case e.Detail == "":
	case e.Cause.IsGoogles():
		return label + " by Google"
	case e.Cause == ByPerson:
		return label + " by a user"
	case e.Detail == string(Stockout):
		return label + ", no capacity"
	case e.Detail == string(Quota):
		return label + ", out of quota"
	}
	return label
}

// IsState reports an event that begins or ends a stretch of the timeline.
func (e Event) IsState() bool {
	return e.Kind == Appeared || e.Kind == StateChanged || e.Kind == Disappeared
}

// EndsHealth reports that Google has stopped giving a machine's health, as it does when the machine ends.
func (e Event) EndsHealth() bool { return e.Kind == HealthChanged && e.To == "" }

// Routine reports a member's event, such as appearing or turning ready, that only repeats what its parent's events say.
func (e Event) Routine() bool {
	switch e.Kind {
	case Appeared, Disappeared, AddressesChanged:
		return true
	case HealthChanged:
		return e.To == "" && e.Report.Level == Fine
	case StateChanged:
		if e.Name.Collection == Instances {
			return e.Stage != Repairing
		}
		return e.Stage == Deleting || e.Cause == Preempted || e.Stage == Up && e.FromStage == Admitting
	}
	return false
}

// Attribute sets Origin. madeHere is true if tpuboard created the incarnation, and actedOnHere
// if one of its actions ended or restarted it at that time.
func (e *Event) Attribute(madeHere, actedOnHere bool) {
	askedFor := slices.Contains([]Stage{Deleting, Stopped, Starting, Restarting}, e.Stage) || e.Cause == ByPerson
	deliberate := e.Kind == Disappeared || e.Kind == Resized || e.Kind == StateChanged && askedFor
	switch {
	case e.Kind == Appeared && madeHere, deliberate && actedOnHere:
		e.Origin = FromDashboard
	case e.Kind == Appeared, e.Kind == ResetOutside, deliberate && e.Stage != Restarting:
		e.Origin = FromOutside
	default:
		e.Origin = FromGoogle
	}
}
