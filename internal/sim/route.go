package sim

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"tpuboard/internal/sim/compute"
)

// route is one API method. It has either read or change.
type route struct {
	method    string // discovery's short name
	pattern   string // the HTTP method and the path below the location
	params    string // its query parameters; a star marks those of v2alpha1 alone
	alphaOnly bool
	verb      string // in the metadata of its operation
	read      func(*call) ([]byte, *Status)
	change    func(*call) (*operation, *Status)
}

const methodReset = "queuedResources.reset"

func (s *Sim) routeTable() []route {
	const paging = "pageSize pageToken"
	return []route{
		{method: "locations.list", pattern: "GET ", params: paging + " filter extraLocationTypes", read: s.listLocations},
		{method: "acceleratorTypes.list", pattern: "GET acceleratorTypes", params: paging + " filter orderBy", read: s.listAcceleratorTypes},
		{method: "runtimeVersions.list", pattern: "GET runtimeVersions", params: paging + " filter orderBy", read: s.listRuntimeVersions},
		{method: "reservations.list", pattern: "GET reservations", params: paging, alphaOnly: true, read: s.listReservations},
		{method: "operations.list", pattern: "GET operations", params: paging + " filter returnPartialSuccess", read: s.listOperations},
		{method: "operations.get", pattern: "GET operations/*", read: s.getOperation},

		{method: "queuedResources.list", pattern: "GET queuedResources", params: paging, read: s.listRequests},
		{method: "queuedResources.get", pattern: "GET queuedResources/*", read: s.getRequest},
		{method: "queuedResources.create", pattern: "POST queuedResources", params: "queuedResourceId requestId", verb: "create", change: s.createRequest},
		{method: "queuedResources.delete", pattern: "DELETE queuedResources/*", params: "force requestId", verb: "delete", change: s.deleteRequest},
		{method: methodReset, pattern: "POST queuedResources/*:reset", verb: "update", change: s.resetRequest},
		{method: "queuedResources.getMaintenanceInfo", pattern: "GET queuedResources/*:getMaintenanceInfo", alphaOnly: true, read: s.getMaintenanceInfo},
		{
			method: "queuedResources.performMaintenanceQueuedResource", pattern: "POST queuedResources/*:performMaintenanceQueuedResource",
			alphaOnly: true, verb: "update", change: s.maintainRequest,
		},

		{method: "nodes.list", pattern: "GET nodes", params: paging, read: s.listNodes},
		{method: "nodes.get", pattern: "GET nodes/*", read: s.getNode},
		{method: methodGuestAttributes, pattern: "POST nodes/*:getGuestAttributes", read: s.getGuestAttributes},
		{method: "nodes.create", pattern: "POST nodes", params: "nodeId requestId*", verb: "create", change: s.createNode},
		{method: "nodes.delete", pattern: "DELETE nodes/*", params: "requestId*", verb: "delete", change: s.deleteNode},
		{method: "nodes.stop", pattern: "POST nodes/*:stop", verb: "update", change: s.stopNode},
		{method: "nodes.start", pattern: "POST nodes/*:start", verb: "update", change: s.startNode},
		{method: "nodes.performMaintenance", pattern: "POST nodes/*:performMaintenance", alphaOnly: true, verb: "update", change: s.maintainNode},
	}
}

// call is one API request on its way through the simulator.
type call struct {
	*route
	version                   version
	projectID, zone, kind, id string
	query                     url.Values
	body                      []byte
	userAgent                 string
	asked                     wireNode // what a create asked for
	record                    *loggedCall
	faults                    callFaults
	project                   *project
	site                      *site         // nil for a list of every zone
	compute                   *compute.Call // nil for a call to the TPU API
}

func (c *call) lists() bool {
	return strings.HasSuffix(c.method, ".list") || (c.compute != nil && c.compute.Lists())
}

func (c *call) changes() bool { return c.change != nil || (c.compute != nil && c.compute.Changes()) }

// match returns nil for a path that the API does not have.
func (s *Sim) match(r *http.Request) *call {
	// Ids may hold a percent sign, so split first and unescape exactly once.
	path, custom, _ := strings.Cut(r.URL.EscapedPath(), ":")
	if strings.Contains(custom, "/") { // The colon of a domain-scoped project id.
		path, custom = r.URL.EscapedPath(), ""
		if i := strings.LastIndexAny(path, ":/"); path[i] == ':' {
			path, custom = path[:i], path[i+1:]
		}
	}
	parts := strings.Split(strings.TrimPrefix(path, "/"), "/")
	if n := len(parts); n != 4 && n != 6 && n != 7 {
		return nil
	}
	if slices.Contains(parts, "") || parts[1] != "projects" || parts[3] != "locations" {
		return nil
	}
	var p [7]string
	for i, part := range parts {
		p[i], _ = url.PathUnescape(part) // EscapedPath is always well formed.
	}
	v, ok := map[string]version{stable.String(): stable, alpha.String(): alpha}[p[0]]
	if !ok {
		return nil
	}
	c := &call{version: v, projectID: p[2], zone: p[4], kind: p[5], id: p[6], query: r.URL.Query()}
	pattern := r.Method + " " + c.kind
	if c.id != "" {
		pattern += "/*"
	}
	if custom != "" {
		pattern += ":" + custom
	}
	i := slices.IndexFunc(s.routes, func(rt route) bool { return rt.pattern == pattern && (v == alpha || !rt.alphaOnly) })
	if i < 0 {
		return nil
	}
	c.route = &s.routes[i]
	if c.verb == "create" {
		c.id = c.query.Get(strings.TrimSuffix(c.kind, "s") + "Id")
	}
	return c
}

// name is what the call is about: a resource, or the parent of a list.
func (c *call) name() string {
	if c.compute != nil {
		return c.compute.Name()
	}
	name := "projects/" + c.projectID
	if c.zone != "" {
		name += "/locations/" + c.zone
	}
	if c.id != "" {
		name += "/" + c.kind + "/" + c.id
	}
	return name
}

func (c *call) forced() bool { return strings.EqualFold(c.query.Get("force"), "true") }

func (c *call) checkQuery() *Status {
	const common = " $.xgafv $alt access_token alt callback fields key oauth_token prettyPrint quotaUser uploadType upload_protocol"
	known := strings.Fields(c.params + common)
	for _, name := range slices.Sorted(maps.Keys(c.query)) {
		if !slices.Contains(known, name) && (c.version != alpha || !slices.Contains(known, name+"*")) {
			return badField("", fmt.Sprintf("Invalid JSON payload received. Unknown name %q: Cannot bind query parameter. "+
				"Field '%s' could not be found in request message.", name, name))
		}
	}
	return nil
}
