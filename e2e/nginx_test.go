package e2e

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/chromedp"

	"tpuboard/internal/sim"
)

// loopbackCertificate writes out httptest's certificate and its key.
func loopbackCertificate(t *testing.T) (certPath, keyPath string) {
	t.Helper()
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	pair := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	must(t, err)
	return writeFile(t, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}))),
		writeFile(t, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

// documentedNginxConfig is the block in the docs, with other addresses and paths.
func documentedNginxConfig(t *testing.T, address, backend string) string {
	t.Helper()
	docs, err := os.ReadFile("../docs/deploy.md")
	must(t, err)
	_, block, _ := strings.Cut(string(docs), "```nginx\n")
	block, _, _ = strings.Cut(block, "```")
	cert, key := loopbackCertificate(t)
	for documented, local := range map[string]string{
		"listen 443": "listen " + address, "http://127.0.0.1:8080": backend,
		"/etc/ssl/tpu.example.com/fullchain.pem": cert, "/etc/ssl/tpu.example.com/privkey.pem": key,
	} {
		contains(t, block, documented)
		block = strings.Replace(block, documented, local, 1)
	}
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		block += fmt.Sprintf("%s_temp_path %[1]s;\n", kind)
	}
	// Started by root, its workers would otherwise lose the right to the test's folder. Anyone else gets only a warning.
	return "user root; daemon off; pid nginx.pid; error_log stderr; events {}\nhttp { access_log off;\n" + block + "}"
}

// behindNginx starts a world that keeps its address over restarts, and returns a signed-in tab that reaches it through nginx.
func behindNginx(t *testing.T, seeds ...sim.Seed) (*world, *tab) {
	t.Helper()
	if _, err := exec.LookPath("nginx"); err != nil {
		skipOutsideCI(t, "no nginx on PATH")
	}
	w := newWorld(t, seeds...)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	defer listener.Close()
	socket, err := listener.File()
	must(t, err)
	defer socket.Close()
	w.auth.PublicURL = "https://" + listener.Addr().String()
	w.address = strings.TrimPrefix(w.start().synced().url, "http://")

	var output syncBuffer
	nginx := exec.Command("nginx", "-p", t.TempDir(), "-c", writeFile(t, "nginx.conf", documentedNginxConfig(t, listener.Addr().String(), w.url)))
	// nginx cannot pick a free port, but it takes over the sockets that this variable names.
	nginx.Env, nginx.ExtraFiles, nginx.Stderr = []string{"NGINX=3;"}, []*os.File{socket}, &output
	must(t, nginx.Start())
	t.Cleanup(func() {
		_ = nginx.Process.Signal(syscall.SIGTERM)
		_ = nginx.Wait()
		if t.Failed() {
			t.Log(output.String())
		}
	})
	return w, w.browseThroughTLS()
}

func (w *world) browseThroughTLS() *tab {
	w.t.Helper()
	b := openBrowser(w.t, w.auth.PublicURL)
	b.whileWaiting = func() { w.cloud.Advance(step / 2) }
	b.trustAnyCertificate()
	b.open("/login?token=" + w.token)
	return b
}

func (b *tab) trustAnyCertificate() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, security.SetIgnoreCertificateErrors, security.SetIgnoreCertificateErrorsParams{Ignore: true})
	must(b.t, err)
}

func (b *tab) fieldValue(selector string) string {
	b.t.Helper()
	return value[string](b, element(selector)+".value")
}

// failsInPlace clicks, and wants a new notice that it failed.
func (b *tab) failsInPlace(selector, cause string) {
	b.t.Helper()
	value[bool](b, element("#failed")+"?.remove(), true")
	b.click(selector)
	b.has("#failed[data-cause=" + cause + "]")
}

func TestBrowserBehindNginxKeepsThePageAndADialogOverARestart(t *testing.T) {
	w, b := behindNginx(t, sim.Seed{Name: request("run")}, sim.Seed{Name: request("other")})
	b.open(paneOf("run"))
	b.click("#do-edit")
	b.fill("dialog[open] #note", "paper deadline Friday")
	w.stop()
	b.failsInPlace("#go", "no-reply")
	b.shows("dialog #failed", "502")
	equal(t, b.fieldValue("#note"), "paper deadline Friday")
	w.start()
	b.has("#failed[data-recovered]")
	b.click("#go")
	b.shows("#pane", "paper deadline Friday")

	w.stop()
	b.has(".banner.lost")
	for _, control := range []string{row("other") + " a.name", "#do-delete", "nav a[href='/activity']"} {
		b.failsInPlace(control, "no-reply")
		b.shows("#pane", "paper deadline Friday")
		b.lacks("dialog[open]")
	}
	w.start()
	b.lacks(".banner.lost")
	b.click(row("other") + " a.name")
	b.shows("#pane", "other")
	b.lacks("#failed")
}

func TestBrowserBehindNginxKeepsAPlainFormOverARestart(t *testing.T) {
	w, b := behindNginx(t)
	b.open("/new")
	w.stop()
	b.fill("#zone", zone, "#id", "patient", "#type", "v6e-8", "#startup_script", "echo kept")
	b.failsInPlace("#submit", "no-reply")
	b.has(".banner.lost")
	w.start().synced()
	b.await(element("#preview") + `.textContent.includes("patient")`)
	b.click("#submit")
	b.has(inState(row("patient"), "ACTIVE"))
	equal(t, w.applied(createCall), 1)
	contains(t, string(w.cloud.Calls(createCall)[0].Body), "echo kept")
}

func TestBrowserBehindNginxTheWallComesBackByItself(t *testing.T) {
	w, b := behindNginx(t, sim.Seed{Name: request("run")})
	b.open("/wall")
	b.shows(".tile.ok", "run")
	w.stop()
	b.has(".banner.lost")
	b.has(".tile.ok")

	loadedMeanwhile := newTab(t, b.ctx, b.base)
	loadedMeanwhile.trustAnyCertificate()
	loadedMeanwhile.open("/wall")
	loadedMeanwhile.lacks(".wall")
	must(t, w.cloud.SetHealth(node("run"), "TIMEOUT", ""))
	w.start()
	for _, screen := range []*tab{b, loadedMeanwhile} {
		screen.has(".tile.alarm")
		screen.lacks(".banner.lost")
	}
}
