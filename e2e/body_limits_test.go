package e2e

import (
	"bufio"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/handlers"
	"tpuboard/internal/actions"
	"tpuboard/internal/sim"
)

// stalledPost announces a body and sends only its start. The function that it returns waits for the reply's status.
func (s site) stalledPost(path string, length int) func() int {
	s.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
	must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	must(s.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: test\r\nCookie: %s\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\nres", path, s.cookie, length)
	must(s.t, err)
	return func() int {
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			return 0
		}
		defer response.Body.Close()
		return response.StatusCode
	}
}

func TestAStalledBodyIsRefusedAndAStreamIsNot(t *testing.T) {
	w := running(t)
	web, err := handlers.New(t.Context(), handlers.Options{
		Store: w.db, Log: slog.Default(), AuthConfig: w.auth, Actions: actions.New(nil, w.db, actions.Options{}), BodyTimeout: 200 * time.Millisecond,
	})
	must(t, err)
	server := httptest.NewServer(web)
	t.Cleanup(server.Close)
	nobody := site{t: t, url: server.URL}
	admin := site{t: t, url: server.URL, cookie: cookieOf(w.post("/login", url.Values{"token": {w.token}}))}
	stream, _ := admin.follow("/wall")
	for _, status := range []func() int{nobody.stalledPost("/login", 100), nobody.stalledPost("/new", 100), admin.stalledPost("/autopilot/pause", 100)} {
		equal(t, status(), http.StatusRequestTimeout)
	}
	w.put(sim.Seed{Name: request("later")})
	eventually(t, "the stream goes on", func() bool { return strings.Contains(stream.String(), "later") })
}

func TestThoseWhoAreNotSignedInCanHoldLittleMemory(t *testing.T) {
	nobody := site{t: t, url: running(t).url}
	for _, path := range []string{"/login", "/login/display"} {
		equal(t, nobody.post(path, url.Values{"token": {strings.Repeat("x", 16<<10)}}).status, http.StatusRequestEntityTooLarge)
	}
	statuses := make(chan int, 9)
	for range cap(statuses) {
		status := nobody.stalledPost("/new", 2<<20)
		go func() { statuses <- status() }()
	}
	equal(t, <-statuses, http.StatusTooManyRequests)
	equal(t, nobody.post("/new", url.Values{"id": {"small"}}).status, http.StatusUnauthorized)
}

func TestARefusalStaysSmall(t *testing.T) {
	w := running(t)
	withNodeSpecs := func(nodeSpecs []object) object {
		return object{"verb": "create", "target": request("big"), "spec": object{"tpu": object{"nodeSpec": nodeSpecs}}}
	}
	empty, labels := make([]object, 400_000), object{}
	for i := range empty {
		empty[i] = object{}
	}
	for i := range 5000 {
		labels[fmt.Sprint("BAD LABEL ", i)] = "x"
	}
	huge := strings.Repeat("?", 1<<20)
	for _, body := range []object{
		withNodeSpecs(empty), withNodeSpecs(empty[:1000]), withNodeSpecs([]object{{"node": object{"labels": labels}}}),
		withNodeSpecs([]object{{huge: 1}}), withNodeSpecs([]object{{"node": object{"labels": object{huge: "x"}}}}), verb("delete", huge),
	} {
		if message := w.refused(body, http.StatusBadRequest, "invalid"); len(message) > 16<<10 || strings.Count(message, "BAD LABEL") > 50 {
			t.Errorf("%d bytes: %.200s", len(message), message)
		}
	}
}
