package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// measuredFleet has hardware in each state of use. A chip of the first four costs $2.70 an hour.
func measuredFleet(w *world) {
	const age = 30 * time.Hour
	w.scope.Telemetry = fleet.TelemetrySources()
	w.put(sim.Seed{Name: request("forgotten"), Type: "v6e-16", Age: age}, sim.Seed{Name: request("training"), Type: "v6e-32", Age: age},
		sim.Seed{Name: request("mute"), Type: "v6e-16", Age: age}, sim.Seed{Name: node("paused"), Age: age}, sim.Seed{Name: request("ended"), State: "FAILED"})
	for name, use := range map[string]sim.Use{
		request("forgotten"): {State: sim.Idle, Ago: 9*time.Hour + 30*time.Minute},
		request("training"):  {State: sim.Idle, Ago: 3 * time.Hour, Workers: []int{2}},
		request("mute"):      {State: sim.Silent, Ago: 5 * time.Hour, Workers: []int{1}},
		node("paused"):       {State: sim.Idle, Ago: 45 * time.Minute},
	} {
		must(w.t, w.cloud.SetUse(name, use))
	}
}

func (w *world) measured() *world {
	w.t.Helper()
	eventually(w.t, "use is shown", func() bool { return w.countAt("/", row("forgotten")+" [data-use=idle]") == 1 })
	return w
}

func TestUseAgreesOnEveryPageAndExport(t *testing.T) {
	w := newWorld(t)
	measuredFleet(w)
	w.start().synced().measured()

	equal(t, w.textAt("/", row("forgotten")+" .c-use"), "Idle 9h")
	equal(t, w.textAt("/", row("mute")+" .c-use"), "No data")
	equal(t, w.textAt("/", row("paused")+" .c-use"), "0%")
	equal(t, w.textAt("/", row("ended")+" .c-use"), "")
	w.wantAt("/", row("forgotten")+" svg[aria-label] rect", row("mute")+" svg[aria-label*='no data for']", "#filter-use")
	contains(t, w.textAt("/", "#total-idle"), "Idle over 2 hours", "16 chips", "1 slice · about $43.20 an hour", "No data for 16 chips")
	equal(t, w.textAt("/", "#share-in-use"), "At least 44% of them in use")
	equal(t, listed(w.page("/?sort=use")), []string{"forgotten", "paused", "training", "mute", "ended"})
	equal(t, listed(w.page("/?sort=-use")), []string{"training", "paused", "forgotten", "mute", "ended"})
	for use, id := range map[string]string{"+IDLE+": "forgotten", "busy": "training", "unknown": "mute", "quiet": "paused"} {
		equal(t, listed(w.page("/?use="+use)), []string{id})
		equal(t, ids(get[list[item]](w.site, "/fleet?deleted=true&use="+use).Items), []string{id})
		equal(t, len(csvRows(t, w.body("/fleet.csv?use="+use))), 2)
		equal(t, w.textAt("/wall?use="+use, ".tile b"), id)
	}
	equal(t, w.do(http.MethodGet, "/api/v1/fleet?use=asleep", "").status, http.StatusBadRequest)
	contains(t, w.textAt("/wall", ".tile.unused"), "forgotten", "Idle 9h")
	equal(t, w.textAt("/wall", ".tile:has([data-use=unknown]) b"), "mute")
	equal(t, w.countAt("/", "[data-stalled]"), 1)
	equal(t, w.textAt("/", row("training")+" [data-stalled]"), "1 worker behind")

	type measure struct {
		Percent   float64
		IdleSince *time.Time
		AsOf      time.Time
	}
	useOf := func(id string) *measure { return get[struct{ Use *measure }](w.site, "/fleet/"+request(id)).Use }
	idle, busy := useOf("forgotten"), useOf("training")
	equal(t, []bool{idle.Percent == 0, busy.Percent > 0, busy.IdleSince == nil, useOf("mute") == nil}, []bool{true, true, true, true})
	contains(t, w.body("/fleet.csv?use=idle"), ",idle,0,"+idle.IdleSince.Format(time.RFC3339))
	contains(t, w.body("/fleet.csv?use=unknown"), ",unknown,,,")
	chipHours := 16 * idle.AsOf.Sub(*idle.IdleSince).Hours()
	contains(t, w.textAt(pageOf("forgotten"), "#idle"), "Idle for 9h", fmt.Sprintf("about $%.0f", chipHours*2.70))
	equal(t, w.textAt(pageOf("training"), "#stalled"), "Far behind the others: worker 2")
	equal(t, w.page("/nodes/lab/"+zone+"/training").Find(".workers .stalled input").AttrOr("title", ""), "Worker 2 · 0%")
	contains(t, w.textAt(pageOf("mute"), "[data-missing=silent]"), "worker 1")

	const labels = `{project="lab",zone="us-east5-a"} `
	contains(t, w.body("/metrics"), "tpuboard_idle_chips"+labels+"16\n", "tpuboard_unknown_use_chips"+labels+"16\n", "tpuboard_busy_chips"+labels+"32\n",
		"tpuboard_idle_usd_per_hour"+labels+"43.2\n", `tpuboard_telemetry_stale{project="lab",source="metrics"} 0`)

	// The report begins when the hardware was first seen. It leaves out the lone node, whose three hours nobody watched.
	first := fleet.SlotFrom(w.cloud.Now()).Start()
	release := w.hold(sim.Fault{Method: sim.MethodSeries}) // until the hardware is known to have run through them
	w.cloud.Advance(3 * time.Hour)
	w.isRead(fleet.TPUSource)
	release()
	eventually(t, "the next read", func() bool { return len(listed(w.page("/?use=idle"))) == 2 })
	hours := useOf("forgotten").AsOf.Sub(first).Hours()
	contains(t, w.textAt("/capacity/use", "#usage thead"), "Idle chip-hours")
	equal(t, w.textAt("/capacity/use?by=tier", "tfoot [data-idle-hours]"), fmt.Sprintf("%.0f", 16*hours))
	if first.Month() == w.cloud.Now().UTC().Month() { // or else two reports share them
		month := func(figure string) string { return w.textAt("/usage/report", "[data-figure="+figure+"] b") }
		equal(t, []string{month("in-use"), month("paused"), month("idle")}, []string{fmt.Sprintf("%.0f", 32*hours), "0", fmt.Sprintf("%.0f", 16*hours)})
	}
	contains(t, w.body("/capacity/use.csv"), fmt.Sprintf(",%.2f,%.2f,%.2f,0.00", 48*hours, 16*hours, 16*hours*2.70))
}

