//go:build bench

package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	scriptBytes = "30000"
	// slowestPage is how many times the plain fleet page's median any page may take.
	slowestPage = 100
)

// busyLab is a server on a fleet that has large scripts, a long past, and requests that end all the time.
type busyLab struct {
	bench
	server *process
	// usual is the plain fleet page's median.
	usual time.Duration
}

func TestBenchmarkBusyLab(t *testing.T) {
	b := newBench(t).fleetOf(reference, "--metadata-bytes", scriptBytes, "--shuffle-keys", "--end-per-minute", "100")
	db := b.pastYear()
	b.meterHalf()
	server, took := b.serve(db, allSources)
	b.report("Start to whole fleet", "", true, "%.1f s", took.Seconds())
	lab := busyLab{bench: b, server: server}
	large := lab.addLargeRequest()
	untilUse, besideFirstUse := lab.awaitUse()
	b.report("Then until 5,000 workers report", "", true, "%.0f s", untilUse.Seconds())
	lab.quietPages()

	for i := range 16 {
		lab.watch([]string{"/", "/wall?project=sim-project-2", "/?q=sweep", "/activity?q=eval"}[i%4])
	}
	lab.usual = lab.pagesUntil(time.After(20 * time.Second)).median
	b.report("Plain fleet page", "", true, "%s", ms(lab.usual))
	lab.reportTime("Slowest fleet page beside the first read of use", besideFirstUse)
	lab.firstPages(large)
	lab.beside("twelve slow searches", 12, "/history?q=no-such-name", "/activity?q=no-such-name", "/history?q=10.64.0.1", "/activity?who=nobody")
	lab.beside("an export", 1, "/activity.csv")
	b.report("Workers reporting", "", true, "%d", lab.workersWithUse())
	b.report("Peak memory, with all the above", "200 MB", b.peakMB(server) <= 200, "%d MB", b.peakMB(server))
	must(t, server.terminate())
	lab.prune(db)
}

// addLargeRequest returns the page of a request of 64 slices.
func (l busyLab) addLargeRequest() string {
	name := "projects/sim-project-1/locations/us-east5-b/queuedResources/large"
	script := strings.Repeat(`pip install \"jax[tpu]\" --quiet\n`, 1000)
	put := fmt.Sprintf(`{"name": %q, "type": "v6e-256", "slices": 64, "metadata": {"startup-script": "%s"}}`, name, script)
	equal(l.t, l.cloud.do(http.MethodPost, "/control/put", put).status, http.StatusOK)
	eventually(l.t, "its nodes are read", func() bool { return len(l.server.nodes("q=large")) == 64 })
	return "/queued-resources/sim-project-1/us-east5-b/large"
}

// watch keeps a page open, and discards what it is sent.
func (l busyLab) watch(page string) {
	go l.server.visit(page, time.Hour)
}

// quietPages opens four of the lab's 20 pages: those on which nothing changes, whatever the rest of the fleet does.
func (l busyLab) quietPages() {
	for _, page := range []string{"/activity?q=past-0001", "/autopilot", l.firstRow("state=waiting&q=00001"), l.firstRow("state=active&tier=on-demand")} {
		l.watch(page)
	}
	time.Sleep(5 * time.Second)
	before := l.server.metric("tpuboard_history_queries_total")
	time.Sleep(20 * time.Second)
	queries := l.server.metric("tpuboard_history_queries_total") - before
	l.report("Queries of history by four unchanged pages in 20 s", "none", queries == 0, "%.0f", queries)
}

type pageTimes struct{ median, worst time.Duration }

