package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
)

func numbered(n int) (seeds []sim.Seed) {
	for i := range n {
		seeds = append(seeds, sim.Seed{Name: request(fmt.Sprintf("run-%d", i)), State: "SUSPENDED"})
	}
	return seeds
}

func TestEveryPageIsReadUnderEitherVersionAndAnyQuirk(t *testing.T) {
	for _, api := range []tpuspec.API{tpuspec.V2Alpha1, tpuspec.V2} {
		for name, quirks := range map[string]sim.Quirks{
			"plain": {}, "short pages": {ShortPages: true, MultisliceEcho: "params", FillSpecs: true},
			"no wildcard": {RefuseWildcard: true, MultisliceEcho: "bare", NodeLinkUsesID: true},
		} {
			t.Run(string(api)+" "+name, func(t *testing.T) {
				w := newWorld(t, numbered(7)...)
				w.api, w.poll = api, time.Second
				w.cloud.SetQuirks(quirks)
				w.put(sim.Seed{Name: requestIn(project, otherZone, "multi"), Type: "v6e-64", Slices: 2, NodeID: "part", Tier: "spot"},
					sim.Seed{Name: request("flex"), Type: "v5p-8", Tier: "flex-start"}, sim.Seed{Name: node("lone")})
				w.start()
				eventually(t, "all is read", func() bool { return len(w.requests("")) == 9 && len(w.nodes("")) == 4 })

				multi, flex := w.find("multi"), w.find("flex")
				equal(t, []int{multi.Slices, *multi.Chips, *multi.Workers, *flex.Chips, *flex.Workers}, []int{2, 128, 32, 4, 1})
				equal(t, multi.Nodes, []string{"part-0", "part-1"})
				equal(t, multi.Tier, "spot")
				equal(t, flex.Tier, map[tpuspec.API]string{tpuspec.V2Alpha1: "flex-start", tpuspec.V2: "unknown"}[api])
				equal(t, w.nodes("q=lone")[0].QueuedResource, "")
			})
		}
	}
}

func TestGuarantee1APageNeverWaitsForGoogle(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	eventually(t, "the catalogues are read", func() bool { return w.page("/new").Find("#list-zone option").Length() > 10 })
	w.deafen()
	w.hold(sim.Fault{})
	changing := func() int {
		return w.cloud.CallCount("queuedResources.list") + w.cloud.CallCount("queuedResources.get") + w.cloud.CallCount("nodes.get")
	}
	before := changing()
	for range 10 {
		w.follow("/")
		for _, path := range []string{"/", "/nodes", "/queued-resources/lab/" + zone + "/run", "/nodes/lab/" + zone + "/run"} {
			contains(t, w.textAt(path, "main"), "run")
		}
		w.page("/new")
		w.page("/activity")
	}
	equal(t, changing(), before)
}

func TestGuarantee2MissingDataIsNeverADeletion(t *testing.T) {
	for name, fault := range map[string]sim.Fault{
		"a later page fails": {Method: "queuedResources.list", LaterPages: true, Error: sim.Internal()},
		"an outage":          {Error: sim.Unavailable()},
		"a dropped line":     {Drop: true},
		"a cut reply":        {Method: "queuedResources.list", Truncate: true},
		"a repeated token":   {Method: "queuedResources.list", LaterPages: true, RepeatToken: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := running(t, numbered(7)...)
			mend := w.cloud.Inject(fault)
			eventually(t, "rows turn stale", func() bool { return w.find("run-0").Stale })
			equal(t, w.sources()[0].Error.Kind, "unavailable")
			equal(t, len(w.requests("")), 7)
			contains(t, w.textAt("/", "#attention"), "Google did not answer", "shown as last seen")
			mend()
			w.synced()
			equal(t, w.countAt("/activity", deletionEvent), 0)
		})
	}
	for _, asNames := range []bool{false, true} {
		t.Run(fmt.Sprint("an unreachable zone, as a full name: ", asNames), func(t *testing.T) {
			w := running(t, sim.Seed{Name: request("here")}, sim.Seed{Name: requestIn(project, otherZone, "there")})
			w.cloud.SetQuirks(sim.Quirks{UnreachableAsNames: asNames})
			w.cloud.SetUnreachable(project, otherZone, true)
			eventually(t, "its row turns stale", func() bool { return w.find("there").Stale })
			equal(t, w.sources()[0].Unreachable, []string{otherZone})
			equal(t, w.find("here").Stale, false)
			equal(t, len(w.nodes("")), 2)
		})
	}
	t.Run("a row missing from a list goes only on a 404", func(t *testing.T) {
		w := running(t, sim.Seed{Name: request("shy"), State: "SUSPENDED"})
		w.cloud.Inject(sim.Fault{Method: "queuedResources.list", Omit: request("shy")})
		eventually(t, "it is asked for twice", func() bool { return w.cloud.CallCount("queuedResources.get") >= 2 })
		equal(t, w.find("shy").State, "SUSPENDED")

		mend := w.cloud.Inject(sim.Fault{Method: "queuedResources.get", Error: sim.Unavailable()})
		must(t, w.cloud.Remove(request("shy")))
		eventually(t, "it turns stale", func() bool { return w.find("shy").Stale })
		mend()
		eventually(t, "it goes", w.sees("shy", ""))
		equal(t, ids(w.requests("deleted=true")), []string{"shy"})
	})
	t.Run("an old list brings nothing back and takes nothing away", func(t *testing.T) {
		w := running(t, sim.Seed{Name: request("old"), State: "SUSPENDED"})
		before := w.cloud.CallCount("queuedResources.list")
		release := w.hold(sim.Fault{Method: "queuedResources.list", After: true})
		eventually(t, "a list is held", func() bool { return w.cloud.CallCount("queuedResources.list") > before })
		w.wantStatus(w.submit(verb("delete", request("old"))), "succeeded", "")
		w.wantStatus(w.submit(create("new")), "succeeded", "")
		release()
		w.polls(2)
		equal(t, ids(w.requests("")), []string{"new"})
		equal(t, w.countAt("/activity?show=changes", deletionEvent), 1)
		equal(t, w.countAt(pageOf("old"), "#timeline dd:first-of-type[data-event=appeared]"), 0)
	})
	t.Run("a 404 means nothing in the minute after our own create", func(t *testing.T) {
		w := running(t)
		w.wantStatus(w.submit(create("fresh")), "succeeded", "")
		w.cloud.Inject(sim.Fault{Method: "queuedResources.list", Omit: request("fresh")})
		w.cloud.Inject(sim.Fault{Method: "queuedResources.get", Error: sim.NotFound(request("fresh"))})
		w.polls(3)
		equal(t, ids(w.requests("")), []string{"fresh"})
		w.cloud.Advance(time.Minute)
		eventually(t, "the 404 counts", w.sees("fresh", ""))
	})
}

