package e2e

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/PuerkitoBio/goquery"

	"tpuboard/internal/sim"
	"tpuboard/internal/tpuspec"
)

func listed(page *goquery.Document) []string {
	return page.Find("tr[data-id]").Map(func(_ int, row *goquery.Selection) string { return row.AttrOr("data-id", "") })
}

func TestSearchFiltersAndSorting(t *testing.T) {
	w := running(t,
		sim.Seed{Name: request("Llama-2"), Type: "v6e-16", Tier: "spot", Labels: map[string]string{"owner": "nlp", "run": "sft"}},
		sim.Seed{Name: request("Llama-10"), Type: "v5p-8", State: "SUSPENDED"},
		sim.Seed{Name: requestIn(project, otherZone, "vit"), Type: "v6e-64", Tier: "flex-start", Labels: map[string]string{"owner": "vision"}})
	address := w.workersOf(requestIn(project, otherZone, "vit"))[9].Internal
	for query, want := range map[string][]string{
		"q=LLAMA&sort=name": {"Llama-2", "Llama-10"}, "q=run%3Dsft": {"Llama-2"}, "q=+" + address + "+": {"vit"}, "q=llama+nlp": {"Llama-2"}, "q=%25": {},
		"zone=" + strings.ToUpper(otherZone): {"vit"}, "state=dead": {"Llama-10"}, "state=suspended,failed": {"Llama-10"}, "tier=FLEX_START": {"vit"},
		"owner=NLP": {"Llama-2"}, "type=v5p": {"Llama-10"}, "sort=-chips": {"vit", "Llama-2", "Llama-10"},
	} {
		equal(t, append([]string{}, listed(w.page("/?"+query))...), want)
		equal(t, len(w.requests(query)), len(want))
	}
}

func TestPaging(t *testing.T) {
	w := running(t, numbered(53)...)
	next, _ := w.page("/?sort=name").Find("a[rel=next]").Attr("href")
	equal(t, listed(w.page(next)), []string{"run-50", "run-51", "run-52"})
	equal(t, len(listed(w.page("/?page=99"))), 3)

	seen := map[string]bool{}
	for page := get[list[item]](w.site, "/queued-resources?limit=20"); ; page = get[list[item]](w.site, "/queued-resources?limit=20&cursor="+page.Next) {
		for _, found := range page.Items {
			seen[found.ID] = true
		}
		if page.Next == "" {
			break
		}
		// An item that goes between two pages must not shift the rest.
		must(t, w.cloud.Remove(page.Items[0].Name))
		eventually(t, "it goes", w.sees(page.Items[0].ID, ""))
	}
	equal(t, len(seen), 53)
}

func TestJSONShapesAndRefusals(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")}, sim.Seed{Name: request("dead"), State: "FAILED"})
	equal(t, strings.TrimSpace(w.do(http.MethodGet, "/api/v1/actions", "").body), `{"items":[],"total":0,"next":""}`)
	contains(t, w.do(http.MethodGet, "/api/v1/queued-resources?q=dead", "").body, `"nodes":[]`, `"acceleratorType":"v6e-8"`, `"name":"`+request("dead")+`"`)
	contains(t, w.do(http.MethodGet, "/api/v1/nodes", "").body, `"symptoms":[]`, `"queuedResource":"run"`, `"health":"HEALTHY"`)
	contains(t, w.do(http.MethodGet, "/api/v1/sources", "").body, `"unreachable":[]`, `"error":null`)
	for path, status := range map[string]int{"/nodes?limit=1001": 400, "/nodes?cursor=x": 400, "/nodes?deleted=maybe": 400, "/actions/none": 404, "/nothing": 404} {
		decode[struct{ Error apiError }](t, w.do(http.MethodGet, "/api/v1"+path, ""), status)
	}

	misspelt := create("new")
	misspelt["spec"].(object)["spott"] = object{}
	contains(t, w.refused(misspelt, 400, "invalid"), "spott")
	contains(t, w.refused(object{"verb": "reset", "target": request("run"), "createtime_": "x"}, 400, "invalid"), "createtime_")
	w.refused(verb("explode", request("run")), 400, "invalid")
	w.refused(verb("reset", "run"), 400, "invalid")
	w.refused(verb("delete", request("run")), 409, "state")
	w.refused(verb("reset", request("dead")), 409, "state")
	w.refused(verb("delete", request("never")), 404, "not-found")
	w.refused(create("run"), 409, "exists")
	w.refused(object{"verb": "create", "target": requestIn("unwatched", zone, "new"), "spec": spec("v6e-8")}, 400, "invalid")
	equal(t, len(w.actions()), 0)
}

