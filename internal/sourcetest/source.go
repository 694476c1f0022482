package sourcetest

import (
	"testing"
	"time"

	"tpuboard/internal/actions"
	"tpuboard/internal/fleet"
	"tpuboard/internal/poller"
)

// Factory returns a source over a new, empty, simulated API that has the given projects. It is called from parallel tests.
type Factory func(t *testing.T, projects []string) Source

// Source is what the suite is given to test.
type Source struct {
	Reader  poller.Reader
	Actor   actions.Source
	Fixture Fixture
	// Collection is the kind of resource that the tests of reading use. One of Cases creates it.
	Collection fleet.Collection
	// Zones are two in which Fixture.Spec can be created.
	Zones [2]string
	// Cases has every verb that the source supports, once for each plan or call that it can lead to.
	Cases []Case
	// ListsWholeProjects marks a source that has no lists of single zones to fall back on.
	ListsWholeProjects bool
}

// Case is an action that succeeds when nothing goes wrong.
type Case struct {
	Verb       fleet.Verb
	Collection fleet.Collection
	From       Situation
	Force      bool
}

// Situation is how a resource stands, in no source's words. Every source has Running, Waiting and Ended.
type Situation string

const (
	Absent         Situation = "absent"
	Running        Situation = "running"
	Waiting        Situation = "waiting"
	Ended          Situation = "ended"
	Stopped        Situation = "stopped"
	MaintenanceDue Situation = "maintenance-due"
)

// Fixture works the simulated API behind the source's back. Its methods fail the test if they cannot do as asked.
type Fixture interface {
	// Now moves only by Advance. Operations should take seconds, as longer ones add crash points.
	Now() time.Time
	Advance(time.Duration)

	// Put makes a new incarnation, in place of any that has the name. It stays in its situation until something acts on it.
	Put(fleet.Name, Situation)
	// PutUnknown makes one whose state and accelerator the source has never heard of, and returns how the API spells them.
	PutUnknown(fleet.Name) (state, accelerator string)
	Remove(fleet.Name)
	// Spec is a valid spec for a create of the name.
	Spec(fleet.Name) fleet.RawSpec

	// Break makes reads misbehave until mend is called.
	Break(Fault) (mend func())
	// Effects lists, oldest first, the calls that changed something. A refusal or an ignored repeat is not one.
	Effects() []Effect
}

// Effect is a call that took effect.
type Effect struct {
	Step fleet.Step
	// On is the target's full name, or that of something else that the plan makes or deletes, such as a template.
	On string
}

// Fault is a way for reads to go wrong. It touches only the project of At.
type Fault struct {
	Kind FaultKind
	At   fleet.Name
}

type FaultKind string

const (
	// ListsFail, ListsHang and GetsFail apply to the whole project.
	ListsFail FaultKind = "lists fail"
	ListsHang FaultKind = "lists hang"
	GetsFail  FaultKind = "gets fail"
	// LaterPagesFail needs pages of at most MaxPage items.
	LaterPagesFail FaultKind = "later pages fail"
	// WildcardFails spares the lists of single zones.
	WildcardFails FaultKind = "wildcard fails"
	// ZoneHangs holds up the lists of At's zone alone.
	ZoneHangs FaultKind = "zone hangs"
	// ZoneUnreachable has a list of all zones succeed without At's zone, and say so as the API would.
	ZoneUnreachable FaultKind = "zone unreachable"
	// Unlisted leaves At out of lists, and says nothing.
	Unlisted FaultKind = "unlisted"
)

// MaxPage is the most items that the simulated API may put on a page.
const MaxPage = 4