func TestGuarantee3StaleNeverLooksHealthy(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	w.wantAt("/", row("run")+" [data-healthy]", "[data-synced]")
	release := w.deafen()
	w.cloud.Advance(3 * interval)
	equal(t, w.find("run").Stale, false)
	w.cloud.Advance(time.Millisecond)
	equal(t, []bool{w.find("run").Stale, w.nodes("")[0].Stale}, []bool{true, true})
	for _, path := range []string{"/", "/nodes", "/queued-resources/lab/" + zone + "/run", "/nodes/lab/" + zone + "/run"} {
		page := w.page(path)
		page.Find("#raw, #filters").Remove()
		equal(t, page.Find("main [data-stale]").Length() > 0, true)
		equal(t, page.Find("[data-healthy], [data-synced]").Length(), 0)
		// The words too, as one of them could be shown without its attribute.
		lacks(t, textOf(page.Find("#page")), "Healthy", "· healthy", "Live")
		equal(t, page.Find(".workers .ok, .pill.ok:not(.stale)").Length(), 0)
	}
	release()
	w.synced()
}

func TestGuarantee3ASlowReadIsAsOldAsItsStart(t *testing.T) {
	w := running(t)
	before := w.cloud.CallCount("queuedResources.list")
	release := w.hold(sim.Fault{Method: "queuedResources.list", After: true})
	eventually(t, "a list is held", func() bool { return w.cloud.CallCount("queuedResources.list") > before })
	w.cloud.Advance(time.Minute)
	before = w.cloud.CallCount("queuedResources.list")
	w.hold(sim.Fault{Method: "queuedResources.list"})
	release()
	eventually(t, "the next list begins", func() bool { return w.cloud.CallCount("queuedResources.list") > before })
	equal(t, w.sources()[0].Stale, true)
}

func TestGuarantee4OneSlowProjectOrZoneDelaysNoOther(t *testing.T) {
	t.Run("a project", func(t *testing.T) {
		w := newWorld(t)
		w.cloud.AddProject("slow")
		w.scope.Projects = []string{"slow", project}
		w.hold(sim.Fault{Project: "slow"})
		w.start()
		for _, id := range []string{"first", "second"} {
			w.put(sim.Seed{Name: request(id)})
			eventually(t, id+" shows", w.sees(id, "ACTIVE"))
		}
		equal(t, w.sources()[1].LastSuccess, nil)
	})
	t.Run("a named zone", func(t *testing.T) {
		w := newWorld(t)
		w.scope.Zones = []string{otherZone, zone}
		w.hold(sim.Fault{Zone: otherZone})
		w.start()
		for _, id := range []string{"first", "second"} {
			w.put(sim.Seed{Name: request(id)})
			eventually(t, id+" shows", w.sees(id, "ACTIVE"))
		}
	})
	t.Run("a zone that breaks the wildcard", func(t *testing.T) {
		w := newWorld(t, sim.Seed{Name: request("here")})
		w.poll = 300 * time.Millisecond
		w.cloud.Inject(sim.Fault{Zone: "-", Error: sim.Internal()})
		w.start()
		eventually(t, "it is read alone", w.sees("here", "ACTIVE"))
	})
	t.Run("a zone that stalls the wildcard", func(t *testing.T) {
		w := newWorld(t, sim.Seed{Name: requestIn(project, otherZone, "there")})
		w.callTimeout, w.poll = 2*time.Second, 500*time.Millisecond
		w.start().synced()
		w.hold(sim.Fault{Zone: otherZone})
		w.hold(sim.Fault{Zone: "-", Method: "queuedResources.list"})
		w.put(sim.Seed{Name: request("here")})
		eventually(t, "the other zones are read alone", func() bool { return w.find("here").State == "ACTIVE" && !w.find("here").Stale && w.find("there").Stale })
	})
}

