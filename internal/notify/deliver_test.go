package notify

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/text"
	"tpuboard/store"
)

const secretPath = "/services/T01/B02/hush-hush-token"

type answer struct {
	status           int
	retryAfter, body string
}

// fixture is a notifier with a clock of its own and one webhook on loopback.
type fixture struct {
	*Notifier
	t    *testing.T
	hook fleet.Webhook
	now  time.Time

	mu      sync.Mutex
	answers []answer // once they are used up, it accepts
	texts   []string
}

var began = time.Date(2031, 5, 2, 12, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFixture(t *testing.T, slack bool, answers ...answer) *fixture {
	f := &fixture{t: t, now: began, answers: answers}
	server := httptest.NewServer(f)
	t.Cleanup(server.Close)
	db, err := store.Open(t.Context(), store.Options{
		Path: filepath.Join(t.TempDir(), "db"), Scope: fleet.Scope{Projects: []string{"lab"}}, Disposable: true, Now: func() time.Time { return f.now },
	})
	must(t, err)
	t.Cleanup(func() { db.Close() })
	f.hook = fleet.Webhook{Name: "chat", URL: server.URL + secretPath + "?key=quiet-key", Slack: slack}
	db.SetPolicy(&access.Policy{Webhooks: []fleet.Webhook{f.hook}})
	f.Notifier = &Notifier{Store: db, Log: slog.New(slog.DiscardHandler), Link: func(fleet.Name) string { return "" }}
	return f
}

func (f *fixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var message slackJSON
	if err := json.NewDecoder(r.Body).Decode(&message); err != nil {
		f.t.Error(err)
	}
	f.texts = append(f.texts, message.Text)
	if len(f.answers) == 0 {
		return
	}
	next := f.answers[0]
	f.answers = f.answers[1:]
	w.Header().Set("Date", began.Format(http.TimeFormat))
	w.Header().Set("Retry-After", next.retryAfter)
	w.WriteHeader(next.status)
	_, _ = io.WriteString(w, next.body) // the notifier may hang up on a long body
}

func (f *fixture) announce(topic fleet.Topic, texts ...string) {
	for _, text := range texts {
		must(f.t, f.Store.Announce(f.t.Context(), "", &fleet.Announcement{Topic: topic, Text: text}))
	}
	must(f.t, f.gather(f.t.Context(), []fleet.Webhook{f.hook}))
}

// after moves the clock, gives the courier a few turns, and checks what it sent.
func (f *fixture) after(wait time.Duration, want ...string) {
	f.t.Helper()
	f.now = f.now.Add(wait)
	for range 4 {
		f.deliver(f.t.Context(), f.hook)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(f.texts, want) {
		f.t.Fatalf("after %v it sent %q, want %q", f.now.Sub(began), f.texts, want)
	}
	f.texts = nil
}

func (f *fixture) outbox() fleet.Outbox {
	outbox, err := f.Store.Outbox(f.t.Context(), f.hook.Name, 10)
	must(f.t, err)
	return outbox
}

func TestRetryAfterIsHonouredWithinBounds(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"120": 2 * time.Minute, began.Add(5 * time.Minute).Format(http.TimeFormat): 5 * time.Minute,
		"99999999999999999999": time.Hour, began.AddDate(1, 0, 0).Format(http.TimeFormat): time.Hour,
		"0": firstRetry, "-5": firstRetry, "soon": firstRetry, began.Add(-time.Hour).Format(http.TimeFormat): firstRetry,
	} {
		t.Run(header, func(t *testing.T) {
			f := newFixture(t, true, answer{status: http.StatusTooManyRequests, retryAfter: header})
			f.announce(fleet.TopicFailed, "first")
			f.announce(fleet.TopicFailed, "second")
			f.after(0, "first")
			f.after(want - time.Second)
			f.after(time.Second, "first", "second")
		})
	}
}

func TestAPauseHoldsForEveryMessageOfTheWebhook(t *testing.T) {
	f := newFixture(t, true, answer{status: http.StatusTooManyRequests, retryAfter: "60"})
	f.announce(fleet.TopicTest, "test")
	f.after(0, "test")
	f.announce(fleet.TopicFailed, "news")
	f.after(59 * time.Second)
	f.after(time.Second, "news", "test")
}

func TestOnlySlacksRefusalsAreFinal(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusNotFound, http.StatusGone} {
		slack := newFixture(t, true, answer{status: status, body: "channel_is_archived\n"})
		slack.announce(fleet.TopicFailed, "a", "b", "c", "d", "e")
		slack.announce(fleet.TopicFailed, "later")
		slack.after(0, "a\nb\nc\nd\ne", "later")
		got := slack.outbox()
		if got.Last.Error != "" || got.Waiting.Total != 0 || got.GivenUp.Total != 1 {
			t.Fatalf("%d: %+v", status, got)
		}
		if lost := got.GivenUp.Shown[0]; !strings.HasSuffix(lost.Error, ": channel_is_archived") || lost.About != "a; b; c; and 2 more" || !lost.Finished.Equal(began) {
			t.Errorf("%d: %+v", status, lost)
		}

		plain := newFixture(t, false, answer{status: status})
		plain.announce(fleet.TopicFailed, "a")
		plain.after(0, "")
		if got := plain.outbox(); got.Waiting.Total != 1 || got.GivenUp.Total != 0 {
			t.Errorf("%d from another server: %+v", status, got)
		}
	}
}

