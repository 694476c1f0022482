package sim

import "time"

func (s *Sim) hidden(n *node) bool {
	return s.quirks.HideCreatingNodes && n.request != nil && n.state == stateCreating
}

func (s *Sim) listNodes(c *call) ([]byte, *Status) {
	shown := s.nextReply(kindNodes)
	return list(s, c, func(st *site) *index[*node] { return &st.nodes }, func(n *node) []byte {
		if s.hidden(n) {
			return nil
		}
		return shown(s.encodeNode(n, c.version))
	})
}

// targetNode finds the node of a call whose body, if it has one, must be empty.
func (s *Sim) targetNode(c *call) (*node, *Status) {
	if _, refusal := decode[empty](c, ""); refusal != nil {
		return nil, refusal
	}
	n := c.site.nodes.get(c.id)
	if n == nil || s.hidden(n) {
		return nil, NotFound(c.name())
	}
	return n, nil
}

func (s *Sim) getNode(c *call) ([]byte, *Status) {
	n, refusal := s.targetNode(c)
	if refusal != nil {
		return nil, refusal
	}
	return s.nextReply(kindNodes)(s.encodeNode(n, c.version)), nil
}

func (s *Sim) createNode(c *call) (*operation, *Status) {
	w, refusal := decode[wireNode](c, "node")
	if refusal != nil {
		return nil, refusal
	}
	sh, refusal := s.checkNode(c, &w)
	if refusal != nil {
		return nil, refusal
	}
	c.asked = wireNode{AcceleratorType: sh.name, Metadata: w.Metadata}
	if c.site.nodes.get(c.id) != nil {
		return nil, alreadyExists(c.name())
	}
	scheduling := orZero(w.SchedulingConfig)
	n := &node{site: c.site, id: c.id, spec: w, madeIn: c.version, shape: sh, tier: scheduling.tier()}
	if refusal := s.checkQuota(c.site, sh, n.tier, 1); refusal != nil {
		return nil, refusal
	}
	// A lone node does not queue.
	n.pool, refusal = s.poolFor(c.site, sh, n.tier, scheduling.ReservationName, 1)
	switch {
	case refusal != nil:
		return s.beginFailing(c, refusal), nil
	case !n.pool.fits(sh.chips) && n.tier.reserved():
		return s.beginFailing(c, s.shortfall()), nil
	case !n.pool.fits(sh.chips):
		return s.beginFailing(c, Stockout(c.zone)), nil
	}
	s.addNode(n, 0)
	s.transition(n, stateCreating, s.timing.Provision, stateReady)
	return s.beginOnNode(c, n, s.timing.Provision), nil
}

func (s *Sim) beginOnNode(c *call, n *node, d time.Duration) *operation {
	return s.begin(c, d, func() (encodings, *Status) {
		if n.gone {
			return encodings{}, NotFound(n.name())
		}
		return packAny("Node", func(v version) []byte { return s.encodeNode(n, v) }), nil
	})
}

func (s *Sim) deleteNode(c *call) (*operation, *Status) {
	n, refusal := s.targetNode(c)
	if refusal != nil {
		return nil, refusal
	}
	if n.state == stateCreating || n.state == stateDeleting {
		return s.wrongState(c, "DeleteNode is not supported while in state "+n.state)
	}
	r := n.request
	if r != nil {
		r.changed = nil
	}
	if r != nil && r.state == stateActive {
		s.suspend(r, byUser, stateDeleting, func() { s.enter(r, stateSuspended) })
		return s.begin(c, s.timing.Suspend, emptyOutcome), nil
	}
	s.startDeletingNode(n)
	return s.begin(c, s.timing.Delete, emptyOutcome), nil
}

func (s *Sim) startDeletingNode(n *node) {
	s.retire(n, stateDeleting)
	n.step = s.after(s.timing.Delete, func() { s.dropNode(n) })
}

func (s *Sim) stopNode(c *call) (*operation, *Status) {
	return s.switchNode(c, "StopNode", stateReady, stateStopping, stateStopped)
}

func (s *Sim) startNode(c *call) (*operation, *Status) {
	return s.switchNode(c, "StartNode", stateStopped, stateStarting, stateReady)
}

func (s *Sim) switchNode(c *call, rpc, from, through, to string) (*operation, *Status) {
	switch n, refusal := s.targetNode(c); {
	case refusal != nil:
		return nil, refusal
	case n.request != nil:
		return s.wrongState(c, rpc+" is not supported for nodes that belong to a queued resource")
	case n.shape.workers > 1:
		return s.wrongState(c, rpc+" is not supported on pod nodes")
	case n.state == statePreempted:
		return s.beginFailing(c, UpdateWhilePreempted()), nil
	case n.state != from:
		return s.wrongState(c, rpc+" is not supported while in state "+n.state)
	default:
		s.transition(n, through, s.timing.StopStart, to)
		return s.beginOnNode(c, n, s.timing.StopStart), nil
	}
}
