package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"tpuboard/internal/sim"
)

func (s site) historyQueries() string {
	s.t.Helper()
	return regexp.MustCompile(`(?m)^tpuboard_history_queries_total (.+)$`).FindStringSubmatch(s.do(http.MethodGet, "/metrics", "").body)[1]
}

func TestAnOpenPageQueriesHistoryOnlyWhenWhatItShowsChanges(t *testing.T) {
	w := running(t, sim.Seed{Name: request("watched"), State: "ACTIVE", Tier: "spot"}, sim.Seed{Name: request("other"), State: "ACTIVE", Tier: "spot"})
	pages := []string{"/activity?q=watched&since=1d", "/activity?who=nobody", "/activity?kind=maintenance", "/activity?q=watched&until=1h", "/queued-resources/" + project + "/" + zone + "/watched", "/?q=watched", "/autopilot"}
	var streams []*syncBuffer
	for _, page := range pages {
		stream, _ := w.follow(page)
		streams = append(streams, stream)
	}
	before := w.historyQueries()

	var updates []int
	for _, stream := range streams {
		updates = append(updates, strings.Count(stream.String(), "event: heartbeat"))
	}
	must(t, w.cloud.Preempt(request("other")))
	eventually(t, "the other's end", func() bool { return w.find("other").State != "ACTIVE" })
	for i, stream := range streams {
		eventually(t, "an update of "+pages[i], func() bool { return strings.Count(stream.String(), "event: heartbeat") > updates[i] })
	}
	equal(t, w.historyQueries(), before)

	shown := streams[0].String()
	must(t, w.cloud.Preempt(request("watched")))
	eventually(t, "its own end", func() bool { return strings.Contains(strings.TrimPrefix(streams[0].String(), shown), "/watched") })
	if w.historyQueries() == before {
		t.Error("no query was counted")
	}
}

func TestAWallWithNoNewsQueriesNoHistory(t *testing.T) {
	w := running(t, sim.Seed{Name: request("brief"), State: "ACTIVE"})
	w.wantStatus(w.submit(forceDelete("brief")), "succeeded", "")
	w.polls(2)
	w.page("/wall")
	before := w.historyQueries()
	contains(t, textOf(w.page("/wall").Selection), "brief")
	equal(t, w.historyQueries(), before)
}
