package query

import (
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// Tally adds up the resources in one phase.
type Tally struct {
	Requests, LoneNodes int
	Groups, VMs         int // of Compute Engine; a VM counts only outside a group
	Races               int
	Chips, Cores        int
	Unsized             int // how many have an unknown number of chips, and so are missing from Chips
	Stale               int
}

func (t *Tally) count(e *fleet.Entry) {
	switch collection := e.Name.Collection; {
	case e.IsRaceRow():
		t.Races++
	case collection == fleet.Requests:
		t.Requests++
	case collection == fleet.Nodes:
		t.LoneNodes++
	case collection == fleet.Groups:
		t.Groups++
	case collection == fleet.Instances:
		t.VMs++
	}
	t.Chips += e.Shape.Chips
	t.Cores += e.Shape.Cores
	t.Unsized += fleet.CountTrue(!e.Shape.Known() && !e.EmptyPool())
}

// Count is how many resources and races it adds up.
func (t *Tally) Count() int { return t.Requests + t.LoneNodes + t.Groups + t.VMs + t.Races }

func (t *Tally) add(other Tally, stale bool) {
	t.Requests += other.Requests
	t.LoneNodes += other.LoneNodes
	t.Groups += other.Groups
	t.VMs += other.VMs
	t.Races += other.Races
	t.Unsized += other.Unsized
	t.Chips += other.Chips
	t.Cores += other.Cores
	t.Stale += fleet.CountTrue(stale) * other.Count()
}

// Totals is the top of the fleet page.
type Totals struct {
	Running, Waiting, Dead Tally
	WaitingSince           time.Time // of the longest wait
	// Nodes counts the machines of every source, of which VMs are Compute Engine's.
	Nodes, VMs, UnhealthyNodes int
	StaleNodes                 int
	// Troubled are the entries without a parent that have an alarm or a notice, worst first.
	Troubled []*fleet.Entry
	// RaisedDead is the Cloud TPU API's part of Dead that is neither acknowledged nor about to be requeued, and DeadZones is where that lies.
	RaisedDead Tally
	DeadZones  []string
	// RaisedEnded is the same for Compute Engine, less what GKE looks after.
	RaisedEnded Tally
	Use         UseTotals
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
	for _, e := range place.explained {
		t.Known = append(t.Known, e.Known(now)...)
		if !e.Name.HasWorkers() && e.Phase() == fleet.Dead && (e.FoldedIntoRace() || comesBack(e) || e.EndAcknowledged(now)) {
			known.count(e)
		}
	}
	if place.Source == fleet.ComputeSource {
		t.addEnded(place, now)
		return
	}
	dead := place.totals.Dead
	t.RaisedDead.add(Tally{Requests: dead.Requests - known.Requests, Chips: dead.Chips - known.Chips, Cores: dead.Cores - known.Cores, Unsized: dead.Unsized - known.Unsized}, false)
	if dead.Requests > known.Requests && !slices.Contains(t.DeadZones, place.Zone) {
		t.DeadZones = append(t.DeadZones, place.Zone)
	}
}

// comesBack reports something ended that nobody need reclaim, and that a reclaim would leave alone.
func comesBack(e *fleet.Entry) bool { return e.KeptAlive || e.Requeueing() }

func (t *Totals) addEnded(place ZoneGroup, now time.Time) {
	t.VMs += place.totals.Nodes
	if place.totals.Dead.Count() == 0 {
		return
	}
	for _, e := range place.Roots {
		if e.State.Stage == fleet.Ended && e.Standalone() && !e.Managed() && !e.HoldsNothing() && !e.FoldedIntoRace() && !comesBack(e) && !e.EndAcknowledged(now) {
			t.RaisedEnded.count(e)
		}
	}
}

func (s *Snapshot) Totals(now time.Time) (t Totals) {
	for _, place := range s.Places() {
		p, stale := place.totals, s.Feeds.StaleAt(place.Place, now)
		t.Running.add(p.Running, stale)
		t.Waiting.add(p.Waiting, stale)
		t.Dead.add(p.Dead, stale)
		t.Use.add(place.Use(now), stale)
		t.noteWait(p.WaitingSince)
		t.Nodes, t.StaleNodes = t.Nodes+p.Nodes, t.StaleNodes+fleet.CountTrue(stale)*p.Nodes
		t.addAcknowledged(place, now)
	}
	t.addRaces(s.races, s.Feeds, now)
	slices.Sort(t.DeadZones)
	for _, collection := range fleet.Collections() {
		suspects := s.positionsOf(collection)
		suspects.keepOnly(s.index.mayBeTroubled)
		for i := range suspects.all() {
			e := s.index.entries[i]
			t.UnhealthyNodes += e.UnhealthyMachines(now)
			if e.Parent == nil && e.Health(now).Level >= fleet.Notice {
				t.Troubled = append(t.Troubled, e)
			}
		}
	}
	alarmsFirst(t.Troubled, now)
	t.Troubled = onePerRace(t.Troubled)
	return t
}