func TestABodyPastTheLimitIsRefused(t *testing.T) {
	w := running(t)
	request, err := http.NewRequest(http.MethodPost, w.url+"/api/v1/actions", strings.NewReader(strings.Repeat(" ", 2<<20+1)))
	must(t, err)
	request.Header.Set("Expect", "100-continue")
	response, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	equal(t, response.StatusCode, http.StatusRequestEntityTooLarge)
}

// sent is the spec of the latest create, as Google received it.
func (w *world) sent() *tpuspec.Spec {
	w.t.Helper()
	calls := w.cloud.Calls("queuedResources.create")
	spec, err := tpuspec.Parse(calls[len(calls)-1].Body)
	must(w.t, err)
	return spec
}

func (w *world) wantSent(want string) {
	w.t.Helper()
	spec, err := tpuspec.Parse([]byte(want))
	must(w.t, err)
	if !tpuspec.Equivalent(w.sent(), spec) {
		got, _ := json.Marshal(w.sent())
		w.t.Fatalf("sent %s\nwant %s", got, want)
	}
}

func TestTheCreateFormWithoutJavaScript(t *testing.T) {
	w := running(t)
	equal(t, w.page("/new").Find("#external_ips[checked]").Length(), 1)
	form := url.Values{
		"key": {"k"}, "project": {project}, "zone": {" US-East5-A "}, "id": {"my run"}, "type": {"V6E-16"}, "slices": {"2"}, "tier": {"spot"},
		"deadline": {"soon"}, "labels": {"Team=x"}, "startup_script": {"\r\necho </textarea>\r\n"}, "external_ips": {"on"},
	}
	answer := w.post("/new", form)
	page := answer.html(t)
	equal(t, answer.status, http.StatusUnprocessableEntity)
	equal(t, page.Find(".fault").Map(func(_ int, s *goquery.Selection) string { return s.Parent().AttrOr("id", "") }), []string{"note-id", "note-deadline", "note-labels"})
	equal(t, []string{page.Find("#id").AttrOr("value", ""), page.Find("#startup_script").Text(), page.Find("[name=tier][checked]").AttrOr("value", "")},
		[]string{"my run", "\necho </textarea>\n", "spot"})

	form["id"], form["deadline"], form["labels"] = []string{"my-run"}, []string{"1d 12h"}, []string{"team = x,\r\nrun: 7"}
	equal(t, w.post("/new", form).status, http.StatusSeeOther)
	w.wantStatus(w.actions()[0], "succeeded", "")
	equal(t, w.post("/new", form).status, http.StatusSeeOther)
	equal(t, len(w.actions()), 1)
	w.wantSent(`{"spot":{},"queueingPolicy":{"validUntilDuration":"129600s"},"tpu":{"nodeSpec":[{"multiNodeParams":{"nodeCount":2,"nodeIdPrefix":"my-run"},"node":{
		"acceleratorType":"v6e-16","runtimeVersion":"v2-alpha-tpuv6e","labels":{"team":"x","run":"7"},
		"metadata":{"startup-script":"\necho </textarea>\n"},"networkConfig":{"enableExternalIps":true}}}]}}`)
	equal(t, tpuspec.FirstNode(w.sent()).Labels["tpuboard-action"], w.actions()[0].ID)
}

func TestTheFormOffersTheZonesOwnCatalogue(t *testing.T) {
	w := running(t)
	offered := func(zone string) string {
		options := w.post("/new/preview", url.Values{"project": {project}, "zone": {zone}}).html(t).Find("#list-type option")
		return strings.Join(options.Map(func(_ int, s *goquery.Selection) string { return s.AttrOr("value", "") }), " ")
	}
	eventually(t, "the catalogues are read", func() bool { return offered("us-central2-b") != "" && offered(zone) != "" })
	contains(t, offered("us-central2-b"), "v4-8 v4-16")
	lacks(t, offered(zone), "v4-8")
}

