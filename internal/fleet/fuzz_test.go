package fleet

import (
	"net/url"
	"strings"
	"testing"
	"time"
)

func FuzzName(f *testing.F) {
	f.Add("projects/lab/locations/us-east5-a/queuedResources/A_b.c~d+e%f")
	f.Add(" projects/x:y/locations/-/nodes/..\n")
	f.Fuzz(func(t *testing.T, text string) {
		name, err := ParseName(text)
		if err != nil {
			return
		}
		if again, err := ParseName(name.String()); err != nil || again != name {
			t.Fatalf("%q reads as %+v, and that as %+v: %v", text, name, again, err)
		}
	})
}

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90m", "1d12h", "PT1.5H", "2 hours, 3 mins", "99999999999999999999w", "0.000000001s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseDuration(text)
		if err != nil {
			return
		}
		if again, err := ParseDuration(ExactDuration(d)); err != nil || d < 0 || (again-d).Abs() > time.Microsecond {
			t.Fatalf("%q reads as %v, and that as %v: %v", text, d, again, err)
		}
	})
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"2031-05-02 17:00 UTC", "2031/5/2, 5:00:01.5 pm +2", "2031-05-02T17:00:00Z", "2031-05-02 17:00 Europe/Berlin"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		moment, err := ParseTime(text, time.UTC)
		if err != nil || moment.Year() < 0 || moment.Year() > 9999 {
			return
		}
		if again, err := ParseTime(UTCText(moment), nil); err != nil || !again.Equal(moment) {
			t.Fatalf("%q reads as %v, and that as %v: %v", text, moment, again, err)
		}
	})
}

// FuzzFilter also holds the index to the plain rule that it stands in for.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"state=Dead,active&zone=US-east5-a", "q=run+10.0.0.1&tier=flex_start", "type=v6e&owner=rl&mine=on", "health=unhealthy&project=lab"} {
		f.Add(seed)
	}
	now := time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)
	var resources []*Resource
	for i := range 150 {
		r := &Resource{Name: Name{[]string{"lab", "other"}[i%2], []string{"us-east5-a", "us-east1-d", "europe-west4-a"}[i%3], Requests, "run-" + strings.Repeat("x", i)}}
		r.State, r.Tier, r.Shape = []State{Active, Failed, Provisioning, "NEW"}[i%4], Tiers()[i%5], ShapeOfType([]string{"v6e-8", "v5p-16", "v9-1"}[i%3])
		r.Labels, r.Lineage.Owner = map[string]string{"owner": "rl"}, []string{"", "me"}[i%7/6]
		resources = append(resources, r)
	}
	snapshot := NewSnapshot(resources, nil, nil, nil, &Policy{})
	f.Fuzz(func(t *testing.T, text string) {
		query, _ := url.ParseQuery(text)
		filter, err := ParseFilter(query, "me")
		if err != nil {
			return
		}
		listed := map[*Entry]bool{}
		for _, e := range snapshot.Table(Requests, filter, Order(query.Get("sort")), now) {
			listed[e] = true
		}
		for _, e := range snapshot.Requests {
			if listed[e] != filter.Matches(e, snapshot.Sources, now) {
				t.Fatalf("with %q, %s is listed: %v", text, e.Name, listed[e])
			}
		}
	})
}
