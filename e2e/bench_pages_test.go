//go:build bench

package e2e

import (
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

func (b bench) comparePages(server *process, base []time.Duration, with string) (medians []time.Duration) {
	medians = b.pages(server)
	for i, took := range medians {
		kind, slowdown := pageKinds[i], ratio(took, base[i])
		b.report(kind.name+", "+with, fmt.Sprint(kind.slowdown, " x"), slowdown <= kind.slowdown, "%s, %.1f x", ms(took), slowdown)
	}
	return medians
}

func (b bench) firstLoad(server *process) {
	size := b.wire(server, "/")
	server.page("/").Find("script[src], link[href]").Each(func(_ int, asset *goquery.Selection) {
		size += b.wire(server, asset.AttrOr("src", asset.AttrOr("href", "")))
	})
	b.report("First page load", "100 kB", size <= 100_000, "%.0f kB", float64(size)/1000)
}
