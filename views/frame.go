// Package views renders plain values as HTML.
package views

import (
	"context"
	"net/url"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/config"
	"tpuboard/internal/fleet"
	"tpuboard/internal/tpuspec"
)

// Frame is what every part of every page may need. It travels in the context.
type Frame struct {
	Now        time.Time
	URL        *url.URL
	Feeds      fleet.Feeds
	Person     access.Person // zero before sign-in
	Simulated  bool
	ReadOnly   bool
	API        tpuspec.API
	WriteFault *fleet.Error
	Guides     fleet.Guides
	Rows       *RowCache // nil outside streams
	// Config is empty for all but admins.
	Config        config.Status
	IdleAfter     time.Duration
	AdviseMetrics func(failure *fleet.Error, project string) fleet.Advice
	// InDialog is set when only the content of the dialog is being rendered.
	InDialog bool
}

type frameKey struct{}

func WithFrame(ctx context.Context, frame *Frame) context.Context {
	return context.WithValue(ctx, frameKey{}, frame)
}

func frame(ctx context.Context) *Frame { return ctx.Value(frameKey{}).(*Frame) }

func person(ctx context.Context) access.Person { return frame(ctx).Person }

// canCreate reports whether there is any point in offering the form.
func canCreate(ctx context.Context) bool {
	return !frame(ctx).ReadOnly && person(ctx).Is(access.Researcher)
}

func now(ctx context.Context) time.Time { return frame(ctx).Now }

func isStale(ctx context.Context, e *fleet.Entry) bool {
	return !e.Deleted() && frame(ctx).Feeds.Stale(e.Name, now(ctx))
}
