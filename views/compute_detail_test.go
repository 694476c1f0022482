package views

import (
	"slices"
	"testing"

	"tpuboard/internal/fleet"
)

func TestVMsAreInOrderOfNameWhateverTheirSuffixes(t *testing.T) {
	group := &fleet.Entry{Resource: &fleet.Resource{Name: fleet.Name{Collection: fleet.Groups}}}
	for _, id := range []string{"s-6819", "s-10", "s-04c3", "s-2", "s-9dwt"} {
		group.Nodes = append(group.Nodes, &fleet.Entry{Resource: &fleet.Resource{Name: fleet.Name{ID: id}}})
	}
	var got []string
	for _, vm := range group.MembersInOrder() {
		got = append(got, vm.Name.ID)
	}
	if want := []string{"s-2", "s-10", "s-04c3", "s-6819", "s-9dwt"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
