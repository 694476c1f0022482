package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func (w *world) serveArgs(more ...string) []string {
	return append([]string{"serve", "--project", project, "--endpoint", w.endpoint, "--no-credentials", "--poll", "1s", "--db", w.dbPath}, more...)
}

func TestEachFaultOfGooglesIsNamedLosesNothingAndPasses(t *testing.T) {
	for name, c := range map[string]struct {
		fault sim.Fault
		says  string
	}{
		"hanging":        {sim.Fault{Hold: make(chan struct{})}, "did not answer"},
		"throttling":     {sim.Fault{Error: sim.RateLimited()}, "Too many calls"},
		"a short reply":  {sim.Fault{Truncate: true}, "unexpected EOF"},
		"a token twice":  {sim.Fault{RepeatToken: true}, "repeats a page token"},
		"expired access": {sim.Fault{Error: sim.Unauthenticated()}, "rejected the credentials"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for i := range 5 {
				w.put(sim.Seed{Name: request(fmt.Sprint("run-", i))})
			}
			w.callTimeout = time.Second
			w.start().synced()
			restore := w.cloud.Inject(c.fault)
			eventually(t, "the page says "+c.says, func() bool { return strings.Contains(w.textAt("/", "#attention"), c.says) })
			equal(t, len(w.requests("health=stale")), 5)
			restore()
			eventually(t, "it passes", func() bool { return len(w.requests("health=stale")) == 0 })
			equal(t, len(w.requests("deleted=true")), 5)
		})
	}
}

func TestADamagedDatabaseIsRefusedUntouchedAndItsBackupRestores(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")})
	server := launch(t, nil, w.serveArgs("--log-format", " JSON")...)
	eventually(t, "it is read", server.sees("run", "ACTIVE"))
	server.post(pageOf("run")+"/edit", map[string][]string{"note": {"worth keeping"}})
	backup := filepath.Join(t.TempDir(), "backup.db")
	_, ok := run(t, nil, "backup", "--db", w.dbPath, backup)
	equal(t, ok, true)
	server.follow("/")
	must(t, server.terminate())
	var last struct{ Msg string }
	for line := range strings.Lines(server.output.String()) {
		must(t, json.Unmarshal([]byte(line), &last))
	}
	equal(t, last.Msg, "stopped")

	damaged, err := os.ReadFile(w.dbPath)
	must(t, err)
	copy(damaged[len(damaged)/2:], bytes.Repeat([]byte{0xAB}, 3*4096))
	must(t, os.WriteFile(w.dbPath, damaged, 0o600))
	output, ok := run(t, nil, w.serveArgs()...)
	equal(t, ok, false)
	contains(t, output, "it is damaged", "restore a backup")
	after, err := os.ReadFile(w.dbPath)
	must(t, err)
	equal(t, bytes.Equal(after, damaged), true)

	must(t, os.Rename(backup, w.dbPath))
	restored := launch(t, nil, w.serveArgs()...)
	equal(t, restored.textAt(pageOf("run"), ".note"), "worth keeping")
	equal(t, restored.status("/readyz"), http.StatusOK)
}
