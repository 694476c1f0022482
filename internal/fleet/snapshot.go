package fleet

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Entry is a resource with what is joined to it.
type Entry struct {
	*Resource
	Nodes  []*Entry // a request's nodes that exist now
	Parent *Entry   // a node's request, where we have seen it
	Action *Action  // the unfinished one
	// OwnedBy is the person with an owner's rights, if there is one.
	OwnedBy         string
	acknowledgement *Acknowledgement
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
}

func NewSnapshot(resources []*Resource, unfinished []*Action, acknowledged []*Acknowledgement, policy *Policy) *Snapshot {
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
	slices.SortFunc(s.Requests, compareStates)
	slices.SortFunc(s.Nodes, compareNames)
	for _, node := range s.Nodes {
		if node.Node.RequestID == "" {
			continue
		}
		if node.Parent = s.byName[node.Root()]; node.Parent != nil {
			node.Parent.Nodes, node.OwnedBy = append(node.Parent.Nodes, node), node.Parent.OwnedBy
		}
	}
	for _, a := range acknowledged {
		s.acknowledgements[a.Subject] = a
		if name, err := ParseName(a.Subject); err == nil && s.byName[name] != nil {
			s.byName[name].acknowledgement = a
		}
	}
	for _, action := range unfinished {
		if entry := s.byName[action.Target]; entry != nil {
			entry.Action = action
		} else if action.Spec != nil {
			s.Unborn = append(s.Unborn, action)
		}
	}
	return s
}

// Find returns nil for a name that does not exist now.
func (s *Snapshot) Find(name Name) *Entry {
	if !slices.Contains(s.Sources.Projects, name.Project) {
		return nil
	}
	return s.byName[name]
}

// Within is the snapshot as someone who is limited to some projects may know it.
func (s *Snapshot) Within(projects []string) *Snapshot {
	if slices.Equal(projects, s.Sources.Projects) {
		return s
	}
	outside := func(e *Entry) bool { return !slices.Contains(projects, e.Name.Project) }
	part := *s
	part.Sources.Projects = projects
	part.Requests, part.Nodes = slices.DeleteFunc(slices.Clone(s.Requests), outside), slices.DeleteFunc(slices.Clone(s.Nodes), outside)
	part.Unborn = slices.DeleteFunc(slices.Clone(s.Unborn), func(a *Action) bool { return !slices.Contains(projects, a.Target.Project) })
	return &part
}

// Only keeps the requests and lone nodes that match, and those requests' nodes.
func (s *Snapshot) Only(f Filter, now time.Time) *Snapshot {
	part := *s.Within(slices.DeleteFunc(slices.Clone(s.Sources.Projects), func(project string) bool { return !allows(f.Projects, project) }))
	part.Requests = f.Select(part.Requests, s.Sources, now)
	part.Nodes = slices.DeleteFunc(slices.Clone(part.Nodes), func(node *Entry) bool { return !f.Matches(cmp.Or(node.Parent, node), s.Sources, now) })
	return &part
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
	if e.State.Phase() != Running {
		return time.Time{}
	}
	for _, node := range e.Nodes {
		if !node.Node.EndsAt.IsZero() {
			return node.Node.EndsAt
		}
	}
	return cmp.Or(e.Node.EndsAt, e.Request.RunUntil)
}

func compareStates(a, b *Entry) int {
	if a.State != b.State {
		return cmp.Or(cmp.Compare(a.State.Rank(), b.State.Rank()), cmp.Compare(a.State, b.State))
	}
	if order := b.StateSince.Compare(a.StateSince); order != 0 {
		return order
	}
	return compareNames(a, b)
}

func compareNames(a, b *Entry) int {
	return cmp.Or(CompareNatural(a.Name.ID, b.Name.ID), cmp.Compare(a.Name.Zone, b.Name.Zone), cmp.Compare(a.Name.Project, b.Name.Project))
}

// CompareNatural puts run-2 before run-10, and v6e-8 before v6e-16.
func CompareNatural(a, b string) int {
	stemA, stemB := strings.TrimRight(a, "0123456789"), strings.TrimRight(b, "0123456789")
	if stemA != stemB {
		return cmp.Or(cmp.Compare(strings.ToLower(stemA), strings.ToLower(stemB)), cmp.Compare(stemA, stemB))
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
