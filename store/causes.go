package store

import (
	"context"
	"slices"
	"time"

	"tpuboard/internal/fleet"
)

// FateFinder asks a source how a resource ended that it no longer has.
type FateFinder interface {
	Fate(ctx context.Context, known *fleet.Resource) (fleet.Fate, error)
}

// CauseGrace is how long a machine that may have been preempted stays in the fleet after it has vanished, for Google to say why.
const CauseGrace = time.Minute

// SaveGone stores a get's 404. What vanished as it ended is first given its last state and cause. If the source cannot be asked, nothing is stored.
func (s *Store) SaveGone(ctx context.Context, name fleet.Name, began Mark, ask func(context.Context, *fleet.Resource) (fleet.Fate, error)) error {
	var fate fleet.Fate
	if row := s.mirror.row(name); row != nil && s.endIsUnexplained(row) {
		var err error
		if fate, err = ask(ctx, row.Resource); err != nil {
			return err
		}
	}
	return s.saveAbsent(ctx, name, began, fate)
}

// endIsUnexplained is false for the members of a slice, whose own state tells their end.
func (s *Store) endIsUnexplained(row *liveRow) bool {
	if row.State.Stage == fleet.Deleting || row.State.Cause != "" && row.State.Cause != fleet.UnknownCause {
		return false
	}
	parent := s.mirror.row(row.PartOf)
	return row.Standalone() || parent != nil && parent.Pool
}

func (t *tx) endByFate(ctx context.Context, row *liveRow, fate fleet.Fate) error {
	if r := *row.Resource; r.State != fate.State {
		r.State, r.Request.Initiator, r.Request.Failure = fate.State, fate.Initiator, fate.Failure
		t.dateState(row.Resource, &r)
		if err := t.amendCause(ctx, row.Resource, &r); err != nil {
			return err
		}
		// It has no digest, so that it is decoded again should Google list it after all.
		if err := t.rewrite(ctx, row, &liveRow{Resource: &r}); err != nil {
			return err
		}
		if err := t.addChanges(ctx, &r, &row.Facts); err != nil {
			return err
		}
		row = t.live(row.Name)
	}
	if row.State.Cause == fleet.UnknownCause && row.Standalone() && row.Tier.Preemptible() && t.now.Sub(row.StateSince) < CauseGrace {
		return nil
	}
	return t.markDeleted(ctx, row, t.now)
}

// amendCause gives a cause that was learnt late to the events that recorded the end, and announces the end as it now reads.
func (t *tx) amendCause(ctx context.Context, old, r *fleet.Resource) error {
	was, is := old.State.Cause, r.State.Cause
	if !r.Name.Source().TellsCausesApart() || was == "" || is == "" || was == is || r.EndedAgainSince(old.Facts) {
		return nil
	}
	ending, err := t.eventsOfEnd(ctx, r.Key)
	if err != nil || len(ending) == 0 {
		return err
	}
	t.touched.everything = true
	for i := range ending {
		event := &ending[i]
		event.Name, event.Cause, event.Detail = r.Name, is, fleet.Changes(nil, r.Facts)[0].Detail
		words, err := t.wordsKey(ctx, *event)
		if err != nil {
			return err
		}
		if err := t.exec(ctx, `UPDATE event_rows SET words = ? WHERE key = ?`, words, event.Key); err != nil {
			return err
		}
	}
	first := ending[0]
	switch {
	case old.State.MovedOn(r.State): // the event of that will tell
	case first.LastRead.IsZero(): // it had ended before the first read
	case r.Standalone() || !t.repeatsGroup(r, first):
		return t.announceEvent(ctx, r, first)
	}
	return nil
}

// eventsOfEnd returns, oldest first, the changes of state since the resource last had no cause.
func (t *tx) eventsOfEnd(ctx context.Context, resource int64) ([]fleet.Event, error) {
	events, err := queryAll(ctx, t, scanKeyedEvent, `SELECT `+eventColumns+`, e.key FROM events e WHERE e.resource = ? AND e.kind IN ('appeared', 'state') ORDER BY e.key DESC LIMIT 16`, resource)
	if i := slices.IndexFunc(events, func(e fleet.Event) bool { return e.Cause == "" }); i >= 0 {
		events = events[:i]
	}
	slices.Reverse(events)
	return events, err
}
