// Package store keeps everything in one SQLite file, and the live fleet in memory beside it.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	_ "github.com/mattn/go-sqlite3"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

type Options struct {
	Path string
	// Scope is the first that is in force. It hides, without forgetting, what is stored about projects, zones and sources that are no longer watched.
	Scope    fleet.Scope
	Interval time.Duration // between polls
	Now      func() time.Time
	// Disposable trades durability for speed, for a database that dies with the process.
	Disposable bool
	// Log hears of the progress of an upgrade. It may be nil.
	Log *slog.Logger
}

type Store struct {
	opts           Options
	lock           *flock.Flock
	walPath        string
	writer, reader *sql.DB

	writing  sync.Mutex
	written  atomic.Int64 // the number of the latest transaction
	policy   atomic.Pointer[access.Policy]
	scope    atomic.Pointer[fleet.Scope]
	loops    projectLoops
	mirror   mirror
	changes  signal
	counters counters
	history  history
	reports  reportCache

	catalogues keptCatalogues

	durability durability // of the writer's connection
	identities identities
}

func Open(ctx context.Context, opts Options) (*Store, error) {
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	s := &Store{opts: opts, loops: projectLoops{all: map[*projectLoop]bool{}}}
	s.scope.Store(&opts.Scope)
	s.policy.Store(&access.Policy{})
	s.counters.Counters = Counters{ReadErrors: map[ReadError]int{}, Results: map[Result]int{}}
	if err := s.open(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("database %s: %w", opts.Path, err), s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) error {
	if err := makePrivate(s.opts.Path); err != nil {
		return err
	}
	// Symlinks are resolved so that every path to the file uses the same lock.
	path, err := filepath.EvalSymlinks(s.opts.Path)
	if err != nil {
		return err
	}
	s.lock, s.walPath = flock.New(path+".lock"), path+"-wal"
	if locked, err := s.lock.TryLock(); err != nil {
		return err
	} else if !locked {
		return errors.New("another tpuboard is using it; stop that one, or give this one its own --db")
	}
	synchronous := "FULL"
	if s.opts.Disposable {
		synchronous = "OFF"
	}
	if s.writer, err = connect(path, "_foreign_keys=on&_txlock=immediate&_secure_delete=FAST&_synchronous="+synchronous); err != nil {
		return err
	}
	s.writer.SetMaxOpenConns(1)
	if err := s.checkFile(ctx); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	if err := enterWAL(ctx, s.writer, s.Now()); err != nil {
		return err
	}
	// Each commit empties a reader's cache, so a quarter of the usual 2 MB serves as well.
	if s.reader, err = connect(path, "_query_only=on&_cache_size=-500"); err != nil {
		return err
	}
	s.reader.SetMaxOpenConns(8)
	s.reader.SetMaxIdleConns(8)
	if err := s.history.open(path, s.reader); err != nil {
		return err
	}
	if err := s.loadIdentities(ctx); err != nil {
		return err
	}
	if err := s.loadMirror(ctx); err != nil {
		return err
	}
	return s.finishUpgrade(ctx)
}

// makePrivate runs before SQLite opens the file, as its -wal and -shm files copy this one's mode.
func makePrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(file.Chmod(0o600), file.Close())
}

// busyTimeout is how many milliseconds a statement waits for a lock.
const busyTimeout = "10000"

func connect(path, pragmas string) (*sql.DB, error) {
	return sql.Open("sqlite3", "file:"+(&url.URL{Path: path}).EscapedPath()+"?_busy_timeout="+busyTimeout+"&_stmt_cache_size=64&"+pragmas)
}

func (s *Store) Close() error {
	var errs []error
	for _, db := range []*sql.DB{s.history.searches.db, s.reader, s.writer} {
		if db != nil {
			errs = append(errs, db.Close())
		}
	}
	if s.lock != nil {
		errs = append(errs, s.lock.Close())
	}
	return errors.Join(errs...)
}

// Now is the clock that everything stored is measured by.
func (s *Store) Now() time.Time { return s.opts.Now().UTC() }

func (s *Store) Interval() time.Duration { return s.opts.Interval }
