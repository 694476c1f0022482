package sim

import (
	"fmt"
	"strings"
)

// Unavailable is an outage.
func Unavailable() *Status {
	return &Status{Code: codeUnavailable, Message: "The service is currently unavailable."}
}

// Internal is Google's own failure.
func Internal() *Status { return withErrorID(codeInternal, "an internal error has occurred") }

// RateLimited has the code of a quota refusal and of a stockout; only its reason tells it apart.
func RateLimited() *Status { return rateLimited("Create") }

func rateLimited(verb string) *Status {
	return withReason(codeExhausted, "RATE_LIMIT_EXCEEDED",
		"Quota exceeded for limit 'Maximum number of "+verb+"Node requests per minute' of service 'tpu.googleapis.com'.",
		map[string]string{"quota_metric": "tpu.googleapis.com/qps/" + strings.ToLower(verb), "quota_limit": verb + "RequestsPerMinutePerProject"})
}

// Unauthenticated is an expired token.
func Unauthenticated() *Status {
	return withReason(codeUnauthenticated, "ACCESS_TOKEN_EXPIRED", "Request had invalid authentication credentials.", map[string]string{})
}

// APIDisabled is the answer of a project that has not turned the API on.
func APIDisabled(project string) *Status { return APIDisabledFor(ProjectNumber(project)) }

// APIDisabledFor names the consumer, a project's number or id, as given. It may be a quota project, not the one being read.
func APIDisabledFor(consumer string) *Status {
	return withReason(codeDenied, "SERVICE_DISABLED",
		"Cloud TPU API has not been used in project "+consumer+" before or it is disabled. Enable it by visiting "+
			"https://console.developers.google.com/apis/api/tpu.googleapis.com/overview?project="+consumer+" then retry.",
		map[string]string{"consumer": "projects/" + consumer})
}

// PermissionDenied names a missing permission, such as tpu.nodes.list.
func PermissionDenied(permission string) *Status {
	return &Status{Code: codeDenied, Message: "Permission '" + permission + "' denied on the resource (or it may not exist)."}
}

// ZoneDenied is the answer for a zone that policy forbids or that does not exist.
func ZoneDenied(zone string) *Status {
	return withReason(codeDenied, "LOCATION_POLICY_VIOLATED",
		"Permission denied on 'locations/"+zone+"' (or it may not exist).", map[string]string{"location": zone})
}

// Stockout says that a zone has no chips left.
func Stockout(zone string) *Status {
	return withErrorID(codeExhausted, fmt.Sprintf("There is no more capacity in the zone %q; you can try in another zone "+
		"where Cloud TPU Nodes are offered (see https://cloud.google.com/tpu/docs/regions)", zone))
}

// ComputeQuota is a Compute Engine quota, such as FIREWALLS, that has run out. It has the code of a stockout.
func ComputeQuota(name string) *Status {
	return withErrorID(codeExhausted, fmt.Sprintf(
		"You have reached %[1]s limit. Please request an increase for the '%[1]s' quota for Compute Engine API.", name))
}

// ZeroQuota says that a project has been granted no quota in a region.
func ZeroQuota(region string) *Status {
	return &Status{
		Code:    codeExhausted,
		Message: "Quota limit 'TPUV6EPreemptiblePerProjectPerRegionForTPUAPI' has been exceeded. Limit: 0 in region " + region + ".",
	}
}

// NoQueue says that a project has no allocation for a type in a zone. It reads like a missing role, but no role helps.
func NoQueue(acceleratorType, zone string) *Status {
	return &Status{Code: codeDenied, Message: fmt.Sprintf(
		"User does not have permission to submit requests into this queue for accelerator type %q in location %s", acceleratorType, zone)}
}

// ScopeInsufficient is the answer to a token without the cloud-platform scope.
func ScopeInsufficient() *Status {
	return withReason(codeDenied, "ACCESS_TOKEN_SCOPE_INSUFFICIENT", "Request had insufficient authentication scopes.", map[string]string{})
}

// OutsidePerimeter is the answer to a caller outside a VPC Service Controls perimeter.
func OutsidePerimeter() *Status {
	return withReason(codeDenied, "SECURITY_POLICY_VIOLATED", "Request is prohibited by organization's policy.", map[string]string{})
}

// ServiceAgentDenied says that Google's own service account lacks its role in the project.
func ServiceAgentDenied() *Status {
	return withErrorID(codeDenied, "Cloud TPU got permissions denied when trying to access the customer project.")
}

// Aborted is a clear refusal that shares HTTP 409 with a name that is taken.
func Aborted() *Status {
	return withErrorID(codeAborted, "The operation was aborted because another operation on the resource is in progress.")
}

// UpdateWhilePreempted refuses a change to a node that has been preempted.
func UpdateWhilePreempted() *Status {
	return badRequest("update is not supported while in state PREEMPTED")
}

// NotFound says that nothing has a name.
func NotFound(name string) *Status { return aboutResource(codeNotFound, name, "was not found") }

func alreadyExists(name string) *Status { return aboutResource(codeExists, name, "already exists") }

func unknownProject(project string) *Status {
	return withReason(codeDenied, "CONSUMER_INVALID", "Permission denied on resource project "+project+".",
		map[string]string{"consumer": "projects/" + project})
}

func badRequest(problem string) *Status {
	return withErrorID(codeInvalid, "Cloud TPU received a bad request. "+problem)
}
