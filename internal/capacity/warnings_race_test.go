package capacity

import (
	"reflect"
	"testing"
)

func TestARaceSaysEachWarningOnce(t *testing.T) {
	t.Parallel()
	billed := func(zone string) Warning {
		return Warning{Place: zone, Message: "No grant covers v6e-8 in " + zone + ", so it would be billed."}
	}
	full := Warning{Message: "Needs 8 cores, 0 are free.", OfQuota: true}
	held := Warning{Message: full.Message, OfQuota: true, Reclaim: &Account{Zone: "c"}}
	var got []string
	for _, warning := range MergeWarnings([]ZoneWarnings{{"a", []Warning{full, billed("a")}}, {"b", []Warning{full}}, {"c", []Warning{held, billed("c")}}, {"d", nil}}) {
		got = append(got, warning.Message)
		for _, part := range warning.Parts {
			got = append(got, "- "+part.Message)
		}
	}
	want := []string{
		"Not enough quota in 3 of 4 zones", "- a, b: Needs 8 cores, 0 are free.", "- c: Needs 8 cores, 0 are free.",
		"No grant covers v6e-8 in a, c, so it would be billed.",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
