package fleet

import (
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
)

// Event is one observed change. Google keeps no history, so these are the only one.
type Event struct {
	Key         int64
	ResourceKey int64
	Name        Name
	Time        time.Time
	Kind        EventKind
	From, To    string
	Detail      string
	// Witnessed is false when it happened at some unknown point before Time.
	Witnessed bool
	// LastRead is the good read before the one that found it.
	LastRead time.Time
	Origin   Origin
}

// Changes lists what differs between two sightings of an incarnation. before is nil for the first.
func Changes(before *Facts, after Facts) []Event {
	var events []Event
	switch {
	case before == nil:
		events = append(events, Event{Kind: Appeared, To: string(after.State), Detail: after.stateDetail()})
		before = &Facts{}
	case before.State != after.State:
		events = append(events, Event{Kind: StateChanged, From: string(before.State), To: string(after.State), Detail: after.stateDetail()})
	}
	was, is := before.Node, after.Node
	// A node's first report of being healthy is not news.
	if was.Health != is.Health && (was.Health != "" || is.Health != "HEALTHY") {
		events = append(events, Event{Kind: HealthChanged, From: was.Health, To: is.Health, Detail: is.HealthDescription})
	}
	for _, symptom := range is.Symptoms {
		if !slices.ContainsFunc(was.Symptoms, symptom.same) {
			events = append(events, Event{Kind: SymptomSeen, To: symptom.Type, Detail: symptom.Where(), Time: symptom.Time})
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

func (m *Maintenance) status() string {
	switch {
	case m == nil:
		return ""
	case m.Ongoing():
		return "ONGOING"
	}
	return "PENDING"
}

// stateDetail is the initiator of a suspension, or the kind of a failure.
func (f Facts) stateDetail() string {
	switch {
	case f.State == Suspending || f.State == Suspended:
		return f.Request.Initiator
	case f.Request.Failure != nil:
		return string(f.Request.Failure.Kind)
	}
	return ""
}

// Text describes the event without naming the resource.
func (e Event) Text() string {
	switch e.Kind {
	case Appeared:
		if e.Witnessed && State(e.To).Queued() {
			return "Created"
		}
		return "First seen: " + e.stateText()
	case StateChanged:
		return e.stateText()
	case HealthChanged:
		if e.To == "" {
			return "Health no longer reported"
		}
		return HealthVerdict(e.To).Text
	case SymptomSeen:
		return headline(Symptom{Type: e.To}.Label(), e.Detail)
	case MaintenanceChanged:
		return map[string]string{"PENDING": "Maintenance announced", "ONGOING": "Maintenance began", "": "Maintenance over"}[e.To]
	case ShortfallChanged:
		if e.To == "" {
			return "All nodes are back"
		}
		return Shortfall(e.To).Label() + ", though still active"
	case AddressesChanged:
		return "Addresses changed"
	case Disappeared:
		return "Deleted"
	}
	return string(e.Kind)
}

func (e Event) stateText() string {
	label := State(e.To).Label()
	if State(e.To) == Suspending && e.Detail != "" {
		label = "Being suspended"
	}
	switch e.Detail {
	case "SERVICE":
		return label + " by Google"
	case "USER":
		return label + " by a user"
	case string(Stockout):
		return label + ", no capacity"
	case string(Quota):
		return label + ", out of quota"
	}
	return label
}

// IsState reports an event that begins or ends a stretch of the timeline.
func (e Event) IsState() bool {
	return e.Kind == Appeared || e.Kind == StateChanged || e.Kind == Disappeared
}

// Routine reports a node's coming, going or turning ready, which its request's own events already tell.
func (e Event) Routine() bool {
	to := State(e.To)
	return e.Kind == Appeared || e.Kind == Disappeared || e.Kind == AddressesChanged || e.Kind == HealthChanged && e.From == "HEALTHY" && e.To == "" ||
		e.Kind == StateChanged && (to == Deleting || to == Preempted || to == Ready && State(e.From) == Creating)
}

// Attribute sets the origin, given whether an action of ours made the incarnation, or ended or restarted it at that time.
func (e *Event) Attribute(madeHere, actedOnHere bool) {
	to := State(e.To)
	byHand := e.Kind == Disappeared || e.Kind == StateChanged && (to == Deleting || to == Stopping || to == Stopped || to == Starting || to == Restarting || e.Detail == "USER")
	switch {
	case e.Kind == Appeared && madeHere, byHand && actedOnHere:
		e.Origin = FromDashboard
	case e.Kind == Appeared, byHand && to != Restarting:
		e.Origin = FromOutside
	default:
		e.Origin = FromGoogle
	}
}
