package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"tpuboard/handlers"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/internal/sim/compute"
)

// Who may use a route, from the least trusted. Each rank includes those before it, but a screen has only the wall.
const (
	anyone = iota
	screen
	viewer
	researcher
	owner
	admin
)

type trial struct {
	least int
	path  string // where it differs from the route's
	body  string
}

func routeTable(actionID, ruleID, leaseID, askID string) map[string]trial {
	request, lone := pageOf("owned"), "/nodes/lab/"+zone+"/owned-node"
	subject := "subject=" + url.QueryEscape(requestIn(project, zone, "owned"))
	table := map[string]trial{
		"GET /healthz": {}, "GET /readyz": {}, "GET /static/*": {path: "/static/app.js"}, "GET /login": {}, "POST /login": {body: "token=" + adminToken},
		"GET /login/start": {}, "GET /login/callback": {}, "GET /login/display": {}, "POST /login/display": {}, "POST /logout": {},

		"GET /wall": {least: screen}, "GET /events": {least: viewer, path: "/events?page=/not-live"},

		"GET /": {least: viewer}, "GET /nodes": {least: viewer}, "GET /activity": {least: viewer}, "GET /account": {least: viewer},
		"GET /queued-resources/:project/:zone/:id": {viewer, request, ""}, "GET /nodes/:project/:zone/:id": {viewer, lone, ""},
		"GET /queued-resources/:project/:zone/:id/parts/:part": {viewer, request + "/parts/raw", ""}, "GET /nodes/:project/:zone/:id/parts/:part": {viewer, lone + "/parts/workers", ""},
		"GET /queued-resources/:project/:zone/:id/problems": {viewer, request + "/problems", ""}, "GET /nodes/:project/:zone/:id/problems": {viewer, lone + "/problems", ""},
		"GET /queued-resources.csv": {least: viewer}, "GET /nodes.csv": {least: viewer}, "GET /activity.csv": {least: viewer},
		"GET /capacity": {least: viewer}, "GET /capacity/waits": {least: viewer}, "GET /capacity/use": {least: viewer}, "GET /capacity/use.csv": {least: viewer},
		"GET /usage": {least: viewer}, "GET /usage.csv": {least: viewer}, "GET /usage/report": {least: viewer},
		"GET /history": {least: viewer}, "GET /api/v1/capacity": {least: viewer}, "GET /reclaim": {least: researcher}, "POST /reclaim": {least: researcher},
		"GET /api/v1/options": {least: viewer}, "GET /settings": {least: admin},
		"POST /recap/look": {least: viewer}, "GET /reclaim/progress": {least: researcher},
		"POST /recap/dismiss": {least: viewer}, "POST /account/tokens": {least: viewer}, "POST /account/tokens/:key/revoke": {viewer, "/account/tokens/0/revoke", ""},
		"GET /api/v1/queued-resources": {least: viewer}, "GET /api/v1/nodes": {least: viewer}, "GET /api/v1/sources": {least: viewer},
		"GET /api/v1/actions": {least: viewer}, "GET /api/v1/actions/:id": {viewer, "/api/v1/actions/" + actionID, ""},

		"GET /new": {least: researcher}, "POST /new": {least: researcher}, "POST /new/preview": {least: researcher}, "POST /new/paste": {least: researcher},
		"GET /get": {least: researcher}, "POST /get": {least: researcher}, "POST /get/preview": {least: researcher},
		"POST /new/drafts": {least: researcher}, "POST /new/drafts/:id/delete": {least: researcher},
		"GET /templates": {least: researcher}, "POST /templates/new": {least: researcher}, "POST /templates": {least: researcher},
		"POST /bulk": {least: researcher}, "POST /bulk/run": {least: researcher}, "POST /api/v1/import": {least: researcher},
		"GET /queued-resources/:project/:zone/:id/:verb": {researcher, request + "/reset", ""}, "GET /nodes/:project/:zone/:id/:verb": {researcher, lone + "/stop", ""},

		"POST /queued-resources/:project/:zone/:id/:verb": {owner, request + "/delete", "create_time="}, "POST /nodes/:project/:zone/:id/:verb": {owner, lone + "/stop", "create_time="},
		"GET /queued-resources/:project/:zone/:id/edit": {owner, request + "/edit", ""}, "POST /queued-resources/:project/:zone/:id/edit": {owner, request + "/edit", ""},
		"GET /nodes/:project/:zone/:id/edit": {owner, lone + "/edit", ""}, "POST /nodes/:project/:zone/:id/edit": {owner, lone + "/edit", ""},
		"GET /acknowledge": {owner, "/acknowledge?" + subject, ""}, "POST /acknowledge": {owner, "", subject},
		"POST /templates/:key/delete": {owner, "/templates/1/delete", ""},
		"POST /api/v1/actions":        {owner, "", fmt.Sprintf(`{"verb":"requeue","target":%q}`, requestIn(project, zone, "owned"))},

		"POST /activity/:id/abandon": {admin, "/activity/" + actionID + "/abandon", ""}, "POST /api/v1/actions/:id/abandon": {admin, "/api/v1/actions/" + actionID + "/abandon", ""},
		"GET /metrics": {least: viewer}, "GET /api/v1/openapi.json": {least: viewer},
		"GET /autopilot": {least: viewer}, "GET /api/v1/keep-alives": {least: viewer}, "GET /api/v1/races": {least: viewer},
		"GET /api/v1/keep-alives/:id": {least: viewer}, "GET /api/v1/races/:id": {least: viewer}, "GET /new/paste": {least: researcher},
		"POST /bulk/selection": {least: researcher},
		"POST /api/v1/races":   {least: researcher}, "DELETE /api/v1/races/:id": {least: researcher},
		"GET /queued-resources/:project/:zone/:id/keep-alive": {owner, request + "/keep-alive", ""}, "POST /queued-resources/:project/:zone/:id/keep-alive": {owner, request + "/keep-alive", ""},
		"POST /api/v1/keep-alives":       {owner, "", fmt.Sprintf(`{"target":%q}`, requestIn(project, zone, "owned"))},
		"POST /autopilot/rules/:id/stop": {owner, "/autopilot/rules/" + ruleID + "/stop", ""}, "DELETE /api/v1/keep-alives/:id": {owner, "/api/v1/keep-alives/" + ruleID, ""},
		"POST /autopilot/rules/:id/arm": {least: admin}, "GET /autopilot/janitor": {least: admin}, "POST /autopilot/janitor": {least: admin},

		"GET /api/v1/leases": {least: viewer}, "GET /api/v1/leases/:id": {viewer, "/api/v1/leases/" + leaseID, ""},
		"POST /api/v1/leases": {owner, "", fmt.Sprintf(`{"target":%q}`, requestIn(project, zone, "owned"))}, "DELETE /api/v1/leases/:id": {owner, "/api/v1/leases/" + leaseID, ""},
		"GET /queued-resources/:project/:zone/:id/lease": {owner, request + "/lease", ""}, "POST /queued-resources/:project/:zone/:id/lease": {owner, request + "/lease", ""},
		"GET /nodes/:project/:zone/:id/lease": {owner, lone + "/lease", ""}, "POST /nodes/:project/:zone/:id/lease": {owner, lone + "/lease", ""},
		"POST /autopilot/rules/:id/extend": {owner, "/autopilot/rules/" + leaseID + "/extend", ""},

		"GET /help": {least: viewer}, "GET /help/:page": {viewer, "/help/get-started", ""},

		"GET /races/:id": {least: viewer}, "GET /races/:id/cancel": {least: researcher}, "POST /races/:id/cancel": {least: researcher},

		"POST /autopilot/pause": {least: admin}, "POST /autopilot/test": {least: admin},
		"POST /account/displays": {least: admin},
		"GET /fleet.csv":         {least: viewer}, "GET /api/v1/fleet": {least: viewer},
		"GET /api/v1/lookup": {viewer, "/api/v1/lookup?name=owned", ""}, "GET /api/v1/ssh-config": {least: viewer},
		"GET /api/v1/fleet/projects/:project/locations/:zone/:collection/:id": {viewer, "/api/v1/fleet/" + requestIn(project, zone, "owned"), ""},
	}
	maps.Copy(table, askRoutes(askID))
	// A group and a VM have every route that a request has.
	for route, tried := range maps.Clone(table) {
		for _, section := range []string{"/instance-groups/", "/instances/"} {
			if strings.Contains(route, " /queued-resources/") {
				table[strings.Replace(route, "/queued-resources/", section, 1)] = trial{tried.least, strings.Replace(tried.path, "/queued-resources/", section, 1), tried.body}
			}
		}
	}
	return table
}

