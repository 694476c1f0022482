package app

import (
	"context"
	"log/slog"
	"time"

	"tpuboard/store"
)

func pruneHourly(ctx context.Context, db *store.Store, keep time.Duration, log *slog.Logger) {
	for {
		if err := db.Prune(ctx, db.Now().Add(-keep)); err != nil && ctx.Err() == nil {
			log.Error("cannot prune history", "error", err)
		}
		select {
		case <-time.After(time.Hour):
		case <-ctx.Done():
			return
		}
	}
}
