package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
)

// editable is a server whose config file a test rewrites.
type editable struct {
	*process
	file, fixed string
}

func serveEditable(w *world, env []string, fixed, rest string, flags ...string) *editable {
	fixed = fmt.Sprintf("endpoint: %s\nno-credentials: true\n%s", w.endpoint, fixed)
	file := writeFile(w.t, "config.yaml", fixed+rest)
	return &editable{launch(w.t, env, append([]string{"serve", "--config", file}, flags...)...), file, fixed}
}

func (e *editable) edit(rest string) { must(e.t, os.WriteFile(e.file, []byte(e.fixed+rest), 0o600)) }

func (s site) awaitAt(path, selector string) {
	s.t.Helper()
	eventually(s.t, path+" has "+selector, func() bool { return s.countAt(path, selector) > 0 })
}

func TestSettingsSayWhereEachValueCameFromAndWhatNeedsARestart(t *testing.T) {
	w := newWorld(t)
	const hook = "webhooks:\n- {name: chat, format: json, url: 'http://127.0.0.1:1/hunter1', secret: hunter2}\n"
	s := serveEditable(w, []string{"TPUBOARD_IDLE_AFTER=3h"}, "project: lab\nidle-after: 1h\nlisten: ':9'\niap-keys: https://me:hunter3@keys.example/hunter4?key=hunter5\n", "admin-token: hunter6\n"+hook)
	s.awaitAt("/settings", "#setting-idle-after[data-origin=environment] [data-ignored]")
	contains(t, s.textAt("/settings", "#setting-idle-after"), "3h", "TPUBOARD_IDLE_AFTER wins", "1h")
	s.wantAt("/settings", "#setting-listen[data-origin=flag] [data-ignored]", "#setting-project[data-origin=file]", "#setting-poll[data-origin=default]", "#section-webhooks")
	contains(t, s.textAt("/settings", "#database-size"), " MB")
	equal(t, s.countAt("/settings", "#restart-needed"), 0)

	stream, _ := s.follow("/settings")
	s.edit("admin-token: hunter7\npoll: 30s\n" + hook)
	eventually(t, "the open page asks for a restart", func() bool { return strings.Contains(stream.String(), "Restart tpuboard to apply 2 changes") })
	contains(t, s.textAt("/settings", "#setting-poll"), "10s", "After a restart: 30s")
	eventually(t, "the log says so", func() bool { return strings.Contains(s.output.String(), `needs a restart" setting=admin-token`) })

	s.edit("poll: soon\ncontact: the desk\n")
	s.awaitAt("/", "[data-config-fault] a[href='/settings']")
	contains(t, s.textAt("/settings", "#settings-fault"), "would stop the next restart", "poll")
	contains(t, s.textAt("/settings", "#section-contact"), "the desk")
	lacks(t, stream.String()+s.body("/settings")+s.output.String(), "hunter")
}

func TestSettingsMergeOneCauseAndShowAnAdminOnlyTheirProjects(t *testing.T) {
	w, provider := newWorld(t), startProvider(t)
	w.cloud.AddProject("hush")
	w.cloud.Inject(sim.Fault{API: sim.LoggingAPI, Error: sim.PermissionDenied("logging.logEntries.list")})
	s := serveEditable(w, nil, fmt.Sprintf("project: [lab, hush]\npoll: 1s\noidc-issuer: %s\noidc-client-id: %q\noidc-client-secret: %q\n", provider.Issuer(), provider.ClientID, provider.ClientSecret),
		fmt.Sprintf("roles:\n- {role: admin, who: %s}\n- {role: admin, who: %s, projects: lab}\n- {role: researcher, who: %s, projects: hush}\ngrants:\n- {project: hush}\n", anAdmin, aNeighbour, aResearcher))
	admin, limited, researcher := signInAs(s.site, provider, anAdmin), signInAs(s.site, provider, aNeighbour), signInAs(s.site, provider, aResearcher)
	eventually(t, "logs are off in both", func() bool { return admin.countAt("/settings", "[data-source=logs][data-state=off]") == 2 })
	equal(t, admin.countAt("/settings", "[data-fix]"), 1)
	contains(t, admin.textAt("/settings", "[data-fix=logs] .command pre"), "add-iam-policy-binding lab", "add-iam-policy-binding hush")
	admin.wantAt("/settings", "[data-left-out=metrics]", "[data-project=hush] [data-source=tpu][data-state=on]", "#section-grants")
	lacks(t, admin.body("/settings"), provider.ClientSecret)

	limited.wantAt("/settings", "[data-fix=logs]", "#setting-poll", "#section-roles")
	lacks(t, limited.body("/settings"), "hush", aResearcher, "database-size", "oidc", s.file)
	equal(t, researcher.status("/settings"), http.StatusForbidden)
	equal(t, researcher.status("/events?page=/settings"), http.StatusForbidden)
}

