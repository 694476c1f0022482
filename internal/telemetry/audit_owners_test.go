package telemetry

import (
	"database/sql"
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

func TestGuarantee9OnlyThisIncarnationsCreatorHasProof(t *testing.T) {
	run := labRequest("run")
	r := newAuditRig(t, sim.Seed{Name: run, Creator: ann})
	again := func(creator string) {
		r.put(sim.Seed{Name: run, Creator: creator})
		r.read()
	}
	r.read()
	r.wantOwner(run, ann, ann)
	r.assign(run, "", "hers")
	again(ann)
	r.want(r.entry(run).Lineage.Note, "hers")

	r.put(sim.Seed{Name: run, Creator: bob})
	r.wantOwner(run, "", "")
	r.wantOwner(labNode("run"), "", "")
	r.read()
	r.wantOwner(run, bob, bob)
	r.wantOwner(labNode("run"), bob, bob)
	r.want(r.entry(run).Lineage.Note, "")

	r.assign(run, ann, "") // which overrules Bob, now and when he makes it again
	r.wantOwner(run, ann, ann)
	again(bob)
	r.wantOwner(run, ann, bob)
	again(guest)
	r.wantOwner(run, ann, "")
	again("carol@lab.example")
	r.wantOwner(run, "carol@lab.example", "carol@lab.example")
}

func TestTheBackfillLeavesAnAdminsAssignmentAlone(t *testing.T) {
	run := labRequest("run")
	r := newAuditRig(t, sim.Seed{Name: run, Creator: bob})
	r.assign(run, ann, "")
	r.pass(time.Hour)
	r.put(sim.Seed{Name: run, Creator: bob})
	r.pass(time.Hour)
	r.read()
	r.must(r.db.AdoptPolicy(r.Context(), labPolicy(), ""))
	r.wantOwner(run, ann, bob)
}

func (r *auditRig) hoursByOwner() map[string]int {
	hours := map[string]int{}
	r.must(r.db.RollUp(r.Context()))
	r.must(r.db.ReadReport(r.Context(), []string{"lab"}, func(report *store.Report) error {
		byGroup, err := report.Sums(r.Context(), fleet.Period{End: report.Now})
		for group, sums := range byGroup {
			if ran := sums[0].Hours(fleet.SpanRunning); ran > 0 {
				hours[group.Owner] += int(ran)
			}
		}
		return err
	}))
	return hours
}

func (r *auditRig) deleted(filter string) (ids []string) {
	r.Helper()
	values, _ := url.ParseQuery(filter)
	parsed, err := query.ParseFilter(values, ann)
	r.must(err)
	entries, _, err := r.db.Deleted(r.Context(), store.DeletedPage{Collection: fleet.Requests, Projects: []string{"lab"}, Filter: parsed, Limit: 10})
	r.must(err)
	for _, e := range entries {
		ids = append(ids, e.Name.ID)
	}
	return ids
}

func TestOwnersFollowRulesRolesAndSignIns(t *testing.T) {
	r := newAuditRig(t,
		sim.Seed{Name: labRequest("hers"), Creator: ann, Labels: map[string]string{"owner": "vision"}},
		sim.Seed{Name: labRequest("ruled"), Creator: ann}, sim.Seed{Name: labRequest("launched"), Creator: launcher})
	rules := []access.OwnerRule{{Person: bob, Pattern: "ruled"}, {Person: bob, Creator: "*@lab.iam.gserviceaccount.com"}}
	r.must(r.db.AdoptPolicy(r.Context(), labPolicy(rules...), ""))
	r.read()
	r.wantOwner(labRequest("ruled"), bob, bob)
	r.wantOwner(labRequest("launched"), bob, bob)

	r.must(r.db.NoteIdentity(r.Context(), access.Identity{Address: ann}))
	r.wantOwner(labRequest("hers"), "", "")
	r.must(r.db.NoteIdentity(r.Context(), access.Identity{Address: ann, Managed: true}))
	r.wantOwner(labRequest("hers"), ann, ann)

	r.pass(2 * time.Hour)
	for _, id := range []string{"hers", "ruled", "launched"} {
		r.must(r.cloud.Remove(labRequest(id)))
	}
	r.read()
	r.want(r.deleted("mine=on"), []string{"hers"})
	r.want(r.deleted("owner="+bob), []string{"launched", "ruled"})
	r.want(r.deleted("owner=vision"), []string(nil))
	r.want(r.deleted("q=launcher@"), []string{"launched"})

	// Without her role she owns nothing, and what she has used stays hers.
	demoted := labPolicy(rules...)
	demoted.Grants = nil
	r.must(r.db.AdoptPolicy(r.Context(), demoted, ""))
	r.wantOwner(labRequest("hers"), "", "")
	r.want(r.deleted("owner=vision"), []string{"hers"})
	r.want(r.hoursByOwner(), map[string]int{ann: 2, bob: 4})
}

func TestACreatorWhoIsLearntAfterTheEndGetsTheUsage(t *testing.T) {
	r := newAuditRig(t)
	r.read()
	r.put(sim.Seed{Name: labRequest("run"), Creator: ann})
	r.pass(2 * time.Hour)
	r.must(r.cloud.Remove(labRequest("run")))
	r.pass(time.Second)
	r.pass(time.Second)
	r.want(r.hoursByOwner(), map[string]int{"": 2})
	r.read()
	r.want(r.hoursByOwner(), map[string]int{ann: 2})
}

func TestAnAnnouncementThatIsStillWaitingGoesToTheCreator(t *testing.T) {
	r := newAuditRig(t)
	r.read()
	r.put(sim.Seed{Name: labRequest("run"), Creator: ann})
	r.read()
	waiting, err := r.db.Ungathered(r.Context())
	r.must(err)
	r.want([]string{string(waiting[0].Topic), waiting[0].Owner}, []string{"granted", ann})
}

func TestPruningKeepsTheCallersOfWhatIsLeft(t *testing.T) {
	r := newAuditRig(t, sim.Seed{Name: labRequest("stays"), Creator: ann}, sim.Seed{Name: labRequest("goes"), Creator: bob})
	r.read()
	r.must(r.cloud.RemoveBy(labRequest("goes"), guest))
	r.read()
	r.pass(2 * day)
	r.must(r.db.Prune(r.Context(), r.db.Now().Add(-day)))
	db, err := sql.Open("sqlite3", r.path+"?mode=ro")
	r.must(err)
	defer db.Close()
	var names string
	r.must(db.QueryRow(`SELECT group_concat(name) FROM callers`).Scan(&names))
	r.want(names, ann)
}
