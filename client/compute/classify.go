package compute

import (
	"cmp"
	"regexp"
	"slices"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// The subkinds that only this API reports.
const (
	// NotReady is a refusal because another change is still under way. The same call can succeed later.
	NotReady = fleet.NotReady
	// InUse is a refusal to delete what something else refers to.
	InUse fleet.Subkind = "in-use"
	// MachineBarred is a machine type that only GKE or the Cloud TPU API may create.
	MachineBarred fleet.Subkind = "machine-barred"
	// PartialList is a list that Google answered with some of its items missing.
	PartialList fleet.Subkind = "partial-list"
)

var (
	quotaNamed = regexp.MustCompile(`Quota '([^']{1,100})' exceeded`)
	zeroLimit  = regexp.MustCompile(`(?i)limit: 0(\.0)?($|[^.\d]|\.($|\D))`)
	noProject  = regexp.MustCompile(`(?i)resource 'projects/[^/']+' was not found`)
)

// classifyText goes by the reason of an HTTP error, or by the code of an operation's, which is spelt differently.
func classifyText(e client.Evidence) (kind fleet.Kind, subkind fleet.Subkind, subject string) {
	because := func(reasons ...string) bool { return slices.ContainsFunc(reasons, e.Because) }
	switch {
	case because("rateLimitExceeded", "userRateLimitExceeded", "RESOURCE_OPERATION_RATE_EXCEEDED"):
		return fleet.RateLimit, "", ""
	case because("accessNotConfigured"):
		return fleet.APIDisabled, "", ""
	case because("ZONE_RESOURCE_POOL_EXHAUSTED", "ZONE_RESOURCE_POOL_EXHAUSTED_WITH_DETAILS"):
		return fleet.Stockout, "", ""
	case because("quotaExceeded", "QUOTA_EXCEEDED"), quotaNamed.MatchString(e.Message):
		return classifyQuota(e)
	case because("resourceNotReady", "RESOURCE_NOT_READY"):
		return fleet.WrongState, NotReady, ""
	case because("resourceInUseByAnotherResource", "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE"):
		return fleet.WrongState, InUse, ""
	case because("INTERNAL_ERROR"):
		return fleet.Other, fleet.GoogleInternal, ""
	case e.Says("not allowed to use the machine type"):
		return fleet.Invalid, MachineBarred, ""
	case e.Says("no reschedulable upcoming maintenance"):
		return fleet.WrongState, "", ""
	case e.Says("unknown zone", "permission denied on 'locations/"):
		return fleet.Invalid, fleet.ZoneBarred, ""
	case noProject.MatchString(e.Message):
		return fleet.NotFound, client.WrongProject, ""
	}
	return "", "", ""
}

func classifyQuota(e client.Evidence) (kind fleet.Kind, subkind fleet.Subkind, subject string) {
	if match := quotaNamed.FindStringSubmatch(e.Message); match != nil {
		subject = match[1]
	}
	switch {
	case e.Says("in_use_addresses"):
		subkind = fleet.AddressQuota
	case zeroLimit.MatchString(e.Message):
		subkind = fleet.ZeroQuota
	}
	return fleet.Quota, subkind, subject
}

// errorList is how an operation, a group or a resize request reports a failure.
type errorList struct {
	Errors []struct {
		Code         string `json:"code"`
		Message      string `json:"message"`
		ErrorDetails []struct {
			ErrorInfo struct {
				Metadatas map[string]string `json:"metadatas"`
			} `json:"errorInfo"`
		} `json:"errorDetails"`
	} `json:"errors"`
}

// failure classifies the first error, and is nil if there is none. httpStatus is zero where Google gives none.
func (l errorList) failure(httpStatus int) *fleet.Error {
	if len(l.Errors) == 0 {
		return nil
	}
	first := l.Errors[0]
	status := client.Status{Code: client.RPCCode(httpStatus, ""), Message: cmp.Or(first.Message, first.Code), Reasons: []string{first.Code}}
	failure := client.Classify(status, classifyText)
	for _, detail := range first.ErrorDetails {
		if zones := detail.ErrorInfo.Metadatas["zonesAvailable"]; zones != "" {
			failure.Details = append(failure.Details, "Zones with capacity: "+zones)
		}
	}
	for _, other := range l.Errors[1:] {
		if other.Message != first.Message && !slices.Contains(failure.Details, other.Message) {
			failure.Details = append(failure.Details, other.Message)
		}
	}
	return failure
}
