package sim_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

// threeZones holds the requests a to e, in that order in a wildcard list.
func threeZones(t *testing.T, quirks sim.Quirks) *world {
	t.Helper()
	w := newWorld(t, quirks)
	for id, zone := range map[string]string{"a": "europe-west4-a", "b": zone, "c": zone, "d": zone, "e": "us-west4-a"} {
		w.ok(w.Put(sim.Seed{Name: "projects/lab/locations/" + zone + "/queuedResources/" + id}))
	}
	return w
}

func TestPaging(t *testing.T) {
	w := threeZones(t, sim.Quirks{})
	equal(t, w.pages(everywhere, 2), [][]string{{"a", "b"}, {"c", "d"}, {"e"}})
	equal(t, w.pages(here, 3), [][]string{{"b", "c", "d"}})
	equal(t, w.read("/v2/projects/lab/locations/us-east1-d/nodes"), "{}")

	first, err := w.api.QueuedResources.List(everywhere).PageSize(2).Do()
	w.ok(err)
	w.ok(w.Remove(qr("b")))
	second, err := w.api.QueuedResources.List(everywhere).PageToken(first.NextPageToken).Do()
	w.ok(err)
	equal(t, second.QueuedResources[0].Name, qr("c"))
	_, err = w.api.Nodes.List(everywhere).PageToken(first.NextPageToken).Do()
	refused(t, err, 400, "page token")

	w.SetQuirks(sim.Quirks{ShortPages: true})
	equal(t, w.pages(everywhere, 2), [][]string{{}, {"a", "c"}, {}, {"d", "e"}})
	w.SetQuirks(sim.Quirks{RefuseWildcard: true})
	_, err = w.api.Nodes.List(everywhere).Do()
	refused(t, err, 400, "is not supported")
}

func TestUnreachableZone(t *testing.T) {
	w := threeZones(t, sim.Quirks{})
	w.SetUnreachable("lab", zone, true)
	equal(t, w.pages(everywhere, 0), [][]string{{"a", "e"}})
	contains(t, w.read("/v2/"+everywhere+"/nodes"), `],"unreachable":["us-east5-a"]}`)
	w.SetQuirks(sim.Quirks{UnreachableAsNames: true})
	contains(t, w.read("/v2/"+everywhere+"/nodes"), `"unreachable":["`+here+`"]`)
	w.raw(http.MethodGet, "/v2/"+qr("b"), "", 503)
	w.SetUnreachable("lab", zone, false)
	equal(t, w.pages(here, 0), [][]string{{"b", "c", "d"}})
}

func TestRepliesAreStableAndFollowTheSeed(t *testing.T) {
	read := func(w *world) string {
		return w.read("/v2alpha1/projects/lab-research/locations/-/nodes") + w.read("/v2/projects/lab-research/locations/-/queuedResources")
	}
	after := func(seed uint64, steps int) *world {
		w := serve(t, sim.Options{Seed: seed})
		w.PopulateDemo()
		for range steps {
			w.Advance(48 * time.Hour / time.Duration(steps))
		}
		return w
	}
	w := after(1, 1)
	want := read(w)
	equal(t, read(w), want)
	equal(t, read(after(1, 96)), want)
	equal(t, read(after(2, 1)) == want, false)
}

func TestHiddenRequestsAndForgottenOperations(t *testing.T) {
	w := newWorld(t, sim.Quirks{HiddenAfterCreate: 30 * time.Second})
	op := w.create("a", "v6e-8", "")
	w.raw(http.MethodGet, "/v2/"+qr("a"), "", 404)
	equal(t, w.pages(here, 0), [][]string{{}})
	w.Advance(30 * time.Second)
	equal(t, w.pages(here, 0), [][]string{{"a"}})

	contains(t, w.read("/v2/"+here+"/operations"), `"target":"`+qr("a")+`","verb":"create"`)
	w.SetQuirks(sim.Quirks{ForgetOperations: true})
	equal(t, w.read("/v2/"+here+"/operations"), "{}")
	w.raw(http.MethodGet, "/v2/"+op.Name, "", 404)
}

func TestCatalogues(t *testing.T) {
	w := newWorld(t, sim.Quirks{})
	locations, err := w.api.List("projects/lab").Do()
	w.ok(err)
	equal(t, len(locations.Locations), 17)
	equal(t, locations.Locations[0].Name, "projects/lab/locations/asia-east1-c")
	types, err := w.api.AcceleratorTypes.List("projects/lab/locations/us-east1-d").Do()
	w.ok(err)
	equal(t, len(types.AcceleratorTypes), 8)
	equal(t, []string{types.AcceleratorTypes[1].Type, types.AcceleratorTypes[1].AcceleratorConfigs[0].Topology}, []string{"v6e-128", "8x16"})
	contains(t, w.read("/v2/"+here+"/runtimeVersions"), `"version":"v2-alpha-tpuv6e"`)
}

func TestSizedFleetIsAtRest(t *testing.T) {
	w := serve(t, sim.Options{})
	w.PopulateSized(2, 500)
	requests, nodes := w.fleet()
	equal(t, []int{len(requests), len(nodes)}, []int{500, 300})
	equal(t, w.Projects(), []string{"sim-project-1", "sim-project-2"})
	equal(t, w.NextChange().IsZero(), true)
	equal(t, w.CallCount("queuedResources.list"), 6)
}

func BenchmarkListPage(b *testing.B) {
	s := sim.New(sim.Options{Frozen: true})
	s.PopulateSized(10, 50_000)
	req := httptest.NewRequestWithContext(b.Context(), http.MethodGet, "/v2alpha1/projects/sim-project-1/locations/-/nodes", nil)
	for b.Loop() {
		s.ServeHTTP(httptest.NewRecorder(), req)
	}
}
