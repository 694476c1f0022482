package telemetry

import (
	"slices"
	"testing"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

// inheritedByAnn leaves "run" made by Bob, and Ann's as she had the name before. The log has not been read.
func inheritedByAnn(t *testing.T) *auditRig {
	r := newAuditRig(t)
	r.createHere(fleet.Intent{Verb: fleet.Create, Actor: ann})
	r.put(sim.Seed{Name: labRequest("run"), Creator: bob})
	r.wantOwner(labRequest("run"), ann, "")
	return r
}

// createHere makes "run" as an action of tpuboard's would.
func (r *auditRig) createHere(intent fleet.Intent) {
	intent.Target, intent.Spec = inLab(fleet.Requests, "run"), fleet.RawSpec(`{}`)
	action := &fleet.Action{Intent: intent, ID: string(intent.Verb)}
	r.must(r.db.AddAction(r.Context(), action))
	r.put(sim.Seed{Name: labRequest("run"), Creator: launcher, Labels: map[string]string{fleet.ActionLabel: action.ID}})
	r.must(r.db.FinishAction(r.Context(), action.ID, nil, fleet.StatusSucceeded, nil))
}

func (r *auditRig) remove(name string) {
	r.must(r.cloud.Remove(name))
	r.pass(time.Second)
	r.pass(time.Second)
}

func TestAnOwnerWhomTheBackfillReplacesKeepsTheirUsageAndIsInTheTrail(t *testing.T) {
	r := inheritedByAnn(t)
	r.pass(3 * time.Hour)
	r.read()
	r.wantOwner(labRequest("run"), bob, bob)
	lines, _, err := r.db.ActivityRows(r.Context(), store.ActivityFilter{Projects: []string{"lab"}, Limit: 50}, store.RowCursor{})
	r.must(err)
	r.want(slices.ContainsFunc(lines, func(l fleet.ActivityRow) bool {
		return l.AuditEntry != nil && l.AuditEntry.What == "Changed the owner from "+ann+" to "+bob
	}), true)
	r.pass(2 * time.Hour)
	r.remove(labRequest("run"))
	r.want(r.hoursByOwner(), map[string]int{ann: 3, bob: 2})
}

func TestAnOwnerLabelKeepsItsUsageAndItsWebhook(t *testing.T) {
	run := labRequest("run")
	r := newAuditRig(t, sim.Seed{Name: run, Creator: ann, Labels: map[string]string{"owner": "vision"}})
	r.pass(3 * time.Hour)
	r.read()
	r.wantOwner(run, ann, ann)
	r.want(fleet.Webhook{Owners: []string{"vision"}}.Wants(*fleet.Announce(fleet.TopicPreempted, r.entry(run), "")), true)
	r.pass(2 * time.Hour)
	r.remove(run)
	r.want(r.hoursByOwner(), map[string]int{"vision": 3, ann: 2})
}

func TestWhatARequeueMadeKeepsItsOwnerThroughTheBackfillAndARestart(t *testing.T) {
	r, run := inheritedByAnn(t), labRequest("run")
	r.pass(time.Hour)
	r.createHere(fleet.Intent{Verb: fleet.Requeue, Actor: ann, CreateTime: r.entry(run).CreateTime})
	r.pass(time.Hour)
	r.read()
	r.want([]string{r.entry(run).OwnedBy, r.entry(run).CreatedBy().Address()}, []string{ann, bob})
	r.must(r.db.AdoptPolicy(r.Context(), labPolicy(), ""))
	r.want(r.entry(run).OwnedBy, ann)
}

func TestProtectionSetBeforeTheCreatorIsKnownStays(t *testing.T) {
	run := labRequest("run")
	r := newAuditRig(t, sim.Seed{Name: run, Creator: ann})
	r.read()
	r.put(sim.Seed{Name: run, Creator: bob})
	r.must(r.db.EditLineage(r.Context(), r.entry(run).Lineage.Key, func(l *fleet.Lineage) []fleet.AuditEntry {
		l.Protected = true
		return []fleet.AuditEntry{{Actor: "admin", Subject: run, What: "Protected it"}}
	}))
	r.read()
	r.wantOwner(run, bob, bob)
	r.want(r.entry(run).Lineage.Protected, true)
}
