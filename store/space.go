package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"
)

const (
	// walLimit is the size to which the write-ahead log is cut back, and above which pruning waits for readers.
	walLimit = 8 << 20
	// walPatience is how long pruning waits before each batch. It must go on in the end, even if readers never pause.
	walPatience = time.Second
	walRetry    = 50 * time.Millisecond
	// pagesPerBatch is how many free pages one transaction gives back.
	pagesPerBatch = 256
)

// prepareSpace runs before the first table is made, as only then can a file be told to give pages back without being rewritten.
func prepareSpace(ctx context.Context, db *sql.DB) error {
	pages, err := findOne(ctx, db, scanValue[int], `SELECT page_count FROM pragma_page_count`)
	if err == nil && pages == 0 {
		_, err = db.ExecContext(ctx, `PRAGMA auto_vacuum = INCREMENTAL`)
	}
	if err == nil {
		_, err = db.ExecContext(ctx, fmt.Sprintf(`PRAGMA journal_size_limit = %d`, walLimit))
	}
	return err
}

// shrinkOnce rewrites a file from an earlier release, which cannot give pages back. The file works without that,
// so a lack of disk only puts it off until the next start.
func (s *Store) shrinkOnce(ctx context.Context) error {
	done, err := findOne(ctx, s.writer, scanValue[bool], `SELECT auto_vacuum != 0 FROM pragma_auto_vacuum`)
	if err != nil || done {
		return err
	}
	err = upgradeStep(ctx, s.opts.Log, "shrink the file", func(ctx context.Context) error {
		_, err := s.writer.ExecContext(ctx, `PRAGMA auto_vacuum = INCREMENTAL; VACUUM`)
		return err
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		s.opts.Log.Warn("cannot shrink the database; the next start tries again", "error", err)
	}
	_, err = s.truncateWAL(ctx)
	return err
}

// giveBackPages shortens the file by some of its free pages, and reports whether more may be left.
func (t *tx) giveBackPages(ctx context.Context) (more bool, err error) {
	// The pragma frees one page for each row that is read from it.
	freed, err := queryAll(ctx, t, func(*sql.Rows) (struct{}, error) { return struct{}{}, nil }, fmt.Sprintf(`PRAGMA incremental_vacuum(%d)`, pagesPerBatch))
	return len(freed) == pagesPerBatch, err
}

// truncateWAL empties the write-ahead log, unless a reader needs it. It waits for none, since writers wait for it.
func (s *Store) truncateWAL(ctx context.Context) (emptied bool, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	ctx = context.WithoutCancel(ctx)
	if _, err := s.writer.ExecContext(ctx, `PRAGMA busy_timeout = 0`); err != nil {
		return false, err
	}
	var busy, frames, copied int
	err = s.writer.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &copied)
	_, errRestore := s.writer.ExecContext(ctx, `PRAGMA busy_timeout = `+busyTimeout)
	return busy == 0, errors.Join(err, errRestore)
}

// drainWAL tries for a while to empty the write-ahead log, if that is larger than a limit.
func (s *Store) drainWAL(ctx context.Context, limit int64) error {
	info, err := os.Stat(s.walPath)
	if err != nil || info.Size() <= limit {
		return err
	}
	for range walPatience / walRetry {
		if emptied, err := s.truncateWAL(ctx); err != nil || emptied {
			return err
		}
		if err := pause(ctx, walRetry); err != nil {
			return err
		}
	}
	return nil
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Size is how many bytes the database takes on the disk, with its write-ahead log.
func (s *Store) Size() (bytes int64) {
	for _, path := range []string{s.opts.Path, s.walPath} {
		if info, err := os.Stat(path); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}
