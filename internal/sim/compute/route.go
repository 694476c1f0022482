package compute

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// route is one API method. It has either read or change.
type route struct {
	method  string // discovery's id, less "compute."
	pattern string // the HTTP method and the path below the project, with a star for each name
	params  string // its query parameters
	read    func(*Engine, *Call) ([]byte, *Error)
	change  func(*Engine, *Call) (*operation, *Error)
}

const (
	paging = "filter maxResults orderBy pageToken returnPartialSuccess"

	// MethodQuota is Service Usage's list of Compute Engine's quotas.
	MethodQuota = "compute.consumerQuotaMetrics.list"
)

var routes = routeTable()

func routeTable() (table []route) {
	read := func(method, pattern, params string, f func(*Engine, *Call) ([]byte, *Error)) {
		table = append(table, route{method: method, pattern: pattern, params: params, read: f})
	}
	change := func(method, pattern, params string, f func(*Engine, *Call) (*operation, *Error)) {
		table = append(table, route{method: method, pattern: pattern, params: "requestId " + params, change: f})
	}
	for name, path := range map[string]string{
		kindVMs: "zones/*/instances", kindGroups: "zones/*/instanceGroupManagers", "regionInstanceGroupManagers": "regions/*/instanceGroupManagers",
		kindTemplates: "global/instanceTemplates", "regionInstanceTemplates": "regions/*/instanceTemplates", kindPolicies: "regions/*/resourcePolicies",
		"zoneOperations": "zones/*/operations", "regionOperations": "regions/*/operations", "globalOperations": "global/operations",
		kindReservations: "zones/*/reservations", kindFuture: "zones/*/futureReservations", kindMachineTypes: "zones/*/machineTypes",
		"autoscalers": "zones/*/autoscalers", "regionAutoscalers": "regions/*/autoscalers",
	} {
		read(name+".list", "GET "+path, paging, (*Engine).list)
		read(name+".get", "GET "+path+"/*", "", (*Engine).get)
		if !strings.HasPrefix(name, "region") && name != "zoneOperations" {
			read(name+".aggregatedList", "GET aggregated/"+lastPart(path), paging+" includeAllScopes", (*Engine).aggregatedList)
		}
		switch lastPart(path) {
		case kindOperations:
			read(name+".wait", "POST "+path+"/*/wait", "", (*Engine).get)
		case kindTemplates:
			change(name+".insert", "POST "+path, "", (*Engine).insertTemplate)
			change(name+".delete", "DELETE "+path+"/*", "", (*Engine).deletePart)
		case kindGroups:
			change(name+".insert", "POST "+path, "", (*Engine).insertGroup)
			change(name+".delete", "DELETE "+path+"/*", "noGracefulShutdown", (*Engine).deleteGroup)
			change(name+".resize", "POST "+path+"/*/resize", "size", (*Engine).resizeGroup)
			read(name+".listManagedInstances", "POST "+path+"/*/listManagedInstances", paging, (*Engine).listMembers)
			requests := strings.TrimSuffix(name, "s") + "ResizeRequests"
			read(requests+".list", "GET "+path+"/*/resizeRequests", paging, (*Engine).listResizeRequests)
			change(requests+".insert", "POST "+path+"/*/resizeRequests", "", (*Engine).insertResizeRequest)
		}
	}
	change("resourcePolicies.insert", "POST regions/*/resourcePolicies", "", (*Engine).insertPolicy)
	change("resourcePolicies.delete", "DELETE regions/*/resourcePolicies/*", "", (*Engine).deletePart)
	change("instances.insert", "POST zones/*/instances", "", (*Engine).insertVM)
	change("instances.delete", "DELETE zones/*/instances/*", "noGracefulShutdown", (*Engine).deleteVM)
	change("instances.reset", "POST zones/*/instances/*/reset", "", (*Engine).resetVM)
	change("instances.performMaintenance", "POST zones/*/instances/*/performMaintenance", "", (*Engine).maintainVM)
	for _, verb := range []string{"start", "stop", "suspend"} {
		change("instances."+verb, "POST zones/*/instances/*/"+verb, "discardLocalSsd noGracefulShutdown", (*Engine).refusePowerChange)
	}
	read("projects.get", "GET ", "", (*Engine).getProject)
	read("zones.list", "GET zones", paging, (*Engine).listPlaces)
	read("regions.list", "GET regions", paging, (*Engine).listPlaces)
	read("zones.get", "GET zones/*", "", (*Engine).getPlace)
	read("regions.get", "GET regions/*", "", (*Engine).getPlace)
	read("images.getFromFamily", "GET global/images/*/*", "", (*Engine).getImage)
	read("images.get", "GET global/images/*", "", (*Engine).getImage)
	read("imageFamilyViews.get", "GET zones/*/imageFamilyViews/*", "", (*Engine).getImage)
	read(strings.TrimPrefix(MethodQuota, "compute."), "", "pageSize pageToken view", (*Engine).listQuotas)
	return table
}

// Methods returns the id of each method, such as compute.instances.insert.
func Methods() (ids []string) {
	for _, r := range routes {
		ids = append(ids, "compute."+r.method)
	}
	slices.Sort(ids)
	return ids
}

// Call is one API request.
type Call struct {
	Project string // the host replaces a number with the id
	Query   url.Values

	// The faults that the engine plays. The host plays the rest.
	FailOperation *Error
	RepeatToken   bool
	Omit          []string

	Applied bool // set by Answer: it changed something

	route          *route
	path, kind, id string // path is the scope's
	version        string
	body           []byte
	scope          *scope
	mask           mask
}

