package notify

import (
	"strings"
	"testing"
	"time"

	"tpuboard/internal/fleet"
)

func TestWhatARuleDoesNextFollowsItsBudget(t *testing.T) {
	t.Parallel()
	now := time.Date(2031, 1, 1, 12, 0, 0, 0, time.UTC)
	earlier := []time.Time{now.Add(-10 * time.Minute), now.Add(-2 * time.Hour)}
	filed := []*fleet.Action{{FinishedAt: earlier[0]}, {FinishedAt: earlier[1]}}
	for want, terms := range map[string]fleet.Again{
		"get it back.|starts again.":  {PerHour: 2, PerDay: 3, Until: now.Add(time.Hour)},
		"12:50|12:50":                 {PerHour: 1, PerDay: 3, Until: now.Add(time.Hour)},
		"10:00|10:00":                 {PerHour: 2, PerDay: 2, Until: now.Add(48 * time.Hour)},
		"it stays down|it stays down": {PerHour: 2, PerDay: 2, Until: now.Add(time.Hour)},
	} {
		ofRequeue, ofRace, _ := strings.Cut(want, "|")
		kept := &fleet.Rule{KeepAlive: fleet.KeepAlive{PerHour: terms.PerHour, PerDay: terms.PerDay, Until: terms.Until}}
		race := &fleet.Rule{Status: fleet.RaceWon, Race: fleet.Race{Again: terms, Round: fleet.Round{Restarts: earlier}}}
		for _, c := range [][2]string{{nextOfAutoRequeue(kept, filed, now), ofRequeue}, {nextOfRace(race, fleet.Announcement{}, now), ofRace}} {
			if !strings.Contains(strings.ToLower(c[0]), c[1]) {
				t.Errorf("%q lacks %q", c[0], c[1])
			}
		}
	}
}
