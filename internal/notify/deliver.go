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
	"slices"
	"strconv"
	"sync"
	"time"

	"tpuboard/internal/fleet"
)

const (
	firstRetry, longestRetry = 2 * time.Second, 10 * time.Minute
	giveUpAfter              = fleet.Day
	// rejectionTries is low, as one body that a webhook will not take would hold up all behind it.
	rejectionTries = 3
)

var errRejected = errors.New("it rejected the message")

// couriers lets each webhook have one delivery under way, so that a slow one delays no other.
type couriers struct {
	sync.WaitGroup
	busy sync.Map
}

func (c *couriers) start(webhook string, deliver func()) {
	if _, busy := c.busy.LoadOrStore(webhook, true); !busy {
		c.Go(func() {
			defer c.busy.Delete(webhook)
			deliver()
		})
	}
}

// deliver tries a webhook's oldest message, so that they arrive in order. It is marked only afterwards, so a crash repeats it and never loses it.
func (n *Notifier) deliver(ctx context.Context, hook fleet.Webhook) {
	message, err := n.Store.NextMessage(ctx, hook.Name)
	if err == nil && message != nil && !message.NextAt.After(n.Store.Now()) {
		failure := post(ctx, hook, message, n.Store.Now())
		if ctx.Err() != nil {
			return
		}
		now := n.Store.Now()
		message.NextAt = now.Add(min(firstRetry<<min(message.Attempts, 16), longestRetry))
		if message.Attempts, message.Error = message.Attempts+1, ""; failure != nil {
			message.Error = failure.Error()
			n.Log.Warn("cannot deliver a notification", "webhook", hook.Name, "attempt", message.Attempts, "error", failure)
		}
		if failure == nil || errors.Is(failure, errRejected) && message.Attempts >= rejectionTries || now.Sub(message.Made) > giveUpAfter {
			message.Finished = now
		}
		err = n.Store.SaveAttempt(ctx, message)
	}
	if err != nil && ctx.Err() == nil {
		n.Log.Error("cannot use the outbox", "error", err)
	}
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
	if slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity}, response.StatusCode) {
		return fmt.Errorf("%w, with %d", errRejected, response.StatusCode)
	}
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

// withoutURL is needed as a chat webhook's address is its password.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
