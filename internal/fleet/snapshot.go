package fleet

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Entry is a resource with what is joined to it.
type Entry struct {
	*Resource
	Nodes     []*Entry // a request's nodes that exist now
	Parent    *Entry   // a node's request, where we have seen it
	Action    *Action  // the unfinished one
	KeptAlive bool
	// OwnedBy is the person with an owner's rights, if there is one.
	OwnedBy         string
	acknowledgement *Acknowledgement
	// calm is set where no trouble can come with time alone, which spares pages the look at its nodes.
	calm bool
}

// Owner is whom to show: the owner, and failing that what an owner label says, which gives no rights.
func (e *Entry) Owner() string { return cmp.Or(e.OwnedBy, e.Labels["owner"]) }

// Snapshot is the live fleet at one moment. It is shared between readers, and never changed.
type Snapshot struct {
	Requests []*Entry // in the order of compareStates
	Nodes    []*Entry
	// Unborn are the unfinished actions whose target does not exist: creates, mostly.
	Unborn           []*Action
	Sources          Sources
	byName           map[Name]*Entry
	acknowledgements map[string]*Acknowledgement
	derived          *derived
}

// NewSnapshot takes resources in the order that Resort gives.
func NewSnapshot(resources []*Resource, unfinished []*Action, acknowledged []*Acknowledgement, rules []*Rule, policy *Policy) *Snapshot {
	s := &Snapshot{byName: make(map[Name]*Entry, len(resources)), acknowledgements: map[string]*Acknowledgement{}}
	entries := make([]Entry, len(resources))
	for i, resource := range resources {
		entry := &entries[i]
		entry.Resource, entry.OwnedBy = resource, policy.OwnerOf(resource)
		s.byName[resource.Name] = entry
		if resource.Name.IsNode() {
			s.Nodes = append(s.Nodes, entry)
		} else {
			s.Requests = append(s.Requests, entry)
		}
	}
	for _, node := range s.Nodes {
		if node.Node.RequestID == "" {
			continue
		}
		if node.Parent = s.byName[node.Root()]; node.Parent != nil {
			node.Parent.Nodes, node.OwnedBy = append(node.Parent.Nodes, node), node.Parent.OwnedBy
		}
	}
	for i := range entries {
		entries[i].calm = !entries[i].mayBeTroubled()
	}
	for _, a := range acknowledged {
		s.acknowledgements[a.Subject] = a
		if name, err := ParseName(a.Subject); err == nil && s.byName[name] != nil {
			s.byName[name].acknowledgement = a
		}
	}
	for _, rule := range rules {
		if entry := s.byName[rule.KeepAlive.Target]; entry != nil {
			entry.KeptAlive = true
		}
	}
	for _, action := range unfinished {
		if entry := s.byName[action.Target]; entry != nil {
			entry.Action = action
		} else if action.Spec != nil {
			s.Unborn = append(s.Unborn, action)
		}
	}
	return s.derive()
}

// Find returns nil for a name that does not exist now.
func (s *Snapshot) Find(name Name) *Entry {
	if !slices.Contains(s.Sources.Projects, name.Project) {
		return nil
	}
	return s.byName[name]
}

// derived is what pages work out from a snapshot. Each part is made when it is first needed, and then shared.
type derived struct {
	requests, nodes func() *index
	places          func() []Place
	parts           sync.Map // of Within, by the projects
}

func (s *Snapshot) derive() *Snapshot {
	s.derived = &derived{
		requests: sync.OnceValue(func() *index { return newIndex(s.Requests) }),
		nodes:    sync.OnceValue(func() *index { return newIndex(s.Nodes) }),
		places:   sync.OnceValue(s.gatherPlaces),
	}
	return s
}

func (s *Snapshot) indexOf(collection Collection) *index {
	if collection == Nodes {
		return s.derived.nodes()
	}
	return s.derived.requests()
}

// Within is the snapshot as someone who is limited to some projects may know it.
func (s *Snapshot) Within(projects []string) *Snapshot {
	if slices.Equal(projects, s.Sources.Projects) {
		return s
	}
	key := strings.Join(projects, " ")
	shared, known := s.derived.parts.Load(key)
	if !known {
		outside := func(e *Entry) bool { return !slices.Contains(projects, e.Name.Project) }
		part := *s
		part.Requests, part.Nodes = slices.DeleteFunc(slices.Clone(s.Requests), outside), slices.DeleteFunc(slices.Clone(s.Nodes), outside)
		part.Unborn = slices.DeleteFunc(slices.Clone(s.Unborn), func(a *Action) bool { return !slices.Contains(projects, a.Target.Project) })
		shared, _ = s.derived.parts.LoadOrStore(key, part.derive())
	}
	part := *shared.(*Snapshot)
	part.Sources = s.Sources
	part.Sources.Projects = projects
	return &part
}

// Only keeps the requests and lone nodes that match, and those requests' nodes.
func (s *Snapshot) Only(f Filter, now time.Time) *Snapshot {
	part := *s
	part.Sources.Projects = slices.DeleteFunc(slices.Clone(s.Sources.Projects), func(project string) bool { return !allows(f.Projects, project) })
	part.Requests = s.Table(Requests, f, "", now)
	part.Nodes = slices.DeleteFunc(s.Table(Nodes, f, "", now), func(node *Entry) bool { return node.Parent != nil })
	for _, request := range part.Requests {
		part.Nodes = append(part.Nodes, request.Nodes...)
	}
	return part.derive()
}

func (s *Snapshot) Of(collection Collection) []*Entry {
	if collection == Nodes {
		return s.Nodes
	}
	return s.Requests
}

// EffectiveTier is a node's request's tier, since the node itself cannot show flex-start.
func (e *Entry) EffectiveTier() Tier {
	if e.Parent != nil {
		return e.Parent.Tier
	}
	return e.Tier
}

// EndsAt is when Google will end it, for hardware with a run time. Otherwise it is zero.
func (e *Entry) EndsAt() time.Time {
	if e.Phase() != Running {
		return time.Time{}
	}
	for _, node := range e.Nodes {
		if !node.Node.EndsAt.IsZero() {
			return node.Node.EndsAt
		}
	}
	return cmp.Or(e.Node.EndsAt, e.Request.RunUntil)
}