// Match returns nil for a request that is not Compute Engine's.
func Match(r *http.Request, body []byte) *Call {
	c := &Call{Query: r.URL.Query(), version: r.Header.Get("X-Goog-Api-Version"), body: body}
	c.version = cmp.Or(c.version, c.Query.Get("$apiVersion"))
	parts, pattern := strings.Split(r.URL.Path, "/"), ""
	switch {
	case len(parts) < 5 || slices.Contains(parts[1:], ""):
		return nil
	case r.Method+" "+r.URL.Path == "GET /v1beta1/projects/"+parts[3]+"/services/compute.googleapis.com/consumerQuotaMetrics":
		c.Project = parts[3]
	case strings.HasPrefix(r.URL.Path, "/compute/v1/projects/"):
		c.Project, pattern = parts[4], r.Method+" "+c.parsePath(parts[5:])
	default:
		return nil
	}
	i := slices.IndexFunc(routes, func(rt route) bool { return rt.pattern == pattern })
	if i < 0 {
		return nil
	}
	c.route = &routes[i]
	if c.Changes() && c.id == "" {
		var named struct{ Name string }
		_ = json.Unmarshal(body, &named) // A bad body is refused later.
		c.id = named.Name
	}
	return c
}

// parsePath notes the scope, the kind and the id, and returns the path's pattern.
func (c *Call) parsePath(parts []string) string {
	var rest []string
	switch {
	case len(parts) < 2:
		c.kind = strings.Join(parts, "")
		return c.kind
	case parts[0] == global:
		c.path, rest = global, parts[1:]
	case parts[0] == "aggregated":
		rest = parts[1:]
	default:
		c.path, rest = parts[0]+"/"+parts[1], parts[2:]
		parts[1] = "*"
	}
	if len(rest) > 0 {
		c.kind = rest[0]
	}
	if len(rest) > 1 {
		c.id, rest[1] = rest[1], "*"
	}
	if len(rest) > 2 && c.kind == "images" && c.id == "family" {
		c.id, rest[2] = rest[2], "*"
	}
	return strings.Join(parts, "/")
}

// Method is discovery's id, such as compute.instances.insert.
func (c *Call) Method() string { return "compute." + c.route.method }

func (c *Call) verb() string { return c.route.method[strings.IndexByte(c.route.method, '.')+1:] }

// Location is the zone, the region or "global". An aggregated list has none.
func (c *Call) Location() string { return lastPart(c.path) }

// Changes reports whether the call answers with an operation of its own.
func (c *Call) Changes() bool { return c.route.change != nil }

// Lists reports whether the reply is a page.
func (c *Call) Lists() bool { return strings.Contains(c.route.params, "pageToken") }

// Public reports whether the call reads an image, whose project need not be a simulated one.
func (c *Call) Public() bool { return strings.HasPrefix(c.kind, "image") }

// Permission is the one that the call needs.
func (c *Call) Permission() string {
	verb := map[string]string{"insert": "create", "aggregatedList": "list", "resize": "update", "wait": "get", "listManagedInstances": "list"}[c.verb()]
	collection, _, _ := strings.Cut(c.route.method, ".")
	if c.kind != "" && c.kind != kindOperations {
		collection = c.kind
	}
	return "compute." + collection + "." + cmp.Or(verb, c.verb())
}

// Name is what the call is about: a resource, or the parent of a list.
func (c *Call) Name() string {
	name := "projects/" + c.Project
	if c.path != "" {
		name += "/locations/" + c.Location()
	}
	if c.id != "" {
		name += "/" + c.kind + "/" + c.id
	}
	return name
}

func (c *Call) relative() string { return c.scope.relative() + "/" + c.kind + "/" + c.id }

// partialByDefault is true from the version that dropped returnPartialSuccess.
func (c *Call) partialByDefault() bool { return c.version >= "2026-09-01" }

func (c *Call) checkQuery() *Error {
	known := strings.Fields(c.route.params + " $.xgafv $alt $apiVersion access_token alt callback fields key oauth_token prettyPrint quotaUser userIp")
	for _, name := range slices.Sorted(maps.Keys(c.Query)) {
		if !slices.Contains(known, name) || (name == "returnPartialSuccess" && c.partialByDefault()) {
			return failure(http.StatusBadRequest, "invalid", "", "Invalid JSON payload received. Unknown name %q: Cannot bind query parameter.", name)
		}
	}
	var ok bool
	c.mask, ok = parseMask(c.Query.Get("fields"))
	if !ok {
		return failure(http.StatusBadRequest, "invalidParameter", "", "Invalid field selection %s", c.Query.Get("fields"))
	}
	return nil
}

// Answer carries out a call to a project that exists. The host holds the lock.
func (e *Engine) Answer(c *Call) ([]byte, *Error) {
	if refusal := c.checkQuery(); refusal != nil {
		return nil, refusal
	}
	if c.Public() {
		return c.route.read(e, c)
	}
	if refusal := cmp.Or(e.checkRate(c), e.locate(c)); refusal != nil {
		return nil, refusal
	}
	if !c.Changes() {
		return c.route.read(e, c)
	}
	e.revision++
	op, refusal := e.operate(c)
	if refusal != nil {
		return nil, refusal
	}
	return c.mask.apply(op.encode(e)), nil
}

func (e *Engine) locate(c *Call) *Error {
	switch kind, name, _ := strings.Cut(c.path, "/"); {
	case kind == "zones" && !slices.Contains(e.zones(), name):
		return invalid("zone", name, "Unknown zone.")
	case kind == "regions" && !slices.Contains(e.regions(), name):
		return invalid("region", name, "Unknown region.")
	}
	c.scope = e.project(c.Project).scope(cmp.Or(c.path, global))
	if c.scope.down {
		return Unavailable()
	}
	return nil
}
