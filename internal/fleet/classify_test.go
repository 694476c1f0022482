package fleet

import (
	"testing"

	"google.golang.org/api/googleapi"
	tpu "google.golang.org/api/tpu/v2alpha1"
)

func TestOneCodeIsSortedIntoSeveralKinds(t *testing.T) {
	for _, c := range []struct {
		code            int64
		message, reason string
		kind            Kind
		cause           Cause
	}{
		{8, "Quota limit 'QueuedResourcePerProjectPerZone' has been exceeded", "", Quota, ""},
		{8, "Quota 'X' exhausted. Limit 32 in zone z", "", Quota, ""},
		{8, `There is no more capacity in the zone "z"`, "", Stockout, ""},
		{8, "Quota exceeded: Maximum number of CreateNode requests per minute", "", RateLimit, ""},
		{8, "Quota exceeded", "RATE_LIMIT_EXCEEDED", RateLimit, ""},
		{9, "Insufficient reserved capacity.", "", Stockout, ReservationShort},
		{9, "DeleteQueuedResource is not supported when state is ACTIVE", "", WrongState, ""},
		{3, "update is not supported while in state PREEMPTED", "", WrongState, ""},
		{3, `The requested zone "z" is not supported.`, "", Invalid, ZoneBarred},
		{7, "Permission 'tpu.nodes.get' denied", "", Permission, ""},
		{7, "anything", "SERVICE_DISABLED", APIDisabled, ""},
		{7, "The API requires a quota project, which is not set by default.", "SERVICE_DISABLED", Permission, QuotaProject},
		{7, "anything", "CONSUMER_INVALID", NotFound, WrongProject},
		{7, "Location z is not found or access is unauthorized.", "", Permission, ZoneBarred},
		{13, "an internal error has occurred", "", Other, GoogleInternal},
	} {
		got := Classify(&tpu.Status{Code: c.code, Message: c.message, Details: []googleapi.RawMessage{[]byte(`{"reason":"` + c.reason + `"}`)}})
		if got.Kind != c.kind || got.Cause != c.cause || got.Advise("lab").Next == "" {
			t.Errorf("%d %q is %s/%s, with next step %q; want %s/%s", c.code, c.message, got.Kind, got.Cause, got.Advise("lab").Next, c.kind, c.cause)
		}
	}
}
