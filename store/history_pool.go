package store

import (
	"context"
	"database/sql"
	"runtime"
	"sync/atomic"
)

// history is how the past is read.
type history struct {
	// lookups are reads that an index keeps short. They share the store's readers.
	lookups counted
	// searches may read a whole index. They have connections of their own, for at most half of the
	// processors, so that any number of them leave room for quick pages.
	searches counted
	queries  atomic.Int64
	kept     keptResults
}

type counted struct {
	db      *sql.DB
	queries *atomic.Int64
}

func (c counted) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	c.queries.Add(1)
	return c.db.QueryContext(ctx, query, args...)
}

func (h *history) open(path string, reader *sql.DB) error {
	db, err := connect(path, "_query_only=on")
	if err != nil {
		return err
	}
	connections := min(max(runtime.GOMAXPROCS(0)/2, 1), 4)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	h.lookups, h.searches = counted{reader, &h.queries}, counted{db, &h.queries}
	return nil
}

// HistoryQueries counts the reads of history that pages, lists and exports have caused since the store opened.
func (s *Store) HistoryQueries() int64 { return s.history.queries.Load() }
