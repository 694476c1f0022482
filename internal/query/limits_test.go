package query

import (
	"testing"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

func TestKeptSumsOfHeldChipsFollowEveryChange(t *testing.T) {
	t.Parallel()
	f := newRandomFleet()
	me := access.Person{Name: "me@lab.example", Roles: map[string]access.Role{"lab": access.Researcher, "other": access.Researcher}, Limit: access.Limit{Capped: true}}
	snapshot, most := f.fromNothing(), 0
	for round := range 200 {
		snapshot = snapshot.Next(f.change(oneOf(f, 0, 1, 3, 20)), f.annotations)
		want := 0
		for _, e := range snapshot.All {
			if chips, _ := chipsHeld(e); e.Parent == nil && e.OwnedBy == me.Name {
				want += chips
			}
		}
		if got := snapshot.Within([]string{"lab"}).LimitUse(me).Held; got != want {
			t.Fatalf("round %d: %d chips are counted, and %d are held", round, got, want)
		}
		most = max(most, want)
	}
	if most == 0 {
		t.Error("nothing was ever held")
	}
}

func TestHoldingAnUnknownSizeLeavesNoChips(t *testing.T) {
	t.Parallel()
	held := &fleet.Resource{Name: fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: fleet.Requests, ID: "new"}}
	held.State, held.Shape, held.Lineage.Owner = active, fleet.ShapeOfType("v9-512"), "me@lab.example"
	me := access.Person{Name: held.Lineage.Owner, Roles: map[string]access.Role{"lab": access.Researcher}, Limit: access.Limit{Chips: 64, Capped: true}}
	use := NewSnapshot([]*fleet.Resource{held}, Annotations{Policy: &access.Policy{}}).LimitUse(me)
	if use.Unsized != "new" || use.Fits("lab", 1) {
		t.Errorf("got %+v", use)
	}
}
