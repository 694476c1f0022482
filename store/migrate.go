package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// schema is what the migrations make of an empty file. Running it takes a fraction of their time.
//
//go:embed schema.sql
var schema string

// checkFile reads the whole file, so it says what it is doing once that takes a while.
func (s *Store) checkFile(ctx context.Context) error {
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	return withProgress(ctx, s.opts.Log, "checking the database for damage", ticker.C, func(ctx context.Context) error { return checkIntegrity(ctx, s.writer) })
}

func (s *Store) migrate(ctx context.Context) error {
	if err := prepareSpace(ctx, s.writer); err != nil {
		return err
	}
	if err := s.setUpNewFile(ctx); err != nil {
		return err
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.writer, files)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("a newer tpuboard wrote it (format %d; this one knows up to %d); run that version, or restore a backup", stored, known)
	}
	// A table that others refer to is rebuilt by dropping it, which must not delete their rows.
	if _, err := s.writer.ExecContext(ctx, `PRAGMA foreign_keys = OFF`); err != nil {
		return err
	}
	if err := applyMigrations(ctx, s.opts.Log, provider, stored, known); err != nil {
		return err
	}
	_, err = s.writer.ExecContext(ctx, `PRAGMA foreign_keys = ON`)
	return err
}

// setUpNewFile gives an empty file its tables, without waiting for the disk. The first durable write does that.
func (s *Store) setUpNewFile(ctx context.Context) error {
	tables, err := queryValue(ctx, s.writer, scanValue[int], `SELECT count(*) FROM sqlite_schema`)
	if err != nil || tables > 0 {
		return err
	}
	if _, err := s.writer.ExecContext(ctx, `PRAGMA journal_mode = WAL`); err != nil {
		return err
	}
	if err := s.setDurability(ctx, repeatable); err != nil {
		return err
	}
	_, err = s.writer.ExecContext(context.WithoutCancel(ctx), `BEGIN;`+schema+`COMMIT`)
	return err
}

func applyMigrations(ctx context.Context, log *slog.Logger, provider *goose.Provider, stored, known int64) error {
	for _, source := range provider.ListSources() {
		if source.Version <= stored {
			continue
		}
		err := upgradeStep(ctx, log, fmt.Sprintf("format %d of %d", source.Version, known), func(ctx context.Context) error {
			_, err := provider.UpByOne(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// finishUpgrade does what cannot be done in a migration's one transaction. Each part finds out for itself whether it is due.
func (s *Store) finishUpgrade(ctx context.Context) error {
	if err := s.convertOldRows(ctx); err != nil {
		return err
	}
	if err := s.upgradeAcknowledgements(ctx); err != nil {
		return err
	}
	if err := s.catchUpRollUps(ctx); err != nil {
		return err
	}
	return s.shrinkOnce(ctx)
}
