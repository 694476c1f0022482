package store

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/mattn/go-sqlite3"

	"tpuboard/internal/fleet"
)

// Counters count read errors and action results since the server started. They are kept
// in memory, as they matter most when the disk fails.
type Counters struct {
	ReadErrors map[ReadError]int
	Results    map[Result]int
}

type ReadError struct {
	Project string
	Kind    fleet.Kind
}

type Result struct {
	Project string
	Verb    fleet.Verb
	Status  fleet.Status
}

type counters struct {
	mu sync.Mutex
	Counters
	writeFault *fleet.Error
	damaged    bool // the file is corrupt, so a later good write does not clear writeFault
}

func (s *Store) Counters() Counters {
	s.counters.mu.Lock()
	defer s.counters.mu.Unlock()
	return Counters{maps.Clone(s.counters.ReadErrors), maps.Clone(s.counters.Results)}
}

func (c *counters) countReading(reading Reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if reading.Error != nil {
		c.ReadErrors[ReadError{reading.Project, reading.Error.Kind}]++
	}
	for _, failure := range reading.FailedZones {
		c.ReadErrors[ReadError{reading.Project, failure.Kind}]++
	}
}

func (c *counters) countResult(a *fleet.Action) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Results[Result{a.Target.Project, a.Verb, a.Status}]++
}

// WriteError is a write that failed on the file or its disk, in words that are safe to show.
// It is not a fleet.Error, which callers would take for a refusal, and so give up on what should be tried again.
type WriteError string

func (e WriteError) Error() string { return string(e) }

// WriteFault is nil unless the latest write failed on the file or its disk.
func (s *Store) WriteFault() *fleet.Error {
	s.counters.mu.Lock()
	defer s.counters.mu.Unlock()
	return s.counters.writeFault
}

// noteWrite takes the result of a write that changed something or failed, and returns it in words for people.
func (c *counters) noteWrite(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch sqliteErr, _ := errors.AsType[sqlite3.Error](err); {
	case err == nil && !c.damaged:
		c.writeFault = nil
	case isDamage(err):
		c.damaged = true
		c.writeFault = fleet.Errorf(fleet.Unavailable, "tpuboard's database is damaged (%v). Stop the server, and restore a backup.", err)
		return WriteError(c.writeFault.Message)
	case sqliteErr.Code == sqlite3.ErrFull, sqliteErr.Code == sqlite3.ErrIoErr, sqliteErr.Code == sqlite3.ErrReadonly:
		c.writeFault = fleet.Errorf(fleet.Unavailable, "tpuboard cannot write to its database (%v), so it records and changes nothing. Check that the disk has room.", err)
		return WriteError(c.writeFault.Message)
	}
	return err
}

func isDamage(err error) bool {
	sqliteErr, _ := errors.AsType[sqlite3.Error](err)
	return sqliteErr.Code == sqlite3.ErrCorrupt || sqliteErr.Code == sqlite3.ErrNotADB
}

// checkIntegrity runs before anything is written, so that a damaged file stays as it was found.
func checkIntegrity(ctx context.Context, db querier) error {
	verdict, err := queryAll(ctx, db, scanValue[string], `PRAGMA quick_check(1)`)
	if err == nil && verdict[0] != "ok" || isDamage(err) {
		return errors.New("it is damaged, or not a tpuboard database, and was left as it is; restore a backup, or start afresh with another --db")
	}
	return err
}
