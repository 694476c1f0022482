package fleet

import (
	"cmp"
	"encoding/json"
	"regexp"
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
	details := readDetails(status.Details)
	kind, cause := classifyByText(strings.ToLower(status.Message), details.reasons)
	if kind == "" {
		kind, cause = classifyByCode(status.Code)
	}
	failure := &Error{Kind: kind, Cause: cause, Message: status.Message, Details: details.lines, Upstream: true}
	switch {
	case kind == APIDisabled:
		failure.Subject = cmp.Or(details.consumer, firstGroup(disabledIn, status.Message))
	case cause == ComputeQuota:
		failure.Subject = firstGroup(reachedLimit, status.Message)
	}
	return failure
}

var (
	reachedLimit = regexp.MustCompile(`(?i)you have reached ([\w -]{1,80}?) limit`)
	zeroLimit    = regexp.MustCompile(`(?i)limit:? 0(\.0)? in `)
	disabledIn   = regexp.MustCompile(`has not been used in project (\S+) before`)
)

func firstGroup(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// classifyFailure also knows an expired request. Google documents neither its code nor its text, so either may tell.
func classifyFailure(status *tpu.Status, hasDeadline bool) *Error {
	failure, message := Classify(status), strings.ToLower(status.Message)
	if hasDeadline && failure.Kind != Quota && (status.Code == CodeDeadlineExceeded || strings.Contains(message, "expired") || strings.Contains(message, "deadline")) {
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
	case because("ACCESS_TOKEN_SCOPE_INSUFFICIENT"), says("insufficient authentication scopes"):
		return Permission, MissingScope
	case because("SECURITY_POLICY_VIOLATED"), says("vpcservicecontrols", "vpc service controls"):
		return Permission, Perimeter
	case says("permission to submit requests into this queue"):
		return Permission, NoQueue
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
	case reachedLimit.MatchString(message):
		return Quota, ComputeQuota
	case says("quota") && zeroLimit.MatchString(message):
		return Quota, ZeroQuota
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

type statusDetails struct {
	lines    []string // one for each detail
	reasons  []string // and types
	consumer string   // the project that Google counted the call against
}

func readDetails(details []googleapi.RawMessage) (read statusDetails) {
	for _, raw := range details {
		var detail struct {
			Type            string                    `json:"@type"`
			Reason          string                    `json:"reason"`
			Violations      []violation               `json:"violations"`
			FieldViolations []violation               `json:"fieldViolations"`
			Metadata        struct{ Consumer string } `json:"metadata"`
		}
		err := json.Unmarshal(raw, &detail)
		read.consumer = cmp.Or(read.consumer, LastSegment(detail.Metadata.Consumer))
		read.reasons = append(read.reasons, detail.Reason, strings.TrimPrefix(detail.Type, "type.googleapis.com/google.rpc."))
		violations := slices.Concat(detail.Violations, detail.FieldViolations)
		if err != nil || len(violations) == 0 {
			read.lines = append(read.lines, strings.Join(strings.Fields(string(raw)), " "))
		}
		for _, v := range violations {
			read.lines = append(read.lines, v.Description)
		}
	}
	return read
}
