package e2e

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"
	"github.com/google/go-cmp/cmp"
)

// site is a dashboard as a script sees it. Its types are written out here, so that a renamed JSON field fails a test.
type site struct {
	t                  *testing.T
	url, token, cookie string
}

type apiError struct{ Kind, Message string }

type item struct {
	Name, Project, Zone, ID, State, Tier, AcceleratorType, Owner, CreateTime, Health, QueuedResource, Shortfall string

	Slices         int
	Chips, Workers *int
	Nodes          []string
	Symptoms       []struct{ Type, Worker, Details, Time string }
	Stale          bool
	Error          apiError
}

type source struct {
	Project     string
	LastSuccess *time.Time
	Unreachable []string
	Error       apiError
	Stale       bool
	Feeds       map[string]struct {
		Status      string
		Error       apiError
		Unreachable []string
	}
}

type action struct {
	ID, Verb, Target, Actor, Status, Operation string
	Error                                      apiError
	Warnings                                   []string
	Force                                      bool
}

type list[T any] struct {
	Items []T
	Total int
	Next  string
}

type object = map[string]any

type reply struct {
	status int
	header http.Header
	body   string
}

func (s site) present(request *http.Request, headers []string) {
	if s.token != "" {
		request.Header.Add("Authorization", "Bearer "+s.token)
	}
	if s.cookie != "" {
		request.Header.Add("Cookie", s.cookie)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
}

func (s site) do(method, path, body string, headers ...string) reply {
	s.t.Helper()
	request, err := http.NewRequest(method, s.url+path, strings.NewReader(body))
	must(s.t, err)
	s.present(request, headers)
	request.Close = true // so that a restarted server meets no dead connection
	response, err := http.DefaultTransport.RoundTrip(request)
	must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	return reply{response.StatusCode, response.Header, string(text)}
}

func (s site) post(path string, form url.Values, headers ...string) reply {
	s.t.Helper()
	return s.do(http.MethodPost, path, form.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func (r reply) html(t *testing.T) *goquery.Document {
	t.Helper()
	document, err := goquery.NewDocumentFromReader(strings.NewReader(r.body))
	must(t, err)
	return document
}

func (s site) page(path string) *goquery.Document {
	s.t.Helper()
	r := s.do(http.MethodGet, path, "")
	if r.status != http.StatusOK {
		s.t.Fatalf("GET %s: status %d", path, r.status)
	}
	return r.html(s.t)
}

// textOf is what a selection reads as, with white space folded.
func textOf(selection *goquery.Selection) string {
	return strings.Join(strings.Fields(selection.Text()), " ")
}

func (s site) textAt(path, selector string) string {
	s.t.Helper()
	return textOf(s.page(path).Find(selector))
}

func (s site) countAt(path, selector string) int {
	s.t.Helper()
	return s.page(path).Find(selector).Length()
}

// wantAt wants the page to have an element for each selector.
func (s site) wantAt(path string, selectors ...string) {
	s.t.Helper()
	page := s.page(path)
	for _, selector := range selectors {
		if page.Find(selector).Length() == 0 {
			s.t.Fatalf("%s has no %s:\n%.3000s", path, selector, textOf(page.Find("main")))
		}
	}
}

func decode[T any](t *testing.T, r reply, status int) (value T) {
	t.Helper()
	if r.status != status {
		t.Fatalf("status %d, want %d: %s", r.status, status, r.body)
	}
	must(t, json.Unmarshal([]byte(r.body), &value))
	return value
}

func get[T any](s site, path string) T {
	s.t.Helper()
	return decode[T](s.t, s.do(http.MethodGet, "/api/v1"+path, ""), http.StatusOK)
}

func (s site) requests(query string) []item {
	s.t.Helper()
	return get[list[item]](s, "/queued-resources?"+query).Items
}

func (s site) nodes(query string) []item { return get[list[item]](s, "/nodes?"+query).Items }

func (s site) sources() []source { return get[list[source]](s, "/sources").Items }

func (s site) action(id string) action { return get[action](s, "/actions/"+id) }

func (s site) actions() []action { return get[list[action]](s, "/actions").Items }

// find returns the zero item for an id that is not listed.
func (s site) find(id string) item {
	s.t.Helper()
	for _, found := range s.requests("limit=1000") {
		if found.ID == id {
			return found
		}
	}
	return item{}
}

func (s site) sees(id, state string) func() bool {
	return func() bool { return s.find(id).State == state }
}

func ids(items []item) []string {
	all := []string{}
	for _, found := range items {
		all = append(all, found.ID)
	}
	return all
}

func (s site) try(body object, headers ...string) reply {
	s.t.Helper()
	encoded, err := json.Marshal(body)
	must(s.t, err)
	return s.do(http.MethodPost, "/api/v1/actions", string(encoded), headers...)
}

func (s site) submit(body object, headers ...string) action {
	s.t.Helper()
	return decode[action](s.t, s.try(body, headers...), http.StatusAccepted)
}

func (s site) refused(body object, status int, kind string) string {
	s.t.Helper()
	got := decode[struct{ Error apiError }](s.t, s.try(body), status).Error
	equal(s.t, got.Kind, kind)
	return got.Message
}

func spec(acceleratorType string) object {
	return object{"tpu": object{"nodeSpec": []object{{"node": object{"acceleratorType": acceleratorType, "runtimeVersion": "v2-alpha-tpuv6e"}}}}}
}

func create(id string) object {
	return object{"verb": "create", "target": request(id), "spec": spec("v6e-8")}
}

func forceDelete(id string) object {
	return object{"verb": "delete", "target": request(id), "force": true}
}

func verb(verb, target string) object { return object{"verb": verb, "target": target} }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got)\n%s", diff)
	}
}

func contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Fatalf("%q is missing from:\n%.3000s", part, got)
		}
	}
}

func lacks(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Fatalf("%q should not be in:\n%.3000s", part, got)
		}
	}
}

// patience only ends a test that would otherwise hang. No test passes or fails on speed.
const patience = 45 * time.Second

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

// follow collects a page's stream until the test ends. The channel closes when the server ends it.
func (s site) follow(page string, headers ...string) (*syncBuffer, <-chan struct{}) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+"/events?page="+url.QueryEscape(page), nil)
	must(s.t, err)
	s.present(request, headers)
	response, err := http.DefaultTransport.RoundTrip(request) //nolint:bodyclose // the goroutine closes it
	must(s.t, err)
	equal(s.t, response.StatusCode, http.StatusOK)
	received, ended := &syncBuffer{}, make(chan struct{})
	go func() {
		defer close(ended)
		defer response.Body.Close()
		_, _ = io.Copy(received, response.Body)
	}()
	eventually(s.t, "the first heartbeat", func() bool { return strings.Contains(received.String(), "event: heartbeat") })
	return received, ended
}
