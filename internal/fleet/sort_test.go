package fleet

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestResortAgreesWithSortingAfresh(t *testing.T) {
	luck, live := rand.New(rand.NewPCG(1, 1)), map[Name]*Resource{}
	var sorted []*Resource
	for round := range 300 {
		changes := map[Name]*Resource{}
		for range luck.IntN(8) {
			r := &Resource{Name: Name{"lab", "us-east5-a", []Collection{Requests, Nodes}[luck.IntN(2)], fmt.Sprint("run-", luck.IntN(30))}}
			r.State, r.StateSince = []State{Active, Failed, "NEW"}[luck.IntN(3)], time.Unix(luck.Int64N(3), 0)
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
