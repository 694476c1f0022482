// Package history records what the simulated hardware has done, and who did what to it.
//
// The simulated TPU API and Compute Engine write it. Monitoring and Logging derive their points and entries from it
// when they are asked, so neither stores any. The simulator's lock guards all of it.
package history

import (
	"slices"
	"time"
)

// How long Google keeps each kind of data.
const (
	MetricRetention = 6 * 7 * 24 * time.Hour
	LogRetention    = 30 * 24 * time.Hour
	AuditRetention  = 400 * 24 * time.Hour
)

// pruneEvery is how many additions to a list pass between sweeps for what has expired.
const pruneEvery = 1024

// History is the record of every project.
type History struct {
	APICaller string            // who makes the calls that arrive over HTTP
	UserAgent string            // of the call being answered
	Callers   map[string]Caller // by address, those that have been described

	projects map[string]*Project
	events   uint64
}

// Project is the record of one project.
type Project struct {
	ID, Number string
	Quirks     ProjectQuirks
	Machines   []*Machine
	Events     []*Event
}

// ProjectQuirks are the ways in which one project can keep a client from tying a series to a node.
type ProjectQuirks struct {
	OtherWorkerIDs       bool // the worker_id of a series is not the VM's instance id
	BlockGuestAttributes bool // a policy forbids reading guest attributes
	NoScriptLines        bool // the script runner's lines never arrive, from any machine
}

// New returns an empty history.
func New(apiCaller string) *History {
	return &History{APICaller: apiCaller, Callers: map[string]Caller{}, projects: map[string]*Project{}}
}

// AddProject starts a project's record.
func (h *History) AddProject(id, number string) {
	h.projects[id] = &Project{ID: id, Number: number}
}

// Project returns the record of a project that has been added.
func (h *History) Project(id string) *Project { return h.projects[id] }

// AddMachine records a machine, and forgets those that ended too long ago to have left any data.
func (p *Project) AddMachine(m *Machine, now time.Time) {
	p.Machines = append(p.Machines, m)
	if len(p.Machines)%pruneEvery == 0 {
		p.Machines = slices.DeleteFunc(p.Machines, func(m *Machine) bool { return m.Gone && !m.RanAfter(now.Add(-MetricRetention)) })
	}
}

// Mix scrambles two numbers into one. It stands in for a random source wherever a value must be the same at every reading.
func Mix(a, b uint64) uint64 {
	x := a + (b+1)*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
