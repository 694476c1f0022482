package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

func chipCap(chips int) access.Limit { return access.Limit{Chips: chips, Capped: true} }

func limitedPolicy(limit access.Limit) *access.Policy {
	policy := teamPolicy()
	policy.PersonLimits = []access.LimitEntry{{Who: []string{"@lab.example"}, Limit: limit}}
	return policy
}

// newLimitedTeam gives each researcher the limit.
func newLimitedTeam(t *testing.T, limit access.Limit, seeds ...sim.Seed) team {
	t.Helper()
	return newTeamWith(t, func(w *world) {
		w.policy = limitedPolicy(limit)
		w.put(seeds...)
	})
}

func (m team) setLimit(limit access.Limit) {
	m.policy = limitedPolicy(limit)
	m.db.SetPolicy(m.policy)
}

func (s site) chipsHeld() int {
	s.t.Helper()
	held, err := strconv.Atoi(s.page("/account").Find("#limit").AttrOr("data-held", ""))
	must(s.t, err)
	return held
}

func (s site) overLimit(body object) string {
	s.t.Helper()
	return s.refused(body, http.StatusForbidden, "limit")
}

func createOf(id, acceleratorType string) object {
	return object{"verb": "create", "target": request(id), "spec": spec(acceleratorType)}
}

func TestALimitCountsWhatIsHeldOrAwaitedInBothSources(t *testing.T) {
	m := newLimitedTeam(t, chipCap(32),
		sim.Seed{Name: request("owned-outside")}, sim.Seed{Name: request("owned-ended"), State: "SUSPENDED"}, sim.Seed{Name: request("anothers")})
	owner := m.as(anOwner)
	equal(t, owner.chipsHeld(), 8)

	slice := owner.submit(createSliceBody("slice", "spot"))
	equal(t, owner.chipsHeld(), 24)
	m.wantStatus(slice, "succeeded", "")
	equal(t, owner.chipsHeld(), 24)
	contains(t, owner.overLimit(createOf("big", "v6e-16")), "is 32 chips", "24 running or waiting", "needs 16 more", "Free 8 chips")
	contains(t, owner.overLimit(createOf("new", "v9z-8")), "cannot tell how many")
	contains(t, m.textAt("/activity?show=refused", "tbody"), anOwner, "is 32 chips")

	form := url.Values{"project": {project}, "zone": {zone}, "id": {"typed"}, "type": {"v6e-16"}, "tier": {"spot"}}
	contains(t, owner.textAt("/new", "#limit-left"), "8 of 32 chips left")
	contains(t, owner.post("/new/preview", form).body, "Free 8 chips")
	refused := owner.post("/new", form).html(t)
	contains(t, textOf(refused.Find("#note-type")), "Free 8 chips")
	equal(t, refused.Find("#id").AttrOr("value", ""), "typed")

	m.as(aResearcher).submit(createOf("theirs", "v6e-32")) // the cap is for each person
	m.as(anAdmin).submit(createOf("admins", "v6e-64"))
}

func TestCreatesAndRacesAtOneInstantCannotShareTheLastChips(t *testing.T) {
	m := newLimitedTeam(t, chipCap(24))
	m.hold(sim.Fault{Method: createCall})
	owner := m.as(anOwner)
	script := site{t: t, url: m.url, token: owner.secretFrom("/account/tokens")}
	statuses := make([]int, 12)
	var posts sync.WaitGroup
	for i := range statuses {
		id := fmt.Sprint("run-", i)
		posts.Go(func() {
			if i%2 == 0 {
				statuses[i] = script.try(create(id)).status
			} else {
				statuses[i] = script.postJSON("/races", race(id, zone, otherZone)).status
			}
		})
	}
	posts.Wait()
	refusals := 0
	for _, status := range statuses {
		refusals += fleet.CountTrue(status == http.StatusForbidden)
	}
	equal(t, refusals, 9)
	equal(t, owner.chipsHeld(), 24)
}

