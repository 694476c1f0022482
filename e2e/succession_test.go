package e2e

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"tpuboard/internal/access"
	"tpuboard/internal/sim"
)

const firstSecret, secondSecret = "first-s3cret", "second-s3cret"

func createWithSecret(id string) object {
	body := create(id)
	body["spec"].(object)["tpu"].(object)["nodeSpec"].([]object)[0]["node"].(object)["metadata"] = object{"token": firstSecret}
	return body
}

// remakeByScript replaces a request from outside, with another secret.
func (m team) remakeByScript(id string, labels map[string]string) {
	m.t.Helper()
	before := m.find(id).CreateTime
	m.cloud.Advance(step)
	m.put(sim.Seed{Name: request(id), Labels: labels, Metadata: map[string]string{"token": secondSecret}})
	eventually(m.t, "it is seen with its node", func() bool {
		found, nodes := m.find(id), m.nodes("q="+id)
		return found.CreateTime > before && len(nodes) == 1 && nodes[0].CreateTime >= found.CreateTime
	})
}

func (s site) runsWithItsNode(id string) func() bool {
	return func() bool {
		found := s.find(id)
		return found.State == "ACTIVE" && len(found.Nodes) == 1
	}
}

// readsSecret tries the request's page, its node's page and a clone.
func (s site) readsSecret(id, secret string) (reads [3]bool) {
	for i, path := range []string{pageOf(id), "/nodes/lab/" + zone + "/" + id, "/new?clone=lab/" + zone + "/" + id} {
		reads[i] = strings.Contains(s.openedHTML(path), secret)
	}
	return reads
}

var inEveryPlace, inNoPlace = [3]bool{true, true, true}, [3]bool{}

func TestGuarantee9AReusedNameIsWhoseARuleNames(t *testing.T) {
	m := newTeam(t)
	first, second := m.as(aResearcher), m.as(anOwner)
	m.wantStatus(first.submit(createWithSecret("test")), "succeeded", "")
	m.until("it runs", m.runsWithItsNode("test"))
	equal(t, first.readsSecret("test", firstSecret), inEveryPlace)
	first.post(pageOf("test")+"/edit", url.Values{"note": {"the first one's"}, "protected": {"on"}})
	kept := decode[rule](t, first.postJSON("/keep-alives", object{"target": request("test")}), http.StatusCreated)
	old := pageOf("test") + "?created=" + url.QueryEscape(m.find("test").CreateTime)
	openedBefore := hiddenFields(m.page(pageOf("test") + "/edit"))

	m.remakeByScript("test", map[string]string{"user": "own"})
	equal(t, []string{m.find("test").Owner, m.nodes("")[0].Owner}, []string{anOwner, anOwner})
	equal(t, first.readsSecret("test", secondSecret), inNoPlace)
	equal(t, second.readsSecret("test", secondSecret), inEveryPlace)
	contains(t, first.openedHTML(old), firstSecret)
	lacks(t, second.openedHTML(old), firstSecret)
	equal(t, m.countAt(pageOf("test"), "#stewardship[data-protected], p.note"), 0)
	equal(t, m.post(pageOf("test")+"/edit", openedBefore).status, http.StatusConflict)
	eventually(t, "the keep-alive ends", func() bool { return get[rule](m.site, "/keep-alives/"+kept.ID).Status != "running" })
	first.refused(forceDelete("test"), http.StatusForbidden, "permission")
	m.wantStatus(second.submit(forceDelete("test")), "succeeded", "")
}

func TestGuarantee9ANameThatItsOwnerDeletedIsNotTheirs(t *testing.T) {
	m := newTeam(t)
	first := m.as(aResearcher)
	for id, c := range map[string]struct {
		labels map[string]string
		owner  string
	}{"mapped": {map[string]string{"user": "own"}, anOwner}, "plain": {}} {
		m.wantStatus(first.submit(create(id)), "succeeded", "")
		m.until("it runs", m.sees(id, "ACTIVE"))
		m.wantStatus(first.submit(forceDelete(id)), "succeeded", "")
		m.remakeByScript(id, c.labels)
		equal(t, m.find(id).Owner, c.owner)
		equal(t, first.readsSecret(id, secondSecret), inNoPlace)
		first.refused(forceDelete(id), http.StatusForbidden, "permission")
	}
}

func TestGuarantee9AnOwnerByNameAloneReadsNoSecretUntilAnAdminConfirms(t *testing.T) {
	m := newTeam(t)
	first := m.as(aResearcher)
	m.wantStatus(first.submit(createWithSecret("test")), "succeeded", "")
	m.remakeByScript("test", nil)
	equal(t, m.find("test").Owner, aResearcher)
	equal(t, first.readsSecret("test", secondSecret), inNoPlace)
	equal(t, first.post(pageOf("test")+"/edit", url.Values{"was_owner": {aResearcher}, "confirm_owner": {"on"}}).status, http.StatusForbidden)

	// Nor does a requeue make it theirs.
	must(t, m.cloud.Fail(request("test"), 13, "internal", false))
	m.until("it is dead", func() bool { return m.find("test").State == "FAILED" && len(m.find("test").Nodes) == 0 })
	requeue := m.wantStatus(first.submit(verb("requeue", request("test"))), "succeeded", "")
	m.until("it runs", m.runsWithItsNode("test"))
	equal(t, first.readsSecret("test", secondSecret), inNoPlace)
	lacks(t, first.body("/new?retry="+requeue.ID), secondSecret)

	b := m.browseAs(anAdmin, paneOf("test"))
	b.click("#do-edit")
	b.click("#confirm_owner")
	b.click("#go")
	b.lacks("dialog[open]")
	equal(t, first.readsSecret("test", secondSecret), inEveryPlace)
}