// pagesUntil asks for the plain fleet page twenty times a second.
func (l busyLab) pagesUntil(end <-chan time.Time) pageTimes {
	var times []time.Duration
	for {
		times = append(times, l.fetch(l.server, "/"))
		select {
		case <-end:
			return pageTimes{quantile(times, .5), slices.Max(times)}
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (l busyLab) reportTime(measure string, took time.Duration) {
	times := ratio(took, l.usual)
	l.report(measure, "100 x, aim 20", times <= slowestPage, "%s, %.0f x", ms(took), times)
}

// firstRow is the page of the first request that a filter finds.
func (l busyLab) firstRow(filter string) string {
	return l.server.page("/?"+filter).Find("a.name").AttrOr("href", "")
}

// firstPages asks for pages that nobody has asked for since the start.
func (l busyLab) firstPages(large string) {
	began := time.Now()
	preview := l.server.post("/new/preview", url.Values{"project": {"sim-project-1"}, "zone": {"us-east5-b"}, "id": {"new"}, "type": {"v6e-8"}, "tier": {"spot"}})
	l.reportTime("The create form's preview", time.Since(began))
	equal(l.t, preview.status, http.StatusOK)
	for _, path := range []string{
		l.firstRow("state=waiting&q=00002"), large, "/queued-resources/sim-project-1/us-east1-d/vision-past-000001", "/new", "/nodes", "/wall",
		"/get?chips=256&min=64", "/api/v1/options?chips=256", "/settings", "/help", "/?group=owner", "/reclaim", "/capacity", "/capacity/waits", "/usage", "/usage?range=day", "/usage?range=quarter", "/usage?since=360d", "/usage/report", "/capacity/use.csv?since=360d",
		"/?use=idle", "/?sort=use", "/api/v1/fleet", "/?q=no-such", "/history", "/history?q=past", "/history?q=000123", "/history?q=10.64.0.9", "/history?q=nothing",
		"/activity", "/activity?q=past", "/activity?q=000123", "/activity?q=nothing", "/activity?who=rl", "/activity?show=refused", "/activity?kind=maintenance", "/activity?project=sim-project-3",
		"/api/v1/queued-resources?deleted=true&limit=1", "/api/v1/queued-resources?deleted=true&q=000123", "/api/v1/queued-resources?deleted=true&state=failed&owner=rl",
		"/api/v1/nodes?deleted=true", "/api/v1/queued-resources", "/api/v1/actions", "/api/v1/capacity", "/metrics",
	} {
		l.reportTime(path, l.fetch(l.server, path))
	}
	size := len(l.server.body(large))
	l.report("The page of 64 slices, unzipped", "300 kB", size <= 300_000, "%d kB", size/1000)
}

// beside times the fleet page while clients ask for the paths by turns. Each search is for a new text, so that none is cached.
func (l busyLab) beside(what string, clients int, paths ...string) {
	ctx, stop := context.WithCancel(l.t.Context())
	var asking sync.WaitGroup
	for client := range clients {
		asking.Go(func() {
			for round := client; ctx.Err() == nil; round += clients + 1 {
				path := paths[round%len(paths)]
				if strings.Contains(path, "=") {
					path += fmt.Sprint(round)
				}
				l.discard(ctx, path)
			}
		})
	}
	l.reportTime("Slowest fleet page beside "+what, l.pagesUntil(time.After(20*time.Second)).worst)
	stop()
	asking.Wait()
}

func (l busyLab) discard(ctx context.Context, path string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, l.server.url+path, nil) // the address is our own
	l.server.present(request, nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return // the time is up
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		l.t.Errorf("GET %s: status %d", path, response.StatusCode)
	}
	_, _ = io.Copy(io.Discard, response.Body)
}

// prune restarts the server with 30 days of history, and uses it until the older 138,000 requests are gone.
func (l busyLab) prune(path string) {
	began := time.Now()
	l.server, _ = l.serve(path, allSources, "--keep-history", "30d")
	edit := l.firstRow("tier=on-demand") + "/edit"
	var page, write time.Duration
	var wal int64
	for cut := began.Add(-31 * 24 * time.Hour).UnixNano(); l.count(path, `SELECT EXISTS (SELECT 1 FROM resources WHERE deleted_at BETWEEN 1 AND ?)`, cut) > 0; {
		page, wal = max(page, l.pagesUntil(time.After(300*time.Millisecond)).worst), max(wal, l.fileMB(path+"-wal"))
		sent := time.Now()
		equal(l.t, l.server.post(edit, url.Values{"note": {sent.String()}}).status, http.StatusSeeOther)
		write = max(write, time.Since(sent))
	}
	l.reportTime("Slowest fleet page beside a prune", page)
	l.report("Pruning to 30 days", "", true, "%.0f s; slowest write %s; largest WAL %d MB", time.Since(began).Seconds(), ms(write), wal)
	l.report("Peak memory, after a restart and a prune", "200 MB", l.peakMB(l.server) <= 200, "%d MB", l.peakMB(l.server))
}
