package tpu

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

var (
	aRequest = fleet.Name{Project: "lab", Zone: "us-central1-a", Collection: fleet.Requests, ID: "a+b%2F"}
	aNode    = aRequest.Sibling(fleet.Nodes, "n")
)

func answering(t *testing.T, status int, body string) *Client {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	c, err := New(t.Context(), tpuspec.V2Alpha1, client.Options{Endpoint: server.URL, NoCredentials: true})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestOnlyGooglesOwn404IsADeletion(t *testing.T) {
	for body, gone := range map[string]bool{
		`{"error":{"code":404,"message":"Resource 'x' was not found","status":"NOT_FOUND"}}`: true, `<html>Not Found</html>`: false, ``: false,
	} {
		_, err := answering(t, 404, body).Get(t.Context(), aRequest)
		equal(t, fleet.IsGone(err), gone)
	}
	_, err := answering(t, 200, "<html>Sign in to the guest network</html>").List(t.Context(), "lab", "-", fleet.Nodes)
	equal(t, fleet.IsKind(err, fleet.Unavailable), true)
}

func TestFieldsThatAreNewToUsAreKept(t *testing.T) {
	document := `{"name":"projects/123/locations/us-central1-a/nodes/n","useTpuVm":true,"networkEndpoints":[null]}`
	listing, err := answering(t, 200, `{"nodes":[`+document+`]}`).List(t.Context(), "lab", "-", fleet.Nodes)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, listing.Items[0].Name, aNode)
	equal(t, string(listing.Items[0].Document), document)
}

func TestARefusalIsSortedByItsStatusAndText(t *testing.T) {
	for _, c := range []struct {
		status  int
		message string
		kind    fleet.Kind
		subkind fleet.Subkind
	}{
		{400, "the accelerator v4-32 was not found in zone us-west1-c", fleet.Invalid, ""},
		{400, `Unknown name "colour": Cannot find field.`, fleet.Invalid, ""},
		{403, "Permission denied on 'locations/us-west4-a'", fleet.Permission, fleet.ZoneBarred},
		{404, "Resource 'n' was not found", fleet.NotFound, ""},
		{429, "Quota limit 'CoresPerZone' has been exceeded. Limit: 16 in zone us-west4-a.", fleet.Quota, ""},
	} {
		_, err := answering(t, c.status, fmt.Sprintf(`{"error":{"code":%d,"message":%q}}`, c.status, c.message)).Get(t.Context(), aNode)
		equal(t, fleet.AsError(err).Kind, c.kind)
		equal(t, fleet.AsError(err).Subkind, c.subkind)
	}
}

func operationWith(t *testing.T, fields string) fleet.Operation {
	t.Helper()
	operation, err := answering(t, 200, `{"name":"o",`+fields+`}`).Operation(t.Context(), "operations/o")
	if err != nil {
		t.Fatal(err)
	}
	return operation
}

func TestAnOperationIsPendingUntilItSaysDone(t *testing.T) {
	for fields, want := range map[string]fleet.Operation{
		`"metadata":{"verb":"create"}`: {Step: fleet.StepCreate},
		`"metadata":{"verb":"create","cancelRequested":false,"createTime":"2026-03-04T05:06:07.123456789Z"},"done":false`: {
			Step: fleet.StepCreate, Created: time.Date(2026, 3, 4, 5, 6, 7, 123456789, time.UTC),
		},
		`"metadata":{"verb":"create"},"done":true,"response":{"state":"READY"}`:                                     {Step: fleet.StepCreate, Done: true},
		`"metadata":{"verb":"delete"},"done":true,"response":{"@type":"type.googleapis.com/google.protobuf.Empty"}`: {Step: fleet.StepDelete, Done: true},
	} {
		want.Name = "o"
		equal(t, operationWith(t, fields), want)
	}
}

func TestAFailedOperationIsSortedByItsCodeAndText(t *testing.T) {
	for status, want := range map[string]fleet.Kind{
		`{"code":3,"message":"FLEX_START is not supported for v4-32"}`:   fleet.Invalid,
		`{"code":5,"message":"The reservation was not found"}`:           fleet.NotFound,
		`{"code":8,"message":"There is no more capacity in us-west4-a"}`: fleet.Stockout,
	} {
		equal(t, operationWith(t, `"done":true,"error":`+status).Error.Kind, want)
	}
}

func resourceWith(t *testing.T, name fleet.Name, fields string) *fleet.Resource {
	t.Helper()
	seen, err := answering(t, 200, fmt.Sprintf(`{"name":%q,%s}`, name, fields)).Get(t.Context(), name)
	if err != nil {
		t.Fatal(err)
	}
	return &fleet.Resource{Facts: seen.Facts}
}

func TestANodeHasItsShapeAndAddresses(t *testing.T) {
	node := resourceWith(t, aNode, `"acceleratorType":"v5p-8","acceleratorConfig":{"type":"V5P","topology":"2x2x1"},
		"networkEndpoints":[{"ipAddress":"10.0.0.7","port":8470,"accessConfig":{"externalIp":"198.51.100.7"}}]`)
	equal(t, node.Shape, fleet.Shape{Type: "v5p-8", Family: "v5p", Topology: "2x2x1", Slices: 1, Chips: 4, Cores: 8, Workers: 1})
	equal(t, node.Node.Workers, []fleet.Worker{{InternalIP: "10.0.0.7", ExternalIP: "198.51.100.7"}})
}

func TestAReadyNodesVerdict(t *testing.T) {
	noon := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	healthy := fleet.Verdict{Level: fleet.Fine, Text: "Healthy"}
	for fields, want := range map[string]fleet.Verdict{
		``:                    {Level: fleet.NoReport},
		`,"health":"HEALTHY"`: healthy,
		`,"health":"HEALTHY","healthDescription":"It had maintenance last week"`: healthy,
		`,"symptoms":[{"symptomType":"OUT_OF_MEMORY","workerId":"3","createTime":"2026-03-04T12:00:00Z"}]`: {
			Level: fleet.Alarm, Text: "Out of memory", Detail: "worker 3", Time: noon,
		},
	} {
		equal(t, resourceWith(t, aNode, `"state":"READY"`+fields).Verdict(noon.Add(time.Minute)), want)
	}
}

func TestARequestThatFailedWithCode10IsNoStockout(t *testing.T) {
	failed := resourceWith(t, aRequest, `"state":{"state":"FAILED","failedData":{"error":{"code":10,"message":"Setting up\nwas aborted"}}}`)
	equal(t, failed.State, fleet.State{Word: "FAILED", Stage: fleet.Ended, Cause: fleet.Failed})
	equal(t, failed.Request.Failure.Kind, fleet.Other)
}
