package fleet

import (
	"slices"
	"time"
)

// Tally adds up the resources in one phase.
type Tally struct {
	Requests, LoneNodes int
	Chips, Cores        int
	Unsized             int // how many have an unknown number of chips, and so are missing from Chips
	Stale               int
}

func (t *Tally) count(e *Entry) {
	t.Requests += countTrue(!e.Name.IsNode())
	t.LoneNodes += countTrue(e.Name.IsNode())
	t.Chips += e.Shape.Chips
	t.Cores += e.Shape.Cores
	t.Unsized += countTrue(!e.Shape.Known())
}

func (t *Tally) add(other Tally, stale bool) {
	t.Requests, t.LoneNodes, t.Unsized = t.Requests+other.Requests, t.LoneNodes+other.LoneNodes, t.Unsized+other.Unsized
	t.Chips, t.Cores = t.Chips+other.Chips, t.Cores+other.Cores
	t.Stale += countTrue(stale) * (other.Requests + other.LoneNodes)
}

// Totals is the top of the fleet page.
type Totals struct {
	Running, Waiting, Dead Tally
	WaitingSince           time.Time // of the longest wait
	DeadZones              []string
	Nodes, UnhealthyNodes  int
	StaleNodes             int
	// Troubled are the requests and lone nodes with an alarm or a notice, worst first.
	Troubled []*Entry
}

// Place is one zone of a project.
type Place struct {
	Project, Zone string
	Roots         []*Entry // its requests and lone nodes
	totals        Totals   // the part that time does not change
}

func (s *Snapshot) Places() []Place { return s.derived.places() }

func (s *Snapshot) gatherPlaces() (places []Place) {
	at := map[[2]string]int{}
	for _, e := range slices.Concat(s.Requests, s.Nodes) {
		key := [2]string{e.Name.Project, e.Name.Zone}
		i, known := at[key]
		if !known {
			i, at[key], places = len(places), len(places), append(places, Place{Project: e.Name.Project, Zone: e.Name.Zone})
		}
		if e.Parent == nil {
			places[i].Roots = append(places[i].Roots, e)
		}
		t := &places[i].totals
		t.Nodes += countTrue(e.Name.IsNode())
		switch phase := e.Phase(); {
		case e.Parent != nil:
		case phase == Running:
			t.Running.count(e)
		case e.Name.IsNode():
		case phase == Waiting:
			t.Waiting.count(e)
			t.noteWait(e.CreateTime)
		case phase == Dead:
			t.Dead.count(e)
		}
	}
	return places
}

func (t *Totals) noteWait(since time.Time) {
	if !since.IsZero() && (t.WaitingSince.IsZero() || since.Before(t.WaitingSince)) {
		t.WaitingSince = since
	}
}

func (s *Snapshot) Totals(now time.Time) (t Totals) {
	for _, place := range s.Places() {
		p, stale := place.totals, s.Sources.IsStale(s.Sources.Of(place.Project, place.Zone), now)
		t.Running.add(p.Running, stale)
		t.Waiting.add(p.Waiting, stale)
		t.Dead.add(p.Dead, stale)
		t.noteWait(p.WaitingSince)
		t.Nodes, t.StaleNodes = t.Nodes+p.Nodes, t.StaleNodes+countTrue(stale)*p.Nodes
		if p.Dead.Requests > 0 && !slices.Contains(t.DeadZones, place.Zone) {
			t.DeadZones = append(t.DeadZones, place.Zone)
		}
	}
	slices.Sort(t.DeadZones)
	for _, x := range []*index{s.indexOf(Requests), s.indexOf(Nodes)} {
		for _, i := range x.suspects {
			e := x.entries[i]
			level := e.Health(now).Level
			t.UnhealthyNodes += countTrue(e.Name.IsNode() && level == Alarm)
			if level >= Notice && e.Parent == nil {
				t.Troubled = append(t.Troubled, e)
			}
		}
	}
	alarmsFirst(t.Troubled, now)
	return t
}
