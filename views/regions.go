package views

import (
	"bytes"
	"context"
	"hash/maphash"
	"io"
	"sync"

	"github.com/a-h/templ"
)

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

// regionBuffers spare each viewer of each update a buffer the size of the table.
var regionBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// EachRegion renders a page for its live parts alone. A region's HTML is only valid until visit returns.
func EachRegion(ctx context.Context, page templ.Component, visit func(Region)) error {
	return page.Render(context.WithValue(ctx, regionsKey{}, visit), io.Discard)
}

// live marks its children as a region. Forms that people type in stay outside one.
func live(id string) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		visit, streaming := ctx.Value(regionsKey{}).(func(Region))
		if !streaming {
			return liveBox(id).Render(ctx, w)
		}
		html := regionBuffers.Get().(*bytes.Buffer)
		defer regionBuffers.Put(html)
		html.Reset()
		if err := liveUpdate(id).Render(ctx, html); err != nil {
			return err
		}
		visit(Region{ID: id, HTML: html.Bytes()})
		return nil
	})
}
