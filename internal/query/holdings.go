package query

import (
	"tpuboard/internal/fleet"
)

// holding is hardware that someone has or waits for.
type holding struct {
	name  fleet.Name
	tier  fleet.Tier
	chips int // 0: unknown
	// race is the id of the race that it is an option of, if any.
	race string
}

// holdingsOf covers every project, however the snapshot is limited. It looks only at the owner's own entries.
func (s *Snapshot) holdingsOf(owner string) (held []holding) {
	for i := range s.index.byValue[byOwnedBy][owner].all() {
		e := s.index.entries[i]
		if e.Parent != nil || bringsChips(e.Action) || !e.Standalone() && bringsChips(s.annotations.Unfinished[e.PartOf]) {
			continue // counted with its parent, or with its action
		}
		if chips, holds := chipsHeld(e); holds {
			held = append(held, holding{e.Name, e.Tier, chips, racingIn(e)})
		}
	}
	return append(held, s.promised()[owner]...)
}

// promised is what unfinished actions and races will bring, by owner.
func (s *Snapshot) promised() map[string][]holding {
	s.limits.promising.Do(func() {
		byOwner := s.raceHoldings()
		for _, action := range s.annotations.Unfinished {
			if bringsChips(action) {
				owner, h := s.holdingFor(action)
				h.race = s.raceBehind(action)
				byOwner[owner] = append(byOwner[owner], h)
			}
		}
		s.limits.promised = byOwner
	})
	return s.limits.promised
}

func bringsChips(action *fleet.Action) bool { return action != nil && action.Verb.BringsChips() }

// chipsHeld leaves out what is stopped or has ended, but for the machines that still run in a failed request.
func chipsHeld(e *fleet.Entry) (chips int, holds bool) {
	switch {
	case e.State.Stage == fleet.Ended:
		for _, node := range e.Nodes {
			if node.State.Phase() == fleet.Running {
				chips, holds = chips+node.Shape.Chips, true
			}
		}
		return chips, holds
	case e.State.Phase() == fleet.Dead, e.State.Stage == fleet.Stopped, e.EmptyPool():
		return 0, false
	}
	return e.Shape.Chips, true
}

// holdingFor says what an unfinished action will bring, and to whom. A requeue's is the owner's, whoever asked for it.
func (s *Snapshot) holdingFor(action *fleet.Action) (owner string, h holding) {
	h = holding{name: action.Target, tier: action.Tier, chips: action.Shape.Chips}
	if action.Verb == fleet.Create {
		return action.Actor, h
	}
	original := action.Original
	if live := s.lookUp(action.Target); live != nil && (original == nil || live.Key == original.Key) {
		original = live.Resource
	}
	if original == nil {
		return action.Actor, h
	}
	if !action.HasSpec {
		h.tier, h.chips = original.Tier, original.Shape.Chips
	}
	return s.annotations.Policy.OwnerOf(original), h
}
