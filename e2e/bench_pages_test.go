//go:build bench

package e2e

import (
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/PuerkitoBio/goquery"
)

// Each kind is asked for in several ways by turns, so that no answer could come from a cache of the last.
var pageKinds = []struct {
	name     string
	slowdown float64
	paths    []string
}{
	{"Filtered fleet page", 2, []string{"/?state=active", "/?zone=us-east5-a&tier=spot", "/?project=sim-project-3&state=dead", "/?owner=rl&type=v6e", "/?state=waiting&page=2"}},
	{"Search", 10, []string{"/?q=vision-eval", "/?q=owner%3Drl+sweep", "/?q=00012", "/?q=10.0.1"}},
	{"Wall", 10, []string{"/wall"}},
	{"Capacity", 10, []string{"/capacity"}},
}

// wire counts bytes as they are sent: with Accept-Encoding set by hand, Go does not unzip them.
func (b bench) wire(server *process, path string) int64 {
	request, err := http.NewRequest(http.MethodGet, server.url+path, nil)
	must(b.t, err)
	server.present(request, []string{"Accept-Encoding", "gzip"})
	response, err := http.DefaultClient.Do(request)
	must(b.t, err)
	defer response.Body.Close()
	equal(b.t, response.StatusCode, http.StatusOK)
	size, err := io.Copy(io.Discard, response.Body)
	must(b.t, err)
	return size
}

func (b bench) fetch(server *process, path string) time.Duration {
	began := time.Now()
	b.wire(server, path)
	return time.Since(began)
}

// pages spreads its samples over two poll intervals, so that they meet the server in all that it does.
func (b bench) pages(server *process) (medians []time.Duration) {
	times := make([][]time.Duration, len(pageKinds))
	for round, end := 0, time.Now().Add(20*time.Second); time.Now().Before(end); round++ {
		for i, kind := range pageKinds {
			times[i] = append(times[i], b.fetch(server, kind.paths[round%len(kind.paths)]))
		}
	}
	for _, samples := range times {
		medians = append(medians, quantile(samples, .5))
	}
	return medians
}

func (b bench) comparePages(server *process, base []time.Duration, with string) {
	for i, took := range b.pages(server) {
		kind, slowdown := pageKinds[i], ratio(took, base[i])
		b.report(kind.name+", "+with, fmt.Sprint(kind.slowdown, " x"), slowdown <= kind.slowdown, "%s, %.1f x", ms(took), slowdown)
	}
}

func (b bench) firstLoad(server *process) {
	size := b.wire(server, "/")
	server.page("/").Find("script[src], link[href]").Each(func(_ int, asset *goquery.Selection) {
		size += b.wire(server, asset.AttrOr("src", asset.AttrOr("href", "")))
	})
	b.report("First page load", "100 kB", size <= 100_000, "%.0f kB", float64(size)/1000)
}

// addYearOfHistory writes 20 ended copies of every resource, spread over a year, each with four events.
func (b bench) addYearOfHistory(path string) {
	db, err := sql.Open("sqlite3", path)
	must(b.t, err)
	defer db.Close()
	const hour = int64(time.Hour)
	_, err = db.Exec(fmt.Sprintf(`
		WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 20),
		past AS (SELECT r.*, n, %[1]d - (12 + (n - 1) * 438 + key %% 438) * %[2]d AS began FROM resources r, copies)
		INSERT INTO resources (name, create_time, lineage, facts, digest, state_since, witnessed, written, deleted_at)
		SELECT name, began, lineage, facts, digest, began, 1, 0, began + 8 * %[2]d FROM past WHERE began != create_time ORDER BY began;

		INSERT INTO documents (resource, json, cuts) SELECT old.key, json, cuts FROM resources old JOIN resources live ON live.name = old.name AND live.deleted_at = 0
		JOIN documents ON resource = live.key WHERE old.deleted_at != 0;

		WITH steps(hours, kind, before, after, detail) AS (VALUES (0, 'appeared', '', 'WAITING_FOR_RESOURCES', ''),
			(1, 'state', 'WAITING_FOR_RESOURCES', 'ACTIVE', ''), (7, 'state', 'ACTIVE', 'SUSPENDED', 'SERVICE'), (8, 'gone', 'SUSPENDED', '', ''))
		INSERT INTO events (resource, time, last_read, kind, before, after, detail, witnessed, quiet)
		SELECT key, create_time + hours * %[2]d, create_time + hours * %[2]d, kind, before, after, detail, 1, name GLOB '*/nodes/*'
		FROM resources, steps WHERE deleted_at != 0 ORDER BY key, hours;

		DELETE FROM gaps`, time.Now().UnixNano(), hour))
	must(b.t, err)
}