func TestALimitHoldsTiersAndProjects(t *testing.T) {
	m := newLimitedTeam(t, access.Limit{Tiers: []fleet.Tier{fleet.Spot}, Projects: []string{project}}, sim.Seed{Name: request("owned"), State: "SUSPENDED"})
	owner, elsewhere := m.as(anOwner), create("run")
	elsewhere["target"] = requestIn(nextDoor, zone, "run")
	contains(t, owner.overLimit(elsewhere), "only these projects: lab")
	contains(t, owner.overLimit(create("run")), "only these tiers: spot")
	contains(t, owner.overLimit(createVMBody("vm", "on-demand")), "only these tiers: spot")
	contains(t, owner.overLimit(verb("requeue", request("owned"))), "only these tiers: spot")
	owner.submit(createVMBody("vm", "spot"))

	m.put(sim.Seed{Name: request("owned-outside")})
	m.until("it is listed", m.sees("owned-outside", "ACTIVE"))
	contains(t, owner.textAt("/", ".overrun"), "8 chips in a tier or project")
}

func TestARequeueCountsForItsOwnerWhileItsRequestIsGone(t *testing.T) {
	m := newLimitedTeam(t, chipCap(8), sim.Seed{Name: request("owned-a"), State: "SUSPENDED"}, sim.Seed{Name: request("owned-b"), State: "SUSPENDED"})
	owner := m.as(anOwner)
	larger := verb("requeue", request("owned-a"))
	larger["spec"] = spec("v6e-16")
	contains(t, owner.overLimit(larger), "needs 16")

	release := m.hold(sim.Fault{Method: createCall})
	requeue := m.as(anAdmin).submit(verb("requeue", request("owned-a")))
	m.until("it is deleted", func() bool { return len(m.requests("")) == 1 })
	owner.overLimit(verb("requeue", request("owned-b")))
	contains(t, owner.textAt(pageOf("owned-b")+"/requeue", "main"), "is 8 chips")
	m.restart()
	owner = m.as(anOwner)
	equal(t, owner.chipsHeld(), 8)
	release()
	m.wantStatus(requeue, "succeeded", "")
	equal(t, owner.chipsHeld(), 8)

	m.wantStatus(m.as(anAdmin).submit(verb("requeue", request("owned-b"))), "succeeded", "")
	for who, lines := range map[string]int{anOwner: 1, anAdmin: 1, aResearcher: 0, aViewer: 0, aNeighbour: 0} {
		equal(t, m.as(who).countAt("/", "#attention .overrun"), lines)
	}
	contains(t, m.as(anAdmin).textAt("/account", "#overruns"), anOwner, "16 chips running or waiting, 8 over the limit of 8")
}

func TestABulkRequeueStopsAtTheLimit(t *testing.T) {
	ended := func(id string) sim.Seed { return sim.Seed{Name: request(id), State: "SUSPENDED"} }
	m := newLimitedTeam(t, chipCap(16), ended("owned-a"), ended("owned-b"), ended("owned-c"))
	owner := m.as(anOwner)
	confirmed := hiddenFields(owner.post("/bulk", url.Values{"verb": {"requeue"}, "back": {"/"}, "all": {"on"}}).html(t))
	equal(t, owner.post("/bulk/run", confirmed).status, http.StatusSeeOther)
	equal(t, owner.chipsHeld(), 16)
	contains(t, m.textAt("/activity", "tbody"), "is 16 chips")
}

func TestAutoRequeueWaitsForRoomAndKeepsTheEndedRequest(t *testing.T) {
	m := newLimitedTeam(t, chipCap(8), sim.Seed{Name: request("owned"), Tier: "spot"}, sim.Seed{Name: request("owned-outside")})
	owner := m.as(anOwner)
	equal(t, owner.postJSON("/keep-alives", object{"target": request("owned"), "grace": "0s"}).status, http.StatusCreated)
	must(t, m.cloud.Preempt(request("owned")))
	m.until("it waits", func() bool {
		return strings.Contains(owner.do(http.MethodGet, "/api/v1/keep-alives", "").body, `"over-limit"`)
	})
	contains(t, owner.textAt("/autopilot", "#keep-alives"), "is 8 chips")
	equal(t, len(m.actions()), 0)
	equal(t, len(m.requests("")), 2)

	m.setLimit(chipCap(16))
	m.until("it is back", m.sees("owned", "ACTIVE"))
}

