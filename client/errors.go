package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"google.golang.org/api/googleapi"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/fleet"
)

// IsGone reports Google's own word that a resource does not exist. A wrong project or a proxy's 404 is not that.
func IsGone(err error) bool {
	return fleet.IsKind(err, fleet.NotFound) && fleet.AsError(err).Cause == ""
}

// IsUnclear reports a failure after which the call may or may not have taken effect.
func IsUnclear(err error) bool {
	return fleet.IsKind(err, fleet.Unavailable) || fleet.IsKind(err, fleet.Other) && fleet.AsError(err).Cause != fleet.Refused
}

func classify(err error) *fleet.Error {
	if known, ok := errors.AsType[*fleet.Error](err); ok {
		return known
	}
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok {
		return classifyReply(refusal.Code, []byte(refusal.Body))
	}
	failure := &fleet.Error{Kind: fleet.Unavailable, Message: err.Error(), Upstream: true}
	if errors.Is(err, context.DeadlineExceeded) {
		failure.Cause = fleet.TimedOut
	}
	return failure
}

func classifyReply(httpStatus int, body []byte) *fleet.Error {
	var envelope struct {
		Error struct {
			Message string                 `json:"message"`
			Status  string                 `json:"status"`
			Details []googleapi.RawMessage `json:"details"`
		} `json:"error"`
	}
	if json.Unmarshal(body, &envelope) != nil || envelope.Error.Message == "" {
		return foreignReply(httpStatus)
	}
	status := envelope.Error
	failure := fleet.Classify(&alpha.Status{Code: rpcCode(httpStatus, status.Status), Message: status.Message, Details: status.Details})
	const cancelled = 499 // the call may have been cut off halfway
	switch {
	case failure.Kind != fleet.Other:
	case httpStatus >= cancelled:
		failure.Kind, failure.Cause = fleet.Unavailable, ""
	case status.Status == "ABORTED":
		failure.Kind, failure.Cause = fleet.WrongState, fleet.Aborted
	default:
		failure.Cause = fleet.Refused
	}
	return failure
}

// foreignReply is an error page from something between us and the API. Its body is not ours to show.
func foreignReply(httpStatus int) *fleet.Error {
	kind := fleet.Other
	switch {
	case httpStatus == http.StatusTooManyRequests:
		kind = fleet.RateLimit
	case httpStatus >= 500:
		kind = fleet.Unavailable
	}
	return &fleet.Error{Kind: kind, Upstream: true,
		Message: fmt.Sprintf("HTTP %d %s, in a reply that is not from the Cloud TPU API", httpStatus, http.StatusText(httpStatus))}
}

func rpcCode(httpStatus int, name string) int64 {
	switch name {
	case "FAILED_PRECONDITION":
		return fleet.CodeFailedPrecondition
	case "ABORTED":
		return fleet.CodeAborted
	}
	return map[int]int64{
		400: fleet.CodeInvalidArgument, 401: fleet.CodeUnauthenticated, 403: fleet.CodePermissionDenied, 404: fleet.CodeNotFound,
		409: fleet.CodeAlreadyExists, 429: fleet.CodeResourceExhausted, 500: fleet.CodeInternal, 501: fleet.CodeUnimplemented,
		503: fleet.CodeUnavailable, 504: fleet.CodeDeadlineExceeded,
	}[httpStatus]
}

func unreadable(err error) *fleet.Error {
	return &fleet.Error{Kind: fleet.Unavailable, Message: "Google's reply could not be read: " + err.Error(), Upstream: true}
}
