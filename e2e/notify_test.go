package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

type delivery struct {
	header http.Header
	body   []byte
	Text   string
	Events []struct{ ID, Event, Name, Owner, Text string }
}

// inbox is a webhook on loopback.
type inbox struct {
	url    string
	broken atomic.Bool
	mu     sync.Mutex
	got    []delivery
}

func newInbox(t *testing.T) *inbox {
	box := &inbox{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := delivery{header: r.Header}
		got.body, _ = io.ReadAll(r.Body)
		if json.Unmarshal(got.body, &got) != nil || box.broken.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		box.mu.Lock()
		defer box.mu.Unlock()
		box.got = append(box.got, got)
	}))
	t.Cleanup(server.Close)
	box.url = server.URL + "/hush-path"
	return box
}

func (box *inbox) all() []delivery {
	box.mu.Lock()
	defer box.mu.Unlock()
	return slices.Clone(box.got)
}

// events reads "granted run".
func (box *inbox) events() (events []string) {
	for _, got := range box.all() {
		for _, event := range got.Events {
			events = append(events, strings.TrimSpace(event.Event+" "+fleet.LastSegment(event.Name)))
		}
	}
	return events
}

func (box *inbox) has(event string) func() bool {
	return func() bool { return slices.Contains(box.events(), event) }
}

func TestAStormIsOneMessageAndAFirstReadIsNone(t *testing.T) {
	w, chat, plain := newWorld(t, sim.Seed{Name: request("dead"), State: "FAILED"}), newInbox(t), newInbox(t)
	w.poll = time.Second
	for i := range 200 {
		w.put(sim.Seed{Name: request(fmt.Sprint("owned-", i)), Tier: "spot"})
	}
	w.policy = teamPolicy()
	w.policy.ChatIDs = map[string]string{anOwner: "U123"}
	w.policy.Webhooks = []fleet.Webhook{{Name: "chat", URL: chat.url, Slack: true}, {Name: "plain", URL: plain.url, Secret: "s"}}
	w.start().synced()
	for i := range 200 {
		must(t, w.cloud.Preempt(request(fmt.Sprint("owned-", i))))
		if i == 99 || i == 199 { // it spans two polls
			eventually(t, "they are seen", func() bool { return len(w.requests("state=dead&limit=1000")) == i+2 })
		}
	}
	w.cloud.Advance(2 * time.Second)
	eventually(t, "both are told", func() bool { return len(chat.all()) > 0 && len(plain.all()) > 0 })
	w.polls(1)
	equal(t, []int{len(chat.all()), len(plain.all()), len(plain.events())}, []int{1, 1, 200})
	contains(t, chat.all()[0].Text, "Simulated", "was preempted", "195 more: preempted", "<@U123> 195 preempted", "owned-199", "unless someone requeues it")
}

func TestAMessageIsSignedAndOutlivesARefusalAndARestart(t *testing.T) {
	w, box := newWorld(t), newInbox(t)
	box.broken.Store(true)
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "plain", URL: box.url, Secret: "s3"}}}
	w.start().synced().post("/autopilot/test", nil)
	eventually(t, "the refusal shows", func() bool { return strings.Contains(w.textAt("/autopilot", "#webhooks"), "503") })
	w.stop()
	box.broken.Store(false)
	w.cloud.Advance(time.Minute)
	w.start()
	eventually(t, "it is delivered", func() bool { return w.countAt("/autopilot", "#webhooks [data-status=delivered]") > 0 })

	first, second := box.all()[0], box.all()[1]
	equal(t, second.header.Get("Tpuboard-Id"), first.header.Get("Tpuboard-Id"))
	mac := hmac.New(sha256.New, []byte("s3"))
	mac.Write([]byte(second.header.Get("Tpuboard-Id") + "." + second.header.Get("Tpuboard-Timestamp") + "." + string(second.body)))
	equal(t, second.header.Get("Tpuboard-Signature"), fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	lacks(t, w.logs.String()+w.do(http.MethodGet, "/autopilot", "").body, "hush-path")
}

