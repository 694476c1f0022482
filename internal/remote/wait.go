package remote

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"
)

const (
	// hold is under the 30 seconds after which Google's load balancer gives up on a reply.
	hold = 25 * time.Second
	// firstContact is how long a server that has never answered may be restarting. After that the address is likely wrong.
	firstContact = time.Minute

	shortestPause, longestPause = 100 * time.Millisecond, 3 * time.Second
)

// lookup is the reply of GET /lookup.
type lookup struct {
	Status, Detail, Follow, Version string
	Item                            *item
}

// TimedOut exits as timeout(1) does.
type TimedOut struct{ error }

func (TimedOut) ExitCode() int { return 124 }

// Wait prints the full name once it runs and every worker has an address. A timeout of zero means no limit.
func (c *Client) Wait(ctx context.Context, name string, timeout time.Duration) error {
	began, stopped := time.Now(), ctx
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	query, pause, said := url.Values{"name": {name}}, shortestPause, ""
	for ctx.Err() == nil {
		var found lookup
		err := c.get(ctx, "/lookup", query, &found)
		_, down := errors.AsType[outage](err)
		news := found.Detail
		switch {
		case err == nil && found.Status == "ready" && found.Item != nil:
			return c.print(plain(found.Item.Name) + "\n")
		case err == nil && found.Status == "ended":
			return errors.New(plain(found.Detail) + " No rule will bring it back.")
		case ctx.Err() != nil:
			continue
		case err == nil:
			query, pause = url.Values{"name": {found.Follow}, "wait": {"running"}, "timeout": {hold.String()}, "version": {found.Version}}, shortestPause
		case down && (c.reached || time.Since(began) < firstContact):
			query.Del("wait") // so that the server's return shows at once
			news, pause = "Still waiting. "+err.Error(), min(2*pause, longestPause)
		default:
			return err
		}
		if news != said {
			said = news
			c.note(time.Now().Format(time.TimeOnly) + " " + news)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
	if stopped.Err() != nil {
		return stopped.Err()
	}
	return TimedOut{fmt.Errorf("Gave up on %s after %s. Nothing was cancelled, so you can wait again.", plain(name), timeout)}
}