func TestGuarantee8WhatIsNewToUsIsShownNotDropped(t *testing.T) {
	w := running(t, sim.Seed{Name: request("odd-state"), State: "HIBERNATING"}, sim.Seed{Name: request("odd-chip"), Type: "v9z-8"}, sim.Seed{Name: request("run")})
	must(t, w.cloud.AddSymptom(node("run"), 0, "COSMIC_RAY", "a bit flipped"))
	must(t, w.cloud.SetHealth(node("odd-chip"), "WOBBLY", ""))
	w.polls(2)
	equal(t, w.find("odd-state").State, "HIBERNATING")
	equal(t, []*int{w.find("odd-chip").Chips, w.find("odd-chip").Workers}, []*int{nil, nil})
	contains(t, w.textAt("/", row("odd-state")), "HIBERNATING")
	contains(t, w.textAt("/", row("odd-chip")), "v9z-8", "unknown", "WOBBLY")
	contains(t, w.textAt("/", row("run")), "COSMIC_RAY")
	contains(t, w.textAt("/", "#total-running"), "8 chips", "1 of unknown size")
}

func TestHistoryTellsWhatWasWitnessedFromWhatWasNot(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Tier: "spot"}, sim.Seed{Name: request("other"), Tier: "spot"})
	page := "/queued-resources/lab/" + zone + "/run"
	w.wantAt(page, "#standing[data-state=ACTIVE] [data-lower-bound]")

	must(t, w.cloud.SetHealth(node("run"), "TIMEOUT", "no answer"))
	must(t, w.cloud.AddSymptom(node("run"), 0, "HBM_OUT_OF_MEMORY", ""))
	w.polls(2)
	must(t, w.cloud.Preempt(request("run")))
	w.cloud.Advance(2 * step)
	eventually(t, "it is suspended", w.sees("run", "SUSPENDED"))
	equal(t, w.countAt(page, "#standing [data-lower-bound]"), 0)
	w.wantAt(page, "#standing [data-cause=preempted]")

	w.put(sim.Seed{Name: request("overlooked"), Age: time.Hour})
	eventually(t, "it shows", w.sees("overlooked", "ACTIVE"))
	w.wantAt("/", row("overlooked")+" [data-lower-bound]")

	w.stop()
	must(t, w.cloud.Preempt(request("other")))
	must(t, w.cloud.Remove(request("run")))
	w.cloud.Advance(time.Hour)
	w.start().synced()
	w.wantAt("/", inState(row("other"), "SUSPENDED"), row("other")+" [data-lower-bound]")
	w.wantAt(page, deletionEvent, preemptionEvent, "[data-event=health][data-to=TIMEOUT]", "[data-event=appeared][data-to=ACTIVE]")
	contains(t, w.textAt(page, "[data-event=symptom][data-to=HBM_OUT_OF_MEMORY]"), "worker 0")
}

func TestASymptomRaisesAttentionForAnHour(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	must(t, w.cloud.SetHealth(node("run"), "HEALTHY", "The TPU had a maintenance event"))
	must(t, w.cloud.AddSymptom(node("run"), 0, "OUT_OF_MEMORY", ""))
	eventually(t, "it is raised", func() bool { return strings.Contains(w.textAt("/", "#attention"), "Out of memory") })
	w.cloud.Advance(time.Hour)
	w.synced()
	equal(t, w.textAt("/", "#attention"), "")
	contains(t, w.textAt("/nodes/lab/"+zone+"/run", "#symptoms"), "Out of memory on worker 0")
}

func TestAPollThatFindsNoChangeWritesAndSendsNoRows(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	stream, _ := w.follow("/")
	changed, first := w.db.Changed(), len(stream.String())
	w.cloud.Advance(interval)
	eventually(t, "a heartbeat", func() bool { return strings.Contains(stream.String()[first:], "heartbeat") })
	lacks(t, stream.String()[first:], "<tr")
	select {
	case <-changed:
		t.Error("the store signalled a change")
	default:
	}
	must(t, w.cloud.AddSymptom(node("run"), 0, "A\rB", ""))
	eventually(t, "the row is sent", func() bool { return strings.Contains(stream.String()[first:], "A&#13;B") })
}

func TestAProjectNoLongerWatchedIsHiddenAndKept(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	w.cloud.AddProject("other")
	w.scope.Projects = []string{"other"}
	w.restart()
	equal(t, len(w.requests("deleted=true")), 0)
	equal(t, w.do(http.MethodGet, "/queued-resources/lab/"+zone+"/run", "").status, http.StatusNotFound)
	w.scope.Projects = []string{project}
	w.hold(sim.Fault{})
	w.restart()
	equal(t, ids(w.requests("")), []string{"run"})
}