func TestEachEventIsAnnouncedToWhoeverAskedAndInjectsNothing(t *testing.T) {
	const secret = "hf_very_s3cret"
	w := newWorld(t, sim.Seed{Name: request("owned"), Metadata: map[string]string{"token": secret}}, sim.Seed{Name: request("evil.example"), Labels: map[string]string{"user": "own"}},
		sim.Seed{Name: request("flex"), Tier: "flex-start", RunFor: 2 * time.Hour}, sim.Seed{Name: request("breaks")})
	all, owners, chat := newInbox(t), newInbox(t), newInbox(t)
	w.policy = teamPolicy()
	w.policy.Webhooks = []fleet.Webhook{
		{Name: "all", URL: all.url}, {Name: "chat", URL: chat.url, Slack: true},
		{Name: "owners", URL: owners.url, Owners: []string{anOwner}, Topics: []fleet.Topic{fleet.TopicFailed, fleet.TopicDeleted}},
	}
	w.start().synced()
	must(t, w.cloud.AddSymptom(node("owned"), 0, "OUT_OF_MEMORY", secret))
	must(t, w.cloud.ScheduleMaintenance(node("owned"), 9*time.Hour))
	must(t, w.cloud.Fail(request("breaks"), 13, secret, false))
	w.polls(2)
	w.wantStatus(w.submit(verb("reset", request("owned"))), "succeeded", "")
	w.wantStatus(w.submit(object{"verb": "delete", "target": request("evil.example"), "force": true, "reason": "<!channel> @here [x](https://evil.example)"}), "succeeded", "")
	w.cloud.Advance(61 * time.Minute)
	w.until("the end is announced", all.has("ending flex"))
	restore := w.cloud.Inject(sim.Fault{Error: sim.Unauthenticated()})
	w.until("the outage is announced", all.has("unreadable"))
	restore()
	w.until("its end is announced", func() bool {
		return all.has("readable")() && strings.Contains(chat.all()[len(chat.all())-1].Text, "read again")
	})

	equal(t, slices.Sorted(slices.Values(all.events())), []string{
		"deleted evil.example", "ending flex", "failed breaks", "maintenance owned", "readable", "reset owned", "unhealthy owned", "unreadable",
	})
	equal(t, owners.events(), []string{"deleted evil.example"})
	for _, got := range slices.Concat(all.all(), chat.all()) {
		lacks(t, string(got.body), secret)
		lacks(t, got.Text, "<!channel>", "@here", "](", "https://", "evil.example")
	}
}

func TestWebhooksComeFromTheConfigFile(t *testing.T) {
	w, box := newWorld(t), newInbox(t)
	config := "webhooks:\n  - {name: lab, format: Slack, url: ' " + box.url + "', events: 'Granted, rule_stopped'}\nchat-ids: {Admin: '<@U77>'}\n"
	server := launch(t, nil, "serve", "--project", project, "--endpoint", w.endpoint, "--no-credentials", "--config", writeFile(t, "c.yaml", config))
	server.post("/autopilot/test", url.Values{})
	eventually(t, "the test arrives", func() bool { return len(box.all()) == 1 })
	contains(t, box.all()[0].Text, "A test from tpuboard", "<@U77>")
}

func TestUndeliveredMessagesStayInViewAfterASuccess(t *testing.T) {
	var status atomic.Int32
	status.Store(http.StatusGone)
	slack := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(int(status.Load()))
		fmt.Fprint(w, "<i>channel_is_archived</i> at ", r.URL.Path)
	}))
	t.Cleanup(slack.Close)
	w := newWorld(t, sim.Seed{Name: request("lost"), Tier: "spot"}, sim.Seed{Name: request("late"), Tier: "spot"})
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "chat", URL: slack.URL + "/hush-path", Slack: true}}}
	w.start().synced()
	shows := func(waiting, givenUp int, word string) func() bool {
		return func() bool {
			return strings.Contains(w.textAt("/autopilot", fmt.Sprintf(`#webhooks [data-waiting="%d"][data-given-up="%d"]`, waiting, givenUp)), word)
		}
	}
	must(t, w.cloud.Preempt(request("lost")))
	w.until("it is given up", shows(0, 1, "<i>channel_is_archived</i>"))
	status.Store(http.StatusServiceUnavailable)
	must(t, w.cloud.Preempt(request("late")))
	w.until("the next waits", shows(1, 1, "503"))
	status.Store(http.StatusOK)
	w.post("/autopilot/test", nil)
	eventually(t, "the test passes it", func() bool { return w.countAt("/autopilot", "#webhooks [data-status=delivered]") > 0 })
	contains(t, w.textAt("/autopilot", "[id^=given-up]"), "lost was", "410")

	w.policy = &access.Policy{}
	w.restart()
	contains(t, w.textAt("/autopilot", "[id^=given-up]"), "lost was")
	lacks(t, w.logs.String()+w.do(http.MethodGet, "/autopilot", "").body, "hush-path")
}

func TestAMessageTakesNothingForGoneWhoseProjectHasLeft(t *testing.T) {
	w, box := newWorld(t, sim.Seed{Name: request("run"), Tier: "spot"}), newInbox(t)
	w.cloud.AddProject("second")
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "plain", URL: box.url}}}
	w.start().synced()
	must(t, w.cloud.Preempt(request("run")))
	eventually(t, "it is seen", func() bool { return len(w.requests("state=dead")) == 1 })
	must(t, w.db.Watch(t.Context(), []string{"second"}, nil))
	w.until("it is announced", box.has("preempted run"))
	lacks(t, string(box.all()[0].body), "no longer exists")
}
