package notify

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"tpuboard/internal/backoff"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
)

const (
	firstRetry, longestRetry = 2 * time.Second, 10 * time.Minute
	giveUpAfter              = text.Day
)

// deliveries lets each webhook have one delivery under way, so that a slow one delays no other.
type deliveries struct {
	sync.WaitGroup
	busy sync.Map
}

func (c *deliveries) start(webhook string, deliver func()) {
	if _, busy := c.busy.LoadOrStore(webhook, true); !busy {
		c.Go(func() {
			defer c.busy.Delete(webhook)
			deliver()
		})
	}
}

// deliver tries a webhook's next message. It is marked only afterwards, so a crash repeats it and never loses it.
func (n *Notifier) deliver(ctx context.Context, hook fleet.Webhook) {
	due, err := n.Store.DueMessages(ctx, hook.Name, n.Store.Now())
	if err == nil && len(due) > 0 {
		message := due[0]
		failure := post(ctx, hook, message, n.Store.Now())
		if ctx.Err() != nil {
			return
		}
		recordAttempt(message, failure, n.Store.Now())
		if failure != nil {
			n.Log.Warn("cannot deliver a notification", "webhook", hook.Name, "attempt", message.Attempts, "error", failure)
		}
		err = n.Store.SaveAttempt(ctx, message)
	}
	if err != nil && ctx.Err() == nil {
		n.Log.Error("cannot use the outbox", "error", err)
	}
}

// recordAttempt decides whether a message is finished, and if not, when it is tried again.
func recordAttempt(message *fleet.Message, failure error, now time.Time) {
	wait := backoff.Wait(message.Attempts+1, firstRetry, longestRetry)
	message.Attempts, message.Tried = message.Attempts+1, now
	if failure == nil {
		message.Error, message.Finished = "", now
		return
	}
	message.Error = failure.Error()
	if refused, ok := errors.AsType[*refusal](failure); ok {
		if refused.hold > 0 {
			wait, message.HoldUntil = max(wait, refused.hold), now.Add(refused.hold)
		}
		if refused.tries > 0 && message.Attempts >= refused.tries {
			message.Finished = now
		}
	}
	if now.Sub(message.Made) > giveUpAfter {
		message.Finished = now
	}
	message.NextAt = now.Add(wait)
}

// A redirect would turn the POST into a GET, which could then pass for a delivery.
var sender = &http.Client{Timeout: 15 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func post(ctx context.Context, hook fleet.Webhook, message *fleet.Message, now time.Time) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, bytes.NewReader(message.Body))
	if err != nil {
		return withoutURL(err)
	}
	stamp := strconv.FormatInt(now.Unix(), 10)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Tpuboard-Id", message.ID)
	request.Header.Set("Tpuboard-Timestamp", stamp)
	if hook.Secret != "" {
		mac := hmac.New(sha256.New, []byte(hook.Secret))
		fmt.Fprintf(mac, "%s.%s.%s", message.ID, stamp, message.Body)
		request.Header.Set("Tpuboard-Signature", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}
	response, err := sender.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return readRefusal(hook, response, now)
	}
	return nil
}

// withoutURL drops the address from an HTTP error, since a chat webhook's address is its password.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
