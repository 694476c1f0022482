package fleet

import (
	"maps"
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

func (t *Tally) add(e *Entry, stale bool) {
	if e.Name.IsNode() {
		t.LoneNodes++
	} else {
		t.Requests++
	}
	t.Chips += e.Shape.Chips
	t.Cores += e.Shape.Cores
	t.Unsized += countTrue(!e.Shape.Known())
	t.Stale += countTrue(stale)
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

func (s *Snapshot) Totals(now time.Time) Totals {
	var t Totals
	deadZones := map[string]bool{}
	count := func(e *Entry) {
		stale := s.Sources.Stale(e.Name, now)
		switch phase := e.State.Phase(); {
		case phase == Running:
			t.Running.add(e, stale)
		case e.Name.IsNode():
		case phase == Waiting:
			t.Waiting.add(e, stale)
			if t.WaitingSince.IsZero() || e.CreateTime.Before(t.WaitingSince) {
				t.WaitingSince = e.CreateTime
			}
		case phase == Dead:
			t.Dead.add(e, stale)
			deadZones[e.Name.Zone] = true
		}
		if e.Health(now).Level >= Notice {
			t.Troubled = append(t.Troubled, e)
		}
	}
	for _, request := range s.Requests {
		count(request)
	}
	for _, node := range s.Nodes {
		t.Nodes++
		t.UnhealthyNodes += countTrue(node.Verdict(now).Level == Alarm)
		t.StaleNodes += countTrue(s.Sources.Stale(node.Name, now))
		if node.Parent == nil {
			count(node)
		}
	}
	t.DeadZones = slices.Sorted(maps.Keys(deadZones))
	troubleFirst(t.Troubled, now)
	return t
}
