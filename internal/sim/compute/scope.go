package compute

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	linkBase = "https://www.googleapis.com/compute/v1/"
	global   = "global"

	kindVMs          = "instances"
	kindGroups       = "instanceGroupManagers"
	kindTemplates    = "instanceTemplates"
	kindPolicies     = "resourcePolicies"
	kindOperations   = "operations"
	kindReservations = "reservations"
	kindFuture       = "futureReservations"
	kindMachineTypes = "machineTypes"
)

type project struct {
	id, number string
	scopes     map[string]*scope // by path
	quotas     map[stockKey]*stock
	replays    map[string]replay // by requestId

	reads, changes, overhead allowance
}

// scope is what one project has in a zone, in a region or globally.
type scope struct {
	project  *project
	path     string // zones/Z, regions/R or global
	down     bool
	tables   map[string]*table    // by kind
	lastGone map[string]time.Time // by kind, when the resource that was last removed had been created
}

// resource is anything that can be listed.
type resource interface {
	info() *meta
	encode(*Engine) []byte
}

type meta struct {
	scope      *scope
	kind, name string
	id         uint64
	created    time.Time
}

// table keeps resources by name, and sorts the names only when they are next listed.
type table struct {
	byName map[string]resource
	sorted []resource
}

func (e *Engine) project(id string) *project {
	p := e.projects[id]
	if p == nil {
		p = &project{
			id: id, number: e.host.AddProject(id),
			scopes: map[string]*scope{}, quotas: map[stockKey]*stock{}, replays: map[string]replay{},
		}
		e.projects[p.id], e.projects[p.number] = p, p
	}
	return p
}

func (p *project) scope(path string) *scope {
	if p.scopes[path] == nil {
		p.scopes[path] = &scope{project: p, path: path, tables: map[string]*table{}, lastGone: map[string]time.Time{}}
	}
	return p.scopes[path]
}

func (p *project) zone(name string) *scope { return p.scope("zones/" + name) }

// location returns the scope of a zone or a region, which the number of dashes tells apart.
func (p *project) location(name string) *scope {
	if strings.Count(name, "-") < 2 {
		return p.scope("regions/" + name)
	}
	return p.zone(name)
}

func (s *scope) name() string     { return lastPart(s.path) }
func (s *scope) zonal() bool      { return strings.HasPrefix(s.path, "zones/") }
func (s *scope) relative() string { return "projects/" + s.project.id + "/" + s.path }
func (s *scope) link() string     { return linkBase + s.relative() }

func (s *scope) region() string {
	if s.zonal() {
		return regionOf(s.name())
	}
	return s.name()
}

func regionOf(zone string) string { return zone[:max(strings.LastIndexByte(zone, '-'), 0)] }

func lastPart(link string) string { return link[strings.LastIndexByte(link, '/')+1:] }

func (s *scope) table(kind string) *table {
	if s.tables[kind] == nil {
		s.tables[kind] = &table{byName: map[string]resource{}}
	}
	return s.tables[kind]
}

func (t *table) all() []resource {
	if t.sorted == nil {
		for _, name := range slices.Sorted(maps.Keys(t.byName)) {
			t.sorted = append(t.sorted, t.byName[name])
		}
	}
	return t.sorted
}

func find[T resource](s *scope, kind, name string) (T, bool) {
	found, ok := s.table(kind).byName[name].(T)
	return found, ok
}

// newMeta keeps a reused name from getting the creation time that it had before, even on a frozen clock.
func (e *Engine) newMeta(s *scope, kind, name string, age time.Duration) meta {
	created, last := e.host.Now().Add(-age).Truncate(time.Millisecond), s.lastGone[kind]
	if created.Equal(last) || (age == 0 && created.Before(last)) {
		created = last.Add(time.Millisecond)
	}
	return meta{scope: s, kind: kind, name: name, id: e.random.Uint64(), created: created}
}

func add(r resource) {
	t := r.info().scope.table(r.info().kind)
	t.byName[r.info().name], t.sorted = r, nil
}

func drop(r resource) {
	m := r.info()
	if t := m.scope.table(m.kind); t.byName[m.name] == r {
		delete(t.byName, m.name)
		t.sorted = nil
		if m.kind != kindOperations {
			m.scope.lastGone[m.kind] = m.created
		}
	}
}

func (m *meta) info() *meta      { return m }
func (m *meta) relative() string { return m.scope.relative() + "/" + m.kind + "/" + m.name }
func (m *meta) link() string     { return linkBase + m.relative() }

// numbered is the form in a VM's metadata, which has the project's number.
func (m *meta) numbered() string {
	return "projects/" + m.scope.project.number + "/" + m.scope.path + "/" + m.kind + "/" + m.name
}

// fullName is the form that the engine's methods take.
func (m *meta) fullName() string {
	return "projects/" + m.scope.project.id + "/locations/" + m.scope.name() + "/" + m.kind + "/" + m.name
}

func (m *meta) header(kind string) header {
	h := header{Kind: "compute#" + kind, ID: strconv.FormatUint(m.id, 10), Created: stamp(m.created), Name: m.name, SelfLink: m.link()}
	if m.scope.zonal() {
		h.Zone = m.scope.link()
	} else if m.scope.path != global {
		h.Region = m.scope.link()
	}
	return h
}

// visible reports whether lists and gets show a resource that is in its table.
func (e *Engine) visible(r resource) bool {
	switch r := r.(type) {
	case *vm:
		return r.batch.group == nil || r.status != statusPending || e.host.Quirks().ListPendingMembers
	case *operation:
		return !e.expired(r)
	}
	return true
}
