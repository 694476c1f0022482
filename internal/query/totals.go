package query

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Tally adds up the resources in one phase.
type Tally struct {
	Requests, LoneNodes int
	Chips, Cores        int
	Unsized             int // how many have an unknown number of chips, and so are missing from Chips
	Stale               int
}

func (t *Tally) count(e *fleet.Entry) {
	t.Requests += fleet.CountTrue(!e.Name.HasWorkers())
	t.LoneNodes += fleet.CountTrue(e.Name.HasWorkers())
	t.Chips += e.Shape.Chips
	t.Cores += e.Shape.Cores
	t.Unsized += fleet.CountTrue(!e.Shape.Known())
}

func (t *Tally) add(other Tally, stale bool) {
	t.Requests += other.Requests
	t.LoneNodes += other.LoneNodes
	t.Unsized += other.Unsized
	t.Chips += other.Chips
	t.Cores += other.Cores
	t.Stale += fleet.CountTrue(stale) * (other.Requests + other.LoneNodes)
}

// Totals is the top of the fleet page.
type Totals struct {
	Running, Waiting, Dead Tally
	WaitingSince           time.Time // of the longest wait
	Nodes, UnhealthyNodes  int
	StaleNodes             int
	// Troubled are the entries without a parent that have an alarm or a notice, worst first.
	Troubled []*fleet.Entry
	// RaisedDead is the part of Dead that nobody has acknowledged, and DeadZones is where that lies.
	RaisedDead Tally
	DeadZones  []string
	// Known are the acknowledgements of current problems.
	Known []*fleet.Acknowledgement
}

func (t *Totals) noteWait(since time.Time) {
	if !since.IsZero() && (t.WaitingSince.IsZero() || since.Before(t.WaitingSince)) {
		t.WaitingSince = since
	}
}

// addAcknowledged adds what is known in a place, and the dead requests there that are not.
func (t *Totals) addAcknowledged(place ZoneGroup, now time.Time) {
	var known Tally
	for _, e := range place.acknowledged {
		t.Known = append(t.Known, e.Known(now)...)
		if !e.Name.HasWorkers() && e.Phase() == fleet.Dead && e.EndAcknowledged(now) {
			known.count(e)
		}
	}
	dead := place.totals.Dead
	t.RaisedDead.add(Tally{Requests: dead.Requests - known.Requests, Chips: dead.Chips - known.Chips, Cores: dead.Cores - known.Cores, Unsized: dead.Unsized - known.Unsized}, false)
	if dead.Requests > known.Requests && !slices.Contains(t.DeadZones, place.Zone) {
		t.DeadZones = append(t.DeadZones, place.Zone)
	}
}

func (s *Snapshot) Totals(now time.Time) (t Totals) {
	for _, place := range s.Places() {
		p, stale := place.totals, s.Feeds.StaleAt(place.Place, now)
		t.Running.add(p.Running, stale)
		t.Waiting.add(p.Waiting, stale)
		t.Dead.add(p.Dead, stale)
		t.noteWait(p.WaitingSince)
		t.Nodes, t.StaleNodes = t.Nodes+p.Nodes, t.StaleNodes+fleet.CountTrue(stale)*p.Nodes
		t.addAcknowledged(place, now)
	}
	slices.Sort(t.DeadZones)
	for _, collection := range fleet.Collections() {
		suspects := s.positionsOf(collection)
		suspects.keepOnly(s.index.mayBeTroubled)
		for i := range suspects.all() {
			e := s.index.entries[i]
			level := e.Health(now).Level
			t.UnhealthyNodes += fleet.CountTrue(e.Name.HasWorkers() && level == fleet.Alarm)
			if level >= fleet.Notice && e.Parent == nil {
				t.Troubled = append(t.Troubled, e)
			}
		}
	}
	alarmsFirst(t.Troubled, now)
	return t
}
