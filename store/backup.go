package store

import (
	"context"
	"errors"
	"fmt"
	"os"
)

// Backup writes a consistent copy of a database, which a server may be using, to a new private file.
func Backup(ctx context.Context, path, out string) error {
	if _, err := os.Stat(path); err != nil {
		return err
	}
	db, err := connect(path, "mode=ro")
	if err != nil {
		return err
	}
	defer db.Close()
	file, err := os.OpenFile(out, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := db.ExecContext(ctx, `VACUUM INTO ?`, out); err != nil {
		return errors.Join(fmt.Errorf("database %s: %w", path, err), os.Remove(out))
	}
	return file.Sync()
}
