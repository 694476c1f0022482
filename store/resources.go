package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"tpuboard/internal/fleet"
)

var selectRows = `
	SELECT r.key, r.name, r.create_time, r.facts, r.digest, r.state_since, r.witnessed, r.written, r.deleted_at, r.short_since, r.shortfall,
		l.key, l.owner, l.note, l.protected, ` + callerAt("r.creator") + `, ` + callerAt("r.deleter") + `
	FROM resources r JOIN lineages l ON l.key = r.lineage `

var selectIncarnation = selectRows + `WHERE r.key = (SELECT key FROM resource_rows WHERE ` + hasName + ` AND create_time = +?)`

func scanRow(rows *sql.Rows) (*liveRow, error) {
	r := &liveRow{Resource: &fleet.Resource{}}
	var name string
	var facts, sum []byte
	err := rows.Scan(&r.Key, &name, nanos{&r.CreateTime}, &facts, &sum, nanos{&r.StateSince},
		&r.Witnessed, &r.written, nanos{&r.DeletedAt}, nanos{&r.ShortSince}, &r.Shortfall,
		&r.Lineage.Key, &r.Lineage.Owner, &r.Lineage.Note, &r.Lineage.Protected, callerColumn{&r.Creator}, callerColumn{&r.Deleter})
	if err == nil {
		err = errors.Join(r.Name.UnmarshalText([]byte(name)), decodeFacts(facts, name, &r.Facts))
	}
	copy(r.digest[:], sum)
	r.Seal()
	return r, err
}

func (s *Store) scanEntry(rows *sql.Rows) (*fleet.Entry, error) {
	row, err := scanRow(rows)
	return s.entryOf(row.Resource), err
}

func (s *Store) entryOf(r *fleet.Resource) *fleet.Entry {
	return &fleet.Entry{Resource: r, OwnedBy: s.Policy().OwnerOf(r)}
}

// Find returns what has the name now, or else the last thing that had it, or ErrNotFound.
func (s *Store) Find(ctx context.Context, name fleet.Name) (*fleet.Entry, error) {
	if !s.Scope().Watches(name.Place()) {
		return nil, ErrNotFound
	}
	snapshot, err := s.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if entry := snapshot.Find(name); entry != nil {
		return entry, nil
	}
	return s.lastIncarnation(ctx, name)
}

func (s *Store) lastIncarnation(ctx context.Context, name fleet.Name) (*fleet.Entry, error) {
	return findOne(ctx, s.reader, s.scanEntry,
		selectRows+`WHERE r.key = (SELECT key FROM resource_rows WHERE `+hasName+` ORDER BY create_time DESC LIMIT 1)`, prefixOf(name), name.ID)
}

// Incarnation returns one resource, live or deleted, or ErrNotFound.
func (s *Store) Incarnation(ctx context.Context, name fleet.Name, createTime time.Time) (*fleet.Entry, error) {
	return findOne(ctx, s.reader, s.scanEntry, selectIncarnation, prefixOf(name), name.ID, at(createTime))
}

// MadeBy returns the resource, live or deleted, that an action made, or ErrNotFound.
func (s *Store) MadeBy(ctx context.Context, action *fleet.Action) (*fleet.Entry, error) {
	return s.EntryByKey(ctx, action.Made)
}

// EntryByKey returns a resource, live or deleted, or ErrNotFound.
func (s *Store) EntryByKey(ctx context.Context, key int64) (*fleet.Entry, error) {
	return findOne(ctx, s.reader, s.scanEntry, selectRows+`WHERE r.key = +?`, key)
}
