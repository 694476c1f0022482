package sim

import (
	"fmt"
	"net/http"
)

const (
	codeInvalid         = 3
	codeDeadline        = 4
	codeNotFound        = 5
	codeExists          = 6
	codeDenied          = 7
	codeExhausted       = 8
	codePrecondition    = 9
	codeAborted         = 10
	codeInternal        = 13
	codeUnavailable     = 14
	codeUnauthenticated = 16
	lastCode            = codeUnauthenticated

	rpcType = "type.googleapis.com/google.rpc."
)

// Status is a google.rpc.Status.
type Status struct {
	Code    int      `json:"code"` // the rpc code, not the HTTP status
	Message string   `json:"message"`
	Details []Detail `json:"details,omitempty"`
	EID     bool     `json:"-"` // the message ends in a fresh " [EID: 0x…]" each time it is used
}

// Detail is an ErrorInfo, a ResourceInfo, a QuotaFailure or a BadRequest, as its Type says.
type Detail struct {
	Type            string            `json:"@type"`
	Reason          string            `json:"reason,omitempty"`
	Domain          string            `json:"domain,omitempty"`
	Metadata        map[string]string `json:"metadata,omitempty"`
	ResourceName    string            `json:"resourceName,omitempty"`
	Violations      []Violation       `json:"violations,omitempty"`
	FieldViolations []Violation       `json:"fieldViolations,omitempty"`
}

// Violation is one entry of a QuotaFailure or a BadRequest.
type Violation struct {
	Subject     string `json:"subject,omitempty"`
	Field       string `json:"field,omitempty"`
	Description string `json:"description"`
}

// withErrorID returns a status whose message gets a fresh " [EID: 0x…]" each time it is used.
func withErrorID(code int, message string) *Status {
	return &Status{Code: code, Message: message, EID: true}
}

func aboutResource(code int, name, what string) *Status {
	return &Status{
		Code:    code,
		Message: "Resource '" + name + "' " + what,
		Details: []Detail{{Type: rpcType + "ResourceInfo", ResourceName: name}},
	}
}

func withReason(code int, reason, message string, metadata map[string]string) *Status {
	metadata["service"] = "tpu.googleapis.com"
	return &Status{
		Code:    code,
		Message: message,
		Details: []Detail{{Type: rpcType + "ErrorInfo", Reason: reason, Domain: "googleapis.com", Metadata: metadata}},
	}
}

// fixErrorID fixes a status's EID, so that a stored failure reads the same every time.
func (s *Sim) fixErrorID(st *Status) *Status {
	return edited(st, func(st *Status) {
		if st.EID {
			st.Message, st.EID = fmt.Sprintf("%s [EID: 0x%016x]", st.Message, s.ids.Uint64()), false
		}
	})
}

// reply wraps the status in Google's HTTP envelope.
func (st *Status) reply() reply {
	type envelope struct {
		Code    int      `json:"code"`
		Message string   `json:"message"`
		Status  string   `json:"status"`
		Details []Detail `json:"details,omitempty"`
	}
	e, ok := map[int]envelope{
		1:                   {Code: 499, Status: "CANCELLED"},
		codeInvalid:         {Code: http.StatusBadRequest, Status: "INVALID_ARGUMENT"},
		codeDeadline:        {Code: http.StatusGatewayTimeout, Status: "DEADLINE_EXCEEDED"},
		codeNotFound:        {Code: http.StatusNotFound, Status: "NOT_FOUND"},
		codeExists:          {Code: http.StatusConflict, Status: "ALREADY_EXISTS"},
		codeDenied:          {Code: http.StatusForbidden, Status: "PERMISSION_DENIED"},
		codeExhausted:       {Code: http.StatusTooManyRequests, Status: "RESOURCE_EXHAUSTED"},
		codePrecondition:    {Code: http.StatusBadRequest, Status: "FAILED_PRECONDITION"},
		codeAborted:         {Code: http.StatusConflict, Status: "ABORTED"},
		11:                  {Code: http.StatusBadRequest, Status: "OUT_OF_RANGE"},
		12:                  {Code: http.StatusNotImplemented, Status: "UNIMPLEMENTED"},
		codeInternal:        {Code: http.StatusInternalServerError, Status: "INTERNAL"},
		codeUnavailable:     {Code: http.StatusServiceUnavailable, Status: "UNAVAILABLE"},
		codeUnauthenticated: {Code: http.StatusUnauthorized, Status: "UNAUTHENTICATED"},
	}[st.Code]
	if !ok {
		e = envelope{Code: http.StatusInternalServerError, Status: "UNKNOWN"}
	}
	e.Message, e.Details = st.Message, st.Details
	return reply{e.Code, encode(map[string]envelope{"error": e})}
}
