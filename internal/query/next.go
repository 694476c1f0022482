package query

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// Annotations is what a snapshot shows beside the resources. Snapshots share its maps, so they are replaced and never edited.
type Annotations struct {
	Policy           *access.Policy
	Asks             fleet.Asks
	LatestAsk        map[fleet.Name]*fleet.Ask         // it may be for an earlier incarnation
	Unfinished       map[fleet.Name]*fleet.Action      // by target
	Acknowledgements map[string]fleet.Acknowledgements // by subject
	KeptAlive        map[fleet.Name]bool
	Leases           map[fleet.Name]*fleet.Rule
	Use              map[fleet.Name]RunUse
	UnmatchedUse     map[string][]fleet.UnmatchedUse // by project
	UseVersion       int64                           // changes with Use, which is too large to compare for each snapshot

	races       []*Race
	racesByName map[fleet.Name][]*Race // by the targets of their options
}

// changedSince lists the names that are annotated differently. It ignores the policy.
func (a Annotations) changedSince(old Annotations) []fleet.Name {
	names := differingKeys(a.Unfinished, old.Unfinished, func(x, y *fleet.Action) bool { return x == y })
	names = append(names, differingKeys(a.KeptAlive, old.KeptAlive, func(x, y bool) bool { return x == y })...)
	names = append(names, a.useChangedSince(old)...)
	names = append(names, differingKeys(a.LatestAsk, old.LatestAsk, func(x, y *fleet.Ask) bool { return x == y })...)
	names = append(names, differingKeys(a.Leases, old.Leases, func(x, y *fleet.Rule) bool { return x == y })...)
	names = append(names, differingKeys(a.racesByName, old.racesByName, slices.Equal)...)
	for _, subject := range differingKeys(a.Acknowledgements, old.Acknowledgements, maps.Equal) {
		if name, err := fleet.ParseName(subject); err == nil {
			names = append(names, name)
		}
	}
	return names
}

func differingKeys[K comparable, V any](a, b map[K]V, equal func(x, y V) bool) (keys []K) {
	for key, value := range a {
		if other, found := b[key]; !found || !equal(value, other) {
			keys = append(keys, key)
		}
	}
	for key := range b {
		if _, found := a[key]; !found {
			keys = append(keys, key)
		}
	}
	return keys
}

// NewSnapshot builds one from nothing. It reorders resources.
func NewSnapshot(resources []*fleet.Resource, annotations Annotations) *Snapshot {
	empty := &Snapshot{index: &index{trigrams: &trigrams{}}}
	return empty.replace(nil, resources, annotations)
}

// Next is the snapshot after some changes, of which a nil one is a deletion. Only the entries that they touch
// are made again, each with its parent and that parent's members. s must be whole: not from Within or Only.
func (s *Snapshot) Next(changes map[fleet.Name]*fleet.Resource, annotations Annotations) *Snapshot {
	outdated := s.All // another policy may give anything another owner
	if annotations.Policy == s.annotations.Policy {
		outdated = s.touchedBy(changes, annotations)
	}
	var resources []*fleet.Resource
	for _, e := range outdated {
		if _, changed := changes[e.Name]; !changed {
			resources = append(resources, e.Resource)
		}
	}
	for _, r := range changes {
		if r != nil {
			resources = append(resources, r)
		}
	}
	if len(outdated) == len(s.All) {
		return NewSnapshot(resources, annotations)
	}
	return s.replace(outdated, resources, annotations)
}

func (s *Snapshot) touchedBy(changes map[fleet.Name]*fleet.Resource, annotations Annotations) (touched []*fleet.Entry) {
	roots := map[fleet.Name]bool{}
	for _, name := range slices.AppendSeq(annotations.changedSince(s.annotations), maps.Keys(changes)) {
		if e := s.lookUp(name); e != nil {
			roots[e.Root()] = true
		}
		if r := changes[name]; r != nil {
			roots[r.Root()] = true
		}
	}
	for name := range roots {
		if root := s.lookUp(name); root != nil && root.Standalone() {
			touched = append(append(touched, root), root.Nodes...)
		}
	}
	for i := range s.index.orphans.all() {
		if orphan := s.All[i]; roots[orphan.PartOf] {
			touched = append(touched, orphan)
		}
	}
	return touched
}

