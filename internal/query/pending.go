package query

import (
	"time"

	"tpuboard/internal/fleet"
)

// Pending lists the creates and requeues that match a filter and whose target Google does not list, each as a waiting entry.
// Only Fleet has any. Those of a race are left to the race's row.
func (s *Snapshot) Pending(collection fleet.Collection, f Filter, now time.Time) []*fleet.Entry {
	if collection != Fleet || len(s.PendingCreates) == 0 {
		return nil
	}
	var entries []*fleet.Entry
	for _, action := range s.PendingCreates {
		if action.RuleKind != fleet.RaceRule {
			entries = append(entries, s.pendingEntry(action))
		}
	}
	if f.Empty() {
		return entries
	}
	return f.Select(entries, s.Feeds, now)
}

// IsPending tells an entry of Pending from one that is stored.
func IsPending(e *fleet.Entry) bool { return e.Action != nil && e.Key == 0 && e.CreateTime.IsZero() }

// pendingEntry gives a requeue the owner, labels and note of what it replaces, so that the same filters find it.
func (s *Snapshot) pendingEntry(action *fleet.Action) *fleet.Entry {
	r := &fleet.Resource{
		Name:   action.Target,
		Facts:  fleet.Facts{State: fleet.State{Stage: fleet.Admitting}, Shape: action.Shape, Tier: action.Tier},
		Record: fleet.Record{StateSince: action.AcceptedAt, Witnessed: true},
	}
	e := &fleet.Entry{Resource: r, Action: action, OwnedBy: action.Actor, KeptAlive: s.annotations.KeptAlive[r.Name], Calm: true}
	if original := action.Original; original != nil {
		r.Labels, r.Lineage, r.Creator = original.Labels, original.Lineage, original.Creator
		e.OwnedBy = s.annotations.Policy.OwnerOf(original)
	}
	r.Seal()
	return e
}