func TestEveryRouteAsEveryRole(t *testing.T) {
	m := newTeam(t, sim.Seed{Name: request("owned")}, sim.Seed{Name: node("owned-node")})
	m.shows(compute.Seed{Name: shownGroup("owned")}, compute.Seed{Name: shownVM("owned")})
	kept := decode[rule](t, m.postJSON("/keep-alives", object{"target": request("owned")}), http.StatusCreated)
	leased := decode[rule](t, m.postJSON("/leases", object{"target": request("owned"), "until": "30d"}), http.StatusCreated)
	table := routeTable(m.wantStatus(m.submit(create("made")), "succeeded", "").ID, kept.ID, leased.ID, m.asks("owned", "please").ID)
	server, err := handlers.New(context.Background(), handlers.Options{Store: m.db, Log: slog.Default()})
	must(t, err)
	routes := server.Routes()
	for _, route := range routes {
		if _, listed := table[route]; !listed {
			t.Errorf("the table lacks %s", route)
		}
	}
	equal(t, len(table), len(routes))
	m.as(anOwner).post("/templates", url.Values{"template_name": {"theirs"}, "project": {project}})

	former := m.as("former@lab.example")
	policy := teamPolicy()
	policy.Grants[1].Who = []string{anOwner, aResearcher}
	m.db.SetPolicy(policy)
	callers := []struct {
		name string
		rank int
		site site
	}{
		{"nobody", anyone, site{t: t, url: m.url}}, {"a former member", anyone, former}, {"a screen", screen, m.screen(m.as(anAdmin).secretFrom("/account/displays"))},
		{"a viewer", viewer, m.as(aViewer)}, {"a researcher", researcher, m.as(aResearcher)}, {"the owner", owner, m.as(anOwner)}, {"an admin", admin, m.as(anAdmin)},
	}
	// Signing out comes last, as it ends the session that the other trials need.
	routes = append(slices.DeleteFunc(routes, func(route string) bool { return route == "POST /logout" }), "POST /logout")
	for _, who := range callers {
		for _, route := range routes {
			method, path, _ := strings.Cut(route, " ")
			trial := table[route]
			if trial.path != "" {
				path = trial.path
			}
			answer := who.site.do(method, path, trial.body, "Content-Type", "application/x-www-form-urlencoded")
			refused := answer.status == http.StatusForbidden || !strings.HasPrefix(path, "/log") &&
				(answer.status == http.StatusUnauthorized || strings.HasPrefix(answer.header.Get("Location"), "/login"))
			if refused != (who.rank < trial.least) || answer.status >= 500 {
				t.Errorf("%s as %s: status %d", route, who.name, answer.status)
			}
		}
	}
	equal(t, len(m.actions()), 1)
}

