package app

import (
	"context"
	"log/slog"
	"time"

	"tpuboard/store"
)

// rollUpPause gathers what ends into few transactions.
const rollUpPause = 5 * time.Second

func keepRollingUp(ctx context.Context, db *store.Store, log *slog.Logger) {
	for {
		if err := db.RollUp(ctx); err != nil && ctx.Err() == nil {
			log.Error("cannot roll up history", "error", err)
		}
		select {
		case <-time.After(rollUpPause):
		case <-ctx.Done():
			return
		}
	}
}
