package handlers

import (
	"net/http"
	"sync"
)

const (
	// browserCookie is a random id that static/connection.js sets, to count a browser's streams. It grants no access.
	browserCookie = "tpuboard-browser"
	// streamsPerBrowser leaves room within the six connections that HTTP/1.1 gives all tabs together.
	streamsPerBrowser = 3
)

// streamLimiter keeps a browser with many visible tabs from using up its connections, which would hang every page.
type streamLimiter struct {
	mu   sync.Mutex
	open map[string]int
}

// claim reports false when the browser already has streamsPerBrowser open. The stream then sends one update and closes, and its tab reconnects.
func (s *streamLimiter) claim(r *http.Request) (release func(), granted bool) {
	cookie, err := r.Cookie(browserCookie)
	if err != nil {
		return func() {}, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[cookie.Value] >= streamsPerBrowser {
		return func() {}, false
	}
	if s.open == nil {
		s.open = map[string]int{}
	}
	s.open[cookie.Value]++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open[cookie.Value]--
		if s.open[cookie.Value] == 0 {
			delete(s.open, cookie.Value)
		}
	}, true
}
