package store

import (
	"context"

	"tpuboard/internal/fleet"
)

// Listing takes in a list of one collection, in one zone or in fleet.AllZones, a page at a time.
type Listing struct {
	store      *Store
	place      fleet.Place
	collection fleet.Collection
	began      Mark
	// firstRead is set for a project that has never been read. Its rows are all stale until
	// this list ends, so new ones can be stored early.
	firstRead bool
	listed    map[fleet.Name]bool
	changed   []fleet.Observation
	toConfirm []fleet.Name
}

// BeginListing must come before Google is asked.
func (s *Store) BeginListing(place fleet.Place, collection fleet.Collection) *Listing {
	return &Listing{
		store: s, place: place, collection: collection, began: s.Mark(),
		firstRead: !s.everRead(place), listed: map[fleet.Name]bool{},
	}
}

// Known reports whether a document is exactly as stored, and if so counts it as listed. Most
// documents in a poll are, and hashing is far cheaper than decoding.
func (l *Listing) Known(document []byte) bool {
	row := l.store.mirror.confirmedRow(digestOf(document))
	if row == nil || row.Name.Project != l.place.Project {
		return false
	}
	l.listed[row.Name] = true
	return true
}

// Add holds what has changed until the list is complete. Only a first read stores new rows at once.
func (l *Listing) Add(ctx context.Context, items []fleet.Observation) error {
	var added []fleet.Observation
	for _, item := range items {
		l.listed[item.Name] = true
		switch row := l.store.mirror.row(item.Name); {
		case !l.store.opts.Scope.Covers(item.Name.Project, item.Name.Zone):
		case row == nil && l.firstRead:
			added = append(added, item)
		case row == nil || !row.hasSameFacts(item) || row.digest != digestOf(item.Document):
			l.changed = append(l.changed, item)
		default:
			l.store.mirror.confirm(row)
		}
	}
	return l.save(ctx, added)
}

// Finish stores a complete list, and deletes nothing. It returns the names that only a get can
// settle: those that the list lacks, and those that it shows although we know them to be gone or replaced.
func (l *Listing) Finish(ctx context.Context) ([]fleet.Name, error) {
	if err := l.save(ctx, l.changed); err != nil {
		return nil, err
	}
	m := &l.store.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	for name, row := range m.rows {
		inList := name.Collection == l.collection && l.place.Holds(name)
		if inList && !l.listed[name] && row.written <= int64(l.began) {
			l.toConfirm = append(l.toConfirm, name)
		}
	}
	return l.toConfirm, nil
}

func (l *Listing) save(ctx context.Context, items []fleet.Observation) error {
	if len(items) == 0 {
		return nil
	}
	return l.store.write(ctx, func(t *tx) error {
		if err := t.findUnseenNames(ctx, items); err != nil {
			return err
		}
		for _, item := range items {
			outdated, err := t.isOutdated(ctx, item)
			if outdated {
				l.toConfirm = append(l.toConfirm, item.Name)
			} else if err == nil {
				err = t.save(ctx, item, l.began)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// findUnseenNames finds, with one query, the names of which nothing is stored. That saves two queries for each of them.
func (t *tx) findUnseenNames(ctx context.Context, items []fleet.Observation) error {
	var names []fleet.Name
	for _, item := range items {
		if t.live(item.Name) == nil {
			names = append(names, item.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	unseenNames, err := queryAll(ctx, t, scanValue[int], `
		SELECT n.key FROM json_each(?) n WHERE NOT EXISTS (SELECT 1 FROM resources WHERE name = n.value)`, asJSON(&names))
	t.unseenNames = make(map[fleet.Name]bool, len(unseenNames))
	for _, i := range unseenNames {
		t.unseenNames[names[i]] = true
	}
	return err
}

// isOutdated reports whether the store already knows of this incarnation's end, or of a later one.
func (t *tx) isOutdated(ctx context.Context, item fleet.Observation) (bool, error) {
	if row := t.live(item.Name); row != nil {
		return !item.CreateTime.IsZero() && row.CreateTime.After(item.CreateTime), nil
	}
	if t.unseenNames[item.Name] {
		return false, nil
	}
	return queryValue(ctx, t, scanValue[bool], `SELECT true FROM resources WHERE name = ? AND create_time >= ?`, item.Name.String(), at(item.CreateTime))
}
