package views

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"

	"github.com/a-h/templ"

	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

// RowCache lets streams share table rows for a second. After a change, hundreds of them render the same ones.
type RowCache struct {
	mu     sync.Mutex
	second int64
	html   map[rowKey][]byte
}

// rowKey is everything that a row's HTML depends on, except the time.
type rowKey struct {
	list                                     fleet.Collection
	entry                                    *fleet.Entry
	selectable, pickable, open, showsProject bool
	stale                                    bool
	staleSince                               time.Time
	showsUse                                 bool
	useMissing                               fleet.MissingUse
	yours                                    bool
	grouping                                 query.Grouping
	usualWait                                string
}

func (c *RowCache) get(key rowKey, now time.Time) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.html == nil || now.Unix() > c.second || now.Unix() < c.second-1 {
		c.second, c.html = now.Unix(), map[rowKey][]byte{}
	}
	return c.html[key]
}

func (c *RowCache) put(key rowKey, html []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.html[key] = html
}

// sharedRow takes a pointer, as a List is large and would be copied for each row.
func sharedRow(l *List, e *fleet.Entry) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		if e.IsRaceRow() {
			return raceRow(*l, e).Render(ctx, w)
		}
		if query.IsPending(e) {
			return pendingCreateRow(*l, e).Render(ctx, w)
		}
		cache := frame(ctx).Rows
		if cache == nil {
			return row(*l, e).Render(ctx, w)
		}
		key := rowKey{
			list: l.Collection, entry: e, selectable: l.selectable(ctx), pickable: person(ctx).CheckAccess(e) == nil,
			open: l.isOpen(e.Name), showsProject: l.showsProject(), stale: isStale(ctx, e),
			showsUse: l.showsUse(), useMissing: useMissing(ctx, e),
			yours: isYours(ctx, e.OwnedBy), grouping: l.Grouping, usualWait: l.usualWait(e),
		}
		if key.stale {
			key.staleSince = frame(ctx).Feeds.Of(e.Name.Place()).LastSuccess
		}
		html := cache.get(key, now(ctx))
		if html == nil {
			var rendered bytes.Buffer
			if err := row(*l, e).Render(ctx, &rendered); err != nil {
				return err
			}
			html = rendered.Bytes()
			cache.put(key, html)
		}
		_, err := w.Write(html)
		return err
	})
}
