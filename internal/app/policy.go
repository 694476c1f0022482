package app

import (
	"context"
	"log/slog"
	"reflect"
	"time"

	"tpuboard/internal/access"
	"tpuboard/store"
)

// followPolicy reads the config file every second, so that a role taken away ends access without a restart.
// A file that cannot be parsed, as in the middle of a save, changes nothing.
func followPolicy(ctx context.Context, read func() (*access.Policy, error), db *store.Store, log *slog.Logger) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	lastError := ""
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		switch policy, err := read(); {
		case err != nil && err.Error() != lastError:
			lastError = err.Error()
			log.Error("the config file has a fault, so roles and owners stay as they were", "error", err)
		case err == nil && !reflect.DeepEqual(policy, db.Policy().WithUnmanaged(nil)):
			lastError = ""
			log.Info("the config file was read again")
			if err := db.AdoptPolicy(ctx, policy, ""); err != nil && ctx.Err() == nil {
				log.Error("cannot write to the database", "error", err)
			}
		}
	}
}
