package history

import (
	"slices"
	"time"
)

// The methods of the system events that both TPU workers and Compute Engine's VMs have.
const (
	Preempted   = "compute.instances.preempted"
	HostError   = "compute.instances.hostError"
	Maintenance = "compute.instances.terminateOnHostMaintenance"
)

// System is the caller of what Google does by itself.
const System = "system@google.com"

// Event is a call that changes something, or something that Google did.
type Event struct {
	Method               string // as the audit log has it
	Location, Kind, Name string // the kind is a collection, such as nodes
	Caller, UserAgent    string
	At, Ended            time.Time // Ended is zero while its operation is pending
	Failure              *Failure
	Operation            string // a call that was refused outright has none

	TargetID uint64            // of a resource in Compute Engine
	Hosts    *Machine          // the event is logged once for each of these workers
	Type     string            // the accelerator or machine type that a create asked for
	Metadata map[string]string // what it sent

	Serial uint64
}

// Failure is an rpc code and its message.
type Failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// Caller says how an address appears in the audit log.
type Caller struct {
	Email     string
	Redacted  bool     // the log names nobody
	Subject   string   // a federated identity, which the log has in place of the address
	Via       []string // who impersonated it, the original caller first
	UserAgent string   // default: that of the call, or else gcloud's
	Alpha     bool     // its seeds and outside changes use v2alpha1 of the TPU API
}

// Add records an event in a project, and forgets those that have expired.
func (h *History) Add(project string, e Event) *Event {
	h.events++
	e.Serial = h.events
	p := h.projects[project]
	p.Events = append(p.Events, &e)
	if len(p.Events)%pruneEvery == 0 {
		p.Events = slices.DeleteFunc(p.Events, func(old *Event) bool { return e.At.Sub(old.At) > AuditRetention })
	}
	return &e
}

// Finish ends an event's operation. It does nothing to a nil event.
func (e *Event) Finish(now time.Time, failure *Failure) {
	if e != nil {
		e.Ended, e.Failure = now, failure
	}
}
