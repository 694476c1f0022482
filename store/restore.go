package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"tpuboard/internal/fleet"
)

// enterWAL switches the file to WAL mode, and detects a restore: a server's own file is
// always in WAL mode, and a copy made by Backup never is.
func enterWAL(ctx context.Context, db *sql.DB, now time.Time) error {
	mode, err := queryValue(ctx, db, scanValue[string], `SELECT journal_mode FROM pragma_journal_mode`)
	if err != nil || mode == "wal" {
		return err
	}
	if err := errors.Join(doubtUnsentCalls(ctx, db, now), forgetLeaseWarnings(ctx, db)); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, `PRAGMA journal_mode = WAL`)
	return err
}

// doubtUnsentCalls treats what a backup holds as unsent like a call whose reply was lost, as the server went on after
// the copy was made. An unsent delete stays unsent, since its target shows whether it has happened.
func doubtUnsentCalls(ctx context.Context, db *sql.DB, now time.Time) error {
	doubt := &fleet.Error{Kind: fleet.Unavailable, Subkind: fleet.Restored,
		Message: "The database was restored from a backup, and this may have been sent after that backup was made."}
	_, err := db.ExecContext(ctx, `
		UPDATE actions SET status = 'running', sent_at = iif(sent_at = 0, accepted_at, sent_at), last_sent_at = ?
		WHERE finished_at = 0 AND operation = '' AND step NOT IN ('delete', 'sweep');
		UPDATE actions SET doubt = ? WHERE finished_at = 0`, at(now), asJSON(&doubt))
	return err
}

// forgetLeaseWarnings makes each lease warn again before it deletes, as it may have been extended or removed after the copy was made.
func forgetLeaseWarnings(ctx context.Context, db *sql.DB) error {
	_, err := db.ExecContext(ctx, `UPDATE rules SET rule = json_remove(rule, '$.lease.warned') WHERE finished_at = 0 AND kind = ?`, fleet.LeaseRule)
	return err
}
