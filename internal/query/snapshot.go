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

	"tpuboard/internal/fleet"
)

// Snapshot is the live fleet at one moment. It is shared between readers, and never changed.
type Snapshot struct {
	// All has each collection in turn. Nodes and the VMs of groups are in order of name, and the rest in order of state.
	All []*fleet.Entry
	// PendingCreates are the unfinished actions whose target does not exist: creates, mostly.
	PendingCreates []*fleet.Action
	Feeds          fleet.Feeds

	annotations Annotations
	byName      []*fleet.Entry // in the order of compareKeys
	index       *index
	shown       positions // the part of the index that is in All
	places      []ZoneGroup
	races       []*Race
	parts       *sync.Map // the results of Within, by list of projects
	limits      *limitUses
}

// Find returns nil for a name that does not exist now.
func (s *Snapshot) Find(name fleet.Name) *fleet.Entry {
	if !slices.Contains(s.Feeds.Projects, name.Project) {
		return nil
	}
	return s.lookUp(name)
}

// Within is the snapshot as someone who is limited to some projects may know it.
func (s *Snapshot) Within(projects []string) *Snapshot {
	if slices.Equal(projects, s.Feeds.Projects) {
		return s
	}
	key := strings.Join(projects, " ")
	shared, known := s.parts.Load(key)
	if !known {
		shared, _ = s.parts.LoadOrStore(key, s.limitedTo(projects))
	}
	part := *shared.(*Snapshot)
	part.Feeds = s.Feeds
	part.Feeds.Projects = projects
	return &part
}

func (s *Snapshot) limitedTo(projects []string) *Snapshot {
	part := *s
	part.parts, part.shown = &sync.Map{}, noPositions(len(s.index.entries))
	for _, project := range projects {
		part.shown.addAll(s.index.byValue[ByProject][project])
	}
	part.shown.keepOnly(s.shown)
	part.All = s.index.appendEntries(nil, part.shown)
	part.places = slices.DeleteFunc(slices.Clone(s.places), func(g ZoneGroup) bool { return !slices.Contains(projects, g.Project) })
	part.races = racesWithin(s.races, projects)
	part.PendingCreates = slices.DeleteFunc(slices.Clone(s.PendingCreates), func(a *fleet.Action) bool { return !slices.Contains(projects, a.Target.Project) })
	return &part
}

// Only keeps the entries that match and have no parent, with their members.
func (s *Snapshot) Only(f Filter, now time.Time) *Snapshot {
	part := *s
	part.Feeds.Projects = slices.DeleteFunc(slices.Clone(s.Feeds.Projects), func(project string) bool { return !fleet.Allows(f.Projects, project) })
	part.All, part.races = nil, s.racesCutTo(f, now)
	for _, e := range s.Table(Fleet, f, "", now) {
		part.All = append(append(part.All, e), e.Nodes...)
	}
	slices.SortStableFunc(part.All, func(a, b *fleet.Entry) int { return cmp.Compare(a.Name.Collection, b.Name.Collection) })
	part.parts, part.index, part.places = &sync.Map{}, newIndex(part.All), nextPlaces(nil, nil, part.All)
	part.shown = part.index.everything()
	return &part
}

func (s *Snapshot) Of(collection fleet.Collection) []*fleet.Entry {
	first := sort.Search(len(s.All), func(i int) bool { return s.All[i].Name.Collection >= collection })
	end := sort.Search(len(s.All), func(i int) bool { return s.All[i].Name.Collection > collection })
	return s.All[first:end:end]
}

// Leases lists the leases in force that match, the first to end first. Some may be for what is not listed at the moment.
func (s *Snapshot) Leases(match func(*fleet.Rule) bool) (leases []*fleet.Rule) {
	for _, rule := range s.annotations.Leases {
		if match(rule) && slices.Contains(s.Feeds.Projects, rule.Project) {
			leases = append(leases, rule)
		}
	}
	slices.SortFunc(leases, func(a, b *fleet.Rule) int {
		return cmp.Or(a.Lease.Until.Compare(b.Lease.Until), cmp.Compare(a.ID, b.ID))
	})
	return leases
}

// AcknowledgedOutage returns what covers a stale zone, or a whole project with AllZones, or nil. A good read since then ends it.
func (s *Snapshot) AcknowledgedOutage(feed fleet.Feed, now time.Time) *fleet.Acknowledgement {
	return s.annotations.Acknowledgements[fleet.Location(feed.Project, feed.Zone)].Covering(feed.Outage(), now)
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
