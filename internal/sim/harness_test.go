package sim_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	tpu "google.golang.org/api/tpu/v2alpha1"

	"tpuboard/internal/sim"
)

const (
	zone       = "us-east5-a"
	here       = "projects/lab/locations/" + zone
	everywhere = "projects/lab/locations/-"
	waiting    = "WAITING_FOR_RESOURCES"
)

func qr(id string) string   { return here + "/queuedResources/" + id }
func node(id string) string { return here + "/nodes/" + id }

func epoch() time.Time { return time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC) }

// world is a frozen simulator on loopback, with Google's generated client. Each step takes a minute.
type world struct {
	*sim.Sim
	t      *testing.T
	server *httptest.Server
	api    *tpu.ProjectsLocationsService
}

func newWorld(t *testing.T, quirks sim.Quirks) *world {
	t.Helper()
	const m = time.Minute
	w := serve(t, sim.Options{
		Quirks: quirks,
		Timing: sim.Timing{Admit: m, Provision: m, Suspend: m, Delete: m, Reset: m, Maintain: m, StopStart: m},
	})
	w.AddProject("lab")
	return w
}

func serve(t *testing.T, o sim.Options) *world {
	t.Helper()
	o.Frozen, o.Start = true, epoch()
	w := &world{Sim: sim.New(o), t: t}
	w.server = httptest.NewServer(w.Sim)
	t.Cleanup(w.server.Close)
	service, err := tpu.NewService(t.Context(), option.WithEndpoint(w.server.URL), option.WithHTTPClient(w.server.Client()))
	w.ok(err)
	w.api = service.Projects.Locations
	return w
}

func (w *world) ok(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q is missing from %s", want, got)
	}
}

func refused(t *testing.T, err error, status int, text string) {
	t.Helper()
	apiErr, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		t.Fatalf("got %v, want HTTP %d", err, status)
	}
	equal(t, apiErr.Code, status)
	contains(t, apiErr.Body, text)
}

func (w *world) try(method, target, body string) (int, string, error) {
	req, err := http.NewRequestWithContext(w.t.Context(), method, w.server.URL+target, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	req.Header.Set("Authorization", "Bearer anything")
	resp, err := w.server.Client().Do(req)
	if err != nil {
		return 0, "", err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.Header.Get("X-Simulated") != "true" {
		return 0, "", errors.New("the reply is not marked as simulated")
	}
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}

func (w *world) raw(method, target, body string, status int) string {
	w.t.Helper()
	got, text, err := w.try(method, target, body)
	w.ok(err)
	if got != status {
		w.t.Fatalf("%s %s: got %d, want %d: %s", method, target, got, status, text)
	}
	return text
}

func (w *world) read(target string) string {
	w.t.Helper()
	return w.raw(http.MethodGet, target, "", http.StatusOK)
}

// spec asks for one slice. extra holds more fields of the request, as JSON.
func (w *world) spec(accelerator, extra string) *tpu.QueuedResource {
	w.t.Helper()
	spec := &tpu.QueuedResource{Tpu: &tpu.Tpu{NodeSpec: []*tpu.NodeSpec{{
		Parent: here, Node: &tpu.Node{AcceleratorType: accelerator, RuntimeVersion: "v2-alpha-tpuv6e"},
	}}}}
	w.ok(json.Unmarshal([]byte("{"+extra+"}"), spec))
	return spec
}

func (w *world) submit(id string, spec *tpu.QueuedResource) (*tpu.Operation, error) {
	return w.api.QueuedResources.Create(here, spec).QueuedResourceId(id).Do()
}

func (w *world) create(id, accelerator, extra string) *tpu.Operation {
	w.t.Helper()
	op, err := w.submit(id, w.spec(accelerator, extra))
	w.ok(err)
	return op
}

func (w *world) request(id string) *tpu.QueuedResource {
	w.t.Helper()
	r, err := w.api.QueuedResources.Get(qr(id)).Do()
	w.ok(err)
	return r
}

func (w *world) node(id string) *tpu.Node {
	w.t.Helper()
	n, err := w.api.Nodes.Get(node(id)).Do()
	w.ok(err)
	return n
}

func (w *world) poll(op *tpu.Operation) *tpu.Operation {
	w.t.Helper()
	op, err := w.api.Operations.Get(op.Name).Do()
	w.ok(err)
	return op
}

// finish lets a minute pass and returns the operation, which must be done by then.
func (w *world) finish(op *tpu.Operation, err error) *tpu.Operation {
	w.t.Helper()
	w.ok(err)
	w.Advance(time.Minute)
	op = w.poll(op)
	equal(w.t, op.Done, true)
	return op
}

// states returns the state now and after each of the next minutes.
func (w *world) states(name string, minutes int) []string {
	states := []string{w.State(name)}
	for range minutes {
		w.Advance(time.Minute)
		states = append(states, w.State(name))
	}
	return states
}

// pages returns the ids on each page of a list of requests.
func (w *world) pages(parent string, size int64) [][]string {
	w.t.Helper()
	var pages [][]string
	w.ok(w.api.QueuedResources.List(parent).PageSize(size).Pages(w.t.Context(), func(page *tpu.ListQueuedResourcesResponse) error {
		ids := []string{}
		for _, r := range page.QueuedResources {
			ids = append(ids, path.Base(r.Name))
		}
		pages = append(pages, ids)
		return nil
	}))
	return pages
}

func (w *world) fleet() (requests []*tpu.QueuedResource, nodes []*tpu.Node) {
	w.t.Helper()
	for _, project := range w.Projects() {
		parent := "projects/" + url.PathEscape(project) + "/locations/-"
		w.ok(w.api.QueuedResources.List(parent).Pages(w.t.Context(), func(page *tpu.ListQueuedResourcesResponse) error {
			requests = append(requests, page.QueuedResources...)
			return nil
		}))
		w.ok(w.api.Nodes.List(parent).Pages(w.t.Context(), func(page *tpu.ListNodesResponse) error {
			nodes = append(nodes, page.Nodes...)
			return nil
		}))
	}
	return requests, nodes
}
