package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// listsOf counts the node lists of a zone, or of the wildcard. Each read makes one.
func (w *world) listsOf(zone string) (n int) {
	for _, call := range w.cloud.Calls("nodes.list") {
		if strings.HasPrefix(call.Name+"/", fleet.Location(project, zone)+"/") {
			n++
		}
	}
	return n
}

func (w *world) awaitLists(zone string, n int) {
	w.t.Helper()
	for range n {
		before := w.listsOf(zone)
		eventually(w.t, "another list of "+zone, func() bool { return w.listsOf(zone) > before })
	}
}

func (w *world) fleetCalls() int {
	return w.cloud.CallCount("nodes.list") + w.cloud.CallCount("queuedResources.list") + w.cloud.CallCount("locations.list")
}

// idleZones waits until nearly every zone is read rarely, and returns those that are.
func (w *world) idleZones() (zones []string) {
	w.t.Helper()
	eventually(w.t, "the empty zones are idle", func() bool {
		zones = nil
		sources := w.db.Feeds().Only(fleet.TPUSource).ByProject[project]
		for _, source := range sources {
			if source.Idle() {
				zones = append(zones, source.Zone)
			}
		}
		return len(zones) > 0 && len(zones) == len(sources)-2
	})
	return zones
}

func withoutWildcard(t *testing.T, poll time.Duration, seeds ...sim.Seed) *world {
	w := newWorld(t, seeds...)
	w.poll = poll
	w.cloud.SetQuirks(sim.Quirks{RefuseWildcard: true})
	return w.start().synced()
}

func TestAfterAShortOutageTheCallRateIsAtMostThreeTimesTheNormalOne(t *testing.T) {
	const polls, normal = 10, 2
	for name, fault := range map[string]sim.Fault{
		"three lists fail":             {Method: "queuedResources.list", Times: 3},
		"six lists fail":               {Method: "nodes.list", Times: 6},
		"everything fails":             {Times: 9},
		"three wildcard lists fail":    {Method: "nodes.list", Zone: "-", Times: 3},
		"a permission lapses":          {Method: "nodes.list", Times: 4, Error: sim.PermissionDenied("tpu.nodes.list")},
		"the wildcard is refused once": {Method: "nodes.list", Zone: "-", Times: 1, Error: sim.PermissionDenied("tpu.nodes.list")},
	} {
		t.Run(name, func(t *testing.T) {
			w := running(t, sim.Seed{Name: request("run")}, sim.Seed{Name: requestIn(project, otherZone, "there")})
			eventually(t, "the catalogues are read", func() bool { return w.page("/new").Find("#list-zone option").Length() > 15 })
			if fault.Error == nil {
				fault.Error = sim.Unavailable()
			}
			w.cloud.Inject(fault)
			calls, reads := w.fleetCalls(), w.listsOf("-")
			w.awaitLists("-", polls)
			w.synced()
			calls, reads = w.fleetCalls()-calls, w.listsOf("-")-reads
			if t.Logf("%d calls in %d polls", calls, reads); calls > 3*normal*reads {
				t.Errorf("that is more than %d a poll", 3*normal)
			}
			lacks(t, w.logs.String(), "zone by zone")
		})
	}
}

func TestAWildcardThatFailedAloneIsSoonUsedAgain(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	mend := w.cloud.Inject(sim.Fault{Zone: "-", Error: sim.Unavailable()})
	w.idleZones()
	mend()
	before := w.listsOf(zone)
	eventually(t, "the wildcard is back", func() bool { return len(w.db.Feeds().Only(fleet.TPUSource).ByProject[project]) == 1 })
	if polls := w.listsOf(zone) - before; polls > 12 {
		t.Errorf("it took %d polls", polls)
	}
	equal(t, w.sources()[0].Stale, false)
}

