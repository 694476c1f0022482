// Package sim is a simulated Cloud TPU API, v2 and v2alpha1, with a simulated Compute Engine, Monitoring and Logging, served over HTTP.
//
// It shares no code with the real client, so that it can catch the client's mistakes.
// Nothing runs in the background: every call first plays the events that have come due.
package sim

import (
	"cmp"
	"math/rand/v2"
	"sync"
	"time"

	"tpuboard/internal/sim/compute"
	"tpuboard/internal/sim/history"
)

// Options configures a simulator. The zero value is usable.
type Options struct {
	Seed     uint64
	Start    time.Time     // zero: now
	Frozen   bool          // the clock moves only by Advance
	Latency  time.Duration // real time added to every API call
	PageSize int           // the most items per page; default 100
	Timing   Timing
	Quirks   Quirks

	DemoPast      time.Duration // how long PopulateDemo's fleet lives before it is shown, so that its idle hardware is idle then
	MetadataBytes int           // the size of the startup script that PopulateSized gives each request
}

// Timing is how long each step takes on the simulated clock. Zero fields get defaults of a few seconds.
type Timing struct {
	Admit, Provision, Suspend, Delete, Reset, Maintain, StopStart time.Duration
}

func (t Timing) withDefaults() Timing {
	return Timing{
		Admit:     cmp.Or(t.Admit, 2*time.Second),
		Provision: cmp.Or(t.Provision, 8*time.Second),
		Suspend:   cmp.Or(t.Suspend, 4*time.Second),
		Delete:    cmp.Or(t.Delete, 3*time.Second),
		Reset:     cmp.Or(t.Reset, 5*time.Second),
		Maintain:  cmp.Or(t.Maintain, 10*time.Second),
		StopStart: cmp.Or(t.StopStart, 4*time.Second),
	}
}

// maxRemembered limits the calls, operations, request ids and deleted names that a long run keeps.
const maxRemembered = 4096

// Sim is the simulated API. It is an http.Handler, and all its methods are safe for concurrent use.
type Sim struct {
	Compute *compute.Engine // seeds and changes what Compute Engine holds

	seed     uint64
	latency  time.Duration
	pageSize int
	demoPast time.Duration
	routes   []route
	shapes   *shapes
	scripts  scripts

	mu sync.Mutex
	clock
	timing    Timing
	quirks    Quirks
	replies   map[string]int // by kind, for OmitCreateTime
	ids       *rand.Rand     // only for ids, so that API traffic does not change the demo's random choices
	keyOrder  *rand.Rand     // only for ShuffleKeys
	addresses int
	zones     index[*zone]
	projects  map[string]*project // by id and by number
	faults    []*injected
	calls     callLog
	finished  ring[*operation]
	replays   recent[replay]
	deleted   recent[time.Time] // the createTime of names lately deleted
	demo      *demo
	history   *history.History
	billed    int // series
}

// New returns a simulator with no projects. Capacity and quota are ample until they are set.
func New(o Options) *Sim {
	s := &Sim{
		seed:     o.Seed,
		latency:  o.Latency,
		demoPast: o.DemoPast,
		pageSize: cmp.Or(max(o.PageSize, 0), 100),
		timing:   o.Timing.withDefaults(),
		shapes:   allShapes(),
		clock:    newClock(o.Start, o.Frozen),
		quirks:   o.Quirks,
		replies:  map[string]int{},
		ids:      newRand(o.Seed, 0),
		keyOrder: newRand(o.Seed, 4),
		scripts:  newScripts(o.Seed, o.MetadataBytes),
		projects: map[string]*project{},
		history:  history.New(ServiceAccount),
	}
	s.routes = s.routeTable()
	s.Compute = compute.New(computeHost{s}, o.Seed)
	s.addDocumentedZones()
	return s
}

// lock takes the mutex and runs the events that have come due.
func (s *Sim) lock() {
	s.mu.Lock()
	s.catchUp()
}

func newRand(seed, stream uint64) *rand.Rand {
	return rand.New(rand.NewPCG(seed, stream))
}
