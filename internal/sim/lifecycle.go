package sim

import (
	"cmp"
	"slices"
	"time"
)

// register makes a request exist. It holds quota from now until it is dropped, whatever its state.
func (s *Sim) register(r *request, age time.Duration) {
	r.created = s.newCreateTime(r.name(), age)
	r.site.requests.put(r.id, r)
	r.site.chargeQuota(r.shape, r.tier, len(r.nodeIDs))
}

// enter moves a request to a state, and cancels the events scheduled for the old one.
func (s *Sim) enter(r *request, state string) {
	if r.waiting() {
		r.pool.leave(r)
	}
	s.cancel(r.step, r.expiry)
	r.state = state
	r.cache.reset()
	if r.changed != nil {
		r.changed()
	}
}

func (s *Sim) wait(r *request, state string) {
	s.enter(r, state)
	from, until := r.startWindow()
	if until.IsZero() && s.quirks.DefaultExpiry > 0 {
		until = r.created.Add(s.quirks.DefaultExpiry)
	}
	if !until.IsZero() {
		if !until.After(s.now) {
			s.fail(r, s.expired())
			return
		}
		r.expiry = s.after(until.Sub(s.now), func() { s.fail(r, s.expired()) })
	}
	switch {
	case r.held:
	case from.After(s.now):
		r.step = s.after(from.Sub(s.now), func() { s.enqueue(r) })
	default:
		s.enqueue(r)
	}
}

func (s *Sim) expired() *Status {
	return withErrorID(cmp.Or(s.quirks.ExpiryCode, codeDeadline), "The queued resource expired before capacity became available.")
}

func (s *Sim) provision(r *request) {
	// Node ids are not set aside while a request waits, so another may have taken one.
	if refusal := r.nodeClash(); refusal != nil {
		s.fail(r, refusal)
		return
	}
	s.enter(r, stateProvisioning)
	s.addSlices(r, 0)
	r.step = s.after(s.timing.Provision, func() { s.activate(r) })
}

func (r *request) nodeClash() *Status {
	for _, id := range r.nodeIDs {
		if r.site.nodes.get(id) != nil {
			return alreadyExists(r.site.name(kindNodes, id))
		}
	}
	return nil
}

func (s *Sim) addSlices(r *request, age time.Duration) {
	for _, id := range r.nodeIDs {
		n := &node{
			site: r.site, id: id, spec: r.spec.TPU.NodeSpec[0].Node, madeIn: r.madeIn,
			shape: r.shape, tier: r.tier, pool: r.pool, request: r,
		}
		s.addNode(n, age)
		r.nodes = append(r.nodes, n)
		s.logChange(r.site, change{s.actsForRequest(r, r.creator), "Create", kindNodes, id, n.created, n.spec})
		for _, apply := range r.onNewNode {
			apply(n)
		}
	}
}

func (s *Sim) activate(r *request) {
	r.wasActive = true
	s.enter(r, stateActive)
	run := orZero(r.spec.RunDuration)
	ends := run.TerminationTime.Time
	if run.MaxRunDuration.Duration > 0 {
		ends = s.now.Add(run.MaxRunDuration.Duration)
	}
	for _, n := range r.nodes {
		n.ends = ends
		s.setNodeState(n, stateReady)
	}
	if !ends.IsZero() {
		r.step = s.after(ends.Sub(s.now), func() {
			s.logExpiry(r)
			s.suspend(r, byService, stateDeleting, func() { s.enter(r, stateSuspended) })
		})
	}
}

// suspend takes a request's nodes away, showing them in nodeState meanwhile, and then calls next.
func (s *Sim) suspend(r *request, initiator, nodeState string, next func()) {
	s.startSuspending(r, initiator, nodeState, func() {
		s.dropSlices(r)
		next()
	})
}

// startSuspending leaves it to next to remove the nodes.
func (s *Sim) startSuspending(r *request, initiator, nodeState string, next func()) {
	r.initiator = initiator
	s.enter(r, stateSuspending)
	for _, n := range r.nodes {
		s.retire(n, nodeState)
	}
	r.step = s.after(s.timing.Suspend, next)
}

// rollBack undoes an allocation. On its way to FAILED the request looks just as if it had been preempted.
func (s *Sim) rollBack(r *request, failure *Status) {
	s.suspend(r, byService, stateDeleting, func() { s.fail(r, failure) })
}

func (s *Sim) fail(r *request, failure *Status) {
	r.failure = s.fixErrorID(failure)
	s.enter(r, stateFailed)
	s.dropSlices(r)
}

func (s *Sim) startDeleting(r *request) {
	s.enter(r, stateDeleting)
	for _, n := range r.nodes {
		s.retire(n, stateDeleting)
	}
	r.step = s.after(s.timing.Delete, func() { s.dropRequest(r) })
}

func (s *Sim) dropRequest(r *request) {
	s.enter(r, stateDeleting)
	r.gone = true
	r.site.requests.remove(r.id)
	r.site.chargeQuota(r.shape, r.tier, -len(r.nodeIDs))
	s.deleted.put(r.name(), r.created)
	s.dropSlices(r)
}

// dropSlices frees all the chips before any is handed out, so that a large request at the head of the queue gets its turn.
func (s *Sim) dropSlices(r *request) {
	if len(r.nodes) == 0 {
		return
	}
	for _, n := range slices.Clone(r.nodes) {
		s.unlinkNode(n)
	}
	s.grantWaiting(r.pool)
}
