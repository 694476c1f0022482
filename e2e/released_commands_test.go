package e2e

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestReleasedCommandsFlagsDefaultsAndVariables(t *testing.T) {
	t.Parallel()
	flagStart := regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?--`)
	nameAndDefault := regexp.MustCompile(`^([a-z-]+)(=(?:"[^"]*"|\d\w*))?`)
	variable := regexp.MustCompile(`\$TPUBOARD_\w+`)
	var lines []string
	for _, command := range []string{"demo", "serve", "check", "sim", "backup", "version"} {
		help, ok := run(t, nil, command, "--help")
		if !ok || !strings.Contains(help, "Usage: tpuboard "+command) {
			t.Errorf("%s --help printed:\n%s", command, help)
		}
		for _, entry := range flagStart.Split(help, -1)[1:] {
			flag := nameAndDefault.FindStringSubmatch(entry)
			lines = append(lines, command+" --"+flag[1], command+" --"+flag[0])
			for _, name := range variable.FindAllString(entry, -1) {
				lines = append(lines, command+" --"+flag[1]+" "+name)
			}
		}
	}
	keepsLines(t, "released/flags.txt", lines)
}

func TestReleasedGoogleVariablesAreRead(t *testing.T) {
	w := newWorld(t)
	var seen atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Goog-User-Project") == "payer" && r.Header.Get("Authorization") == "Bearer "+accessToken {
			seen.Store(true)
		}
		w.cloud.ServeHTTP(out, r)
	}))
	defer front.Close()
	env := append(serviceAccountKey(t, http.StatusOK), "GOOGLE_CLOUD_QUOTA_PROJECT=payer", "TPUBOARD_PROJECT="+project, "TPUBOARD_ENDPOINT="+front.URL)
	if output, _ := run(t, env, "check"); !seen.Load() {
		t.Errorf("no call had the key's token and the quota project:\n%s", output)
	}
}

// An unknown key stops the server, at any depth, so starting is most of the proof.
func TestReleasedConfigKeysAreAccepted(t *testing.T) {
	server := format2Binary(newWorld(t), newInbox(t).url)
	equal(t, server.sources()[0].Project, project)
}

func TestReleasedSimulatorControlRoutes(t *testing.T) {
	t.Parallel()
	simulator := launch(t, nil, "sim", "--projects", "1", "--requests", "1")
	for _, line := range testdataLines(t, "released/control.txt") {
		route, body, _ := strings.Cut(line, " ")
		got := decode[struct {
			Now   *time.Time
			Calls *int
		}](t, simulator.do(http.MethodPost, route, body), http.StatusOK)
		if got.Now == nil || got.Calls == nil {
			t.Errorf("%s: the reply lacks now or calls", route)
		}
	}
}
