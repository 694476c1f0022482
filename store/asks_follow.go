package store

import (
	"context"
	"slices"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

func (s *Store) loadAsks(ctx context.Context) error {
	asks, err := queryAll(ctx, s.reader, scanAsk, selectAsks+`WHERE closed_at = 0 OR closed_at > ? ORDER BY key`, at(s.Now().Add(-fleet.AskShownFor)))
	setAsks(&s.mirror.annotations, asks)
	return err
}

func setAsks(a *query.Annotations, asks fleet.Asks) {
	a.Asks, a.LatestAsk = asks, make(map[fleet.Name]*fleet.Ask, len(asks))
	for _, ask := range asks {
		a.LatestAsk[ask.Target] = ask
	}
}

// followAsks ends each transaction. It moves asks on by what has happened to their hardware, so that no way of deleting or
// leasing needs to know of them, and no crash can come in between. Then it adds the edited asks to the annotations.
func (t *tx) followAsks(ctx context.Context) error {
	for _, ask := range t.annotations.Asks {
		if err := t.followAsk(ctx, ask); err != nil {
			return err
		}
	}
	if len(t.edited.asks) == 0 {
		return nil
	}
	asks := slices.Clone(t.annotations.Asks)
	for _, edited := range t.edited.asks {
		if i := slices.IndexFunc(asks, func(a *fleet.Ask) bool { return a.ID == edited.ID }); i >= 0 {
			asks[i] = edited
		} else {
			asks = append(asks, edited)
		}
	}
	setAsks(&t.annotations, slices.DeleteFunc(asks, func(a *fleet.Ask) bool { return !a.Shown(t.now) }))
	return nil
}

func (t *tx) followAsk(ctx context.Context, ask *fleet.Ask) error {
	row, changed := t.rows[ask.Target]
	gone := changed && (row == nil || row.Key != ask.Resource)
	if ask.Status == fleet.AskReleasing {
		return t.followRelease(ctx, ask, gone)
	}
	if ask.Status == fleet.AskLeased {
		return t.followAnsweringLease(ctx, ask)
	}
	if !ask.IsOpen() {
		return nil
	}
	lease := t.leaseJustSet(ask)
	switch action := t.annotations.Unfinished[ask.Target]; {
	case gone:
		return t.stepAsk(ctx, ask.Clone(), fleet.AskStep{Status: fleet.AskEnded, What: "Closed the ask, as it was deleted"})
	case changed && row.GaveUpHardware():
		return t.stepAsk(ctx, ask.Clone(), fleet.AskStep{Status: fleet.AskEnded, What: "Closed the ask, as it no longer runs"})
	case action != nil && action.Verb == fleet.Delete && action.Rule == "":
		ask = ask.Clone()
		ask.Answer = fleet.Answer{By: action.Actor, Reason: action.Reason, Action: action.ID}
		return t.stepAsk(ctx, ask, fleet.AskStep{Status: fleet.AskReleasing, By: action.Actor, What: "Answered the ask: releasing it", Said: action.Reason})
	case lease != nil:
		return t.answerWithLease(ctx, ask, lease, "Answered the ask")
	}
	return nil
}

func (t *tx) followRelease(ctx context.Context, ask *fleet.Ask, gone bool) error {
	finished := t.ended != nil && t.ended.ID == ask.Answer.Action
	if gone || finished && t.ended.Status == fleet.StatusSucceeded {
		return t.stepAsk(ctx, ask.Clone(), fleet.AskStep{Status: fleet.AskReleased, By: ask.Answer.By, What: "Released it"})
	}
	if !finished {
		return nil
	}
	ask = ask.Clone()
	ask.Answer = fleet.Answer{}
	if row := t.live(ask.Target); row != nil && row.GaveUpHardware() {
		return t.stepAsk(ctx, ask, fleet.AskStep{Status: fleet.AskEnded, What: "Closed the ask, as it no longer runs, though its delete did not succeed"})
	}
	return t.stepAsk(ctx, ask, fleet.AskStep{Status: fleet.AskOpen, What: "Opened the ask again, as the delete did not succeed"})
}

// leaseJustSet is the lease on the ask's incarnation, if a person has set its end in this transaction.
func (t *tx) leaseJustSet(ask *fleet.Ask) *fleet.Rule {
	if len(t.edited.leases) == 0 {
		return nil
	}
	before, after := t.store.mirror.annotations.Leases[ask.Target], t.annotations.Leases[ask.Target]
	if after == nil || after.Lease.Resource != ask.Resource {
		return nil
	}
	if before != nil && before.ID == after.ID && before.Lease.Revision == after.Lease.Revision {
		return nil
	}
	return after
}

func (t *tx) answerWithLease(ctx context.Context, ask *fleet.Ask, lease *fleet.Rule, what string) error {
	ask = ask.Clone()
	ask.Answer = fleet.Answer{By: lease.Author, Until: lease.Lease.Until}
	step := fleet.AskStep{Status: fleet.AskLeased, By: lease.Author, What: what + ": a lease until " + lease.Lease.UntilText()}
	subject := ask.Target.String()
	if !slices.ContainsFunc(t.touched.entries, func(e fleet.AuditEntry) bool { return e.Subject == subject }) {
		return t.stepAsk(ctx, ask, step)
	}
	// The lease has just written its own line of the trail, which can say both.
	if err := t.saveAskStep(ctx, ask, step); err != nil {
		return err
	}
	return t.exec(ctx, `UPDATE deeds SET what = ? || what WHERE key = (SELECT max(key) FROM deeds WHERE time = ? AND subject = ?)`, what+". ", at(t.now), subject)
}

// followAnsweringLease keeps an answer true for as long as it is shown.
func (t *tx) followAnsweringLease(ctx context.Context, ask *fleet.Ask) error {
	if len(t.edited.leases) == 0 || !ask.Shown(t.now) || t.annotations.LatestAsk[ask.Target] != ask {
		return nil
	}
	if lease := t.leaseJustSet(ask); lease != nil {
		return t.answerWithLease(ctx, ask, lease, "Changed the answer")
	}
	removed := t.store.mirror.annotations.Leases[ask.Target] != nil && t.annotations.Leases[ask.Target] == nil
	if row := t.live(ask.Target); !removed || row == nil || row.Key != ask.Resource || !row.CanBeAskedFor() {
		return nil
	}
	ask = ask.Clone()
	ask.Answer = fleet.Answer{}
	return t.stepAsk(ctx, ask, fleet.AskStep{Status: fleet.AskOpen, What: "Opened the ask again, as its lease is no longer in force"})
}