func TestAFailedRequestWithLiveNodesAsksForItsID(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run"), Slices: 2})
	must(t, w.cloud.Fail(request("run"), 13, "an internal error has occurred", true))
	eventually(t, "it fails", w.sees("run", "FAILED"))
	path := "/queued-resources/lab/" + zone + "/run/delete"
	contains(t, w.textAt(path, "#consequence"), "2 nodes", "16 chips")
	equal(t, w.post(path, url.Values{"create_time": {w.find("run").CreateTime}}).status, http.StatusUnprocessableEntity)
}

func TestSignInSessionsAndCSRF(t *testing.T) {
	w := running(t, sim.Seed{Name: request("run")})
	stranger := site{t: t, url: w.url}
	for path, status := range map[string]int{
		"/": 303, "/nodes": 303, "/new": 303, "/activity": 303, "/queued-resources/lab/" + zone + "/run": 303, "/events": 401, "/api/v1/nodes": 401,
		"/login?token=wrong": 401, "/login?token=": 401, "/login": 200, "/healthz": 200, "/readyz": 200, "/static/app.css": 200,
	} {
		answer := stranger.do(http.MethodGet, path, "")
		equal(t, answer.status, status)
		contains(t, answer.header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
		lacks(t, answer.header.Get("Content-Security-Policy"), "unsafe")
	}
	equal(t, stranger.do(http.MethodGet, "/api/v1/nodes", "", "Authorization", "Bearer wrong").status, http.StatusUnauthorized)
	equal(t, stranger.do(http.MethodGet, "/", "", "HX-Request", "true", "HX-Current-URL", w.url+"/?q=x").header.Get("HX-Redirect"), "/login?back=/%3Fq%3Dx")
	equal(t, stranger.post("/new", url.Values{"id": {"kept"}}).html(t).Find("[name=id]").AttrOr("value", ""), "kept")

	signIn := func() string {
		answer := stranger.do(http.MethodGet, "/login?back=//elsewhere.example&token="+w.token, "")
		equal(t, answer.header.Get("Location"), "/")
		contains(t, answer.header.Get("Set-Cookie"), "HttpOnly", "SameSite=Lax")
		lacks(t, answer.header.Get("Set-Cookie"), "Secure", w.token)
		return strings.Split(answer.header.Get("Set-Cookie"), ";")[0]
	}
	admitted := func(cookie string) bool {
		stranger.url = w.url
		return stranger.do(http.MethodGet, "/", "", "Cookie", cookie).status == http.StatusOK
	}
	cookie := signIn()
	for _, header := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Origin", "http://elsewhere.example"}} {
		equal(t, stranger.try(forceDelete("run"), "Cookie", cookie, header[0], header[1]).status, http.StatusForbidden)
	}
	w.restart()
	equal(t, admitted(cookie), true)
	_, streamEnded := stranger.follow("/", "Cookie", cookie)
	stranger.post("/logout", nil, "Cookie", cookie)
	<-streamEnded
	equal(t, admitted(cookie), false)

	cookie = signIn()
	w.cloud.Advance(31 * 24 * time.Hour)
	equal(t, admitted(cookie), false)
	cookie, w.token = signIn(), "a-new-token"
	w.restart()
	equal(t, admitted(cookie), false)
}

func TestTextFromGoogleStaysText(t *testing.T) {
	const markup = `<img src=x id=injected>"'`
	w := running(t, sim.Seed{Name: request("run"), Metadata: map[string]string{"token": "s3cret" + markup}})
	must(t, w.cloud.SetHealth(node("run"), "TIMEOUT", markup))
	must(t, w.cloud.Fail(request("run"), 3, markup, true))
	w.polls(2)
	for _, path := range []string{"/?q=" + url.QueryEscape(markup), "/?open=lab/" + zone + "/run", "/nodes/lab/" + zone + "/run", "/activity"} {
		equal(t, w.opened(path).Find("#injected").Length(), 0)
	}
	contains(t, w.textOpened("/queued-resources/lab/"+zone+"/run", "#metadata"), "s3cret"+markup)
	lacks(t, w.logs.String()+w.do(http.MethodGet, "/activity", "").body, "s3cret")
}