func TestAProjectLimitHoldsEverywhere(t *testing.T) {
	theirs := requestIn(nextDoor, zone, "theirs")
	m := newTeam(t, sim.Seed{Name: request("hush"), Type: "v6e-64", Labels: map[string]string{"owner": "hushed-team"}}, sim.Seed{Name: theirs},
		sim.Seed{Name: request("hush-gone"), State: "FAILED"})
	m.shows(compute.Seed{Name: shownGroup("hush")})
	neighbour := m.as(aNeighbour)
	screen := m.screen(neighbour.secretFrom("/account/displays"))
	stream, _ := neighbour.follow("/")
	m.post("/templates", url.Values{"template_name": {"hush-template"}, "project": {project}})
	deleted := m.wantStatus(m.submit(verb("delete", request("hush-gone"))), "succeeded", "")
	m.cloud.SetQuota(project, zone, "v6e", "on-demand", 0)
	asked := m.asks("hush", "hush-message")
	kept := decode[rule](t, m.postJSON("/keep-alives", object{"target": request("hush")}), http.StatusCreated)
	leased := decode[rule](t, m.postJSON("/leases", object{"target": request("hush"), "until": "30d"}), http.StatusCreated)
	m.wantStatus(m.submit(create("hush-failed")), "failed", "quota")
	must(t, m.cloud.AddSymptom(node("hush"), 0, "OUT_OF_MEMORY", ""))
	m.polls(2)
	must(t, m.cloud.AddSymptom(fleet.Location(nextDoor, zone)+"/nodes/theirs", 0, "LOW_MEMORY", ""))
	eventually(t, "their own news arrives", func() bool { return strings.Contains(stream.String(), "Low memory") })

	seen := stream.String() + screen.do(http.MethodGet, "/wall", "").body
	for _, path := range []string{
		"/", "/?project=lab", "/nodes", "/activity", "/activity?project=lab", "/wall", "/new", "/templates", "/queued-resources.csv", "/nodes.csv", "/activity.csv",
		"/api/v1/queued-resources?deleted=true", "/api/v1/nodes?deleted=true", "/api/v1/actions", "/api/v1/sources",
		"/capacity", "/capacity?project=lab", "/capacity/waits", "/capacity/use", "/capacity/use.csv", "/usage?by=project", "/usage.csv?group=project", "/usage/report", "/history", "/reclaim", "/api/v1/capacity", "/api/v1/options?chips=64",
		"/fleet.csv", "/api/v1/fleet?deleted=true", "/metrics", "/autopilot", "/api/v1/keep-alives", "/api/v1/races", "/api/v1/leases", "/asks", "/api/v1/asks",
	} {
		equal(t, neighbour.status(path), http.StatusOK)
		seen += neighbour.do(http.MethodGet, path, "").body
	}
	lacks(t, seen, "hush", "Out of memory", `"project":"lab"`, `project="lab"`)
	equal(t, neighbour.textAt("/", "#total-running b"), "8")
	equal(t, len(neighbour.requests("q=hush")), 0)
	equal(t, get[list[action]](neighbour, "/actions").Total, 0)
	lacks(t, neighbour.textAt("/?open=lab/"+zone+"/hush", "#pane"), "v6e-64")
	for _, path := range []string{shownGroupPage("hush"), "/api/v1/fleet/" + shownGroup("hush"), pageOf("hush"), pageOf("hush") + "/parts/raw", pageOf("hush") + "/problems", pageOf("hush") + "/delete", pageOf("hush") + "/edit", "/new?clone=lab/" + zone + "/hush", "/new?template=1", "/api/v1/actions/" + deleted.ID, "/api/v1/keep-alives/" + kept.ID, "/api/v1/leases/" + leased.ID} {
		equal(t, neighbour.status(path), http.StatusNotFound)
	}
	for _, path := range []string{pageOf("hush") + "/ask", "/asks/" + asked.ID + "/keep", "/api/v1/asks/" + asked.ID} {
		equal(t, neighbour.status(path), http.StatusNotFound)
	}
	equal(t, neighbour.post("/autopilot/pause", nil).status, http.StatusForbidden)
	neighbour.refused(forceDelete("hush"), http.StatusNotFound, "not-found")
	neighbour.refused(create("hush"), http.StatusForbidden, "permission")
	m.wantStatus(neighbour.submit(verb("reset", theirs)), "succeeded", "")
}
