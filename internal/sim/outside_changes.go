package sim

import (
	"cmp"
	"fmt"
	"strconv"

	"tpuboard/internal/sim/compute"
	"tpuboard/internal/sim/history"
)

// State returns the state of a request or a node, or "" if it does not exist.
func (s *Sim) State(name string) string {
	if compute.IsName(name) {
		return s.Compute.State(name)
	}
	s.lock()
	defer s.mu.Unlock()
	switch r, n, err := s.find(name); {
	case err != nil:
		return ""
	case r != nil:
		return r.state
	default:
		return n.state
	}
}

// Remove deletes a node, or a request with its nodes, at once. A request that loses its last node is SUSPENDED.
func (s *Sim) Remove(name string) error { return s.RemoveBy(name, Outsider) }

// RemoveBy is Remove, with who the audit log says did it. With "" it has no entry.
func (s *Sim) RemoveBy(name, who string) error {
	if compute.IsName(name) {
		return s.Compute.RemoveBy(name, who)
	}
	s.lock()
	defer s.mu.Unlock()
	r, n, err := s.find(name)
	if err != nil {
		return err
	}
	if r != nil {
		s.logOnRequest(r, who, "Delete")
		s.dropRequest(r)
		return nil
	}
	s.logOnNode(n, who, "Delete")
	s.dropNode(n)
	if r := n.request; r != nil && len(r.nodes) == 0 && (r.state == stateActive || r.state == stateProvisioning) {
		r.changed, r.initiator = nil, byUser
		s.enter(r, stateSuspended)
	}
	return nil
}

// ResetBy is somebody else's reset of an ACTIVE request, or of a running VM.
func (s *Sim) ResetBy(name, who string) error {
	if compute.IsName(name) {
		return s.Compute.ResetBy(name, who)
	}
	s.lock()
	defer s.mu.Unlock()
	r, _, err := s.find(name)
	switch {
	case err != nil:
		return err
	case r == nil || r.state != stateActive || r.hasPreemptedNode():
		return fmt.Errorf("%s is not a running queued resource", name)
	}
	s.logOnRequest(r, who, "Reset")
	for _, n := range r.nodes {
		s.reboot(n)
	}
	return nil
}

// Repair breaks the hosts of a READY node. It is REPAIRING for a while, and comes back on hosts with new names and ids.
func (s *Sim) Repair(node string) error {
	s.lock()
	defer s.mu.Unlock()
	n, err := s.findNode(node)
	switch {
	case err != nil:
		return err
	case n.state != stateReady:
		return fmt.Errorf("%s is %s, not READY", node, n.state)
	}
	s.interrupt(n, history.HostError)
	s.transition(n, stateRepairing, s.timing.Maintain, stateReady)
	return nil
}

// Preempt takes back an ACTIVE request, named itself or by one of its nodes, whatever its tier.
// A lone node becomes PREEMPTED and stays so.
func (s *Sim) Preempt(name string) error {
	if compute.IsName(name) {
		return s.Compute.Preempt(name)
	}
	s.lock()
	defer s.mu.Unlock()
	r, n, err := s.find(name)
	if err != nil {
		return err
	}
	if n != nil {
		r = n.request
	}
	switch {
	case r == nil && n.state == stateDeleting:
		return fmt.Errorf("%s is being deleted", name)
	case r == nil:
		s.retire(n, statePreempted)
	case r.state == stateActive:
		s.preempt(r)
	default:
		return fmt.Errorf("%s is %s, not ACTIVE", r.name(), r.state)
	}
	return nil
}

// PreemptNodes makes the nodes of an ACTIVE request PREEMPTED, and leaves the request ACTIVE for good.
func (s *Sim) PreemptNodes(requestName string) error {
	s.lock()
	defer s.mu.Unlock()
	r, _, err := s.find(requestName)
	switch {
	case err != nil:
		return err
	case r == nil:
		return fmt.Errorf("%s is not a queued resource", requestName)
	case r.state != stateActive:
		return fmt.Errorf("%s is %s, not ACTIVE", requestName, r.state)
	}
	r.changed = nil
	s.preemptNodes(r)
	return nil
}

// LoseNode removes one node of an ACTIVE request, and leaves the request ACTIVE with too few.
func (s *Sim) LoseNode(nodeName string) error {
	s.lock()
	defer s.mu.Unlock()
	n, err := s.findNode(nodeName)
	switch {
	case err != nil:
		return err
	case n.request == nil:
		return fmt.Errorf("%s belongs to no queued resource", nodeName)
	case n.request.state != stateActive:
		return fmt.Errorf("%s is %s, not ACTIVE", n.request.name(), n.request.state)
	}
	n.request.changed = nil
	s.dropNode(n)
	return nil
}

// Fail makes a request FAILED at once. With keepNodes its nodes stay up, as those of a multislice sometimes do.
func (s *Sim) Fail(name string, code int, message string, keepNodes bool) error {
	s.lock()
	defer s.mu.Unlock()
	r, _, err := s.find(name)
	switch failure := (&Status{Code: code, Message: message}); {
	case err != nil:
		return err
	case r == nil:
		return fmt.Errorf("%s is not a queued resource", name)
	case r.state == stateDeleting:
		return fmt.Errorf("%s is being deleted", name)
	case keepNodes:
		r.failure = failure
		s.enter(r, stateFailed)
		for _, n := range r.nodes {
			s.setNodeState(n, stateReady)
		}
	default:
		s.fail(r, failure)
	}
	return nil
}

// AddSymptom reports a symptom on one worker of a node, counted from 0. A reset clears it.
func (s *Sim) AddSymptom(node string, worker int, symptomType, details string) error {
	s.lock()
	defer s.mu.Unlock()
	n, err := s.findNode(node)
	if err != nil {
		return err
	}
	if worker < 0 || worker >= n.shape.workers {
		return fmt.Errorf("%s has no worker %d", node, worker)
	}
	s.addSymptom(n, worker, symptomType, details)
	return nil
}

func (s *Sim) addSymptom(n *node, worker int, symptomType, details string) {
	n.symptoms = append(n.symptoms, wireSymptom{
		CreateTime: timestamp{s.now}, SymptomType: cmp.Or(symptomType, "SYMPTOM_TYPE_UNSPECIFIED"),
		Details: details, WorkerID: strconv.Itoa(worker),
	})
	n.cache.reset()
}

// SetHealth sets a node's health until its state next changes.
func (s *Sim) SetHealth(node, health, description string) error {
	s.lock()
	defer s.mu.Unlock()
	n, err := s.findNode(node)
	if err == nil {
		n.setHealth(health, description)
	}
	return err
}

func (s *Sim) findNode(name string) (*node, error) {
	r, n, err := s.find(name)
	if r != nil {
		return nil, fmt.Errorf("%s is not a node", name)
	}
	return n, err
}
