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

// Listing is a complete list of one collection, in one zone or in fleet.AllZones.
type Listing struct {
	Project, Zone string
	Collection    fleet.Collection
	Began         Mark
	Items         []fleet.Observation
}

// SaveListing stores what a list shows, and deletes nothing. It returns the names that only a get can
// settle: those that the list lacks, and those that it shows although we know them to be gone or replaced.
func (s *Store) SaveListing(ctx context.Context, listing Listing) (doubtful []fleet.Name, err error) {
	err = s.write(ctx, func(t *tx) error {
		listed := make(map[fleet.Name]bool, len(listing.Items))
		for _, item := range listing.Items {
			if listed[item.Name] = true; !s.opts.Scope.Covers(item.Name.Project, item.Name.Zone) {
				continue
			}
			outdated, err := t.outdates(ctx, item)
			if outdated {
				doubtful = append(doubtful, item.Name)
			} else if err == nil {
				err = t.save(ctx, item, listing.Began)
			}
			if err != nil {
				return err
			}
		}
		for name, row := range s.mirror.rows {
			inList := name.Project == listing.Project && name.Collection == listing.Collection && (listing.Zone == fleet.AllZones || name.Zone == listing.Zone)
			if inList && !listed[name] && row.written <= int64(listing.Began) {
				doubtful = append(doubtful, name)
			}
		}
		return nil
	})
	return doubtful, err
}

// outdates reports whether the store already knows of this incarnation's end, or of a later one.
func (t *tx) outdates(ctx context.Context, item fleet.Observation) (bool, error) {
	if row := t.live(item.Name); row != nil {
		return row.CreateTime.After(item.CreateTime), nil
	}
	return queryOne(ctx, t, scanValue[bool], `SELECT true FROM resources WHERE name = ? AND create_time >= ?`, item.Name.String(), at(item.CreateTime))
}

// SaveFound stores the answer to a get.
func (s *Store) SaveFound(ctx context.Context, item fleet.Observation, began Mark) error {
	return s.write(ctx, func(t *tx) error {
		overtaken, err := queryOne(ctx, t, scanValue[bool], `SELECT true FROM resources WHERE name = ? AND written > ?`, item.Name.String(), began)
		if err != nil || overtaken {
			return err
		}
		return t.save(ctx, item, began)
	})
}

// SaveAbsent stores a get's 404.
func (s *Store) SaveAbsent(ctx context.Context, name fleet.Name, began Mark) error {
	return s.write(ctx, func(t *tx) error {
		row := t.live(name)
		if row == nil || row.written > int64(began) {
			return nil
		}
		// The nodes of a request that has ended are expected to go, however new it is.
		if request := t.live(row.Root()); request == row || request != nil && request.State.Phase() != fleet.Dead {
			if fresh, err := justCreated(ctx, t, request.Name, t.now); err != nil || fresh {
				return err
			}
		}
		return t.bury(ctx, row, t.now)
	})
}

// SettlingTime is how long after a create Google may still answer 404 for what it made.
const SettlingTime = time.Minute

// JustCreated reports whether a 404 for the name means nothing yet: we created it within SettlingTime, and have not deleted it since.
func (s *Store) JustCreated(ctx context.Context, name fleet.Name) (bool, error) {
	return justCreated(ctx, s.reader, name, s.Now())
}

func justCreated(ctx context.Context, q querier, name fleet.Name, now time.Time) (bool, error) {
	last, err := queryOne(ctx, q, scanAction, selectActions+`
		WHERE target = ? AND sent_at != 0 AND status != 'failed' AND step IN ('create', 'delete', 'sweep') ORDER BY key DESC`, name.String())
	return last != nil && last.Step == fleet.StepCreate && now.Sub(last.LastSentAt) < SettlingTime, err
}
