package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/api/googleapi"

	"tpuboard/internal/fleet"
)

func (c *Caller) classify(err error) *fleet.Error {
	if known, ok := errors.AsType[*fleet.Error](err); ok {
		return known
	}
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		return c.classifyReply(refusal.Code, []byte(refusal.Body))
	}
	failure := &fleet.Error{Kind: fleet.Unavailable, Message: err.Error(), Upstream: true}
	if errors.Is(err, context.DeadlineExceeded) {
		failure.Subkind = fleet.TimedOut
	}
	return failure
}

func (c *Caller) classifyReply(httpStatus int, body []byte) *fleet.Error {
	var envelope struct {
		Error struct {
			Message string                    `json:"message"`
			Status  string                    `json:"status"`
			Details []googleapi.RawMessage    `json:"details"`
			Errors  []struct{ Reason string } `json:"errors"`
		} `json:"error"`
	}
	if json.Unmarshal(body, &envelope) != nil || envelope.Error.Message == "" {
		return c.nonAPIReply(httpStatus)
	}
	status := envelope.Error
	var reasons []string
	for _, item := range status.Errors {
		reasons = append(reasons, item.Reason)
	}
	failure := Classify(Status{Code: RPCCode(httpStatus, status.Status), Message: status.Message, Details: status.Details, Reasons: reasons}, c.classifier)
	const cancelled = 499 // the call may have been cut off halfway
	switch {
	case failure.Kind != fleet.Other:
	case httpStatus >= cancelled:
		failure.Kind, failure.Subkind = fleet.Unavailable, ""
	case status.Status == "ABORTED":
		failure.Kind, failure.Subkind = fleet.WrongState, Aborted
	default:
		failure.Subkind = fleet.Refused
	}
	return failure
}

// nonAPIReply classifies an error page from a proxy or the like. Its body could hold anything, so it is not shown.
func (c *Caller) nonAPIReply(httpStatus int) *fleet.Error {
	kind, subkind := fleet.Other, fleet.Subkind("")
	switch {
	case httpStatus == http.StatusNotFound, httpStatus == http.StatusForbidden:
		subkind = fleet.NotServed
	case httpStatus == http.StatusTooManyRequests:
		kind = fleet.RateLimit
	case httpStatus >= 500:
		kind = fleet.Unavailable
	}
	return &fleet.Error{Kind: kind, Subkind: subkind, Upstream: true,
		Message: fmt.Sprintf("HTTP %d %s, in a reply that is not from the %s", httpStatus, http.StatusText(httpStatus), c.service.Title)}
}

// RPCCode is the google.rpc code for an HTTP status and, where Google gives one, the name of a code.
func RPCCode(httpStatus int, name string) int64 {
	switch name {
	case "FAILED_PRECONDITION":
		return CodeFailedPrecondition
	case "ABORTED":
		return CodeAborted
	}
	return map[int]int64{
		400: CodeInvalidArgument, 401: CodeUnauthenticated, 403: CodePermissionDenied, 404: CodeNotFound,
		409: CodeAlreadyExists, 429: CodeResourceExhausted, 500: CodeInternal, 501: CodeUnimplemented,
		503: CodeUnavailable, 504: CodeDeadlineExceeded,
	}[httpStatus]
}

func Unreadable(err error) *fleet.Error {
	return &fleet.Error{Kind: fleet.Unavailable, Message: "Google's reply could not be read: " + err.Error(), Upstream: true}
}
