package compute

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"testing"

	"tpuboard/client"
	"tpuboard/internal/fleet"
)

// answeringLists is a client whose lists get these replies, by the last word of the path and the page token.
func answeringLists(t *testing.T, replies map[string]string) *Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, known := replies[path.Base(r.URL.Path)+r.URL.Query().Get("pageToken")]
		if !known {
			w.WriteHeader(http.StatusForbidden)
			reply = `{"error": {"code": 403, "message": "A permission is required."}}`
		}
		fmt.Fprint(w, reply)
	}))
	t.Cleanup(server.Close)
	c, err := New(t.Context(), client.Options{Endpoint: server.URL, NoCredentials: true})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestLimitsAreInChipsByRegionAndFamily(t *testing.T) {
	limits, err := answeringLists(t, map[string]string{
		"consumerQuotaMetrics": `{"nextPageToken": "2", "metrics": [
			{"metric": "compute.googleapis.com/cpus", "consumerQuotaLimits": [{"unit": "1/{project}/{region}", "quotaBuckets": [{"effectiveLimit": "24"}]}]},
			{"metric": "compute.googleapis.com/tpus_per_tpu_family", "consumerQuotaLimits": [{"unit": "1/{project}/{region}/{tpu_family}", "quotaBuckets": [{},
				{"effectiveLimit": "32", "dimensions": {"region": "us-east5", "tpu_family": "CT6E"}},
				{"dimensions": {"region": "us-east1", "tpu_family": "CT6E"}},
				{"effectiveLimit": "9", "dimensions": {"region": "us-east5", "tpu_family": "CT9Z"}},
				{"effectiveLimit": "64", "dimensions": {"region": "us-central1", "tpu_family": "tpu7x"}}]}]}]}`,
		"consumerQuotaMetrics2": `{"metrics": [{"metric": "compute.googleapis.com/preemptible_tpu_v5p", "consumerQuotaLimits": [
			{"unit": "1/{project}/{zone}", "quotaBuckets": [{"effectiveLimit": "-1"}]},
			{"unit": "1/{project}/{region}", "quotaBuckets": [{"effectiveLimit": "768"}]}]}]}`,
	}).Limits(t.Context(), "lab")
	limit := func(family string, pool fleet.Pool, region string, chips int) fleet.Limit {
		return fleet.Limit{Family: family, Pool: pool, Regional: true, Place: region, Value: chips}
	}
	want := []fleet.Limit{
		limit("tpu7x", fleet.OnDemandPool, "", 0), limit("tpu7x", fleet.OnDemandPool, "us-central1", 64),
		limit("v6e", fleet.OnDemandPool, "", 0), limit("v6e", fleet.OnDemandPool, "us-east5", 32), limit("v5p", fleet.PreemptiblePool, "", 768),
	}
	if err != nil || !slices.Equal(limits, want) {
		t.Errorf("got %+v, %v", limits, err)
	}
}

func TestAZonesSizesFollowItsMachineTypes(t *testing.T) {
	types, err := answeringLists(t, map[string]string{
		"machineTypes": `{"nextPageToken": "2", "items": {"zones/us-east5-a": {"machineTypes": [{"name": "ct6e-standard-1t"}, {"name": "n2-standard-4"}]},
			"zones/us-west4-a": {"machineTypes": [{"name": "ct5lp-hightpu-4t"}]}, "zones/us-east1-b": {"warning": {"code": "NO_RESULTS_ON_PAGE"}}}}`,
		"machineTypes2": `{"items": {"zones/us-east5-a": {"machineTypes": [{"name": "ct6e-standard-4t"}]}, "zones/us-east1-d": {"warning": {"code": "UNREACHABLE"}}}}`,
	}).TypesByZone(t.Context(), "lab")
	if got := fmt.Sprint(types); got != "map[us-east5-a:[v6e-1 v6e-4 v6e-16 v6e-32 v6e-64 v6e-128 v6e-256]]" || !fleet.IsTransient(err) {
		t.Errorf("got %s, %v; want one zone's sizes, and an error for the zone that is missing", got, err)
	}
}

func TestReservationsAreCountedInChips(t *testing.T) {
	replies := map[string]string{"reservations": `{"items": {"zones/us-central1-c": {"reservations": [
		{"name": "block", "aggregateReservation": {
			"reservedResources": [{"accelerator": {"acceleratorCount": 64, "acceleratorType": "projects/1/zones/us-central1-c/acceleratorTypes/tpu7x"}}],
			"inUseResources": [{"accelerator": {"acceleratorCount": 8}}]}},
		{"name": "vms", "specificReservation": {"count": "3", "inUseCount": "1", "instanceProperties": {"machineType": "ct6e-standard-4t"}}},
		{"name": "cpus", "specificReservation": {"count": "3", "instanceProperties": {"machineType": "n2-standard-4"}}}]}}}`}
	for _, calendar := range []bool{false, true} {
		if calendar {
			replies["futureReservations"] = `{"items": {"zones/us-central1-c": {"futureReservations": [
				{"reservationMode": "CALENDAR", "status": {"autoCreatedReservations": ["projects/lab/zones/us-central1-c/reservations/block"]}}]}}}`
		}
		got, err := answeringLists(t, replies).ReservationsByZone(t.Context(), "lab")
		want := []fleet.Reservation{{ID: "block", Type: "tpu7x", Size: 64, Used: 8, Unit: "CHIPS", Calendar: calendar}, {ID: "vms", Type: "v6e", Size: 12, Used: 4, Unit: "CHIPS"}}
		if err != nil || !slices.Equal(got["us-central1-c"], want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}
