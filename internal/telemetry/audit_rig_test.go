package telemetry

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	"tpuboard/client/logging"
	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

const (
	ann      = "ann@lab.example"
	bob      = "bob@lab.example"
	guest    = "guest@guests.example"
	launcher = "launcher@lab.iam.gserviceaccount.com"
)

// auditRig reads the audit log only when a test says so.
type auditRig struct {
	*hostRig
	reader *projectAudit
}

func labPolicy(rules ...access.OwnerRule) *access.Policy {
	return &access.Policy{
		Grants:   []access.Grant{{Role: access.Researcher, Who: []string{"@lab.example"}}, {Role: access.Viewer, Who: []string{guest}}},
		Owners:   rules,
		Webhooks: []fleet.Webhook{{Name: "all"}},
	}
}

func newAuditRig(t *testing.T, seeds ...sim.Seed) *auditRig {
	r := &auditRig{hostRig: newHostRig(t, seeds...)}
	r.startReader()
	return r
}

func (r *auditRig) startReader() {
	logs, err := logging.New(r.Context(), r.opts, r.cloud.Now)
	r.must(err)
	r.must(r.db.AdoptPolicy(r.Context(), labPolicy(), ""))
	r.reader = NewAudit(r.db, logs, slog.New(slog.DiscardHandler)).in("lab")
}

// read lets a minute pass first, so that a read is due and the budget is whole.
func (r *auditRig) read() {
	r.Helper()
	r.pass(time.Minute)
	_, err := r.reader.read(r.Context())
	r.must(err)
}

func (r *auditRig) put(seed sim.Seed) {
	r.Helper()
	r.must(r.cloud.Put(seed))
	r.pass(time.Second)
}

// madeBy is "" while the creator is unknown.
func (r *auditRig) madeBy(name string) string {
	r.Helper()
	return callerText(r.entry(name).CreatedBy())
}

func callerText(c *fleet.Caller) string {
	if c == nil {
		return ""
	}
	return c.String()
}

// wantOwner checks whose it is, and who has proof of that.
func (r *auditRig) wantOwner(name, owner, proven string) {
	r.Helper()
	e := r.entry(name)
	got, err := r.db.ProvenOwner(r.Context(), e.Resource)
	r.must(err)
	r.want([]string{e.OwnedBy, got}, []string{owner, proven})
}

func (r *auditRig) assign(name, owner, note string) {
	r.must(r.db.EditLineage(r.Context(), r.entry(name).Lineage.Key, func(l *fleet.Lineage) []fleet.AuditEntry {
		l.Owner, l.Note = owner, note
		return nil
	}))
}

// toldOfOthers lists the announcements of deletions and resets, in order of name.
func (r *auditRig) toldOfOthers() (told []string) {
	all, err := r.db.Ungathered(r.Context())
	r.must(err)
	for _, a := range all {
		if a.Topic == fleet.TopicDeleted || a.Topic == fleet.TopicReset {
			told = append(told, a.Name.ID+" "+a.Text)
		}
	}
	slices.Sort(told)
	return told
}

// reasons lists Google's reasons in the timeline of a resource itself.
func (r *auditRig) reasons(name string) (reasons []string) {
	e := r.entry(name)
	events, err := r.db.TimelineOf(r.Context(), e.Resource, 100)
	r.must(err)
	for _, event := range events {
		if event.ResourceKey == e.Key && event.Reason() != "" {
			reasons = append(reasons, event.Reason())
		}
	}
	return reasons
}
