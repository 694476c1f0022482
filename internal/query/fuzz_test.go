package query

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

// FuzzFilter also holds the index of many entries to what it says of each one alone.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"state=Dead,active&zone=US-east5-a", "q=run+10.0.0.1&tier=flex_start", "type=v6e&owner=rl&mine=on", "health=unhealthy&project=lab"} {
		f.Add(seed)
	}
	now := time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)
	var resources []*fleet.Resource
	for i := range 150 {
		r := &fleet.Resource{Name: fleet.Name{Project: []string{"lab", "other"}[i%2], Zone: []string{"us-east5-a", "us-east1-d", "europe-west4-a"}[i%3], Collection: fleet.Requests, ID: "run-" + strings.Repeat("x", i)}}
		r.State, r.Tier, r.Shape = []fleet.State{active, failed, {Word: "PROVISIONING", Stage: fleet.Provisioning}, {Word: "NEW"}}[i%4], fleet.Tiers()[i%5], fleet.ShapeOfType([]string{"v6e-8", "v5p-16", "v9-1"}[i%3])
		r.Labels, r.Lineage.Owner = map[string]string{"owner": "rl"}, []string{"", "me"}[i%7/6]
		r.Seal()
		resources = append(resources, r)
	}
	snapshot := NewSnapshot(resources, Annotations{Policy: &access.Policy{}})
	f.Fuzz(func(t *testing.T, text string) {
		params, _ := url.ParseQuery(text)
		filter, err := ParseFilter(params, "me")
		if err != nil {
			return
		}
		listed := map[*fleet.Entry]bool{}
		for _, e := range snapshot.Table(fleet.Requests, filter, Order(params.Get("sort")), now) {
			listed[e] = true
		}
		for _, e := range snapshot.All {
			if listed[e] != (len(filter.Select([]*fleet.Entry{e}, snapshot.Feeds, now)) == 1) {
				t.Fatalf("with %q, %s is listed: %v", text, e.Name, listed[e])
			}
		}
	})
}
