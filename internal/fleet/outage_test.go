package fleet

import (
	"testing"
	"time"
)

func TestEachSourceHasItsOwnOutage(t *testing.T) {
	now, down := time.Unix(1e9, 0), Errorf(Unavailable, "down")
	feeds := Feeds{Interval: time.Second, Projects: []string{"lab"}, ByProject: map[string][]Feed{"lab": {
		{Place: Place{"other", "lab", AllZones}, Error: Errorf(RateLimit, "slow down")}, {Place: Place{TPUSource, "lab", AllZones}, Error: down},
	}}}
	outages := feeds.Outages(now)
	if len(outages) != 2 {
		t.Fatalf("got %v, want an outage for each source", outages)
	}
	first, _ := feeds.OutageAt(outages[0].Place, now)
	known := Acknowledgements{first.Key(): {Until: now.Add(time.Hour)}}
	if known.Covering(outages[0].Outage(), now) == nil || known.Covering(outages[1].Outage(), now) != nil {
		t.Error("an acknowledgement must cover its own source's outage, and no other")
	}
}