func TestUseTurnsToNoDataOnAnOpenPageWhileMonitoringFails(t *testing.T) {
	w := newWorld(t)
	measuredFleet(w)
	w.start().synced().measured()
	stream, _ := w.follow("/")
	before := stream.String()
	w.cloud.Inject(sim.Fault{Method: sim.MethodSeries, Error: sim.Unavailable()})
	w.cloud.Advance(time.Hour)
	eventually(t, "the outage is shown", func() bool {
		since := strings.TrimPrefix(stream.String(), before)
		return strings.Contains(since, "Google did not answer") && strings.Count(since, `data-use="unknown"`) >= 4
	})
	equal(t, listed(w.page("/?use=idle")), []string{})
	contains(t, w.textAt("/", "#total-idle"), "–", "No data for 72 chips")
	contains(t, w.textAt(pageOf("forgotten"), "#no-use-data"), "Google did not answer")
	equal(t, w.countAt(pageOf("forgotten"), "#idle, .workers .u0"), 0)
	contains(t, w.body("/metrics"), `tpuboard_telemetry_stale{project="lab",source="metrics"} 1`)
}

func TestWithoutMetricsOneFoldedHintSaysHowAndWhatItCosts(t *testing.T) {
	w := running(t, sim.Seed{Name: request("big"), Type: "v5litepod-256", Slices: 2}, sim.Seed{Name: request("ended"), State: "FAILED"})
	equal(t, w.countAt("/", ".c-use, #total-idle, #filter-use"), 0)
	contains(t, w.textAt("/", "#use-offer:not([open])"), "--source=tpu,compute,metrics", "roles/monitoring.viewer", "about $0.61 to $1.66 a month", "128 workers")
	equal(t, w.countAt(pageOf("big"), ".use-note"), 0)
	lacks(t, w.body("/metrics"), "tpuboard_idle_chips")
	lacks(t, w.body("/capacity/use"), "Idle")
}

