package store

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

const progressInterval = 3 * time.Second

// progress is how far a long piece of work has come. It travels in the context, since that is all that goose hands a migration.
type progress struct{ done, total atomic.Int64 }

type progressKey struct{}

// reportRows lets a step of an upgrade say how many of its rows it has done.
func reportRows(ctx context.Context, done, total int64) {
	if p, watched := ctx.Value(progressKey{}).(*progress); watched {
		p.done.Store(done)
		p.total.Store(total)
	}
}

// upgradeStep logs a step's start and end, and its progress in between.
func upgradeStep(ctx context.Context, log *slog.Logger, name string, work func(context.Context) error) error {
	log, began := log.With("step", name), time.Now()
	log.Info("upgrading the database")
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	if err := withProgress(ctx, log, "still upgrading the database", ticker.C, work); err != nil {
		return err
	}
	log.Info("finished a step of the upgrade", "took", time.Since(began).Round(time.Millisecond).String())
	return nil
}

// withProgress logs the message at each tick until the work is done.
func withProgress(ctx context.Context, log *slog.Logger, message string, ticks <-chan time.Time, work func(context.Context) error) error {
	p, began, finished := &progress{}, time.Now(), make(chan struct{})
	var logging sync.WaitGroup
	defer logging.Wait()
	defer close(finished)
	logging.Go(func() {
		for {
			select {
			case <-finished:
				return
			case <-ticks:
				log.LogAttrs(ctx, slog.LevelInfo, message, p.attrs(time.Since(began))...)
			}
		}
	})
	return work(context.WithValue(ctx, progressKey{}, p))
}

func (p *progress) attrs(elapsed time.Duration) []slog.Attr {
	attrs := []slog.Attr{slog.String("elapsed", elapsed.Round(time.Second).String())}
	if total := p.total.Load(); total > 0 {
		attrs = append(attrs, slog.Int64("rows", p.done.Load()), slog.Int64("of", total))
	}
	return attrs
}
