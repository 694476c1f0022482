package telemetry

import (
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
	"tpuboard/internal/sim"
	"tpuboard/store"
)

// minutesByOwner has the measured, used and idle minutes of a period.
func (r *useRig) minutesByOwner(p fleet.Period) map[string][3]int {
	r.Helper()
	minutes := map[string][3]int{}
	r.must(r.db.ReadReport(r.Context(), []string{"lab"}, func(report *store.Report) error {
		hours, err := report.UseHours(r.Context(), p)
		for g, h := range hours {
			minutes[g.Owner] = [3]int{int(h.Measured*60 + 0.5), int(h.Used*60 + 0.5), int(h.Idle*60 + 0.5)}
		}
		return err
	}))
	return minutes
}

func (r *useRig) ruleFor(person string) {
	r.Helper()
	r.must(r.db.AdoptPolicy(r.Context(), &access.Policy{Owners: []access.OwnerRule{{Person: person, Pattern: "*"}}}, ""))
}

func TestReportsCountUseByTheOwnerAtTheTime(t *testing.T) {
	r := newUseRig(t)
	name := r.request("a", 1)
	r.pass(time.Minute) // so that it is watched from 12:05
	start := r.db.Now()
	ever := fleet.Period{Start: start.Add(-week), End: start.Add(week)}
	r.set(name, sim.Use{State: sim.Idle})
	r.set(name, sim.Use{State: sim.Busy, For: time.Hour})
	r.pass(2*time.Hour + 4*time.Minute)
	r.want(r.minutesByOwner(ever), map[string][3]int{"": {120, 60, 0}})
	r.pass(20*time.Hour + time.Minute) // the pause has turned out to be the start of an idle stretch
	r.want(r.minutesByOwner(ever), map[string][3]int{"": {22 * 60, 60, 21 * 60}})
	r.want(r.minutesByOwner(fleet.Period{Start: start.Add(30 * time.Minute), End: start.Add(13 * time.Hour)}), map[string][3]int{"": {750, 30, 720}})

	r.ruleFor("ana@example.org") // it had no owner, so this covers its past
	r.set(name, sim.Use{State: sim.Silent, For: time.Hour})
	r.pass(time.Hour)
	r.want(r.minutesByOwner(ever), map[string][3]int{"ana@example.org": {22*60 + 5, 60, 21*60 + 5}})
	r.ruleFor("ben@example.org")
	r.pass(35 * time.Minute)
	r.want(r.minutesByOwner(ever), map[string][3]int{"ana@example.org": {22*60 + 5, 60, 21*60 + 5}, "ben@example.org": {30, 0, 0}})

	r.cloud.Advance(2 * week)
	r.must(r.db.Prune(t.Context(), r.db.Now().Add(-week)))
	r.want(r.minutesByOwner(ever), map[string][3]int{})
}

func TestARuleGivesTheIdleTimeOfWhatIsGoneToItsOwner(t *testing.T) {
	r := newUseRig(t)
	name := r.request("a", 1)
	r.idleFor(name, time.Hour)
	r.pass(time.Minute)
	ever := fleet.Period{Start: r.db.Now().Add(-week), End: r.db.Now().Add(week)}
	r.pass(3*time.Hour + 4*time.Minute)
	r.must(r.cloud.Remove(name.String()))
	r.pass(time.Minute)
	r.must(r.db.RollUp(t.Context()))
	r.ruleFor("ana@example.org")
	r.must(r.db.RollUp(t.Context()))
	r.want(r.minutesByOwner(ever), map[string][3]int{"ana@example.org": {180, 0, 180}})
}

func TestUseThatIsReadWhileTheFleetIsStaleCountsOnceItIsKnownToHaveRun(t *testing.T) {
	r := newUseRig(t)
	r.request("a", 1)
	r.pass(time.Minute)
	ever := fleet.Period{Start: r.db.Now().Add(-week), End: r.db.Now().Add(week)}
	place := fleet.Place{Source: fleet.TPUSource, Project: "lab", Zone: fleet.AllZones}
	r.must(r.db.SaveReading(t.Context(), store.Reading{Place: place, Error: fleet.Errorf(fleet.Unavailable, "down")}))
	r.cloud.Advance(14*time.Hour + 4*time.Minute) // across midnight
	_, err := r.reader.Read(t.Context(), "lab")
	r.must(err)
	r.want(r.minutesByOwner(ever), map[string][3]int{})
	r.pass(0)
	r.want(r.minutesByOwner(ever), map[string][3]int{"": {14 * 60, 14 * 60, 0}})
}
