package telemetry

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"tpuboard/client/logging"
	"tpuboard/internal/fleet"
)

func TestCallsAreTiedByNameAndTime(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	// A call reads "seconds verb who", and then how it ended: ok, failed or never. Lives are a start and an end in seconds.
	for title, c := range map[string]struct {
		lives [][2]int
		calls []string
		want  string
	}{
		"a refused create that is nearer":   {[][2]int{{100, 0}}, []string{"97 Create ann ok", "100 Create bob failed"}, "100 ann"},
		"only a refused create":             {[][2]int{{100, 0}}, []string{"101 Create bob failed"}, ""},
		"a create that is still under way":  {[][2]int{{100, 0}}, []string{"100 Create ann never"}, "100 ann"},
		"one that may yet be refused":       {[][2]int{{990, 0}}, []string{"990 Create ann never"}, ""},
		"two at one instant":                {[][2]int{{100, 0}}, []string{"100 Create ann never", "100 Create bob never"}, ""},
		"a later namesake":                  {[][2]int{{100, 104}, {106, 0}}, []string{"106 Create bob ok"}, "106 bob"},
		"a later one that was never seen":   {[][2]int{{100, 120}}, []string{"103 Delete ann ok", "106 Create bob ok"}, "100 ann"},
		"an earlier one that was not seen":  {[][2]int{{100, 0}}, []string{"60 Create bob ok", "80 Delete bob ok"}, ""},
		"the delete of an unseen successor": {[][2]int{{100, 500}}, []string{"300 Create bob ok", "400 Delete bob ok"}, ""},
		"a refused delete, then another":    {[][2]int{{100, 500}}, []string{"300 Delete ann failed", "400 Delete bob ok"}, "100 bob"},
		"a delete that made room":           {[][2]int{{100, 200}, {200, 0}}, []string{"200 Delete ann ok", "200 Create bob ok"}, "100 ann, 200 bob"},
		"a delete that has had no effect":   {[][2]int{{100, 0}}, []string{"300 Delete ann ok"}, ""},
	} {
		t.Run(title, func(t *testing.T) {
			calls := ledger{}
			for i, call := range c.calls {
				var seconds int
				var verb, who, end string
				if _, err := fmt.Sscan(call, &seconds, &verb, &who, &end); err != nil {
					t.Fatal(err)
				}
				var first logging.Entry
				first.Audit.MethodName, first.Audit.ResourceName = "google.cloud.tpu.v1.Tpu."+verb+"Node", "projects/123/locations/us-east5-a/nodes/n"
				first.Operation.ID = fmt.Sprint(i)
				last := first
				first.Timestamp, first.Operation.First, first.Audit.Authentication.Email = at(seconds), true, who
				last.Timestamp, last.Operation.Last, last.Audit.Status.Code = at(seconds+1), true, 6*fleet.CountTrue(end == "failed")
				if end != "never" {
					calls.add("lab", last, start)
				}
				calls.add("lab", first, start)
				calls.add("lab", first, start)
			}
			s := story{calls: calls.callsOn(inLab(fleet.Nodes, "n"))}
			for _, life := range c.lives {
				r := &fleet.Resource{CreateTime: at(life[0])}
				if life[1] != 0 {
					r.DeletedAt = at(life[1])
				}
				s.namesakes = append(s.namesakes, r)
			}
			var got []string
			for _, credit := range s.credits(at(1000)) {
				got = append(got, fmt.Sprint(credit.Resource.CreateTime.Sub(start).Seconds(), " ", credit.By.Name))
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCallersAsTheLogNamesThem(t *testing.T) {
	for info, want := range map[string]fleet.Caller{
		`{"principalEmail": "a...n@lab.example"}`:    {},
		`{"principalEmail": "ann\n@lab.example"}`:    {},
		`{"principalEmail": "\u212aim@Lab.example"}`: {Name: "\u212aim@lab.example"},
		`{"principalEmail": "` + launcher + `", "serviceAccountDelegationInfo": [{"firstPartyPrincipal": {"principalEmail": "service-1@compute-system.iam.gserviceaccount.com"}}]}`: {Name: launcher},
		`{"principalEmail": "` + launcher + `", "serviceAccountDelegationInfo": [{"principalSubject": "principal://pool/subject/ci"}]}`:                                             {Name: launcher},
	} {
		var audit logging.Audit
		if err := json.Unmarshal([]byte(info), &audit.Authentication); err != nil {
			t.Fatal(err)
		}
		if got := callerOf(audit); got != want {
			t.Errorf("%s: got %+v, want %+v", info, got, want)
		}
	}
}

func TestFiltersFitHoweverManyNamesThereAre(t *testing.T) {
	var names []fleet.Name
	var search creationSearch
	for i := range mostComputeNames {
		names = append(names, inLab(fleet.Instances, fmt.Sprintf("%063d", i)))
		search.add(&fleet.Resource{Name: names[i], CreateTime: time.Now()})
	}
	filters := newsFilters(fleet.Scope{Sources: fleet.Sources()}, "lab", fleet.Period{}, names)
	if named := strings.Count(strings.Join(filters, ""), "/instances/0"); named != len(names) {
		t.Errorf("%d of %d names are asked for", named, len(names))
	}
	for _, filter := range append(filters, search.filter("lab")) {
		if len(filter) > logging.MaxFilter {
			t.Errorf("a filter has %d characters", len(filter))
		}
	}
}
