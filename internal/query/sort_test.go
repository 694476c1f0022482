package query

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

var (
	active = fleet.State{Word: "ACTIVE", Stage: fleet.Up}
	failed = fleet.State{Word: "FAILED", Stage: fleet.Ended, Cause: fleet.Failed}
)

func TestResortAgreesWithSortingAfresh(t *testing.T) {
	luck, live := rand.New(rand.NewPCG(1, 1)), map[fleet.Name]*fleet.Resource{}
	var sorted []*fleet.Resource
	for round := range 300 {
		changes := map[fleet.Name]*fleet.Resource{}
		for range luck.IntN(8) {
			r := &fleet.Resource{Name: fleet.Name{Project: "lab", Zone: "us-east5-a", Collection: []fleet.Collection{fleet.Requests, fleet.Nodes}[luck.IntN(2)], ID: fmt.Sprint("run-", luck.IntN(30))}}
			r.State, r.StateSince = []fleet.State{active, failed, {Word: "NEW"}}[luck.IntN(3)], time.Unix(luck.Int64N(3), 0)
			if changes[r.Name], live[r.Name] = r, r; luck.IntN(4) == 0 {
				changes[r.Name] = nil
				delete(live, r.Name)
			}
		}
		if sorted = Resort(sorted, changes); !slices.Equal(sorted, slices.SortedFunc(maps.Values(live), compareByDefault)) {
			t.Fatalf("they part in round %d", round)
		}
	}
}
