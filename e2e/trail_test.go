package e2e

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// trailLines are "what|subject|error kind", oldest first.
func (s site) trailLines(query string) (lines []string) {
	for _, row := range slices.Backward(csvRows(s.t, s.body("/activity.csv?"+query))[1:]) {
		lines = append(lines, strings.Join([]string{row[3], row[4], row[7]}, "|"))
	}
	return lines
}

func TestTheTrailSaysWhatChangedInTheConfigWhileTheServerWasStopped(t *testing.T) {
	m := newTeam(t)
	restartWith := func(change func(*access.Policy)) {
		m.stop()
		m.policy = teamPolicy()
		change(m.policy)
		m.start()
	}
	restartWith(func(*access.Policy) {})
	equal(t, m.trailLines("who=config"), nil)
	restartWith(func(p *access.Policy) {
		p.Grants[2].Role, p.Grants = access.Researcher, p.Grants[:3]
		p.Owners[0].Person = aResearcher
		p.Webhooks = []fleet.Webhook{{Name: "chat", URL: m.endpoint + "/hush-1", Secret: "hush-2"}}
	})
	m.stop()
	m.policy.Webhooks[0].URL, m.readOnly = m.endpoint+"/hush-3", true
	slices.Reverse(m.policy.Owners)
	m.start()
	equal(t, m.trailLines("who=config"), []string{
		"Changed the owner rule for the name owned* from " + anOwner + " to " + aResearcher + "||",
		"Removed the role of " + aNeighbour + " in " + nextDoor + ": admin||",
		"Changed the role of " + aViewer + " in every project from viewer to researcher||",
		"Added the webhook chat: every event||",
		"Changed read-only from false to true||",
		"Changed the address of the webhook chat||",
		"Changed the order of the owner rules||",
	})
	lacks(t, m.body("/activity.csv"), "hush")
	equal(t, m.as(aResearcher).trailLines("who=config"), nil)
}

func TestARefusalIsRecordedByWhatItWasAndItsSubject(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")})
	kept := decode[rule](t, m.postJSON("/keep-alives", object{"target": request("run")}), http.StatusCreated)
	guest := m.as(aViewer)
	guest.post(pageOf("run")+"/edit", url.Values{"note": {"mine"}})
	guest.postJSON("/keep-alives", object{"target": request("run")})
	guest.post("/autopilot/rules/"+kept.ID+"/stop", nil)
	guest.post("/new", url.Values{"project": {project}, "zone": {zone}, "id": {"new"}})
	guest.post("/autopilot/janitor", url.Values{"project": {project}})
	m.as(aNeighbour).post("/autopilot/pause", nil)
	onRun := "|" + request("run") + "|permission"
	equal(t, m.trailLines("show=refused"), []string{
		"Change the owner, note or protection" + onRun, "Turn on auto-requeue" + onRun, "Stop a rule" + onRun, "Create|" + request("new") + "|permission",
		"Set a janitor|" + fleet.Location(project, fleet.AllZones) + "|permission", "Pause or resume the autopilot||permission",
	})
}

func TestARefusalInAHiddenProjectIsRecordedForThoseWhoSeeIt(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")})
	kept := decode[rule](t, m.postJSON("/keep-alives", object{"target": request("run")}), http.StatusCreated)
	neighbour := m.as(aNeighbour)
	neighbour.refused(forceDelete("run"), http.StatusNotFound, "not-found")
	for _, path := range []string{pageOf("run") + "/reset", pageOf("run") + "/edit", "/autopilot/rules/" + kept.ID + "/stop"} {
		equal(t, neighbour.post(path, nil).status, http.StatusNotFound)
	}
	lacks(t, neighbour.post("/bulk", url.Values{"verb": {"reset"}, "pick": {request("run")}}).body, "no role")
	onRun := "|" + request("run") + "|permission"
	equal(t, m.trailLines("show=refused"), []string{
		"Force delete" + onRun, "Reset" + onRun, "Change the owner, note or protection" + onRun, "Stop a rule" + onRun, "Reset, skipped in a bulk action" + onRun,
	})
	equal(t, neighbour.trailLines(""), nil)
}

func TestWhatABulkActionSkipsIsRecordedOnce(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned-dead"), State: "FAILED"}, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("anothers"), State: "FAILED"})
	owner := m.as(anOwner)
	form := hiddenFields(owner.post("/bulk", url.Values{"verb": {"delete"}, "back": {"/"}, "all": {"on"}}).html(t))
	form.Set("force", "on") // without the typed words, so the form comes back
	form = hiddenFields(owner.post("/bulk/run", form).html(t))
	equal(t, m.trailLines("show=refused"), nil)
	for range 2 {
		equal(t, owner.post("/bulk/run", form).status, http.StatusSeeOther)
	}
	equal(t, m.trailLines("show=refused"), []string{
		"Delete, skipped in a bulk action|" + request("anothers") + "|permission", "Delete, skipped in a bulk action|" + request("owned") + "|state",
	})
}
