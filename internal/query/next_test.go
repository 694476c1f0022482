package query

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"reflect"
	"slices"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

var (
	active = fleet.State{Word: "ACTIVE", Stage: fleet.Up}
	failed = fleet.State{Word: "FAILED", Stage: fleet.Ended, Cause: fleet.Failed}
)

// randomFleet changes at random. Its few names make members arrive before their parents, outlive them, and move to others.
type randomFleet struct {
	*rand.Rand
	live        map[fleet.Name]*fleet.Resource
	annotations Annotations
}

func newRandomFleet() *randomFleet {
	return &randomFleet{rand.New(rand.NewPCG(1, 1)), map[fleet.Name]*fleet.Resource{}, Annotations{Policy: &access.Policy{}}}
}

func oneOf[T any](f *randomFleet, choices ...T) T { return choices[f.IntN(len(choices))] }

func (f *randomFleet) name() fleet.Name {
	return fleet.Name{Project: oneOf(f, "lab", "other"), Zone: oneOf(f, "us-east5-a", "us-east1-d"), Collection: oneOf(f, fleet.Collections()...), ID: fmt.Sprint("Run-", f.IntN(30))}
}

func (f *randomFleet) resource(name fleet.Name) *fleet.Resource {
	r := &fleet.Resource{Name: name, CreateTime: time.Unix(f.Int64N(99), 0)}
	r.State = oneOf(f, active, active, failed, fleet.State{Word: "FAILED", Stage: fleet.Ended}, fleet.State{Word: "NEW"}, fleet.State{Word: "WAITING_FOR_RESOURCES", Stage: fleet.Queued})
	r.StateSince, r.Tier, r.Shape = time.Unix(f.Int64N(3), 0), oneOf(f, fleet.Tiers()...), fleet.ShapeOfType(oneOf(f, "v5litepod-8", "v5p-16", "v9-1"))
	r.Labels, r.Lineage.Owner = map[string]string{"owner": fmt.Sprint("team", f.IntN(200))}, oneOf(f, "", "", "me@lab.example")
	if name.HasWorkers() {
		r.PartOf = oneOf(f, fleet.Name{}, name.Sibling(fleet.Requests, name.ID), name.Sibling(fleet.Requests, f.name().ID))
		r.Node.Report.Level = oneOf(f, fleet.Fine, fleet.Fine, fleet.Alarm)
		r.Node.Workers = []fleet.Worker{{InternalIP: fmt.Sprint("10.0.0.", f.IntN(20)), ExternalIP: "34.1.2.3", OtherIPs: oneOf(f, "", "10.7.7.7 10.8.8.8")}}
	}
	r.Seal()
	return r
}

func (f *randomFleet) change(count int) map[fleet.Name]*fleet.Resource {
	changes := map[fleet.Name]*fleet.Resource{}
	for range count {
		name := f.name()
		changes[name] = oneOf(f, nil, f.resource(name), f.resource(name))
	}
	maps.Copy(f.live, changes)
	maps.DeleteFunc(f.live, func(_ fleet.Name, r *fleet.Resource) bool { return r == nil })
	a := &f.annotations
	switch f.IntN(12) {
	case 0:
		a.Policy = &access.Policy{Owners: []access.OwnerRule{{Pattern: fmt.Sprintf("*%d", f.IntN(10)), Person: "named"}}}
	case 1, 2:
		action := &fleet.Action{Key: f.Int64()}
		action.Target, action.Spec = f.name(), oneOf(f, nil, fleet.RawSpec("{}"))
		a.Unfinished = map[fleet.Name]*fleet.Action{action.Target: action}
	case 3, 4:
		a.KeptAlive = map[fleet.Name]bool{f.name(): true, f.name(): true}
	case 5, 6:
		a.Acknowledgements = map[string]fleet.Acknowledgements{f.name().String(): {"finding": {}}}
	}
	return changes
}

func (f *randomFleet) fromNothing() *Snapshot {
	s := NewSnapshot(slices.Collect(maps.Values(f.live)), f.annotations)
	s.Feeds.Projects = []string{"lab", "other"}
	return s
}

func TestTheNextSnapshotEqualsOneBuiltFromNothing(t *testing.T) {
	f := newRandomFleet()
	last, lastWanted := f.fromNothing(), f.fromNothing()
	for round := range 200 {
		next, want := last.Next(f.change(oneOf(f, 0, 1, 1, 3, 40)), f.annotations), f.fromNothing()
		next.Feeds = want.Feeds
		if !reflect.DeepEqual(next, want) {
			t.Fatalf("they differ in round %d", round)
		}
		if !reflect.DeepEqual(last, lastWanted) {
			t.Fatalf("round %d changed the snapshot before it", round)
		}
		last, lastWanted = next, want
	}
}

func TestAChangeMakesOnlyItsOwnEntriesAgain(t *testing.T) {
	f := newRandomFleet()
	f.change(500)
	last := f.fromNothing()
	member := last.All[slices.IndexFunc(last.All, func(e *fleet.Entry) bool { return e.Parent != nil })]
	for _, e := range last.Next(map[fleet.Name]*fleet.Resource{member.Name: nil}, f.annotations).All {
		if shared := e == last.Find(e.Name); shared == (e.Root() == member.Root()) {
			t.Errorf("%s is shared: %v", e.Name, shared)
		}
	}
}

func TestASearchFindsWhatLookingAtEachEntryFinds(t *testing.T) {
	f := newRandomFleet()
	f.change(500)
	s := f.fromNothing()
	for _, q := range []string{"run-1", "RUN-12 spot", "owner=team1", "me@lab", "running", "on demand", "waiting", "waiting_for_resources", "v5e", "10.0.0.1", "10.0.", "34.1.2.3", "10.8.8.8", "7", s.All[0].Name.String()} {
		filter, _ := ParseFilter(url.Values{"q": {q}}, "")
		var got []*fleet.Entry
		for _, collection := range fleet.Collections() {
			got = append(got, s.Table(collection, filter, "", time.Time{})...)
		}
		slices.SortFunc(got, compareByDefault)
		want := slices.DeleteFunc(slices.Clone(s.All), func(e *fleet.Entry) bool { return len(filter.Select([]*fleet.Entry{e}, s.Feeds, time.Time{})) == 0 })
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q finds %d, and should find %d", q, len(got), len(want))
		}
	}
}

func TestAProjectLimitShowsWhatAFleetOfThatProjectWould(t *testing.T) {
	f := newRandomFleet()
	f.change(500)
	limited := f.fromNothing().Within([]string{"lab"})
	maps.DeleteFunc(f.live, func(name fleet.Name, _ *fleet.Resource) bool { return name.Project != "lab" })
	type shown struct {
		All, Table []*fleet.Entry
		Owners     []string
		States     []string
		Totals     Totals
	}
	show := func(s *Snapshot) shown {
		return shown{s.All, s.Table(fleet.Nodes, Filter{}, "", time.Time{}), s.Values(fleet.Requests, ByOwner), s.Values(fleet.Nodes, ByShownState), s.Totals(time.Time{})}
	}
	if !reflect.DeepEqual(show(limited), show(f.fromNothing())) {
		t.Error("they differ")
	}
}
