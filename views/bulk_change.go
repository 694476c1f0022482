package views

import (
	"context"
	"slices"
	"strings"

	"tpuboard/internal/fleet"
	"tpuboard/internal/form"
	"tpuboard/internal/text"
)

// Change is a bulk action that changes tpuboard's own records, and sends nothing to Google at the time.
type Change string

const (
	AutoRequeue Change = "keep-alive"
	Lease       Change = "lease"
	Assign      Change = "assign"

	OwnerField fleet.Field = "owner"
)

func Changes() []Change { return []Change{AutoRequeue, Lease, Assign} }

func (c Change) Label() string {
	return map[Change]string{AutoRequeue: "Auto-requeue", Lease: "Lease", Assign: "Assign"}[c]
}

// BulkChange is the preview of a change, and then its result.
type BulkChange struct {
	Change      Change
	Batch, Back string
	Entries     []*fleet.Entry // those that it applies to
	Skipped     []Skipped
	// Warnings are what the dialog for one resource would say.
	Warnings map[fleet.Name][]string
	// HasDeadline is set if a request has a deadline that its requeue could drop.
	HasDeadline bool
	Typed       form.Draft
	Problems    fleet.Problems
	// Changed is set in a result.
	Changed []fleet.Name
}

func (b BulkChange) title() string {
	if len(b.Entries) == 0 {
		return "Nothing to " + strings.ToLower(b.Change.Label())
	}
	what := countOf(len(b.Entries), b.Entries)
	return map[Change]string{AutoRequeue: "Auto-requeue " + what + "?", Lease: "Set a lease on " + what + "?", Assign: "Assign " + what + "?"}[b.Change]
}

func (b BulkChange) resultTitle() string {
	what := text.Count(len(b.Changed), "resource")
	switch {
	case len(b.Changed) == 0:
		return "Nothing was changed"
	case b.Change == AutoRequeue:
		return "Auto-requeue is on for " + what
	case b.Change == Lease:
		return "Set a lease on " + what
	}
	return "Assigned " + what
}

// HasOthers reports hardware that is not the reader's own, on which a lease ends at least an hour away.
func (b BulkChange) HasOthers(reader string) bool {
	return slices.ContainsFunc(b.Entries, func(e *fleet.Entry) bool { return e.OwnedBy != reader })
}

type gatheredNote struct{ ids, text string }

// gatheredNotes says each note once, however many resources it applies to.
func (b BulkChange) gatheredNotes(ctx context.Context) (gathered []gatheredNote) {
	var each []gatheredNote
	for _, e := range b.Entries {
		for _, note := range b.notes(ctx, e) {
			each = append(each, gatheredNote{e.Name.ID, note})
		}
	}
	for _, same := range byCause(each, func(note gatheredNote) string { return note.text }) {
		var ids []string
		for _, note := range same {
			ids = append(ids, note.ids)
		}
		gathered = append(gathered, gatheredNote{text.Listed(ids), same[0].text})
	}
	return gathered
}

// notes are what a change means for one resource, beyond what it means for all.
func (b BulkChange) notes(ctx context.Context, e *fleet.Entry) []string {
	notes := slices.Clone(b.Warnings[e.Name])
	add := func(applies bool, note string) {
		if applies {
			notes = append(notes, note)
		}
	}
	switch b.Change {
	case AutoRequeue:
		add(e.Request.RunFor > 0 || !e.Request.RunUntil.IsZero(), "It is not requeued once its run time is up.")
	case Lease:
		add(e.OwnedBy == "", "No person is its owner in tpuboard, so the warning goes to you.")
		add(e.Lineage.Protected, "It is protected, which holds the lease back until that is lifted.")
		add(e.KeptAlive, "Its auto-requeue stops when the lease ends.")
		add(e.Ask.IsOpen(), "Someone has asked for it back, and the lease is your answer.")
		if e.Lease != nil {
			add(true, "This replaces its lease, which ends "+relativeText(e.Lease.Lease.Until, now(ctx))+".")
		}
	}
	return notes
}
