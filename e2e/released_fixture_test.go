package e2e

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/gob"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

// What testdata/format2.db holds. testdata/README.md tells the rest.
const (
	format2Session = "UXGQ3EWA6QWLL4QYXZMYQU4QOD"
	format2Token   = "tpuboard_3QR2IJL66XZFEJMG5TU5QRCIAI"
	format2Display = "tpuboard_JG2BQZ5D4DE3FOV5F7NRC4RHXM"
	format2Person  = "researcher@example.org"

	format2KeepAlive     = "a33f1978-4030-4026-9cbf-d44fdc540bbc"
	format2Race          = "85632d36-5e2e-51f1-b235-f724f411fc15"
	format2UnsentRequeue = "9f07f8fa-46d9-45e8-a4e7-f1c604dd9fd7"
	format2HalfRequeue   = "8c4b4aef-5e61-41d3-b09c-ccc76d4a47fd"
	// format2CreateRequestID is the requestId of that requeue's create, which got no reply.
	format2CreateRequestID = "941deaaf-1ef4-4b9e-a1a1-e3ff70058f8a"
	format2Message         = "5db62a33-2011-49ca-8af4-15c86936620f"
)

// format2Time is when the server that wrote the file stopped.
var format2Time = time.Date(2025, 6, 2, 7, 26, 0, 0, time.UTC)

// format2World has a copy of the file, and an empty simulator whose clock stands at the file's time. It has not started.
func format2World(t *testing.T) *world {
	t.Helper()
	w := newWorld(t)
	w.dbPath = writeFile(t, "format2.db", testdata(t, "format2.db"))
	w.cloud = sim.New(sim.Options{Frozen: true, Start: format2Time, Timing: sim.Timing{Admit: step, Provision: step, Suspend: step, Delete: step}})
	w.cloud.AddProject(project)
	server := httptest.NewServer(w.cloud)
	w.endpoint = server.URL
	t.Cleanup(func() {
		w.stop()
		server.CloseClientConnections()
		server.Close()
	})
	return w
}

// format2AsStored gets no answer from the simulator, so all that it shows comes from the file.
func format2AsStored(t *testing.T) *world {
	t.Helper()
	w := format2World(t)
	w.hold(sim.Fault{})
	return w.start()
}

// format2Binary runs the binary, on the real clock, with a copy of the file and a config that has every released key.
// The site that it returns is the admin's.
func format2Binary(w *world, webhookURL string) site {
	t, provider := w.t, startProvider(w.t)
	t.Helper()
	path := writeFile(t, "format2.db", testdata(t, "format2.db"))
	db, err := sql.Open("sqlite3", path)
	must(t, err)
	// At its true age, the undelivered message would be pruned.
	_, err = db.Exec("UPDATE outbox SET made_at = ? WHERE finished_at = 0", time.Now().UnixNano())
	must(t, errors.Join(err, db.Close()))

	values := map[string]string{"DB": path, "SIMULATOR": w.endpoint, "WEBHOOK": webhookURL, "ISSUER": provider.Issuer(), "ADMIN_TOKEN": adminToken}
	config := os.Expand(testdata(t, "released/config.yaml"), func(key string) string { return values[key] })
	server := launch(t, nil, "serve", "--config", writeFile(t, "config.yaml", config))
	// It prints its public URL, so only its log has the port.
	address := regexp.MustCompile(`"listen":"(127\.0\.0\.1:\d+)"`)
	eventually(t, "it logs its address", func() bool { return address.MatchString(server.output.String()) })
	return site{t: t, url: "http://" + address.FindStringSubmatch(server.output.String())[1], token: adminToken}
}

// format2Cookie signs a secret in the released cookie's format, with the file's key. A recorded cookie would be refused after 400 days.
func format2Cookie(t *testing.T, name, secret string) string {
	t.Helper()
	db, err := sql.Open("sqlite3", writeFile(t, "format2.db", testdata(t, "format2.db")))
	must(t, err)
	defer db.Close()
	var key []byte
	must(t, db.QueryRow("SELECT value FROM settings WHERE key = 'cookie-key'").Scan(&key))
	var values bytes.Buffer
	must(t, gob.NewEncoder(&values).Encode(map[any]any{"value": secret}))
	stamped := fmt.Sprintf("%d|%s", time.Now().Unix(), base64.URLEncoding.EncodeToString(values.Bytes()))
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(name + "|" + stamped))
	return name + "=" + base64.URLEncoding.EncodeToString(mac.Sum([]byte(stamped+"|")))
}

func (s site) body(path string) string {
	s.t.Helper()
	r := s.do(http.MethodGet, path, "")
	if r.status != http.StatusOK {
		s.t.Fatalf("GET %s: status %d: %.500s", path, r.status, r.body)
	}
	return r.body
}