func TestProjectsReloadFromTheFile(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("first"), Type: "v6e-8", State: "ACTIVE"})
	w.cloud.AddProject("second")
	w.put(sim.Seed{Name: requestIn("second", zone, "newcomer"), Type: "v6e-8", State: "ACTIVE"})
	s := serveEditable(w, nil, "poll: 1s\nsource: [tpu, compute, logs, metrics]\n", "project: lab\n")
	eventually(t, "lab is read", s.sees("first", "ACTIVE"))

	s.edit("project: [lab, Second]\n")
	eventually(t, "all four sources of the new project are read", func() bool { return s.countAt("/settings", "[data-project=second] [data-state=on]") == 4 })
	equal(t, s.find("newcomer").State, "ACTIVE")
	contains(t, s.body("/activity"), "Changed the watched projects from lab to lab, second")

	s.edit("project: second\n")
	eventually(t, "lab has gone", s.sees("first", ""))
	lacks(t, s.body("/metrics"), `"lab"`)
	equal(t, s.countAt("/settings", "[data-project=lab]"), 0)
	equal(t, s.countAt("/settings", "#restart-needed"), 0)
}

func TestARemovedProjectIsLeftAloneAndComesBackAsItWas(t *testing.T) {
	w := newWorld(t, sim.Seed{Name: request("kept"), Type: "v6e-8", Tier: "spot"})
	w.cloud.AddProject("second")
	w.start().synced()
	decode[object](t, w.postJSON("/keep-alives", object{"target": request("kept")}), http.StatusCreated)
	release := w.hold(sim.Fault{Method: "operations.get"})
	begun := w.submit(create("begun"))
	eventually(t, "the create is sent", func() bool { return w.action(begun.ID).Operation != "" })

	must(t, w.db.Watch(t.Context(), []string{"second"}, nil))
	release()
	w.polls(3)
	labCalls := func() (n int) {
		for _, call := range w.cloud.Calls("") {
			n += fleet.CountTrue(strings.HasPrefix(call.Name, "projects/lab"))
		}
		return n
	}
	before := labCalls()
	must(t, w.cloud.Preempt(request("kept")))
	w.cloud.Advance(10 * fleet.UsePeriod)
	w.polls(5)
	equal(t, labCalls(), before)
	for _, path := range []string{"/", "/activity", "/autopilot", "/capacity", "/wall", "/metrics", "/api/v1/fleet", "/api/v1/actions", "/api/v1/keep-alives"} {
		lacks(t, w.body(path), "begun", "/kept", ">kept<")
	}

	must(t, w.db.Watch(t.Context(), []string{"second", project}, nil))
	w.wantStatus(begun, "succeeded", "")
	eventually(t, "it is read again", w.sees("kept", "SUSPENDED"))
	w.cloud.Advance(fleet.UsePeriod) // past the keep-alive's grace
	w.until("the keep-alive requeues", func() bool { return w.applied("queuedResources.create") == 2 })
}

func TestARaceWaitsForItsOnlyZoneAndForItsWinnersProject(t *testing.T) {
	w := newWorld(t)
	w.scope.Projects = []string{project, "second"}
	w.cloud.AddProject("second")
	w.cloud.SetCapacity(zone, "v6e", 0)
	w.cloud.SetCapacity(otherZone, "v6e", 0)
	w.start().synced()
	winner := requestIn("second", otherZone, "run")
	entrants := []object{{"target": request("run"), "spec": spec("v6e-8")}, {"target": winner, "spec": spec("v6e-8")}}
	race := decode[raceOfOptions](t, w.postJSON("/races", object{"again": true, "entrants": entrants}), http.StatusCreated)
	reaches := func(what string, condition func() bool) {
		t.Helper()
		w.until(what, func() bool { race = get[raceOfOptions](w.site, "/races/"+race.ID); return condition() })
	}
	away := func(projects, zones []string) {
		must(t, w.db.Watch(t.Context(), projects, zones))
		w.polls(4)
		lacks(t, w.body("/api/v1/fleet"), winner)
		must(t, w.db.Watch(t.Context(), w.scope.Projects, nil))
	}
	reaches("both wait", func() bool { return race.Entrants[0].Status == "waiting" && race.Entrants[1].Status == "waiting" })
	away(w.scope.Projects, []string{"us-central2-b"})
	w.cloud.SetCapacity(otherZone, "v6e", 8)
	reaches("it is won", func() bool { return race.Winner == winner && race.Reason == "watching" })

	away([]string{project}, nil)
	must(t, w.cloud.Preempt(winner))
	reaches("it races again", func() bool { return race.Round == 2 })
}
