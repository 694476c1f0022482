package compute_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"tpuboard/client/compute"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func TestAMissingZoneGoesStaleAndLosesNothing(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"", "bare", "link", "warning"} {
		t.Run(format, func(t *testing.T) {
			w := newWatch(t, sim.Quirks{Compute: sim.ComputeQuirks{UnreachablesAs: format, UnreachablesOnce: true, PageSize: 3}})
			hit := []fleet.Name{w.put(vmNamed("one"), sim.ComputeSeed{}), w.put(groupNamed(labZone, "slice"), sim.ComputeSeed{}),
				w.put(groupNamed(labRegion, "regional"), sim.ComputeSeed{Zone: labZone})}
			spared := w.put(groupNamed(labOtherZone, "spared"), sim.ComputeSeed{})
			w.poll()
			rows := len(w.live())
			w.cloud.Compute.SetUnreachable(labProject, labZone, true)
			w.poll()
			for _, name := range hit {
				if e := w.row(name); !w.stale(name) || e.State.Stage != fleet.Up || !e.ShortSince.IsZero() || len(w.live()) != rows {
					t.Errorf("%s: stale %v, %+v", name.ID, w.stale(name), e.Resource)
				}
			}
			if _, err := w.google.Get(t.Context(), hit[2]); w.stale(spared) || !fleet.IsTransient(err) {
				t.Errorf("the other zone is stale: %v; a get of the regional slice gives %v", w.stale(spared), err)
			}
			w.cloud.Compute.SetUnreachable(labProject, labZone, false)
			w.poll()
			if w.stale(hit[0]) || w.stale(hit[2]) {
				t.Error("it is still stale after a whole list")
			}
		})
	}
}

func TestAPartialListThatNamesNoPlaceMakesTheProjectStale(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	slice := w.put(groupNamed(labZone, "slice"), sim.ComputeSeed{})
	for reply, kind := range map[string]fleet.Kind{
		`{"warning": {"code": "PARTIAL_SUCCESS"}}`:                                                  fleet.Unavailable,
		`{"unreachables": ["somewhere"]}`:                                                           fleet.Unavailable,
		`{"unreachables": ["zones/us-west4-a"], "warning": {"code": "LIST_OVERHEAD_QUOTA_EXCEED"}}`: fleet.RateLimit,
	} {
		w.interceptWith(nil)
		w.poll()
		w.answer("/aggregated/instances", http.StatusOK, reply)
		w.poll()
		if failure := w.db.Feeds().Of(slice.Place()).Error; failure == nil || failure.Kind != kind || len(w.row(slice).Nodes) != 4 {
			t.Errorf("after %s the feed has %+v, and the slice %d VMs", reply, failure, len(w.row(slice).Nodes))
		}
	}
}

func TestNamedZonesCoverTheirRegionAndAddNoCalls(t *testing.T) {
	w := newWatch(t, sim.Quirks{}, labZone, "us-east5-c", "us-west4-a")
	here := w.put(groupNamed(labRegion, "here"), sim.ComputeSeed{Zone: labZone})
	beside := w.put(groupNamed(labRegion, "beside"), sim.ComputeSeed{Zone: labOtherZone})
	w.put(groupNamed(labOtherZone, "unwatched"), sim.ComputeSeed{})
	w.cloud.Compute.SetUnreachable(labProject, "europe-west4-a", true)
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() { w.poller().Run(ctx); close(stopped) }()
	for changed := w.db.Changed(); w.db.Feeds().Untried(fleet.ComputeSource, labProject); changed = w.db.Changed() {
		<-changed
	}
	stop()
	<-stopped
	if len(w.live()) != 6 || len(w.row(here).Nodes) != 4 || !w.row(beside).ShortSince.IsZero() {
		t.Errorf("it shows %d rows, and %+v", len(w.live()), w.row(beside).Resource)
	}
	if feeds := w.db.Feeds().ByProject[labProject]; len(feeds) != 1 || w.stale(here) || w.cloud.CallCount("compute.instances.list") != 0 {
		t.Errorf("the feeds are %+v", feeds)
	}
}

func TestRefusalsAreToldApart(t *testing.T) {
	w := newWatch(t, sim.Quirks{})
	for _, c := range []struct {
		status          int
		reason, message string
		kind            fleet.Kind
		command         string
	}{
		{403, "rateLimitExceeded", "Quota exceeded for quota metric 'Queries'", fleet.RateLimit, ""},
		{403, "accessNotConfigured", "Access Not Configured.", fleet.APIDisabled, "services enable compute.googleapis.com"},
		{403, "forbidden", "Required 'compute.instances.get' permission", fleet.Permission, "roles/compute.viewer"},
		{403, "quotaExceeded", "Quota 'TPUS_PER_TPU_FAMILY' exceeded. Limit: 0.0 in region us-east5.", fleet.Quota, ""},
		{400, "resourceNotReady", "The resource is not ready", fleet.WrongState, ""},
		{404, "notFound", "The resource 'projects/lab' was not found", fleet.NotFound, "projects list"},
	} {
		w.answer("/one", c.status, fmt.Sprintf(`{"error": {"code": %d, "message": %q, "errors": [{"reason": %q}]}}`, c.status, c.message, c.reason))
		_, err := w.google.Get(t.Context(), vmNamed("one"))
		advice := compute.Guide{}.Advise(fleet.AsError(err), labProject, true)
		if !fleet.IsKind(err, c.kind) || fleet.IsGone(err) || !strings.Contains(advice.Command, c.command) {
			t.Errorf("%s reads as %+v, with %+v", c.reason, *fleet.AsError(err), advice)
		}
	}
}

func TestAGroupWhoseTemplateCannotBeReadIsKept(t *testing.T) {
	w := newWatch(t, sim.Quirks{Compute: sim.ComputeQuirks{BareGKEStatus: true}})
	pool := w.put(groupNamed(labZone, "pool"), sim.ComputeSeed{Cluster: "c", State: "empty"})
	w.poll()
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusForbidden, http.StatusNotFound} {
		w.restart()
		w.answer("/instanceTemplates/pool", status, `{"error": {"message": "no"}}`)
		w.poll()
		if w.row(pool).Deleted() || !w.stale(pool) {
			t.Errorf("after a %d it is %+v, and stale: %v", status, w.row(pool).Resource, w.stale(pool))
		}
	}
	w.interceptWith(nil)
	w.pollUntil("it is fresh", func() bool { return !w.stale(pool) })
}
