package sim

import (
	"fmt"
	"slices"
)

func (s *Sim) listRequests(c *call) ([]byte, *Status) {
	shown := s.nextReply(kindRequests)
	return list(s, c, func(st *site) *index[*request] { return &st.requests }, func(r *request) []byte {
		if r.visible.After(s.now) {
			return nil
		}
		return shown(s.encodeRequest(r, c.version))
	})
}

func (s *Sim) getRequest(c *call) ([]byte, *Status) {
	r := c.site.requests.get(c.id)
	if r == nil || r.visible.After(s.now) {
		return nil, NotFound(c.name())
	}
	return s.nextReply(kindRequests)(s.encodeRequest(r, c.version)), nil
}

func (s *Sim) createRequest(c *call) (*operation, *Status) {
	r, refusal := s.readRequest(c)
	if refusal != nil {
		return nil, refusal
	}
	r.creator, c.asked = s.history.APICaller, wireNode{AcceleratorType: r.shape.name, Metadata: r.spec.TPU.NodeSpec[0].Node.Metadata}
	if c.site.requests.get(c.id) != nil {
		return nil, alreadyExists(c.name())
	}
	if refusal := r.nodeClash(); refusal != nil {
		return nil, refusal
	}
	if refusal := s.checkQuota(c.site, r.shape, r.tier, len(r.nodeIDs)); refusal != nil {
		return nil, refusal
	}
	r.madeIn, r.visible = c.version, s.now.Add(s.quirks.HiddenAfterCreate)
	r.held = s.demo != nil && c.id == DemoRace
	s.register(r, 0)
	s.enter(r, stateCreating)
	op := s.begin(c, s.timing.Admit, func() (encodings, *Status) {
		if r.state == stateCreating {
			if failure := s.admit(r); failure != nil {
				return encodings{}, failure
			}
		}
		return s.requestOutcome(r)
	})
	op.neverSucceeds = s.quirks.CreateNeverDone
	return op, nil
}

// admit makes the checks whose failure Google reports in the operation.
func (s *Sim) admit(r *request) (failure *Status) {
	z := r.site.zone
	r.pool, failure = s.poolFor(r.site, r.shape, r.tier, r.spec.ReservationName, len(r.nodeIDs))
	if r.tier == tierFlexStart && !z.flex[r.shape.family.name] && !s.quirks.AnyTypeAnywhere {
		failure = &Status{Code: codeInvalid, Message: fmt.Sprintf(
			"FLEX_START provisioning model is not supported for accelerator type %q in location %q", r.shape.name, z.name)}
	}
	switch {
	case failure == nil:
		s.wait(r, stateWaiting)
	case s.quirks.KeepRefusedCreate:
		s.fail(r, failure)
	default:
		s.dropRequest(r)
	}
	return failure
}

func (s *Sim) requestOutcome(r *request) (encodings, *Status) {
	if r.gone {
		return encodings{}, NotFound(r.name())
	}
	return packAny("QueuedResource", func(v version) []byte { return s.encodeRequest(r, v) }), nil
}

func (s *Sim) deleteRequest(c *call) (*operation, *Status) {
	r := c.site.requests.get(c.id)
	if r == nil {
		return nil, NotFound(c.name())
	}
	if !s.deletable(r, c.forced()) {
		return s.wrongState(c, "DeleteQueuedResource is not supported when state is "+r.state+
			" (must be one of [ACCEPTED WAITING_FOR_RESOURCES SUSPENDED FAILED])")
	}
	r.changed, r.deleter = nil, s.history.APICaller
	takes := s.timing.Delete
	switch running := r.state == stateActive; {
	case running && s.quirks.DeleteNeedsSecond:
		takes = s.timing.Suspend
		s.suspend(r, byUser, stateDeleting, func() { s.enter(r, stateSuspended) })
	case running && s.quirks.ForceSuspendsFirst:
		takes += s.timing.Suspend
		s.suspend(r, byUser, stateDeleting, func() { s.startDeleting(r) })
	default:
		s.startDeleting(r)
	}
	return s.begin(c, takes, emptyOutcome), nil
}

func (s *Sim) deletable(r *request, force bool) bool {
	switch {
	case r.waiting() || r.dead():
		return true
	case slices.Contains([]string{stateCreating, stateProvisioning, stateSuspending}, r.state):
		return force && s.quirks.ForceAnyState
	default:
		return force && r.state != stateDeleting
	}
}

func (s *Sim) resetRequest(c *call) (*operation, *Status) {
	if _, refusal := decode[empty](c, ""); refusal != nil {
		return nil, refusal
	}
	r := c.site.requests.get(c.id)
	if r == nil {
		return nil, NotFound(c.name())
	}
	if r.state != stateActive {
		return s.wrongState(c, "ResetQueuedResource is not supported when state is "+r.state+" (must be one of [ACTIVE])")
	}
	if r.hasPreemptedNode() {
		return s.beginFailing(c, UpdateWhilePreempted()), nil
	}
	for _, n := range r.nodes {
		if n.state != stateRepairing {
			s.reboot(n)
		}
	}
	return s.begin(c, s.timing.Reset, func() (encodings, *Status) {
		if !r.gone && r.state != stateActive {
			return encodings{}, withErrorID(codeAborted, "The queued resource became "+r.state+" during the reset.")
		}
		if r.hasPreemptedNode() {
			return encodings{}, UpdateWhilePreempted()
		}
		return s.requestOutcome(r)
	}), nil
}
