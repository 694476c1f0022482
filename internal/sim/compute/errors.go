package compute

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

const (
	codeStockout = "ZONE_RESOURCE_POOL_EXHAUSTED"
	codeWaiting  = codeStockout + "_WITH_DETAILS"
	codeQuota    = "QUOTA_EXCEEDED"
)

// Error is a failure, which can be told in an HTTP reply or in an operation.
type Error struct {
	HTTP    int
	Reason  string // in a reply, such as notFound
	Code    string // in an operation, such as RESOURCE_NOT_FOUND
	Message string

	Status  string          // the rpc name, which only errors from Google's front end have
	Details json.RawMessage // their rpc details

	details []errorDetail
}

type errorList struct {
	Errors []errorEntry `json:"errors"`
}

type errorEntry struct {
	Code    string        `json:"code"`
	Message string        `json:"message"`
	Details []errorDetail `json:"errorDetails,omitempty"`
}

type errorDetail struct {
	Quota *quotaInfo `json:"quotaInfo,omitempty"`
	Info  *errorInfo `json:"errorInfo,omitempty"`
}

type quotaInfo struct {
	MetricName string            `json:"metricName"`
	LimitName  string            `json:"limitName"`
	Limit      int               `json:"limit"`
	Dimensions map[string]string `json:"dimensions"`
}

type errorInfo struct {
	Reason    string            `json:"reason"`
	Domain    string            `json:"domain"`
	Metadatas map[string]string `json:"metadatas"`
}

func (e *Error) list() *errorList {
	if e == nil {
		return nil
	}
	return &errorList{[]errorEntry{{cmp.Or(e.Code, "INTERNAL_ERROR"), e.Message, e.details}}}
}

// Body is the error in Compute Engine's envelope.
func (e *Error) Body() []byte {
	type entry struct {
		Message string `json:"message"`
		Domain  string `json:"domain"`
		Reason  string `json:"reason"`
	}
	type envelope struct {
		Code    int             `json:"code"`
		Message string          `json:"message"`
		Errors  []entry         `json:"errors"`
		Status  string          `json:"status,omitempty"`
		Details json.RawMessage `json:"details,omitempty"`
	}
	domain := global
	if e.Reason == "rateLimitExceeded" || e.Reason == "accessNotConfigured" {
		domain = "usageLimits"
	}
	return encode(map[string]envelope{"error": {e.HTTP, e.Message, []entry{{e.Message, domain, e.Reason}}, e.Status, e.Details}})
}

func failure(status int, reason, code, format string, args ...any) *Error {
	return &Error{HTTP: status, Reason: reason, Code: code, Message: fmt.Sprintf(format, args...)}
}

func invalid(field, value, why string) *Error {
	return failure(http.StatusBadRequest, "invalid", "INVALID_FIELD_VALUE", "Invalid value for field '%s': '%.200s'. %s", field, value, why)
}

func unsupported(why string) *Error {
	return failure(http.StatusBadRequest, "badRequest", "UNSUPPORTED_OPERATION", "%s", why)
}

func notFound(relative string) *Error {
	return failure(http.StatusNotFound, "notFound", "RESOURCE_NOT_FOUND", "The resource '%s' was not found", relative)
}

func alreadyExists(relative string) *Error {
	return failure(http.StatusConflict, "alreadyExists", "RESOURCE_ALREADY_EXISTS", "The resource '%s' already exists", relative)
}

// NotReady says that a resource is busy. The call may be tried again.
func NotReady(relative string) *Error {
	return failure(http.StatusBadRequest, "resourceNotReady", "RESOURCE_NOT_READY", "The resource '%s' is not ready", relative)
}

// Unavailable is an outage.
func Unavailable() *Error {
	return failure(http.StatusServiceUnavailable, "backendError", "SERVICE_UNAVAILABLE", "The service is currently unavailable.")
}

// Forbidden names a permission that the caller lacks.
func Forbidden(permission, project string) *Error {
	return failure(http.StatusForbidden, "forbidden", "PERMISSIONS_ERROR", "Required '%s' permission for 'projects/%s'", permission, project)
}

// RateLimited is a 403, as a missing permission is. Only its reason tells them apart.
func RateLimited(metric, project string) *Error {
	return failure(http.StatusForbidden, "rateLimitExceeded", "RATE_LIMIT_EXCEEDED",
		"Quota exceeded for quota metric '%s' and limit '%[1]s per minute' of service 'compute.googleapis.com' for consumer 'projects/%s'.", metric, project)
}

// Stockout says that a zone has no chips left.
func Stockout(project, zone string) *Error {
	return failure(http.StatusServiceUnavailable, "backendError", codeStockout,
		"The zone 'projects/%s/zones/%s' does not have enough resources available to fulfill the request.  Try a different zone, or try again later.", project, zone)
}

func waitingForResources() *Error {
	return failure(http.StatusServiceUnavailable, "backendError", codeWaiting,
		"Waiting for resources. Currently there are not enough resources available to fulfill the request.")
}

// QuotaExceeded names a metric, such as tpus_per_tpu_family.
func QuotaExceeded(metric, region string, limit int) *Error {
	name := strings.ToUpper(metric)
	e := failure(http.StatusForbidden, "quotaExceeded", codeQuota, "Quota '%s' exceeded. Limit: %d.0 in region %s.", name, limit, region)
	e.details = []errorDetail{{Quota: &quotaInfo{
		"compute.googleapis.com/" + strings.ToLower(metric), strings.ReplaceAll(name, "_", "-") + "-per-project-region", limit, map[string]string{"region": region},
	}}}
	return e
}
