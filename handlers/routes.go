package handlers

import (
	"github.com/labstack/echo/v4"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

const (
	requestPath = "/queued-resources/:project/:zone/:id"
	nodePath    = "/nodes/:project/:zone/:id"
	// A regional group has its region for :zone.
	groupPath    = "/instance-groups/:project/:zone/:id"
	instancePath = "/instances/:project/:zone/:id"
	wallPath     = "/wall"
)

// resourcePaths are the pages of one resource, which all have the same routes below them.
func resourcePaths() []string { return []string{requestPath, nodePath, groupPath, instancePath} }

// routes gives each route the least role that it needs in some project. Handlers then check the project and the owner.
func (s *Server) routes() {
	e := s.echo
	e.GET("/healthz", health)
	e.GET("/readyz", s.ready)
	e.GET("/static/*", staticFile)
	e.GET("/login", s.signInPage)
	e.POST("/login", s.signInWithToken)
	e.GET("/login/start", s.redirectToProvider)
	e.GET(callbackPath, s.providerCallback)
	e.GET("/login/display", s.displayPage)
	e.POST("/login/display", s.signInDisplay)
	e.POST("/logout", s.signOut)

	viewer, researcher, admin := s.require(access.Viewer), s.require(access.Researcher), s.require(access.Admin)
	for path, build := range s.livePages() {
		e.GET(path, s.page(build), viewer)
	}
	e.GET("/events", s.stream, viewer)
	e.GET("/queued-resources.csv", s.export(fleet.Requests), viewer)
	e.GET("/fleet.csv", s.export(query.Fleet), viewer)
	e.GET("/nodes.csv", s.export(fleet.Nodes), viewer)
	e.GET("/activity.csv", s.exportActivity, viewer)
	for _, path := range []string{"/usage", "/capacity/use"} {
		e.GET(path, s.usagePage, viewer)
		e.GET(path+".csv", s.exportUsage, viewer)
	}
	e.GET("/usage/report", s.monthPage, viewer)
	e.GET("/history", s.historyPage, viewer)
	e.GET("/help", s.helpPage, viewer)
	e.GET("/help/:page", s.helpPage, viewer)
	e.POST("/recap/look", s.look, viewer)
	e.POST("/recap/dismiss", s.dismissRecap, viewer)
	e.GET("/account", s.accountPage, viewer)
	e.POST("/account/tokens", s.makeToken, viewer)
	e.POST("/account/tokens/:key/revoke", s.revokeToken, viewer)
	e.POST("/account/displays", s.makeDisplayLink, admin)

	e.GET("/get", s.getForm, researcher)
	e.POST("/get", s.postGet, researcher)
	e.POST("/get/preview", s.previewGet, researcher)
	e.GET("/new", s.createForm, researcher)
	e.POST("/new", s.create, researcher)
	e.POST("/new/preview", s.previewCreate, researcher)
	e.POST("/new/drafts", s.saveDraft, researcher)
	e.POST("/new/drafts/:id/delete", s.discardDraft, researcher)
	e.POST("/new/paste", s.paste, researcher)
	e.GET("/new/paste", func(c echo.Context) error { return goTo(c, "/new") }, researcher)
	e.GET("/templates", s.templatesPage, researcher)
	e.POST("/templates/new", s.nameTemplate, researcher)
	e.POST("/templates", s.saveTemplate, researcher)
	e.POST("/templates/:key/delete", s.deleteTemplate, researcher)
	e.POST("/bulk", s.previewBulk, researcher)
	e.POST("/bulk/selection", s.checkSelection, researcher)
	e.POST("/bulk/run", s.runBulk, researcher)
	e.GET("/reclaim", s.reclaim, researcher)
	e.POST("/reclaim", s.runReclaim, researcher)
	e.GET("/reclaim/progress", s.reclaimProgress, researcher)
	e.GET("/acknowledge", s.acknowledgeForm, researcher, s.leaveWithout("subject"))
	e.POST("/acknowledge", s.acknowledge, researcher)
	for _, path := range resourcePaths() {
		e.GET(path+"/parts/:part", s.partPage, viewer)
		e.GET(path+"/edit", s.editForm, researcher)
		e.POST(path+"/edit", s.edit, researcher)
		e.GET(path+"/lease", s.leaseForm, researcher)
		e.POST(path+"/lease", s.setLease, researcher)
		e.GET(path+"/:verb", s.confirmForm, researcher)
		e.POST(path+"/:verb", s.confirm, viewer) // actions refuses a viewer, and records what they tried
	}
	s.askRoutes()
	e.POST("/activity/:id/abandon", s.abandon, admin)

	for _, path := range []string{requestPath, groupPath, instancePath} {
		e.GET(path+"/keep-alive", s.keepAliveForm, researcher)
		e.POST(path+"/keep-alive", s.setKeepAlive, researcher)
	}
	e.GET(racePath+"/cancel", s.cancelRaceForm, researcher)
	e.POST(racePath+"/cancel", s.cancelRace, researcher)
	e.POST("/autopilot/rules/:id/stop", s.stopRule, researcher)
	e.POST("/autopilot/rules/:id/extend", s.extendLease, researcher)
	e.POST("/autopilot/rules/:id/arm", s.armJanitor, admin)
	e.GET("/autopilot/janitor", s.janitorForm, admin, s.leaveWithout("project"))
	e.POST("/autopilot/janitor", s.setJanitor, admin)
	e.POST("/autopilot/pause", s.pause, admin, s.requireAllProjects)
	e.POST("/autopilot/test", s.testWebhooks, admin, s.requireAllProjects)

	ruleRoutes(s, "/api/v1/keep-alives", fleet.KeepAliveRule, keepAliveAsJSON, s.apiKeepAlive)
	ruleRoutes(s, "/api/v1/leases", fleet.LeaseRule, leaseAsJSON, s.apiLease)
	ruleRoutes(s, "/api/v1/races", fleet.RaceRule, raceAsJSON, s.apiRace)
	e.GET("/metrics", s.metrics, viewer)
	e.GET("/api/v1/openapi.json", describeAPI, viewer)
	e.GET("/api/v1/queued-resources", s.apiRequests, viewer)
	e.GET("/api/v1/fleet", s.apiFleet, viewer)
	e.GET("/api/v1/fleet/projects/:project/locations/:zone/:collection/:id", s.apiFleetItem, viewer)
	e.GET("/api/v1/lookup", s.apiLookup, viewer)
	e.GET("/api/v1/ssh-config", s.apiSSHConfig, viewer)
	e.GET("/api/v1/nodes", s.apiNodes, viewer)
	e.GET("/api/v1/sources", s.apiSources, viewer)
	e.GET("/api/v1/capacity", s.apiCapacity, viewer)
	e.GET("/api/v1/options", s.apiOptions, viewer)
	e.GET("/api/v1/actions", s.apiActions, viewer)
	e.POST("/api/v1/actions", s.apiSubmit, viewer) // actions refuses a viewer, and records what they tried
	e.GET("/api/v1/actions/:id", s.apiAction, viewer)
	e.POST("/api/v1/actions/:id/abandon", s.apiAbandon, admin)
	e.POST("/api/v1/import", s.apiImport, researcher)
}

// Routes lists every route as "METHOD /path".
func (s *Server) Routes() []string {
	var routes []string
	for _, route := range s.echo.Routes() {
		routes = append(routes, route.Method+" "+route.Path)
	}
	return routes
}
