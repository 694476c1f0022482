package store

import (
	"testing"
	"time"

	"tpuboard/internal/access"
	"tpuboard/internal/fleet"
)

func TestLostTimeFollowsRequeuesUnderOneName(t *testing.T) {
	type states = []fleet.State
	failed := fleet.State{Word: "FAILED", Stage: fleet.Ended, Cause: fleet.Failed}
	// Each state lasts a second, and so does the time from one incarnation's end to the next, unless there is a pause.
	for title, c := range map[string]struct {
		incarnations []states
		pause        time.Duration
		want         [2]int64 // seconds lost, and preemptions
	}{
		"it starts again":          {[]states{{active, preempted, provisioning, active, active, gone}}, 0, [2]int64{2, 1}},
		"it is requeued":           {[]states{{active, preempted, gone}, {queued, queued, active, gone}}, 0, [2]int64{4, 1}},
		"the first requeue fails":  {[]states{{active, preempted, gone}, {queued, failed, gone}, {queued, active, gone}}, 0, [2]int64{6, 1}},
		"two requeues fail":        {[]states{{active, preempted, gone}, {queued, failed, gone}, {queued, failed, gone}, {queued, active, gone}}, 0, [2]int64{9, 1}},
		"the requeue is done with": {[]states{{active, preempted, gone}, {queued, active, gone}, {queued, active, gone}}, 0, [2]int64{3, 1}},
		"its name is used later":   {[]states{{active, preempted, gone}, {queued, queued, active, gone}}, 2 * time.Hour, [2]int64{1, 1}},
		"a person deleted it":      {[]states{{active, gone}, {queued, active, gone}}, 0, [2]int64{0, 0}},
	} {
		w := watch(t, name)
		for _, incarnation := range c.incarnations {
			w.now = w.now.Add(c.pause)
			w.item.CreateTime = w.now
			w.poll(incarnation...)
		}
		expect := func(when, owner string) {
			w.report(func(r *Report) error {
				sums, err := r.Sums(t.Context(), fleet.Period{Start: w.start, End: w.now})
				var total fleet.SpanSums
				for group, sum := range sums {
					if group.Owner == owner {
						total.Add(sum[0])
					}
				}
				if got := [2]int64{total[fleet.SpanLost] / 1000, total[fleet.SpanPreemption]}; got != c.want {
					t.Errorf("%s, %s: got %v, want %v", title, when, got, c.want)
				}
				return err
			})
		}
		expect("from events", "")
		must(t, w.RollUp(t.Context()))
		expect("rolled up", "")
		must(t, w.AdoptPolicy(t.Context(), &access.Policy{Owners: []access.OwnerRule{{Person: "named", Pattern: "*"}}}, ""))
		must(t, w.RollUp(t.Context()))
		expect("under a new rule", "named")
	}
}

// runHours leaves out the groups that did not run.
func (r *Report) runHours(t *testing.T, p fleet.Period) (map[fleet.Group]float64, error) {
	sums, err := r.Sums(t.Context(), p)
	hours := map[fleet.Group]float64{}
	for group, sum := range sums {
		if ran := sum[0].Hours(fleet.SpanRunning); ran > 0 {
			hours[group] = ran
		}
	}
	return hours, err
}
