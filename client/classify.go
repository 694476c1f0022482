package client

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/api/googleapi"

	"tpuboard/internal/fleet"
)

// The google.rpc codes that tpuboard tells apart.
const (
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

// The subkinds that any of Google's APIs can report.
const (
	WrongProject  fleet.Subkind = "wrong-project"
	QuotaProject  fleet.Subkind = "quota-project"
	BillingOff    fleet.Subkind = "billing"
	MissingScope  fleet.Subkind = "scope"
	Perimeter     fleet.Subkind = "perimeter"
	Aborted       fleet.Subkind = "aborted"
	NoCredentials fleet.Subkind = "no-credentials"
)

// Status is a google.rpc.Status.
type Status struct {
	Code    int64
	Message string
	Details []googleapi.RawMessage
	// Reasons are the codes in words that older APIs give in place of details.
	Reasons []string
}

// Evidence is what there is to classify a status by.
type Evidence struct {
	Message string // as Google wrote it
	reasons []string
}

// Says reports whether the message holds any of the phrases, which are in lower case.
func (e Evidence) Says(phrases ...string) bool {
	message := strings.ToLower(e.Message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

// Because reports whether a detail has this reason or this type.
func (e Evidence) Because(reason string) bool { return slices.Contains(e.reasons, reason) }

// Classifier knows one API's own error texts. For a text that it does not know, it returns no kind.
type Classifier func(Evidence) (kind fleet.Kind, subkind fleet.Subkind, subject string)

// Classify turns a status from a reply, an operation or a failed resource into a fleet.Error. The code alone is not enough: 8 covers
// quota, stockouts and rate limits, and 7 covers a disabled API as well as a missing permission.
func Classify(status Status, classifier Classifier) *fleet.Error {
	details := readDetails(status.Details)
	evidence := Evidence{Message: status.Message, reasons: slices.Concat(details.reasons, status.Reasons)}
	failure := &fleet.Error{Message: status.Message, Details: details.lines, Upstream: true}
	failure.Kind, failure.Subkind = classifyPlatform(evidence)
	if failure.Kind == "" {
		failure.Kind, failure.Subkind, failure.Subject = classifier(evidence)
	}
	if failure.Kind == "" {
		failure.Kind, failure.Subkind = classifyByCode(status.Code)
	}
	if failure.Kind == fleet.APIDisabled {
		failure.Subject = details.consumer
		if match := disabledIn.FindStringSubmatch(status.Message); match != nil && failure.Subject == "" {
			failure.Subject = match[1]
		}
	}
	return failure
}

// classifyPlatform knows the refusals that Google makes before a call reaches its API.
func classifyPlatform(e Evidence) (fleet.Kind, fleet.Subkind) {
	switch {
	// Before SERVICE_DISABLED, which Google also gives as the reason for this.
	case e.Because("USER_PROJECT_DENIED"), e.Says("requires a quota project", "required permission to use project"):
		return fleet.Permission, QuotaProject
	case e.Because("SERVICE_DISABLED"), e.Says("api has not been used in project"):
		return fleet.APIDisabled, ""
	case e.Because("CONSUMER_INVALID"), e.Because("CONSUMER_SUSPENDED"), e.Says("permission denied on resource project"):
		return fleet.NotFound, WrongProject
	case e.Because("ACCESS_TOKEN_SCOPE_INSUFFICIENT"), e.Says("insufficient authentication scopes"):
		return fleet.Permission, MissingScope
	case e.Because("SECURITY_POLICY_VIOLATED"), e.Says("vpcservicecontrols", "vpc service controls"):
		return fleet.Permission, Perimeter
	case e.Because("BILLING_DISABLED"):
		return fleet.Permission, BillingOff
	case e.Because("LOCATION_POLICY_VIOLATED"):
		return fleet.Permission, fleet.ZoneBarred
	case e.Because("RATE_LIMIT_EXCEEDED"), e.Says("requests per minute"):
		return fleet.RateLimit, ""
	}
	return "", ""
}

var disabledIn = regexp.MustCompile(`has not been used in project (\S+) before`)

func classifyByCode(code int64) (fleet.Kind, fleet.Subkind) {
	switch code {
	case CodeInvalidArgument, CodeOutOfRange, CodeUnimplemented:
		return fleet.Invalid, ""
	case CodeDeadlineExceeded:
		return fleet.Unavailable, fleet.TimedOut
	case CodeNotFound:
		return fleet.NotFound, ""
	case CodeAlreadyExists:
		return fleet.Exists, ""
	case CodePermissionDenied:
		return fleet.Permission, ""
	case CodeResourceExhausted:
		return fleet.Stockout, ""
	case CodeFailedPrecondition:
		return fleet.WrongState, ""
	case CodeInternal:
		return fleet.Other, fleet.GoogleInternal
	case CodeUnavailable:
		return fleet.Unavailable, ""
	case CodeUnauthenticated:
		return fleet.Unauthenticated, ""
	}
	return fleet.Other, ""
}

type violation struct {
	Description string `json:"description"`
}

type statusDetails struct {
	lines    []string // one for each detail
	reasons  []string // each detail's reason and its type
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
		read.consumer = cmp.Or(read.consumer, fleet.LastSegment(detail.Metadata.Consumer))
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
