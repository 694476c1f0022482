package sim

import (
	"cmp"
	"slices"
)

func (s *Sim) preempt(r *request) {
	if s.quirks.NodesGoFirst > 0 && !r.hasPreemptedNode() {
		s.preemptNodes(r)
		r.step = s.after(s.quirks.NodesGoFirst, func() { s.suspendPreempted(r) })
		return
	}
	s.suspendPreempted(r)
}

// preemptNodes leaves the request's state as it is, with nothing scheduled to change it.
func (s *Sim) preemptNodes(r *request) {
	s.cancel(r.step)
	for _, n := range r.nodes {
		s.retire(n, statePreempted)
	}
}

func (r *request) hasPreemptedNode() bool {
	return slices.ContainsFunc(r.nodes, func(n *node) bool { return n.state == statePreempted })
}

func (s *Sim) suspendPreempted(r *request) {
	s.startSuspending(r, byService, statePreempted, func() {
		if s.quirks.NodesLinger > 0 {
			s.linger(r)
			return
		}
		s.dropSlices(r)
		s.enter(r, stateSuspended)
	})
}

// linger makes a request SUSPENDED with its nodes still listed. Their chips go to others all the same.
func (s *Sim) linger(r *request) {
	s.enter(r, stateSuspended)
	for _, n := range r.nodes {
		n.freeChips()
		if n.state != stateDeleting {
			s.retire(n, cmp.Or(s.quirks.LingerState, statePreempted))
		}
	}
	r.step = s.after(s.quirks.NodesLinger, func() { s.dropSlices(r) })
	s.grantWaiting(r.pool)
}
