package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/sim"
)

func TestServeAgainstSimInAnotherProcess(t *testing.T) {
	t.Parallel()
	simulator := launch(t, nil, "sim", "--projects", "1", "--requests", "0")
	dashboard := launch(t, serviceAccountKey(t, http.StatusOK), "serve", "--project", "sim-project-1", "--endpoint", simulator.url, "--poll", "1s")
	b := openBrowser(t, dashboard.url)
	// A little faster than real time, and not so fast that a passing state goes unseen.
	b.whileWaiting = func() { simulator.do(http.MethodPost, "/control/advance", `{"by":"50ms"}`) }
	b.open("/login?token=" + dashboard.token)
	b.has("header [data-simulated]")
	journey(b, dashboard.site, simulator.url, "sim-project-1")
	must(t, dashboard.terminate())
}

func TestDemoIsOpenMarkedAndAlive(t *testing.T) {
	t.Parallel()
	demo := launch(t, nil, "demo")
	zones := map[string]bool{}
	all := demo.requests("limit=1000")
	for _, found := range all {
		zones[found.Zone] = true
	}
	if len(all) < 50 || len(all) > 70 || len(zones) != 8 || len(demo.sources()) != 3 {
		t.Errorf("%d requests in %d zones of %d projects", len(all), len(zones), len(demo.sources()))
	}
	for _, path := range []string{"/", "/nodes", "/new", "/activity"} {
		contains(t, demo.textAt(path, "header.top"), "Simulated")
	}
	demo.wantAt("/activity", preemptionEvent, "[data-to=ACTIVE]")
	must(t, demo.terminate())
	left, err := os.ReadDir(demo.command.Dir)
	must(t, err)
	equal(t, len(left), 0)
}

func TestCheckAndThePageNameEachCauseWithItsFix(t *testing.T) {
	cases := map[string]struct {
		key         int // the token endpoint's status; 0 for no key file
		project     string
		fault       *sim.Status
		title, fix  string
		sourcesKind string
	}{
		"missing credentials": {0, project, nil, "No Google credentials were found", "gcloud auth application-default login", "unauthenticated"},
		"revoked key":         {400, project, nil, "Google rejected the credentials", "gcloud auth application-default login", "unauthenticated"},
		"disabled API":        {200, project, sim.APIDisabled(project), "The Cloud TPU API is not enabled", "gcloud services enable tpu.googleapis.com --project=" + sim.ProjectNumber(project), "api-disabled"},
		"missing permission": {200, project, sim.PermissionDenied("tpu.nodes.list"), "A permission is missing",
			"gcloud projects add-iam-policy-binding lab --member=MEMBER --role=roles/tpu.viewer", "permission"},
		"wrong project": {200, "no-such-lab", nil, "Google does not know this project", "gcloud projects list", "not-found"},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			var env []string
			if c.key != 0 {
				env = serviceAccountKey(t, c.key)
			}
			if c.fault != nil {
				w.cloud.Inject(sim.Fault{Error: c.fault})
			}
			output, ok := run(t, env, "check", "--project", c.project, "--endpoint", w.endpoint)
			equal(t, ok, false)
			contains(t, output, c.title, c.fix)

			served := launch(t, env, "serve", "--project", c.project, "--endpoint", w.endpoint)
			eventually(t, "the failure is known", func() bool { return served.sources()[0].Error.Kind == c.sourcesKind })
			contains(t, served.textAt("/", "#attention"), c.title, c.fix)
			equal(t, served.textAt("/", "#total-running b"), "–")
		})
	}
}

func TestCheckPassesWithAKeyAndSendsItsToken(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("run"), Slices: 2})
	w.cloud.SetQuirks(sim.Quirks{RefuseWildcard: true})
	output, ok := run(t, serviceAccountKey(t, http.StatusOK), "check", "--project", project, "--endpoint", w.endpoint)
	equal(t, ok, true)
	contains(t, output, "lab: 1 request, 2 nodes (simulated)")
	for _, call := range w.cloud.Calls("") {
		equal(t, call.Authorization, "Bearer "+accessToken)
	}
}

func TestAKilledServerFinishesItsCreateOnceAndItsBackupOpens(t *testing.T) {
	w := newWorld(t)
	w.cloud.SetQuirks(sim.Quirks{IgnoreRequestID: true})
	args := []string{"serve", "--project", project, "--endpoint", w.endpoint, "--no-credentials", "--db", w.dbPath}
	first := launch(t, nil, args...)
	release := w.hold(sim.Fault{Method: "queuedResources.create", After: true})
	sent := first.submit(create("survivor"))
	eventually(t, "Google has the create", func() bool { return w.cloud.State(request("survivor")) != "" })

	output, ok := run(t, nil, args...)
	equal(t, ok, false)
	contains(t, output, "another tpuboard is using it")
	backup := filepath.Join(t.TempDir(), "copy.db")
	_, ok = run(t, nil, "backup", "--db", w.dbPath, backup)
	equal(t, ok, true)
	for _, path := range []string{w.dbPath, w.dbPath + "-wal", backup} {
		info, err := os.Stat(path)
		must(t, err)
		equal(t, info.Mode().Perm(), 0o600)
	}

	first.kill()
	release()
	w.cloud.Advance(time.Second)
	for _, db := range []string{w.dbPath, backup} {
		next := launch(t, nil, append(args[:len(args)-1], db)...)
		equal(t, next.token, first.token)
		eventually(t, "the create succeeds", func() bool { return next.action(sent.ID).Status == "succeeded" })
	}
	equal(t, len(w.cloud.Calls("queuedResources.create")), 1)
}

func TestAFlagBeatsTheEnvironmentWhichBeatsTheFile(t *testing.T) {
	w := newWorld(t)
	for _, id := range []string{"from-file", "from-env", "from-flag"} {
		w.cloud.AddProject(id)
	}
	file := writeFile(t, "config.yaml", "\ufeffProject: [' From-File ']\r\nno_credentials: yes\r\npoll: 1 minute\r\nendpoint: "+w.endpoint+"\r\n")
	check := func(env []string, args ...string) string {
		output, _ := run(t, env, append([]string{"check"}, args...)...)
		return strings.Fields(output)[1]
	}
	equal(t, check(nil, "--config", file), "from-file:")
	equal(t, check([]string{"TPUBOARD_CONFIG=" + file}), "from-file:")
	equal(t, check([]string{"TPUBOARD_PROJECT=from-env"}, "--config", file), "from-env:")
	equal(t, check([]string{"TPUBOARD_PROJECT=from-env"}, "--config", file, "--project", "from-flag"), "from-flag:")
}

func TestBadSettingsAreNamed(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		`unknown key "read-onyl"`: {"--config", writeFile(t, "c.yaml", "project: lab\nread-onyl: true\n")},
		"name a project":          {},
		"at least 1s":             {"--project", "lab", "--poll", "0.5s"},
		"has no unit":             {"--config", writeFile(t, "c.yaml", "project: lab\npoll: 10\n")},
		"in the clear":            {"--project", "lab", "--endpoint", "http://tpu.example"},
		"not a zone":              {"--project", "lab", "--zone", "us-east5"},
		"v2alpha1 or v2":          {"--project", "lab", "--api", "v1"},
	} {
		output, ok := run(t, nil, append([]string{"serve"}, args...)...)
		equal(t, ok, false)
		contains(t, output, want)
	}
}
