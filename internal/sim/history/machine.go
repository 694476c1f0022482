package history

import (
	"fmt"
	"time"
)

// Kind is the way in which a machine was made, which decides the names of its metrics.
type Kind uint8

const (
	Node    Kind = iota // the workers of a Cloud TPU API node
	VM                  // one Compute Engine VM
	GKENode             // one VM of a GKE node pool
)

// Machine is one VM, or all the workers of a node. A repair gives a node a new Machine with the same Workload.
type Machine struct {
	Kind      Kind
	HasScript bool // its metadata has a startup script
	Gone      bool // it will not run again

	Zone, Name     string
	Family         string // such as v6e
	Cluster        string // of a GKE node
	Topology       string
	ID             uint64 // a VM's id; a node's workers derive theirs from it
	Workers, Chips int    // the chips are each worker's

	Work          *Workload
	Runs          []Run
	Interruptions []Interruption
}

// Run is the time from a boot to the next stop. Until is zero while it lasts.
type Run struct{ From, Until time.Time }

// Interruption is Google stopping a machine.
type Interruption struct {
	At           time.Time
	Type, Reason string
}

// Running reports whether the machine's last run still lasts. A nil machine has never run.
func (m *Machine) Running() bool {
	return m != nil && len(m.Runs) > 0 && m.Runs[len(m.Runs)-1].Until.IsZero()
}

// RanAfter reports whether any run lasted beyond a time.
func (m *Machine) RanAfter(t time.Time) bool {
	return m.Running() || (len(m.Runs) > 0 && m.Runs[len(m.Runs)-1].Until.After(t))
}

// Start boots the machine, unless it runs.
func (m *Machine) Start(now time.Time) {
	if !m.Running() {
		m.Runs = append(m.Runs, Run{From: now})
	}
}

// Stop ends the machine's run, if it has one.
func (m *Machine) Stop(now time.Time) {
	if m.Running() {
		m.Runs[len(m.Runs)-1].Until = now
	}
}

// End stops the machine for good.
func (m *Machine) End(now time.Time) {
	if m != nil {
		m.Stop(now)
		m.Gone = true
	}
}

// Backdate gives a seeded machine its past.
func (m *Machine) Backdate(from time.Time) {
	if m != nil {
		m.Runs[0].From = from
	}
}

// LastBoot is zero for a machine that has never run.
func (m *Machine) LastBoot() time.Time {
	if m == nil || len(m.Runs) == 0 {
		return time.Time{}
	}
	return m.Runs[len(m.Runs)-1].From
}

// Interrupt records why Google is stopping a running machine.
func (m *Machine) Interrupt(now time.Time, systemEvent string) {
	why, ok := map[string][2]string{
		Preempted:   {"PreemptionEvent", "Eviction"},
		HostError:   {"TerminationEvent", "HostError"},
		Maintenance: {"MaintenanceEvent", "HW/SW Maintenance"},
	}[systemEvent]
	if ok && m.Running() {
		m.Interruptions = append(m.Interruptions, Interruption{now, why[0], why[1]})
	}
}

// HostName is the name of a worker's VM.
func (m *Machine) HostName(worker int) string {
	if m.Kind != Node {
		return m.Name
	}
	return fmt.Sprintf("t1v-n-%08x-w-%d", uint32(m.ID), worker)
}

// InstanceID is the id of a worker's VM.
func (m *Machine) InstanceID(worker int) uint64 {
	if m.Kind != Node {
		return m.ID
	}
	return 1e17 + Mix(m.ID, uint64(worker))%9e18
}
