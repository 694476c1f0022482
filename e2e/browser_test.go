package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// tab is a page in Chromium. It fails the test on a script error or a breach of the CSP.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
	// whileWaiting runs between two looks at the page.
	whileWaiting func()
}

// findChromium prefers the headless shell, which runs the same engine for half the CPU.
func findChromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	skipOutsideCI(t, "no Chromium on PATH; install one, or name it in CHROMIUM")
	return ""
}

func skipOutsideCI(t *testing.T, why string) {
	t.Helper()
	if os.Getenv("TPUBOARD_TEST_NO_SKIP") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// chromium is the one process that all tests share, since starting it costs more than most of them do.
var chromium struct {
	once sync.Once
	ctx  context.Context
	stop func() // nil unless it was started
	err  error
}

func startChromium(path string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1500, 1000), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	chromium.ctx, _ = chromedp.NewContext(allocator) // it ends with the allocator
	chromium.stop, chromium.err = stop, chromedp.Do(chromium.ctx)
}

// openBrowser is a new visitor, who shares no cookies, storage, cache or connections with any other.
func openBrowser(t *testing.T, base string) *tab {
	t.Helper()
	path := findChromium(t)
	chromium.once.Do(func() { startChromium(path) })
	must(t, chromium.err)
	return newTab(t, chromium.ctx, base, chromedp.WithNewBrowserContext())
}

func newTab(t *testing.T, parent context.Context, base string, options ...chromedp.ContextOption) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(parent, options...)
	must(t, chromedp.Do(ctx))
	var complaints syncBuffer
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if line := fmt.Sprintf("%+v", message); err == nil && (strings.Contains(line, "Content Security Policy") || strings.Contains(line, "Uncaught")) {
				fmt.Fprintln(&complaints, line)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		if complaints.String() != "" {
			t.Errorf("the browser complained:\n%s", complaints.String())
		}
	})
	return &tab{t: t, ctx: ctx, base: base, whileWaiting: func() {}}
}

// browse signs in by the printed link. Simulated time passes while the tab waits.
func (w *world) browse(path string) *tab {
	w.t.Helper()
	b := openBrowser(w.t, w.url)
	b.whileWaiting = func() { w.cloud.Advance(step / 2) }
	b.open("/login?token=" + w.token)
	b.open(path)
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, actions...))
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

func evaluate[T any](b *tab, script string) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

func value[T any](b *tab, script string) T {
	b.t.Helper()
	result, err := evaluate[T](b, script)
	must(b.t, err)
	return result
}

// await waits for a script to be true. An error is only a page in mid-navigation.
func (b *tab) await(script string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		if ok, _ := evaluate[bool](b, "document.readyState === 'complete' && Boolean("+script+")"); ok {
			return
		}
		if time.Now().After(deadline) {
			shown, _ := evaluate[string](b, "location.href + '\\n' + document.body.innerText")
			b.t.Fatalf("never true: %s\n%.4000s", script, shown)
		}
		b.whileWaiting()
	}
}

func element(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// shows waits until the element is visible and holds the text.
func (b *tab) shows(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`%s?.checkVisibility() && %[1]s.innerText.replace(/\s+/g, " ").includes(%q)`, element(selector), text))
}

// has waits until some element that matches is visible.
func (b *tab) has(selector string) {
	b.t.Helper()
	b.await(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility())", selector))
}

func (b *tab) lacks(selector string) {
	b.t.Helper()
	b.await("!" + element(selector) + "?.checkVisibility()")
}

// click uses the mouse, so it fails on something that a person could not reach. It opens the details' "More" menu for what is in it.
func (b *tab) click(selector string) {
	b.t.Helper()
	eventually(b.t, "a click lands on "+selector, func() bool {
		b.await(element(selector) + "?.getClientRects().length || " + element(selector) + `?.closest("#more-actions")`)
		if folded, _ := evaluate[bool](b, element(selector)+`.matches("#more-actions:not([open]) > div *")`); folded {
			b.click("#more-actions > summary")
		}
		at := value[[]float64](b, `(e => {
			e.scrollIntoView({block: "center"});
			const r = e.getClientRects()[0], x = r.x + r.width / 2, y = r.y + r.height / 2;
			return e.contains(document.elementFromPoint(x, y)) ? [x, y] : [];
		})(`+element(selector)+`)`)
		if len(at) == 2 {
			b.do(chromedp.MouseClickXY(at[0], at[1]))
		}
		return len(at) == 2
	})
}

// fill types into fields, given as selectors and texts in turn, over what they held.
func (b *tab) fill(selectorsAndTexts ...string) {
	b.t.Helper()
	for pair := range slices.Chunk(selectorsAndTexts, 2) {
		b.await(element(pair[0]))
		value[bool](b, "(e => { e.focus(); e.select(); return true })("+element(pair[0])+")")
		_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: pair[1]})
		must(b.t, err)
	}
}

func (b *tab) choose(selector, option string) {
	b.t.Helper()
	value[bool](b, fmt.Sprintf(`(e => { e.value = %q; return e.dispatchEvent(new Event("input", {bubbles: true})) })(%s)`, option, element(selector)))
}

// filter makes a value the only one that is ticked in its section of the fleet's filter menus.
func (b *tab) filter(key, choice string) {
	b.t.Helper()
	box := fmt.Sprintf("#filter-%s [value=%q]", key, choice)
	b.await(element(box))
	value[bool](b, `(e => {
		for (const other of e.closest("fieldset").elements) other.checked = other === e;
		return e.dispatchEvent(new Event("input", {bubbles: true}));
	})(`+element(box)+`)`)
}

func (b *tab) press(keys string) { b.do(chromedp.KeyEvent(keys)) }

// confirm answers the open dialog with a typed id.
func (b *tab) confirm(id string) {
	b.t.Helper()
	b.fill("dialog[open] #confirm", id)
	b.click("#go")
	b.lacks("dialog[open]")
}

func row(id string) string { return fmt.Sprintf("tr[data-id=%q]", id) }

// inState selects a state shown within an element, by Google's word. An ACTIVE request that lacks its nodes does not match.
func inState(within, word string) string {
	return fmt.Sprintf("%s [data-state=%q]:not([data-shortfall])", within, word)
}

// succeeded selects the timeline's line for an action that the admin asked for by hand.
func succeeded(verb string) string {
	return fmt.Sprintf(`#timeline [data-verb=%q][data-status=succeeded][data-actor=admin][data-rule-kind=""]`, verb)
}

// inBatch selects a bulk action's count of one status.
func inBatch(count int, status string) string {
	return fmt.Sprintf(`#batch [data-status=%q][data-count="%d"]`, status, count)
}

const (
	keptAlive       = "#rule[data-kind=keep-alive][data-in-force]"
	preemptionEvent = "[data-event=state][data-to=SUSPENDED][data-cause=preempted]"
	deletionEvent   = "[data-event=gone]"
	signInPage      = "#provider"
)
