// Package query is the snapshot that pages read, with its filters, search, sorting and totals.
package query

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// Snapshot is the live fleet at one moment. It is shared between readers, and never changed.
type Snapshot struct {
	// All has each collection in turn. Machines are in order of name, and the rest in order of state.
	All []*fleet.Entry
	// PendingCreates are the unfinished actions whose target does not exist: creates, mostly.
	PendingCreates   []*fleet.Action
	Feeds            fleet.Feeds
	byName           map[fleet.Name]*fleet.Entry
	acknowledgements map[string]fleet.Acknowledgements // by subject
	derived          *derived
}

// NewSnapshot takes resources in the order that Resort gives.
func NewSnapshot(resources []*fleet.Resource, unfinished []*fleet.Action, acknowledged []*fleet.Acknowledgement, rules []*fleet.Rule, policy *access.Policy) *Snapshot {
	s := &Snapshot{All: make([]*fleet.Entry, len(resources)), byName: make(map[fleet.Name]*fleet.Entry, len(resources)), acknowledgements: map[string]fleet.Acknowledgements{}}
	entries := make([]fleet.Entry, len(resources))
	for i, resource := range resources {
		entry := &entries[i]
		entry.Resource, entry.OwnedBy = resource, policy.OwnerOf(resource)
		s.byName[resource.Name] = entry
		s.All[i] = entry
	}
	for _, member := range s.All {
		if member.Standalone() {
			continue
		}
		member.Parent = s.byName[member.PartOf]
		if member.Parent != nil {
			member.Parent.Nodes, member.OwnedBy = append(member.Parent.Nodes, member), member.Parent.OwnedBy
		}
	}
	for i := range entries {
		entries[i].Calm = !entries[i].MayBeTroubled()
	}
	s.attach(acknowledged)
	for _, rule := range rules {
		if entry := s.byName[rule.KeepAlive.Target]; entry != nil {
			entry.KeptAlive = true
		}
	}
	for _, action := range unfinished {
		if entry := s.byName[action.Target]; entry != nil {
			entry.Action = action
		} else if action.Spec != nil {
			s.PendingCreates = append(s.PendingCreates, action)
		}
	}
	return s.derive()
}

// attach hands acknowledgements to the entries that they are about.
func (s *Snapshot) attach(acknowledged []*fleet.Acknowledgement) {
	for _, a := range acknowledged {
		if s.acknowledgements[a.Subject] == nil {
			s.acknowledgements[a.Subject] = fleet.Acknowledgements{}
		}
		s.acknowledgements[a.Subject][a.Finding] = a
	}
	for subject, all := range s.acknowledgements {
		if name, err := fleet.ParseName(subject); err == nil && s.byName[name] != nil {
			s.byName[name].Acknowledgements = all
			for _, member := range s.byName[name].Nodes {
				member.Acknowledgements = all
			}
		}
	}
}

// Find returns nil for a name that does not exist now.
func (s *Snapshot) Find(name fleet.Name) *fleet.Entry {
	if !slices.Contains(s.Feeds.Projects, name.Project) {
		return nil
	}
	return s.byName[name]
}

// derived is what pages work out from a snapshot. Each part is made when it is first needed, and then shared.
type derived struct {
	indexes map[fleet.Collection]func() *index
	places  func() []ZoneGroup
	parts   sync.Map // the results of Within, by list of projects
}

func (s *Snapshot) derive() *Snapshot {
	s.derived = &derived{indexes: map[fleet.Collection]func() *index{}, places: sync.OnceValue(s.gatherPlaces)}
	for _, collection := range fleet.Collections() {
		s.derived.indexes[collection] = sync.OnceValue(func() *index { return newIndex(s.Of(collection)) })
	}
	return s
}

func (s *Snapshot) indexOf(collection fleet.Collection) *index {
	return s.derived.indexes[collection]()
}

// Within is the snapshot as someone who is limited to some projects may know it.
func (s *Snapshot) Within(projects []string) *Snapshot {
	if slices.Equal(projects, s.Feeds.Projects) {
		return s
	}
	key := strings.Join(projects, " ")
	shared, known := s.derived.parts.Load(key)
	if !known {
		outside := func(e *fleet.Entry) bool { return !slices.Contains(projects, e.Name.Project) }
		part := *s
		part.All = slices.DeleteFunc(slices.Clone(s.All), outside)
		part.PendingCreates = slices.DeleteFunc(slices.Clone(s.PendingCreates), func(a *fleet.Action) bool { return !slices.Contains(projects, a.Target.Project) })
		shared, _ = s.derived.parts.LoadOrStore(key, part.derive())
	}
	part := *shared.(*Snapshot)
	part.Feeds = s.Feeds
	part.Feeds.Projects = projects
	return &part
}

// Only keeps the entries that match and have no parent, with their members.
func (s *Snapshot) Only(f Filter, now time.Time) *Snapshot {
	part := *s
	part.Feeds.Projects = slices.DeleteFunc(slices.Clone(s.Feeds.Projects), func(project string) bool { return !fleet.Allows(f.Projects, project) })
	part.All = nil
	for _, collection := range fleet.Collections() {
		for _, e := range s.Table(collection, f, "", now) {
			if e.Parent == nil {
				part.All = append(append(part.All, e), e.Nodes...)
			}
		}
	}
	slices.SortStableFunc(part.All, func(a, b *fleet.Entry) int { return cmp.Compare(a.Name.Collection, b.Name.Collection) })
	return part.derive()
}

func (s *Snapshot) Of(collection fleet.Collection) []*fleet.Entry {
	first := sort.Search(len(s.All), func(i int) bool { return s.All[i].Name.Collection >= collection })
	end := sort.Search(len(s.All), func(i int) bool { return s.All[i].Name.Collection > collection })
	return s.All[first:end:end]
}

// AcknowledgedOutage returns what covers a stale zone, or a whole project with AllZones, or nil. A good read since then ends it.
func (s *Snapshot) AcknowledgedOutage(feed fleet.Feed, now time.Time) *fleet.Acknowledgement {
	return s.acknowledgements[fleet.Location(feed.Project, feed.Zone)].Covering(feed.Outage(), now)
}

// Conflicts lists the names of a new resource, and of its members, that are already taken.
func (s *Snapshot) Conflicts(target fleet.Name, members []fleet.Name) (p fleet.Problems) {
	if taken := s.Find(target); taken != nil {
		return fleet.Problems{{Field: fleet.FieldID, Kind: fleet.Exists, Message: fmt.Sprintf(
			"%s already exists in %s, and is %s. Choose another id, or delete that %s first.", target.ID, target.Zone, taken.State.InSentence(), target.Collection.Noun())}}
	}
	for _, member := range members {
		if s.Find(member) != nil {
			p = append(p, fleet.Problem{Field: fleet.FieldNodeID, Kind: fleet.Exists, Message: fmt.Sprintf("A %s named %s already exists in %s.", member.Collection.Noun(), member.ID, member.Zone)})
		}
	}
	return p
}
