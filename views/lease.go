package views

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

// QuickLeaseField is the name of the buttons that stand in for a typed end.
const QuickLeaseField fleet.Field = "quick"

func quickLeases() []option {
	return []option{{"1h", "1 hour"}, {"4h", "4 hours"}, {"1d", "1 day"}, {"3d", "3 days"}, {"7d", "7 days"}}
}

// lease is the latest on the incarnation shown, or on what is being created under its name. It may have ended, and is nil if there is none.
func (d Detail) lease() *fleet.Rule {
	i := slices.IndexFunc(d.Leases, func(rule *fleet.Rule) bool {
		if d.Entry == nil || d.Entry.Deleted() && rule.Lease.Resource == 0 {
			return !d.Superseded
		}
		return rule.Lease.Resource == d.Entry.Key
	})
	if i < 0 {
		return nil
	}
	return d.Leases[i]
}

func (d Detail) leaseLines() (lines []timelineLine) {
	for _, rule := range slices.Backward(d.Leases) {
		for _, change := range rule.Lease.Changes {
			lines = append(lines, timelineLine{Time: change.Time, Tone: "idle", Text: change.Text, Event: fleet.Event{Kind: "lease"}})
		}
	}
	return lines
}

// ownLeases are those that the reader should hear of first: about to end, or lately set by someone else.
func (l List) ownLeases(ctx context.Context) []*fleet.Rule {
	return l.Snapshot.Leases(func(rule *fleet.Rule) bool {
		news := rule.Lease.EndsSoon(now(ctx)) || now(ctx).Sub(rule.Lease.Told) < text.Day
		return news && rule.Warnee() == person(ctx).Name
	})
}

func mayChangeLease(ctx context.Context, rule *fleet.Rule) bool {
	return !frame(ctx).ReadOnly && person(ctx).CheckOwner(rule.Project, rule.Lease.Owner) == nil
}

func leaseTone(ctx context.Context, rule *fleet.Rule) string {
	if rule.Lease.EndsSoon(now(ctx)) {
		return "notice"
	}
	return "idle"
}

func (a Autopilot) leases() []Rule {
	leases := a.of(fleet.LeaseRule)
	slices.SortStableFunc(leases, func(x, y Rule) int { return x.Lease.Until.Compare(y.Lease.Until) })
	return leases
}
