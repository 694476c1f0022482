package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
)

var scratch string

func TestMain(m *testing.M) {
	var err error
	// The tests spend much of their time waiting, so more can run at once than there are cores. -parallel still overrides this.
	if err := flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+1)); err != nil {
		panic(err)
	}
	if scratch, err = os.MkdirTemp("", "tpuboard-e2e-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	// The heap is small, so by default the collector would run many times a second.
	debug.SetGCPercent(400)
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
	}
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "tpuboard")
	// Debugging information takes much of the linker's time, and a panic's trace does not need it.
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "..").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return path, nil
})

// binary prepares a command in an empty folder. Its key file is one that does not exist unless
// the test gives another, so Google's credential search never goes on to the metadata address.
func binary(t *testing.T, env []string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := build()
	must(t, err)
	command := exec.Command(path, args...)
	command.Dir = t.TempDir()
	command.Env = append([]string{"HOME=" + command.Dir, "TMPDIR=" + command.Dir, "GOOGLE_APPLICATION_CREDENTIALS=" + filepath.Join(command.Dir, "absent.json")}, env...)
	return command
}

func run(t *testing.T, env []string, args ...string) (output string, ok bool) {
	t.Helper()
	combined, err := binary(t, env, args...).CombinedOutput()
	return string(combined), err == nil
}

type process struct {
	site
	command *exec.Cmd
	output  *syncBuffer
}

var printedLink = regexp.MustCompile(`(http://127\.0\.0\.1:\d+)(?:/login\?token=(\S+))?\s`)

// launch starts a server on a free port, and reads its address and token from what it prints.
func launch(t *testing.T, env []string, args ...string) *process {
	t.Helper()
	if !slices.Contains(args, "--listen") {
		args = append(slices.Clone(args), "--listen", "127.0.0.1:0")
	}
	p := &process{command: binary(t, env, args...), output: &syncBuffer{}}
	var stdout syncBuffer
	p.command.Stdout, p.command.Stderr = &stdout, p.output
	must(t, p.command.Start())
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			t.Logf("%s printed:\n%s", args[0], p.output.String())
		}
	})
	eventually(t, args[0]+" prints its address", func() bool { return printedLink.MatchString(stdout.String()) })
	link := printedLink.FindStringSubmatch(stdout.String())
	p.site = site{t: t, url: link[1], token: link[2]}
	return p
}

func (p *process) kill() {
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

func (p *process) terminate() error {
	must(p.t, p.command.Process.Signal(syscall.SIGTERM))
	return p.command.Wait()
}

const accessToken = "issued-on-loopback"

// serviceAccountKey writes a key whose token endpoint is on loopback, and returns its environment.
func serviceAccountKey(t *testing.T, tokenStatus int) []string {
	t.Helper()
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("assertion") == "" || tokenStatus != http.StatusOK {
			http.Error(w, `{"error":"invalid_grant"}`, max(tokenStatus, http.StatusBadRequest))
			return
		}
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, accessToken)
	}))
	t.Cleanup(tokens.Close)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	file, err := json.Marshal(object{
		"type": "service_account", "client_email": "tpuboard@lab.iam.gserviceaccount.com", "token_uri": tokens.URL,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	must(t, err)
	return []string{"GOOGLE_APPLICATION_CREDENTIALS=" + writeFile(t, "key.json", string(file))}
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
