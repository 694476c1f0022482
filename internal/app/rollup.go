package app

import (
	"context"
	"log/slog"
	"time"

	"tpuboard/store"
)

// rollUpPause gathers what ends into few transactions.
const rollUpPause = 5 * time.Second

func rollUp(ctx context.Context, db *store.Store, log *slog.Logger) {
	if err := db.RollUp(ctx); err != nil && ctx.Err() == nil {
		log.Error("cannot roll up history", "error", err)
	}
}

func keepRollingUp(ctx context.Context, db *store.Store, log *slog.Logger) {
	for {
		select {
		case <-time.After(rollUpPause):
			rollUp(ctx, db, log)
		case <-ctx.Done():
			return
		}
	}
}
