package app

import (
	"context"
	"io"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tpuboard/handlers"
	"tpuboard/internal/fleet"
	"tpuboard/store"
)

func TestAServerThatIsStoppedAsItStartsLogsNoError(t *testing.T) {
	var logged strings.Builder
	stopped, stop := context.WithCancel(t.Context())
	stop()
	opts := store.Options{Path: filepath.Join(t.TempDir(), "test.db"), Scope: fleet.Scope{Projects: []string{"lab"}}, Interval: time.Second, Now: time.Now, Disposable: true}
	err := withStore(t.Context(), opts, func(db *store.Store) error {
		Dashboard{Web: handlers.Options{Store: db, Log: slog.New(slog.NewTextHandler(&logged, nil))}}.auditStart(stopped)
		return nil
	})
	if err != nil || logged.Len() > 0 {
		t.Errorf("it ended with %v, and logged %q", err, logged.String())
	}
}

func TestADemoThatIsStoppedAsItStartsHasNotFailed(t *testing.T) {
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := (&Demo{Listen: "127.0.0.1:0"}).Run(stopped, io.Discard, slog.New(slog.DiscardHandler)); err != nil {
		t.Error(err)
	}
}
