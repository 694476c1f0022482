package sim

import (
	"slices"
	"strings"
	"time"

	"tpuboard/internal/sim/compute"
	"tpuboard/internal/sim/history"
)

const (
	// ServiceAccount is the caller of API calls in the audit log, until SetCaller names another.
	ServiceAccount = "tpuboard@sim-admin.iam.gserviceaccount.com"
	// Outsider is the caller of an outside change that names nobody.
	Outsider = compute.Outsider
)

// Caller says how an address appears in the audit log.
type Caller = history.Caller

// SetCaller sets who makes the API calls from now on.
func (s *Sim) SetCaller(address string) {
	s.lock()
	defer s.mu.Unlock()
	s.history.APICaller = address
}

// DescribeCaller changes how an address appears in the audit log.
func (s *Sim) DescribeCaller(c Caller) {
	s.lock()
	defer s.mu.Unlock()
	c.Via = slices.Clone(c.Via)
	s.history.Callers[c.Email] = c
}

func auditMethod(v version, verb, kind string) string {
	noun := "Node"
	if kind == kindRequests {
		noun = "QueuedResource"
	}
	return "google.cloud.tpu." + v.String() + ".Tpu." + verb + noun
}

// logCall returns nil for manual maintenance, which Google does not list as audited.
func (s *Sim) logCall(c *call, operation string) *history.Event {
	_, verb, _ := strings.Cut(c.method, ".")
	if strings.HasPrefix(verb, "performMaintenance") {
		return nil
	}
	return s.history.Add(c.projectID, history.Event{
		Method: auditMethod(c.version, strings.ToUpper(verb[:1])+verb[1:], c.kind), Location: c.zone, Kind: c.kind, Name: c.id,
		Caller: s.history.APICaller, UserAgent: c.userAgent, At: s.now, Operation: operation,
		Type: c.asked.AcceleratorType, Metadata: c.asked.Metadata,
	})
}

func (st *Status) failure() *history.Failure {
	if st == nil {
		return nil
	}
	return &history.Failure{Code: st.Code, Message: st.Message}
}

// change is something that was done to a request or a node without a call to the simulator.
type change struct {
	who, verb, kind, id string
	at                  time.Time
	spec                wireNode // of a create
}

// logChange logs nothing if nobody is named. A create gets a pair of entries if it is old enough to have ended.
func (s *Sim) logChange(st *site, c change) {
	if c.who == "" {
		return
	}
	v := stable
	if s.history.Callers[c.who].Alpha {
		v = alpha
	}
	ended := c.at.Add(min(s.timing.Admit, s.now.Sub(c.at)))
	s.history.Add(st.project.id, history.Event{
		Method: auditMethod(v, c.verb, c.kind), Location: st.zone.name, Kind: c.kind, Name: c.id,
		Caller: c.who, At: c.at, Ended: ended, Type: c.spec.AcceleratorType, Metadata: c.spec.Metadata,
	})
}

func (s *Sim) logOnRequest(r *request, who, verb string) {
	s.logChange(r.site, change{who: who, verb: verb, kind: kindRequests, id: r.id, at: s.now})
	if verb == "Delete" {
		r.deleter = who
	}
}

func (s *Sim) logOnNode(n *node, who, verb string) {
	s.logChange(n.site, change{who: who, verb: verb, kind: kindNodes, id: n.id, at: s.now})
}

func (p *project) serviceAgent() string {
	return "service-" + p.number + "@cloud-tpu.iam.gserviceaccount.com"
}

// actsForRequest returns who is named when a request makes or removes its nodes on a caller's behalf, or "" for nobody.
func (s *Sim) actsForRequest(r *request, caller string) string {
	switch {
	case caller == "" || s.quirks.Logging.NodeEntries == "":
		return ""
	case s.quirks.Logging.NodeEntries == "agent":
		return r.site.project.serviceAgent()
	}
	return caller
}

// logExpiry logs the end of a flex-start run.
func (s *Sim) logExpiry(r *request) {
	for _, n := range r.nodes {
		switch s.quirks.Logging.ExpiryEntry {
		case "":
			s.logSystemEvent(n, "tpu.nodes.terminate")
		case "delete":
			s.logOnNode(n, r.site.project.serviceAgent(), "Delete")
		}
	}
}
