package sim

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"
)

const maxSeedInterfaces = 8

// Seed describes a request or a lone node that was made elsewhere. Only Name is required.
type Seed struct {
	Name     string
	Type     string // default v6e-8; it may be unknown
	Tier     string // on-demand (default), spot, best-effort, guaranteed, reserved or flex-start
	State    string // default ACTIVE or READY; a passing state moves on, and an unknown one stays put
	NodeID   string // default: the request's id; for a multislice, the prefix
	Runtime  string
	Slices   int
	Labels   map[string]string
	Metadata map[string]string
	Age      time.Duration
	Creator  string // who the audit log says made it; default no entry

	Interfaces  int           // of each worker; default 1, and only the first has an external address
	Reservation string        // the id or full name of the one that a reserved seed uses; default any
	RunFor      time.Duration // a flex-start's run time, counted from now if it is ACTIVE; default 7 days
	ValidFor    time.Duration // how long after its creation it may wait; default for ever
	Initiator   string        // of SUSPENDING and SUSPENDED; default SERVICE
	Error       *Status       // of FAILED; default a stockout
}

// Put places a request or a lone node as a new incarnation of its name, ignoring quota and capacity.
// Its zone offers its family and tier from then on, so that it can be created again through the API.
func (s *Sim) Put(seed Seed) error {
	s.lock()
	defer s.mu.Unlock()
	rn, err := parseName(seed.Name)
	if err != nil {
		return err
	}
	if err := seed.check(rn); err != nil {
		return fmt.Errorf("%s: %w", seed.Name, err)
	}
	st := s.ensureSite(rn.project, rn.zone)
	if rn.kind == kindNodes {
		return s.putNode(st, rn.id, seed)
	}
	r, old := s.seedRequest(st, rn.id, seed), st.requests.get(rn.id)
	state := cmp.Or(seed.State, stateActive)
	if state == stateProvisioning || state == stateActive || state == stateSuspending {
		for _, id := range r.nodeIDs {
			if n := st.nodes.get(id); n != nil && (old == nil || n.request != old) {
				return fmt.Errorf("%s already exists", n.name())
			}
		}
	}
	if old != nil {
		// Hold the old incarnation's chips back, or the queue would take them in between.
		old.pool = cmp.Or(old.pool, r.pool)
		for len(old.nodes) > 0 {
			s.unlinkNode(old.nodes[0])
		}
		s.dropRequest(old)
		defer s.grantWaiting(old.pool)
	}
	s.place(r, seed)
	return nil
}

func (seed Seed) check(rn resourceName) error {
	switch t := seed.tier(); {
	case !idPattern.MatchString(rn.id) || !idPattern.MatchString(cmp.Or(seed.NodeID, rn.id)):
		return fmt.Errorf("ids must match %s", idPattern)
	case seed.Slices > maxSlices:
		return fmt.Errorf("more than %d slices", maxSlices)
	case seed.Interfaces < 0 || seed.Interfaces > maxSeedInterfaces:
		return fmt.Errorf("a worker has between 1 and %d interfaces", maxSeedInterfaces)
	case rn.kind == kindNodes && (seed.Slices > 1 || t == tierFlexStart):
		return errors.New("a lone node cannot be multislice or flex-start")
	case t.quotaPool() == poolOnDemand && t != tierOnDemand && t != tierGuaranteed && t != tierReserved:
		return fmt.Errorf("unknown tier %q", t)
	}
	return nil
}

func (seed Seed) tier() tier { return cmp.Or(tier(seed.Tier), tierOnDemand) }

func (s *Sim) seedNode(st *site, seed Seed) (wireNode, shape) {
	sh, _ := s.shapes.byName(cmp.Or(seed.Type, "v6e-8"))
	st.zone.offers[sh.family.name] = true
	w := wireNode{
		AcceleratorType: sh.name,
		RuntimeVersion:  cmp.Or(seed.Runtime, sh.family.runtime),
		Labels:          maps.Clone(seed.Labels),
		Metadata:        maps.Clone(seed.Metadata),
		NetworkConfig:   &wireNetwork{Network: "default", EnableExternalIPs: true},
	}
	if seed.Interfaces > 1 {
		w.NetworkConfig, w.NetworkConfigs = nil, w.interfaces()
		for i := 2; i <= seed.Interfaces; i++ {
			w.NetworkConfigs = append(w.NetworkConfigs, wireNetwork{Network: "network-" + strconv.Itoa(i)})
		}
	}
	return w, sh
}

