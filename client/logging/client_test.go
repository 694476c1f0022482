package logging

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tpuboard/client"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	simlogging "tpuboard/internal/sim/logging"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect has three requests made in the simulator. front may answer in its place.
func connect(t *testing.T, front func(http.ResponseWriter, *http.Request) bool) (*sim.Sim, *Client) {
	cloud := sim.New(sim.Options{Frozen: true})
	for i := range 3 {
		must(t, cloud.Put(sim.Seed{Name: fmt.Sprint("projects/lab/locations/us-east5-a/queuedResources/r", i), Creator: "ann@lab.example", Age: time.Hour}))
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if front == nil || !front(w, r) {
			cloud.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	c, err := New(t.Context(), client.Options{Endpoint: server.URL, NoCredentials: true}, cloud.Now)
	must(t, err)
	return cloud, c
}

var creates = Query{Project: "lab", Filter: Has("protoPayload.methodName", "CreateQueuedResource")}

func count(t *testing.T, c *Client, q Query) (n int) {
	t.Helper()
	must(t, c.Each(t.Context(), q, func(entries []Entry) bool { n += len(entries); return true }))
	return n
}

func TestEmptyPagesAreFollowedAndValuesStayValues(t *testing.T) {
	cloud, c := connect(t, nil)
	cloud.SetQuirks(sim.Quirks{Logging: simlogging.Quirks{EmptyPages: true, PageSize: 2}})
	injected := Query{Project: "lab", Filter: Is("protoPayload.resourceName", `\" OR severity>="DEFAULT`, `" OR severity>="DEFAULT`)}
	if all, none := count(t, c, creates), count(t, c, injected); all != 6 || none != 0 {
		t.Errorf("found %d and %d entries, want 6 and 0", all, none)
	}
}

func TestAMaskThatGoogleRefusesIsWidenedOnce(t *testing.T) {
	var refused atomic.Int32
	_, c := connect(t, func(w http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.FormValue("fields"), "protoPayload(") {
			return false
		}
		refused.Add(1)
		http.Error(w, `{"error": {"message": "Request contains an invalid argument."}}`, http.StatusBadRequest)
		return true
	})
	if found := count(t, c, creates) + count(t, c, creates); found != 12 || refused.Load() != 1 {
		t.Errorf("found %d entries after %d refusals", found, refused.Load())
	}
}

func TestTheBudgetKeepsAShareForPeopleAndPausesAfterARefusal(t *testing.T) {
	cloud, c := connect(t, nil)
	urgent := creates
	urgent.Urgent = true
	for c.Spare("lab") > 0 {
		count(t, c, creates)
	}
	soon, cancel := context.WithTimeout(t.Context(), 2*lookEvery)
	defer cancel()
	if _, err := c.Page(soon, creates, ""); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a call beyond the budget ended with %v", err)
	}
	for range keptForPeople {
		count(t, c, urgent)
	}
	if _, err := c.Page(t.Context(), urgent, ""); !fleet.IsKind(err, fleet.RateLimit) || cloud.CallCount(sim.MethodEntries) != CallsPerMinute {
		t.Errorf("after %d calls, another ended with %v", cloud.CallCount(sim.MethodEntries), err)
	}

	cloud.Advance(time.Minute)
	cloud.SetQuirks(sim.Quirks{Logging: simlogging.Quirks{ReadsPerMinute: 1}})
	count(t, c, creates)
	if _, err := c.Page(t.Context(), creates, ""); !fleet.IsKind(err, fleet.RateLimit) || c.Spare("lab") != 0 || c.Spare("other") == 0 {
		t.Errorf("after %v, %d calls are left", err, c.Spare("lab"))
	}
	cloud.Advance(time.Minute)
	count(t, c, creates)
}
