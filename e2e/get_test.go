package e2e

import (
	"net/http"
	"strings"
	"testing"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

const getSpot = "/get?chips=16&family=v6e&tier=spot"

var (
	spotHere  = optionKey(project, zone, "v6e-16", "spot")
	spotThere = optionKey(project, otherZone, "v6e-16", "spot")
)

func spotQuota(place string, cores int) fleet.Limit {
	return fleet.Limit{Family: "v6e", Pool: fleet.PreemptiblePool, Place: place, Value: cores}
}

func TestGetChipsKeepsWhatWasEnteredThroughANewQuestionAnErrorAndAReload(t *testing.T) {
	m := newTeam(t)
	const script = "#!/bin/bash\necho s3cret <&>\n"
	g := m.as(aResearcher).openGet("/get?chips=16&family=v6e&project=lab", spotHere, spotThere)
	if suggested := strings.Join(g.ticked(), " "); suggested == "" || strings.Contains(suggested, "on-demand") {
		t.Fatalf("ticked at first: %q", suggested)
	}
	g.set("chips", "32").show()
	lacks(t, strings.Join(g.ticked(), " "), "v6e-16") // suggestions follow the question
	g.set("chips", "16").show()

	address := g.tick(spotHere, spotThere).set("after:"+spotThere, "2h", "id", "Run ", "startup_script", strings.ReplaceAll(script, "\n", "\r\n"), "chips", "8 chips").show()
	contains(t, address, "chips=8+chips", "family=v6e")
	lacks(t, address, "s3cret", "Run")
	holds := func() {
		t.Helper()
		equal(t, g.ticked(), []string{spotThere, spotHere})
		equal(t, []string{g.fields.Get("after:" + spotThere), g.fields.Get("id"), g.fields.Get("startup_script")}, []string{"2h", "Run ", script})
	}
	holds()
	contains(t, textOf(g.row(spotHere)), "Ticked earlier")
	contains(t, g.text("#what-happens"), "Two options", "One is requested now, one after 2h")
	contains(t, g.set("deadline", "1h").refused(), "would give up before")
	holds()
	contains(t, g.set("deadline", "", "chips", "lots").refused(), "You changed what you ask for")
	contains(t, g.text("#note-question"), `"lots" is not a number of chips`)
	holds()

	equal(t, m.as(anOwner).openGet(address).fields.Get("startup_script"), "")
	equal(t, m.as(aResearcher).countAt("/new", "#drafts"), 0)
	full := m.as(aResearcher).page(g.press("full"))
	equal(t, []string{full.Find("#id").AttrOr("value", ""), full.Find("#zone").AttrOr("value", ""), full.Find("#type").AttrOr("value", ""), full.Find("#startup_script").Text()},
		[]string{"run", zone, "v6e-16", script})
	equal(t, len(m.actions()), 0)
}

func TestOneOptionIsAPlainCreateThatIsSentOnceAndRequeued(t *testing.T) {
	w := running(t)
	g := w.openGet(getSpot, spotHere, spotThere).tick(spotHere)
	contains(t, g.refused(), "Give it a name.")
	g.set("id", "run", "again", "on", "lease", "3d", "internal_ips", "on", "deadline", "2h", "startup_script", "echo hi")
	address := g.show()
	equal(t, g.press("request"), paneOf("run"))
	w.until("it runs", w.sees("run", "ACTIVE"))
	sent := w.sent()
	equal(t, sent.QueueingPolicy.ValidUntilDuration, "7200s")
	equal(t, sent.Tpu.NodeSpec[0].Node.Metadata["startup-script"], "echo hi")

	equal(t, g.press("request"), paneOf("run"))
	back := w.openGet(address)
	contains(t, back.text("#already-sent"), "already requested")
	equal(t, back.press("request"), paneOf("run"))
	contains(t, back.tick(spotThere).refused(), "You already have something named run")
	equal(t, []int{w.applied(createCall), get[list[rule]](w.site, "/races").Total, get[list[rule]](w.site, "/leases").Total}, []int{1, 0, 1})

	must(t, w.cloud.Preempt(request("run")))
	w.until("it is requeued", func() bool { return w.applied(createCall) == 2 })
}

func TestOptionsInOneZoneGetDistinctIDsAndEachWarningAppearsOnce(t *testing.T) {
	w := running(t)
	w.cloud.SetCapacity(zone, "v6e", 0)
	big, bigger := optionKey(project, zone, "v6e-64", "spot"), optionKey(project, zone, "v6e-128", "spot")
	g := w.openGet("/get?chips=128&min=64&family=v6e&region=us-east5", big, bigger)
	var nine []string
	for _, size := range []string{"v6e-8", "v6e-16", "v6e-32", "v6e-64", "v6e-128"} {
		nine = append(nine, optionKey(project, zone, size, "spot"), optionKey(project, zone, size, "on-demand"))
	}
	contains(t, g.tick(nine[:9]...).set("id", "run").refused(), "8 is the most")
	g.tick(big, bigger).show()
	equal(t, strings.Count(g.text("#warnings"), "external addresses"), 1)
	contains(t, g.text("#terms"), "run, run-2")
	landing := g.press("request")
	w.until("both wait", func() bool { return len(w.requests("")) == 2 })
	equal(t, ids(w.requests("")), []string{"run", "run-2"})
	equal(t, g.press("request"), landing)
	equal(t, get[list[rule]](w.site, "/races").Total, 1)
	contains(t, w.textAt(landing, "#pane"), "run")
}

func TestGuarantee7GetChipsDeletesOnlyWhatWasListedAndAgreedTo(t *testing.T) {
	ended := func(id string) sim.Seed {
		return sim.Seed{Name: request(id), Type: "v6e-16", Tier: "spot", State: "SUSPENDED"}
	}
	w := newWorld(t, ended("old"), sim.Seed{Name: request("unrelated"), State: "FAILED"})
	w.policy = &access.Policy{Limits: []fleet.Limit{spotQuota(zone, 16)}}
	g := w.start().synced().openGet(getSpot, spotHere).tick(spotHere).set("id", "run")
	contains(t, textOf(g.row(spotHere)), "Fits after reclaiming 1")
	contains(t, g.refused(), "Agree to delete")
	agree := func(want string) {
		t.Helper()
		equal(t, g.text("#reclaim li a"), want)
		g.set("reclaim", g.page.Find("[name=reclaim]").AttrOr("value", ""))
	}
	agree("old")
	must(t, w.cloud.Remove(request("old")))
	w.put(ended("other"))
	w.until("the fleet has changed", func() bool { return w.find("old").ID == "" && w.find("other").ID != "" })
	contains(t, g.refused(), "not those that you agreed to")
	equal(t, len(w.actions()), 0)
	agree("other")
	g.press("request")
	w.until("it runs", w.sees("run", "ACTIVE"))
	equal(t, ids(w.requests("")), []string{"run", "unrelated"})
}

func TestGetChipsSaysWhatChangedBetweenThePreviewAndTheClick(t *testing.T) {
	w := newWorld(t)
	w.policy = &access.Policy{Limits: []fleet.Limit{spotQuota(zone, 16)}, Allowances: []fleet.Allowance{{Project: project}}}
	g := w.start().synced().openGet(getSpot, spotHere).tick(spotHere).set("id", "run")
	contains(t, textOf(g.row(spotHere)), "Fits", "Free (grant)")
	w.db.SetPolicy(&access.Policy{Limits: w.policy.Limits})
	contains(t, g.refused(), "changed since you looked", "now costs $", "You saw: Free (grant)")
	w.db.SetPolicy(&access.Policy{Limits: []fleet.Limit{spotQuota(zone, 8)}})
	contains(t, g.refused(), "no longer fits")
	equal(t, g.page.Find("#unfit [checked]").Length(), 1)
	unsold := optionKey(project, "us-nowhere1-a", "v6e-16", "spot")
	contains(t, g.tick(unsold).refused(), "no longer sold")
	equal(t, len(w.actions()), 0)
	equal(t, g.tick(spotHere).press("request"), paneOf("run")) // it has now been seen not to fit
}

func TestGuarantee10MoreOptionsCarryTheRequestOrSayWhatTheyLack(t *testing.T) {
	waiting := func(id string) sim.Seed {
		return sim.Seed{
			Name: request(id), Type: "v6e-16", Tier: "spot", State: "WAITING_FOR_RESOURCES", Runtime: "v6e-ubuntu-2404",
			Labels: map[string]string{"team": "vision"}, Metadata: map[string]string{"startup-script": "echo s3cret", "token": "t0ken"},
		}
	}
	m := newTeam(t)
	m.cloud.SetCapacity(zone, "v6e", 0)
	// Having once used a name makes someone its owner, and does not show them what another has since put under it.
	m.wantStatus(m.as(anOwner).submit(create("reused")), "succeeded", "")
	m.cloud.Advance(step)
	m.put(waiting("first"), waiting("reused"))
	eventually(t, "both are seen", func() bool { return m.find("reused").AcceleratorType == "v6e-16" && m.find("first").ID != "" })
	link := m.page(pageOf("reused")).Find("#do-widen").AttrOr("href", "")
	byName := m.as(anOwner).openGet(link, spotThere)
	lacks(t, byName.site.do(http.MethodGet, link, "").body, "s3cret", "t0ken")
	byName.tick(spotThere).show()
	contains(t, byName.text("#warnings"), "Metadata was withheld")
	equal(t, m.as(aResearcher).status(link), http.StatusForbidden)
	equal(t, m.as(aResearcher).countAt(pageOf("reused"), "#do-widen"), 0)

	// A saved script does not outlast the right to see it.
	draft := m.as(anAdmin).openGet(link).show()
	contains(t, m.as(anAdmin).body(draft), "s3cret")
	demoted := teamPolicy()
	demoted.Grants = demoted.Grants[1:]
	m.db.SetPolicy(demoted)
	for path, status := range map[string]int{draft: http.StatusForbidden, strings.Replace(draft, "/get", "/new", 1): http.StatusSeeOther} {
		r := m.as(anAdmin).do(http.MethodGet, path, "")
		equal(t, r.status, status)
		lacks(t, r.body, "s3cret")
	}

	otherFamily := optionKey(project, zone, "v5p-32", "spot")
	g := m.openGet(m.page(pageOf("first")).Find("#do-widen").AttrOr("href", ""), spotThere)
	equal(t, []int{g.page.Find("#widened").Length(), g.row(spotHere).Length()}, []int{1, 0})
	g.tick(spotThere, otherFamily).set("after:"+otherFamily, "4h").show()
	contains(t, g.text("#warnings"), "not carried over from first: the runtime. v5p-32")
	contains(t, g.text("#terms"), "first, first-2")
	g.press("request")
	m.until("the new option is the one left", func() bool {
		left := m.requests("q=first")
		return len(left) == 1 && left[0].Zone == otherZone
	})
	equal(t, m.applied(createCall), 2)
	node := m.sent().Tpu.NodeSpec[0].Node
	equal(t, []string{node.RuntimeVersion, node.Labels["team"], node.Metadata["startup-script"], node.Metadata["token"]}, []string{"v6e-ubuntu-2404", "vision", "echo s3cret", "t0ken"})
}

func TestGetChipsSaysWhyItHasNothingToOffer(t *testing.T) {
	w := newWorld(t)
	w.readOnly, w.scope.Sources = true, []fleet.Source{fleet.TPUSource}
	release := w.hold(sim.Fault{Method: "acceleratorTypes.list"})
	contains(t, w.start().synced().textAt("/get", "#options-note"), "known yet")
	release()
	g := w.openGet(getSpot, spotHere).tick(spotHere).set("id", "run")
	equal(t, g.page.Find("#request[disabled], #no-quota").Length(), 2)
	contains(t, g.refused(), "read-only")
	contains(t, w.textAt("/get?chips=99999&family=v6e", "#options-note"), "No options", "The largest slice has 256 chips")
}

func TestGetChipsShowsWhatIsLeftOfALimitAndHoldsToIt(t *testing.T) {
	m := newTeamWith(t, func(w *world) {
		w.cloud.SetCapacity(zone, "v6e", 0)
		w.put(sim.Seed{Name: request("owned"), Type: "v6e-16", Tier: "spot", State: "WAITING_FOR_RESOURCES"})
		w.policy.PersonLimits = []access.LimitEntry{{Who: []string{anOwner}, Limit: access.Limit{Capped: true, Chips: 24, Tiers: []fleet.Tier{fleet.Spot}, Projects: []string{project}}}}
	})
	owner := m.as(anOwner)
	g := owner.openGet(getSpot+"&region=europe", spotThere)
	equal(t, len(g.ticked()), 0)
	contains(t, g.text("#limit-left"), "8 of 24 chips left")
	contains(t, textOf(g.row(spotThere)), "Over your limit")
	contains(t, owner.textAt("/get?chips=16", "#options-note"), "The limit for "+anOwner)
	contains(t, owner.textAt("/get?chips=8&tier=on-demand", "#options-note"), "Your limit allows only these tiers: spot")
	contains(t, owner.textAt("/get?chips=8&project="+nextDoor, "#options-note"), "Your limit allows only these projects: "+project)
	equal(t, owner.countAt("/get?chips=16", "#unfit-fold details:not([open])"), 1)
	contains(t, g.tick(spotThere).set("id", "second").refused(), "The limit for "+anOwner)
	equal(t, m.cloud.CallCount(createCall), 0)

	// A race counts as its largest option, so the same option fits beside the waiting request.
	wider := owner.openGet(owner.page(pageOf("owned")).Find("#do-widen").AttrOr("href", ""), spotThere)
	lacks(t, textOf(wider.row(spotThere)), "Over your limit")
	lacks(t, strings.Join(wider.ticked(), " "), zone) // where it already waits
	contains(t, wider.tick(spotThere).press("request"), "races/")
}

func TestGetChipsCreatesInComputeEngineAndRacesOnlyForADeadline(t *testing.T) {
	w := running(t)
	key := strings.Replace(spotHere, "/tpu/", "/compute/", 1)
	g := w.openGet(getSpot+"&region=us-east5", key).tick(key)
	contains(t, g.set("id", "no_good").refused(), "In Compute Engine an id must")
	contains(t, g.set("id", "plain", "again", "on").press("request"), "instance-groups/lab/"+zone+"/plain")
	w.until("it runs", func() bool { return get[list[item]](w.site, "/fleet?phase=running").Total == 1 })
	eventually(t, "auto-requeue watches it", func() bool {
		return get[list[struct{ Reason string }]](w.site, "/keep-alives").Items[0].Reason == "watching"
	})
	contains(t, g.set("id", "timed", "deadline", "3h").press("request"), "races/")
}
