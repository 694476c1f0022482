package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

// previewed is the form of a bulk action on the whole fleet, with some fields typed in.
func (s site) previewed(verb string, fieldsAndTexts ...string) url.Values {
	s.t.Helper()
	form := hiddenFields(s.post("/bulk", url.Values{"verb": {verb}, "back": {"/"}, "all": {"on"}}).html(s.t))
	for i := 0; i < len(fieldsAndTexts); i += 2 {
		form.Set(fieldsAndTexts[i], fieldsAndTexts[i+1])
	}
	return form
}

func (s site) runBulk(form url.Values, status int, selector string) string {
	s.t.Helper()
	answer := s.post("/bulk/run", form)
	equal(s.t, answer.status, status)
	return textOf(answer.html(s.t).Find(selector))
}

type shownLease struct {
	ID    string
	Until time.Time
}

func (s site) leasesInForce() []shownLease {
	s.t.Helper()
	var inForce []shownLease
	for _, lease := range get[list[struct {
		shownLease
		Status string
	}]](s, "/leases?limit=1000").Items {
		if lease.Status == "running" {
			inForce = append(inForce, lease.shownLease)
		}
	}
	return inForce
}

func TestABulkLeaseTakesOnlyWhatWasShownAndUndoesNothingWhenSentAgain(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned-1")}, sim.Seed{Name: request("owned-2")}, sim.Seed{Name: request("owned-replaced"), State: "FAILED"}, sim.Seed{Name: request("theirs")})
	owner := m.as(anOwner)
	form := owner.previewed("lease")
	equal(t, []int{len(form["chosen"]), len(form["skipped"])}, []int{3, 1})
	contains(t, owner.runBulk(form, http.StatusUnprocessableEntity, "main"), "Say until when", "owned-1", "theirs")

	m.cloud.Advance(step)
	m.put(sim.Seed{Name: request("owned-replaced")})
	m.until("it is replaced", m.sees("owned-replaced", "ACTIVE"))
	form.Set("lease", " 8H ")
	result := owner.runBulk(form, http.StatusOK, "#bulk-result")
	contains(t, result, "Set a lease on 2 resources", "2 left alone", "made again", "only an admin")
	leases := m.leasesInForce()
	equal(t, len(leases), 2)

	equal(t, owner.post("/autopilot/rules/"+leases[0].ID+"/stop", nil).status, http.StatusSeeOther)
	m.cloud.Advance(time.Minute)
	equal(t, owner.runBulk(form, http.StatusOK, "#bulk-result"), result)
	equal(t, m.leasesInForce(), leases[1:])
}

func TestABulkLeaseGivesOtherOwnersAnHour(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("nobodys")})
	form := m.previewed("lease", "lease", "30m")
	contains(t, m.runBulk(form, http.StatusUnprocessableEntity, ".fault"), "at least an hour away")
	equal(t, len(m.leasesInForce()), 0)
	form.Set("lease", "1h")
	m.runBulk(form, http.StatusOK, "main")
	equal(t, m.as(anOwner).countAt("/", "#lease-warnings li"), 1)
}

func TestOnlyAnAdminAssignsInBulk(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("nobodys")})
	owner, form := m.as(anOwner), m.previewed("assign", "owner", aResearcher)
	equal(t, owner.countAt("/", "#bulk-assign"), 0)
	contains(t, owner.runBulk(form, http.StatusOK, "#bulk-result"), "Nothing was changed", "2 left alone")
	for typed, fault := range map[string]string{"": "one person's address", aViewer: "is a viewer"} {
		form.Set("owner", typed)
		contains(t, m.runBulk(form, http.StatusUnprocessableEntity, ".fault"), fault)
	}
	form.Set("owner", " Researcher@Lab.example ")
	for range 2 {
		contains(t, m.runBulk(form, http.StatusOK, "#bulk-result"), "Assigned 2 resources")
	}
	equal(t, ids(m.requests("owner="+aResearcher)), []string{"nobodys", "owned"})
}

func TestAHundredAreAutoRequeuedAtOnce(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: node("solo")})
	for i := range 100 {
		w.put(sim.Seed{Name: request(fmt.Sprint("run-", i))})
	}
	w.poll = slowInterval
	w.start().synced()
	form := w.previewed("keep-alive", "until", "400d")
	contains(t, w.runBulk(form, http.StatusUnprocessableEntity, ".fault"), "within the next")
	form.Set("until", "2d")
	result := w.runBulk(form, http.StatusOK, "#bulk-result")
	contains(t, result, "Auto-requeue is on for 100 resources", "1 left alone")
	equal(t, w.runBulk(form, http.StatusOK, "#bulk-result"), result)
	equal(t, len(w.requests("limit=1000&q=auto-requeue")), 100)
}

func TestABulkAssignmentSaysWhatItRevealsAndTakesNoPartOfARequest(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")})
	preview := m.post("/bulk", url.Values{"verb": {"assign"}, "pick": {request("run"), node("run")}}).html(t)
	contains(t, textOf(preview.Find("main")), "metadata")
	form := hiddenFields(preview)
	form.Set("owner", aResearcher)
	contains(t, m.runBulk(form, http.StatusOK, "#bulk-result"), "Assigned 1 resource", "is part of")
}
