package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// tx is one write. What it changes in the mirror is held back until it has committed.
type tx struct {
	*sql.Tx
	store  *Store
	number int64
	now    time.Time

	rows        map[fleet.Name]*liveRow // nil for a deletion
	feeds       map[string][]fleet.Feed
	telemetry   map[fleet.Place]fleet.TelemetryFeed // nil if unchanged
	edited      edits
	annotations query.Annotations
	// unseenNames are names of which nothing was stored when this began.
	unseenNames map[fleet.Name]bool
	// withoutLineage are names that are known to have no lineage yet.
	withoutLineage map[fleet.Name]bool
	// values are the large values that this transaction has met.
	values metValues
	// places and words are the keys that this transaction has looked up.
	places map[string]int64
	words  map[eventWords]int64
	// hosts are those that this transaction has saved.
	hosts []NodeHosts
	// visible is set by a change that viewers should see.
	visible bool
	// wrote is set once a statement has run. Only such a transaction shows that the disk works.
	wrote bool
	// ended is the action that this transaction has finished, if any.
	ended *fleet.Action
	// touched decides which kept results are dropped.
	touched touches
}

func (s *Store) write(ctx context.Context, work func(*tx) error) error {
	return s.writeAs(ctx, durable, work)
}

func (s *Store) writeAs(ctx context.Context, wanted durability, work func(*tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.setDurability(ctx, wanted); err != nil {
		return s.counters.noteWrite(err)
	}
	// With a cancellable context, a commit that succeeded could be reported as cancelled.
	sqlTx, err := s.writer.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return s.counters.noteWrite(err)
	}
	t := &tx{Tx: sqlTx, store: s, number: s.written.Add(1), now: s.Now(), rows: map[fleet.Name]*liveRow{}, feeds: map[string][]fleet.Feed{}}
	t.places, t.words = map[string]int64{}, map[eventWords]int64{}
	err = work(t)
	if err == nil {
		err = t.endAcknowledgements(ctx, t.changedSubjects())
	}
	if err == nil {
		err = t.readAnnotations(ctx)
	}
	if err == nil {
		err = t.followAsks(ctx)
	}
	if err != nil {
		_ = sqlTx.Rollback() // SQLite may have done so already, and err says why
		return s.counters.noteWrite(err)
	}
	if err := sqlTx.Commit(); err != nil {
		return s.counters.noteWrite(err)
	}
	s.history.kept.forget(t)
	if t.wrote {
		_ = s.counters.noteWrite(nil)
	}
	if t.ended != nil {
		s.counters.countResult(t.ended)
	}
	t.visible = t.visible || len(t.rows) > 0
	s.mirror.apply(t)
	if t.visible {
		s.changes.raise()
	}
	return nil
}

// live is the row as this transaction sees it, or nil.
func (t *tx) live(name fleet.Name) *liveRow {
	if row, changed := t.rows[name]; changed {
		return row
	}
	return t.store.mirror.rows[name]
}

func (t *tx) exec(ctx context.Context, query string, args ...any) error {
	_, err := t.insert(ctx, query, args...)
	return err
}

func (t *tx) insert(ctx context.Context, query string, args ...any) (key int64, err error) {
	t.wrote = true
	// For a context that can end, the driver starts a goroutine for each statement, which costs more than most statements do.
	result, err := t.ExecContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return 0, err
	}
	return result.LastInsertId()
}

// querier is a database or a transaction. Queries that run for every row write their parameters as +? instead of ?,
// since SQLite otherwise plans some of them anew for each value, at ten times the cost.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func queryAll[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	if _, writing := q.(*tx); writing {
		ctx = context.WithoutCancel(ctx) // as in insert
	}
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var items []T
	for rows.Next() {
		item, err := scan(rows)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, errors.Join(rows.Err(), rows.Close())
}

// ErrNotFound is the answer of a lookup that matches nothing.
var ErrNotFound = errors.New("not found")

// IgnoreNotFound is for a caller to whom finding nothing is an ordinary result.
func IgnoreNotFound(err error) error {
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	return err
}

// findOne returns the first row, or ErrNotFound.
func findOne[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) (item T, err error) {
	items, err := queryAll(ctx, q, scan, query+" LIMIT 1", args...)
	if len(items) == 0 {
		return item, cmp.Or(err, ErrNotFound)
	}
	return items[0], err
}

// queryValue is findOne for a value whose zero means none.
func queryValue[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) (T, error) {
	value, err := findOne(ctx, q, scan, query, args...)
	return value, IgnoreNotFound(err)
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}
