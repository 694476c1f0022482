package query

import (
	"iter"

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

// listed is what an owner's entries hold, in every project, however the snapshot is limited.
func (s *Snapshot) listed(owner string) iter.Seq[holding] {
	return func(yield func(holding) bool) {
		for i := range s.index.byValue[byOwnedBy][owner].all() {
			e := s.index.entries[i]
			if !e.Standalone() || bringsChips(e.Action) {
				continue // counted with its parent, or in promised
			}
			if chips, holds := chipsHeld(e); holds && !yield(holding{e.Name, e.Tier, chips, racingIn(e)}) {
				return
			}
		}
	}
}

// promised is what races and unfinished actions will bring, and what members hold whose parent is not listed, by owner.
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
		for i := range s.index.orphans.all() {
			e := s.index.entries[i]
			if chips, holds := chipsHeld(e); holds && !bringsChips(s.annotations.Unfinished[e.PartOf]) {
				byOwner[e.OwnedBy] = append(byOwner[e.OwnedBy], holding{name: e.Name, tier: e.Tier, chips: chips})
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
