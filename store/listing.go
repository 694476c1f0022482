package store

import (
	"context"
	"path/filepath"
	"sync"

	"tpuboard/internal/fleet"
)

// Listing takes in a list of one collection, in one zone or in fleet.AllZones, a part at a time.
type Listing struct {
	store      *Store
	place      fleet.Place
	collection fleet.Collection
	began      Mark
	// firstRead is set for a project that has never been read. Its rows are all stale until
	// this list ends, so new ones can be stored early.
	firstRead bool
	changed   held
	toConfirm []fleet.Name

	mu     sync.Mutex // Known may run beside Add
	listed map[fleet.Name]bool
}

// BeginListing must come before Google is asked. Close the listing afterwards.
func (s *Store) BeginListing(place fleet.Place, collection fleet.Collection) *Listing {
	return &Listing{
		store: s, place: place, collection: collection, began: s.Mark(),
		firstRead: !s.everRead(place), listed: map[fleet.Name]bool{}, changed: held{folder: filepath.Dir(s.walPath)},
	}
}

// Close lets go of what the listing holds.
func (l *Listing) Close() { l.changed.close() }

// Known reports whether a document with this jsonscan.Digest is stored, and if so counts it as listed.
// Most documents in a poll are, and hashing is far cheaper than decoding.
func (l *Listing) Known(sum uint64) bool {
	row := l.store.mirror.confirmedRow(asDigest(sum))
	if row == nil || row.Name.Project != l.place.Project {
		return false
	}
	l.markListed(row.Name)
	return true
}

func (l *Listing) markListed(name fleet.Name) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.listed[name] = true
}

// Add holds what has changed until the list is complete. Only a first read stores new rows at once.
func (l *Listing) Add(ctx context.Context, items []fleet.Observation) error {
	added := make([]heldItem, 0, len(items))
	for _, item := range items {
		l.markListed(item.Name)
		switch row := l.store.mirror.row(item.Name); {
		case !l.store.Scope().Covers(item.Name.Project, item.Name.Zone):
		case row == nil && l.firstRead:
			added = append(added, heldItem{Observation: item, size: len(item.Document)})
		case row != nil && row.digest == digestOf(item) && row.hasSameFacts(item):
			l.store.mirror.confirm(row)
		default:
			if err := l.changed.add(item); err != nil {
				return err
			}
		}
	}
	return l.save(ctx, bulk, added)
}

// bytesPerWrite of documents end a transaction, so that a list in which everything has changed does not keep actions waiting.
const bytesPerWrite = 4 << 20

func (l *Listing) saveChanged(ctx context.Context) error {
	for rest := l.changed.items; len(rest) > 0; {
		count := 0
		for size := 0; count < len(rest) && size < bytesPerWrite; count++ {
			size += rest[count].size
		}
		if err := l.save(ctx, durable, rest[:count]); err != nil {
			return err
		}
		rest = rest[count:]
	}
	return nil
}

// Finish stores a complete list, and deletes nothing. It returns the names that only a get can
// settle: those that the list lacks, and those that it shows although we know them to be gone or replaced.
func (l *Listing) Finish(ctx context.Context) ([]fleet.Name, error) {
	if err := l.saveChanged(ctx); err != nil {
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

func (l *Listing) save(ctx context.Context, wanted durability, items []heldItem) error {
	if len(items) == 0 {
		return nil
	}
	return l.store.writeAs(ctx, wanted, func(t *tx) error {
		if err := t.findUnseenNames(ctx, items); err != nil {
			return err
		}
		for _, item := range items {
			if err := l.saveOne(ctx, t, item); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *Listing) saveOne(ctx context.Context, t *tx, waiting heldItem) error {
	item, err := l.changed.whole(waiting)
	if err != nil {
		return err
	}
	outdated, err := t.isOutdated(ctx, item)
	if outdated {
		l.toConfirm = append(l.toConfirm, item.Name)
	}
	if err != nil || outdated {
		return err
	}
	return t.save(ctx, item, l.began)
}

// isOutdated reports whether the store already knows of this incarnation's end, or of a later one.
func (t *tx) isOutdated(ctx context.Context, item fleet.Observation) (bool, error) {
	if row := t.live(item.Name); row != nil {
		return !item.CreateTime.IsZero() && row.CreateTime.After(item.CreateTime), nil
	}
	if t.unseenNames[item.Name] {
		return false, nil
	}
	return queryValue(ctx, t, scanValue[bool], `SELECT true FROM resources WHERE `+hasName+` AND create_time >= ?`, prefixOf(item.Name), item.Name.ID, at(item.CreateTime))
}
