package sim

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const maxBody = 1 << 20

type reply struct {
	status int
	body   []byte
}

// ServeHTTP answers the API under /v2 and /v2alpha1, Compute Engine under /compute/v1, Monitoring under /v3, Logging at /v2/entries:list,
// quota limits under /v1beta1, and the control routes under /control.
func (s *Sim) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Simulated", "true")
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		s.send(w, badField("", "The request payload could not be read: "+err.Error()).reply(), false)
		return
	}
	if action, ok := strings.CutPrefix(r.URL.Path, "/control/"); ok && r.Method == http.MethodPost {
		s.send(w, s.control(action, body), false)
		return
	}
	c := cmp.Or(s.match(r), s.matchServiceUsage(r), matchCompute(r, body), s.matchMonitoring(r), s.matchLogging(r, body))
	if c == nil {
		s.send(w, (&Status{Code: codeNotFound, Message: "Method not found: " + r.Method + " " + r.URL.Path}).reply(), false)
		return
	}
	c.body, c.userAgent = body, r.UserAgent()
	s.receive(c, r.Header.Get("Authorization"))
	if !sleep(r.Context(), s.latency+c.faults.delayBefore) || !waitForHolds(r.Context(), c.faults.holdBefore) || !s.awaitOperation(r.Context(), c) {
		return
	}
	answer := s.answer(c)
	switch {
	case !sleep(r.Context(), c.faults.delayAfter) || !waitForHolds(r.Context(), c.faults.holdAfter):
	case c.faults.Drop:
		hangUp(w)
	default:
		s.send(w, answer, c.faults.Truncate)
	}
}

// receive logs a call and decides its faults on arrival, so that a test can see a call that is being held.
func (s *Sim) receive(c *call, authorization string) {
	s.lock()
	defer s.mu.Unlock()
	c.project = s.projects[c.projectID]
	if c.project != nil {
		c.projectID = c.project.id
	}
	if c.compute != nil {
		c.compute.Project = c.projectID
	}
	c.record = s.calls.add(Call{
		Method: c.method, Name: c.name(), RequestID: c.query.Get("requestId"),
		Authorization: authorization, Force: c.forced(), Size: c.query.Get("size"), Body: c.body,
	})
	c.faults = s.faultsFor(c)
}

func (s *Sim) answer(c *call) reply {
	s.lock()
	defer s.mu.Unlock()
	s.history.UserAgent = c.userAgent
	if c.compute != nil {
		return s.answerCompute(c)
	}
	var body []byte
	var refusal *Status
	if !c.faults.preventsWork() {
		body, refusal = s.perform(c)
	}
	if faults := c.faults; faults.Error != nil && !faults.InOperation {
		refusal = faults.Error
	}
	if refusal != nil {
		return s.fixErrorID(refusal.forTelemetry(c)).reply()
	}
	return reply{http.StatusOK, body}
}

func (s *Sim) perform(c *call) ([]byte, *Status) {
	if refusal := cmp.Or(c.checkAccess(), c.checkQuery()); refusal != nil {
		return nil, refusal
	}
	if refusal := s.locate(c); refusal != nil {
		return nil, refusal
	}
	if c.read != nil {
		return c.read(c)
	}
	if refusal := s.checkRate(c); refusal != nil {
		return nil, refusal
	}
	op, refusal := s.operate(c)
	if refusal != nil {
		s.logCall(c, "").Finish(s.now, refusal.failure())
		return nil, refusal
	}
	return s.encodeOperation(op, c.version), nil
}

func (s *Sim) locate(c *call) *Status {
	switch z := s.zones.get(c.zone); {
	case c.method == MethodEntries: // It may name several projects, and checks them itself.
	case c.project == nil:
		return unknownProject(c.projectID)
	case c.zone == "":
	case c.zone == wildcard && c.lists() && !s.quirks.RefuseWildcard:
	case c.zone == wildcard:
		return badRequest(`The requested zone "-" is not supported.`)
	case z == nil:
		refusal := ZoneDenied(c.zone)
		refusal.Details[0].Metadata["consumer"] = "projects/" + c.projectID
		return refusal
	case c.project.site(z).down:
		return Unavailable()
	default:
		c.site = c.project.site(z)
	}
	return nil
}

// sleep waits in real time, and reports whether the caller is still there.
func sleep(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func (s *Sim) send(w http.ResponseWriter, r reply, truncate bool) {
	pieces, size := s.scripts.expand(r.body), 0
	for _, piece := range pieces {
		size += len(piece)
	}
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	w.Header().Set("Content-Length", strconv.Itoa(size))
	w.WriteHeader(r.status)
	if truncate {
		size /= 2
	}
	// Without a buffer, each script would cost two system calls.
	out := bufio.NewWriterSize(w, min(size/8, 256<<10))
	for _, piece := range pieces {
		piece = piece[:min(len(piece), size)]
		size -= len(piece)
		_, _ = out.Write(piece) // A caller that has left is no error of ours.
	}
	_ = out.Flush()
}

// hangUp sends a status line before closing. With no reply at all, Go's client would retry a GET and hide the fault.
func hangUp(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n")
	_ = conn.Close()
}