func TestWithoutTheWildcardEmptyZonesAreReadRarely(t *testing.T) {
	t.Run("they are not stale, and leave no gaps", func(t *testing.T) {
		w := withoutWildcard(t, interval, sim.Seed{Name: request("run")})
		empty, began := w.idleZones()[0], w.cloud.Now()
		reads, polls, wallClock := w.listsOf(empty), w.listsOf(zone), time.Now()
		for range 8 {
			w.cloud.Advance(interval)
			w.awaitLists(zone, 2)
			equal(t, w.db.Feeds().StaleAt(fleet.Place{Source: fleet.TPUSource, Project: project, Zone: empty}, w.cloud.Now()), false)
		}
		// A busy machine polls less often than it should, so the intervals that have passed count too.
		reads, polls = w.listsOf(empty)-reads, max(w.listsOf(zone)-polls, int(time.Since(wallClock)/interval))
		if reads > 1+polls/20 {
			t.Errorf("an empty zone was read %d times in %d polls", reads, polls)
		}
		w.put(sim.Seed{Name: requestIn(project, empty, "outside")})
		eventually(t, "what is made outside shows", w.sees("outside", "ACTIVE"))
		gaps, err := w.db.Gaps(t.Context(), began)
		must(t, err)
		for _, gap := range gaps {
			if gap.Zone == empty {
				t.Errorf("a gap: %+v", gap)
			}
		}
	})
	t.Run("a create wakes its zone, which turns stale if it hangs", func(t *testing.T) {
		w := newWorld(t)
		w.poll = time.Hour
		w.cloud.SetQuirks(sim.Quirks{RefuseWildcard: true})
		// The first zones to answer stay awake, so this one answers last.
		answer := w.hold(sim.Fault{Zone: zone, Method: "nodes.list"})
		w.start()
		eventually(t, "another zone is idle", func() bool {
			return slices.ContainsFunc(w.db.Feeds().Only(fleet.TPUSource).ByProject[project], fleet.Feed.Idle)
		})
		answer()
		eventually(t, "the zone is idle", func() bool {
			return w.db.Feeds().Of(fleet.Place{Source: fleet.TPUSource, Project: project, Zone: zone}).Idle()
		})
		before := w.listsOf(zone)
		release := w.hold(sim.Fault{Zone: zone, Method: "nodes.list"})
		w.wantStatus(w.submit(create("new")), "succeeded", "")
		eventually(t, "its zone is read at once", func() bool { return w.listsOf(zone) > before })
		equal(t, w.find("new").Stale, false)
		w.cloud.Advance(3*time.Hour + time.Second)
		equal(t, w.find("new").Stale, true)
		release()
		eventually(t, "it is read at every poll", func() bool {
			return !w.db.Feeds().Of(fleet.Place{Source: fleet.TPUSource, Project: project, Zone: zone}).Idle()
		})
	})
	t.Run("they hide no outage, and one bad zone is none", func(t *testing.T) {
		w := withoutWildcard(t, 500*time.Millisecond, sim.Seed{Name: request("run")})
		w.idleZones()
		w.cloud.Inject(sim.Fault{Zone: zone, Error: sim.Unavailable()})
		eventually(t, "the row turns stale", func() bool { return w.find("run").Stale })
		equal(t, []any{w.sources()[0].Stale, w.sources()[0].Unreachable}, []any{false, []string{zone}})
		w.cloud.Inject(sim.Fault{Error: sim.Unavailable()})
		eventually(t, "the project turns stale", func() bool { return w.sources()[0].Stale })
	})
}

func TestGuarantee3FreshnessAllowsForSlowReadsUpToABound(t *testing.T) {
	const readTime = interval * 18 / 10
	w := running(t, sim.Seed{Name: request("run"), Tier: "spot"})
	began, release := w.cloud.Now(), w.deafen()
	// finishRead lets the held list through, and holds the next.
	finishRead := func() {
		before := w.cloud.CallCount("queuedResources.list")
		next := w.hold(sim.Fault{Method: "queuedResources.list"})
		release()
		release = next
		eventually(t, "the next list begins", func() bool { return w.cloud.CallCount("queuedResources.list") > before })
	}
	for i := range 6 {
		if i == 2 {
			must(t, w.cloud.Preempt(request("run")))
		}
		w.cloud.Advance(readTime)
		equal(t, fmt.Sprint("read ", i, " stale: ", w.find("run").Stale), fmt.Sprint("read ", i, " stale: false"))
		finishRead()
	}
	equal(t, w.find("run").State, "SUSPENDED")
	equal(t, w.countAt("/", row("run")+" [data-lower-bound]"), 0)
	gaps, err := w.db.Gaps(t.Context(), began)
	must(t, err)
	equal(t, len(gaps), 0)

	w.cloud.Advance((3 + 2*30) * interval) // under a poll this short, a read may take 30 intervals
	finishRead()
	equal(t, w.find("run").Stale, false)
	w.cloud.Advance(time.Millisecond)
	equal(t, w.find("run").Stale, true)

	finishRead()
	equal(t, w.find("run").Stale, false)
	w.cloud.Inject(sim.Fault{Method: "nodes.list", Error: sim.Unavailable()})
	release()
	eventually(t, "a failed read is stale with no time passing", func() bool { return w.find("run").Stale })
}

func TestAFailedListErasesNothingFromACatalogue(t *testing.T) {
	for _, method := range []string{"reservations.list", "acceleratorTypes.list", "runtimeVersions.list"} {
		t.Run(method, func(t *testing.T) {
			w := newWorld(t)
			w.scope.Zones = []string{zone}
			w.cloud.AddReservation(project, zone, "first", "v6e", 64)
			stored := func() fleet.Catalogue {
				catalogues, err := w.db.Catalogues(t.Context(), fleet.TPUSource, project)
				if must(t, err); len(catalogues) == 0 {
					return fleet.Catalogue{}
				}
				return catalogues[0].Catalogue
			}
			w.start()
			eventually(t, "the catalogue is read", func() bool { return len(stored().Reservations) == 1 })
			before, calls := stored(), w.cloud.CallCount(method)

			w.stop()
			w.cloud.Advance(2 * time.Hour)
			w.cloud.AddReservation(project, zone, "second", "v6e", 64)
			mend := w.cloud.Inject(sim.Fault{Method: method, Error: sim.Unavailable()})
			w.start()
			eventually(t, "it is tried again", func() bool { return w.cloud.CallCount(method) >= calls+2 })
			kept := stored()
			kept.Incomplete = false
			equal(t, kept, before)
			contains(t, w.textAt("/capacity", "main"), "first", "2h")

			mend()
			eventually(t, "it is read anew", func() bool { return len(stored().Reservations) == 2 })
		})
	}
}
