package tpu

import (
	"strings"
	"testing"

	"google.golang.org/api/googleapi"
	alpha "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

func TestOneCodeIsSortedIntoSeveralKinds(t *testing.T) {
	for _, c := range []struct {
		code            int64
		message, reason string
		kind            fleet.Kind
		cause           fleet.Subkind
	}{
		{8, "Quota limit 'QueuedResourcePerProjectPerZone' has been exceeded", "", fleet.Quota, ""},
		{8, "Quota 'X' exhausted. Limit 32 in zone z", "", fleet.Quota, ""},
		{8, `There is no more capacity in the zone "z"`, "", fleet.Stockout, ""},
		{8, "Quota exceeded: Maximum number of CreateNode requests per minute", "", fleet.RateLimit, ""},
		{8, "Quota exceeded", "RATE_LIMIT_EXCEEDED", fleet.RateLimit, ""},
		{9, "Insufficient reserved capacity.", "", fleet.Stockout, ReservationShort},
		{9, "DeleteQueuedResource is not supported when state is ACTIVE", "", fleet.WrongState, ""},
		{3, "update is not supported while in state PREEMPTED", "", fleet.WrongState, ""},
		{3, `The requested zone "z" is not supported.`, "", fleet.Invalid, fleet.ZoneBarred},
		{7, "Permission 'tpu.nodes.get' denied", "", fleet.Permission, ""},
		{7, "anything", "SERVICE_DISABLED", fleet.APIDisabled, ""},
		{7, "The API requires a quota project, which is not set by default.", "SERVICE_DISABLED", fleet.Permission, client.QuotaProject},
		{7, "anything", "CONSUMER_INVALID", fleet.NotFound, client.WrongProject},
		{7, "Location z is not found or access is unauthorized.", "", fleet.Permission, fleet.ZoneBarred},
		{8, "You have reached FIREWALLS limit. Please request an increase for the 'Firewall rules' quota for Compute Engine API", "", fleet.Quota, ComputeQuota},
		{13, "You have reached HEALTH_CHECKS limit.", "", fleet.Quota, ComputeQuota},
		{8, "You have reached IN_USE_ADDRESSES limit.", "", fleet.Quota, fleet.AddressQuota},
		{8, "Quota limit 'X' has been exceeded. Limit: 0 in region us-east5.", "", fleet.Quota, fleet.ZeroQuota},
		{8, "Quota 'X' exhausted. Limit 0 in zone z", "", fleet.Quota, fleet.ZeroQuota},
		{10, "Failed to perform tenant project creation", "", fleet.Other, ""},
		{13, "an internal error has occurred", "", fleet.Other, fleet.GoogleInternal},
	} {
		got := ClassifyStatus(&alpha.Status{Code: c.code, Message: c.message, Details: []googleapi.RawMessage{[]byte(`{"reason":"` + c.reason + `"}`)}})
		if got.Kind != c.kind || got.Subkind != c.cause || (Guide{}).Advise(got, "lab", false).Next == "" {
			t.Errorf("%d %q is %s/%s, with next step %q; want %s/%s", c.code, c.message, got.Kind, got.Subkind, (Guide{}).Advise(got, "lab", false).Next, c.kind, c.cause)
		}
	}
}

func TestAdviceNamesTheFixThatHelps(t *testing.T) {
	for _, c := range []struct{ message, detail, want, not string }{
		{"User does not have permission to submit requests into this queue for accelerator type", `{}`, "another zone", "roles/"},
		{"Quota limit 'X' has been exceeded. Limit: 0 in region us-east5.", `{}`, "ask Google for quota", "Delete"},
		{"You have reached FIREWALLS limit.", `{}`, "FIREWALLS", "Delete"},
		{"denied", `{"reason":"ACCESS_TOKEN_SCOPE_INSUFFICIENT"}`, "cloud-platform", "roles/"},
		{"denied", `{"reason":"SECURITY_POLICY_VIOLATED"}`, "perimeter", "roles/"},
		{"off", `{"reason":"SERVICE_DISABLED","metadata":{"consumer":"projects/4711"}}`, "--project=4711", "--project=lab"},
		{"Cloud TPU API has not been used in project billing before or it is disabled.", `{}`, "--project=billing", "--project=lab"},
		{"off", `{"reason":"SERVICE_DISABLED","metadata":{"consumer":"projects/$(id)"}}`, "--project=lab", "$("},
		{"denied when trying to access the customer project", `{}`, "@cloud-tpu.iam.gserviceaccount.com --role=roles/tpu.serviceAgent", "@cloud-tpu.iam.gserviceaccount.com --role=roles/cloudtpu"},
		{"denied when trying to access the customer project", `{}`, "@gcp-sa-tpu.iam.gserviceaccount.com --role=roles/cloudtpu.serviceAgent", "tpu.viewer"},
	} {
		advice := Guide{}.Advise(ClassifyStatus(&alpha.Status{Code: 7, Message: c.message, Details: []googleapi.RawMessage{[]byte(c.detail)}}), "lab", true)
		if all := advice.Title + advice.Next + advice.Command; !strings.Contains(all, c.want) || strings.Contains(all, c.not) {
			t.Errorf("%q %s: the advice %q should hold %q and not %q", c.message, c.detail, all, c.want, c.not)
		}
	}
}
