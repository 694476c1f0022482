//go:build bench

package e2e

import (
	"bufio"
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	viewers = 500
	marker  = "bench-note-"
)

// note stores a change on the first row of the fleet page.
func (b bench) note(server *process, text string) {
	path := server.page("/").Find("a.name").AttrOr("href", "")
	equal(b.t, server.post(path+"/edit", url.Values{"note": {text}}).status, http.StatusSeeOther)
}

func (b bench) calls() int {
	return decode[struct{ Calls int }](b.t, b.cloud.do(http.MethodPost, "/control/advance", `{"by": "0s"}`), http.StatusOK).Calls
}

func (b bench) callsIn(d time.Duration) int {
	// Begin just after a poll has ended, so that the window holds whole ones.
	for quiet := b.calls() - 1; quiet != b.calls(); time.Sleep(500 * time.Millisecond) {
		quiet = b.calls()
	}
	before := b.calls()
	for before == b.calls() {
		time.Sleep(50 * time.Millisecond)
	}
	time.Sleep(d - 3*time.Second)
	return b.calls() - before
}

// viewers each follow the fleet page under a URL of their own.
func (b bench) viewers(server *process, path string) {
	alone := b.callsIn(20 * time.Second)
	var tables atomic.Int64
	arrivals := make(chan time.Time, viewers)
	for i := range viewers {
		request, err := http.NewRequestWithContext(b.t.Context(), http.MethodGet, server.url+"/events?page="+url.QueryEscape(fmt.Sprint("/?viewer=", i)), nil)
		must(b.t, err)
		server.present(request, nil)
		response, err := http.DefaultTransport.RoundTrip(request) //nolint:bodyclose // the goroutine closes it
		must(b.t, err)
		go func() {
			defer response.Body.Close()
			lines := bufio.NewScanner(response.Body)
			for lines.Buffer(nil, 1<<20); lines.Scan(); {
				if bytes.Contains(lines.Bytes(), []byte("<tr ")) {
					tables.Add(1)
				}
				if bytes.Contains(lines.Bytes(), []byte(marker)) {
					arrivals <- time.Now()
				}
			}
		}()
	}
	eventually(b.t, "every viewer has its page", func() bool { return tables.Load() >= viewers })

	db, err := sql.Open("sqlite3", path+"?mode=ro")
	must(b.t, err)
	defer db.Close()
	lastWrite := func() (number int64) {
		must(b.t, db.QueryRow(`SELECT max(written) FROM resources`).Scan(&number))
		return number
	}
	written, sent := lastWrite(), tables.Load()
	watched := b.callsIn(20 * time.Second)
	b.report("Calls to Google in two polls", "no more", watched <= alone, "%d alone, %d with 500 viewers", alone, watched)
	b.report("Polls with no change", "none", lastWrite() == written && tables.Load() == sent, "rows rewritten: %v; tables sent: %d", lastWrite() != written, tables.Load()-sent)

	var delays []time.Duration
	edit := strings.TrimSpace(server.page("/").Find("a.name").AttrOr("href", "")) + "/edit"
	for round := range 10 {
		time.Sleep(1700 * time.Millisecond) // out of step with the polls, so that some changes meet one
		began := time.Now()
		server.post(edit, url.Values{"note": {fmt.Sprint(marker, round)}})
		for range viewers {
			delays = append(delays, (<-arrivals).Sub(began))
		}
	}
	b.report("A change reaches 99% of 500 viewers", "1 s", quantile(delays, .99) <= time.Second, "%.2f s", quantile(delays, .99).Seconds())
}