func (s *Snapshot) replace(outdated []*fleet.Entry, resources []*fleet.Resource, annotations Annotations) *Snapshot {
	next := &Snapshot{All: s.All, byName: s.byName, index: s.index, shown: s.shown, places: s.places, annotations: annotations, parts: &sync.Map{}}
	var fresh []*fleet.Entry
	if len(outdated)+len(resources) > 0 {
		fresh = link(resources, annotations)
		change := newSplice(s.All, outdated, fresh, compareByDefault)
		next.All, next.index = change.entries, s.index.next(&change)
		next.shown = next.index.everything()
		next.places = nextPlaces(s.places, outdated, fresh)
		next.byName = newSplice(s.byName, outdated, fresh, func(a, b *fleet.Entry) int { return compareKeys(a, b.Name) }).entries
	}
	next.races, next.limits = annotations.races, s.limits.next(outdated, fresh)
	for target, action := range annotations.Unfinished {
		if action.Spec != nil && next.lookUp(target) == nil {
			next.PendingCreates = append(next.PendingCreates, action)
		}
	}
	slices.SortFunc(next.PendingCreates, func(a, b *fleet.Action) int { return cmp.Compare(a.Key, b.Key) })
	return next
}

// link makes entries of resources. With any one of them, they must include its parent and all of that parent's members.
func link(resources []*fleet.Resource, annotations Annotations) []*fleet.Entry {
	entries, parents := make([]*fleet.Entry, len(resources)), map[fleet.Name]*fleet.Entry{}
	// Sorted first, so that the entries lie in memory in the order in which a search reads them.
	slices.SortFunc(resources, compareResources)
	for i, r := range resources {
		e := &fleet.Entry{Resource: r, OwnedBy: annotations.Policy.OwnerOf(r), Action: annotations.Unfinished[r.Name], KeptAlive: annotations.KeptAlive[r.Name]}
		if lease := annotations.Leases[r.Name]; lease != nil && lease.Lease.Resource == r.Key {
			e.Lease = lease
		}
		if len(annotations.Acknowledgements) > 0 {
			e.Acknowledgements = annotations.Acknowledgements[r.Name.String()]
		}
		if ask := annotations.LatestAsk[r.Name]; ask != nil && ask.Resource == r.Key {
			e.Ask = ask
		}
		e.Race = annotations.raceOf(r)
		if r.Standalone() {
			parents[r.Name] = e
		}
		entries[i] = e
	}
	for _, e := range entries {
		if parent := parents[e.PartOf]; parent != nil {
			parent.Nodes, e.Parent, e.OwnedBy = append(parent.Nodes, e), parent, parent.OwnedBy
			if parent.Acknowledgements != nil {
				e.Acknowledgements = parent.Acknowledgements
			}
		}
	}
	for _, e := range entries {
		e.Calm = !e.MayBeTroubled()
		e.Use = annotations.useOf(e)
	}
	return entries
}

func (s *Snapshot) lookUp(name fleet.Name) *fleet.Entry {
	if i, found := slices.BinarySearchFunc(s.byName, name, compareKeys); found {
		return s.byName[i]
	}
	return nil
}

// compareKeys is an order of names that is quick to work out, and is shown to nobody.
func compareKeys(e *fleet.Entry, name fleet.Name) int {
	if order := strings.Compare(e.Name.ID, name.ID); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(e.Name.Zone, name.Zone), strings.Compare(e.Name.Project, name.Project), cmp.Compare(e.Name.Collection, name.Collection))
}
