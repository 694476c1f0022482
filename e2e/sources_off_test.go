package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// apiGate stands before the simulator, and can refuse every call of one API.
type apiGate struct {
	refusal atomic.Pointer[gateReply]
	calls   atomic.Int64
}

type gateReply struct {
	status int
	body   string
}

func googleSays(status int, message string) *gateReply {
	return &gateReply{status, fmt.Sprintf(`{"error": {"code": %d, "message": %q}}`, status, message)}
}

func apiIsOff() *gateReply {
	return googleSays(http.StatusForbidden, "That API has not been used in project lab before or it is disabled.")
}

// gate must come before start. It covers the calls whose path has any of the parts.
func (w *world) gate(refusal *gateReply, parts ...string) *apiGate {
	gate := &apiGate{}
	gate.refusal.Store(refusal)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(r.URL.Path, part) }) {
			gate.calls.Add(1)
			if reply := gate.refusal.Load(); reply != nil {
				out.WriteHeader(reply.status)
				fmt.Fprint(out, reply.body)
				return
			}
		}
		w.cloud.ServeHTTP(out, r)
	}))
	w.t.Cleanup(func() {
		w.stop()
		server.Close()
	})
	w.endpoint = server.URL
	return gate
}

func (w *world) feedIs(source, status string) {
	w.t.Helper()
	eventually(w.t, source+" is "+status, func() bool { return w.sources()[0].Feeds[source].Status == status })
}

func (w *world) wantNoSignOfTrouble() {
	w.t.Helper()
	equal(w.t, w.countAt("/", "#attention"), 0)
	w.wantAt("/", "[data-synced]")
	equal(w.t, w.countAt("/capacity", ".limits-error, .stale, #ledger .notice"), 0)
	source := w.sources()[0]
	equal(w.t, []any{source.Stale, source.Error.Kind, source.LastSuccess != nil}, []any{false, "", true})
	lacks(w.t, w.logs.String(), "level=WARN", "level=ERROR")
	for line := range strings.Lines(w.do(http.MethodGet, "/metrics", "").body) {
		name, _, _ := strings.Cut(line, "{")
		if strings.HasPrefix(name, "tpuboard_") && (strings.Contains(name, "stale") || strings.Contains(name, "errors")) && !strings.HasSuffix(line, " 0\n") {
			w.t.Errorf("a metric shows trouble: %s", line)
		}
	}
}

func computeCreate(id string) object {
	return object{"verb": "create", "target": fleet.Location(project, zone) + "/instances/" + id, "spec": object{"acceleratorType": "v6e-4", "tier": "on-demand"}}
}

func TestAProjectWhereComputeIsOffShowsNoTrouble(t *testing.T) {
	for name, c := range map[string]struct {
		refusal *gateReply
		zones   []string
	}{
		"disabled":         {refusal: apiIsOff()},
		"forbidden":        {refusal: googleSays(http.StatusForbidden, "Required 'compute.instances.list' permission for 'projects/lab'"), zones: []string{zone, otherZone}},
		"an old simulator": {refusal: googleSays(http.StatusNotFound, "Method not found")},
		"a proxy":          {refusal: &gateReply{http.StatusNotFound, "<h1>Not found</h1>"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, sim.Seed{Name: request("run")})
			w.scope.Zones = c.zones
			gate := w.gate(c.refusal, "compute")
			w.start().synced().feedIs("compute", "off")
			w.polls(3)
			calls := gate.calls.Load()
			w.polls(6)
			equal(t, gate.calls.Load(), calls)
			w.wantNoSignOfTrouble()
			equal(t, w.countAt("/capacity", "[data-place]"), 1)
			lacks(t, w.do(http.MethodGet, "/metrics", "").body, `source_stale{project="lab",source="compute"`)
		})
	}
}

func TestASourceThatIsOffIsTriedEveryHourAndAtEachStart(t *testing.T) {
	w := newWorld(t)
	gate := w.gate(apiIsOff(), "compute")
	w.start().synced().feedIs("compute", "off")
	contains(t, w.try(computeCreate("vm")).body, "gcloud services enable compute.googleapis.com")
	equal(t, len(w.actions()), 0)

	gate.refusal.Store(googleSays(http.StatusServiceUnavailable, "The service is unavailable."))
	calls := gate.calls.Load()
	w.restart()
	eventually(t, "it is tried at the start", func() bool { return gate.calls.Load() > calls })
	w.polls(3)
	equal(t, w.sources()[0].Feeds["compute"].Error.Kind, "api-disabled")

	gate.refusal.Store(nil)
	w.cloud.Advance(59 * time.Minute)
	w.polls(3)
	equal(t, w.sources()[0].Feeds["compute"].Status, "off")
	w.cloud.Advance(time.Minute)
	w.feedIs("compute", "ok")
}