func TestGuarantee9AnAssignmentCoversNoEarlierIncarnation(t *testing.T) {
	labels := map[string]string{"user": "own"}
	m := newTeam(t, sim.Seed{Name: request("test"), Labels: labels, Metadata: map[string]string{"token": firstSecret}})
	assignee, old := m.as(aResearcher), pageOf("test")+"?created="+url.QueryEscape(m.find("test").CreateTime)
	m.remakeByScript("test", labels)
	m.post(pageOf("test")+"/edit", url.Values{"owner": {aResearcher}, "protected": {"on"}})
	equal(t, assignee.readsSecret("test", secondSecret), inEveryPlace)
	lacks(t, assignee.openedHTML(old), firstSecret)

	// The admin overruled this very rule, so the same script does not undo that.
	m.remakeByScript("test", labels)
	equal(t, m.find("test").Owner, aResearcher)
	m.wantAt(pageOf("test"), "#stewardship[data-protected]")
}

func TestGuarantee9ARuleThatComesLaterEndsAnInheritance(t *testing.T) {
	m := newTeam(t)
	m.wantStatus(m.as(aResearcher).submit(create("test")), "succeeded", "")
	m.remakeByScript("test", map[string]string{"team": "late"})
	policy := teamPolicy()
	policy.Owners = append(policy.Owners, access.OwnerRule{Person: anOwner, LabelKey: "team", LabelValue: "late"})
	must(t, m.db.AdoptPolicy(t.Context(), policy, ""))
	equal(t, m.find("test").Owner, anOwner)
}

func TestGuarantee9AReusedNameIsToldByItsNodesWhenGoogleDropsLabels(t *testing.T) {
	m := newTeam(t)
	m.cloud.SetQuirks(sim.Quirks{DropLabels: true})
	first := m.as(aResearcher)
	m.wantStatus(first.submit(create("test")), "succeeded", "")
	m.remakeByScript("test", map[string]string{"user": "own"})
	eventually(t, "it is the second's", func() bool { return m.find("test").Owner == anOwner })
	equal(t, first.readsSecret("test", secondSecret), inNoPlace)
}

func TestAnOwnerNamedByARuleKeepsTheirNoteAndProtectionWhenTheyCreateItAgain(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: request("by-label"), Labels: map[string]string{"user": "own"}})
	owner := m.as(anOwner)
	for _, id := range []string{"owned", "by-label"} {
		owner.post(pageOf(id)+"/edit", url.Values{"note": {"paper run"}, "protected": {"on"}})
		must(t, m.cloud.Remove(request(id)))
		m.until("it is gone", func() bool { return m.find(id).State == "" && len(m.nodes("q="+id)) == 0 })
		m.cloud.Advance(step)
		m.wantStatus(owner.submit(create(id)), "succeeded", "")
		equal(t, []string{m.find(id).Owner, m.textAt(pageOf(id), "p.note")}, []string{anOwner, "paper run"})
		m.wantAt(pageOf(id), "#stewardship[data-protected]")
	}
}

func TestTheOwnerIsOnePersonWhoCanAct(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run")})
	for typed, cause := range map[string]string{
		aViewer: "is a viewer", "@lab.example": "whole domain", "*@lab.example": "whole domain", "lab.example": "not one person's address",
		anOwner + ", " + aResearcher: "a list", anOwner + " " + aResearcher: "a list", "someone " + anOwner: "not one person's address", aNeighbour: "has no role",
	} {
		answer := m.post(pageOf("run")+"/edit", url.Values{"owner": {typed}, "note": {"kept"}})
		equal(t, answer.status, http.StatusUnprocessableEntity)
		contains(t, textOf(answer.html(t).Find(".fault")), cause)
	}
	b := m.browseAs(anAdmin, paneOf("run"))
	b.click("#do-edit")
	b.fill("dialog[open] #note", "kept", "dialog[open] #owner", aViewer)
	b.click("#go")
	b.has("dialog[open] .fault")
	equal(t, value[string](b, element("dialog #note")+".value + ' ' + "+element("dialog #owner")+".value"), "kept "+aViewer)
	equal(t, m.find("run").Owner, "")
}

func TestAnAssignmentRevealsNothingOfANamesakeMadeMeanwhile(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("run"), State: "FAILED"})
	form := hiddenFields(m.page(pageOf("run") + "/edit"))
	form.Set("owner", aResearcher)
	m.cloud.Advance(step)
	m.put(sim.Seed{Name: request("run"), Metadata: map[string]string{"token": "hush"}})
	m.until("it is replaced", m.sees("run", "ACTIVE"))

	again := m.post(pageOf("run")+"/edit", form).html(t)
	lacks(t, m.as(aResearcher).body(pageOf("run")+"/parts/raw"), "hush")
	contains(t, textOf(again.Find(".fault")), "made again")
	form = hiddenFields(again)
	form.Set("owner", aResearcher)
	m.post(pageOf("run")+"/edit", form)
	contains(t, m.as(aResearcher).body(pageOf("run")+"/parts/raw"), "hush")
}
