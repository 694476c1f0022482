// Package compute is the part of the simulator that stands in for Compute Engine, API v1.
//
// It has no clock, lock or server of its own: package sim lends it those, with its faults and its log of calls.
// Its methods name a VM or a group as projects/P/locations/Z/instances/ID or projects/P/locations/Z/instanceGroupManagers/ID,
// with the region for Z if the group is regional.
package compute

import (
	"math/rand/v2"
	"time"

	"tpuboard/internal/sim/history"
)

// Host is the simulator around the engine. Its other methods are called between Lock and Unlock.
type Host interface {
	Lock() // also plays the events that have come due
	Unlock()
	Now() time.Time
	After(d time.Duration, play func()) (cancel func())
	Timing() Timing
	Quirks() Quirks
	AddProject(id string) (number string)
	Zones() []string
	History() *history.History
	Console(*history.Machine) string // what a VM has written to its first serial port
}

// Timing is how long each step takes on the simulated clock.
type Timing struct {
	Admit, Provision, Suspend, Delete, Reset, Maintain, StopStart time.Duration
}

// Engine is the simulated Compute Engine. Its methods are safe for concurrent use, except where they say otherwise.
type Engine struct {
	host      Host
	random    *rand.Rand
	projects  map[string]*project // by id and by number
	offers    map[string][]string // the families of each zone
	capacity  map[stockKey]*stock
	waiting   []*batch // in order of arrival
	addresses int
	revision  int // grows whenever anything may have changed
}

// New returns an engine with nothing in it, and ample capacity and quota.
func New(host Host, seed uint64) *Engine {
	return &Engine{
		host: host, random: rand.New(rand.NewPCG(seed, 20)),
		projects: map[string]*project{}, offers: documentedZones(), capacity: map[stockKey]*stock{},
	}
}

// edit takes the lock for a change, and returns the function that releases it.
func (e *Engine) edit() (unlock func()) {
	e.host.Lock()
	e.revision++
	return e.host.Unlock
}

// timer is at most one scheduled event.
type timer struct{ cancel func() }

func (t *timer) stop() {
	if t.cancel != nil {
		t.cancel()
	}
}

func (e *Engine) after(d time.Duration, play func()) timer {
	return timer{e.host.After(d, func() {
		e.revision++
		play()
	})}
}

// schedule replaces whatever the timer was waiting for.
func (e *Engine) schedule(t *timer, d time.Duration, play func()) {
	t.stop()
	*t = e.after(d, play)
}

// suffix is the four random characters that end the name of a group's VM.
func (e *Engine) suffix() string {
	const alphabet = "0123456789bcdfghjklmnpqrstvwxz"
	var out [4]byte
	for i := range out {
		out[i] = alphabet[e.random.IntN(len(alphabet))]
	}
	return string(out[:])
}
