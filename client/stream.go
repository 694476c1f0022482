package client

import (
	"context"
	"errors"
	"io"
	"time"

	"tpuboard/internal/jsonscan"
)

// Items takes a list as it arrives, so that no page is ever in memory whole.
type Items struct {
	Key string // of the array in each page, as jsonscan.Split takes it
	// Visit gets each item, with its jsonscan.Digest. The document is valid only until it returns.
	Visit func(document []byte, digest uint64, simulated bool)
	// EndPage gets what a page has besides its items, and returns the next page's token.
	EndPage func(rest Reply) (next string, err error)
}

// EachItem follows a list to its end. A page can fail after some of its items have been visited.
func (c *Caller) EachItem(ctx context.Context, list Pager, items Items) error {
	return followPages(func(token string) (string, error) {
		rest, err := c.sendForItems(ctx, list(token), items)
		if err != nil {
			return "", err
		}
		return items.EndPage(rest)
	})
}

// sendForItems stops the call's clock during each visit, as a slow disk is no timeout of Google's.
func (c *Caller) sendForItems(ctx context.Context, call Call, items Items) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	deadline := time.Now().Add(c.timeout)
	timer := time.AfterFunc(c.timeout, func() { cancel(context.DeadlineExceeded) })
	defer timer.Stop()
	return c.send(ctx, call, func(body io.Reader, simulated bool) ([]byte, error) {
		rest, err := jsonscan.Split(body, items.Key, func(document []byte, digest uint64) {
			timer.Stop()
			left := time.Until(deadline)
			items.Visit(document, digest, simulated)
			deadline = time.Now().Add(left)
			timer.Reset(left)
		})
		if _, broken := errors.AsType[jsonscan.ReadError](err); err != nil && !broken {
			return nil, Unreadable(err)
		}
		return rest, err
	})
}
