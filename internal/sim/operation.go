package sim

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

type operation struct {
	site     *site
	id       string
	metadata wireOperationMetadata
	failure  *Status
	response encodings
	refused  bool // it was refused, and changes nothing

	neverSucceeds bool // it stays pending unless it fails
}

type wireOperation struct {
	Name     string                `json:"name"`
	Metadata wireOperationMetadata `json:"metadata"`
	Done     *bool                 `json:"done,omitempty"`
	Error    *Status               `json:"error,omitempty"`
	Response json.RawMessage       `json:"response,omitempty"`
}

type wireOperationMetadata struct {
	Type       string    `json:"@type"`
	CreateTime timestamp `json:"createTime"`
	EndTime    timestamp `json:"endTime,omitzero"`
	Target     string    `json:"target"`
	Verb       string    `json:"verb"`
	APIVersion string    `json:"apiVersion"`
}

// replay records the first call with a requestId, so that a repeat gets the same operation.
type replay struct {
	op     *operation
	digest [sha256.Size]byte
}

// operate runs a call that changes something, unless its requestId shows that it has run before.
func (s *Sim) operate(c *call) (*operation, *Status) {
	requestID := c.query.Get("requestId")
	key := c.method + " " + c.site.location() + " " + requestID
	digest := sha256.Sum256(slices.Concat([]byte(c.id), c.body))
	if earlier, ok := s.replays.items[key]; ok && !s.quirks.IgnoreRequestID {
		if s.quirks.RefuseChangedReplay && earlier.digest != digest {
			return nil, badRequest("The request id " + requestID + " was used for a different request.")
		}
		return earlier.op, nil
	}
	change := c.change
	if c.faults.InOperation {
		change = func(c *call) (*operation, *Status) { return s.beginFailing(c, c.faults.Error), nil }
	}
	op, refusal := change(c)
	if refusal != nil {
		return nil, refusal
	}
	c.record.Applied = !op.refused
	if requestID != "" {
		s.replays.put(key, replay{op, digest})
	}
	return op, nil
}

// begin starts an operation, which ends after d with what outcome then returns.
func (s *Sim) begin(c *call, d time.Duration, outcome func() (encodings, *Status)) *operation {
	op := &operation{
		site: c.site,
		id:   fmt.Sprintf("operation-%d-%013x-%08x-%08x", s.now.UnixMilli(), s.now.UnixMicro(), s.ids.Uint32(), s.ids.Uint32()),
		metadata: wireOperationMetadata{
			Type:       "type.googleapis.com/google.cloud.common.OperationMetadata",
			CreateTime: timestamp{s.now}, Target: c.name(), Verb: c.verb, APIVersion: c.version.String(),
		},
	}
	if c.method == methodReset {
		op.metadata.Verb = cmp.Or(s.quirks.ResetVerb, c.verb)
	}
	c.site.operations.put(op.id, op)
	event := s.logCall(c, op.id)
	s.after(d, func() {
		response, failure := outcome()
		if failure != nil || !op.neverSucceeds {
			op.response, op.failure, op.metadata.EndTime = response, s.fixErrorID(failure), timestamp{s.now}
			event.Finish(s.now, op.failure.failure())
		}
		if oldest, full := s.finished.add(op); full {
			oldest.site.operations.remove(oldest.id)
		}
	})
	return op
}

// beginFailing starts an operation that does nothing and then fails.
func (s *Sim) beginFailing(c *call, failure *Status) *operation {
	op := s.begin(c, s.timing.Admit, func() (encodings, *Status) { return encodings{}, failure })
	op.refused = true
	return op
}

// wrongState refuses a call that the resource's state forbids.
func (s *Sim) wrongState(c *call, message string) (*operation, *Status) {
	refusal := withErrorID(codePrecondition, message)
	if s.quirks.RefuseInOperation {
		return s.beginFailing(c, refusal), nil
	}
	return nil, refusal
}

func emptyOutcome() (encodings, *Status) {
	body := []byte(`{"@type":"type.googleapis.com/google.protobuf.Empty"}`)
	return encodings{body, body}, nil
}

// packAny wraps a resource in a google.protobuf.Any.
func packAny(message string, render func(version) []byte) (e encodings) {
	for _, v := range []version{stable, alpha} {
		e[v] = fmt.Appendf(nil, `{"@type":"type.googleapis.com/google.cloud.tpu.%s.%s",%s`, v, message, render(v)[1:])
	}
	return e
}

func (s *Sim) encodeOperation(op *operation, v version) []byte {
	w := wireOperation{Name: op.site.name("operations", op.id), Metadata: op.metadata, Error: op.failure, Response: op.response[v]}
	if done := !op.metadata.EndTime.IsZero(); done || s.quirks.ExplicitNotDone {
		w.Done = &done
	}
	return encode(w)
}

func (s *Sim) getOperation(c *call) ([]byte, *Status) {
	op := c.site.operations.get(c.id)
	if op == nil || s.quirks.ForgetOperations {
		return nil, NotFound(c.name())
	}
	return s.encodeOperation(op, c.version), nil
}

func (s *Sim) listOperations(c *call) ([]byte, *Status) {
	return list(s, c, func(st *site) *index[*operation] { return &st.operations }, func(op *operation) []byte {
		if s.quirks.ForgetOperations {
			return nil
		}
		return s.encodeOperation(op, c.version)
	})
}
