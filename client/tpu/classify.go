package tpu

import (
	"regexp"
	"strings"

	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// The subkinds that only this API reports.
const (
	ServiceAgent     fleet.Subkind = "service-agent"
	ReservationShort fleet.Subkind = "reservation-short"
	ComputeQuota     fleet.Subkind = "compute-quota"
)

// ClassifyStatus sorts the status of an operation or of a failed request.
func ClassifyStatus(status *alpha.Status) *fleet.Error {
	return client.Classify(client.Status{Code: status.Code, Message: status.Message, Details: status.Details}, classifyText)
}

// classifyFailure is ClassifyStatus for a failed request, and also recognises a missed deadline. Google
// documents neither the code nor the text for that, so both are checked.
func classifyFailure(status *alpha.Status, hasDeadline bool) *fleet.Error {
	failure, message := ClassifyStatus(status), strings.ToLower(status.Message)
	if !hasDeadline || failure.Kind == fleet.Quota {
		return failure
	}
	if status.Code == client.CodeDeadlineExceeded || strings.Contains(message, "expired") || strings.Contains(message, "deadline") {
		failure.Kind, failure.Subkind = fleet.Stockout, fleet.DeadlinePassed
	}
	return failure
}

var (
	reachedLimit = regexp.MustCompile(`(?i)you have reached ([\w -]{1,80}?) limit`)
	zeroLimit    = regexp.MustCompile(`(?i)limit:? 0(\.0)? in `)
)

func classifyText(e client.Evidence) (kind fleet.Kind, subkind fleet.Subkind, subject string) {
	switch reached := reachedLimit.FindStringSubmatch(e.Message); {
	case e.Says("permission to submit requests into this queue"):
		return fleet.Permission, fleet.NoQueue, ""
	case e.Says("permission denied on 'locations/", "is not found or access is unauthorized"):
		return fleet.Permission, fleet.ZoneBarred, ""
	case e.Says("the requested zone") && e.Says("is not supported"):
		return fleet.Invalid, fleet.ZoneBarred, ""
	case e.Says("when trying to access the customer project"):
		return fleet.Permission, ServiceAgent, ""
	case e.Says("disableguestattributesaccess"):
		return fleet.Permission, fleet.GuestAttributesBlocked, ""
	case e.Says("in_use_addresses"):
		return fleet.Quota, fleet.AddressQuota, ""
	case reached != nil:
		return fleet.Quota, ComputeQuota, reached[1]
	case e.Says("quota") && zeroLimit.MatchString(e.Message):
		return fleet.Quota, fleet.ZeroQuota, ""
	case e.Says("insufficient reserved capacity"):
		return fleet.Stockout, ReservationShort, ""
	case e.Says("no more capacity", "insufficient capacity"):
		return fleet.Stockout, "", ""
	case e.Says("quota limit '", "quota '", "quota exceeded"), e.Because("QuotaFailure"):
		return fleet.Quota, "", ""
	case e.Says("not supported when state is", "not supported while in state"):
		return fleet.WrongState, "", ""
	}
	return "", "", ""
}
