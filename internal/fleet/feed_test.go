package fleet

import (
	"testing"
	"time"
)

func TestAHealthySourceDoesNotHideAnothersOutage(t *testing.T) {
	now := time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, sources := range [][2]Source{{TPUSource, "other"}, {"other", TPUSource}} {
		healthy := Feed{Place: Place{Source: sources[0], Project: "lab", Zone: AllZones}, LastSuccess: now}
		down := Feed{
			Place:       Place{Source: sources[1], Project: "lab", Zone: AllZones},
			LastSuccess: now.Add(-time.Hour), Error: Errorf(Permission, "No."),
		}
		feeds := Feeds{Interval: time.Minute, Projects: []string{"lab"}, ByProject: map[string][]Feed{"lab": {healthy, down}}}
		if status := feeds.Status(now)[0]; !status.Stale || status.Source != down.Source || !status.LastSuccess.Equal(down.LastSuccess) {
			t.Errorf("with %s down, the status is %+v", down.Source, status)
		}
		if feeds.StaleAt(healthy.Place, now) {
			t.Errorf("%s is stale because %s is", healthy.Source, down.Source)
		}
	}
}
