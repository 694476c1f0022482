package store

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/query"
)

var (
	inCompute = fleet.Place{Source: fleet.ComputeSource, Project: "lab", Zone: fleet.AllZones}

	sliceWaiting   = fleet.State{Word: "ACTIVATING", Stage: fleet.Queued}
	slicePreempted = fleet.State{Word: "FAILED", Stage: fleet.Ended, Cause: fleet.Preempted}
	sliceEmptied   = fleet.State{Word: "INCOMPLETE", Stage: fleet.Ended, Cause: fleet.ByPerson}
	vmWaiting      = fleet.State{Word: "PENDING", Stage: fleet.Queued}
	vmRunning      = fleet.State{Word: "RUNNING", Stage: fleet.Up}
	vmPreempted    = fleet.State{Word: "TERMINATED", Stage: fleet.Ended, Cause: fleet.Preempted}
)

// computeFixture is a store whose reads may be hours apart and still count as watching.
type computeFixture struct {
	*fixture
	created time.Time
}

func openCompute(t *testing.T) computeFixture {
	f := computeFixture{fixture: open(t)}
	f.opts.Interval, f.created = 24*time.Hour, f.now
	f.SetPolicy(&access.Policy{Webhooks: []fleet.Webhook{{Name: "hook"}}})
	f.saveReading(Reading{Place: inCompute})
	f.saveReading(Reading{Place: everywhere})
	return f
}

func (f computeFixture) item(collection fleet.Collection, id, size string, state fleet.State) fleet.Observation {
	facts := fleet.Facts{State: state, Shape: fleet.ShapeOfType(size), Tier: fleet.Spot}
	return fleet.Observation{Name: name.Sibling(collection, id), CreateTime: f.created, Facts: facts, Document: []byte(`{}`)}
}

// slice is a v6e-16 group, followed by its four VMs if they have a state.
func (f computeFixture) slice(id string, state, ofVMs fleet.State) []fleet.Observation {
	items := []fleet.Observation{f.item(fleet.Groups, id, "v6e-16", state)}
	for i := range 4 * fleet.CountTrue(ofVMs.Known()) {
		vm := f.item(fleet.Instances, fmt.Sprint(id, "-vm", i), "v6e-4", ofVMs)
		vm.Facts.PartOf, vm.Facts.Node.Workers = items[0].Name, []fleet.Worker{{InternalIP: fmt.Sprintf("10.0.%d.%d", len(id), i)}}
		items = append(items, vm)
	}
	return items
}

func (f computeFixture) pool(vms int) fleet.Observation {
	pool := f.item(fleet.Groups, "pool", "v6e-4", active)
	pool.Facts.Pool, pool.Facts.Manager = true, fleet.Manager{Service: fleet.GKE, Cluster: "serving", Pool: "decode"}
	pool.Facts.Shape = fleet.Shape{Type: "v6e-4", Family: "v6e", Slices: vms, Chips: 4 * vms, Cores: 4 * vms, Workers: vms}
	return pool
}

// after saves what a read finds some hours later.
func (f computeFixture) after(hours time.Duration, items ...fleet.Observation) {
	f.now = f.now.Add(hours * time.Hour)
	for _, item := range items {
		must(f.t, f.SaveFound(f.t.Context(), item, f.Mark()))
	}
	f.now = f.now.Add(time.Nanosecond)
	f.saveReading(Reading{Place: inCompute})
	f.now = f.now.Add(-time.Nanosecond)
}

func (f computeFixture) remove(items ...fleet.Observation) {
	for _, item := range items {
		must(f.t, f.SaveAbsent(f.t.Context(), item.Name, f.Mark()))
	}
}

func (f computeFixture) filter(typed string) query.Filter {
	values, err := url.ParseQuery(typed)
	must(f.t, err)
	filter, err := query.ParseFilter(values, "")
	must(f.t, err)
	return filter
}

func idsOf(entries []*fleet.Entry) (ids []string) {
	for _, e := range entries {
		ids = append(ids, e.Name.ID)
	}
	return ids
}
