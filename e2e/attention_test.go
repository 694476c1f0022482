package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestThirtyProjectsWithoutPermissionAreOneLine(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")})
	w.scope.Projects, w.poll = []string{project}, slowInterval
	for i := range 30 {
		closed := fmt.Sprint("closed-", i)
		w.cloud.AddProject(closed)
		w.cloud.Inject(sim.Fault{Project: closed, Error: sim.PermissionDenied("tpu.nodes.list")})
		w.scope.Projects = append(w.scope.Projects, closed)
	}
	w.start()
	eventually(t, "all have been tried", func() bool { return w.textAt("/", "#attention summary b") == "30 projects" })
	equal(t, []int{w.countAt("/", "#attention > li"), w.countAt("/", "#attention .acknowledge")}, []int{1, 30})
	contains(t, w.textAt("/", "#attention .command"), "binding closed-0 ", "binding closed-29 ")
}

func TestResourcesWithOneProblemAreOneLine(t *testing.T) {
	w := newWorld(t)
	for i := range 25 {
		w.put(sim.Seed{Name: node(fmt.Sprint("node-", i)), State: "PREEMPTED"})
	}
	w.start().synced()
	equal(t, w.countAt("/", "#attention > li"), 1)
	contains(t, w.textAt("/", "#attention summary"), "25 resources Preempted", "and 22 more")
	all := w.page("/").Find("#attention li li a").Last().AttrOr("href", "")
	equal(t, len(listed(w.page(all))), 25)
}

func TestReclaimIsNotOfferedForWhatIsAutoRequeued(t *testing.T) {
	w := running(t, sim.Seed{Name: request("kept"), Tier: "spot"}, sim.Seed{Name: request("left"), Tier: "spot"})
	equal(t, w.post(pageOf("kept")+"/keep-alive", nil).status, http.StatusSeeOther)
	w.preemptAndSee("kept")
	equal(t, w.countAt("/", "#attention .held"), 0)
	w.preemptAndSee("left")
	contains(t, w.textAt("/", "#attention .held"), "1 ended request holds 8 chips")
}

func TestTheRecapSaysHowLongEachRanAndRequeuesWhatIsTheReaders(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned-1"), Tier: "spot", Type: "v6e-16"}, sim.Seed{Name: request("owned-2"), Tier: "spot"}, sim.Seed{Name: request("theirs"), Tier: "spot"})
	owner := m.as(anOwner)
	owner.page("/")
	m.cloud.Advance(3 * time.Hour)
	m.polls(2)
	m.preemptAndSee("owned-1", "owned-2", "theirs")
	m.cloud.Advance(6 * time.Hour)
	m.polls(2)
	contains(t, owner.textAt("/", "#recap tr:has([data-id=owned-1])"), "yours", "16 chips", "Preempted after at least 3h, down for 6h", "Requeue")
	equal(t, []int{owner.countAt("/", "#recap tr .button"), owner.countAt("/", "#recap tr:last-child [data-id=theirs]")}, []int{2, 1})

	both := hiddenFields(owner.page("/"))
	both.Set("verb", "requeue")
	equal(t, owner.post("/bulk/run", hiddenFields(owner.post("/bulk", both).html(t))).status, http.StatusSeeOther)
	m.until("both are back", func() bool { return owner.countAt("/", "#recap [data-back]") == 2 })
	contains(t, owner.textAt("/", "#recap .recap-head"), "3 preempted, 2 are back")
}