func TestEachProjectsUseAndRefusalReachOnlyItsPeople(t *testing.T) {
	const blocked = "blocked-lab"
	m := newTeamWith(t, func(w *world) {
		measuredFleet(w)
		w.scope.Projects = append(w.scope.Projects, blocked)
		w.policy.Grants = append(w.policy.Grants, access.Grant{Role: access.Viewer, Who: []string{aStranger}, Projects: []string{blocked}})
		w.put(sim.Seed{Name: requestIn(nextDoor, zone, "theirs")}, sim.Seed{Name: requestIn(blocked, zone, "nameless"), Type: "v6e-16", Age: time.Hour})
		w.cloud.SetAccess(nextDoor, sim.MonitoringAPI, sim.Forbidden)
		w.cloud.SetProjectQuirks(blocked, sim.ProjectQuirks{BlockGuestAttributes: true})
	})
	m.measured()
	eventually(t, "the refusal is shown", func() bool { return m.countAt("/", ".use-note") == 1 })
	neighbour, stranger := m.as(aNeighbour), m.as(aStranger)
	contains(t, neighbour.textAt("/", ".use-note"), "add-iam-policy-binding "+nextDoor, "roles/monitoring.viewer")
	equal(t, neighbour.countAt("/", ".c-use, #total-idle"), 0)
	lacks(t, neighbour.body("/metrics"), `project="lab"`)

	nameless := "/queued-resources/" + blocked + "/" + zone + "/nameless"
	eventually(t, "the reason is shown", func() bool {
		return strings.Contains(stranger.textAt(nameless, "#use"), "disableGuestAttributesAccess")
	})
	contains(t, stranger.textAt(nameless, "#use"), "Unmatched in all of "+zone+": 4 reporting workers")
	contains(t, stranger.textAt("/", "#total-idle"), "–", "No data for 16 chips")
	equal(t, stranger.countAt("/", ".use-note")+stranger.countAt("/capacity/use?project="+url.QueryEscape(project), "[data-idle-hours]"), 0)
}

func TestTheUseOfAHugeRequestStaysSmall(t *testing.T) {
	id := "huge-" + strings.Repeat("x", 50)
	w := newWorld(t, sim.Seed{Name: request(id), Type: "v5litepod-256", Slices: 64})
	w.scope.Telemetry = []fleet.Source{fleet.MetricsSource}
	w.hold(sim.Fault{Method: sim.MethodDescriptors}) // so that no read replaces what the test shows
	w.poll = time.Hour
	w.start().synced()
	eventually(t, "a read is held", func() bool { return w.cloud.CallCount(sim.MethodDescriptors) > 0 })
	snapshot, err := w.db.Snapshot(t.Context())
	must(t, err)
	huge, now := snapshot.Of(fleet.Requests)[0], w.db.Now()
	use := &fleet.Use{AsOf: now, FreshUntil: now.Add(time.Hour), Percent: 50, Day: make([]fleet.UsePoint, fleet.SlotsPerDay)}
	for i := range 64 * 64 {
		// Neighbours that differ take the most bytes.
		use.Workers = append(use.Workers, fleet.WorkerUse{Machine: huge.Nodes[i/64].Name, Worker: i % 64, Percent: cmp.Or(float64(i%4*30), 20)})
	}
	use.Workers[70].Percent = 0
	w.db.ShowUse(project, map[*fleet.Entry]*fleet.Use{huge: use}, nil)
	contains(t, w.textAt(pageOf(id), "#stalled"), "worker 6 of "+id+"-1")
	w.wantAt(pageOf(id), "#pick-worker-block .stalled [checked]", ".workers .stalled [checked]")
	size := len(w.body(paneOf(id)))
	t.Logf("%d bytes", size)
	if size > 300_000 {
		t.Errorf("the page has %d bytes", size)
	}
}
