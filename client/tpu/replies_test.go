package tpu

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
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

// sample reads a public reply from the folder beside the checkout, where there is one.
func sample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "..", "shared", "samples", "replies", name))
	if err != nil {
		t.Skip("no sample replies beside this checkout")
	}
	if strings.HasSuffix(name, ".yaml") {
		if text, err = yaml.YAMLToJSON(text); err != nil {
			t.Fatal(err)
		}
	}
	return string(text)
}

func TestSampleErrors(t *testing.T) {
	printed := regexp.MustCompile(`^(?:ERROR: \S+ [A-Z_]+|googleapi: Error \d+): (.*)`)
	for name, want := range map[string]fleet.Kind{
		"http-400-type-not-in-zone-gcloud.txt": fleet.Invalid, "http-400-unknown-field-go-client.txt": fleet.Invalid,
		"http-403-location-gcloud.txt": fleet.Permission, "http-404-node-gcloud.txt": fleet.NotFound, "http-429-quota.json": fleet.Quota,
	} {
		var status int
		_, _ = fmt.Sscanf(name, "http-%d", &status)
		body := sample(t, name)
		if line := printed.FindStringSubmatch(body); line != nil {
			message, _ := json.Marshal(line[1])
			body = fmt.Sprintf(`{"error":{"code":%d,"message":%s}}`, status, message)
		}
		_, err := answering(t, status, body).Get(t.Context(), aNode)
		equal(t, fleet.AsError(err).Kind, want)
	}
}

func TestSampleOperations(t *testing.T) {
	for name, want := range map[string]string{
		"op-delete-done-empty.json": "true delete", "op-done-node-without-health.json": "true create",
		"op-pending-no-done-field.json": "false create", "op-qr-create-v2alpha1.json": "false create",
	} {
		operation, err := answering(t, 200, sample(t, name)).Operation(t.Context(), "operations/o")
		equal(t, fmt.Sprint(operation.Done, " ", string(operation.Step), " ", operation.Error == nil, err), want+" true <nil>")
	}
	for name, want := range map[string]fleet.Kind{
		"op-error-3-flex-unsupported.json": fleet.Invalid, "op-error-5-reservation-not-found.json": fleet.NotFound, "op-error-8-no-capacity.json": fleet.Stockout,
	} {
		operation, _ := answering(t, 200, `{"name":"o","done":true,"error":`+sample(t, name)+`}`).Operation(t.Context(), "operations/o")
		equal(t, operation.Error.Kind, want)
	}
}

func TestSampleResources(t *testing.T) {
	read := func(name fleet.Name, body string) *fleet.Resource {
		seen, err := answering(t, 200, body).Get(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		return &fleet.Resource{Facts: seen.Facts}
	}
	named := func(fragment string) string {
		return `{"name":"` + aNode.String() + `",` + strings.TrimSpace(fragment)[1:]
	}
	soon := text.ReadTime("2000-01-01T00:30:00Z")

	v5p, v3 := read(aNode, sample(t, "node-get-v2.json")), read(aNode, sample(t, "node-describe-v2.yaml"))
	equal(t, v5p.Shape, fleet.Shape{Type: "v5p-8", Family: "v5p", Topology: "2x2x1", Slices: 1, Chips: 4, Cores: 8, Workers: 1})
	equal(t, v3.Node.Workers, []fleet.Worker{{InternalIP: "192.0.2.104", ExternalIP: "203.0.113.10"}})
	equal(t, v3.Verdict(soon).Level, fleet.Fine)

	var done struct{ Response json.RawMessage }
	equal(t, json.Unmarshal([]byte(sample(t, "op-done-node-without-health.json")), &done), nil)
	equal(t, read(aNode, string(done.Response)).Verdict(soon).Level, fleet.NoReport)
	equal(t, read(aNode, named(`{"state":"READY",`+sample(t, "node-health-description-fragment.yaml")[1:])).Verdict(soon).Level, fleet.Fine)

	verdict := read(aNode, named(sample(t, "node-symptoms-fragment.json"))).Verdict(soon)
	equal(t, []string{verdict.Text, verdict.Detail}, []string{"Out of memory", "worker 0"})

	failed := read(aRequest, `{"name":"`+aRequest.String()+`","state":`+sample(t, "qr-failed-state-fragment.json")+`}`)
	equal(t, []string{failed.State.Word, string(failed.Request.Failure.Kind)}, []string{"FAILED", "other"})
}