func TestAProjectWithOnlyComputeWorks(t *testing.T) {
	w := newWorld(t)
	w.gate(apiIsOff(), "/v2", "tpu.googleapis.com")
	w.start().synced().feedIs("tpu", "off")
	w.wantNoSignOfTrouble()
	contains(t, w.try(create("asked")).body, "gcloud services enable tpu.googleapis.com")
	w.wantStatus(w.submit(computeCreate("vm")), "succeeded", "")

	output, ok := run(t, nil, "check", "--project", project, "--endpoint", w.endpoint, "--no-credentials")
	equal(t, ok, true)
	contains(t, output, "off   lab: The Cloud TPU API is not enabled", "gcloud services enable tpu.googleapis.com", "ok    lab: 0 instance groups, 1 VM")
	_, ok = run(t, nil, "check", "--project", project, "--endpoint", w.endpoint, "--no-credentials", "--source", " TPU ")
	equal(t, ok, false)
}

func TestWithNeitherSourceTheProjectIsInErrorUntilOneWorks(t *testing.T) {
	w := newWorld(t)
	gate := w.gate(apiIsOff(), "/")
	w.start().wantRaised("The Cloud TPU API is not enabled")
	w.feedIs("compute", "off")
	equal(t, w.countAt("/", "#attention > li"), 1)
	lacks(t, w.textAt("/", "#attention"), "Compute")
	eventually(t, "it is logged", func() bool { return strings.Contains(w.logs.String(), `"cannot read" source=tpu`) })
	lacks(t, w.logs.String(), "source=compute")
	gate.refusal.Store(nil)
	w.feedIs("tpu", "ok")
}

func TestAComputeOutageIsNamedAndLeavesReleasedFieldsAlone(t *testing.T) {
	w, box := newWorld(t, sim.Seed{Name: request("run")}), newInbox(t)
	w.policy = &access.Policy{Webhooks: []fleet.Webhook{{Name: "plain", URL: box.url}}}
	gate := w.gate(nil, "compute")
	w.start().synced()
	gate.refusal.Store(apiIsOff())
	w.feedIs("compute", "stale")
	w.wantRaised("lab (Compute Engine)")
	source := w.sources()[0]
	equal(t, []any{source.Stale, source.Error.Kind, source.Feeds["compute"].Error.Kind, w.find("run").Stale}, []any{false, "", "api-disabled", false})
	contains(t, w.do(http.MethodGet, "/metrics", "").body, `tpuboard_project_stale{project="lab"} 0`,
		`tpuboard_poll_errors_total{kind="api-disabled",project="lab"} 0`, `tpuboard_source_stale{project="lab",source="compute"} 1`)

	form := hiddenFields(w.page(w.page("/").Find("#attention .acknowledge").AttrOr("href", "")))
	form.Set("note", "on it")
	form.Set("for", "1d")
	equal(t, w.post("/acknowledge", form).status, http.StatusSeeOther)
	w.wantRaised("")
	contains(t, w.textAt("/", "#known"), "Compute Engine")

	told := func(count int) {
		eventually(t, "the webhook is told", func() bool {
			w.cloud.Advance(interval / 2)
			return len(box.events()) >= count
		})
	}
	told(1)
	gate.refusal.Store(nil)
	told(2)
	var events []string
	for _, message := range box.all() {
		events = append(events, message.Events[0].Event)
	}
	equal(t, events, []string{"source-unreadable", "source-readable"})
}

func TestASourceThatIsNoLongerNamedIsHiddenAndKept(t *testing.T) {
	w := newWorld(t)
	gate := w.gate(nil, "compute")
	w.start().synced()
	made := w.wantStatus(w.submit(computeCreate("vm")), "succeeded", "")
	listed := func() []string { return ids(get[list[item]](w.site, "/fleet").Items) }
	eventually(t, "the VM is listed", func() bool { return len(listed()) == 1 })

	w.stop()
	w.scope.Sources = []fleet.Source{fleet.TPUSource}
	w.start().synced()
	calls := gate.calls.Load()
	w.polls(2)
	equal(t, []int{len(listed()), len(w.sources()[0].Feeds), int(gate.calls.Load() - calls)}, []int{0, 1, 0})
	w.refused(object{"verb": "delete", "target": made.Target, "force": true}, http.StatusNotFound, "not-found")
	contains(t, w.try(computeCreate("another")).body, "--source")

	gate.refusal.Store(apiIsOff())
	w.scope.Sources = fleet.Sources()
	w.restart()
	equal(t, listed(), []string{"vm"})
}

func TestOneRefusedListLeavesNoRowsOfASourceThatIsOff(t *testing.T) {
	w := running(t)
	w.wantStatus(w.submit(computeCreate("vm")), "succeeded", "")
	w.stop()
	w.dbPath += "-afresh"
	w.gate(googleSays(http.StatusForbidden, "Required 'compute.instanceGroupManagers.list' permission"), "instanceGroupManagers")
	w.start().synced().feedIs("compute", "off")
	equal(t, len(get[list[item]](w.site, "/fleet").Items), 0)
}
