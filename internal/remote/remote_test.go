package remote

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestServerAddressesAsPeoplePasteThem(t *testing.T) {
	for typed, want := range map[string]string{
		" https://TPU.example.com/ \n": "https://tpu.example.com", "HTTP://host:8080/nodes?q=a#b": "http://host:8080", "tpu.example.com/wall": "https://tpu.example.com",
		"localhost:8080": "http://localhost:8080", "127.0.0.1:9/x?back=http://y": "http://127.0.0.1:9", "[::1]:9": "http://[::1]:9", "host:443": "https://host:443",
		"https://me:secret@host/login?token=secret": "https://host", "host:8080/login?token=secret": "", "ftp://host": "", "": "", "http://": "", "http://a b/?token=secret": "",
	} {
		server, _, err := parseServer(typed)
		if err != nil && (want != "" || strings.Contains(err.Error(), "secret")) || err == nil && server.String() != want {
			t.Errorf("%q gave %v, %v; want %q", typed, server, err, want)
		}
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func client(t *testing.T, server, token string, out io.Writer) *Client {
	c, err := New(server, token, out, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWhatIsNotTpuboardEndsAWaitAndIsNotPassedTheToken(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	for want, handler := range map[string]http.HandlerFunc{
		"redirects to " + elsewhere + ",": http.RedirectHandler(elsewhere+"/login?state=secret", http.StatusFound).ServeHTTP,
		"404, and is not a tpuboard":      http.NotFound,
		"200, and is not a tpuboard":      func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") },
	} {
		err := client(t, serve(t, handler), "secret", io.Discard).Wait(t.Context(), "run", 0)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestListFollowsEveryPageWithTheTokenOfASignInLink(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Tpuboard", "1")
		cursor := r.FormValue("cursor")
		fmt.Fprintf(w, `{"items": [{"id": "run%s", "phase": "dead", "stale": true, "owner": %q}], "next": %q}`,
			cursor, r.Header.Get("Authorization"), map[string]string{"": "2", "2": "3"}[cursor])
	})
	var out strings.Builder
	if err := client(t, server+"/login?token=abc", "", &out).List(t.Context(), nil, false, false); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	if len(lines) != 4 || strings.Join(strings.Fields(lines[3]), " ") != "run3 ended,stale - - - - - Bearer_abc" {
		t.Errorf("got:\n%s", out.String())
	}
}
