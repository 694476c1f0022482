package sim

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	kindRequests = "queuedResources"
	kindNodes    = "nodes"
)

type project struct {
	id, number string
	sites      map[string]*site
	access     map[API]Access

	partial Partial

	creates, deletes, logReads rateWindow
}

// site is what one project has in one zone.
type site struct {
	project      *project
	zone         *zone
	down         bool
	requests     index[*request]
	nodes        index[*node]
	operations   index[*operation]
	reservations index[*reservation]
	quotas       map[quotaKey]*quota
}

// AddProject makes a project exist. The methods that put something in a project also do so.
func (s *Sim) AddProject(id string) {
	s.lock()
	defer s.mu.Unlock()
	s.ensureProject(id)
}

// Projects returns the ids of all projects, sorted.
func (s *Sim) Projects() []string {
	s.lock()
	defer s.mu.Unlock()
	var ids []string
	for key, p := range s.projects {
		if key == p.id {
			ids = append(ids, key)
		}
	}
	slices.Sort(ids)
	return ids
}

// ProjectNumber returns the number that stands for a project id in some replies.
func ProjectNumber(id string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(id)) // A hash never fails.
	return strconv.FormatUint(1e11+h.Sum64()%9e11, 10)
}

// SetUnreachable takes a zone away from a project, or gives it back.
func (s *Sim) SetUnreachable(project, zone string, down bool) {
	s.lock()
	defer s.mu.Unlock()
	s.ensureSite(project, zone).down = down
}

func (s *Sim) ensureProject(id string) *project {
	p := s.projects[id]
	if p == nil {
		p = &project{id: id, number: ProjectNumber(id), sites: map[string]*site{}, access: map[API]Access{}}
		s.projects[p.id], s.projects[p.number] = p, p
		s.history.AddProject(p.id, p.number)
	}
	return p
}

func (s *Sim) ensureSite(project, zone string) *site {
	return s.ensureProject(project).site(s.ensureZone(zone))
}

func (p *project) site(z *zone) *site {
	st := p.sites[z.name]
	if st == nil {
		st = &site{project: p, zone: z, quotas: map[quotaKey]*quota{}}
		p.sites[z.name] = st
	}
	return st
}

func (st *site) location() string {
	return "projects/" + st.project.id + "/locations/" + st.zone.name
}

func (st *site) numberedLocation() string {
	return "projects/" + st.project.number + "/locations/" + st.zone.name
}

func (st *site) name(kind, id string) string { return st.location() + "/" + kind + "/" + id }

// resourceName is the parsed name of a request or a node.
type resourceName struct{ project, zone, kind, id string }

func parseName(name string) (resourceName, error) {
	p := strings.Split(name, "/")
	invalid := fmt.Errorf("%q is not the full name of a queued resource or a node", name)
	switch {
	case len(p) != 6 || slices.Contains(p, ""):
		return resourceName{}, invalid
	case p[0] != "projects" || p[2] != "locations" || p[3] == wildcard:
		return resourceName{}, invalid
	case p[4] != kindRequests && p[4] != kindNodes:
		return resourceName{}, invalid
	}
	return resourceName{project: p[1], zone: p[3], kind: p[4], id: p[5]}, nil
}

// find returns the request or the node with a name; the other result is nil.
func (s *Sim) find(name string) (*request, *node, error) {
	rn, err := parseName(name)
	if err != nil {
		return nil, nil, err
	}
	if p := s.projects[rn.project]; p != nil && p.sites[rn.zone] != nil {
		st := p.sites[rn.zone]
		if r := st.requests.get(rn.id); r != nil && rn.kind == kindRequests {
			return r, nil, nil
		}
		if n := st.nodes.get(rn.id); n != nil && rn.kind == kindNodes {
			return nil, n, nil
		}
	}
	return nil, nil, fmt.Errorf("%s does not exist", name)
}

// newCreateTime picks a createTime later than that of the name's last incarnation, so that the two differ even on a frozen clock.
func (s *Sim) newCreateTime(name string, age time.Duration) time.Time {
	t := s.now.Add(-age)
	if last, ok := s.deleted.items[name]; ok && !t.After(last) {
		return last.Add(time.Millisecond)
	}
	return t
}
