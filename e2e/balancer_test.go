package e2e

import (
	"context"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"tpuboard/internal/sim"
)

// balancer is a TLS proxy that behaves as Google documents its load balancer and Identity-Aware Proxy. Tests say when its timeouts fall.
type balancer struct {
	backend   http.Handler
	signInURL string
	// expired ends the proxy's session, until a browser has been to signInURL.
	expired atomic.Bool
	// redirectedScripts counts requests that a script made without the header that asks for a 401.
	redirectedScripts atomic.Int32
	// instead, if set, may answer a request in the server's place.
	instead atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]

	mu      sync.Mutex
	streams []context.CancelFunc
}

// behindBalancer starts the world.
func behindBalancer(w *world) *balancer {
	lb := &balancer{}
	front := httptest.NewUnstartedServer(lb)
	front.Config.ErrorLog = log.New(&w.logs, "", 0)
	w.auth.PublicURL = "https://" + front.Listener.Addr().String()
	backend, err := url.Parse(w.start().synced().url)
	must(w.t, err)
	w.address = backend.Host
	lb.backend = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(backend) }, ErrorLog: front.Config.ErrorLog}
	signIn := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		lb.expired.Store(false)
		http.Redirect(reply, r, w.auth.PublicURL+r.URL.RequestURI(), http.StatusFound)
	}))
	lb.signInURL = signIn.URL
	front.StartTLS()
	w.t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
		signIn.Close()
	})
	return lb
}

func (lb *balancer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if instead := lb.instead.Load(); instead != nil && (*instead)(w, r) {
		return
	}
	if lb.expired.Load() {
		lb.refuse(w, r)
		return
	}
	ctx, cut := context.WithCancel(r.Context())
	defer cut()
	if r.URL.Path == "/events" {
		lb.mu.Lock()
		lb.streams = append(lb.streams, cut)
		lb.mu.Unlock()
	}
	lb.backend.ServeHTTP(w, r.WithContext(ctx))
}

func (lb *balancer) refuse(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("X-Requested-With") == "XMLHttpRequest" {
		http.Error(w, "Invalid IAP credentials", http.StatusUnauthorized)
		return
	}
	if r.Header.Get("Sec-Fetch-Dest") == "empty" {
		lb.redirectedScripts.Add(1)
	}
	http.Redirect(w, r, lb.signInURL+r.URL.RequestURI(), http.StatusFound)
}

// cutStreams breaks them off in mid-reply, as the backend timeout does.
func (lb *balancer) cutStreams() {
	lb.mu.Lock()
	defer lb.mu.Unlock()
	for _, cut := range lb.streams {
		cut()
	}
	lb.streams = nil
}

// provesLive waits for a new request to arrive by the stream.
func (w *world) provesLive(b *tab, id string) {
	w.t.Helper()
	w.put(sim.Seed{Name: request(id)})
	b.shows("main", id)
}

func TestBrowserShowsAnOutageButNotACutStream(t *testing.T) {
	w := newWorld(t)
	lb := behindBalancer(w)
	b := w.browseThroughTLS()
	w.provesLive(b, "before")
	value[bool](b, `window.troubles = [], new MutationObserver(() => troubles.push(document.documentElement.dataset.trouble))
		.observe(document.documentElement, {attributeFilter: ["data-trouble"]}), true`)
	for _, id := range []string{"after-one-cut", "after-two-cuts"} {
		lb.cutStreams()
		w.provesLive(b, id)
	}
	equal(t, value[[]string](b, "troubles"), []string{})
	w.stop()
	b.has(".banner.lost")
}

func TestBrowserKeepsADialogWhenTheProxysSessionEnds(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")})
	lb := behindBalancer(w)
	b := w.browseThroughTLS()
	b.open(paneOf("run"))
	w.provesLive(b, "before")
	b.click("#do-edit")
	b.fill("dialog[open] #note", "paper deadline Friday")
	lb.expired.Store(true)
	lb.cutStreams()
	b.has(".banner.signed-out")
	b.failsInPlace("#go", "signed-out")

	other := newTab(t, b.ctx, b.base)
	other.trustAnyCertificate()
	other.open(value[string](b, element("dialog #failed a")+".pathname"))
	b.lacks(".banner.signed-out")
	b.click("#go")
	b.shows("#pane", "paper deadline Friday")
	equal(t, lb.redirectedScripts.Load(), 0)
}

func TestBrowserWallRenewsTheProxysSession(t *testing.T) {
	w := newWorld(t)
	lb := behindBalancer(w)
	b := w.browseThroughTLS()
	b.open("/wall")
	w.provesLive(b, "before")
	lb.expired.Store(true)
	lb.cutStreams()
	w.provesLive(b, "after")
	equal(t, lb.expired.Load(), false)
	equal(t, lb.redirectedScripts.Load(), 0)
}

func TestBrowserTakesNoOtherPageForTpuboards(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run")})
	lb := behindBalancer(w)
	b := w.browseThroughTLS()
	for _, status := range []int{http.StatusOK, http.StatusForbidden, http.StatusServiceUnavailable} {
		lb.instead.Store(new(func(reply http.ResponseWriter, _ *http.Request) bool {
			http.Error(reply, "<h1>Down for maintenance</h1>", status)
			return true
		}))
		b.failsInPlace(row("run")+" a.name", "no-reply")
		b.has(row("run"))
	}
}

func TestBrowserThroughTLSHoldsOnlySecureCookies(t *testing.T) {
	w := newWorld(t)
	behindBalancer(w)
	b := w.browseThroughTLS()
	b.shows("#account", "admin")
	b.open("/account")
	b.fill("form[action='/account/displays'] [name=label]", "hall")
	b.click("form[action='/account/displays'] button")
	b.has(".secret pre")
	link := value[string](b, element(".secret pre")+".textContent.trim()")
	b.do(chromedp.Navigate(link))
	b.has(".wall")

	held, err := chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})
	must(t, err)
	secure := map[string]bool{}
	for _, cookie := range held.Cookies {
		secure[cookie.Name] = cookie.Secure
	}
	equal(t, secure, map[string]bool{"tpuboard": true, "tpuboard-display": true, "tpuboard-browser": true})
}
