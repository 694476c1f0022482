package store

import (
	"context"
	"time"

	"tpuboard/internal/fleet"
)

// Mark is a point in the order of writes. Take one before asking Google, and hand it in with the
// answer: a row that was written meanwhile is newer than that answer, and is left alone.
type Mark int64

func (s *Store) Mark() Mark { return Mark(s.written.Load()) }

// SaveFound stores the answer to a get.
func (s *Store) SaveFound(ctx context.Context, item fleet.Observation, began Mark) error {
	return s.write(ctx, func(t *tx) error {
		if !s.Scope().Watches(item.Name.Place()) { // it has left the scope since Google was asked
			return nil
		}
		writtenSince, err := queryValue(ctx, t, scanValue[bool], `SELECT true FROM resources WHERE `+hasName+` AND written > +?`, prefixOf(item.Name), item.Name.ID, began)
		if err != nil || writtenSince {
			return err
		}
		return t.save(ctx, item, began)
	})
}

// SaveAbsent stores a get's 404, and nothing of why. SaveGone asks for that first.
func (s *Store) SaveAbsent(ctx context.Context, name fleet.Name, began Mark) error {
	return s.saveAbsent(ctx, name, began, fleet.Fate{})
}

func (s *Store) saveAbsent(ctx context.Context, name fleet.Name, began Mark, fate fleet.Fate) error {
	return s.write(ctx, func(t *tx) error {
		row := t.live(name)
		if row == nil || row.written > int64(began) {
			return nil
		}
		if fate.State.Known() && fate.State.Cause != fleet.UnknownCause {
			return t.endByFate(ctx, row, fate)
		}
		// A 404 for something that was just created may be wrong.
		if root := t.live(row.Root()); root != nil && !expectedToGo(row, root) {
			if fresh, err := justCreated(ctx, t, root.Name, t.now); err != nil || fresh {
				return err
			}
		}
		if fate.State.Known() {
			return t.endByFate(ctx, row, fate)
		}
		return t.markDeleted(ctx, row, t.now)
	})
}

// expectedToGo reports a member of a parent that has ended, or an ended VM that Google deletes, however new it is.
func expectedToGo(row, root *liveRow) bool {
	return root.Phase() == fleet.Dead && (root != row || row.SelfDeleting)
}

// SettlingTime is how long after a create Google may still answer 404 for what it made.
const SettlingTime = time.Minute

// JustCreated reports whether a 404 for the name means nothing yet: we created it within SettlingTime, and have not deleted it since.
func (s *Store) JustCreated(ctx context.Context, name fleet.Name) (bool, error) {
	return justCreated(ctx, s.reader, name, s.Now())
}

func justCreated(ctx context.Context, q querier, name fleet.Name, now time.Time) (bool, error) {
	last, err := findOne(ctx, q, scanAction, selectActions+`
		WHERE target = +? AND sent_at != 0 AND status != 'failed' AND step IN ('create', 'delete', 'sweep') ORDER BY key DESC`, name.String())
	if err != nil {
		return false, IgnoreNotFound(err)
	}
	return last.Step == fleet.StepCreate && now.Sub(last.LastSentAt) < SettlingTime, nil
}