func TestAMessageIsGivenUpAfterThreeRejectionsOrADay(t *testing.T) {
	rejected, down := answer{status: http.StatusBadRequest}, answer{status: http.StatusBadGateway}
	f := newFixture(t, true, rejected, rejected, rejected, down, down)
	f.announce(fleet.TopicFailed, "first")
	f.announce(fleet.TopicFailed, "second")
	f.after(0, "first")
	f.after(time.Minute, "first")
	f.after(time.Minute, "first", "second")
	f.after(text.Day, "second")
	if got := f.outbox(); got.Waiting.Total != 0 || got.GivenUp.Total != 2 || got.GivenUp.Shown[0].About != "second" {
		t.Errorf("%+v", got)
	}
}

func TestATestNeitherWaitsNorHoldsUpTheRest(t *testing.T) {
	f := newFixture(t, true, answer{status: http.StatusServiceUnavailable, retryAfter: "600"}, answer{status: http.StatusBadGateway})
	f.announce(fleet.TopicFailed, "first")
	f.after(0, "first")
	must(t, f.Store.Announce(t.Context(), "", &fleet.Announcement{Topic: fleet.TopicFailed, Text: "second"}))
	f.announce(fleet.TopicTest, "test")
	f.after(time.Second, "test")
	f.after(10*time.Minute, "first", "second", "test")
}

func TestTheReasonIsShortPlainAndFreeOfTheAddress(t *testing.T) {
	for body, want := range map[string]string{
		"":                               "",
		" no_service\r\n":                ": no_service",
		"a\x00\x1b\xff\u202eb":           ": a b",
		"Cannot POST " + secretPath:      ": Cannot POST …",
		`{"token":"HUSH-HUSH-TOKEN"}`:    `: {"token":"…"}`,
		"bad key quiet-key":              ": bad key …",
		strings.Repeat("é", 300):         ": " + strings.Repeat("é", 200) + "…",
		strings.Repeat("word ", 100_000): ": " + strings.Repeat("word ", 40) + "…",

		strings.Repeat(" ", bodyRead-9) + "hush-hush-token": "",
	} {
		f := newFixture(t, true, answer{status: http.StatusNotFound, body: body})
		f.announce(fleet.TopicFailed, "news")
		f.after(0, "news")
		if got := f.outbox().Last.Error; got != "it answered 404 Not Found"+want {
			t.Errorf("%.40q gave %q, want it to end in %q", body, got, want)
		}
	}
}