func (s *Sim) seedRequest(st *site, id string, seed Seed) *request {
	n, sh := s.seedNode(st, seed)
	spec := wireSpec{NodeID: seed.NodeID, Node: n}
	if seed.Slices > 1 {
		spec = wireSpec{MultiNodeParams: &wireMultislice{NodeCount: seed.Slices, NodeIDPrefix: seed.NodeID}, Node: n}
	}
	w := wireRequest{TPU: wireTPU{NodeSpec: []wireSpec{spec}}}
	switch seed.tier() {
	case tierOnDemand:
	case tierSpot:
		w.Spot = &empty{}
	case tierBestEffort:
		w.BestEffort = &empty{}
	case tierGuaranteed:
		w.Guaranteed = &wireGuaranteed{}
	case tierReserved:
		w.Guaranteed = &wireGuaranteed{Reserved: true}
		w.ReservationName = seed.Reservation
		if seed.Reservation != "" && !strings.Contains(seed.Reservation, "/") {
			w.ReservationName = st.name("reservations", seed.Reservation)
		}
	case tierFlexStart:
		w.ProvisioningModel, w.RunDuration = "FLEX_START", &wireRunDuration{MaxRunDuration: duration{cmp.Or(seed.RunFor, maxFlexRun)}}
		st.zone.flex[sh.family.name] = true
	}
	if seed.ValidFor > 0 {
		w.QueueingPolicy = &wirePolicy{ValidUntilDuration: duration{seed.ValidFor}}
	}
	r := newRequest(st, id, w, sh)
	r.madeIn = alpha
	r.pool, _ = s.poolFor(st, sh, r.tier, w.ReservationName, len(r.nodeIDs)) // With no reservation, the zone's chips will do.
	return r
}

// place registers a request and puts it straight into the seed's state.
func (s *Sim) place(r *request, seed Seed) {
	s.register(r, seed.Age)
	r.creator = seed.Creator
	s.logChange(r.site, change{r.creator, "Create", kindRequests, r.id, r.created, r.spec.TPU.NodeSpec[0].Node})
	r.initiator = cmp.Or(seed.Initiator, byService)
	r.wasActive = seed.State == stateSuspending || seed.State == stateSuspended
	switch state := cmp.Or(seed.State, stateActive); state {
	case stateCreating:
		s.enter(r, state)
		r.step = s.after(s.timing.Admit, func() { s.wait(r, stateWaiting) })
	case stateWaiting, stateAccepted:
		s.wait(r, state)
	case stateProvisioning:
		s.provision(r)
	case stateActive:
		s.addSlices(r, s.now.Sub(r.created))
		s.activate(r)
		for _, n := range r.nodes {
			n.machine.Backdate(n.created)
		}
	case stateSuspending:
		s.addSlices(r, s.now.Sub(r.created))
		s.suspend(r, r.initiator, stateDeleting, func() { s.enter(r, stateSuspended) })
	case stateFailed:
		s.fail(r, cmp.Or(seed.Error, Stockout(r.site.zone.name)))
	case stateDeleting:
		s.startDeleting(r)
	default:
		s.enter(r, state)
	}
}

func (s *Sim) putNode(st *site, id string, seed Seed) error {
	if old := st.nodes.get(id); old != nil {
		if old.request != nil {
			return fmt.Errorf("%s belongs to %s", old.name(), old.request.name())
		}
		s.unlinkNode(old)
		defer s.grantWaiting(old.pool)
	}
	s.placeNode(st, id, seed)
	return nil
}

func (s *Sim) placeNode(st *site, id string, seed Seed) {
	n := &node{site: st, id: id, tier: seed.tier()}
	n.spec, n.shape = s.seedNode(st, seed)
	n.pool, _ = s.poolFor(st, n.shape, n.tier, seed.Reservation, 1) // With no reservation, the zone's chips will do.
	s.addNode(n, seed.Age)
	s.logChange(st, change{seed.Creator, "Create", kindNodes, id, n.created, n.spec})
	switch state := cmp.Or(seed.State, stateReady); state {
	case stateCreating:
		s.transition(n, state, s.timing.Provision, stateReady)
	case stateStarting:
		s.transition(n, state, s.timing.StopStart, stateReady)
	case stateStopping:
		s.transition(n, state, s.timing.StopStart, stateStopped)
	case stateDeleting:
		s.startDeletingNode(n)
	default:
		s.setNodeState(n, state)
		n.machine.Backdate(n.created)
	}
}
