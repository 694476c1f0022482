package compute

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"tpuboard/internal/sim/history"
)

const (
	// Caller is the user in the operations of API calls.
	Caller = "caller@example.com"
	// Outsider is the user in the operation of a Remove.
	Outsider = "outsider@example.com"

	eventPreempted = history.Preempted
	eventGuestStop = "compute.instances.guestTerminate"
)

type operation struct {
	meta
	verb, user, requestID, note string
	target                      meta
	ended                       time.Time
	failure                     *Error
	event                       *history.Event // nil if it is not in the audit log
}

// replay is what a requestId was first used for.
type replay struct {
	op     *operation
	digest [sha256.Size]byte
}

var uuidPattern = regexp.MustCompile(`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`)

// operate carries out a change, unless its requestId has been seen.
func (e *Engine) operate(c *Call) (*operation, *Error) {
	id, replays := c.Query.Get("requestId"), c.scope.project.replays
	if id != "" && (!uuidPattern.MatchString(id) || strings.Trim(id, "0-") == "") {
		return nil, invalid("requestId", id, "Must be a valid UUID other than zero.")
	}
	digest := sha256.Sum256(append([]byte(c.Method()+c.Name()+c.Query.Get("size")), c.body...))
	if first, ok := replays[id]; ok && e.remembers(first.op) {
		if first.digest != digest && e.host.Quirks().RefuseChangedReplay {
			return nil, invalid("requestId", id, "It was used for a different request.")
		}
		return first.op, nil
	}
	op, refusal := e.change(c)
	if refusal != nil {
		return nil, refusal
	}
	if id != "" {
		op.requestID, replays[id] = id, replay{op, digest}
	}
	return op, nil
}

func (e *Engine) change(c *Call) (*operation, *Error) {
	if c.FailOperation != nil {
		return e.failLater(c, c.FailOperation), nil
	}
	op, refusal := c.route.change(e, c)
	c.Applied = refusal == nil && op.failure == nil
	return op, refusal
}

func (e *Engine) remembers(op *operation) bool {
	if e.host.Quirks().ForgetRequestIDs {
		return e.host.Now().Sub(op.created) < time.Minute
	}
	return !e.expired(op)
}

func (e *Engine) expired(op *operation) bool {
	keep := 14 * 24 * time.Hour
	if e.host.Quirks().ShortOperations {
		keep = time.Hour
	}
	return op.done() && e.host.Now().Sub(op.ended) > keep
}

// ForgetOperations drops every finished operation, as time would.
func (e *Engine) ForgetOperations() {
	defer e.edit()()
	for _, p := range e.projects {
		p.forget((*operation).done)
	}
}

func (p *project) forget(test func(*operation) bool) {
	maps.DeleteFunc(p.replays, func(_ string, r replay) bool { return test(r.op) })
	for _, s := range p.scopes {
		for _, r := range s.table(kindOperations).byName {
			if op, ok := r.(*operation); ok && test(op) {
				drop(op)
			}
		}
	}
}

func (e *Engine) begin(verb string, target *meta) *operation {
	h := e.host.History()
	op := e.audited(e.record("operation", verb, Caller, target), h.APICaller)
	op.event.UserAgent = h.UserAgent
	return op
}

func (e *Engine) record(prefix, verb, user string, target *meta) *operation {
	if n := len(target.scope.table(kindOperations).byName); n%1024 == 1023 {
		target.scope.project.forget(e.expired)
	}
	op := &operation{meta: e.newMeta(target.scope, kindOperations, "", 0), verb: verb, user: user, target: *target}
	op.name = fmt.Sprintf("%s-%d-%016x", prefix, op.created.UnixMilli(), op.id)
	add(op)
	return op
}

// systemEvent records something that Google did to a VM.
func (e *Engine) systemEvent(verb string, v *vm) *operation {
	op := e.audited(e.record("systemevent", verb, "system", &v.meta), history.System)
	v.past.Interrupt(e.host.Now(), verb)
	op.note = map[string]string{eventPreempted: "Instance was preempted.", eventGuestStop: "Instance terminated by guest OS shutdown."}[verb]
	e.finish(op, nil)
	return op
}

func (e *Engine) finish(op *operation, failure *Error) {
	if op != nil && !op.done() {
		op.ended, op.failure = e.host.Now(), failure
		op.event.Finish(op.ended, failure.audit())
	}
}

func (e *Engine) finishAfter(d time.Duration, op *operation) *operation {
	e.after(d, func() { e.finish(op, op.failure) })
	return op
}

// failLater accepts a call, does nothing, and fails its operation.
func (e *Engine) failLater(c *Call, failure *Error) *operation {
	target := e.newMeta(c.scope, c.kind, c.id, 0)
	if r, ok := c.scope.table(c.kind).byName[c.id]; ok && c.verb() != "insert" {
		target = *r.info()
	}
	op := e.begin(operationType(c), &target)
	op.failure = failure
	return e.finishAfter(e.host.Timing().Admit, op)
}

func operationType(c *Call) string {
	if c.kind == kindGroups {
		return "compute.instanceGroupManagers." + c.verb()
	}
	return c.verb()
}

// refuse is for the refusals whose text and place Google does not document.
func (e *Engine) refuse(c *Call, refusal *Error) (*operation, *Error) {
	if e.host.Quirks().VagueRefusals {
		refusal = unsupported("The request is not supported for this resource.")
	}
	if e.host.Quirks().RefuseInOperation {
		return e.failLater(c, refusal), nil
	}
	return nil, refusal
}

func (op *operation) done() bool { return !op.ended.IsZero() }

// Waiting reports whether a call is a wait for an operation that has not ended. The host holds the lock.
func (e *Engine) Waiting(c *Call) bool {
	p := e.projects[c.Project]
	if c.verb() != "wait" || p == nil || p.scopes[c.path] == nil {
		return false
	}
	op, ok := find[*operation](p.scopes[c.path], kindOperations, c.id)
	return ok && !op.done()
}

func (op *operation) encode(*Engine) []byte {
	body := struct {
		header
		Type        string     `json:"operationType"`
		TargetLink  string     `json:"targetLink"`
		TargetID    string     `json:"targetId"`
		RequestID   string     `json:"clientOperationId,omitempty"`
		Status      string     `json:"status"`
		Note        string     `json:"statusMessage,omitempty"`
		User        string     `json:"user"`
		Progress    int        `json:"progress"`
		Inserted    string     `json:"insertTime"`
		Started     string     `json:"startTime"`
		Ended       string     `json:"endTime,omitempty"`
		Error       *errorList `json:"error,omitempty"`
		HTTPStatus  int        `json:"httpErrorStatusCode,omitempty"`
		HTTPMessage string     `json:"httpErrorMessage,omitempty"`
	}{
		header: op.header("operation"), Type: op.verb, TargetLink: op.target.link(), TargetID: strconv.FormatUint(op.target.id, 10),
		RequestID: op.requestID, Status: "RUNNING", Note: op.note, User: op.user,
		Inserted: stamp(op.created), Started: stamp(op.created), Ended: stamp(op.ended),
	}
	body.Created = ""
	if op.done() {
		body.Status, body.Progress = "DONE", 100
	}
	if op.done() && op.failure != nil {
		body.Error, body.HTTPStatus, body.HTTPMessage = op.failure.list(), op.failure.HTTP, strings.ToUpper(http.StatusText(op.failure.HTTP))
	}
	return encode(body)
}