func TestARaceCountsAsItsLargestOption(t *testing.T) {
	m := newLimitedTeam(t, chipCap(40))
	m.cloud.SetCapacity(zone, "v6e", 0)
	m.cloud.SetCapacity(otherZone, "v6e", 0)
	owner, later := m.as(anOwner), requestIn(project, otherZone, "later")
	m.wantStatus(owner.submit(createOf("first", "v6e-16")), "succeeded", "")
	widened := func(delayedType string) reply {
		return owner.postJSON("/races", object{"entrants": []object{
			{"target": request("first")},
			{"target": requestIn(project, otherZone, "second"), "spec": spec("v6e-16")},
			{"target": later, "spec": spec(delayedType), "after": (6 * time.Hour).String()},
		}})
	}
	equal(t, decode[struct{ Error apiError }](t, widened("v6e-64"), http.StatusForbidden).Error.Kind, "limit")
	contains(t, m.textAt("/activity?show=refused", "tbody"), "is 40 chips")
	equal(t, widened("v6e-32").status, http.StatusCreated)
	equal(t, owner.chipsHeld(), 32)
	m.until("the second waits", m.sees("second", "WAITING_FOR_RESOURCES"))
	equal(t, owner.chipsHeld(), 32)

	protect := owner.post(pageOf("first")+"/edit", url.Values{"protected": {"on"}})
	equal(t, protect.status, http.StatusUnprocessableEntity)
	contains(t, protect.body, "once it has won")

	// Taking a delayed option's name does not hide a request in the race.
	namesake := create("later")
	namesake["target"] = later
	m.wantStatus(owner.submit(namesake), "succeeded", "")
	equal(t, owner.chipsHeld(), 40)
	owner.overLimit(create("more"))
	m.wantStatus(owner.submit(verb("delete", later)), "succeeded", "")

	m.cloud.SetCapacity(zone, "v6e", 16)
	m.until("only the winner counts", func() bool { return len(m.requests("")) == 1 && owner.chipsHeld() == 16 })
}

func TestAdoptingSeveralRequestsFreesNoChips(t *testing.T) {
	m := newLimitedTeam(t, chipCap(16))
	m.cloud.SetCapacity(zone, "v6e", 0)
	m.cloud.SetCapacity(otherZone, "v6e", 0)
	owner, second := m.as(anOwner), create("second")
	second["target"] = requestIn(project, otherZone, "second")
	m.wantStatus(owner.submit(create("first")), "succeeded", "")
	m.wantStatus(owner.submit(second), "succeeded", "")
	equal(t, owner.postJSON("/races", object{"entrants": []object{{"target": request("first")}, {"target": second["target"]}}}).status, http.StatusCreated)
	equal(t, owner.chipsHeld(), 16)
}

func TestAStoppedNodeCountsOnlyOnceItIsStarted(t *testing.T) {
	m := newLimitedTeam(t, chipCap(8), sim.Seed{Name: node("owned-a"), State: "STOPPED"}, sim.Seed{Name: node("owned-b"), State: "STOPPED"})
	owner := m.as(anOwner)
	equal(t, owner.chipsHeld(), 0)
	owner.submit(verb("start", node("owned-a")))
	owner.overLimit(verb("start", node("owned-b")))
}

func TestARaceThatRacesAgainKeepsItsRoom(t *testing.T) {
	m := newLimitedTeam(t, chipCap(16))
	owner, small := m.as(anOwner), spec("v6e-8")
	small["spot"] = object{}
	equal(t, owner.postJSON("/races", object{"again": true, "entrants": []object{
		{"target": request("small"), "spec": small},
		{"target": requestIn(project, otherZone, "large"), "spec": spec("v6e-16"), "after": "6h"},
	}}).status, http.StatusCreated)
	m.until("it has won", func() bool { return owner.countAt("/autopilot", "[data-reason=watching]") > 0 })
	equal(t, owner.chipsHeld(), 16)
	first := m.find("small").CreateTime
	must(t, m.cloud.Preempt(request("small")))
	m.until("it runs again", func() bool {
		active := m.requests("state=ACTIVE")
		return len(active) == 1 && active[0].CreateTime != first
	})
	equal(t, owner.chipsHeld(), 16)
}
