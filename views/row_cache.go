package views

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"github.com/a-h/templ"

	"tpuboard/internal/fleet"
)

// RowCache lets streams share table rows for a second. After a change, hundreds of them render the same ones.
type RowCache struct {
	mu     sync.Mutex
	second int64
	html   map[rowLook][]byte
}

// rowLook is all that a row's HTML depends on, but for the time.
type rowLook struct {
	entry                                    *fleet.Entry
	selectable, pickable, open, showsProject bool
	stale                                    bool
	staleSince                               time.Time
}

func (c *RowCache) get(look rowLook, now time.Time) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.html == nil || now.Unix() > c.second || now.Unix() < c.second-1 {
		c.second, c.html = now.Unix(), map[rowLook][]byte{}
	}
	return c.html[look]
}

func (c *RowCache) put(look rowLook, html []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.html[look] = html
}

func sharedRow(l List, e *fleet.Entry) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		cache := frame(ctx).Rows
		if cache == nil {
			return row(l, e).Render(ctx, w)
		}
		look := rowLook{
			entry: e, selectable: l.selectable(ctx), pickable: person(ctx).Barred(e) == nil,
			open: l.isOpen(e.Name), showsProject: l.showsProject(), stale: isStale(ctx, e),
		}
		if look.stale {
			look.staleSince = frame(ctx).Feeds.Of(e.Name.Place()).LastSuccess
		}
		html := cache.get(look, now(ctx))
		if html == nil {
			var rendered bytes.Buffer
			if err := row(l, e).Render(ctx, &rendered); err != nil {
				return err
			}
			html = rendered.Bytes()
			cache.put(look, html)
		}
		_, err := w.Write(html)
		return err
	})
}
