package sim

import (
	"cmp"
	"strconv"
	"time"
)

// The states of requests and nodes. CREATING and DELETING belong to both.
const (
	stateCreating     = "CREATING"
	stateAccepted     = "ACCEPTED"
	stateWaiting      = "WAITING_FOR_RESOURCES"
	stateProvisioning = "PROVISIONING"
	stateActive       = "ACTIVE"
	stateSuspending   = "SUSPENDING"
	stateSuspended    = "SUSPENDED"
	stateFailed       = "FAILED"
	stateDeleting     = "DELETING"

	stateReady      = "READY"
	stateRestarting = "RESTARTING"
	stateRepairing  = "REPAIRING"
	stateStopping   = "STOPPING"
	stateStopped    = "STOPPED"
	stateStarting   = "STARTING"
	statePreempted  = "PREEMPTED"
	stateTerminated = "TERMINATED"

	byUser    = "USER"
	byService = "SERVICE"
)

// request is a queued resource.
type request struct {
	site    *site
	id      string
	spec    wireRequest // as it was sent, with one nodeSpec
	madeIn  version
	shape   shape
	tier    tier
	nodeIDs []string
	pool    *pool
	created time.Time
	visible time.Time

	state, initiator string
	failure          *Status
	nodes            []*node
	step, expiry     *event
	wasActive, gone  bool
	cache            encodings

	creator, deleter string        // as the audit log has them
	onNewNode        []func(*node) // the use and scripts that were set before it had nodes

	held    bool   // it stays queued until the demo releases it, whatever the capacity
	changed func() // tells the demo of a change of state, if the demo manages it; it may only schedule events
}

func newRequest(st *site, id string, spec wireRequest, sh shape) *request {
	r := &request{site: st, id: id, spec: spec, shape: sh, tier: spec.tier()}
	first := spec.TPU.NodeSpec[0]
	if params := first.multislice(); params != nil {
		for i := range params.NodeCount {
			r.nodeIDs = append(r.nodeIDs, cmp.Or(params.NodeIDPrefix, id)+"-"+strconv.Itoa(i))
		}
	} else {
		r.nodeIDs = []string{cmp.Or(first.NodeID, id)}
	}
	return r
}

func (w *wireSpec) multislice() *wireMultislice { return cmp.Or(w.MultiNodeParams, w.MultisliceParams) }

func (r *request) name() string { return r.site.name(kindRequests, r.id) }

func (r *request) numberedName() string {
	return r.site.numberedLocation() + "/" + kindRequests + "/" + r.id
}

func (r *request) chips() int    { return r.shape.chips * len(r.nodeIDs) }
func (r *request) waiting() bool { return r.state == stateWaiting || r.state == stateAccepted }
func (r *request) dead() bool    { return r.state == stateSuspended || r.state == stateFailed }

// startWindow is when the request may be granted. A zero time is no bound.
func (r *request) startWindow() (from, until time.Time) {
	switch p := orZero(r.spec.QueueingPolicy); {
	case p.ValidInterval != nil:
		return p.ValidInterval.StartTime.Time, p.ValidInterval.EndTime.Time
	case p.ValidAfterDuration.Duration != 0:
		return r.created.Add(p.ValidAfterDuration.Duration), until
	case p.ValidUntilDuration.Duration != 0:
		return from, r.created.Add(p.ValidUntilDuration.Duration)
	default:
		return p.ValidAfterTime.Time, p.ValidUntilTime.Time
	}
}

func (s *Sim) encodeRequest(r *request, v version) []byte {
	if r.cache[v] == nil {
		w := r.spec.in(v, r.site.location())
		w.Name, w.CreateTime, w.State = r.name(), timestamp{r.created}, r.wireState()
		if s.quirks.DeadlineAsTime {
			w.QueueingPolicy = r.policyAsTimes()
		}
		w.TPU.NodeSpec = s.echoSpecs(r, v)
		r.cache[v] = encode(w)
	}
	return r.cache[v]
}

func (r *request) policyAsTimes() *wirePolicy {
	p := r.spec.QueueingPolicy
	if p == nil || p.ValidInterval != nil {
		return p
	}
	from, until := r.startWindow()
	return &wirePolicy{ValidAfterTime: timestamp{from}, ValidUntilTime: timestamp{until}}
}

// echoSpecs gives one spec per slice, although a multislice is sent as one.
func (s *Sim) echoSpecs(r *request, v version) []wireSpec {
	sent := r.spec.TPU.NodeSpec[0]
	base := wireSpec{Parent: r.site.numberedLocation(), Node: sent.Node.in(v)}
	base.Node.QueuedResource = r.numberedName()
	if s.quirks.FillSpecs {
		base.Node.AcceleratorType, base.Node.AcceleratorConfig = r.shape.name, r.shape.config()
	}
	if s.quirks.DropLabels && r.wasActive {
		base.Node.Labels, base.Node.Metadata = nil, nil
	}
	if s.quirks.BothNetworkFields {
		base.Node.fillBothNetworkFields()
	}
	params := sent.multislice()
	if s.quirks.DropWorkloadType {
		params = edited(params, func(p *wireMultislice) { p.WorkloadType = "" })
	}
	specs := make([]wireSpec, len(r.nodeIDs))
	for i, id := range r.nodeIDs {
		specs[i] = base
		switch echo := s.quirks.MultisliceEcho; {
		case params != nil && echo == "bare":
		case params != nil && echo == "params" && v == alpha:
			specs[i].MultiNodeParams = params
		case params != nil && echo == "params":
			specs[i].MultisliceParams = &wireMultislice{NodeCount: params.NodeCount, NodeIDPrefix: params.NodeIDPrefix}
		default:
			specs[i].NodeID = id
		}
	}
	return specs
}

func (r *request) wireState() wireState {
	w := wireState{State: r.state}
	switch r.state {
	case stateCreating:
		w.CreatingData = &empty{}
	case stateAccepted:
		w.AcceptedData = &empty{}
	case stateProvisioning:
		w.ProvisioningData = &empty{}
	case stateActive:
		w.ActiveData = &empty{}
	case stateSuspending:
		w.SuspendingData, w.StateInitiator = &empty{}, r.initiator
	case stateSuspended:
		w.SuspendedData, w.StateInitiator = &empty{}, r.initiator
	case stateDeleting:
		w.DeletingData = &empty{}
	case stateFailed:
		w.FailedData = &wireFailure{Error: r.failure}
	}
	return w
}
