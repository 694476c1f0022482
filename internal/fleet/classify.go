package fleet

import (
	"encoding/json"
	"slices"
	"strings"

	"google.golang.org/api/googleapi"
	tpu "google.golang.org/api/tpu/v2alpha1"
)

// The google.rpc codes that tpuboard tells apart.
const (
	CodeUnknown            = 2
	CodeInvalidArgument    = 3
	CodeDeadlineExceeded   = 4
	CodeNotFound           = 5
	CodeAlreadyExists      = 6
	CodePermissionDenied   = 7
	CodeResourceExhausted  = 8
	CodeFailedPrecondition = 9
	CodeAborted            = 10
	CodeOutOfRange         = 11
	CodeUnimplemented      = 12
	CodeInternal           = 13
	CodeUnavailable        = 14
	CodeUnauthenticated    = 16
)

// Classify sorts a status from a reply, an operation or failedData. Codes alone
// do not do: 8 covers quota, stockouts and rate limits, and 7 a disabled API too.
func Classify(status *tpu.Status) *Error {
	details, reasons := readDetails(status.Details)
	kind, cause := classifyByText(strings.ToLower(status.Message), reasons)
	if kind == "" {
		kind, cause = classifyByCode(status.Code)
	}
	return &Error{Kind: kind, Cause: cause, Message: status.Message, Details: details, Upstream: true}
}

// classifyFailure also knows an expired request. Google documents neither its code nor its text, so either may tell.
func classifyFailure(status *tpu.Status, hasDeadline bool) *Error {
	failure, message := Classify(status), strings.ToLower(status.Message)
	if hasDeadline && (status.Code == CodeDeadlineExceeded || strings.Contains(message, "expired") || strings.Contains(message, "deadline")) {
		failure.Kind, failure.Cause = Stockout, Expired
	}
	return failure
}

func classifyByText(message string, reasons []string) (Kind, Cause) {
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
	}
	because := func(reason string) bool { return slices.Contains(reasons, reason) }
	switch {
	// Before SERVICE_DISABLED, which Google also gives as the reason for this.
	case because("USER_PROJECT_DENIED"), says("requires a quota project", "required permission to use project"):
		return Permission, QuotaProject
	case because("SERVICE_DISABLED"), says("api has not been used in project"):
		return APIDisabled, ""
	case because("CONSUMER_INVALID"), because("CONSUMER_SUSPENDED"), says("permission denied on resource project"):
		return NotFound, WrongProject
	case because("BILLING_DISABLED"):
		return Permission, BillingOff
	case because("LOCATION_POLICY_VIOLATED"), says("permission denied on 'locations/", "is not found or access is unauthorized"):
		return Permission, ZoneBarred
	case says("the requested zone") && says("is not supported"):
		return Invalid, ZoneBarred
	case says("when trying to access the customer project"):
		return Permission, ServiceAgent
	case because("RATE_LIMIT_EXCEEDED"), says("requests per minute"):
		return RateLimit, ""
	case says("in_use_addresses"):
		return Quota, AddressQuota
	case says("insufficient reserved capacity"):
		return Stockout, ReservationShort
	case says("no more capacity", "insufficient capacity"):
		return Stockout, ""
	case says("quota limit '", "quota '", "quota exceeded"), because("QuotaFailure"):
		return Quota, ""
	case says("not supported when state is", "not supported while in state"):
		return WrongState, ""
	}
	return "", ""
}

func classifyByCode(code int64) (Kind, Cause) {
	switch code {
	case CodeInvalidArgument, CodeOutOfRange, CodeUnimplemented:
		return Invalid, ""
	case CodeDeadlineExceeded:
		return Unavailable, TimedOut
	case CodeNotFound:
		return NotFound, ""
	case CodeAlreadyExists:
		return Exists, ""
	case CodePermissionDenied:
		return Permission, ""
	case CodeResourceExhausted:
		return Stockout, ""
	case CodeFailedPrecondition:
		return WrongState, ""
	case CodeInternal:
		return Other, GoogleInternal
	case CodeUnavailable:
		return Unavailable, ""
	case CodeUnauthenticated:
		return Unauthenticated, ""
	}
	return Other, ""
}

type violation struct {
	Description string `json:"description"`
}

// readDetails returns a line for each detail, and the reasons and types found among them.
func readDetails(details []googleapi.RawMessage) (lines, reasons []string) {
	for _, raw := range details {
		var detail struct {
			Type            string      `json:"@type"`
			Reason          string      `json:"reason"`
			Violations      []violation `json:"violations"`
			FieldViolations []violation `json:"fieldViolations"`
		}
		err := json.Unmarshal(raw, &detail)
		reasons = append(reasons, detail.Reason, strings.TrimPrefix(detail.Type, "type.googleapis.com/google.rpc."))
		violations := slices.Concat(detail.Violations, detail.FieldViolations)
		if err != nil || len(violations) == 0 {
			lines = append(lines, strings.Join(strings.Fields(string(raw)), " "))
		}
		for _, v := range violations {
			lines = append(lines, v.Description)
		}
	}
	return lines, reasons
}
