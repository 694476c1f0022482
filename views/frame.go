// Package views renders plain values as HTML.
package views

import (
	"bytes"
	"context"
	"hash/maphash"
	"io"
	"net/url"
	"time"

	"github.com/a-h/templ"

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

// Region is a part of a page that the stream keeps current.
type Region struct {
	ID   string
	HTML []byte
}

// Digest ignores the text of times, which the browser ticks by itself.
func (r Region) Digest(seed maphash.Seed) uint64 {
	var hash maphash.Hash
	hash.SetSeed(seed)
	for part := range bytes.SplitSeq(r.HTML, []byte("</time>")) {
		_, _ = hash.Write(part[:bytes.LastIndexByte(part, '>')+1]) // it never fails
	}
	return hash.Sum64()
}

type regionsKey struct{}

// Regions renders a page for its live parts alone.
func Regions(ctx context.Context, page templ.Component) ([]Region, error) {
	var regions []Region
	err := page.Render(context.WithValue(ctx, regionsKey{}, &regions), io.Discard)
	return regions, err
}

// live marks its children as a region. Forms that people type in stay outside one.
func live(id string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		regions, streaming := ctx.Value(regionsKey{}).(*[]Region)
		if !streaming {
			return liveBox(id).Render(ctx, w)
		}
		var html bytes.Buffer
		err := liveUpdate(id).Render(ctx, &html)
		*regions = append(*regions, Region{ID: id, HTML: html.Bytes()})
		return err
	})
}
