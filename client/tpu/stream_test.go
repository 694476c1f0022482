package tpu

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
)

func clientOf(t *testing.T, handler http.Handler, timeout time.Duration) *Client {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, err := New(t.Context(), tpuspec.V2Alpha1, client.Options{Endpoint: server.URL, NoCredentials: true, CallTimeout: timeout})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestScriptsComeInBoundedPartsAndAreNotCopiedWhenUnchanged(t *testing.T) {
	const requests, script = 300, 30_000
	cloud := sim.New(sim.Options{MetadataBytes: script, Quirks: sim.Quirks{ShuffleKeys: true}})
	cloud.PopulateSized(1, requests)
	c, stored := clientOf(t, cloud, 0), map[uint64]bool{}
	err := c.Stream(t.Context(), "sim-project-1", fleet.AllZones, fleet.Requests, nil, func(part fleet.Listing) error {
		equal(t, len(part.Items) <= partBytes/script+1 && part.Simulated, true)
		for _, item := range part.Items {
			stored[item.Digest] = true
			equal(t, len(item.Document) > script && item.Facts.Labels["owner"] != "", true)
		}
		return nil
	})
	equal(t, err, nil)
	equal(t, len(stored), requests)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err = c.Stream(t.Context(), "sim-project-1", fleet.AllZones, fleet.Requests, func(digest uint64) bool { return stored[digest] }, func(part fleet.Listing) error {
		equal(t, len(part.Items), 0)
		return nil
	})
	runtime.ReadMemStats(&after)
	equal(t, err, nil)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > requests*script/2 { // the simulator's share included
		t.Errorf("an unchanged list allocated %d bytes", allocated)
	}
}

func TestADamagedListIsAnError(t *testing.T) {
	node := func(script string) string {
		return fmt.Sprintf(`{"name":%q,"metadata":{"s":"%s%s"}}`, aNode, strings.Repeat("x", smallDocument), script)
	}
	whole := `{"nodes":[` + node("") + `]}`
	for body, sound := range map[string]bool{
		whole: true, `{}`: true, `{"nodes":null}`: true, ``: false, `null`: false, `[]`: false, `{"nodes":{}}`: false, `{"nodes":[1]}`: false,
		whole[:len(whole)-1]: false, whole[:len(whole)/2]: false, whole + whole: false, `{"nextPageToken":"\x"}`: false,
		`{"nodes":[` + node(`\x`) + `]}`: false, `{"nodes":[` + node("\n") + `]}`: false,
	} {
		_, err := answering(t, 200, body).List(t.Context(), "lab", "-", fleet.Nodes)
		if sound != (err == nil) || !sound && !fleet.IsKind(err, fleet.Unavailable) {
			t.Errorf("%.60s: %v", body, err)
		}
	}
}

func TestAPageThatStallsHalfwayTimesOut(t *testing.T) {
	c := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, `{"nodes":[`+strings.Repeat(`{},`, 100_000))
		<-r.Context().Done()
	}), 200*time.Millisecond)
	err := c.Stream(t.Context(), "lab", "-", fleet.Nodes, func(uint64) bool { return true }, func(fleet.Listing) error { return nil })
	equal(t, fleet.AsError(err).Subkind, fleet.TimedOut)
}

func TestASlowStoreIsNoTimeout(t *testing.T) {
	const timeout = time.Second
	cloud := sim.New(sim.Options{MetadataBytes: 30_000})
	cloud.PopulateSized(1, 60)
	var once sync.Once
	err := clientOf(t, cloud, timeout).Stream(t.Context(), "sim-project-1", "-", fleet.Requests, nil, func(fleet.Listing) error {
		once.Do(func() { time.Sleep(timeout + timeout/10) })
		return nil
	})
	equal(t, err, nil)
}

func TestTheQuickWayToAFullerSpecAgreesWithTheFullOne(t *testing.T) {
	var documents [][]byte
	for _, state := range []string{"ACCEPTED", "ACTIVE"} {
		for _, node := range []string{`{}`, `{"metadata":{"state":"a"}}`, `{"metadata":{"state":"b"},"labels":{"c":"d"}}`} {
			documents = append(documents, fmt.Appendf(nil, `{"state":{"state":%q},"tpu":{"nodeSpec":[{"node":%s}]}}`, state, node))
		}
	}
	for _, earlier := range documents {
		for _, later := range documents {
			got, errQuick := fuller(earlier, later)
			want, errFull := tpuspec.Fuller(earlier, later)
			equal(t, []error{errQuick, errFull}, []error{nil, nil})
			equal(t, string(got), string(want))
		}
	}
}
