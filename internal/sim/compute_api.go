package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"tpuboard/internal/sim/compute"
	"tpuboard/internal/sim/history"
)

// These names spare a test from importing a second package called compute.
type (
	ComputeSeed        = compute.Seed
	ComputeQuirks      = compute.Quirks
	ComputeReservation = compute.Reservation
)

// computeHost lends the simulator's lock, clock and settings to its Compute Engine.
type computeHost struct{ s *Sim }

func (h computeHost) Lock()                       { h.s.lock() }
func (h computeHost) Unlock()                     { h.s.mu.Unlock() }
func (h computeHost) Now() time.Time              { return h.s.now }
func (h computeHost) Timing() compute.Timing      { return compute.Timing(h.s.timing) }
func (h computeHost) Quirks() compute.Quirks      { return h.s.quirks.Compute }
func (h computeHost) AddProject(id string) string { return h.s.ensureProject(id).number }
func (h computeHost) History() *history.History   { return h.s.history }
func (h computeHost) Zones() []string             { return h.s.zones.keys }

func (h computeHost) Console(m *history.Machine) string {
	return h.s.quirks.Logging.Console(m, h.s.now)
}

func (h computeHost) After(d time.Duration, play func()) func() {
	e := h.s.after(d, play)
	return func() { h.s.cancel(e) }
}

// matchCompute returns nil for a path that Compute Engine does not have.
func matchCompute(r *http.Request, body []byte) *call {
	c := compute.Match(r, body)
	if c == nil {
		return nil
	}
	return &call{route: &route{method: c.Method()}, compute: c, projectID: c.Project, zone: c.Location(), query: c.Query}
}

// awaitOperation holds a wait until its operation ends or two minutes pass. A frozen clock may never get there, so then it gives up soon.
func (s *Sim) awaitOperation(ctx context.Context, c *call) bool {
	if c.compute == nil || !strings.HasSuffix(c.method, ".wait") || c.faults.preventsWork() {
		return true
	}
	const pause = 20 * time.Millisecond
	deadline := s.Now().Add(2 * time.Minute)
	for waited := time.Duration(0); ; waited += pause {
		s.lock()
		waiting := s.Compute.Waiting(c.compute) && s.now.Before(deadline) && (!s.started.IsZero() || waited < 10*pause)
		s.mu.Unlock()
		if !waiting {
			return true
		}
		if !sleep(ctx, pause) {
			return false
		}
	}
}

func (s *Sim) answerCompute(c *call) reply {
	var body []byte
	var refusal *compute.Error
	if !c.faults.preventsWork() {
		body, refusal = s.performCompute(c)
	}
	if c.faults.Error != nil && !c.faults.InOperation {
		refusal = c.faults.Error.forCompute(c)
	}
	if refusal != nil {
		return reply{refusal.HTTP, refusal.Body()}
	}
	return reply{http.StatusOK, body}
}

func (s *Sim) performCompute(c *call) ([]byte, *compute.Error) {
	if c.project == nil && !c.compute.Public() {
		return nil, unknownProject(c.projectID).forCompute(c)
	}
	if refusal := c.checkAccess(); refusal != nil {
		return nil, refusal.forCompute(c)
	}
	c.compute.RepeatToken, c.compute.Omit = c.faults.RepeatToken, c.faults.omit
	if c.faults.InOperation {
		c.compute.FailOperation = c.faults.Error.forCompute(c)
	}
	body, refusal := s.Compute.Answer(c.compute)
	c.record.Applied = c.compute.Applied
	return body, refusal
}

// NotReady is Compute Engine's refusal to change a resource that is busy.
func NotReady(name string) *Status {
	return &Status{Code: codePrecondition, Message: compute.NotReady(name).Message}
}

// forCompute says the same as the status, in Compute Engine's way.
func (st *Status) forCompute(c *call) *compute.Error {
	var reason string
	if len(st.Details) > 0 {
		reason = st.Details[0].Reason
	}
	zone := zone{name: cmp.Or(c.zone, east5a)}
	switch {
	case reason == "RATE_LIMIT_EXCEEDED":
		return compute.RateLimited("Queries", c.projectID)
	case st.Code == codeDenied && strings.HasPrefix(st.Message, "Permission '"):
		return compute.Forbidden(c.compute.Permission(), c.projectID)
	case st.Code == codeExhausted && strings.Contains(st.Message, "capacity"):
		return compute.Stockout(c.projectID, zone.name)
	case st.Code == codeExhausted:
		metric := "tpus_per_tpu_family"
		if rest, ok := strings.CutPrefix(st.Message, "You have reached "); ok {
			metric, _, _ = strings.Cut(rest, " ")
		}
		return compute.QuotaExceeded(metric, zone.region(), 0)
	}
	rename := strings.NewReplacer("Cloud TPU API", "Compute Engine API", "tpu.googleapis.com", "compute.googleapis.com")
	e := &compute.Error{HTTP: st.reply().status, Message: rename.Replace(st.Message)}
	e.Reason, e.Code = computeWords(st)
	if reason != "" { // Google's front end answers alike for every API.
		e.Status, e.Details = "PERMISSION_DENIED", json.RawMessage(rename.Replace(string(encode(st.Details))))
	}
	if reason == "SERVICE_DISABLED" {
		e.Reason = "accessNotConfigured"
	}
	if st.Code == codeUnauthenticated {
		e.Status = "UNAUTHENTICATED"
	}
	return e
}

// computeWords returns the reason that a status has in a reply, and the code that it has in an operation.
func computeWords(st *Status) (reason, code string) {
	if strings.HasSuffix(st.Message, "is not ready") {
		return "resourceNotReady", "RESOURCE_NOT_READY"
	}
	words, ok := map[int][2]string{
		codeInvalid:         {"invalid", "INVALID_FIELD_VALUE"},
		codeNotFound:        {"notFound", "RESOURCE_NOT_FOUND"},
		codeExists:          {"alreadyExists", "RESOURCE_ALREADY_EXISTS"},
		codeDenied:          {"forbidden", "PERMISSIONS_ERROR"},
		codePrecondition:    {"badRequest", "CONDITION_NOT_MET"},
		codeAborted:         {"conflict", "CONDITION_NOT_MET"},
		codeUnauthenticated: {"authError", "PERMISSIONS_ERROR"},
	}[st.Code]
	if !ok {
		return "backendError", "INTERNAL_ERROR"
	}
	return words[0], words[1]
}
